// The types and literals of TensorFlow Federated, in the forms that TensorFlow's have.
#pragma once

#include "core/graph/module_builder.h"
#include "core/read/constant.h"
#include "core/read/tensorflow/containers.pb.h"

namespace opdiff::tf {

// A tensor's type is an array. The others are opaque, in the notation of TensorFlow Federated: "{f32[3]}@clients",
// "<a=s32[],f32[]*>", "(f32[] -> f32[])".
const Type* federatedType(const FederatedType& type, ModuleBuilder& builder);

ConstantText literalText(const FederatedArray& array);

}  // namespace opdiff::tf
