target_sources(opdiff_core PRIVATE
  attribute_rules.cpp
  constants.cpp
  custom_call.cpp
  draft.cpp
  drafter.cpp
  exporter.cpp
  fields.cpp
  formulas.cpp
  function_attributes.cpp
  liveness.cpp
  op_rules.cpp
  op_translation.cpp
  shardings.cpp
  simplify.cpp
  target.cpp
  translate.cpp)
