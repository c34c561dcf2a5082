#include "core/read/hlo/backend_config.h"

#include <re2/re2.h>

#include <nlohmann/json.hpp>

#include "core/read/hlo/scanner.h"

namespace opdiff::hlo {
namespace {

// Protobuf's JSON writes a 64-bit number as a string, and leaves out a zero.
std::optional<std::int64_t> tripCountOf(const nlohmann::json& config) {
  const auto known = config.find("known_trip_count");
  if (known == config.end()) return std::nullopt;
  const auto count = known->find("n");
  return count == known->end() ? 0 : parseInteger(unquoted(count->dump()));
}

}  // namespace

std::optional<JsonConfig> parseJsonConfig(std::string_view bytes) {
  // The scanner refuses nesting that would overflow the stack in dump().
  Scanner scanner(bytes);
  if (scanner.peek() != '{' || scanner.group().empty()) return std::nullopt;
  // An integer beyond 64 bits would be rounded, and then equal its neighbours.
  static const RE2 kHugeInteger(R"([:\[,]\s*(?:\d|-)\d{19})");
  if (RE2::PartialMatch(re2::StringPiece(bytes.data(), bytes.size()), kHugeInteger)) return std::nullopt;
  const nlohmann::json config = nlohmann::json::parse(bytes, nullptr, /*allow_exceptions=*/false);
  if (!config.is_object()) return std::nullopt;
  return JsonConfig{config.dump(), tripCountOf(config)};
}

}  // namespace opdiff::hlo
