#include "core/findings/sites.h"

#include <algorithm>
#include <ranges>

#include "core/diff/plumbing.h"
#include "core/graph/cost_rules.h"
#include "core/graph/provenance.h"

namespace opdiff {
namespace {

// TensorFlow gives every op one line of its own.
bool hasUserLines(const Module& module) {
  Symbol first;
  for (FrameId id = kNoFrame + 1; id < module.frames().size(); ++id) {
    const Frame& frame = module.frames()[id];
    if (frame.isLibrary) continue;
    if (!first.empty() && frame.location != first) return true;
    first = frame.location;
  }
  return false;
}

bool hasCallers(const Module& module) {
  for (FrameId id = kNoFrame + 1; id < module.frames().size(); ++id) {
    if (module.frames()[id].caller != kNoFrame) return true;
  }
  return false;
}

}  // namespace

Sites::Sites(const Diff& diff)
    : diff_(diff),
      libraries_{LibraryCalls(diff.module(kBefore)), LibraryCalls(diff.module(kAfter))},
      lines_(diff),
      hasLines_(hasUserLines(diff.module(kBefore)) && hasUserLines(diff.module(kAfter))) {
  isFlat_ = hasLines_ && !(hasCallers(diff.module(kBefore)) && hasCallers(diff.module(kAfter)));
  for (const Side side : kSides) findOuterLines(side, diff.module(side));
  if (hasLines_) findSharedCheckpoints();
  if (!hasLines_) findFusedProducts();
}

void Sites::findFusedProducts() {
  for (const Rewrite& rewrite : diff_.rewrites()) {
    for (const auto& patch : rewrite.patches) {
      Sided<std::vector<NodeId>> products;
      for (const NodePair pair : patch) {
        for (const Side side : kSides) {
          if (pair[side] != kNone && kindOf(diff_.module(side), pair[side]) == OpKind::kContraction)
            products[side].push_back(pair[side]);
        }
      }
      if (products[kBefore].size() != 1 || products[kAfter].size() != 1) continue;
      if (diff_.module(kBefore).node(products[kBefore][0]).op != diff_.module(kAfter).node(products[kAfter][0]).op)
        fusedProducts_.emplace(products[kAfter][0], products[kBefore][0]);
    }
  }
}

void Sites::findSharedCheckpoints() {
  absl::flat_hash_set<LineId> checkpoints;
  for (const Side side : kSides) {
    const Module& module = diff_.module(side);
    absl::flat_hash_set<std::pair<FrameId, ScopeId>> seen;
    for (NodeId node = 0; node < module.nodes().size(); ++node) {
      const Origin& origin = module.node(node).origin;
      if (origin.frame == kNoFrame || isPlumbing(module.node(node)) || !seen.emplace(origin.frame, origin.scope).second)
        continue;
      const OpContext& context = contexts_.of(module, node);
      const bool isOfLibrary = context.isInRecomputedCall || libraries_[side].isLibrary(module.node(node).graph);
      if (context.isRecomputed && !isOfLibrary) checkpoints.insert(lineOf(side, module.frames(), origin.frame));
    }
  }
  absl::flat_hash_map<LineId, LineId> callers;
  for (const Side side : kSides) {
    const FrameTree& frames = diff_.module(side).frames();
    for (FrameId id = kNoFrame + 1; !checkpoints.empty() && id < frames.size(); ++id) {
      const LineId line = lineOf(side, frames, id);
      if (frames[id].isLibrary || frames[id].caller == kNoFrame || !checkpoints.contains(line)) continue;
      const LineId caller = lineOf(side, frames, frames[id].caller);
      if (caller != line && callers.try_emplace(line, caller).first->second != caller) sharedCheckpoints_.insert(line);
    }
  }
}

LineId Sites::lineOf(Side side, const FrameTree& frames, FrameId stack) {
  return lines_.idOf(side, frames[frames.userFrame(stack)].location.view());
}

void Sites::findOuterLines(Side side, const Module& module) {
  const FrameTree& frames = module.frames();
  FrameId common = kNone;
  for (NodeId node = 0; node < module.nodes().size(); ++node) {
    FrameId own = module.node(node).origin.frame;
    if (own == kNoFrame || libraries_[side].callOfStale(module, node) != kNone) continue;
    if (common == kNone) common = frames[own].caller;
    while (own != common) {
      FrameId& inner = own > common ? own : common;
      inner = frames[inner].caller;
    }
  }
  for (; common != kNone && common != kNoFrame; common = frames[common].caller) {
    const LineId line = lines_.idOf(side, frames[common].location.view());
    isOuter_.resize(std::max<std::size_t>(isOuter_.size(), line + 1));
    isOuter_[line] = lines_.location(otherSide(side), line).empty();
  }
}

NodeId Sites::ownerOf(const Module& module, NodeId node) {
  if (!hasLines_ || module.node(node).origin.frame != kNoFrame) return node;
  const auto [entry, isNew] = lenders_.try_emplace({&module, node});
  if (isNew) entry->second = lenderOf(module, node);
  return entry->second == kNone ? node : entry->second;
}

const OpContext& Sites::contextOf(const Module& module, NodeId node) {
  return contexts_.of(module, module.node(node).origin.opName.empty() ? ownerOf(module, node) : node);
}

SiteId Sites::of(Side side, const Module& module, NodeId node) {
  if (!hasLines_) {
    SiteId site = kRootSite;
    const auto fused =
        side == kAfter && &module == &diff_.module(kAfter) ? fusedProducts_.find(node) : fusedProducts_.end();
    const OpContext& context =
        fused == fusedProducts_.end() ? contextOf(module, node) : contextOf(diff_.module(kBefore), fused->second);
    for (const std::string& scope : context.scopes)
      site = childOf(site, scopeIds_.try_emplace(scope, static_cast<LineId>(scopeIds_.size())).first->second, {});
    return site;
  }
  node = ownerOf(module, node);
  const NodeId call = libraries_[side].callOfStale(module, node);
  return call == kNone ? ofOwner(side, module, node) : ofOwner(side, diff_.module(side), call);
}

SiteId Sites::ofOwner(Side side, const Module& module, NodeId node) {
  const Node& own = module.node(node);
  const GraphId graph = module.graph(own.graph).kind == GraphKind::kFusion ? kNone : own.graph;
  const auto [entry, isNew] = byStack_.try_emplace({&module, side, own.origin.frame, own.origin.forward, graph});
  if (!isNew) return entry->second;
  // A side without callers cannot trace the ops under a checkpoint to their forward lines, so the other must not.
  const FrameId recorded = module.frames().userFrame(own.origin.frame);
  entry->second =
      ofStack(side, module, isFlat_ && recorded != kNoFrame ? std::vector{recorded} : shownStack(module, node));
  return entry->second;
}

SiteId Sites::recordedOf(Side side, const Module& module, NodeId node) {
  const SiteId shown = of(side, module, node);
  const Origin& origin = module.node(node).origin;
  if (!hasLines_ || origin.forward == kNoFrame) return shown;
  const LineId line = lineOf(side, module.frames(), origin.frame);
  for (SiteId site = shown; site != kRootSite; site = sites_[site].parent) {
    if (sites_[site].line == line) return site;
  }
  return shown;
}

SiteId Sites::ofStack(Side side, const Module& module, std::span<const FrameId> stack) {
  SiteId site = kRootSite;
  if (isFlat_) stack = stack.first(std::min<std::size_t>(stack.size(), 1));
  for (const FrameId id : stack | std::views::reverse) {
    const Frame& frame = module.frames()[id];
    const LineId line = lines_.idOf(side, frame.location.view());
    // A lambda shares the line of the call that it is handed to.
    if (line != sites_[site].line && (line >= isOuter_.size() || !isOuter_[line]))
      site = childOf(sharedCheckpoints_.contains(line) ? kRootSite : site, line, frame);
  }
  return site;
}

SiteId Sites::childOf(SiteId parent, LineId line, const Frame& frame) {
  const auto [entry, isNew] = children_.try_emplace({parent, line}, static_cast<SiteId>(sites_.size()));
  if (isNew) sites_.push_back({parent, line, frame.function.view(), frame.line});
  return entry->second;
}

bool Sites::liesIn(SiteId site, SiteId outer) const {
  while (site > outer) site = sites_[site].parent;
  return site == outer;
}

bool Sites::isEarlier(SiteId one, SiteId other) const {
  const SiteId common = commonOf(one, other);
  if (one == common || other == common) return false;
  while (sites_[one].parent != common) one = sites_[one].parent;
  while (sites_[other].parent != common) other = sites_[other].parent;
  return sites_[one].function == sites_[other].function && sites_[one].number < sites_[other].number;
}

SiteId Sites::commonOf(SiteId one, SiteId other) const {
  while (one != other) {
    SiteId& inner = one > other ? one : other;
    inner = sites_[inner].parent;
  }
  return one;
}

std::string_view Sites::location(Side side, SiteId site) const {
  return hasLines_ && site != kRootSite ? lines_.location(side, sites_[site].line) : std::string_view();
}

}  // namespace opdiff
