// The fields of an HLO proto that are newer than the schema. Those that are set become a hash in an attribute, so two
// files that differ only there still differ. One at its default is no change, since that is what older releases meant.
#pragma once

#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "core/base/hash.h"
#include "core/graph/module_builder.h"
#include "core/read/hlo/proto_converter.h"
#include "core/read/protobuf.h"

namespace google::protobuf {
class FieldDescriptor;
class UnknownField;
}  // namespace google::protobuf

namespace opdiff::hlo {

namespace proto {
class Shape;
}

// Those of one instruction, computation or module of a binary proto. What lies within an attribute's value is keyed
// as a part of it, "sharding.unknown_fields", and is ignored with it.
class UnknownFields {
 public:
  using IsRead = std::function<bool(const google::protobuf::UnknownField&)>;

  // Not those of its parts, nor those that `isRead` takes.
  void addOwn(const google::protobuf::Message& message, const IsRead& isRead = {});
  // At any depth. `key` is that of the field's attribute, or empty.
  void addWithin(const google::protobuf::Message& message, const google::protobuf::FieldDescriptor& field,
                 std::string_view key);
  // The same without reflection, since every instruction has a shape.
  void addWithin(const proto::Shape& shape);

  void appendTo(PrintedAttributes& printed) const;

 private:
  void add(const google::protobuf::Message& message, std::string_view key, const IsRead& isRead = {});

  // By the attribute's key.
  std::map<std::string, Hash> hashes_;
  // A zero is written only if it was set on purpose, so these are kept as metadata.
  std::vector<int> numbersOfZeros_;
  // The way from the field to the message at hand.
  std::vector<int> path_;
};

// The text parser drops the fields that the schema lacks. This warns of them, and gives the module's attributes that
// stand for them.
PrintedAttributes accountForSkipped(const std::vector<SkippedField>& skipped, std::string_view text,
                                    const InstructionLines& lines, ModuleBuilder& builder);

}  // namespace opdiff::hlo
