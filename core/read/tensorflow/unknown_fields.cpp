#include "core/read/tensorflow/unknown_fields.h"

#include <absl/strings/str_format.h>

#include <optional>

#include "core/graph/module_builder.h"
#include "core/read/proto_scanner.h"
#include "core/read/tensorflow/gaps.h"
#include "core/read/tensorflow/graph_def.pb.h"

namespace opdiff::tf {
namespace {

using google::protobuf::Descriptor;
using google::protobuf::FieldDescriptor;

bool fits(WireType wire, const FieldDescriptor& field) {
  if (wire == WireType::kBytes && field.is_repeated()) return true;
  switch (field.cpp_type()) {
    case FieldDescriptor::CPPTYPE_STRING:
    case FieldDescriptor::CPPTYPE_MESSAGE: return wire == WireType::kBytes;
    case FieldDescriptor::CPPTYPE_FLOAT: return wire == WireType::kFixed32;
    case FieldDescriptor::CPPTYPE_DOUBLE: return wire == WireType::kFixed64;
    default: return wire == WireType::kVarint;
  }
}

struct Unknown {
  const Descriptor* owner = nullptr;
  std::string_view place;
};

// The parser has already bounded the depth.
std::optional<Unknown> findUnknown(std::string_view message, const Descriptor& type) {
  static const Descriptor* const kUnread = Unread::descriptor();
  if (&type == kUnread) return std::nullopt;
  WireScanner scanner(message);
  while (const std::optional<WireField> field = scanner.next()) {
    const FieldDescriptor* known = type.FindFieldByNumber(static_cast<int>(field->number));
    if (known == nullptr || !fits(field->type, *known)) return Unknown{&type, field->whole};
    if (known->message_type() == nullptr) continue;
    if (const std::optional<Unknown> inner = findUnknown(field->body, *known->message_type())) return inner;
  }
  return scanner.rest().empty() ? std::nullopt : std::optional(Unknown{&type, scanner.rest()});
}

}  // namespace

bool reportUnknownField(const Source& source, std::string_view message, const Descriptor& type,
                        ModuleBuilder& builder) {
  const std::optional<Unknown> unknown = findUnknown(message, type);
  if (!unknown) return false;
  builder.warn(absl::StrFormat("byte %d: an unknown field of a %s is skipped and not compared",
                               source.offsetOf(unknown->place), unknown->owner->name()));
  builder.addLostPart(unknownField());
  return true;
}

}  // namespace opdiff::tf
