// Reads a TensorFlow GraphDef with its function library, in protobuf's binary or text encoding.
#pragma once

#include <absl/status/statusor.h>

#include <string_view>

#include "core/graph/module.h"
#include "core/read/source.h"

namespace opdiff {

// False for TensorFlow's other messages, although many of them would parse as a GraphDef.
bool looksLikeBinaryGraphDef(std::string_view bytes);
bool looksLikeTextGraphDef(std::string_view bytes);

absl::StatusOr<Module> readBinaryGraphDef(const Source& source);
absl::StatusOr<Module> readTextGraphDef(const Source& source);

}  // namespace opdiff
