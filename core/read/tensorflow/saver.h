// The parts of a SavedModel that its saver decides, and that can differ between two saves of one model.
#pragma once

#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "core/graph/module.h"

namespace opdiff::tf {

class ContainerFile;
class GraphOutline;
class MetaGraphDef;

bool isSaverFunction(const Graph& function);

// By default nothing is the saver's.
class SaverChoices {
 public:
  SaverChoices() = default;
  // `isUnordered` says that the order of the checkpoint's entries is arbitrary.
  SaverChoices(ContainerFile& file, const MetaGraphDef& metaGraph, const GraphOutline& graph, bool isUnordered);

  // The loader feeds this node an asset's path, so the one that it was saved with does not count.
  void addAssetNode(std::string name) { assetNodes_.insert(std::move(name)); }

  // The checkpoint holds only variables, and under keys that are no matter of chance; see saver_order.h.
  bool goesByKeys() const { return goesByKeys_; }
  const std::string& saveCall() const { return saveCall_; }
  const std::string& restoreCall() const { return restoreCall_; }

  // Whether the order of this node's inputs is that of the checkpoint.
  bool decidesOperandOrder(const Graph& graph, const Node& node) const;
  // Whether the types in this graph follow that order. The variables' own nodes state them too.
  bool decidesTypes(const Graph& graph) const { return (isUnordered_ || goesByKeys_) && isSaverFunction(graph); }
  bool decidesAttribute(const Graph& graph, const Node& node, std::string_view key) const;

  // The saver repeats each variable's name as its `shared_name`. These do not, so they may share another's storage, and
  // if there are any, every `shared_name` counts. Sorted.
  const std::vector<std::string>& sharedNames() const { return sharedNames_; }

 private:
  bool isUnordered_ = false;
  bool goesByKeys_ = false;
  bool namesVariables_ = false;
  std::vector<std::string> sharedNames_;
  std::set<std::string, std::less<>> assetNodes_;
  std::string saveCall_;
  std::string restoreCall_;
  // The constant that lists the checkpoint's entries with their variables' names. The keys and the objects are compared
  // elsewhere.
  std::string index_;
};

}  // namespace opdiff::tf
