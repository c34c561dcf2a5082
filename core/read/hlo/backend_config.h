// An instruction's backend_config, where it is a JSON object.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace opdiff::hlo {

struct JsonConfig {
  // Without white space, and with the keys of every object sorted.
  std::string sortedText;
  // Of a loop, if the compiler has worked it out.
  std::optional<std::int64_t> tripCount;
};

std::optional<JsonConfig> parseJsonConfig(std::string_view bytes);

}  // namespace opdiff::hlo
