// The subgraphs that a model offers to its users, and what they call their inputs and outputs.
#pragma once

#include <absl/status/statusor.h>

#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "core/read/tflite/model_file.h"

namespace opdiff::tflite {

// All the signatures of one subgraph.
struct Interface {
  // By tensor.
  using Names = std::map<std::int64_t, std::set<std::string>>;

  std::set<std::string> keys;
  Names inputs;
  Names outputs;
  // For the graph.
  std::vector<Attribute> attributes;
};

// By subgraph.
absl::StatusOr<std::vector<Interface>> interfacesOf(const ModelFile& file, ModuleBuilder& builder);

// The subgraph to show first. Where there are signatures, it does not depend on how they are numbered.
GraphId entryAmong(const std::vector<Interface>& interfaces);

}  // namespace opdiff::tflite
