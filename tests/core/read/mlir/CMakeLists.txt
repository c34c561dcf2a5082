target_sources(core_tests PRIVATE callbacks_test.cpp captures_test.cpp effects_test.cpp encodings_test.cpp
  export_test.cpp interface_test.cpp sharing_test.cpp spacing_test.cpp symbols_test.cpp text_test.cpp unknown_test.cpp)
target_link_libraries(core_tests PRIVATE PkgConfig::RE2)
