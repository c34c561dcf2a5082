add_executable(mutation_tests
  ../support/plain_main.cpp
  bytecode_parts.cpp
  export_parts.cpp
  field_names.cpp
  fields.cpp
  flatbuffer_parts.cpp
  hlo_test.cpp
  lexer.cpp
  mlir_test.cpp
  onnx_test.cpp
  survey.cpp
  tensorflow_test.cpp
  tflite_test.cpp
  tokens.cpp)
target_link_libraries(mutation_tests PRIVATE opdiff_test_support PkgConfig::RE2)
add_test(NAME mutation COMMAND mutation_tests)
