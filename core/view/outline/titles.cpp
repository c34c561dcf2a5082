#include "core/view/outline/titles.h"

#include <absl/container/flat_hash_set.h>
#include <absl/strings/str_join.h>

#include <algorithm>
#include <set>

#include "core/base/text.h"
#include "core/graph/interface.h"

namespace opdiff {
namespace {

constexpr std::size_t kLongestPartName = 64;
constexpr std::size_t kLongestEndOfRange = 24;
constexpr std::size_t kMostInputsNamed = 3;
constexpr std::size_t kLongestInputName = 24;
// A stretch with more of the model than one part in this many holds layers too.
constexpr std::int64_t kSmallestShareOfLayers = 4;

// "6" or "6 → 8". Empty if unknown.
std::string countText(const Draft& part) {
  const auto isKnown = [&](Side side) { return includes(part.whole.sides(), side) && part.counts[side] >= 0; };
  if (isKnown(kBefore) && isKnown(kAfter) && part.counts[kBefore] != part.counts[kAfter])
    return withCommas(part.counts[kBefore]) + " → " + withCommas(part.counts[kAfter]);
  return isKnown(kAfter) ? withCommas(part.counts[kAfter]) : isKnown(kBefore) ? withCommas(part.counts[kBefore]) : "";
}

// A compiler rewrites some ops beyond recognition, so both sides have a say.
OpTally opsOfEitherSide(const Census& census) {
  OpTally ops = census.ofSide[kBefore].ops;
  std::ranges::transform(ops, census.ofSide[kAfter].ops, ops.begin(), std::ranges::max);
  return ops;
}

// Without scopes there are no phases, but a log-softmax in a step that trains is its loss.
bool isLossOfUnnamedStep(const Census& stretch, const Census& step) {
  using enum TellingOp;
  const OpTally ops = opsOfEitherSide(stretch);
  return holdsAny(ops, setOf(kLogarithm)) && holdsAny(ops, setOf(kSoftmax)) &&
         !holdsAny(ops, (kWeightyOps & ~setOf(kDot)) | setOf(kUpdate)) &&
         stretch.size() * kSmallestShareOfLayers < step.size() &&
         holdsAny(opsOfEitherSide(step), setOf(kWeightGradient));
}

// The forward pass ends in the loss, and the backward pass runs from there to the embedding.
std::string nameOfStretch(const DraftTree& tree, DraftId id) {
  const OpTally ops = opsOfEitherSide(tree[id].whole);
  const Draft& around = tree[tree[id].parent];
  const bool isInPhase = around.kind == PartKind::kPhase && around.children.size() > 1;
  std::string loss = holdsAny(ops, setOf(TellingOp::kDot)) ? "head + loss" : "loss";
  if (isInPhase && around.phase == Phase::kForward && around.children.back() == id) return loss;
  if (isInPhase && around.phase == Phase::kBackward && around.children.front() == id) return loss + " gradient";
  if (isInPhase && around.phase == Phase::kBackward && around.children.back() == id &&
      holdsAny(ops, setOf(TellingOp::kScatter)))
    return "embedding gradient";
  if (around.phase == Phase::kNoPhase && isLossOfUnnamedStep(tree[id].whole, around.whole)) return loss;
  const auto isLoopPart = [&](DraftId sibling) { return tree[sibling].kind == PartKind::kLoop; };
  const auto loop = std::ranges::find_if(around.children, isLoopPart);
  if (loop != around.children.end() && !holdsAny(ops, kWeightyOps) &&
      std::ranges::count_if(around.children, isLoopPart) == 1)
    return std::ranges::find(around.children, id) < loop ? "before the loop" : "after the loop";
  return nameByOps(ops, 2);
}

std::string plainTitleOf(const DraftTree& tree, DraftId id) {
  const Draft& part = tree[id];
  std::string name = printable(shortened(part.name, kLongestPartName));
  const std::string count = countText(part);
  if (part.kind == PartKind::kLoop) return count.empty() ? name : name + " × " + count;
  if (part.kind != PartKind::kRepeat) return name.empty() && id != kWholeModel ? nameOfStretch(tree, id) : name;
  if (name.empty()) {
    const OpTally ops = opsOfEitherSide(part.whole);
    const bool attends = holdsAny(ops, setOf(TellingOp::kAttentionGradient) | setOf(TellingOp::kAttention));
    const bool isBackward =
        ops[static_cast<std::size_t>(TellingOp::kWeightGradient)] >= std::ranges::max(part.counts) && !attends;
    const std::size_t words = holdsAny(ops, setOf(TellingOp::kRouter)) && attends ? 2 : 1;
    name = (isBackward ? "gradient" : nameByOps(ops, words)) + (holdsAny(ops, kWeightyOps) ? " block" : "");
  }
  return (part.prefix.empty() ? "" : printable(shortened(part.prefix, kLongestPartName)) + " · ") + count + " × " +
         name;
}

// A compiler lists its parameters in any order.
std::vector<NodeId> byPosition(const Module& module, std::span<const NodeId> inputs) {
  std::vector<NodeId> sorted(inputs.begin(), inputs.end());
  std::ranges::stable_sort(sorted, {}, [&](NodeId id) { return module.node(id).position; });
  return sorted;
}

std::string firstFewOf(std::vector<std::string> words) {
  if (words.size() > kMostInputsNamed) {
    words.resize(kMostInputsNamed);
    words.emplace_back("…");
  }
  return absl::StrJoin(words, ", ");
}

std::set<std::string> contentsOfBlocks(const DraftTree& tree, DraftId repeat, Side side) {
  std::set<std::string> ofBlocks;
  for (std::vector waiting = tree[repeat].children; !waiting.empty();) {
    const Draft& inner = tree[waiting.back()];
    waiting.pop_back();
    if (inner.isRange && inner.kind == PartKind::kRepeat) {
      std::ranges::copy(inner.children, std::back_inserter(waiting));
    } else if (includes(inner.whole.sides(), side)) {
      ofBlocks.insert(describeOps(inner.whole.ofSide[side].ops));
    }
  }
  return ofBlocks;
}

}  // namespace

std::string titleOfDraft(const DraftTree& tree, DraftId id) {
  if (!tree[id].isRange || tree[id].children.empty()) return plainTitleOf(tree, id);
  DraftId first = id;
  DraftId last = id;
  while (tree[first].isRange && !tree[first].children.empty()) first = tree[first].children.front();
  while (tree[last].isRange && !tree[last].children.empty()) last = tree[last].children.back();
  const bool isPair = tree[id].children == std::vector{first, last};
  return shortened(plainTitleOf(tree, first), kLongestEndOfRange) + (isPair ? ", " : " … ") +
         shortened(plainTitleOf(tree, last), kLongestEndOfRange);
}

std::string contentsOfDraft(const DraftTree& tree, DraftId id, Side side) {
  // It has traded nodes with another block, so a count would mislead.
  if (tree[id].whole.ofSide[side].backEdgeMarks != 0) return "";
  std::string whole = describeOps(tree[id].whole.ofSide[side].ops);
  if (tree[id].kind != PartKind::kRepeat || whole.empty()) return whole;
  const std::set<std::string> ofBlocks = contentsOfBlocks(tree, id, side);
  // The two sides are read against each other, so both count by the block or neither does.
  const bool areAlike = ofBlocks.size() == 1 && contentsOfBlocks(tree, id, otherSide(side)).size() <= 1;
  return areAlike ? "each " + *ofBlocks.begin() : whole;
}

std::string titleOfInputs(const Module& module, std::span<const NodeId> inputs) {
  if (std::ranges::all_of(inputs, [&](NodeId id) { return valueNameOf(module, id).empty(); }))
    return inputs.size() == 1 ? "input" : counted(std::ssize(inputs), "input");
  std::vector<std::string> names;
  names.reserve(inputs.size());
  for (const NodeId id : byPosition(module, inputs)) {
    const std::string_view name = valueNameOf(module, id);
    names.push_back(printable(shortened(name.empty() ? module.node(id).name.view() : name, kLongestInputName)));
  }
  return (inputs.size() == 1 ? "input " : "inputs ") + firstFewOf(std::move(names));
}

std::string shapesOfInputs(const Module& module, std::span<const NodeId> inputs) {
  std::vector<std::pair<std::string_view, std::int64_t>> runs;
  for (const NodeId id : byPosition(module, inputs)) {
    const Type* type = module.typeOf({id});
    if (type == nullptr || type->isUnknown()) continue;
    if (runs.empty() || runs.back().first != type->shape.view()) runs.emplace_back(type->shape.view(), 0);
    ++runs.back().second;
  }
  std::vector<std::string> shapes;
  shapes.reserve(runs.size());
  for (const auto& [shape, count] : runs)
    shapes.push_back((count > 1 ? withCommas(count) + " × " : "") + printable(shortened(shape, kLongestInputName)));
  return firstFewOf(std::move(shapes));
}

void tellApart(std::span<std::string* const> titles) {
  absl::flat_hash_map<std::string, std::vector<std::size_t>> byTitle;
  for (std::size_t i = 0; i < titles.size(); ++i) byTitle[*titles[i]].push_back(i);
  absl::flat_hash_set<std::string> taken;
  for (const auto& [title, holders] : byTitle) taken.insert(title);
  for (std::size_t i = 0; i < titles.size(); ++i) {
    std::string& title = *titles[i];
    const std::vector<std::size_t>& holders = byTitle.at(title);
    if (holders.size() == 1) continue;
    const std::string stem = title;
    for (auto ordinal = std::ranges::lower_bound(holders, i) - holders.begin() + 1; !taken.insert(title).second;
         ++ordinal)
      title = stem + " (" + std::to_string(ordinal) + ")";
  }
}

}  // namespace opdiff
