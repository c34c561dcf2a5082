target_sources(core_tests PRIVATE translate_test.cpp)
