#include "core/read/tflite/subgraph.h"

#include <absl/strings/str_format.h>
#include <absl/strings/str_join.h>

#include <algorithm>
#include <string>

#include "core/base/status.h"
#include "core/read/tensorflow/graph_converter.h"
#include "core/read/tflite/node_names.h"
#include "core/read/tflite/operators.h"

namespace opdiff::tflite {
namespace {

// In place of a tensor's index.
constexpr std::int64_t kOmitted = -1;

// With the tensors that only a signature lists.
std::vector<std::int64_t> withNamed(std::vector<std::int64_t> tensors, Interface::Names names) {
  for (const std::int64_t index : tensors) names.erase(index);
  std::map<std::set<std::string>, std::int64_t> byName;
  for (const auto& [index, itsNames] : names) byName.emplace(itsNames, index);
  for (const auto& [itsNames, index] : byName) tensors.push_back(index);
  return tensors;
}

class SubgraphReader {
 public:
  SubgraphReader(const ModelFile& file, GraphId id, const Interface& interface, TensorReader& tensors,
                 ModuleBuilder& builder)
      : file_(file),
        id_(id),
        graph_(*file.model().subgraphs()->Get(id)),
        interface_(interface),
        tensors_(tensors),
        builder_(builder),
        values_(flatbuffers::VectorLength(graph_.tensors())) {}

  absl::Status run() && {
    const std::vector<std::int64_t> inputs = withNamed(numbersOf(graph_.inputs()), interface_.inputs);
    for (std::int32_t i = 0; i < std::ssize(inputs); ++i) OPDIFF_RETURN_IF_ERROR(addParameter(inputs[i], i));
    OPDIFF_RETURN_IF_ERROR(addOperators());
    const std::vector<std::int64_t> outputs = withNamed(numbersOf(graph_.outputs()), interface_.outputs);
    for (std::int32_t i = 0; i < std::ssize(outputs); ++i) OPDIFF_RETURN_IF_ERROR(addResult(outputs[i], i));
    return absl::OkStatus();
  }

 private:
  struct Value {
    ValueRef source;
    bool isQuantised = false;
  };

  // The operator that reads a tensor, if one does.
  struct Use {
    const Node* user = nullptr;
    std::size_t slot = 0;
    bool isCustom = false;
  };

  absl::StatusOr<const schema::Tensor*> tensorAt(std::int64_t index, const void* referrer) const {
    return file_.at(graph_.tensors(), index, "tensor", referrer);
  }

  // That of its first result. Empty if there is none.
  std::string_view writtenNameOf(const schema::Operator& from) const {
    const std::int64_t first = flatbuffers::VectorLength(from.outputs()) > 0 ? from.outputs()->Get(0) : kOmitted;
    return first >= 0 && first < std::ssize(values_) ? bytesOf(graph_.tensors()->Get(first)->name()) : "";
  }

  NodeId addNode(Node node, std::span<const Attribute> attributes) {
    node.graph = id_;
    const NodeId id = builder_.addNode(node);
    for (const Attribute& attribute : attributes) builder_.addAttribute(id, attribute);
    return id;
  }

  // The one that a signature gives, or else the tensor's own.
  Symbol nameAtBorder(const Interface::Names& names, std::int64_t index, std::string_view otherwise,
                      std::vector<Attribute>& attributes) {
    const auto found = names.find(index);
    if (found == names.end()) return names_.unique(otherwise);
    attributes.push_back(builder_.attribute("interface.name", absl::StrJoin(found->second, ", "), Facet::kInterface));
    return names_.unique(*found->second.begin());
  }

  // An interpreter that is not told a signature goes by the subgraph's own lists.
  void noteIfUnlisted(std::int64_t position, const flatbuffers::Vector<std::int32_t>* listed,
                      std::vector<Attribute>& attributes) {
    if (position >= static_cast<std::int64_t>(flatbuffers::VectorLength(listed)))
      attributes.push_back(builder_.attribute("only_in_signature", "true"));
  }

  void define(std::int64_t index, ValueRef source, const Type* type) {
    builder_.addType(source.node, type);
    values_[index] = {source, type->element != type->storedElement()};
  }

  absl::Status addParameter(std::int64_t index, std::int32_t position) {
    Node node{.op = builder_.intern("input"), .position = position, .opClass = OpClass::kParameter, .synthetic = true};
    if (index == kOmitted) {
      node.name = names_.unique("omitted input");
      addNode(node, std::array{builder_.attribute("omitted", "true")});
      return absl::OkStatus();
    }
    OPDIFF_ASSIGN_OR_RETURN(const schema::Tensor* tensor, tensorAt(index, graph_.inputs()));
    OPDIFF_ASSIGN_OR_RETURN(TensorFacts facts, tensors_.read(graph_, *tensor, /*isResult=*/false));
    const std::string_view written = firstOriginOf(bytesOf(tensor->name()));
    node.name =
        nameAtBorder(interface_.inputs, index,
                     written.empty() ? "input " + std::to_string(position) : std::string(written), facts.attributes);
    noteIfUnlisted(position, graph_.inputs(), facts.attributes);
    define(index, {addNode(node, facts.attributes)}, facts.type);
    return absl::OkStatus();
  }

  absl::Status addResult(std::int64_t index, std::int32_t position) {
    OPDIFF_ASSIGN_OR_RETURN(const Value value, valueOf(index, graph_.outputs(), {}));
    std::vector<Attribute> attributes;
    const Symbol name = nameAtBorder(interface_.outputs, index, "output " + std::to_string(position), attributes);
    noteIfUnlisted(position, graph_.outputs(), attributes);
    const NodeId id = addNode({.name = name,
                               .op = builder_.intern("output"),
                               .position = position,
                               .opClass = OpClass::kResult,
                               .synthetic = true},
                              attributes);
    builder_.addInput(id, value.source.node, value.source.port);
    builder_.graph(id_).roots.push_back(id);
    return absl::OkStatus();
  }

  // What the tensor holds at this point of the list of operators.
  absl::StatusOr<Value> valueOf(std::int64_t index, const void* referrer, const Use& use) {
    if (index == kOmitted) {
      if (omitted_ == kNone)
        omitted_ = addNode({.name = names_.unique("none"),
                            .op = builder_.intern("none"),
                            .opClass = OpClass::kConstant,
                            .purity = Purity::kTotal,
                            .synthetic = true,
                            .isNameless = true},
                           {});
      return Value{{omitted_}};
    }
    OPDIFF_ASSIGN_OR_RETURN(const schema::Tensor* tensor, tensorAt(index, referrer));
    if (values_[index].source.node == kNone) OPDIFF_RETURN_IF_ERROR(addLeaf(index, *tensor, use));
    return values_[index];
  }

  // A constant's name is not to be trusted: the converter gives it to other data when one weight is quantised.
  absl::Status addLeaf(std::int64_t index, const schema::Tensor& tensor, const Use& use) {
    OPDIFF_ASSIGN_OR_RETURN(TensorFacts facts, tensors_.read(graph_, tensor, /*isResult=*/false));
    const std::string_view written = bytesOf(tensor.name());
    Node node{.name = names_.nameOfLeaf(written, use.user, use.slot),
              .detail = facts.preview,
              .synthetic = true,
              .isNameless = true};
    if (use.user != nullptr) node.origin.scope = use.user->origin.scope;
    if (!written.empty() && node.name != written)
      facts.attributes.push_back(builder_.attribute("tensor", written, Facet::kMetadata));
    if (tensor.is_variable()) {
      node.op = builder_.intern("variable");
      node.opClass = OpClass::kParameter;
    } else if (facts.isConstant || elementCount(numbersOf(tensor.shape())) == 0) {
      node.op = builder_.intern("constant");
      node.opClass = OpClass::kConstant;
      node.purity = Purity::kTotal;
      if (!facts.isConstant) facts.attributes.push_back(builder_.attribute("value", "{}", Facet::kConstant));
    } else if (use.isCustom) {
      // A compiler for an accelerator asks for its working memory in this way.
      node.op = builder_.intern("scratch");
      node.opClass = OpClass::kParameter;
    } else {
      node.op = builder_.intern("(missing)");
      node.opClass = OpClass::kDangling;
      builder_.warn(
          absl::StrFormat("tensor '%s' is read, but has no data and no earlier operator makes it", node.name.view()));
      facts.attributes.push_back(builder_.attribute(
          "value", "{...}", Facet::kConstant,
          builder_.gap({"tensor", "it is read, but has no data; compare the model with its weights"})));
    }
    define(index, {addNode(node, facts.attributes)}, facts.type);
    return absl::OkStatus();
  }

  // Adds the tensor's attributes to an operator's.
  absl::StatusOr<const Type*> describePart(std::int64_t index, std::string_view prefix, const schema::Operator& from,
                                           std::vector<Attribute>& attributes) {
    if (index == kOmitted) return builder_.arrayType("none", "", "", std::nullopt);
    OPDIFF_ASSIGN_OR_RETURN(const schema::Tensor* tensor, tensorAt(index, &from));
    OPDIFF_ASSIGN_OR_RETURN(const TensorFacts facts, tensors_.read(graph_, *tensor, /*isResult=*/true));
    for (Attribute attribute : facts.attributes) {
      attribute.key = builder_.intern(std::string(prefix) + attribute.key.str());
      attributes.push_back(attribute);
    }
    return facts.type;
  }

  bool isVariable(std::int64_t index) const { return index != kOmitted && graph_.tensors()->Get(index)->is_variable(); }

  absl::Status addOperators() {
    const std::vector<const schema::Operator*> operators = itemsOf(graph_.operators());
    OPDIFF_RETURN_IF_ERROR(tf::checkNodeCount(file_.source(), builder_.nodeCount() + operators.size()));
    std::vector<Operation> operations;
    for (const schema::Operator* each : operators) {
      OPDIFF_RETURN_IF_ERROR(file_.source().checkStop());
      OPDIFF_ASSIGN_OR_RETURN(Operation operation, operationOf(file_, *each, builder_));
      Allowance::spend(operation.attributes.size() * sizeof(Attribute));
      names_.announce(operation.op.view(), writtenNameOf(*each));
      operations.push_back(std::move(operation));
    }
    for (std::size_t i = 0; i < operators.size(); ++i)
      OPDIFF_RETURN_IF_ERROR(addOperator(*operators[i], std::move(operations[i])));
    return absl::OkStatus();
  }

  absl::Status addOperator(const schema::Operator& from, Operation operation) {
    OPDIFF_RETURN_IF_ERROR(file_.source().checkStop());
    std::vector<Attribute>& attributes = operation.attributes;

    Node node{.op = operation.op};
    const std::string_view written = writtenNameOf(from);
    names_.nameOperator(written, node);
    if (written != firstOriginOf(written))
      attributes.push_back(builder_.attribute("tensor", written, Facet::kMetadata));

    std::vector<std::int64_t> inputs = numbersOf(from.inputs());
    while (operation.isBuiltin && operation.callees.empty() && !inputs.empty() && inputs.back() == kOmitted)
      inputs.pop_back();
    std::vector<ValueRef> operands;
    bool isQuantised = false;
    for (const std::int64_t index : inputs) {
      OPDIFF_ASSIGN_OR_RETURN(const Value value, valueOf(index, &from, {&node, operands.size(), !operation.isBuiltin}));
      operands.push_back(value.source);
      isQuantised |= value.isQuantised;
    }
    const std::vector<std::int64_t> outputs = numbersOf(from.outputs());
    OPDIFF_ASSIGN_OR_RETURN(const std::vector<const Type*> types, describeResults(from, outputs, attributes));

    applyTraits(operation.traits, isQuantised, attributes, node, builder_);
    // It keeps its state there, as a fused LSTM does.
    const auto isState = [this](std::int64_t index) { return isVariable(index); };
    if (std::ranges::any_of(inputs, isState) || std::ranges::any_of(outputs, isState)) {
      node.purity = Purity::kWrites;
      node.effect = Effect::kWrites;
    }
    const NodeId id = addNode(node, attributes);
    for (const ValueRef operand : operands) builder_.addInput(id, operand.node, operand.port);
    for (const Callee& callee : operation.callees) builder_.addCallee(id, callee);
    return defineResults(id, from, outputs, types);
  }

  absl::StatusOr<std::vector<const Type*>> describeResults(const schema::Operator& from,
                                                           const std::vector<std::int64_t>& outputs,
                                                           std::vector<Attribute>& attributes) {
    std::vector<const Type*> types;
    for (const std::int64_t index : outputs) {
      const std::string prefix = types.empty() ? "output." : absl::StrFormat("output %d.", types.size());
      OPDIFF_ASSIGN_OR_RETURN(types.emplace_back(), describePart(index, prefix, from, attributes));
    }
    // Nothing makes or reads these. They hold the scales of an op's inner steps.
    const std::vector<std::int64_t> intermediates = numbersOf(from.intermediates());
    for (std::size_t i = 0; i < intermediates.size(); ++i) {
      const std::string key = "intermediate " + std::to_string(i);
      OPDIFF_ASSIGN_OR_RETURN(const Type* type, describePart(intermediates[i], key + ".", from, attributes));
      attributes.push_back(builder_.attribute(key, type->text.view()));
    }
    return types;
  }

  absl::Status defineResults(NodeId id, const schema::Operator& from, const std::vector<std::int64_t>& outputs,
                             const std::vector<const Type*>& types) {
    for (std::int32_t port = 0; port < std::ssize(outputs); ++port) {
      if (outputs[port] == kOmitted) {
        builder_.addType(id, types[port]);
        continue;
      }
      // The next run reads what it writes there, so it counts which variable that is.
      if (isVariable(outputs[port])) {
        OPDIFF_ASSIGN_OR_RETURN(const Value overwritten, valueOf(outputs[port], &from, {}));
        builder_.addControlInput(id, overwritten.source.node);
      }
      define(outputs[port], {id, port}, types[port]);
    }
    return absl::OkStatus();
  }

  const ModelFile& file_;
  GraphId id_;
  const schema::SubGraph& graph_;
  const Interface& interface_;
  TensorReader& tensors_;
  ModuleBuilder& builder_;
  // By tensor.
  std::vector<Value> values_;
  NodeNames names_{builder_};
  NodeId omitted_ = kNone;
};

}  // namespace

absl::Status readSubgraph(const ModelFile& file, GraphId id, const Interface& interface, TensorReader& tensors,
                          ModuleBuilder& builder) {
  return SubgraphReader(file, id, interface, tensors, builder).run();
}

}  // namespace opdiff::tflite
