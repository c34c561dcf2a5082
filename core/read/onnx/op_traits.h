// What later stages need to know of an op, and no schema says.
#pragma once

#include <cstdint>
#include <string_view>

#include "core/graph/module.h"

namespace opdiff::onnx {

struct OpTraits {
  OpClass opClass = OpClass::kCompute;
  Law law = Law::kNothing;
  Purity purity = Purity::kPartial;
  bool ownsBuffer = true;
  // The attribute that spells out its law.
  std::string_view spelling;
  // The attribute that tells it from others with its op.
  std::string_view detail;
};

// Of an op that the table has. `op` is as for findSchema.
OpTraits traitsOf(std::string_view op, std::int64_t opset);

}  // namespace opdiff::onnx
