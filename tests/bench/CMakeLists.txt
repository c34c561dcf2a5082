add_executable(opdiff-bench crossings.cpp frames.cpp main.cpp responses.cpp whole_graph_dot.cpp)
target_link_libraries(opdiff-bench PRIVATE opdiff_app)
add_dependencies(opdiff-bench opdiff)

find_package(Python3 3.11 COMPONENTS Interpreter)
if(Python3_FOUND)
  # Only that every row runs: timings on a shared machine prove nothing.
  add_test(NAME bench_runs COMMAND Python3::Interpreter "${CMAKE_CURRENT_SOURCE_DIR}/run.py"
    --build "${PROJECT_BINARY_DIR}" --shrink 1000 --runs 1 --dot-cap 0.2)
endif()
