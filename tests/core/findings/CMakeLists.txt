target_sources(core_tests PRIVATE call_stacks_test.cpp deployed_test.cpp kernels_test.cpp planted_edits_test.cpp time_test.cpp)
target_link_libraries(core_tests PRIVATE PkgConfig::RE2)
