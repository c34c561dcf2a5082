#include <algorithm>

#include "core/base/text.h"
#include "core/diff/change_text.h"
#include "core/diff/compare/inputs.h"
#include "core/diff/rewrites/titles.h"
#include "core/diff/tensor_changes.h"

namespace opdiff {
namespace {

constexpr std::size_t kLongestValue = 32;

// The parts of an array type's text, as Type spells it.
struct ArrayText {
  explicit ArrayText(std::string_view text)
      : element(text.substr(0, text.find('['))),
        shape(text.substr(0, text.find('{'))),
        layout(text.substr(shape.size())) {}

  std::string_view dimensions() const { return shape.substr(std::min(element.size(), shape.size())); }

  std::string_view element;
  std::string_view shape;
  std::string_view layout;
};

std::string arrow(std::string_view before, std::string_view after) {
  return transitionText(Sided<std::string_view>{before, after}, kLongestValue);
}

// How many more inputs or results the node has afterwards.
std::ptrdiff_t growthIn(ChangeKind kind, std::span<const Change> changes) {
  const auto countWithout = [&](Side side) {
    return std::ranges::count_if(
        changes, [&](const Change& change) { return change.kind == kind && change.values[side].empty(); });
  };
  return countWithout(kBefore) - countWithout(kAfter);
}

// Without the number, which would make a rewrite of each one.
std::string growthText(std::ptrdiff_t growth, const char* one, const char* several) {
  return std::string(growth > 0 ? "gained " : "lost ") + (growth == 1 || growth == -1 ? one : several);
}

// Empty for a result that one side lacks.
std::string typeChangeText(const Change& change) {
  if (change.values[kBefore].empty() || change.values[kAfter].empty()) return "";
  if (change.values[kBefore].starts_with('(') || change.values[kAfter].starts_with('(')) return "result type changed";
  const ArrayText before(change.values[kBefore]);
  const ArrayText after(change.values[kAfter]);
  if (before.shape == after.shape) return "layout " + arrow(before.layout, after.layout);
  if (before.dimensions() == after.dimensions()) return arrow(before.element, after.element);
  if (before.element == after.element) {
    return "shape " + arrow(before.dimensions(), after.dimensions());
  }
  return arrow(before.shape, after.shape);
}

// A tuple is told by its members if they all changed alike.
Title typeTitle(std::span<const Change> changes) {
  const std::string text = typeChangeText(changes.front());
  const std::ptrdiff_t growth = growthIn(ChangeKind::kType, changes);
  const bool isMixed = std::ranges::any_of(changes, [&](const Change& change) {
    return change.kind == ChangeKind::kType && typeChangeText(change) != text;
  });
  if (isMixed || (text.empty() && growth == 0)) return {RewriteKind::kRetyped, "result types changed", true};
  if (text.empty()) return {RewriteKind::kRetyped, growthText(growth, "a result", "results"), true};
  return {RewriteKind::kRetyped, text, text.find("→") == std::string::npos};
}

// A path into a JSON value names no attribute, and is taken for configuration.
Facet facetOf(const Diff& diff, NodePair pair, const Change& change) {
  for (const Side side : {kAfter, kBefore}) {
    if (const Attribute* attribute = diff.module(side).findAttribute(pair[side], change.key)) return attribute->facet;
  }
  return change.key == "position" ? Facet::kPosition : Facet::kBackendConfig;
}

// A shifted parameter number or tuple index usually follows from another change, so other attributes come first.
Title attributeTitle(const Diff& diff, NodePair pair) {
  std::vector<const Change*> changes;
  for (const Change& change : diff.changes(kBefore, pair[kBefore])) {
    if (change.kind == ChangeKind::kAttr && facetOf(diff, pair, change) != Facet::kPosition) changes.push_back(&change);
  }
  // A call lists its operands' types by position, but has no number of its own.
  if (changes.empty() && diff.module(kAfter).node(pair[kAfter]).opClass == OpClass::kCall) {
    changes.push_back(findChange(diff, kBefore, pair[kBefore], ChangeKind::kAttr));
  }
  if (!changes.empty()) {
    const std::string more = changes.size() == 1   ? ""
                             : changes.size() == 2 ? ", and " + changes[1]->key
                                                   : ", and " + counted(std::ssize(changes) - 1, "more attribute");
    // Reports list these by themselves.
    if (const TensorChange* tensor = findTensorChange(diff, pair[kBefore], changes[0]->key)) {
      return {RewriteKind::kAltered, std::string(tensor->kind) + " changed" + more};
    }
    return {RewriteKind::kAltered, changes[0]->key + ": " + transitionText(*changes[0], kLongestValue) + more, true};
  }
  return {RewriteKind::kAltered, diff.module(kAfter).node(pair[kAfter]).op.str() + kRenumbered};
}

Title inputsTitle(std::span<const Change> changes) {
  const std::ptrdiff_t growth = growthIn(ChangeKind::kInputs, changes);
  return {RewriteKind::kRewired, growth == 0 ? "rewired" : growthText(growth, "an input", "inputs"), true};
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

bool readsAnotherCapture(const Diff& diff, NodePair pair) {
  return std::ranges::all_of(kSides, [&](Side side) {
    const std::span<const Edge> inputs = diff.module(side).dataInputs(pair[side]);
    return inputs.size() == 1 && diff.module(side).node(inputs.front().producer).captured != kNone;
  });
}

Title controlTitle(std::span<const Change> changes) {
  const auto lacks = [&](Side side) {
    return std::ranges::any_of(changes, [side](const Change& change) {
      return change.kind == ChangeKind::kControl && change.values[side].empty();
    });
  };
  if (lacks(kBefore) && lacks(kAfter)) return {RewriteKind::kRewired, "control inputs changed"};
  return {RewriteKind::kRewired, lacks(kBefore) ? "control input added" : "control input removed"};
}

}  // namespace

std::string hiddenEditText(const Diff& diff, const Patch& patch) {
  for (const NodePair& pair : patch.nodes) {
    if (pair[kBefore] == kNone || pair[kAfter] == kNone || findChange(diff, kAfter, pair[kAfter], ChangeKind::kOp))
      continue;
    for (const Change& change : diff.changes(kAfter, pair[kAfter])) {
      if (change.kind != ChangeKind::kAttr) continue;
      const Facet facet = facetOf(diff, pair, change);
      if (facet == Facet::kMeaning || facet == Facet::kConstant) return ", and " + change.key + " changed";
    }
  }
  return "";
}

Title editTitle(const Diff& diff, NodePair pair) {
  const std::span<const Change> changes = diff.changes(kBefore, pair[kBefore]);
  const Change& first = changes.front();
  switch (first.kind) {
    case ChangeKind::kType: return typeTitle(changes);
    case ChangeKind::kAttr: return attributeTitle(diff, pair);
    case ChangeKind::kDevice: return {RewriteKind::kAltered, "device: " + transitionText(first, 2 * kLongestValue)};
    case ChangeKind::kInputs:
      if (first.key == kCapturedKey || readsAnotherCapture(diff, pair))
        return {RewriteKind::kRewired, "captures " + transitionText(first, 2 * kLongestValue), true};
      return areOperandsSwapped(diff, pair) ? Title{RewriteKind::kRewired, "operands swapped", true}
                                            : inputsTitle(changes);
    case ChangeKind::kControl: return controlTitle(changes);
    case ChangeKind::kCallee: return {RewriteKind::kAltered, "calls another graph as " + first.key, true};
    case ChangeKind::kNames: return {RewriteKind::kAltered, "renamed"};
    case ChangeKind::kOrder: return {RewriteKind::kAltered, "reordered"};
    case ChangeKind::kMetadata: return {RewriteKind::kAltered, first.key + " changed"};
    default: return {RewriteKind::kAltered, std::string(nameOf(first.kind)) + " changed", true};
  }
}

}  // namespace opdiff
