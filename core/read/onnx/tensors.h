// One text for a tensor's elements, whether they are raw bytes, a typed list, sparse or in another file.
#pragma once

#include <absl/status/statusor.h>

#include <string_view>

#include "core/read/constant.h"
#include "core/read/onnx/draft.h"

namespace opdiff::onnx {

struct TensorValue {
  const Type* type = nullptr;
  // An error says why the elements cannot be had, and serves as a Gap's advice.
  absl::StatusOr<ConstantText> text;
};

TensorValue readTensor(const TensorProto& tensor, Draft& draft);
// Unless it is very sparse, it gets the text of its dense equal.
TensorValue readTensor(const SparseTensorProto& tensor, Draft& draft);

// The same, but its elements are a weight's, and are compared one by one however few they are, unless they are
// integers.
TensorValue readWeight(const TensorProto& tensor, Draft& draft);
TensorValue readWeight(const SparseTensorProto& tensor, Draft& draft);

// As they lie in memory.
template <typename Number>
std::string_view bytesOf(const google::protobuf::RepeatedField<Number>& numbers) {
  if (numbers.empty()) return {};
  return {reinterpret_cast<const char*>(numbers.data()), numbers.size() * sizeof(Number)};
}

}  // namespace opdiff::onnx
