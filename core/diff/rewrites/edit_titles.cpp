#include <algorithm>

#include "core/base/text.h"
#include "core/diff/change_text.h"
#include "core/diff/rewrites/further_edits.h"
#include "core/diff/rewrites/slot_edits.h"
#include "core/diff/rewrites/titles.h"
#include "core/diff/tensor_changes.h"

namespace opdiff {
namespace {

constexpr std::size_t kLongestValue = 32;

constexpr Action kRetyped{"$0"};
constexpr Action kReshaped{"shape $0"};
constexpr Action kLaidOut{"layout $0"};
constexpr Action kPartChanged{"$0 changed"};
constexpr Action kOpPartChanged{"$0 changed", true};
constexpr Action kGained{"gained $0", true};
constexpr Action kLost{"lost $0", true};
constexpr Action kAttributeSet{"$0: $1", true};
constexpr Action kDonated{"now donated", true};
constexpr Action kUndonated{"no longer donated", true};
constexpr Action kPlaced{"device: $0"};
constexpr Action kRenumbered{.wording = "$0 renumbered", .rank = RewriteRank::kRenumbering};
constexpr Action kRewired{"rewired", true};
constexpr Action kSwapped{"operands swapped", true};
constexpr Action kRecaptured{"captures $0", true};
constexpr Action kControlAdded{"control input added"};
constexpr Action kControlRemoved{"control input removed"};
constexpr Action kLeftFrame{"$0 left a $1"};
constexpr Action kEnteredFrame{"$0 entered a $1"};
constexpr Action kFollows{"$0 now follows $1"};
constexpr Action kFollowed{"$0 no longer follows $1"};
constexpr Action kRedirected{"calls another graph as $0", true};
constexpr Action kRenamed{"renamed"};
constexpr Action kReordered{"reordered"};

std::string arrow(std::string_view before, std::string_view after) {
  return transitionText(Sided<std::string_view>{before, after}, kLongestValue);
}

// How many inputs or results of this kind the node lacks on `side`.
std::ptrdiff_t countLacking(Side side, ChangeKind kind, std::span<const Change> changes) {
  return std::ranges::count_if(
      changes, [&](const Change& change) { return change.kind == kind && change.values[side].empty(); });
}

// How many more of them it has afterwards.
std::ptrdiff_t growthIn(ChangeKind kind, std::span<const Change> changes) {
  return countLacking(kBefore, kind, changes) - countLacking(kAfter, kind, changes);
}

// Without the number, which would make a rewrite of each one.
RewriteKey growthKey(std::ptrdiff_t growth, const char* one, const char* several) {
  return {growth > 0 ? &kGained : &kLost, {growth == 1 || growth == -1 ? one : several}};
}

// Has no action for a result that one side lacks.
RewriteKey typeKey(const Change& change) {
  const auto [before, after] = change.types;
  if (!before || !after) return {};
  if (before->isTuple || after->isTuple) return {&kOpPartChanged, {"result type"}};
  const auto shownLayout = [](const Type* type) { return type->text == type->shape ? "" : type->layout.view(); };
  if (before->shape == after->shape) return {&kLaidOut, {arrow(shownLayout(before), shownLayout(after))}};
  const bool areArrays = before->isShaped() && after->isShaped();
  if (areArrays && before->element == after->element)
    return {&kReshaped, {arrow(before->namedDimensions(), after->namedDimensions())}};
  const auto part = areArrays && before->dimensions == after->dimensions ? &Type::element : &Type::shape;
  return {&kRetyped, {arrow((before->*part).view(), (after->*part).view())}};
}

// A tuple is told by its members if they all changed alike.
RewriteKey typesKey(std::span<const Change> changes) {
  const RewriteKey key = typeKey(changes.front());
  const std::ptrdiff_t growth = growthIn(ChangeKind::kType, changes);
  const bool isMixed = std::ranges::any_of(
      changes, [&](const Change& change) { return change.kind == ChangeKind::kType && typeKey(change) != key; });
  if (isMixed || (!key.action && growth == 0)) return {&kOpPartChanged, {"result types"}};
  return key.action ? key : growthKey(growth, "a result", "results");
}

// A shifted parameter number or tuple index usually follows from another change, so other attributes come first.
const Change& leadingAttribute(std::span<const Change> all) {
  const auto found = std::ranges::find_if(
      all, [](const Change& change) { return change.kind == ChangeKind::kAttr && change.facet != Facet::kPosition; });
  return found == all.end() ? all.front() : *found;
}

RewriteKey attributeKey(const Node& node, const Change& change) {
  // A call lists its operands' types by position, but has no number of its own.
  if (change.facet == Facet::kPosition && node.opClass != OpClass::kCall) return {&kRenumbered, {node.op.str()}};
  // The value is the number of an output, which would make a rewrite of each argument.
  if (change.facet == Facet::kDonation && node.opClass == OpClass::kParameter) {
    if (change.values[kBefore].empty() || change.values[kAfter].empty())
      return {change.values[kAfter].empty() ? &kUndonated : &kDonated};
    return {&kOpPartChanged, {"donation"}};
  }
  // Reports list these by themselves.
  if (change.tensor) return {&kPartChanged, {std::string(change.tensor->kind)}};
  return {&kAttributeSet, {change.key, transitionText(change, kLongestValue)}};
}

bool areOperandsSwapped(const Diff& diff, NodePair pair) {
  const std::span<const Edge> before = diff.module(kBefore).dataInputs(pair[kBefore]);
  const std::span<const Edge> after = diff.module(kAfter).dataInputs(pair[kAfter]);
  const auto isSameSource = [&](const Edge& old, const Edge& now) {
    return diff.partner(kBefore, old.producer) == now.producer && old.port == now.port;
  };
  return before.size() == 2 && after.size() == 2 && isSameSource(before[0], after[1]) &&
         isSameSource(before[1], after[0]);
}

// The node stands for a captured variable, or reads one and nothing else.
bool isCapture(const Module& module, NodeId node) {
  const std::span<const Edge> inputs = module.dataInputs(node);
  return module.node(inputs.size() == 1 ? inputs.front().producer : node).captured != kNone;
}

RewriteKey inputsKey(const Diff& diff, NodePair pair, std::span<const Change> changes) {
  if (isCapture(diff.module(kBefore), pair[kBefore]) && isCapture(diff.module(kAfter), pair[kAfter]))
    return {&kRecaptured, {transitionText(changes.front(), 2 * kLongestValue)}};
  if (areOperandsSwapped(diff, pair)) return {&kSwapped};
  const std::ptrdiff_t growth = growthIn(ChangeKind::kInputs, changes);
  return growth == 0 ? RewriteKey{&kRewired} : growthKey(growth, "an input", "inputs");
}

// One op may call any of several functions, which their details tell apart.
RewriteKey calleeKey(const Diff& diff, NodePair pair, const Change& change) {
  const Node& before = diff.module(kBefore).node(pair[kBefore]);
  const Node& after = diff.module(kAfter).node(pair[kAfter]);
  if (after.opClass != OpClass::kCall || change.key != "calls" || before.detail == after.detail)
    return {&kRedirected, {change.key}};
  return {&kAttributeSet, {"callee", arrow(before.detail.view(), after.detail.view())}};
}

RewriteKey controlKey(std::span<const Change> changes) {
  const auto lacks = [&](Side side) { return countLacking(side, ChangeKind::kControl, changes) > 0; };
  if (lacks(kBefore) && lacks(kAfter)) return {&kPartChanged, {"control inputs"}};
  return {lacks(kBefore) ? &kControlAdded : &kControlRemoved};
}

}  // namespace

std::optional<RewriteKey> constraintKey(const Diff& diff, NodePair pair) {
  if (!diff.module(kAfter).graph(0).isUnfolded || std::ranges::max(pair) == kNone) return std::nullopt;
  if (diff.changes(kBefore, pair[kBefore]).front().kind != ChangeKind::kControl) return std::nullopt;
  for (const Side side : {kAfter, kBefore}) {
    const Module& module = diff.module(side);
    for (const Edge& edge : module.controlInputs(pair[side])) {
      const Node& source = module.node(edge.producer);
      if (!diff.isEdgeChanged(side, module.idOf(edge)) || module.node(pair[side]).synthetic) continue;
      const Action* action = source.synthetic ? (side == kAfter ? &kEnteredFrame : &kLeftFrame)
                                              : (side == kAfter ? &kFollows : &kFollowed);
      return RewriteKey{action, {module.node(pair[side]).op.str(), source.op.str()}};
    }
  }
  return std::nullopt;
}

namespace {

Description describeLeadingEdit(const Diff& diff, NodePair pair) {
  const std::span<const Change> changes = diff.changes(kBefore, pair[kBefore]);
  const Change& first = changes.front();
  const auto altered = [](RewriteKey key) { return Description{RewriteKind::kAltered, std::move(key)}; };
  const auto onlyRewires = [](const Change& change) { return change.isRewiring() || change.facet == Facet::kPosition; };
  const bool isOfCaptures =
      isCapture(diff.module(kBefore), pair[kBefore]) && isCapture(diff.module(kAfter), pair[kAfter]);
  if ((!isOfCaptures && !areOperandsSwapped(diff, pair)) || diff.slots(kAfter).ofOperands(pair[kAfter]) != kNone) {
    std::optional<RewriteKey> crossed =
        std::ranges::all_of(changes, onlyRewires) ? crossedSlotsKey(diff, pair) : std::nullopt;
    if (crossed) return {RewriteKind::kRewired, *std::move(crossed)};
  }
  switch (first.kind) {
    case ChangeKind::kType: return {RewriteKind::kRetyped, typesKey(changes)};
    case ChangeKind::kAttr:
      return altered(attributeKey(diff.module(kAfter).node(pair[kAfter]), leadingAttribute(changes)));
    case ChangeKind::kDevice: return altered({&kPlaced, {transitionText(first, 2 * kLongestValue)}});
    case ChangeKind::kInputs: return {RewriteKind::kRewired, inputsKey(diff, pair, changes)};
    case ChangeKind::kControl: return {RewriteKind::kRewired, controlKey(changes)};
    case ChangeKind::kCallee: return altered(calleeKey(diff, pair, first));
    case ChangeKind::kNames: return altered({&kRenamed});
    case ChangeKind::kOrder: return altered({&kReordered});
    case ChangeKind::kMetadata: return altered({&kPartChanged, {first.key}});
    default: return altered({&kOpPartChanged, {std::string(nameOf(first.kind))}});
  }
}

}  // namespace

Description describeEdit(const Diff& diff, NodePair pair) {
  Description description = describeLeadingEdit(diff, pair);
  const std::span<const Change> changes = diff.changes(kBefore, pair[kBefore]);
  std::vector<std::string> edits;
  addEdits(diff, pair, edits,
           changes.front().kind == ChangeKind::kAttr ? &leadingAttribute(changes) : &changes.front());
  if (description.key.also.empty()) description.key.also = editsText(edits);
  return description;
}

}  // namespace opdiff
