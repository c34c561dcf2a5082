add_custom_command(OUTPUT lite_model_generated.h lite_model_bfbs_generated.h DEPENDS lite_model.fbs lite_options.fbs
  COMMAND flatbuffers::flatc --cpp --scoped-enums --gen-all --bfbs-gen-embed
          "${CMAKE_CURRENT_SOURCE_DIR}/lite_model.fbs")
add_library(opdiff_tflite_schema INTERFACE lite_model_generated.h lite_model_bfbs_generated.h)
target_include_directories(opdiff_tflite_schema SYSTEM INTERFACE "${PROJECT_BINARY_DIR}")

target_link_libraries(opdiff_core PRIVATE opdiff_tflite_schema flatbuffers::flatbuffers)
target_sources(opdiff_core PRIVATE
  custom_options.cpp
  elements.cpp
  model_file.cpp
  node_names.cpp
  operators.cpp
  ops.cpp
  options.cpp
  signatures.cpp
  subgraph.cpp
  tensors.cpp
  tflite.cpp)
