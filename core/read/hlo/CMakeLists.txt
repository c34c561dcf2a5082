target_sources(opdiff_core PRIVATE ../constant.cpp ../element_type.cpp ../float_format.cpp)
target_sources(opdiff_core PRIVATE
  assembler.cpp
  attributes.cpp
  backend_config.cpp
  entry_layout.cpp
  literal.cpp
  metadata.cpp
  opcodes.cpp
  scanner.cpp
  shape_parser.cpp
  summary.cpp
  text_header.cpp
  text_reader.cpp)
