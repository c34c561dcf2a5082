#include "core/graph/dimensions.h"

#include <absl/strings/numbers.h>
#include <absl/strings/str_split.h>

#include "core/base/text.h"
#include "core/graph/element_type.h"

namespace opdiff {

std::optional<std::vector<std::int64_t>> dimensionsOf(const Type& type) {
  if (!type.isShaped()) return std::nullopt;
  std::vector<std::int64_t> dimensions;
  for (const absl::string_view size :
       absl::StrSplit(toAbsl(type.dimensions.view()), absl::ByAnyChar("[,]"), absl::SkipEmpty())) {
    if (!absl::SimpleAtoi(size, &dimensions.emplace_back())) return std::nullopt;
  }
  return elementCount(dimensions) ? std::optional(std::move(dimensions)) : std::nullopt;
}

}  // namespace opdiff
