// Names for the nodes of one subgraph, no two alike. Operators have none of their own, and go by their first result.
#pragma once

#include <absl/container/flat_hash_map.h>

#include <cstddef>
#include <string>
#include <string_view>

#include "core/base/text_map.h"
#include "core/graph/module_builder.h"

namespace opdiff::tflite {

// A fused op's tensor lists the ops that it was made of.
inline std::string_view firstOriginOf(std::string_view name) { return name.substr(0, name.find(';')); }

// Each `written` is the name of a tensor, or empty, and must outlive this.
class NodeNames {
 public:
  explicit NodeNames(ModuleBuilder& builder) : builder_(builder) {}

  // For every operator, before any node is named.
  void announce(std::string_view op, std::string_view written);

  // Sets its name and origin. Its op must be set.
  void nameOperator(std::string_view written, Node& node);
  // For a tensor that no operator makes. Where its own name says less, it is called after `user`, which reads it
  // first, in `slot`. That is null for an output of the subgraph.
  Symbol nameOfLeaf(std::string_view written, const Node* user, std::size_t slot);
  // `wanted`, with a number if that is taken.
  Symbol unique(std::string_view wanted);

 private:
  ModuleBuilder& builder_;
  // How many have each first origin.
  TextMap<int> operators_;
  // How often each name was asked for.
  absl::flat_hash_map<Symbol, int> requests_;
};

}  // namespace opdiff::tflite
