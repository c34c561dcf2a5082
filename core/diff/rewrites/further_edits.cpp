#include "core/diff/rewrites/further_edits.h"

#include <absl/strings/str_replace.h>

#include <algorithm>

#include "core/base/text.h"

namespace opdiff {
namespace {

constexpr std::size_t kMostEditsKept = 64;

std::string typeWord(const Change& change) {
  const auto [before, after] = change.types;
  if (before == nullptr || after == nullptr || before->isTuple || after->isTuple) return "type";
  if (before->shape == after->shape) return "layout";
  return before->element == after->element ? "shape" : "type";
}

// As TensorFlow's `T` does, and a constant that is spelt with its type.
bool repeatsType(const Diff& diff, NodePair pair, const Change& attribute) {
  const Change* type = diff.findChange(kBefore, pair[kBefore], ChangeKind::kType);
  if (type == nullptr || type->types[kBefore] == nullptr || type->types[kAfter] == nullptr) return false;
  std::string value = attribute.values[kBefore];
  for (const auto part : {&Type::element, &Type::dimensions}) {
    const Symbol old = type->types[kBefore]->*part;
    if (!old.empty()) absl::StrReplaceAll({{toAbsl(old.view()), toAbsl((type->types[kAfter]->*part).view())}}, &value);
  }
  return value == attribute.values[kAfter];
}

// It reads another node that both sides have, in the place of one that both have too.
bool isRewiredByItself(const Diff& diff, NodePair pair) {
  const auto readsKeptNode = [&](Side side) {
    const Module& module = diff.module(side);
    return std::ranges::any_of(module.dataInputs(pair[side]), [&](const Edge& edge) {
      return diff.isEdgeChanged(side, module.idOf(edge)) && diff.partner(side, edge.producer) != kNone &&
             diff.findChange(side, edge.producer, ChangeKind::kMoved) == nullptr;
    });
  };
  return diff.findChange(kBefore, pair[kBefore], ChangeKind::kMoved) == nullptr &&
         std::ranges::all_of(kSides, readsKeptNode);
}

}  // namespace

void addEdits(const Diff& diff, NodePair pair, std::vector<std::string>& edits, const Change* told) {
  if (diff.options().identity) return;
  const auto add = [&](const std::string& word) {
    if (edits.size() < kMostEditsKept && std::ranges::count(edits, word) == 0) edits.push_back(word);
  };
  const auto isNews = [&](ChangeKind kind) {
    return (told == nullptr || told->kind != kind) && diff.findChange(kBefore, pair[kBefore], kind) != nullptr;
  };
  const bool changedOp = isNews(ChangeKind::kOp);
  for (const Change& change : diff.changes(kBefore, pair[kBefore])) {
    if (change.kind == ChangeKind::kType && isNews(change.kind)) add(typeWord(change));
    if (change.kind != ChangeKind::kAttr || &change == told || change.facet == Facet::kPosition) continue;
    const bool cameWithOp = changedOp && (change.values[kBefore].empty() || change.values[kAfter].empty());
    if (!cameWithOp && !repeatsType(diff, pair, change)) add(change.key);
  }
  if (isNews(ChangeKind::kDevice)) add("device");
  if (changedOp) return;
  if (isNews(ChangeKind::kCallee)) add("callee");
  if (told != nullptr && isNews(ChangeKind::kInputs) && isRewiredByItself(diff, pair)) add("inputs");
  if (told != nullptr && isNews(ChangeKind::kControl)) add("control inputs");
}

std::string editsText(const std::vector<std::string>& edits) {
  if (edits.empty()) return {};
  const std::string more = edits.size() == 2 ? edits[1] : withCommas(std::ssize(edits) - 1) + " more";
  return edits.front() + (edits.size() == 1 ? "" : " and " + more) + " changed";
}

}  // namespace opdiff
