#include "core/diff/groups.h"

#include <absl/container/flat_hash_map.h>
#include <absl/container/flat_hash_set.h>

#include <algorithm>
#include <array>
#include <ranges>
#include <tuple>
#include <utility>

#include "core/base/commonest.h"
#include "core/base/saturating.h"
#include "core/base/text.h"
#include "core/diff/plumbing.h"
#include "core/graph/borders.h"

namespace opdiff {
namespace {

constexpr std::size_t kMostMembersTold = 4;
constexpr std::size_t kMostUngrouped = 36;
// Fewer are too many as well if they are a whole optimiser's work.
constexpr std::size_t kMostUngroupedIfFrequent = 12;
constexpr std::size_t kFrequentPatches = 1000;
// A group of ordinary ops stands alone if it has one node for this many of the largest group.
constexpr std::int64_t kLeastShareOfGroup = 12;

// Besides that of the other nodes.
constexpr std::size_t kMostNamedGroups = 6;

// In the order of the report.
enum GroupKind : std::uint8_t {
  kOpsQuantised,
  kShardedArguments,
  kCollectivesAdded,
  kCollectivesRemoved,
  kLibraryCalls,
  kFusionsMade,
  kFusionsUndone,
  kCallsInlined,
  kCopiesAdded,
  kCopiesRemoved,
  kOpsFolded,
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
  // A rewrite stands in these only if it does nothing else.
  kConstantsMerged,
  kConstantsAltered,
  kOtherNodes,
  kGroupKinds,
};

struct GroupWords {
  std::string_view one;
  std::string_view several;
  std::string_view event;
};

constexpr std::array<GroupWords, kGroupKinds> kGroupWords{{
    {"op", "ops", "with another precision or scale"},
    {"argument", "arguments", "split among devices"},
    {"collective", "collectives", "added"},
    {"collective", "collectives", "removed"},
    {"op", "ops", "handed to libraries"},
    {"fusion", "fusions", "made"},
    {"fusion", "fusions", "undone"},
    {"call", "calls", "inlined or removed"},
    {"copy", "copies", "added"},
    {"copy", "copies", "removed"},
    {"op", "ops", "folded into constants"},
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
    {"constant", "constants", "merged or removed"},
    {"constant", "constants", "added or changed"},
    {"other node", "other nodes", "changed"},
}};

constexpr bool isVague(GroupKind kind) { return kind >= kOpsAltered && kind != kConstantsMerged; }

// What one node, or one patch, adds to a group.
struct GroupMember {
  GroupKind kind = kOtherNodes;
  std::string name;
};

class GroupCounter {
 public:
  explicit GroupCounter(const Diff& diff)
      : diff_(diff),
        keepsFusedOps_(std::ranges::count(diff.module(kAfter).graphs(), GraphKind::kFusion, &Graph::kind) > 0) {}

  std::vector<ChangeGroup> run() && {
    findLibraryKernels();
    for (const Rewrite& rewrite : diff_.rewrites()) place(rewrite);
    if (standsInGroups(diff_)) gatherSmallGroups();
    std::vector<ChangeGroup> groups;
    for (std::size_t kind = 0; kind < kGroupKinds; ++kind) {
      if (kind <= kCopiesRemoved && rewrites_[kind].empty()) rewrites_[kind] = hosts_[kind];
      if (!rewrites_[kind].empty()) groups.push_back(groupOf(static_cast<GroupKind>(kind)));
    }
    return groups;
  }

 private:
  void findLibraryKernels() {
    const Module& module = diff_.module(kAfter);
    for (NodeId id = 0; id < module.nodes().size(); ++id) {
      if (module.node(id).needsDetail && diff_.findChange(kAfter, id, ChangeKind::kOp) != nullptr)
        libraryKernels_.insert(module.node(id).detail);
    }
  }

  void place(const Rewrite& rewrite) {
    std::vector<GroupMember> members = membersOf(rewrite);
    GroupKind kind = std::ranges::min_element(members, {}, &GroupMember::kind)->kind;
    // The users of a constant that went, or of a value that is handed on otherwise, only follow.
    if (kind == kOpsRewired && rewrite.kind != RewriteKind::kRewired) {
      const auto isRewired = [](const GroupMember& member) { return member.kind == kOpsRewired; };
      if (!std::ranges::all_of(members, isRewired)) std::erase_if(members, isRewired);
      kind = std::ranges::min_element(members, {}, &GroupMember::kind)->kind;
    }
    rewrites_[kind].push_back(&rewrite);
    for (const GroupMember& member : members) {
      // What befalls the ops in a new fusion is part of making it, but a collective or a copy is news anywhere.
      if (member.kind != kind && member.kind > kCopiesRemoved) continue;
      ++members_[member.kind][member.name];
      std::vector<const Rewrite*>& hosts = hosts_[member.kind];
      if (hosts.empty() || hosts.back() != &rewrite) hosts.push_back(&rewrite);
    }
  }

  void gatherSmallGroups() {
    std::array<std::int64_t, kOtherNodes> counts{};
    for (std::size_t kind = 0; kind < kOtherNodes; ++kind) {
      for (const auto& [member, count] : members_[kind]) counts[kind] += count;
    }
    const std::int64_t largest = *std::max_element(counts.begin(), counts.begin() + kConstantsMerged);
    std::vector<GroupKind> named;
    for (std::size_t index = 0; index < kOtherNodes; ++index) {
      const auto kind = static_cast<GroupKind>(index);
      if (kind >= kOpsFolded && counts[kind] * kLeastShareOfGroup < largest) {
        gather(kind);
      } else if (counts[kind] > 0) {
        named.push_back(kind);
      }
    }
    // What happens between devices, in libraries and by fusing is news however little there is of it.
    std::ranges::stable_sort(named, std::greater(), [&](GroupKind kind) {
      return std::tuple(kind <= kFusionsMade, !isVague(kind), counts[kind]);
    });
    for (const GroupKind kind : named | std::views::drop(kMostNamedGroups)) gather(kind);
    std::ranges::sort(rewrites_[kOtherNodes]);
  }

  void gather(GroupKind kind) {
    for (const auto& [member, count] : members_[kind]) {
      const bool isOp = !member.empty() && member.front() != '(';
      members_[kOtherNodes][isOp ? member : std::string(kGroupWords[kind].one)] += count;
    }
    std::ranges::copy(std::exchange(rewrites_[kind], {}), std::back_inserter(rewrites_[kOtherNodes]));
    hosts_[kind].clear();
  }

  std::vector<GroupMember> membersOf(const Rewrite& rewrite) {
    if (rewrite.isQuantisation) return {rewrite.patches.size(), {kOpsQuantised, "(" + rewrite.title + ")"}};
    // Where a fused op keeps no graph of its parts, only its patch tells them from ops that were removed.
    const NodeId result = rewrite.patches.front().front()[kAfter];
    if (!keepsFusedOps_ && rewrite.kind == RewriteKind::kFused && result != kNone &&
        !diff_.module(kAfter).node(result).needsDetail)
      return {rewrite.patches.size(), {kFusionsMade, "(" + rewrite.title + ")"}};
    std::vector<GroupMember> members;
    for (const std::vector<NodePair>& patch : rewrite.patches) {
      const bool folds = rewrite.kind == RewriteKind::kReplaced && leavesOnlyConstants(patch);
      for (const NodePair& pair : patch) {
        const Side side = latestSide(pair);
        const Node& node = diff_.module(side).node(pair[side]);
        if (isReducer(diff_.module(side), node.graph)) {
          members.push_back({kOtherNodes, node.op.str()});
        } else if (const NodeId old = pair[kBefore]; folds && (side == kBefore || isFolded(pair))) {
          const Node& folded = diff_.module(kBefore).node(old);
          members.push_back({folded.opClass == OpClass::kConstant ? kConstantsMerged : kOpsFolded,
                             folded.opClass == OpClass::kConstant ? "" : folded.op.str()});
        } else {
          members.push_back(pair[otherSide(side)] == kNone ? memberOfLone(side, pair[side]) : memberOfPair(pair));
        }
      }
    }
    return members;
  }

  // Besides the users that were rewired to them.
  bool leavesOnlyConstants(std::span<const NodePair> patch) const {
    const auto isNew = [&](NodePair pair) {
      return pair[kAfter] != kNone &&
             (pair[kBefore] == kNone || diff_.findChange(kAfter, pair[kAfter], ChangeKind::kOp) != nullptr);
    };
    return std::ranges::any_of(patch, isNew) && std::ranges::all_of(patch, [&](NodePair pair) {
             return !isNew(pair) || diff_.module(kAfter).node(pair[kAfter]).opClass == OpClass::kConstant;
           });
  }

  bool isFolded(NodePair pair) const {
    const auto isConstant = [&](Side side) {
      return diff_.module(side).node(pair[side]).opClass == OpClass::kConstant;
    };
    return pair[kBefore] != kNone && pair[kAfter] != kNone && !isConstant(kBefore) && isConstant(kAfter);
  }

  GroupMember memberOfLone(Side side, NodeId id) const {
    const Module& module = diff_.module(side);
    const Node& node = module.node(id);
    const auto either = [side](GroupKind removed, GroupKind added) { return side == kBefore ? removed : added; };
    if (node.opClass == OpClass::kConstant) return {either(kConstantsMerged, kConstantsAltered), ""};
    // An asynchronous op's start stands for it.
    if (isPlumbing(node) || node.isTerminator || node.op.view().ends_with("-done")) return {kOtherNodes, node.op.str()};
    if (node.opClass == OpClass::kFusion) return {either(kFusionsUndone, kFusionsMade), "(" + node.detail.str() + ")"};
    if (node.opClass == OpClass::kCall && side == kBefore && !module.callees(id).empty())
      return {kCallsInlined, module.graph(module.callees(id).front().graph).stem.str()};
    if (node.opClass == OpClass::kCollective) return {either(kCollectivesRemoved, kCollectivesAdded), node.op.str()};
    if (node.opClass == OpClass::kCopy) return {either(kCopiesRemoved, kCopiesAdded), ""};
    // Its op found no partner, but others went to the same kernel.
    if (side == kAfter && node.needsDetail && libraryKernels_.contains(node.detail))
      return {kLibraryCalls, opWithTarget(node)};
    const bool isDuplicate = diff_.counterpart(side, id) != kNone;
    return {isDuplicate ? either(kOpsMerged, kOpsCopied) : either(kOpsRemoved, kOpsAdded), opWithTarget(node)};
  }

  GroupMember memberOfPair(NodePair pair) {
    const Node& before = diff_.module(kBefore).node(pair[kBefore]);
    const Node& after = diff_.module(kAfter).node(pair[kAfter]);
    const auto find = [&](ChangeKind kind) { return diff_.findChange(kAfter, pair[kAfter], kind); };
    const Change* type = find(ChangeKind::kType);
    const auto [old, now] = type == nullptr ? Sided<const Type*>() : type->types;
    const bool hasTypes = old != nullptr && now != nullptr;
    if (hasTypes && isShard(pair, *old, *now)) {
      argumentBytes_ = {saturatingSum(argumentBytes_[kBefore], *old->bytes),
                        saturatingSum(argumentBytes_[kAfter], *now->bytes)};
      return {kShardedArguments, std::to_string(*old->bytes / *now->bytes) + " ways"};
    }
    if (before.opClass == OpClass::kConstant && after.opClass == OpClass::kConstant) return {kConstantsAltered, ""};
    if (isPlumbing(before) && isPlumbing(after)) return {kOtherNodes, after.op.str()};
    if (find(ChangeKind::kOp) != nullptr)
      return {after.needsDetail ? kLibraryCalls : kOpsReplaced, opWithTarget(before) + " → " + opWithTarget(after)};
    if (hasTypes && old->element != now->element) return {kOpsRetyped, old->element.str() + " → " + now->element.str()};
    if (const Change* attribute = find(ChangeKind::kAttr)) return {kOpsAltered, attribute->key};
    if (type != nullptr) return {kOpsReshaped, after.op.str()};
    return {find(ChangeKind::kMoved) != nullptr ? kOpsMoved : kOpsRewired, after.op.str()};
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
    ChangeGroup group{.isVague = isVague(kind), .rewrites = rewrites_[kind]};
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
  bool keepsFusedOps_;
  absl::flat_hash_set<Symbol> libraryKernels_;
  std::array<absl::flat_hash_map<std::string, std::int64_t>, kGroupKinds> members_;
  std::array<std::vector<const Rewrite*>, kGroupKinds> rewrites_;
  // Those that have any of its nodes.
  std::array<std::vector<const Rewrite*>, kGroupKinds> hosts_;
  Sided<std::int64_t> argumentBytes_{};
};

}  // namespace

bool standsInGroups(const Diff& diff) {
  const std::span<const Rewrite> rewrites = diff.rewrites();
  if (rewrites.size() > kMostUngrouped) return true;
  std::size_t patches = 0;
  for (const Rewrite& rewrite : rewrites) patches += rewrite.patches.size();
  return rewrites.size() > kMostUngroupedIfFrequent && patches >= kFrequentPatches;
}

std::vector<ChangeGroup> changeGroupsOf(const Diff& diff) { return GroupCounter(diff).run(); }

}  // namespace opdiff
