// Reads the attributes of an MLIR node or graph from their canonical text, and keeps track of those that no rule took.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "core/graph/module.h"

namespace opdiff::translate {

using Numbers = std::vector<std::int64_t>;
// Keys with their values' text.
using TextFields = std::vector<std::pair<std::string, std::string>>;

class Fields {
 public:
  Fields() = default;
  explicit Fields(std::span<const Attribute> attributes) : rest_(attributes.begin(), attributes.end()) {}

  // Nothing if it is absent, withheld or taken.
  std::optional<std::string_view> peek(std::string_view key) const;
  std::optional<std::string_view> take(std::string_view key);
  // Also one that is withheld.
  std::optional<Attribute> takeWhole(std::string_view key);
  // These take it only if it is what they ask for. Nested lists are flattened.
  bool takeIf(std::string_view key, std::string_view value);
  std::optional<Numbers> takeNumbers(std::string_view key);
  std::optional<std::int64_t> takeNumber(std::string_view key);
  std::optional<std::string> takeString(std::string_view key);

  void add(const Attribute& attribute) { rest_.push_back(attribute); }
  std::vector<Attribute> takeRest() { return std::exchange(rest_, {}); }

 private:
  std::vector<Attribute> rest_;
};

// Every integer in a text, whatever parts them.
Numbers numbersIn(std::string_view text);
// "{1,2}"
std::string listText(const Numbers& numbers);
// What stands between the outer brackets of "[a, b]", "{a, b}" or "name<a, b>", split at the commas outside brackets
// and strings. Nothing if the text is not that, as when it was too long to keep.
std::optional<std::vector<std::string_view>> itemsIn(std::string_view text);
// The same for items of the form "key = value".
std::optional<TextFields> membersIn(std::string_view text);
// The contents of an MLIR string.
std::optional<std::string> stringIn(std::string_view text);

}  // namespace opdiff::translate
