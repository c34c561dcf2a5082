target_sources(opdiff_core PRIVATE
  blame_report.cpp
  cost_json.cpp
  cost_notes.cpp
  cost_overview.cpp
  cost_text.cpp
  diff_json.cpp
  diff_markdown.cpp
  diff_text.cpp
  dump_json.cpp
  dump_report.cpp
  info_report.cpp
  json_writer.cpp
  markdown.cpp
  partition_text.cpp
  passes_text.cpp
  program_graph.cpp
  provenance_json.cpp
  quantisation_report.cpp
  rewrite_order.cpp
  runs_text.cpp
  start_text.cpp
  text_blocks.cpp
  text_table.cpp)

add_library(opdiff_programl_proto STATIC program_graph.proto)
protobuf_generate(TARGET opdiff_programl_proto)
target_include_directories(opdiff_programl_proto SYSTEM PUBLIC "${PROJECT_BINARY_DIR}")
target_link_libraries(opdiff_programl_proto PUBLIC protobuf::libprotobuf)
target_compile_options(opdiff_programl_proto PRIVATE -w)
target_link_libraries(opdiff_core PRIVATE opdiff_programl_proto)
