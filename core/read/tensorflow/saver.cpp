#include "core/read/tensorflow/saver.h"

#include <algorithm>
#include <utility>

#include "core/read/tensorflow/interface.h"

namespace opdiff::tf {
namespace {

std::string sharedNameOf(const RawMessage& node) {
  std::string name;
  for (const RawMessage& entry : node.children({"attr", 5})) {
    if (entry.string({"key", 1}) == "shared_name") name = entry.child({"value", 2}).string({"s", 2});
  }
  return name;
}

}  // namespace

bool isSaverFunction(const Graph& function) {
  return function.stem == "__inference__traced_save" || function.stem == "__inference__traced_restore";
}

SaverChoices::SaverChoices(const RawMessage& metaGraph, bool isUnordered)
    : isUnordered_(isUnordered), namesVariables_(true) {
  const RawMessage saver = metaGraph.child({"saver_def", 3});
  saveCall_ = nodeOfTensor(saver.string({"save_tensor_name", 2}));
  restoreCall_ = nodeOfTensor(saver.string({"restore_op_name", 3}));
  std::set<std::string> variables;
  std::vector<std::string> restored;
  for (const std::string_view body : metaGraph.child({"graph_def", 2}).bodies({"node", 1})) {
    const RawMessage node(metaGraph.file(), body);
    const std::string name = node.string({"name", 1});
    if (node.string({"op", 2}) == "VarHandleOp") {
      variables.insert(name);
      if (std::string shared = sharedNameOf(node); shared != name) sharedNames_.push_back(std::move(shared));
    }
    if (name == restoreCall_) restored = node.strings({"input", 3});
    if (name != saveCall_) continue;
    if (const std::vector<std::string> inputs = node.strings({"input", 3}); !inputs.empty()) index_ = inputs.back();
  }
  std::ranges::sort(sharedNames_);
  // The first input is the file's name.
  goesByKeys_ = !isUnordered && restored.size() > 1 &&
                std::all_of(restored.begin() + 1, restored.end(),
                            [&variables](const std::string& input) { return variables.contains(input); });
}

bool SaverChoices::decidesOperandOrder(const Graph& graph, const Node& node) const {
  return isUnordered_ && graph.kind == GraphKind::kTopLevel && node.opClass == OpClass::kCall &&
         (node.name.view() == saveCall_ || node.name.view() == restoreCall_);
}

bool SaverChoices::decidesAttribute(const Graph& graph, const Node& node, std::string_view key) const {
  if (decidesTypes(graph)) {
    return key == "T" || key == "dtype" || key == "dtypes" ||
           (goesByKeys_ && key == "value" && node.name.view().ends_with("/tensor_names"));
  }
  if (graph.kind != GraphKind::kTopLevel) return false;
  if (node.opClass == OpClass::kConstant && key == "value" && assetNodes_.contains(node.name.view())) return true;
  if (namesVariables_ && sharedNames_.empty() && node.op == "VarHandleOp") return key == "shared_name";
  return node.opClass == OpClass::kConstant && !index_.empty() && node.name.view() == index_ && key == "value";
}

}  // namespace opdiff::tf
