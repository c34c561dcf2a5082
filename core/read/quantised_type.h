// For formats in which quantisation is part of a type, so that another scale is another type.
//
//   quantisedType(builder, *stored, {.scales = {findElementType("f32"), bytes}});  // s8<0.05>[1,8]
#pragma once

#include <cstdint>
#include <string_view>

#include "core/graph/element_type.h"
#include "core/graph/module_builder.h"

namespace opdiff {

// As a file gives it. See Quantisation for what the parts mean.
struct WrittenQuantisation {
  struct Numbers {
    const ElementType* type = nullptr;
    // Little-endian. They are kept as those of constantText are, so not copied if they lie in the file in hand.
    std::string_view bytes;
  };

  Numbers scales;
  // May be empty.
  Numbers zeroPoints{};
  std::int64_t axis = 0;
  std::int64_t blockSize = 0;
};

// The array type `stored` with an element such as "s8<0.05, zero -128>" or "s8<16 scales on axis 0, hash 5f0c…>".
// `stored` itself if there are no scales.
const Type* quantisedType(ModuleBuilder& builder, const Type& stored, const WrittenQuantisation& written);

}  // namespace opdiff
