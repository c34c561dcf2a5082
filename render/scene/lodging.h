// Keeps partners level where one moved into a callee. A frame that only one pane has leaves a gap in the other, so the
// boxes that moved into it are laid out in that gap, each at its partner's place.
#pragma once

#include <absl/container/flat_hash_map.h>

#include <span>
#include <vector>

#include "core/view/view.h"

namespace opdiff {

class Lodging {
 public:
  // Every box is laid out in its own level.
  Lodging() = default;
  // For two panes. A box that lies on a path between two lodgers of one frame lodges with them. If it cannot, as when
  // both sides have it, those before it stay out, so lodging never makes a cycle.
  explicit Lodging(const View& view);

  // The level that a box is laid out in, if that is not its own. Else kNone.
  std::uint32_t lodgeOf(BoxId box) const { return find(lodges_, box); }
  // The partner whose place it shares, or kNone.
  BoxId twinOf(BoxId box) const { return find(twins_, box); }
  // In order, each followed by its chips.
  std::span<const BoxId> lodgersOf(std::uint32_t level) const {
    return level < lodgers_.size() ? lodgers_[level] : std::span<const BoxId>();
  }

 private:
  using IdByBox = absl::flat_hash_map<BoxId, std::uint32_t>;

  static std::uint32_t find(const IdByBox& ids, BoxId box) {
    const auto found = ids.find(box);
    return found == ids.end() ? kNone : found->second;
  }
  void lodgeIn(const View& view, std::uint32_t level, const IdByBox& partners);

  IdByBox lodges_;
  IdByBox twins_;
  std::vector<std::vector<BoxId>> lodgers_;
};

}  // namespace opdiff
