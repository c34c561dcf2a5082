// What a model takes and gives: its data, its weights, the state of its optimiser, and its results.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "core/summary/makeup.h"

namespace opdiff {

struct ModelValue {
  NodeId node = kNone;
  // Null if it is unknown. For a variable, the type of what it holds.
  const Type* type = nullptr;
};

struct ModelInterface {
  std::vector<ModelValue> inputs;
  // Variables and arguments that the network reads, or else its large constants. Empty if nothing tells them from data.
  std::vector<ModelValue> weights;
  // What a training step updates without its network reading it.
  std::vector<ModelValue> state;
  std::vector<ModelValue> outputs;
  // The elements of the weights, with the shards of all devices.
  std::int64_t parameters = 0;
  // Among how many devices some weight has been split.
  std::int64_t shards = 1;
};

// Of the entry. `makeup` is the module's.
ModelInterface interfaceOf(const Module& module, const Makeup& makeup);

// Printable: "tokens s32[8,128]".
std::string valueText(const Module& module, const ModelValue& value);
// "25.6 M"
std::string parameterCountText(std::int64_t parameters);

}  // namespace opdiff
