#include "core/view/inspect/variable_change.h"

#include <absl/strings/str_join.h>

#include <set>

#include "core/base/text.h"
#include "core/diff/tensor_changes.h"

namespace opdiff {
namespace {

// Edges can form cycles.
constexpr int kMostAdaptersFollowed = 16;

std::string shortElementsText(const TensorChange& tensor) {
  if (tensor.newNans > 0) return counted(tensor.newNans, "new NaN");
  if (tensor.newInfinities > 0) return counted(tensor.newInfinities, "new infinity", "new infinities");
  return withCommas(tensor.changed) + " changed";
}

}  // namespace

std::optional<VariableChange> variableChangeAt(const ViewedModules& viewed, NodeRef ref) {
  if (!viewed.diff) return std::nullopt;
  for (int step = 0; step < kMostAdaptersFollowed && viewed.node(ref).opClass == OpClass::kAdapter; ++step) {
    const std::span<const Edge> inputs = viewed.module(ref.side).dataInputs(ref.node);
    if (inputs.size() != 1) return std::nullopt;
    ref.node = inputs.front().producer;
  }
  const NodeRef variable{ref.side, viewed.changedVariableOf(ref)};
  if (variable.node == kNone) return std::nullopt;
  std::set<std::string> keys;
  for (const Change& change : viewed.diff->changes(variable.side, variable.node)) {
    if (const TensorChange* tensor = change.tensor)
      return VariableChange{variable, std::string(tensor->kind), elementsText(*tensor), shortElementsText(*tensor)};
    keys.insert(change.kind == ChangeKind::kAttr ? change.key : std::string(nameOf(change.kind)));
  }
  return VariableChange{variable, "variable", "changed in " + printable(absl::StrJoin(keys, ", ")), "changed"};
}

}  // namespace opdiff
