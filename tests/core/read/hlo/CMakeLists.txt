target_sources(core_tests PRIVATE hlo_support.cpp meaning_test.cpp proto_reader_test.cpp releases_test.cpp
  text_reader_test.cpp)
