target_sources(core_tests PRIVATE converted_test.cpp model_writer.cpp operators_test.cpp tensors_test.cpp)
target_link_libraries(core_tests PRIVATE flatbuffers::flatbuffers)
