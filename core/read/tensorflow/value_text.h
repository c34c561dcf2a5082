// The one text that stands for an attribute's value, whichever way a file encodes it. docs/formats/tensorflow.md
// lists the forms.
#pragma once

#include <string>
#include <string_view>

#include "core/read/constant.h"
#include "core/read/string_constant.h"

namespace opdiff::tf {

class AttrValue;
class FullTypeDef;
class FunctionReference;
class TensorProto;
class TensorShapeProto;

std::string valueText(const AttrValue& value);

// "[8,?]". Empty if the rank is unknown.
std::string dimensionsText(const TensorShapeProto& shape);

// The value starts with the tensor's type: "f32[4] all 1.5".
ConstantText tensorText(const TensorProto& tensor);

// Whether a note or other bytes that do not fit its type and shape stand in place of its values.
bool isStripped(const TensorProto& tensor);

// The attributes that a reference hands to its function: "(N=2,T=f32)". Empty if there are none.
std::string bindingsText(const FunctionReference& function);

// "product<tensor<float>>"
std::string fullTypeText(const FullTypeDef& type);

}  // namespace opdiff::tf
