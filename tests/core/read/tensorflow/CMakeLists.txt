target_sources(core_tests PRIVATE attributes_test.cpp graph_def_test.cpp)
