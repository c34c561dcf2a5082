// What a model takes and gives: its data, its weights, the state of its optimiser, and its results.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "core/summary/makeup.h"

namespace opdiff {

struct ModelValue {
  NodeId node = kNone;
  // Both are printable, and empty if the file does not say: "tokens", "s32[8,128]". A variable has the type that it
  // holds.
  std::string name;
  std::string type;
  // 0 if they are unknown, and the second also unless it is an array of floats.
  std::int64_t bytes = 0;
  std::int64_t floats = 0;
  // It is a variable, and the file gives only the type of its elements, or not even that.
  bool lacksShape = false;

  // "tokens s32[8,128]"
  std::string text() const;
};

struct ModelInterface {
  std::vector<ModelValue> inputs;
  // Not all of those look like data, and nothing tells which are weights.
  bool mayListWeights = false;
  // Variables and arguments that the network reads, or else its large constants. Empty if nothing tells them from data.
  std::vector<ModelValue> weights;
  // What a training step updates without its network reading it.
  std::vector<ModelValue> state;
  std::vector<ModelValue> outputs;
  // The elements of the weights, with the shards of all devices. 0 if a weight lacks its shape.
  std::int64_t parameters = 0;
  // Among how many devices some weight has been split.
  std::int64_t shards = 1;
};

// Of the entry. `makeup` is the module's, and `fed` holds the arguments that look like its data.
ModelInterface interfaceOf(const Module& module, const Makeup& makeup, std::span<const NodeId> fed);

// `type` may be null.
ModelValue modelValueOf(const Module& module, NodeId node, const Type* type);
// The first few: "x f32[8], 2 × s32[8] and 4 more".
std::string valuesText(std::span<const ModelValue> values);
// "25.6 M"
std::string parameterCountText(std::int64_t parameters);

}  // namespace opdiff
