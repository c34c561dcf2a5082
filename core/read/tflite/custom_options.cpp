#include "core/read/tflite/custom_options.h"

#include <absl/strings/str_format.h>
#include <absl/strings/str_join.h>
#include <flatbuffers/flexbuffers.h>

#include <map>
#include <optional>
#include <string>

#include "core/base/allowance.h"
#include "core/base/text.h"
#include "core/graph/element_type.h"
#include "core/read/flatbuffer_verifier.h"
#include "core/read/protobuf.h"
#include "core/read/string_constant.h"
#include "core/read/tensorflow/graph_def.pb.h"
#include "core/read/tensorflow/op_table.h"
#include "core/read/tensorflow/op_traits.h"
#include "core/read/tensorflow/value_text.h"

namespace opdiff::tflite {
namespace {

using Members = std::map<std::string, std::string>;

class FlexBuffer {
 public:
  // The copy is aligned, and ends in a zero, since the verifier of FlatBuffers 2 lets a key run to the end.
  explicit FlexBuffer(std::string_view bytes) : bytes_(bytes) {}

  // Null if the bytes are no FlexBuffer.
  flexbuffers::Reference root() const {
    const auto* data = reinterpret_cast<const std::uint8_t*>(bytes_.data());
    const bool isValid = bytes_.size() <= kMostFlatbufferBytes && flexbuffers::VerifyBuffer(data, bytes_.size());
    return isValid ? flexbuffers::GetRoot(data, bytes_.size()) : flexbuffers::Reference();
  }

 private:
  std::string bytes_;
};

std::string_view stringOf(const flexbuffers::Reference& value) {
  const flexbuffers::String text = value.AsString();
  Allowance::spend(text.size());
  return {text.c_str(), text.size()};
}

std::string realText(double number) {
  const auto single = static_cast<float>(number);
  if (single == number) return elementText(*findElementType("f32"), {reinterpret_cast<const char*>(&single), 4});
  return elementText(*findElementType("f64"), {reinterpret_cast<const char*>(&number), 8});
}

std::optional<std::string> flexText(const flexbuffers::Reference& value);

// Nothing unless a kernel can find each member, for which the keys must ascend.
std::optional<Members> membersOf(const flexbuffers::Map& map) {
  const flexbuffers::TypedVector keys = map.Keys();
  if (keys.size() != map.size()) return std::nullopt;
  Members members;
  for (std::size_t i = 0; i < keys.size(); ++i) {
    const std::string key = keys[i].AsKey();
    Allowance::spend(key.size());
    std::optional<std::string> text = flexText(map.Values()[i]);
    if (!text || (!members.empty() && key <= members.rbegin()->first)) return std::nullopt;
    members.emplace(key, *std::move(text));
  }
  return members;
}

template <typename List>
std::optional<std::string> flexListText(const List& list) {
  std::string text = "[";
  for (std::size_t i = 0; i < list.size(); ++i) {
    const std::optional<std::string> item = flexText(list[i]);
    if (!item) return std::nullopt;
    text += (i == 0 ? "" : ", ") + *item;
  }
  return text + "]";
}

// The library's own text rounds floats. The verifier has bounded the depth.
std::optional<std::string> flexText(const flexbuffers::Reference& value) {
  Allowance::spend(sizeof(value));
  if (value.IsNull()) return "null";
  if (value.IsBool()) return value.AsBool() ? "true" : "false";
  if (value.IsInt()) return std::to_string(value.AsInt64());
  if (value.IsUInt()) return std::to_string(value.AsUInt64());
  if (value.IsFloat()) return realText(value.AsDouble());
  if (value.IsString() || value.IsKey()) return stringText(stringOf(value));
  if (value.IsBlob()) {
    const flexbuffers::Blob blob = value.AsBlob();
    Allowance::spend(blob.size());
    return "bytes " + stringText({reinterpret_cast<const char*>(blob.data()), blob.size()});
  }
  if (value.IsMap()) {
    const std::optional<Members> members = membersOf(value.AsMap());
    if (!members) return std::nullopt;
    const auto format = [](std::string* text, const auto& member) {
      *text += stringText(member.first) + ": " + member.second;
    };
    return "{" + absl::StrJoin(*members, ", ", format) + "}";
  }
  if (value.IsVector()) return flexListText(value.AsVector());
  if (value.IsFixedTypedVector()) return flexListText(value.AsFixedTypedVector());
  // The strings of such a list would be cut at their first zero.
  if (!value.IsTypedVector() || value.GetType() == flexbuffers::FBT_VECTOR_STRING_DEPRECATED) return std::nullopt;
  return flexListText(value.AsTypedVector());
}

// Nothing if it has fields that would be lost.
std::optional<tf::NodeDef> nodeIn(std::string_view bytes) {
  tf::NodeDef node;
  if (!parseBinaryProto({.bytes = bytes}, bytes, node).ok()) return std::nullopt;
  const std::size_t size = node.ByteSizeLong();
  node.DiscardUnknownFields();
  return node.ByteSizeLong() == size ? std::optional(std::move(node)) : std::nullopt;
}

}  // namespace

void addCustomOptions(std::string_view bytes, std::string_view key, std::string_view prefix, ModuleBuilder& builder,
                      std::vector<Attribute>& attributes) {
  if (bytes.empty()) return;
  const FlexBuffer buffer(bytes);
  const flexbuffers::Reference root = buffer.root();
  const std::optional<Members> members = root.IsMap() ? membersOf(root.AsMap()) : std::nullopt;
  if (!members) return attributes.push_back(builder.attribute(key, stringText(bytes)));
  for (const auto& [name, text] : *members) attributes.push_back(builder.attribute(std::string(prefix) + name, text));
}

bool addFlexOptions(std::string_view bytes, std::string_view op, ModuleBuilder& builder,
                    std::vector<Attribute>& attributes) {
  const FlexBuffer buffer(bytes);
  const flexbuffers::Vector parts = buffer.root().AsVector();
  if (parts.size() != 2 || !parts[0].IsString() || !parts[1].IsString() || stringOf(parts[0]) != op) return false;
  const std::optional<tf::NodeDef> node = nodeIn(stringOf(parts[1]));
  if (!node || node->op() != op) return false;

  Members defaults;
  if (const std::optional<tf::OpDefinition> definition = tf::findStandardOp(op))
    defaults = {definition->defaults.begin(), definition->defaults.end()};
  Members values = defaults;
  for (const tf::AttrEntry& entry : node->attr()) values[entry.key()] = tf::valueText(entry.value());
  for (const auto& [key, value] : values) {
    attributes.push_back(builder.attribute(key, value, tf::facetOf(op, tf::traitsOf(op), key, value)));
    attributes.back().isDefault = defaults.contains(key) && defaults[key] == value;
  }
  if (!node->device().empty()) attributes.push_back(builder.attribute("device", node->device(), Facet::kDevice));
  return true;
}

}  // namespace opdiff::tflite
