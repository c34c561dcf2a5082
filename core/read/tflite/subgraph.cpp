#include "core/read/tflite/subgraph.h"

#include <absl/container/flat_hash_map.h>
#include <absl/strings/str_format.h>
#include <absl/strings/str_join.h>
#include <re2/re2.h>

#include <algorithm>
#include <string>

#include "core/base/status.h"
#include "core/base/text.h"
#include "core/base/text_map.h"
#include "core/read/tensorflow/graph_converter.h"
#include "core/read/tflite/operators.h"

namespace opdiff::tflite {
namespace {

// In place of a tensor's index.
constexpr std::int64_t kOmitted = -1;

// A fused op's tensor lists the ops that it was made of.
std::string_view firstOriginOf(std::string_view name) { return name.substr(0, name.find(';')); }

// The converter numbers what it makes itself, and the results of a call.
bool isCounter(std::string_view name) {
  static const RE2 kCounter(R"((?:tfl|tf|arith|std|vhlo|stablehlo)\.\w*|(?:Stateful)?PartitionedCall[_\d]*:\d+)");
  return name.empty() || RE2::FullMatch({name.data(), name.size()}, kCounter);
}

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
    const std::vector<const schema::Operator*> operators = itemsOf(graph_.operators());
    for (const schema::Operator* each : operators) ++uses_[firstOriginOf(writtenNameOf(*each))];
    for (const schema::Operator* each : operators) OPDIFF_RETURN_IF_ERROR(addOperator(*each));
    const std::vector<std::int64_t> outputs = withNamed(numbersOf(graph_.outputs()), interface_.outputs);
    for (std::int32_t i = 0; i < std::ssize(outputs); ++i) OPDIFF_RETURN_IF_ERROR(addResult(outputs[i], i));
    return absl::OkStatus();
  }

 private:
  struct Value {
    ValueRef source;
    bool isQuantised = false;
  };

  absl::StatusOr<const schema::Tensor*> tensorAt(std::int64_t index, const void* referrer) const {
    return file_.at(graph_.tensors(), index, "tensor", referrer);
  }

  // That of its first result. Empty if there is none.
  std::string_view writtenNameOf(const schema::Operator& from) const {
    const std::int64_t first = flatbuffers::VectorLength(from.outputs()) > 0 ? from.outputs()->Get(0) : kOmitted;
    return first >= 0 && first < std::ssize(values_) ? bytesOf(graph_.tensors()->Get(first)->name()) : "";
  }

  // No two nodes of a graph get the same.
  Symbol uniqueName(std::string_view wanted) {
    Symbol name = builder_.intern(wanted);
    for (int& copies = taken_[name]; copies++ > 0;) {
      const Symbol numbered = builder_.intern(absl::StrFormat("%s#%d", wanted, copies));
      if (taken_.contains(numbered)) continue;
      taken_[numbered] = 1;
      return numbered;
    }
    return name;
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
    if (found == names.end()) return uniqueName(otherwise);
    attributes.push_back(builder_.attribute("interface.name", absl::StrJoin(found->second, ", "), Facet::kInterface));
    return uniqueName(*found->second.begin());
  }

  void define(std::int64_t index, ValueRef source, const Type* type) {
    builder_.addType(source.node, type);
    values_[index] = {source, type->element != type->storedElement()};
  }

  absl::Status addParameter(std::int64_t index, std::int32_t position) {
    Node node{.op = builder_.intern("input"), .position = position, .opClass = OpClass::kParameter, .synthetic = true};
    if (index == kOmitted) {
      node.name = uniqueName("omitted input");
      addNode(node, std::array{builder_.attribute("omitted", "true")});
      return absl::OkStatus();
    }
    OPDIFF_ASSIGN_OR_RETURN(const schema::Tensor* tensor, tensorAt(index, graph_.inputs()));
    OPDIFF_ASSIGN_OR_RETURN(TensorFacts facts, tensors_.read(graph_, *tensor, /*isResult=*/false));
    const std::string_view written = firstOriginOf(bytesOf(tensor->name()));
    node.name =
        nameAtBorder(interface_.inputs, index,
                     written.empty() ? "input " + std::to_string(position) : std::string(written), facts.attributes);
    define(index, {addNode(node, facts.attributes)}, facts.type);
    return absl::OkStatus();
  }

  absl::Status addResult(std::int64_t index, std::int32_t position) {
    OPDIFF_ASSIGN_OR_RETURN(const Value value, valueOf(index, graph_.outputs()));
    std::vector<Attribute> attributes;
    const Symbol name = nameAtBorder(interface_.outputs, index, "output " + std::to_string(position), attributes);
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
  absl::StatusOr<Value> valueOf(std::int64_t index, const void* referrer) {
    if (index == kOmitted) {
      if (omitted_ == kNone)
        omitted_ = addNode({.name = uniqueName("none"),
                            .op = builder_.intern("none"),
                            .opClass = OpClass::kConstant,
                            .purity = Purity::kTotal,
                            .synthetic = true,
                            .isNameless = true},
                           {});
      return Value{{omitted_}};
    }
    OPDIFF_ASSIGN_OR_RETURN(const schema::Tensor* tensor, tensorAt(index, referrer));
    if (values_[index].source.node == kNone) OPDIFF_RETURN_IF_ERROR(addLeaf(index, *tensor));
    return values_[index];
  }

  // A constant's name is not to be trusted: the converter gives it to other data when one weight is quantised.
  absl::Status addLeaf(std::int64_t index, const schema::Tensor& tensor) {
    OPDIFF_ASSIGN_OR_RETURN(TensorFacts facts, tensors_.read(graph_, tensor, /*isResult=*/false));
    const std::string_view written = firstOriginOf(bytesOf(tensor.name()));
    Node node{.name = uniqueName(written.empty() ? "tensor " + std::to_string(index) : std::string(written)),
              .detail = facts.preview,
              .synthetic = true,
              .isNameless = true};
    if (tensor.is_variable()) {
      node.op = builder_.intern("variable");
      node.opClass = OpClass::kParameter;
    } else if (facts.isConstant || elementCount(numbersOf(tensor.shape())) == 0) {
      node.op = builder_.intern("constant");
      node.opClass = OpClass::kConstant;
      node.purity = Purity::kTotal;
      if (!facts.isConstant) facts.attributes.push_back(builder_.attribute("value", "{}", Facet::kConstant));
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

  void name(const schema::Operator& from, Node& node, std::vector<Attribute>& attributes) {
    const std::string_view written = writtenNameOf(from);
    const std::string_view origin = firstOriginOf(written);
    node.name = uniqueName(origin.empty() ? node.op.view() : origin);
    node.isNamedAfterOp = origin.empty();
    node.isNameless = isCounter(origin) || uses_[origin] > 1;
    if (!isCounter(origin)) node.origin = {.opName = builder_.intern(origin), .scope = builder_.scopeOf(origin)};
    if (written != origin) attributes.push_back(builder_.attribute("origins", written, Facet::kMetadata));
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

  absl::Status addOperator(const schema::Operator& from) {
    OPDIFF_RETURN_IF_ERROR(file_.source().checkStop());
    OPDIFF_RETURN_IF_ERROR(tf::checkNodeCount(file_.source(), builder_.nodeCount() + 1));
    OPDIFF_ASSIGN_OR_RETURN(Operation operation, operationOf(file_, from, builder_));
    std::vector<Attribute>& attributes = operation.attributes;

    std::vector<std::int64_t> inputs = numbersOf(from.inputs());
    while (operation.isBuiltin && operation.callees.empty() && !inputs.empty() && inputs.back() == kOmitted)
      inputs.pop_back();
    std::vector<ValueRef> operands;
    bool isQuantised = false;
    for (const std::int64_t index : inputs) {
      OPDIFF_ASSIGN_OR_RETURN(const Value value, valueOf(index, &from));
      operands.push_back(value.source);
      isQuantised |= value.isQuantised;
    }
    const std::vector<std::int64_t> outputs = numbersOf(from.outputs());
    OPDIFF_ASSIGN_OR_RETURN(const std::vector<const Type*> types, describeResults(from, outputs, attributes));

    Node node{.op = operation.op};
    name(from, node, attributes);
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
        OPDIFF_ASSIGN_OR_RETURN(const Value overwritten, valueOf(outputs[port], &from));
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
  // How many operators have each first origin.
  TextMap<int> uses_;
  // How often each name was asked for.
  absl::flat_hash_map<Symbol, int> taken_;
  NodeId omitted_ = kNone;
};

}  // namespace

absl::Status readSubgraph(const ModelFile& file, GraphId id, const Interface& interface, TensorReader& tensors,
                          ModuleBuilder& builder) {
  return SubgraphReader(file, id, interface, tensors, builder).run();
}

}  // namespace opdiff::tflite
