// Reshapes, broadcasts and transposes in one spelling: where each element of the result lies in the operand.
#pragma once

#include <absl/container/flat_hash_map.h>

#include <cstdint>
#include <optional>
#include <tuple>
#include <vector>

#include "core/graph/module.h"

namespace opdiff {

struct ElementView {
  // `size` steps through the result in row-major order, each of `stride` elements through the operand.
  struct Run {
    std::int64_t size = 1;
    std::int64_t stride = 1;

    bool operator==(const Run&) const = default;
  };

  // The outermost first, as few as possible, and none of size 1.
  std::vector<Run> runs;
  const Type* operand = nullptr;
  const Type* result = nullptr;
  Symbol device;
  // Until a module is scheduled, a view's layout only follows from its spelling. What depends on it says so itself.
  bool hasLayout = false;

  bool keepsOrder() const { return runs.empty() || (runs.size() == 1 && runs[0].stride == 1); }
  bool repeats() const;
};

// Nothing unless the type is an array of known size, and not empty.
std::optional<std::vector<std::int64_t>> dimensionsOf(const Type* type);

using ViewId = std::uint32_t;

// The views of one module. Thousands of nodes share a few.
class ViewTable {
 public:
  const ElementView& operator[](ViewId id) const { return views_[id]; }

  // kNone unless the node's law is to move elements, and its shapes are known and agree with that. `given` is the type
  // of its first operand, or null. A reduction with one element to a result has a view of either operand, given its
  // type.
  ViewId of(const Module& module, NodeId id, const Type* given);
  // `outer` applied to the result of `inner`. kNone if their runs cut across each other.
  ViewId compose(ViewId outer, ViewId inner);

 private:
  ViewId add(std::optional<ElementView> view);

  std::vector<ElementView> views_;
  // By the types of the operand, the result and the list, and a hash of all else that a view follows from.
  absl::flat_hash_map<std::tuple<const Type*, const Type*, const Type*, Hash>, ViewId> ofNodes_;
  absl::flat_hash_map<std::pair<ViewId, ViewId>, ViewId> compositions_;
};

}  // namespace opdiff
