add_library(opdiff_tensorflow_proto STATIC containers.proto graph_def.proto tensor_bundle.proto)
protobuf_generate(TARGET opdiff_tensorflow_proto)
target_include_directories(opdiff_tensorflow_proto SYSTEM PUBLIC "${PROJECT_BINARY_DIR}")
target_link_libraries(opdiff_tensorflow_proto PUBLIC protobuf::libprotobuf)
target_compile_options(opdiff_tensorflow_proto PRIVATE -w)

# The op table is compiled in as one string.
set(op_table_file "${PROJECT_SOURCE_DIR}/resources/tensorflow-ops.tsv")
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${op_table_file}")
file(READ "${op_table_file}" op_table)
file(CONFIGURE OUTPUT op_table.inc CONTENT "R\"table(@op_table@)table\"\n" @ONLY)

target_link_libraries(opdiff_core PRIVATE opdiff_tensorflow_proto absl::node_hash_map Snappy::snappy)
target_sources(opdiff_core PRIVATE
  bundle_entry.cpp
  call_config.cpp
  captures.cpp
  container_file.cpp
  containers.cpp
  data_type.cpp
  declared_types.cpp
  embedded.cpp
  entry.cpp
  event_file.cpp
  federated.cpp
  federated_values.cpp
  graph_converter.cpp
  graph_def_reader.cpp
  interface.cpp
  json_graph.cpp
  message_files.cpp
  meta_graph.cpp
  model.cpp
  model_assets.cpp
  model_outline.cpp
  model_roles.cpp
  model_weights.cpp
  module_draft.cpp
  node_converter.cpp
  object_graph.cpp
  op_semantics.cpp
  op_table.cpp
  op_traits.cpp
  record_checksum.cpp
  restores.cpp
  saver.cpp
  saver_order.cpp
  shared_names.cpp
  sliced_tensor.cpp
  sniffing.cpp
  sorted_table.cpp
  step_stats.cpp
  structured_value.cpp
  tensor_bundle.cpp
  text_fields.cpp
  value_text.cpp
  web_weights.cpp
  wiring.cpp)
