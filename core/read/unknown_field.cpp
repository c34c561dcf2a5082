#include "core/read/unknown_field.h"

#include <absl/container/node_hash_map.h>
#include <absl/strings/str_format.h>
#include <google/protobuf/descriptor.h>

#include <algorithm>
#include <bitset>
#include <optional>
#include <utility>
#include <vector>

#include "core/graph/module_builder.h"
#include "core/read/proto_scanner.h"

namespace opdiff {
namespace {

using google::protobuf::Descriptor;
using google::protobuf::FieldDescriptor;

bool suitsField(WireType wire, const FieldDescriptor& field) {
  if (wire == WireType::kBytes && field.is_repeated()) return true;
  switch (field.cpp_type()) {
    case FieldDescriptor::CPPTYPE_STRING:
    case FieldDescriptor::CPPTYPE_MESSAGE: return wire == WireType::kBytes;
    case FieldDescriptor::CPPTYPE_FLOAT: return wire == WireType::kFixed32;
    case FieldDescriptor::CPPTYPE_DOUBLE: return wire == WireType::kFixed64;
    default: return wire == WireType::kVarint;
  }
}

// What a descriptor says of a message's fields, in a form that is quick to ask for each field of a large file.
struct Schema {
  struct Member {
    // By WireType. None if there is no such field.
    std::bitset<8> wireTypes;
    // Null unless it is a message that is read.
    const Schema* inner = nullptr;
  };

  const Descriptor* type = nullptr;
  // By number.
  std::vector<Member> members;
};

// Recurses only as deep as there are types.
const Schema& schemaOf(const Descriptor& type) {
  static thread_local absl::node_hash_map<const Descriptor*, Schema> schemas;
  Schema& schema = schemas[&type];
  if (std::exchange(schema.type, &type) != nullptr) return schema;
  for (int i = 0; i < type.field_count(); ++i) {
    const FieldDescriptor& field = *type.field(i);
    Schema::Member member;
    for (const WireType wire : {WireType::kVarint, WireType::kFixed64, WireType::kBytes, WireType::kFixed32})
      member.wireTypes[static_cast<std::size_t>(wire)] = suitsField(wire, field);
    const Descriptor* inner = field.message_type();
    if (inner != nullptr && inner->name() != "Unread") member.inner = &schemaOf(*inner);
    schema.members.resize(std::max<std::size_t>(schema.members.size(), field.number() + 1));
    schema.members[field.number()] = member;
  }
  return schema;
}

struct Unknown {
  const Descriptor* owner = nullptr;
  std::string_view place;
};

// The parser has already bounded the depth.
std::optional<Unknown> findUnknown(std::string_view message, const Schema& schema) {
  WireScanner scanner(message);
  while (!scanner.rest().empty()) {
    const std::optional<WireField> field = scanner.next();
    if (!field) return Unknown{schema.type, scanner.rest()};
    if (field->number >= schema.members.size()) return Unknown{schema.type, field->whole};
    const Schema::Member& member = schema.members[field->number];
    if (!member.wireTypes[static_cast<std::size_t>(field->type)]) return Unknown{schema.type, field->whole};
    if (member.inner == nullptr) continue;
    if (const std::optional<Unknown> inner = findUnknown(field->body, *member.inner)) return inner;
  }
  return std::nullopt;
}

}  // namespace

bool reportUnknownField(const Source& source, std::string_view message, const Descriptor& type, const Gap& lost,
                        ModuleBuilder& builder) {
  const std::optional<Unknown> unknown = findUnknown(message, schemaOf(type));
  if (!unknown) return false;
  builder.warn(absl::StrFormat("byte %d: an unknown field of a %s is skipped and not compared",
                               source.offsetOf(unknown->place), unknown->owner->name()));
  builder.addLostPart(lost);
  return true;
}

}  // namespace opdiff
