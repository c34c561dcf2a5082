// The elements in a tensor's buffer: numbers, numbers that are packed several to a byte, and strings.
#pragma once

#include <absl/status/statusor.h>

#include <cstdint>
#include <optional>
#include <string_view>

#include "core/read/constant.h"
#include "core/read/source.h"
#include "core/read/stored_bytes.h"

namespace opdiff::tflite {

// Without a `count`, there are as many as the data holds. Data that does not fit its type is described as bytes.
absl::StatusOr<ConstantText> describeElements(const StoredBytes& data, std::string_view element,
                                              std::optional<std::int64_t> count, const Source& source);

}  // namespace opdiff::tflite
