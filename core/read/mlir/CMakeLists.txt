target_sources(opdiff_core PRIVATE
  attribute_parser.cpp
  callbacks.cpp
  gaps.cpp
  implied.cpp
  interface.cpp
  literal.cpp
  location_parser.cpp
  lowering.cpp
  mlir.cpp
  module_names.cpp
  node_writer.cpp
  op_boundary.cpp
  ops.cpp
  origins.cpp
  pretty_clause.cpp
  pretty_form.cpp
  pretty_syntax.cpp
  program.cpp
  prototypes.cpp
  scanner.cpp
  terms.cpp
  text_parser.cpp
  type_parser.cpp
  value_scopes.cpp
  wiring.cpp)

add_subdirectory(bytecode)
