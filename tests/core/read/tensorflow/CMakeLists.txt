target_sources(core_tests PRIVATE
  attributes_test.cpp containers_test.cpp embedded_test.cpp meaning_test.cpp withheld_test.cpp graph_def_test.cpp saved_model_test.cpp)
target_sources(core_tests PRIVATE weights_test.cpp)
target_link_libraries(core_tests PRIVATE opdiff_tensorflow_proto Snappy::snappy)
