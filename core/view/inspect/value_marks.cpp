#include "core/view/inspect/value_marks.h"

#include <absl/strings/ascii.h>

#include <nlohmann/json.hpp>
#include <ranges>
#include <set>

#include "core/diff/alignment.h"
#include "core/graph/module.h"

namespace opdiff {
namespace {

using Json = nlohmann::json;

// Deeper members are shown as text, and deeper texts not as a tree, since printing JSON recurses.
constexpr int kDeepestRow = 8;
constexpr int kDeepestText = 200;

std::vector<std::string_view> tokensOf(std::string_view text) {
  const auto isInWord = [](char c) { return absl::ascii_isalnum(c) || c == '_' || c == '.' || (c & 0x80) != 0; };
  std::vector<std::string_view> tokens;
  while (!text.empty()) {
    const auto wordLength = static_cast<std::size_t>(std::ranges::find_if_not(text, isInWord) - text.begin());
    tokens.push_back(text.substr(0, std::max<std::size_t>(1, wordLength)));
    text.remove_prefix(tokens.back().size());
  }
  return tokens;
}

// Values of one shape, such as two types of one rank, are compared place by place.
std::vector<Mismatch> mismatchesOf(const Sided<std::vector<Hash>>& hashes) {
  std::vector<Mismatch> aligned = alignedMismatches(hashes);
  if (hashes[kBefore].size() != hashes[kAfter].size()) return aligned;
  std::vector<Mismatch> byPlace;
  for (std::uint32_t i = 0; i < hashes[kBefore].size(); ++i) {
    if (hashes[kBefore][i] != hashes[kAfter][i]) byPlace.push_back({i, i});
  }
  return byPlace.size() <= aligned.size() ? byPlace : aligned;
}

struct Member {
  int depth;
  std::string key;
  Sided<const Json*> values;
};

bool isBranch(const Json* value) {
  return value != nullptr && value->is_structured() && !value->empty() &&
         (value->is_object() || value->front().is_structured());
}

const Json* memberOf(const Json* parent, const std::string& key) {
  if (parent == nullptr) return nullptr;
  if (parent->is_object()) return parent->contains(key) ? &parent->at(key) : nullptr;
  const std::size_t index = std::strtoul(key.c_str(), nullptr, 10);
  return index < parent->size() ? &parent->at(index) : nullptr;
}

// Last first, for a stack.
void pushMembers(const Sided<const Json*>& parents, int depth, std::vector<Member>& waiting) {
  std::set<std::pair<std::size_t, std::string>> keys;
  for (const Json* parent : parents) {
    if (parent == nullptr) continue;
    for (const auto& member : parent->items()) keys.emplace(parent->is_array() ? member.key().size() : 0, member.key());
  }
  for (const auto& [length, key] : keys | std::views::reverse) {
    waiting.push_back({depth, key, {memberOf(parents[kBefore], key), memberOf(parents[kAfter], key)}});
  }
}

}  // namespace

Sided<std::vector<ValuePart>> markDifferences(Sided<std::string_view> values) {
  const Sided<std::vector<std::string_view>> tokens{tokensOf(values[kBefore]), tokensOf(values[kAfter])};
  Sided<std::vector<Hash>> hashes;
  for (const Side side : kSides) std::ranges::transform(tokens[side], std::back_inserter(hashes[side]), hashBytes);
  const std::vector<Mismatch> mismatches = mismatchesOf(hashes);
  Sided<std::vector<ValuePart>> parts;
  for (const Side side : kSides) {
    std::vector<bool> differs(tokens[side].size());
    for (const Mismatch& mismatch : mismatches) {
      if (mismatch[side] != kNone) differs[mismatch[side]] = true;
    }
    for (std::size_t i = 0; i < tokens[side].size(); ++i) {
      if (i == 0 || differs[i] != differs[i - 1]) parts[side].push_back({tokens[side][i].substr(0, 0), differs[i]});
      std::string_view& text = parts[side].back().text;
      text = {text.data(), text.size() + tokens[side][i].size()};
    }
  }
  return parts;
}

std::vector<JsonRow> jsonTree(Sided<std::string_view> texts) {
  Sided<Json> roots;
  for (const Side side : kSides) {
    const auto isShallow = [](int depth, Json::parse_event_t, const Json&) { return depth < kDeepestText; };
    roots[side] = texts[side].empty() ? Json::object() : Json::parse(texts[side], isShallow, false);
    if (!roots[side].is_object()) return {};
  }
  std::vector<JsonRow> rows;
  std::vector<Member> waiting;
  pushMembers({&roots[kBefore], &roots[kAfter]}, 0, waiting);
  while (!waiting.empty()) {
    const Member member = std::move(waiting.back());
    waiting.pop_back();
    JsonRow& row = rows.emplace_back(JsonRow{member.depth, member.key});
    const auto [before, after] = member.values;
    const bool opens = before == nullptr || after == nullptr
                           ? isBranch(before) || isBranch(after)
                           : isBranch(before) && isBranch(after) && before->type() == after->type();
    if (opens && member.depth < kDeepestRow) {
      pushMembers(member.values, member.depth + 1, waiting);
      continue;
    }
    for (const Side side : kSides) {
      if (member.values[side] != nullptr) row.values[side] = member.values[side]->dump();
    }
  }
  return rows;
}

}  // namespace opdiff
