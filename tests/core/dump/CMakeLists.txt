target_sources(core_tests PRIVATE file_order_test.cpp)
