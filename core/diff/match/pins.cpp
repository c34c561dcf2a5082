#include "core/diff/match/pins.h"

#include "core/base/status.h"
#include "core/base/text.h"

namespace opdiff {
namespace {

absl::Status refusal(const char* flag, const Sided<std::string>& pin, const std::string& why) {
  return absl::InvalidArgumentError(printable(flag + (" " + pin[kBefore]) + "=" + pin[kAfter] + ": " + why));
}

absl::StatusOr<NodeId> findNamed(const Matching& matching, Side side, const char* flag, const Sided<std::string>& pin) {
  const Module& module = matching.module(side);
  const auto refuse = [&](const std::string& why) { return refusal(flag, pin, why); };
  const std::string file = side == kBefore ? "the first file" : "the second file";
  NodeId found = kNone;
  for (NodeId id = 0; id < module.nodes().size(); ++id) {
    const Node& node = module.node(id);
    if (!isCalled(module, node, pin[side])) continue;
    if (found != kNone) {
      return refuse(file + " has several nodes named " + pin[side] + "; add the graph, as in " +
                    module.graph(node.graph).name.str() + ":" + node.name.str());
    }
    found = id;
  }
  if (found == kNone) return refuse(file + " has no node named " + pin[side] + "; `diff --json --all` lists the names");
  return found;
}

}  // namespace

bool isCalled(const Module& module, const Node& node, std::string_view wanted) {
  if (!wanted.ends_with(node.name.view())) return false;
  wanted.remove_suffix(node.name.view().size());
  if (wanted.empty() || wanted == "%") return true;
  return wanted.ends_with(':') && module.graph(node.graph).name == wanted.substr(0, wanted.size() - 1);
}

absl::Status pairPinned(std::span<const Sided<std::string>> pins, Matching& matching) {
  for (const Sided<std::string>& pin : pins) {
    Sided<NodeId> nodes{};
    for (const Side side : kSides) {
      OPDIFF_ASSIGN_OR_RETURN(nodes[side], findNamed(matching, side, "--pair", pin));
      if (!matching.isFree(side, nodes[side])) {
        return refusal("--pair", pin, pin[side] + " is pinned twice; a node can have one partner");
      }
    }
    matching.pair(nodes, Evidence::kPinned);
  }
  return absl::OkStatus();
}

absl::Status breakPairs(std::span<const Sided<std::string>> pairs, Matching& matching) {
  for (const Sided<std::string>& pair : pairs) {
    OPDIFF_ASSIGN_OR_RETURN(const NodeId before, findNamed(matching, kBefore, "--unpair", pair));
    OPDIFF_ASSIGN_OR_RETURN(const NodeId after, findNamed(matching, kAfter, "--unpair", pair));
    if (matching.partner(kBefore, before) == after) matching.unpair({before, after});
  }
  return absl::OkStatus();
}

}  // namespace opdiff
