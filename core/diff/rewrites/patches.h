// Cuts the nodes that are not the same into patches, each the trace of one thing that happened.
#pragma once

#include <cstdint>
#include <vector>

#include "core/diff/diff.h"
#include "core/diff/plumbing.h"

namespace opdiff {

// What a patch's first node is.
enum class PatchKind : std::uint8_t {
  kOutlining,      // a new fusion or call, with the nodes that went into it
  kInlining,       // a lost fusion or call, with the nodes that came out of it
  kReplacement,    // a result, with the removed and added nodes that feed it
  kMove,           // a node in another graph, with those that moved along
  kEdit,           // a pair that changed in place
  kGraph,          // any node of a graph that only one side has
  kSlot,           // a slot that only one side has, with all that follows from it
  kCheckpointing,  // all that only saves or restores variables
  kQuantisation,   // see quantised_ops.h
};

struct Patch {
  PatchKind kind = PatchKind::kReplacement;
  // The side on which its first node stands for it.
  Side side = kBefore;
  // A node comes before those that feed it. Users that were only rewired to the patch come last.
  std::vector<NodePair> nodes;
  // For kSlot, on that side.
  SlotId slot = kNone;
  // For kQuantisation, the op. It is the first node, unless it is the same.
  NodePair host{kNone, kNone};
};

// Every node that is not the same lies in exactly one.
std::vector<Patch> findPatches(const Diff& diff);

}  // namespace opdiff
