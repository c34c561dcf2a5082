// Shows where two values differ: down to the word or number, and for JSON member by member.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "core/graph/side.h"

namespace opdiff {

struct ValuePart {
  std::string_view text;
  bool differs = false;

  friend bool operator==(const ValuePart&, const ValuePart&) = default;
};

// Each value cut into parts that alternate between shared and differing: f32[8,|16|] and f32[8,|32|].
Sided<std::vector<ValuePart>> markDifferences(Sided<std::string_view> values);

struct JsonRow {
  int depth = 0;
  std::string key;
  // Empty on a side that lacks the member, and for an object, whose members follow.
  Sided<std::string> values;
};

// The members of two JSON objects in one tree, by key. An empty text has none. Empty if a text is no JSON object.
std::vector<JsonRow> jsonTree(Sided<std::string_view> texts);

}  // namespace opdiff
