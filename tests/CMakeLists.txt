find_package(Catch2 REQUIRED)

# Catch2's runner is slow to compile, so every test program shares one copy.
add_library(opdiff_test_support STATIC support/catch_runner.cpp support/files.cpp)
set_source_files_properties(support/catch_runner.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
target_link_libraries(opdiff_test_support PUBLIC opdiff_core Catch2::Catch2)
target_compile_definitions(opdiff_test_support PRIVATE OPDIFF_SOURCE_DIR="${PROJECT_SOURCE_DIR}")

add_executable(core_tests support/plain_main.cpp core/base/colour_refinement_test.cpp core/base/text_test.cpp
  core/graph/module_test.cpp layers_test.cpp)
target_link_libraries(core_tests PRIVATE opdiff_test_support nlohmann_json::nlohmann_json)
target_sources(core_tests PRIVATE core/base/name_cutter_test.cpp core/base/platform_test.cpp
  core/graph/authored_name_test.cpp core/graph/extract_test.cpp core/graph/model_test.cpp
  core/graph/callee_sums_test.cpp core/graph/forward_frames_test.cpp core/graph/provenance_test.cpp)
add_test(NAME core COMMAND core_tests)
add_subdirectory(app/cli)
add_subdirectory(core/cost)
add_subdirectory(core/diff)
add_subdirectory(core/dump)
add_subdirectory(core/findings)
add_subdirectory(core/read)
add_subdirectory(core/summary)
add_subdirectory(core/translate)
add_subdirectory(core/view)
add_subdirectory(core/write)
add_subdirectory(python)
add_subdirectory(fuzz)
add_subdirectory(mutation)
if(OPDIFF_GUI)
  add_subdirectory(app/window)
  add_subdirectory(bench)
  add_subdirectory(report)
  add_subdirectory(system)
endif()

# Test code gains nothing from optimisation and compiles several times faster without it.
target_compile_options(opdiff_test_support PUBLIC -O0)
