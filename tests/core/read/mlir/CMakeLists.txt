target_sources(core_tests PRIVATE encodings_test.cpp sharing_test.cpp text_test.cpp)
