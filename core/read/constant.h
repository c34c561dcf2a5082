// One text for a tensor's value, whichever way its file encodes it. Values are equal when their bits are, so a NaN
// equals itself and 0 differs from -0. The shape is not part of the text.
//
//   const ConstantText text = constantText(*findElementType("f32"), 1000, bytesOfOneFloat);  // "all 0.5"
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "core/read/element_type.h"

namespace opdiff {

struct ConstantText {
  // For an attribute: "0.5", "all 0.5", "{1, 2, 3}", "{1, 2, 3, 4, …} 1,024 values, hash 5f0c1d2e3a4b6978".
  std::string value;
  // For Node::detail: "0.5", "{1, 2, 3}", "{1, 2, 3, …}".
  std::string preview;
};

// `bytes` holds the first of `count` elements in row-major order. The last one given repeats to the end, and none
// means zeros, so a splat is one element and costs nothing to describe. Bytes past `count` elements are ignored.
ConstantText constantText(const ElementType& type, std::int64_t count, std::string_view bytes);

}  // namespace opdiff
