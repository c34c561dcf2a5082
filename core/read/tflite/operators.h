// What an operator does, apart from its tensors: its op, its options and the subgraphs that it calls.
#pragma once

#include <absl/status/statusor.h>

#include <vector>

#include "core/read/tflite/model_file.h"
#include "core/read/tflite/ops.h"

namespace opdiff::tflite {

struct Operation {
  // "CONV_2D", a custom op's code, or "BUILTIN_999" for a number that the schema lacks.
  Symbol op;
  // The schema has it.
  bool isBuiltin = false;
  OpTraits traits;
  std::vector<Attribute> attributes;
  std::vector<Callee> callees;
};

absl::StatusOr<Operation> operationOf(const ModelFile& file, const schema::Operator& from, ModuleBuilder& builder);

}  // namespace opdiff::tflite
