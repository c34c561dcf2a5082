target_sources(core_tests PRIVATE cards_test.cpp summary_test.cpp)
