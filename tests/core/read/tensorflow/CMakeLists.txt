target_sources(core_tests PRIVATE
  attributes_test.cpp containers_test.cpp embedded_test.cpp graph_def_test.cpp saved_model_test.cpp)
