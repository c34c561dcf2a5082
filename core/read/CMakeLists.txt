target_sources(opdiff_core PRIVATE
  archive.cpp
  archive_reader.cpp
  constant.cpp
  element_type.cpp
  file_bytes.cpp
  float_format.cpp
  foreign.cpp
  formats.cpp
  main_file.cpp
  proto_scanner.cpp
  protobuf.cpp
  read_file.cpp
  source.cpp
  source_text.cpp
  surroundings.cpp
  text_encoding.cpp)

add_subdirectory(hlo)
add_subdirectory(mlir)
add_subdirectory(tensorflow)
