#include "core/read/tensorflow/node_converter.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_format.h>
#include <absl/strings/str_join.h>

#include <algorithm>
#include <array>
#include <utility>

#include "core/read/element_type.h"
#include "core/read/tensorflow/data_type.h"
#include "core/read/tensorflow/graph_def.pb.h"
#include "core/read/tensorflow/value_text.h"

namespace opdiff::tf {
namespace {

// Up to this version of GraphDef, an empty `shape` attribute meant an unknown shape and not a scalar.
constexpr int kLastVersionWithoutScalars = 21;

OpDefinition definitionOf(const OpDef& signature) {
  OpDefinition definition;
  for (const OpDef::ArgDef& output : signature.output_arg()) {
    const bool isList = !output.type_list_attr().empty();
    definition.outputs.push_back({.name = output.name(),
                                  .type = output.type() == DT_INVALID ? "" : dataTypeName(output.type()),
                                  .typeAttribute = isList ? output.type_list_attr() : output.type_attr(),
                                  .countAttribute = output.number_attr(),
                                  .isList = isList});
  }
  for (const OpDef::AttrDef& attribute : signature.attr()) {
    if (attribute.has_default_value()) {
      definition.defaults.emplace_back(attribute.name(), valueText(attribute.default_value()));
    }
  }
  return definition;
}

bool containsInAnyCase(std::string_view text, std::string_view word) {
  return !std::ranges::search(text, word, {}, absl::ascii_tolower, absl::ascii_tolower).empty();
}

void appendPart(std::string& text, std::string_view part) {
  if (!text.empty() && !part.empty()) text += ", ";
  text += part;
}

// The layout optimiser writes the direction into the name of a Transpose's permutation.
std::string transposeDirections(const NodeDef& node) {
  constexpr std::array kDirections{"NHWCToNCHW", "NCHWToNHWC", "NDHWCToNCDHW", "NCDHWToNDHWC"};
  std::string directions;
  for (const std::string_view direction : kDirections) {
    const auto namesIt = [direction](const std::string& input) { return containsInAnyCase(input, direction); };
    if (std::ranges::any_of(node.input(), namesIt)) appendPart(directions, direction);
  }
  return directions;
}

bool hasValues(const TensorProto& tensor) {
  TensorProto bare;
  bare.set_dtype(tensor.dtype());
  if (tensor.has_tensor_shape()) *bare.mutable_tensor_shape() = tensor.tensor_shape();
  return bare.ByteSizeLong() < tensor.ByteSizeLong();
}

}  // namespace

// As in any protobuf map, the last entry with a key counts.
const AttrValue* findValue(const NodeDef& node, std::string_view key) {
  const auto found = std::find_if(node.attr().rbegin(), node.attr().rend(),
                                  [key](const AttrEntry& entry) { return entry.key() == key; });
  return found == node.attr().rend() ? nullptr : &found->value();
}

bool NodeConverter::declareFunction(const OpDef& signature, GraphId graph) {
  const Symbol name = builder_.intern(signature.name());
  if (!functions_.try_emplace(name.view(), graph).second) return false;
  ops_.try_emplace(name, makeOp(kCallTraits, definitionOf(signature), graph));
  return true;
}

void NodeConverter::declareOp(const OpDef& definition) {
  OpTraits traits = traitsOf(definition.name());
  traits.commutative = traits.commutative || definition.is_commutative();
  ops_.try_emplace(builder_.intern(definition.name()), makeOp(traits, definitionOf(definition), kNone));
}

NodeId NodeConverter::add(const NodeDef& definition, std::uint32_t line, const Embedded& embedded, Wiring& wiring) {
  const std::string_view name = definition.name();
  const std::size_t slash = name.rfind('/');
  Node node{
      .name = builder_.intern(name),
      .op = builder_.intern(definition.op()),
      .device = builder_.intern(definition.device()),
      .origin = {.scope = builder_.intern(name.substr(0, slash == std::string_view::npos ? 0 : slash)), .line = line},
      .graph = wiring.graph()};
  const Op& op = opNamed(node.op);
  gatherAttributes(definition, op, embedded);
  node.opClass = embedded.graph == kNone ? op.traits.opClass : embedded.opClass;
  node.ownsBuffer = op.traits.ownsBuffer && node.opClass != OpClass::kCall;
  label(node, definition);
  if (op.function != kNone) {
    // A function's name holds a counter that differs between traces. Only the identity check compares it.
    node.identity =
        builder_.intern(node.identity.empty() ? definition.op() : definition.op() + ", " + node.identity.str());
    node.op = builder_.graph(op.function).stem;
  }
  if (op.traits.commutative) {
    const AttrValue* type = findValue(definition, "T");
    node.commutative = !(node.op == "Add" && type != nullptr && type->type() == DT_STRING);
  }
  const Graph& graph = builder_.graph(node.graph);
  if (saver_.decidesOperandOrder(graph, node)) node.commutative = true;
  for (Attribute& attribute : attributes_) {
    if (saver_.decidesAttribute(graph, node, attribute.key.view())) attribute.facet = Facet::kMetadata;
  }

  const NodeId id = builder_.addNode(node);
  for (const Attribute& attribute : attributes_) builder_.addAttribute(id, attribute);
  for (const Callee& callee : callees_) builder_.addCallee(id, callee);
  addTypes(id, definition, op);

  wiring.declare(id, ports_.named);
  for (const std::string& input : definition.input()) wiring.addInput(id, input);
  if (node.op.empty()) wiring.warnAbout(id, "has no op");
  return id;
}

Attribute NodeConverter::convertAttribute(const AttrEntry& entry, OpClass opClass) {
  const Symbol value = builder_.intern(valueText(entry.value()));
  const std::string_view key = keyFor(entry.key(), value.view());
  return {builder_.intern(key), value, facetOf(key, opClass)};
}

const Type* NodeConverter::convertType(std::string_view element, const TensorShapeProto* shape) {
  if (shape == nullptr || shape->unknown_rank()) return builder_.arrayType(element, "", "", std::nullopt);
  sizes_.clear();
  for (const TensorShapeProto::Dim& dimension : shape->dim()) sizes_.push_back(dimension.size());
  return builder_.arrayType(element, dimensionsText(*shape), "", arrayBytes(storageName(element), sizes_));
}

NodeConverter::Op NodeConverter::makeOp(OpTraits traits, std::optional<OpDefinition> definition, GraphId function) {
  Op op{.traits = traits, .definition = std::move(definition), .function = function};
  if (!op.definition) return op;
  for (const auto& [key, value] : op.definition->defaults) {
    op.defaults.push_back({.key = builder_.intern(key),
                           .value = builder_.intern(value),
                           .facet = facetOf(key, traits.opClass),
                           .isDefault = true});
  }
  return op;
}

const NodeConverter::Op& NodeConverter::opNamed(Symbol name) {
  const auto [found, isNew] = ops_.try_emplace(name);
  if (isNew) found->second = makeOp(traitsOf(name.view()), findStandardOp(name.view()), kNone);
  return found->second;
}

GraphId NodeConverter::functionNamed(std::string_view name) const {
  const auto found = functions_.find(name);
  return found == functions_.end() ? kNone : found->second;
}

void NodeConverter::gatherAttributes(const NodeDef& definition, const Op& op, const Embedded& embedded) {
  attributes_.clear();
  callees_.clear();
  constantPreview_.clear();
  if (op.function != kNone) callees_.push_back({builder_.intern("calls"), op.function});
  if (embedded.graph != kNone) callees_.push_back({builder_.intern(embedded.key), embedded.graph});

  // Sorted, so that callees come in one order and a repeated key is seen.
  keys_.clear();
  for (int i = 0; i < definition.attr_size(); ++i) keys_.emplace_back(definition.attr(i).key(), i);
  std::ranges::sort(keys_);
  for (std::size_t i = 0; i < keys_.size(); ++i) {
    const bool isOverwritten = i + 1 < keys_.size() && keys_[i + 1].first == keys_[i].first;
    const bool isDecoded = embedded.graph != kNone && keys_[i].first == embedded.key;
    if (!isOverwritten && !isDecoded) gatherAttribute(definition.attr(keys_[i].second), op.traits.opClass);
  }
  gatherDefaults(op);
  gatherDebugData(definition);
}

void NodeConverter::gatherAttribute(const AttrEntry& entry, OpClass opClass) {
  if (opClass == OpClass::kConstant && entry.key() == "value" && entry.value().has_tensor()) {
    const bool known = !weightsAreElsewhere_ || hasValues(entry.value().tensor());
    ConstantText text = known ? tensorText(entry.value().tensor()) : ConstantText{.value = "{...}"};
    attributes_.push_back({builder_.intern(entry.key()), builder_.intern(text.value), Facet::kConstant, known});
    constantPreview_ = std::move(text.preview);
  } else if (!gatherCallees(entry)) {
    attributes_.push_back(convertAttribute(entry, opClass));
  }
}

// False unless the attribute is a function, or a list of functions, of the library. A callee's name holds a counter,
// so only what is bound to it stays as an attribute.
bool NodeConverter::gatherCallees(const AttrEntry& entry) {
  const AttrValue& value = entry.value();
  const auto gather = [this](const FunctionReference& function, const std::string& role) {
    const GraphId graph = functionNamed(function.name());
    if (graph != kNone) callees_.push_back({builder_.intern(role), graph});
    const std::string rest = (graph == kNone ? "@" + function.name() : "") + bindingsText(function);
    if (!rest.empty()) attributes_.push_back({builder_.intern(role), builder_.intern(rest)});
  };
  if (value.has_func()) {
    gather(value.func(), entry.key());
    return true;
  }
  if (!value.has_list()) return false;
  for (int i = 0; i < value.list().func_size(); ++i) {
    gather(value.list().func(i), absl::StrFormat("%s %d", entry.key(), i));
  }
  return !value.list().func().empty();
}

void NodeConverter::gatherDefaults(const Op& op) {
  const auto writtenCount = std::ssize(attributes_);
  for (const Attribute& fallback : op.defaults) {
    const auto end = attributes_.begin() + writtenCount;
    const auto written = std::ranges::find(attributes_.begin(), end, fallback.key, &Attribute::key);
    if (written == end) {
      attributes_.push_back(fallback);
    } else {
      written->isDefault = written->value == fallback.value;
    }
  }
}

void NodeConverter::gatherDebugData(const NodeDef& definition) {
  const auto gather = [this](std::string_view key, std::string_view value) {
    if (!value.empty()) attributes_.push_back({builder_.intern(key), builder_.intern(value), Facet::kMetadata});
  };
  if (definition.has_experimental_debug_info()) {
    gather("original_node_names", absl::StrJoin(definition.experimental_debug_info().original_node_names(), ", "));
    gather("original_func_names", absl::StrJoin(definition.experimental_debug_info().original_func_names(), ", "));
  }
  if (definition.has_experimental_type()) gather("experimental_type", fullTypeText(definition.experimental_type()));
}

void NodeConverter::addTypes(NodeId node, const NodeDef& definition, const Op& op) {
  static const OpDefinition kNoOutputs;
  layOutPorts(op.definition ? *op.definition : kNoOutputs, attributes_, ports_);
  if (saver_.decidesTypes(builder_.graph(builder_.node(node).graph))) return;
  const AttrValue* inferred = findValue(definition, op.traits.shapesAttribute);
  const auto& shapes = (inferred != nullptr ? *inferred : AttrValue::default_instance()).list().shape();
  if (ports_.elements.empty()) ports_.elements.resize(shapes.size());

  const TensorShapeProto* declared = declaredShape(definition, op);
  for (int port = 0; std::cmp_less(port, ports_.elements.size()); ++port) {
    const TensorShapeProto* shape = declared == nullptr && port < shapes.size() ? &shapes[port] : declared;
    builder_.addType(node, convertType(ports_.elements[port], shape));
  }
}

const TensorShapeProto* NodeConverter::declaredShape(const NodeDef& definition, const Op& op) const {
  if (op.traits.opClass == OpClass::kConstant) {
    const AttrValue* value = findValue(definition, "value");
    return value != nullptr && value->has_tensor() ? &value->tensor().tensor_shape() : nullptr;
  }
  const AttrValue* value = op.traits.declaresShape ? findValue(definition, "shape") : nullptr;
  if (value == nullptr || !value->has_shape() || value->shape().unknown_rank()) return nullptr;
  return value->shape().dim().empty() && producer_ <= kLastVersionWithoutScalars ? nullptr : &value->shape();
}

void NodeConverter::label(Node& node, const NodeDef& definition) {
  // The identity is what tf_op_graph writes in a node's box. It reads a list in `T` as no type at all.
  std::string identity;
  std::string detail = constantPreview_;
  if (node.opClass == OpClass::kCall && !callees_.empty() && callees_.front().role == "f") {
    detail = builder_.graph(callees_.front().graph).stem.view();
  }
  if (node.op == "Transpose") identity = detail = transposeDirections(definition);
  if (const AttrValue* fused = findValue(definition, "fused_ops")) {
    const std::string ops = absl::StrJoin(fused->list().s(), " + ");
    appendPart(detail, ops);
    if (node.op == "_FusedConv2D" || node.op == "_FusedMatMul") identity = ops;
  }
  if (const AttrValue* type = findValue(definition, "T")) appendPart(identity, "T=" + dataTypeName(type->type()));
  if (containsInAnyCase(node.device.view(), "gpu")) {
    appendPart(identity, "GPU");
    appendPart(detail, "GPU");
  }
  node.identity = builder_.intern(identity);
  node.detail = builder_.intern(detail);
}

}  // namespace opdiff::tf
