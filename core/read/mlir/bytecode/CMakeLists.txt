add_custom_command(OUTPUT jax_export_generated.h DEPENDS jax_export.fbs
  COMMAND flatbuffers::flatc --cpp --scoped-enums --reflect-types "${CMAKE_CURRENT_SOURCE_DIR}/jax_export.fbs")
add_library(opdiff_jax_export_schema INTERFACE jax_export_generated.h)
target_include_directories(opdiff_jax_export_schema SYSTEM INTERFACE "${PROJECT_BINARY_DIR}")

target_link_libraries(opdiff_core PRIVATE opdiff_jax_export_schema flatbuffers::flatbuffers)
target_sources(opdiff_core PRIVATE
  byte_reader.cpp
  bytecode_parser.cpp
  codes.cpp
  container.cpp
  jax_export.cpp
  properties.cpp
  shardy.cpp
  term_decoder.cpp
  vhlo.cpp)
