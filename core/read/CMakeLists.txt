target_sources(opdiff_core PRIVATE
  archive.cpp
  archive_reader.cpp
  constant.cpp
  decompressor.cpp
  file_bytes.cpp
  file_in_hand.cpp
  find_graphs.cpp
  foreign.cpp
  formats.cpp
  graph_signs.cpp
  json_log.cpp
  log_lines.cpp
  log_prefix.cpp
  log_sifter.cpp
  main_file.cpp
  model_folder.cpp
  oversize_proto.cpp
  proto_bulk.cpp
  proto_json.cpp
  proto_scanner.cpp
  protobuf.cpp
  quantised_type.cpp
  read_file.cpp
  shared_weights.cpp
  source.cpp
  source_text.cpp
  spool.cpp
  stored_bytes.cpp
  stored_tensor.cpp
  string_constant.cpp
  text_encoding.cpp
  unknown_field.cpp)
target_link_libraries(opdiff_core PRIVATE PkgConfig::ZSTD ZLIB::ZLIB)
# glibc has iconv, but where GNU libiconv is installed, as in a conda environment, its header comes first.
find_library(OPDIFF_ICONV iconv)
if(OPDIFF_ICONV)
  target_link_libraries(opdiff_core PRIVATE "${OPDIFF_ICONV}")
endif()

add_subdirectory(buffers)
add_subdirectory(hlo)
add_subdirectory(mlir)
add_subdirectory(onnx)
add_subdirectory(profile)
add_subdirectory(tensorflow)
add_subdirectory(tflite)
add_subdirectory(work)
