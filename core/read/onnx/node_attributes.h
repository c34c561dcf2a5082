// A node's attributes: those that it writes, the defaults of those that it does not, and what else of it no edge shows.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/read/onnx/draft.h"
#include "core/read/onnx/opsets.h"
#include "core/read/onnx/values.h"

namespace opdiff::onnx {

struct Subgraph {
  // Its attribute's name, with a number if that holds a list.
  std::string role;
  const GraphProto* graph = nullptr;
};

// Without those omitted at the end, which mean nothing.
int usedCount(const List<std::string>& names);

// Serves one node after another, so that its memory is used again.
class NodeAttributes {
 public:
  explicit NodeAttributes(Draft& draft) : draft_(draft), builder_(draft.builder) {}

  // `inputs` are by position. `held` has become the node's value already, or is null.
  void gather(const NodeProto& node, const Op& op, std::span<const Value> inputs, const AttributeProto* held);

  std::span<const Attribute> all() const { return attributes_; }
  // Null if there is none.
  const Attribute* find(std::string_view key) const;
  // Sorted by role.
  const std::vector<Subgraph>& subgraphs() const { return subgraphs_; }

 private:
  void gatherWritten(const NodeProto& node, const Op& op, const AttributeProto* held);
  void gatherSubgraphs(const AttributeProto& attribute, const std::string& key);
  void gatherDefaults(const Op& op);
  void gatherImplied(const NodeProto& node, const OpSchema& schema, std::span<const Value> inputs);
  void gatherSlots(const NodeProto& node, const Op& op, std::span<const Value> inputs);
  void gatherCompiledCode(const NodeProto& node);
  void nameElementTypes();
  Attribute* findToAmend(std::string_view key);

  Draft& draft_;
  ModuleBuilder& builder_;
  std::vector<const AttributeProto*> sorted_;
  std::vector<Attribute> attributes_;
  std::vector<Subgraph> subgraphs_;
};

}  // namespace opdiff::onnx
