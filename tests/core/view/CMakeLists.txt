target_sources(core_tests PRIVATE
  details_test.cpp edges_test.cpp map_test.cpp marks_test.cpp outline_test.cpp search_test.cpp node_mapping_test.cpp variables_test.cpp
  view_costs_test.cpp view_support.cpp view_test.cpp)
