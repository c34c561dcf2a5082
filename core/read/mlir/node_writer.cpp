#include "core/read/mlir/node_writer.h"

#include <algorithm>
#include <string>

namespace opdiff::mlir {
namespace {

// As opposed to a name that is made for an op without results.
bool isValueName(std::string_view name) { return name.starts_with('%'); }

// The op that a tf_executor.island starts with; null for any other operation.
const OpName* islandOp(const Operation& operation) {
  const Block* body = operation.body();
  const bool isIsland = body != nullptr && operation.name->full == "tf_executor.island";
  return isIsland && !body->operations.empty() ? body->operations[0]->name : nullptr;
}

bool takesAny(const Operation& operation, bool (*fits)(const IrType&)) {
  return std::ranges::any_of(operation.operands, [fits](const Value* operand) {
    const IrType* type = operand->definition().type;
    return type != nullptr && fits(*type);
  });
}

// An op has the effect of its prototype, or writes if it is handed a reference. One that a token orders has none.
Effect effectOf(const Operation& operation, Effect ofPrototype) {
  const OpName& op = *operation.name;
  const bool isOpen = op.mayFollowReferences && !op.traits.effect && op.traits.opClass != OpClass::kCall;
  if (isOpen && takesAny(operation, [](const IrType& type) { return type.isReference; })) return Effect::kWrites;
  const bool isOrdered = ofPrototype != Effect::kPure && op.isHlo &&
                         takesAny(operation, [](const IrType& type) { return type.element == "token"; });
  return isOrdered ? Effect::kPure : ofPrototype;
}

}  // namespace

NodeId NodeWriter::addOperation(GraphId graph, Symbol name, const Operation& operation) {
  const Type* firstType = operation.results.empty() ? nullptr : typeOf(operation.results[0]->type);
  const Prototype& prototype = prototypes_.of(operation, firstType);
  Node node = prototype.node;
  node.name = name;
  node.isNameless = isValueName(name.view());
  node.isNamedAfterOp = operation.results.empty() && name == operation.name->mnemonic();
  node.graph = graph;
  node.effect = effectOf(operation, node.effect);
  node.origin.line = operation.line;
  if (const OpName* held = islandOp(operation)) node.detail = builder_.intern(held->full);
  const NodeId id = builder_.addNode(node);

  std::int32_t port = 0;
  bool knowsTypes = true;
  for (Value* result : operation.results) {
    builder_.addType(id, port == 0 ? firstType : typeOf(result->type));
    result->graph = graph;
    result->node = id;
    result->producer = &operation;
    result->port = port++;
    knowsTypes = knowsTypes && (result->type == nullptr || result->type->known);
  }
  if (!knowsTypes) markUndecodedType(id);
  for (const Attribute& attribute : prototype.attributes) builder_.addAttribute(id, attribute);
  for (const Callee& callee : prototype.callees) builder_.addCallee(id, callee);
  if (operation.location != nullptr) origins_.attach(id, *operation.location);
  return id;
}

NodeId NodeWriter::addArgument(GraphId graph, Symbol name, Value& argument, const Attr* attributes) {
  argument.graph = graph;
  // JAX names an argument's location after the Python parameter.
  argument.node = builder_.addNode({.name = name,
                                    .op = argumentOp_,
                                    .detail = builder_.intern(nameGivenBy(argument.location)),
                                    .origin = {.line = argument.line},
                                    .graph = graph,
                                    .opClass = OpClass::kParameter,
                                    .synthetic = true,
                                    .isNameless = isValueName(name.view())});
  builder_.addType(argument.node, typeOf(argument.type));
  if (argument.type != nullptr && !argument.type->known) markUndecodedType(argument.node);
  if (attributes == nullptr) return argument.node;
  for (const Field& field : fieldsOf(*attributes))
    builder_.addAttribute(argument.node, plainAttribute(builder_, "", field));
  return argument.node;
}

NodeId NodeWriter::addSynthetic(GraphId graph, std::string_view name, std::string_view op, OpClass opClass) {
  return builder_.addNode({.name = builder_.intern(name),
                           .op = builder_.intern(op),
                           .graph = graph,
                           .opClass = opClass,
                           .synthetic = true,
                           .isNameless = isValueName(name)});
}

void NodeWriter::addPlain(NodeId node, std::string_view key, std::string_view value) {
  builder_.addAttribute(node, builder_.attribute(key, value));
}

// Unknown types are common and pass in silence, but one that the file does hold may hide a scale or a layout.
void NodeWriter::markUndecodedType(NodeId node) {
  builder_.addAttribute(node,
                        builder_.attribute("undecoded type", "?", Facet::kMeaning, builder_.gap(gapOf(Lack::kType))));
}

const Type* NodeWriter::typeOf(const IrType* type) {
  const Type*& lowered = type == nullptr ? absentType_ : type->lowered;
  if (lowered == nullptr) lowered = newType(type);
  return lowered;
}

const Type* NodeWriter::newType(const IrType* type) {
  if (type == nullptr || type->kind == IrType::Kind::kUnknown) return builder_.arrayType("", "", "", std::nullopt);
  if (type->kind == IrType::Kind::kTuple) {
    std::vector<const Type*> members;
    members.reserve(type->members.size());
    for (const IrType* member : type->members) members.push_back(typeOf(member));
    return builder_.tupleType(members);
  }
  if (type->kind == IrType::Kind::kShaped) {
    const bool isSized = type->number != nullptr && type->count;
    return builder_.arrayType(type->element, type->dimensions, "",
                              isSized ? arrayBytes(type->number->name, type->shape) : std::nullopt);
  }
  // Without dimensions, a number would pass for a tensor of unknown shape.
  return builder_.arrayType(type->text, type->kind == IrType::Kind::kNumber ? kBareNumber : "", "", std::nullopt);
}

}  // namespace opdiff::mlir
