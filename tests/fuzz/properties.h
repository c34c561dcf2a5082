// What must hold of whatever a reader returns, and of all that is made from it. Each check throws std::logic_error.
#pragma once

#include <absl/status/statusor.h>

#include <functional>
#include <memory>
#include <string_view>

#include "core/graph/module.h"

namespace opdiff::fuzz {

// What the harnesses call their input.
inline constexpr std::string_view kFileName = "input";

using SharedModule = std::shared_ptr<const Module>;
using Reader = std::function<absl::StatusOr<SharedModule>(std::string_view bytes)>;

void require(bool holds, std::string_view property);

// No control character but the line ends, and valid UTF-8.
void requirePrintable(std::string_view text);

void requireJson(std::string_view text);

// An error must name the file. A module must be identical with a second reading of it. It is then compared with an
// edited copy of the input, or else with a sample, and that diff is reported, viewed and searched.
// Returns whether the input was read.
bool checkReading(std::string_view input, const Reader& read);

}  // namespace opdiff::fuzz
