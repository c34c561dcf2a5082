add_library(opdiff_hlo_proto STATIC compile_options.proto hlo.proto outline.proto)
protobuf_generate(TARGET opdiff_hlo_proto)
target_include_directories(opdiff_hlo_proto SYSTEM PUBLIC "${PROJECT_BINARY_DIR}")
target_link_libraries(opdiff_hlo_proto PUBLIC protobuf::libprotobuf)
target_compile_options(opdiff_hlo_proto PRIVATE -w)

target_link_libraries(opdiff_core PRIVATE opdiff_hlo_proto)
target_sources(opdiff_core PRIVATE
  assembler.cpp
  async_shorthand.cpp
  attributes.cpp
  backend_config.cpp
  brackets.cpp
  custom_calls.cpp
  device_lists.cpp
  device_use.cpp
  entry_layout.cpp
  file_order.cpp
  implied_entry.cpp
  interface.cpp
  literal.cpp
  metadata.cpp
  metadata_parser.cpp
  module_settings.cpp
  opcodes.cpp
  option_file.cpp
  proto_attributes.cpp
  proto_converter.cpp
  proto_literal.cpp
  proto_reader.cpp
  proto_values.cpp
  scanner.cpp
  shape_parser.cpp
  summary.cpp
  text_header.cpp
  text_reader.cpp
  unknown_fields.cpp)
