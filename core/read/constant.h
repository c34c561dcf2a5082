// One text for a tensor's value, whichever way its file encodes it. Values are equal when their bits are, so a NaN
// equals itself and 0 differs from -0. The shape is not part of the text.
//
//   const ConstantText text = constantText(*findElementType("f32"), 1000, bytesOfOneFloat);  // "all 0.5"
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

#include "core/base/hash.h"
#include "core/graph/element_type.h"

namespace opdiff {

struct Tensor;

struct ConstantText {
  // For an attribute: "0.5", "all 0.5", "{1, 2, 3}", "{1, 2, 3, 4, …} 1,024 values, hash 5f0c1d2e3a4b6978".
  std::string value;
  // For Node::detail: "0.5", "{1, 2, 3}", "{1, 2, 3, …}".
  std::string preview;
  // For Attribute::tensor. Null if `value` says every element, unless they are many and all alike.
  std::shared_ptr<const Tensor> tensor;
};

// `bytes` holds the first of `count` elements in row-major order. The last one given repeats to the end, and none
// means zeros, so a splat is one element and costs nothing to describe. Bytes past `count` elements are ignored.
ConstantText constantText(const ElementType& type, std::int64_t count, std::string_view bytes);

// The same, without a tensor, for many elements that are not all alike. `first` holds a few dozen or more, and `hash`
// is hashBytes of them all, withoutRepeatedTail.
ConstantText largeConstantText(const ElementType& type, std::int64_t count, std::string_view first, Hash hash);

// `bytes` holds one whole element or more, of which the last repeats to the end.
std::shared_ptr<const Tensor> tensorInMemory(const ElementType& type, std::int64_t count, std::string_view bytes);

// Keeps one of the equal elements that end it. `size` is an element's, and there must be one.
std::string_view withoutRepeatedTail(std::string_view bytes, std::size_t size);

}  // namespace opdiff
