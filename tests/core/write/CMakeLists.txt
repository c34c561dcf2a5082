target_sources(core_tests PRIVATE diff_report_test.cpp)
