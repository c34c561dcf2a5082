// Finds nodes in every graph of the viewed modules. A query is words that must all hold, and case plays no part:
//
//   conv1            the name or the op holds it; an underscore also stands for a dot or a hyphen
//   model.py:28      that line is on its stack
//   mlp/dot_general  with a slash: its op name may hold it too
//   /^add\.\d+$/     the name or the op matches this RE2 pattern
//   op:dot  type:bf16  graph:fused  attr:padding  attr:padding=same  status:removed
//
// A value may be a /pattern/, a "quoted text", or =text for the whole of it. A word that starts with - must not hold.
#pragma once

#include <absl/status/statusor.h>

#include <stop_token>
#include <string>
#include <string_view>
#include <vector>

#include "core/view/viewed_modules.h"

namespace opdiff {

// A pair is found once, by its later node if that matches. Nodes named exactly as the query come first, then the
// changes, then the rest, each in the files' order. Fails on a bad pattern or status, or with kCancelled.
absl::StatusOr<std::vector<NodeRef>> searchNodes(const ViewedModules& viewed, std::string_view query,
                                                 const std::stop_token& stop = {});

// The query that finds the nodes with just this op.
std::string queryForOp(std::string_view op);

// What a plain word finds besides the name and the op: a custom call's target, say, but not a constant's value.
inline Symbol searchedDetailOf(const Node& node) { return node.opClass == OpClass::kCompute ? node.detail : Symbol(); }

}  // namespace opdiff
