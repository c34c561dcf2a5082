target_sources(core_tests PRIVATE summary_test.cpp)
