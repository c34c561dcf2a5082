// Reads an ONNX model, as binary protobuf, as protobuf text or as JSON. docs/formats/onnx.md says what becomes of it.
#pragma once

#include <absl/status/statusor.h>

#include <string_view>

#include "core/graph/module.h"
#include "core/read/source.h"

namespace opdiff::onnx {

bool looksLikeBinary(std::string_view bytes);
bool looksLikeText(std::string_view bytes);
bool looksLikeJson(std::string_view bytes);
// An .onnxtxt, which has a grammar of its own, and is not read.
bool looksLikeTextualSyntax(std::string_view bytes);

absl::StatusOr<Module> readBinary(const Source& source);
absl::StatusOr<Module> readText(const Source& source);
absl::StatusOr<Module> readJson(const Source& source);

}  // namespace opdiff::onnx
