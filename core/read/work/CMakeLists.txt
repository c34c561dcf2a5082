target_sources(opdiff_core PRIVATE
  convolution.cpp
  einsum.cpp
  fusion_border.cpp
  hlo_rules.cpp
  idle_ops.cpp
  library_calls.cpp
  lite_rules.cpp
  mlir_rules.cpp
  op_kinds.cpp
  placement.cpp
  tally.cpp
  tensorflow_ops.cpp
  tensorflow_rules.cpp
  value_names.cpp
  wrapper_rules.cpp
  xla_ops.cpp)
