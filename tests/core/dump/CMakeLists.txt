add_library(dump_test_support STATIC dump_support.cpp)
target_link_libraries(dump_test_support PUBLIC opdiff_test_support PRIVATE LibArchive::LibArchive)

target_sources(core_tests PRIVATE dump_kinds_test.cpp dump_test.cpp file_order_test.cpp history_test.cpp lineage_test.cpp
  program_costs_test.cpp runs_test.cpp summaries_test.cpp)
# By property, since the target is another folder's.
set_property(TARGET core_tests APPEND PROPERTY LINK_LIBRARIES dump_test_support)
