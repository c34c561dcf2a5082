add_library(opdiff_onnx_proto STATIC onnx.proto)
protobuf_generate(TARGET opdiff_onnx_proto)
target_include_directories(opdiff_onnx_proto SYSTEM PUBLIC "${PROJECT_BINARY_DIR}")
target_link_libraries(opdiff_onnx_proto PUBLIC protobuf::libprotobuf)
target_compile_options(opdiff_onnx_proto PRIVATE -w)

# The op table is compiled in as one string.
set(op_table_file "${PROJECT_SOURCE_DIR}/resources/onnx-ops.tsv")
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${op_table_file}")
file(READ "${op_table_file}" op_table)
file(CONFIGURE OUTPUT op_table.inc CONTENT "R\"table(@op_table@)table\"\n" @ONLY)

target_link_libraries(opdiff_core PRIVATE opdiff_onnx_proto)
target_sources(opdiff_core PRIVATE
  attribute_text.cpp
  control_flow.cpp
  external_data.cpp
  graph_converter.cpp
  inputs.cpp
  model_converter.cpp
  names.cpp
  node_attributes.cpp
  onnx.cpp
  op_table.cpp
  op_traits.cpp
  opsets.cpp
  origins.cpp
  quantised_ops.cpp
  tensors.cpp
  types.cpp
  values.cpp)
