#include <algorithm>

#include "core/diff/change_text.h"
#include "core/findings/arguments.h"
#include "core/findings/edit_finders.h"
#include "core/graph/interface.h"

namespace opdiff {
namespace {

constexpr std::size_t kLongestSetting = 40;

bool isAboutSharding(const Change& change) {
  const auto mentions = [](std::string_view text) { return text.find("sharding") != std::string_view::npos; };
  return change.facet == Facet::kSharding || mentions(change.key) || std::ranges::any_of(change.values, mentions);
}

std::string meshChangeText(const Diff& diff, std::span<const NodeId> reshardedArguments) {
  const Change* other = nullptr;
  for (const GraphChange& each : diff.graphChanges()) {
    const auto& [before, after] = each.change.values;
    if (each.change.key == "num_partitions")
      return "partitioned " + (before.empty() ? "1" : before) + " → " + (after.empty() ? "1" : after) + " ways";
    if (each.change.key.find("mesh") != std::string::npos) other = &each.change;
  }
  if (other != nullptr) return "the mesh changed: " + transitionText(*other, kLongestSetting);
  return reshardedArguments.empty() ? "" : argumentsText(diff.module(kAfter), reshardedArguments) + " resharded";
}

// A setting may also change because the shapes did, as a slice's limits do.
bool keepsTypes(const Diff& diff, NodePair pair) {
  const auto isRetyped = [&](NodeId node) { return diff.findChange(kAfter, node, ChangeKind::kType) != nullptr; };
  const auto shapesOf = [&](Side side) {
    std::vector<Symbol> shapes;
    for (const Edge& edge : diff.module(side).dataInputs(pair[side])) {
      if (const Type* type = diff.module(side).typeOf(edge.source())) shapes.push_back(type->shape);
    }
    return shapes;
  };
  return !isRetyped(pair[kAfter]) && shapesOf(kBefore) == shapesOf(kAfter);
}

// The change in a node's own settings that its author made, or null.
const Change* editedSetting(const Diff& diff, NodePair pair) {
  const Module& after = diff.module(kAfter);
  if (diff.findChange(kAfter, pair[kAfter], ChangeKind::kOp) != nullptr) return nullptr;
  for (const Change& change : diff.changes(kAfter, pair[kAfter])) {
    if (change.kind != ChangeKind::kAttr && change.kind != ChangeKind::kDevice) continue;
    if (isAboutSharding(change) && (keepsTypes(diff, pair) || isArgument(after, pair[kAfter]))) return &change;
    const bool matters = change.facet == Facet::kMeaning || change.facet == Facet::kBackendConfig;
    if (matters && isAuthored(after, pair[kAfter]) && keepsTypes(diff, pair)) return &change;
  }
  return nullptr;
}

}  // namespace

void addSettingEdits(const Diff& diff, const EditLines& lines, Sites& sites, const SiteTable& table, Edits& edits) {
  const Module& after = diff.module(kAfter);
  std::vector<NodeId> resharded;
  bool hasReshardedOutputs = false;
  for (NodeId node = 0; node < after.nodes().size(); ++node) {
    if (diff.status(kAfter, node) != NodeStatus::kChanged) continue;
    const NodePair pair{diff.partner(kAfter, node), node};
    const Change* change = editedSetting(diff, pair);
    if (change != nullptr && isArgument(after, node) && isAboutSharding(*change)) resharded.push_back(node);
    // A compiler chooses most settings of an optimised module.
    if (change == nullptr || table.isOptimised || !isAuthored(after, node) || !sites.contextOf(after, node).isForward())
      continue;
    // JAX gives an output's sharding the line of the op that makes the output.
    if (isAboutSharding(*change) && after.node(node).detail.view().ends_with("ResultSharding")) {
      hasReshardedOutputs = true;
      continue;
    }
    const SiteId own = sites.of(kAfter, after, node);
    if (own != sites.of(kBefore, diff.module(kBefore), pair[kBefore]) || !edits.at(own).empty()) continue;
    const SiteId site = editedSiteOf(diff, lines, sites, pair);
    if (!edits.at(site).empty()) continue;
    if (isAboutSharding(*change)) {
      // A helper of one line takes the sharding from its caller.
      const SiteId parent = sites[site].parent;
      const bool isWrapper = site == own && parent != kRootSite && parent < table.ops.size() &&
                             table.calleeCounts[parent] == 1 &&
                             sizeOf(table.ops[site][kAfter].inside) == sizeOf(table.ops[parent][kAfter].inside) &&
                             table.ops[site][kAfter].inside.size() == 1;
      edits.add({Edit::Kind::kSharding, "resharded", {isWrapper ? parent : site}});
    } else {
      const std::string title = std::string(sites.nameOf(after, node)) + "'s " + change->label() + " " +
                                transitionText(*change, kLongestSetting);
      edits.add({Edit::Kind::kOps, title, {site}});
    }
  }
  if (std::string title = meshChangeText(diff, resharded); !title.empty())
    edits.add({Edit::Kind::kMesh, std::move(title)});
  if (hasReshardedOutputs && edits.firstOf(Edit::Kind::kMesh) == kNone)
    edits.add({Edit::Kind::kSharding, "an output resharded"});
}

}  // namespace opdiff
