// The places in a program's source that ops come from, as one tree for both sides and every stage of them. A site is a
// line with all its callers, so a helper has one for each line that calls it. Without source lines, it is a scope.
#pragma once

#include <absl/container/flat_hash_map.h>
#include <absl/container/flat_hash_set.h>

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "core/diff/diff.h"
#include "core/findings/library_calls.h"
#include "core/findings/line_map.h"
#include "core/findings/op_context.h"

namespace opdiff {

// A site's id is above its parent's.
using SiteId = std::uint32_t;

// That of an op with no line or scope. It is its own parent.
inline constexpr SiteId kRootSite = 0;

struct Site {
  SiteId parent = kRootSite;
  LineId line = kNone;
  std::string_view function;
  // On the side that first had it.
  std::uint32_t number = 0;
};

// The diff and every module that is asked about must outlive it.
class Sites {
 public:
  explicit Sites(const Diff& diff);

  // `module` is any stage of that side's program. A gradient's op has its forward op's site, and one that the compiler
  // made has a neighbour's.
  SiteId of(Side side, const Module& module, NodeId node);
  // By the stack that the node itself records, which for an op under a checkpoint is that of the checkpoint's call.
  SiteId recordedOf(Side side, const Module& module, NodeId node);
  // That of the op which the node's site is taken from.
  const OpContext& contextOf(const Module& module, NodeId node);

  // What its author would call it, if both sides say, and else its op.
  std::string_view nameOf(const Module& module, NodeId node) const {
    return hasLines_ ? authoredNameOf(module, node) : module.node(node).op.view();
  }
  // Of that side's module in the diff.
  const LibraryCalls& libraries(Side side) const { return libraries_[side]; }

  std::size_t size() const { return sites_.size(); }
  const Site& operator[](SiteId id) const { return sites_[id]; }
  // A side records only each op's own line, as older releases of JAX do. No site then lies in another.
  bool isFlat() const { return isFlat_; }
  bool liesIn(SiteId site, SiteId outer) const;
  // In the order of tracing, as far as lines tell it.
  bool isEarlier(SiteId one, SiteId other) const;
  SiteId commonOf(SiteId one, SiteId other) const;
  // Empty for a scope, and for a line that this side lacks.
  std::string_view location(Side side, SiteId site) const;

 private:
  NodeId ownerOf(const Module& module, NodeId node);
  SiteId ofOwner(Side side, const Module& module, NodeId node);
  SiteId childOf(SiteId parent, LineId line, const Frame& frame);
  void findSharedCheckpoints();
  void findFusedProducts();
  SiteId ofStack(Side side, const Module& module, std::span<const FrameId> stack);
  LineId lineOf(Side side, const FrameTree& frames, FrameId stack);
  void findOuterLines(Side side, const Module& module);

  const Diff& diff_;
  Sided<LibraryCalls> libraries_;
  LineMap lines_;
  bool hasLines_ = false;
  // A product after that an optimiser has named anew, and the one before that it was made of.
  absl::flat_hash_map<NodeId, NodeId> fusedProducts_;
  bool isFlat_ = false;
  OpContexts contexts_;
  std::vector<Site> sites_{Site()};
  absl::flat_hash_map<std::pair<SiteId, LineId>, SiteId> children_;
  TextMap<LineId> scopeIds_;
  absl::flat_hash_map<std::tuple<const Module*, Side, FrameId, FrameId, GraphId>, SiteId> byStack_;
  absl::flat_hash_map<std::pair<const Module*, NodeId>, NodeId> lenders_;
  // By line: all of one side's stacks go through it and the other side lacks it, so it only says who ran the program.
  std::vector<bool> isOuter_;
  // The lines with a checkpoint that several lines lead to. JAX traces it once, so its ops do not say which one did.
  absl::flat_hash_set<LineId> sharedCheckpoints_;
};

}  // namespace opdiff
