#include "core/read/onnx/graph_converter.h"

#include <absl/strings/str_format.h>

#include <algorithm>

#include "core/base/status.h"
#include "core/base/text.h"
#include "core/read/onnx/attribute_text.h"
#include "core/read/onnx/control_flow.h"
#include "core/read/onnx/inputs.h"
#include "core/read/onnx/names.h"
#include "core/read/onnx/types.h"

namespace opdiff::onnx {
namespace {

// Before it, every initializer had to be listed as an input, and none could be fed.
constexpr std::int64_t kFirstIrWithDefaults = 4;

std::string_view firstOutputOf(const NodeProto& node) {
  const auto found = std::ranges::find_if(node.output(), [](const std::string& name) { return !name.empty(); });
  return found == node.output().end() ? std::string_view() : *found;
}

}  // namespace

GraphConverter::GraphConverter(Draft& draft, Opsets& opsets, Origins& origins, GraphId graph, Values* outer)
    : draft_(draft),
      builder_(draft.builder),
      opsets_(opsets),
      origins_(origins),
      graph_(graph),
      values_(draft.builder, graph, outer),
      attributes_(draft) {}

absl::Status GraphConverter::convert(const GraphProto& graph) {
  std::vector<Attribute>& attributes = builder_.graph(graph_).attributes;
  gatherMetadata(graph.doc_string(), graph.metadata_props(), builder_, attributes);
  std::string annotations;
  for (const TensorAnnotation& each : graph.quantization_annotation()) annotations += messageText(each);
  if (!annotations.empty()) attributes.push_back(builder_.attribute("quantization_annotation", annotations));

  noteTypes(graph.value_info());
  noteTypes(graph.output());
  values_.reserve(graph.input_size() + graph.initializer_size() + graph.node_size());
  for (const TensorProto& tensor : graph.initializer()) OPDIFF_RETURN_IF_ERROR(addInitializer(tensor.name(), tensor));
  for (const SparseTensorProto& tensor : graph.sparse_initializer())
    OPDIFF_RETURN_IF_ERROR(addInitializer(tensor.values().name(), tensor));
  for (const ValueInfoProto& input : graph.input()) addInput(input.name(), convertType(builder_, input.type()));
  if (graph.input_size() > 1 && !condition_.empty()) values_.findOwn(graph.input(1).name())->constant = condition_;
  OPDIFF_RETURN_IF_ERROR(addNodes(graph.node()));
  for (const ValueInfoProto& output : graph.output()) addOutput(output.name(), convertType(builder_, output.type()));
  return absl::OkStatus();
}

absl::Status GraphConverter::convert(const FunctionProto& function) {
  gatherMetadata(function.doc_string(), function.metadata_props(), builder_, builder_.graph(graph_).attributes);
  noteTypes(function.value_info());
  for (const std::string& input : function.input()) addInput(input, declaredType(input));
  OPDIFF_RETURN_IF_ERROR(addNodes(function.node()));
  for (const std::string& output : function.output()) addOutput(output, declaredType(output));
  return absl::OkStatus();
}

void GraphConverter::noteTypes(const List<ValueInfoProto>& infos) {
  for (const ValueInfoProto& info : infos) {
    if (const Type* type = convertType(builder_, info.type())) declaredTypes_[info.name()] = type;
  }
}

const Type* GraphConverter::declaredType(std::string_view name) const {
  const auto found = declaredTypes_.find(name);
  return found == declaredTypes_.end() ? nullptr : found->second;
}

void GraphConverter::define(std::string_view name, const Value& value) {
  if (values_.define(name, value) || name.empty()) return;
  builder_.warn(absl::StrFormat("%s defines '%s' twice", builder_.graph(graph_).name.view(), name));
  builder_.addLostPart({"value", "two nodes give it, so its users may mean either; export the model again"});
}

NodeId GraphConverter::addSynthetic(std::string_view name, std::string_view op, OpClass opClass, const Type* type) {
  const NodeId id = builder_.addNode({.name = builder_.keep(name),
                                      .op = builder_.intern(op),
                                      .graph = graph_,
                                      .opClass = opClass,
                                      .purity = Purity::kTotal,
                                      .synthetic = true,
                                      .ownsBuffer = opClass == OpClass::kConstant,
                                      .isNameless = isGenerated(name)});
  if (type != nullptr) builder_.addType(id, type);
  return id;
}

// A model's users feed and fetch by name.
void GraphConverter::markAsInterface(NodeId id) {
  builder_.node(id).isNameless = false;
  builder_.addAttribute(id, builder_.attribute(kValueName, builder_.node(id).name.view(), Facet::kInterface));
}

template <typename Proto>
absl::Status GraphConverter::addInitializer(std::string_view name, const Proto& tensor) {
  const TensorValue value = readWeight(tensor, draft_);
  OPDIFF_RETURN_IF_ERROR(draft_.source.checkStop());
  const NodeId id = addSynthetic(name, "initializer", OpClass::kConstant, value.type);
  const Attribute elements = valueAttribute(value, draft_);
  builder_.addAttribute(id, elements);
  if (value.text.ok()) builder_.node(id).detail = builder_.intern(value.text->preview);
  if (!values_.define(name, {{id}, value.type, elements.value}))
    builder_.warn(absl::StrFormat("the initializer '%s' is given twice; the last counts", name));
  return absl::OkStatus();
}

void GraphConverter::addInput(std::string_view name, const Type* type) {
  Value* known = values_.findOwn(name);
  if (known != nullptr && builder_.node(known->source.node).opClass == OpClass::kConstant) {
    if (draft_.irVersion < kFirstIrWithDefaults || std::exchange(known->constant, {}).empty()) return;
    builder_.addAttribute(known->source.node, builder_.attribute("can be fed", plainText(type)));
    return markAsInterface(known->source.node);
  }
  const NodeId id = addSynthetic(name, "input", OpClass::kParameter, type);
  builder_.node(id).position = values_.takePosition();
  if (isTop()) markAsInterface(id);
  define(name, parameters_.emplace_back(Value{{id}, type}));
}

void GraphConverter::addOutput(std::string_view name, const Type* type) {
  const Value value = outputs_.emplace_back(name.empty() ? Value() : values_.find(name));
  const NodeId id = addSynthetic(name, "output", OpClass::kResult, type);
  if (value.source.node != kNone) builder_.addInput(id, value.source.node, value.source.port);
  std::vector<NodeId>& roots = builder_.graph(graph_).roots;
  if (isTop()) {
    markAsInterface(id);
  } else {
    builder_.node(id).position = static_cast<std::int32_t>(roots.size());
  }
  roots.push_back(id);
}

// In two passes, since not every writer puts a node after those that it uses.
absl::Status GraphConverter::addNodes(const Nodes& nodes) {
  if (builder_.nodeCount() + nodes.size() > kMostNodes)
    return draft_.source.error("the model has more than the limit of " + withCommas(kMostNodes) + " nodes");
  std::vector<Declared> declared;
  declared.reserve(nodes.size());
  nodeNames_.reserve(nodes.size());
  for (const NodeProto& node : nodes) {
    declared.push_back(declare(node));
    OPDIFF_RETURN_IF_ERROR(draft_.source.checkStop());
  }
  for (int i = 0; i < nodes.size(); ++i) OPDIFF_RETURN_IF_ERROR(connect(nodes[i], declared[i]));
  return absl::OkStatus();
}

// A node's name may be empty or taken, and its output's cannot.
Symbol GraphConverter::nameOf(const NodeProto& node) {
  const Symbol own = builder_.keep(node.name());
  if (!own.empty() && nodeNames_.insert(own).second) return own;
  const std::string stem(firstOutputOf(node).empty() ? node.op_type() : firstOutputOf(node));
  const Symbol name = builder_.keep(stem);
  return nodeNames_.insert(name).second ? name : builder_.keep(stem + "#" + std::to_string(builder_.nodeCount()));
}

GraphConverter::Declared GraphConverter::declare(const NodeProto& node) {
  const Op& op = opsets_.opOf(node);
  const Symbol name = nameOf(node);
  Origin origin = origins_.of(node, name.view());
  if (const auto line = draft_.nodeLines.find(&node); line != draft_.nodeLines.end()) origin.line = line->second;
  Declared declared{builder_.addNode({.name = name,
                                      .op = op.name,
                                      .origin = origin,
                                      .graph = graph_,
                                      .opClass = op.traits.opClass,
                                      .law = op.traits.law,
                                      .purity = op.traits.purity,
                                      .commutative = op.schema && op.schema->commutes,
                                      .ownsBuffer = op.traits.ownsBuffer,
                                      .isNameless = isGenerated(name.view(), node.op_type())}),
                    &op};
  if (node.op_type().empty()) builder_.warn(absl::StrFormat("the node '%s' has no op", name.view()));

  const int count = usedCount(node.output());
  if (op.traits.opClass == OpClass::kConstant && node.attribute_size() == 1 && count == 1) {
    if (const std::optional<TensorValue> value = constantValue(node.attribute(0), draft_)) {
      const Attribute elements = valueAttribute(*value, draft_);
      builder_.addAttribute(declared.id, elements);
      builder_.addType(declared.id, value->type);
      if (value->text.ok()) builder_.node(declared.id).detail = builder_.intern(value->text->preview);
      define(node.output(0), {{declared.id}, value->type, elements.value});
      declared.held = &node.attribute(0);
      return declared;
    }
  }
  const bool hasTypes = !declaredTypes_.empty() && std::ranges::any_of(node.output(), [this](const std::string& each) {
    return declaredTypes_.contains(each);
  });
  for (int port = 0; port < count; ++port) {
    const Type* type = hasTypes ? declaredType(node.output(port)) : nullptr;
    if (hasTypes) builder_.addType(declared.id, type != nullptr ? type : builder_.arrayType("", "", "", std::nullopt));
    define(node.output(port), {{declared.id, port}, type});
  }
  return declared;
}

absl::Status GraphConverter::connect(const NodeProto& node, const Declared& declared) {
  inputs_.clear();
  for (int i = 0, count = usedCount(node.input()); i < count; ++i) {
    const ValueRef source = inputs_.emplace_back(node.input(i).empty() ? Value() : values_.find(node.input(i))).source;
    if (source.node != kNone) builder_.addInput(declared.id, source.node, source.port);
  }
  attributes_.gather(node, *declared.op, inputs_, declared.held);
  for (const Attribute& attribute : attributes_.all()) builder_.addAttribute(declared.id, attribute);
  label(node, declared);
  if (declared.op->function != kNone) {
    const bool isPlain = attributes_.subgraphs().empty() && attributes_.find(kOmittedInputs) == nullptr;
    builder_.addCallee(declared.id,
                       {builder_.intern("calls"), declared.op->function, isPlain ? Binding::kCall : Binding::kOpaque});
  }
  return attributes_.subgraphs().empty() ? draft_.source.checkStop() : addSubgraphs(declared);
}

void GraphConverter::label(const NodeProto& node, const Declared& declared) {
  Node& made = builder_.node(declared.id);
  const OpTraits& traits = declared.op->traits;
  if (const Attribute* detail = traits.detail.empty() ? nullptr : attributes_.find(traits.detail)) {
    const std::string_view text = detail->value.view();
    made.detail =
        text.size() > 1 && text.ends_with('"') ? builder_.intern(text.substr(1, text.size() - 2)) : detail->value;
  }
  const std::string_view value = withoutPort(firstOutputOf(node));
  if (!made.isNameless && value != made.name.view() && !value.empty() && !isGenerated(value, node.op_type()))
    builder_.addAttribute(declared.id, builder_.attribute(kValueName, value, Facet::kMetadata));
  if (!node.overload().empty()) made.detail = builder_.intern(node.overload());
  // The list is bound by each call.
  if (const Attribute* list = traits.spelling.empty() ? nullptr : attributes_.find(traits.spelling);
      list != nullptr && !list->isSpelling)
    made.law = Law::kNothing;
  if (made.purity == Purity::kDraws && attributes_.find("seed") != nullptr) made.law = Law::kSeeded;
  const bool keepsTruth =
      made.op == "Cast" && made.detail == "pred" && inputs_.size() == 1 && inputs_[0].constant == "true";
  if (((made.law == Law::kIdentity && inputs_.size() == 1) || keepsTruth) && usedCount(node.output()) == 1)
    values_.findOwn(node.output(0))->constant = inputs_[0].constant;
}

absl::Status GraphConverter::addSubgraphs(const Declared& declared) {
  const Owner owner{declared.id, declared.op->schema ? declared.op->name : Symbol(), inputs_, &attributes_};
  std::uint32_t tupleCount = 0;
  for (const auto& [role, graph] : attributes_.subgraphs()) {
    const GraphId id = draft_.addGraph(graph->name().empty() ? role : graph->name(), GraphKind::kRegion);
    GraphConverter inner(draft_, opsets_, origins_, id, &values_);
    inner.condition_ = firstCondition(owner, builder_);
    OPDIFF_RETURN_IF_ERROR(inner.convert(*graph));
    bindSubgraph(owner, builder_.intern(role), {id, inner.parameters_, inner.outputs_}, builder_);
    if (inner.values_.captured().empty()) continue;
    const NodeId tuple =
        addSynthetic(builder_.node(declared.id).name.str() + " " + role, "captures", OpClass::kTuple, nullptr);
    builder_.node(tuple).law = Law::kCaptures;
    for (const ValueRef& value : inner.values_.captured()) builder_.addInput(tuple, value.node, value.port);
    builder_.addInput(declared.id, tuple);
    builder_.graph(id).capturesIndex = tupleCount++;
  }
  return absl::OkStatus();
}

}  // namespace opdiff::onnx
