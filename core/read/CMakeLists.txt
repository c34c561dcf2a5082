target_sources(opdiff_core PRIVATE
  file_bytes.cpp
  foreign.cpp
  formats.cpp
  proto_scanner.cpp
  protobuf.cpp
  read_file.cpp
  source.cpp
  surroundings.cpp
  text_encoding.cpp)

add_subdirectory(hlo)
add_subdirectory(mlir)
add_subdirectory(tensorflow)
