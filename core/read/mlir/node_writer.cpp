#include "core/read/mlir/node_writer.h"

#include <absl/strings/numbers.h>

#include "core/base/text.h"
#include "core/read/hlo/backend_config.h"

namespace opdiff::mlir {
namespace {

// How far into lists and dictionaries a function's name is looked for.
constexpr int kDeepestReference = 2;
constexpr int kMostLocationLinks = 32;

struct Whence {
  std::string_view name;
  const Location* file = nullptr;
};

void follow(const Location* at, Whence& whence) {
  bool isInCall = false;
  for (int i = 0; at != nullptr && i < kMostLocationLinks && whence.file == nullptr; ++i, at = at->inner) {
    isInCall = isInCall || at->isCallSite;
    // A name that ends in a colon only repeats the op.
    if (whence.name.empty() && !isInCall && !at->name.ends_with(':')) whence.name = at->name;
    if (!at->file.empty()) whence.file = at;
  }
}

Whence whenceOf(const Location* location) {
  Whence whence;
  follow(location, whence);
  for (int i = 0; location != nullptr && i < kMostLocationLinks; ++i, location = location->inner) {
    if (location->last == nullptr) continue;
    follow(location->last, whence);
    break;
  }
  return whence;
}

// Older JAX appends "[parameters]", which may hold slashes.
std::string_view scopeOf(std::string_view name) {
  if (name.ends_with(']')) name = name.substr(0, name.find('['));
  const std::size_t slash = name.rfind('/');
  return name.substr(0, slash == std::string_view::npos ? 0 : slash);
}

}  // namespace

NodeId NodeWriter::addOperation(GraphId graph, std::string_view name, const Operation& operation,
                                const Functions& functions) {
  const OpTraits& traits = operation.name->traits;
  const NodeId id = builder_.addNode({.name = builder_.intern(name),
                                      .op = opOf(*operation.name),
                                      .graph = graph,
                                      .opClass = traits.opClass,
                                      .commutative = traits.commutative,
                                      .ownsBuffer = traits.ownsBuffer});
  std::int32_t port = 0;
  for (Value* result : operation.results) {
    const Type* type = typeOf(result->type);
    builder_.addType(id, type);
    if (port == 0) builder_.node(id).identity = type->shape;
    result->graph = graph;
    result->node = id;
    result->port = port++;
  }
  for (const Field& field : operation.attributes) addField({id, *operation.name, functions}, field);
  addOrigin(id, operation.location);
  builder_.node(id).origin.line = operation.line;
  describe(id, operation);
  return id;
}

NodeId NodeWriter::addArgument(GraphId graph, std::string_view name, Value& argument, const Attr* attributes) {
  argument.graph = graph;
  argument.node = addSynthetic(graph, name, "argument", OpClass::kParameter);
  builder_.addType(argument.node, typeOf(argument.type));
  if (attributes != nullptr && !attributes->known && attributes->fields.empty()) {
    add(argument.node, attribute("", {"attributes", attributes}));
  } else if (attributes != nullptr) {
    for (const Field& field : attributes->fields) add(argument.node, attribute("", field));
  }
  builder_.node(argument.node).origin.line = argument.line;
  // JAX names an argument's location after the Python parameter.
  builder_.node(argument.node).detail = builder_.intern(whenceOf(argument.location).name);
  return argument.node;
}

NodeId NodeWriter::addSynthetic(GraphId graph, std::string_view name, std::string_view op, OpClass opClass) {
  return builder_.addNode({.name = builder_.intern(name),
                           .op = builder_.intern(op),
                           .graph = graph,
                           .opClass = opClass,
                           .synthetic = true});
}

void NodeWriter::addPlain(NodeId node, std::string_view key, std::string_view value, Facet facet) {
  add(node, {builder_.intern(key), builder_.intern(value), facet});
}

Attribute NodeWriter::attribute(std::string_view prefix, const Field& field) {
  return {prefix.empty() ? builder_.intern(field.key) : builder_.intern(std::string(prefix).append(field.key)),
          builder_.intern(field.value->text), facetOf(field.key), field.value->known};
}

const Type* NodeWriter::typeOf(const IrType* type) {
  if (const auto found = types_.find(type); found != types_.end()) return found->second;
  const Type* lowered = nullptr;
  if (type == nullptr || type->kind == IrType::Kind::kUnknown) {
    lowered = builder_.arrayType("", "", "", std::nullopt);
  } else if (type->kind == IrType::Kind::kTuple) {
    std::vector<const Type*> members;
    members.reserve(type->members.size());
    for (const IrType* member : type->members) members.push_back(typeOf(member));
    lowered = builder_.tupleType(members);
  } else if (type->kind == IrType::Kind::kShaped) {
    const bool isSized = type->number != nullptr && type->count;
    lowered = builder_.arrayType(type->element, type->dimensions, "",
                                 isSized ? arrayBytes(type->number->name, type->shape) : std::nullopt);
  } else {
    // Without dimensions, a number would pass for a tensor of unknown shape.
    lowered = builder_.arrayType(type->text, type->kind == IrType::Kind::kNumber ? " scalar" : "", "", std::nullopt);
  }
  return types_[type] = lowered;
}

Symbol NodeWriter::opOf(const OpName& name) {
  Symbol& op = ops_[&name];
  if (op.empty()) op = builder_.intern(name.full);
  return op;
}

void NodeWriter::add(NodeId node, const Attribute& attribute) {
  builder_.addAttribute(node, attribute);
  ++attributeCount_;
}

void NodeWriter::addField(const Target& target, const Field& field) {
  const auto& [key, value] = field;
  if (value->mentionsSymbol) {
    addReferences(target, std::string(key), *value, 0);
  } else if (const OwnAttribute* rule = findOwnAttribute(target.op, key)) {
    addOwn(target, field, *rule);
  } else if (key == "value" && target.op.traits.opClass == OpClass::kConstant) {
    addTensor(target.node, field);
  } else if (key == "device" && value->kind == Attr::Kind::kString) {
    builder_.node(target.node).device = builder_.intern(value->contents);
  } else if (target.op.dialect() != "cf" || key != "operandSegmentSizes") {  // its pretty form has none
    add(target.node, attribute("", field));
  }
}

void NodeWriter::addOwn(const Target& target, const Field& field, const OwnAttribute& rule) {
  const auto& [key, value] = field;
  if (rule.form == OwnAttribute::Form::kRecord && value->kind == Attr::Kind::kStruct) {
    for (const Field& member : value->fields) {
      const bool isChannel = key == "channel_handle";
      addField(target, {!isChannel               ? member.key
                        : member.key == "handle" ? "channel_id"
                                                 : "channel_type",
                        member.value});
    }
    return;
  }
  if (rule.isDefault(value->plain()) || (key == "backend_config" && value->text == "{}")) return;
  Attribute own{builder_.intern(key), builder_.intern(value->plain()), facetOf(key), value->known};
  if (key == "index" && target.op.traits.opClass == OpClass::kElement &&
      absl::SimpleAtoi(toAbsl(value->plain()), &builder_.node(target.node).position)) {
    own.facet = Facet::kPosition;
  }
  if (key == "backend_config" && value->kind == Attr::Kind::kString) {
    if (const std::optional<hlo::JsonConfig> json = hlo::parseJsonConfig(value->contents)) {
      own.value = builder_.intern(json->sortedText);
      own.isJson = true;
    }
  }
  add(target.node, own);
}

void NodeWriter::addReferences(const Target& target, const std::string& key, const Attr& value, int depth) {
  if (value.kind == Attr::Kind::kSymbol) {
    if (const auto found = target.functions.find(std::string_view(value.contents)); found != target.functions.end()) {
      builder_.addCallee(target.node, {builder_.intern(key), found->second});
      ++attributeCount_;
      return;
    }
  }
  if (!value.mentionsSymbol || value.fields.empty() || depth == kDeepestReference) {
    add(target.node, attribute("", {key, &value}));
    return;
  }
  for (std::size_t i = 0; i < value.fields.size(); ++i) {
    const Field& field = value.fields[i];
    const std::string path = value.kind == Attr::Kind::kList ? " " + std::to_string(i) : "." + std::string(field.key);
    addReferences(target, key + path, *field.value, depth + 1);
  }
}

// The node's type says the shape, so that a constant that only changes shape differs once.
void NodeWriter::addTensor(NodeId node, const Field& field) {
  std::string_view text = field.value->text;
  if (const IrType* type = field.value->type;
      type != nullptr && builder_.node(node).identity == type->text && text.ends_with(type->text)) {
    text = text.substr(0, text.size() - type->text.size() - std::string_view(" : ").size());
  }
  add(node, {builder_.intern(field.key), builder_.intern(text), Facet::kConstant, field.value->known});
}

void NodeWriter::addOrigin(NodeId node, const Location* location) {
  if (location == nullptr) return;
  if (location->lowered == kNone) {
    const Whence whence = whenceOf(location);
    // Neighbours mostly share their scope.
    if (const std::string_view scope = scopeOf(whence.name); lastScope_ != scope) lastScope_ = builder_.intern(scope);
    Place place{builder_.intern(whence.name), {.scope = lastScope_}};
    if (whence.file != nullptr) {
      place.origin.location = builder_.intern(std::string(whence.file->file) + ":" + std::to_string(whence.file->line));
    }
    location->lowered = static_cast<std::uint32_t>(places_.size());
    places_.push_back(place);
  }
  const Place& place = places_[location->lowered];
  builder_.node(node).origin = place.origin;
  if (!place.name.empty()) add(node, {nameKey_, place.name, Facet::kMetadata});
  if (!place.origin.location.empty()) {
    add(node, {sourceKey_, place.origin.location, Facet::kMetadata});
  }
}

void NodeWriter::describe(NodeId id, const Operation& operation) {
  Node& node = builder_.node(id);
  const std::string_view key = operation.name->traits.detailKey;
  if (const Attr* detail = key.empty() ? nullptr : operation.find(key)) {
    node.detail = builder_.intern(detail->contents.empty() ? detail->plain() : detail->contents);
    if (key == "comparison_direction") node.commutative = node.detail == "EQ" || node.detail == "NE";
  } else if (operation.name->full == "tf_executor.island" && !operation.regions.empty() &&
             !operation.regions[0].empty() && !operation.regions[0][0].operations.empty()) {
    node.detail = builder_.intern(operation.regions[0][0].operations[0]->name->full);
  }
}

}  // namespace opdiff::mlir
