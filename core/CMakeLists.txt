add_library(opdiff_core STATIC
  base/colour_refinement.cpp
  base/hash.cpp
  base/huge_pages.cpp
  base/name_cutter.cpp
  base/platform.cpp
  base/ranking.cpp
  base/text.cpp
  graph/authored_name.cpp
  graph/borders.cpp
  graph/callee_sums.cpp
  graph/contents.cpp
  graph/dependency_order.cpp
  graph/derivatives.cpp
  graph/dimensions.cpp
  graph/element_type.cpp
  graph/extract.cpp
  graph/float_format.cpp
  graph/forward_frames.cpp
  graph/frame_tree.cpp
  graph/interface.cpp
  graph/layers.cpp
  graph/module.cpp
  graph/module_builder.cpp
  graph/module_choice.cpp
  graph/provenance.cpp
  graph/real_values.cpp
  graph/scope_tree.cpp
  graph/symbol.cpp
  graph/type.cpp
  graph/wrappers.cpp)
target_include_directories(opdiff_core PUBLIC "${PROJECT_SOURCE_DIR}")
target_link_libraries(opdiff_core
  PUBLIC absl::flat_hash_map absl::flat_hash_set absl::status absl::statusor absl::str_format absl::strings
         Threads::Threads
  PRIVATE LibArchive::LibArchive nlohmann_json::nlohmann_json PkgConfig::RE2 PkgConfig::XXHASH protobuf::libprotobuf)
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
  # GCC budgets inlining by the unit. In a whole folder it runs out before it reaches the readers' inner loops.
  target_compile_options(opdiff_core PRIVATE --param=inline-unit-growth=200)
endif()

add_subdirectory(cost)
add_subdirectory(diff)
add_subdirectory(dump)
add_subdirectory(findings)
add_subdirectory(read)
add_subdirectory(summary)
add_subdirectory(translate)
add_subdirectory(view)
add_subdirectory(write)
