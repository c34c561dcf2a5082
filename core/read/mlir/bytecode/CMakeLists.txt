target_sources(opdiff_core PRIVATE
  byte_reader.cpp
  bytecode_parser.cpp
  codes.cpp
  container.cpp
  flat_buffer.cpp
  jax_export.cpp
  properties.cpp
  shardy.cpp
  term_decoder.cpp
  vhlo.cpp)
