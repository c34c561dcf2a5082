target_sources(core_tests PRIVATE diff_report_test.cpp json_writer_test.cpp)
