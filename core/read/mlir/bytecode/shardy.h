// Decodes the attributes of Shardy's sdy dialect into the text that its ops print.
#pragma once

#include <string_view>

#include "core/read/mlir/terms.h"

namespace opdiff::mlir {

class TermDecoder;

// Null if the code is unknown or the bytes do not fit it.
const Attr* decodeShardyAttribute(TermDecoder& decoder, Terms& terms, std::string_view bytes);

}  // namespace opdiff::mlir
