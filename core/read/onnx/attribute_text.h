// The one text that stands for an attribute's value. docs/formats/onnx.md lists the forms.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/read/onnx/draft.h"
#include "core/read/onnx/tensors.h"

namespace opdiff::onnx {

// Withheld if it holds a tensor that cannot be read. A graph in it is only hashed, so a node's must become a callee.
Attribute convertAttribute(const AttributeProto& attribute, Draft& draft);

// What a Constant's attribute holds, in any of its spellings. Nothing if it is none of them.
std::optional<TensorValue> constantValue(const AttributeProto& attribute, Draft& draft);

// The attribute "value" of a constant or an initializer. If it is withheld, the first such also gets a warning.
Attribute valueAttribute(const TensorValue& value, Draft& draft);

// "0.1", "2.0", "1e-05"
std::string floatAttributeText(float number);
// "[1,2]"
std::string integersText(std::span<const std::int64_t> numbers);
// Protobuf's text on one line, or if that is long its beginning and its hash.
std::string messageText(const google::protobuf::Message& message);

// Whether a tensor anywhere in it lies in another file, so that its text does not say all.
bool hasExternalData(const google::protobuf::Message& message);

// A doc_string and metadata_props, as attributes that are noise.
void gatherMetadata(const std::string& documentation, const List<Entry>& properties, ModuleBuilder& builder,
                    std::vector<Attribute>& attributes);

}  // namespace opdiff::onnx
