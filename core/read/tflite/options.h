// An operator's built-in options as attributes, read through the binary schema, which has their names and defaults.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "core/read/tflite/model_file.h"

namespace opdiff::tflite {

struct SubgraphCall {
  std::string role;  // "body", "branch 1"
  std::int64_t subgraph = 0;
};

struct Options {
  std::vector<Attribute> attributes;
  // By role.
  std::vector<SubgraphCall> calls;
};

// `op` is the operator's name.
Options builtinOptionsOf(const ModelFile& file, const schema::Operator& from, std::string_view op,
                         ModuleBuilder& builder);

}  // namespace opdiff::tflite
