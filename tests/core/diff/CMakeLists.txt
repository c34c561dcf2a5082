target_sources(core_tests PRIVATE
  alignment_test.cpp
  compare_test.cpp
  diff_support.cpp
  match_test.cpp
  property_test.cpp
  random_program.cpp
  rewrites_test.cpp)
target_sources(core_tests PRIVATE withheld_test.cpp)
