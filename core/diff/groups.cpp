#include "core/diff/groups.h"

#include <absl/container/flat_hash_map.h>

#include <algorithm>
#include <array>
#include <ranges>

#include "core/base/commonest.h"
#include "core/base/saturating.h"
#include "core/base/text.h"
#include "core/diff/plumbing.h"
#include "core/graph/borders.h"

namespace opdiff {
namespace {

constexpr std::size_t kMostMembersTold = 4;
constexpr std::size_t kMostUngrouped = 24;

// In the order of the report.
enum GroupKind : std::uint8_t {
  kShardedArguments,
  kCollectivesAdded,
  kCollectivesRemoved,
  kLibraryCalls,
  kFusionsMade,
  kFusionsUndone,
  kCallsInlined,
  kCopiesAdded,
  kCopiesRemoved,
  kOpsReplaced,
  kOpsRemoved,
  kOpsAdded,
  kOpsMerged,
  kOpsCopied,
  kOpsRetyped,
  kOpsAltered,
  kOpsReshaped,
  kOpsMoved,
  kOpsRewired,
  kGroupKinds,
};

struct GroupWords {
  std::string_view one;
  std::string_view several;
  std::string_view event;
};

constexpr std::array<GroupWords, kGroupKinds> kGroupWords{{
    {"argument", "arguments", "split among devices"},
    {"collective", "collectives", "added"},
    {"collective", "collectives", "removed"},
    {"op", "ops", "handed to libraries"},
    {"fusion", "fusions", "made"},
    {"fusion", "fusions", "undone"},
    {"call", "calls", "inlined or removed"},
    {"copy", "copies", "added"},
    {"copy", "copies", "removed"},
    {"op", "ops", "replaced"},
    {"op", "ops", "removed"},
    {"op", "ops", "added"},
    {"duplicate", "duplicates", "merged"},
    {"op", "ops", "duplicated"},
    {"op", "ops", "with another element type"},
    {"op", "ops", "with other attributes"},
    {"op", "ops", "with another shape or layout"},
    {"op", "ops", "moved"},
    {"op", "ops", "rewired"},
}};

class GroupCounter {
 public:
  explicit GroupCounter(const Diff& diff) : diff_(diff) {}

  std::vector<ChangeGroup> run() && {
    for (const Side side : kSides) isCounted_[side].resize(diff_.module(side).nodes().size());
    const std::span<const Graph> graphs = diff_.module(kAfter).graphs();
    if (std::ranges::count(graphs, GraphKind::kFusion, &Graph::kind) == 0) countFusedOps();
    for (const Side side : kSides) {
      const Module& module = diff_.module(side);
      for (GraphId graph = 0; graph < module.graphs().size(); ++graph) {
        if (diff_.changesIn(side, graph) == 0 || isReducer(module, graph)) continue;
        for (const NodeId node : module.graph(graph).nodes) countNode(side, node);
      }
    }
    std::vector<ChangeGroup> groups;
    for (std::size_t kind = 0; kind < kGroupKinds; ++kind) {
      if (!members_[kind].empty()) groups.push_back(groupOf(static_cast<GroupKind>(kind)));
    }
    return groups;
  }

 private:
  // Where a fused op keeps no graph of its parts, only its patch tells them from ops that were removed.
  void countFusedOps() {
    for (const Rewrite& rewrite : diff_.rewrites()) {
      const NodeId result = rewrite.patches.front().front()[kAfter];
      if (rewrite.kind != RewriteKind::kFused || result == kNone || diff_.module(kAfter).node(result).needsDetail)
        continue;
      members_[kFusionsMade]["(" + rewrite.title + ")"] += std::ssize(rewrite.patches);
      for (const NodePair& pair : rewrite.patches | std::views::join) {
        for (const Side side : kSides) {
          if (pair[side] != kNone) isCounted_[side][pair[side]] = true;
        }
      }
    }
  }

  void countNode(Side side, NodeId node) {
    if (isCounted_[side][node]) return;
    const NodeStatus status = diff_.status(side, node);
    if (status == NodeStatus::kChanged && side == kAfter) countPair({diff_.partner(side, node), node});
    if (status == NodeStatus::kAdded || status == NodeStatus::kRemoved) countLone(side, node);
  }

  void countLone(Side side, NodeId id) {
    const Module& module = diff_.module(side);
    const Node& node = module.node(id);
    const auto either = [side](GroupKind removed, GroupKind added) { return side == kBefore ? removed : added; };
    if (isPlumbing(node) || node.isTerminator) return;
    if (node.opClass == OpClass::kFusion) {
      ++members_[either(kFusionsUndone, kFusionsMade)]["(" + node.detail.str() + ")"];
    } else if (node.opClass == OpClass::kCall && side == kBefore && !module.callees(id).empty()) {
      ++members_[kCallsInlined][module.graph(module.callees(id).front().graph).stem.str()];
    } else if (node.opClass == OpClass::kCollective) {
      // Its start stands for it.
      if (!node.op.view().ends_with("-done")) ++members_[either(kCollectivesRemoved, kCollectivesAdded)][node.op.str()];
    } else if (node.opClass == OpClass::kCopy) {
      ++members_[either(kCopiesRemoved, kCopiesAdded)][""];
    } else {
      const bool isDuplicate = diff_.counterpart(side, id) != kNone;
      ++members_[isDuplicate ? either(kOpsMerged, kOpsCopied) : either(kOpsRemoved, kOpsAdded)][opWithTarget(node)];
    }
  }

  void countPair(NodePair pair) {
    const Node& before = diff_.module(kBefore).node(pair[kBefore]);
    const Node& after = diff_.module(kAfter).node(pair[kAfter]);
    const auto find = [&](ChangeKind kind) { return diff_.findChange(kAfter, pair[kAfter], kind); };
    const Change* type = find(ChangeKind::kType);
    const auto [old, now] = type == nullptr ? Sided<const Type*>() : type->types;
    const bool hasTypes = old != nullptr && now != nullptr;
    if (hasTypes && isShard(pair, *old, *now)) {
      ++members_[kShardedArguments][std::to_string(*old->bytes / *now->bytes) + " ways"];
      argumentBytes_ = {saturatingSum(argumentBytes_[kBefore], *old->bytes),
                        saturatingSum(argumentBytes_[kAfter], *now->bytes)};
    } else if (isPlumbing(before) && isPlumbing(after)) {
      return;
    } else if (find(ChangeKind::kOp) != nullptr) {
      ++members_[after.needsDetail ? kLibraryCalls : kOpsReplaced][opWithTarget(before) + " → " + opWithTarget(after)];
    } else if (hasTypes && old->element != now->element) {
      ++members_[kOpsRetyped][old->element.str() + " → " + now->element.str()];
    } else if (const Change* attribute = find(ChangeKind::kAttr)) {
      ++members_[kOpsAltered][attribute->key];
    } else {
      ++members_[type != nullptr                       ? kOpsReshaped
                 : find(ChangeKind::kMoved) != nullptr ? kOpsMoved
                                                       : kOpsRewired][after.op.str()];
    }
  }

  // An argument with a sharding, of which each device now gets a part.
  bool isShard(NodePair pair, const Type& old, const Type& now) const {
    const Module& module = diff_.module(kAfter);
    const Node& node = module.node(pair[kAfter]);
    return node.opClass == OpClass::kParameter && node.graph == module.entry() && old.element == now.element &&
           now.bytes > 0 && old.bytes > now.bytes &&
           std::ranges::count(module.attributes(pair[kAfter]), Facet::kSharding, &Attribute::facet) > 0;
  }

  ChangeGroup groupOf(GroupKind kind) const {
    const auto members = commonestFirst(members_[kind]);
    ChangeGroup group;
    for (const auto& [member, count] : members) group.count += count;
    for (const auto& [member, count] : members | std::views::take(kMostMembersTold))
      group.detail += (group.detail.empty() ? "" : ", ") + (members.size() > 1 ? withCommas(count) + " " : "") + member;
    if (members.size() > kMostMembersTold) group.detail += ", …";
    if (kind == kShardedArguments)
      group.detail += ": " + byteSize(argumentBytes_[kBefore]) + " → " + byteSize(argumentBytes_[kAfter]) + " on each";
    const GroupWords& words = kGroupWords[kind];
    group.title = std::string(group.count == 1 ? words.one : words.several).append(" ").append(words.event);
    return group;
  }

  const Diff& diff_;
  std::array<absl::flat_hash_map<std::string, std::int64_t>, kGroupKinds> members_;
  Sided<std::vector<bool>> isCounted_;
  Sided<std::int64_t> argumentBytes_{};
};

}  // namespace

bool standsInGroups(const Diff& diff) { return diff.rewrites().size() > kMostUngrouped; }

std::vector<ChangeGroup> changeGroupsOf(const Diff& diff) { return GroupCounter(diff).run(); }

}  // namespace opdiff
