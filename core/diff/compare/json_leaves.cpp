#include "core/diff/compare/json_leaves.h"

#include <map>
#include <nlohmann/json.hpp>

namespace opdiff {
namespace {

using Json = nlohmann::json;
using Leaves = std::map<std::string, Sided<std::string>>;

// Paths grow with depth, so a deeper value is compared whole.
constexpr int kDeepestPath = 64;

bool collectLeaves(std::string_view root, std::string_view text, Side side, Leaves& leaves) {
  if (text.empty()) return true;
  const Json document = Json::parse(text, nullptr, /*allow_exceptions=*/false);
  if (document.is_discarded()) return false;
  if (document.is_object() && document.empty()) return true;

  struct Member {
    const Json* value;
    std::string path;
    int depth;
  };
  std::vector<Member> pending{{&document, std::string(root), 0}};
  while (!pending.empty()) {
    const Member member = std::move(pending.back());
    pending.pop_back();
    if (member.depth > kDeepestPath) return false;
    if (!member.value->is_structured() || member.value->empty()) {
      leaves[member.path][side] += member.value->dump();
      continue;
    }
    for (const auto& item : member.value->items()) {
      pending.push_back({&item.value(), member.path + "." + item.key(), member.depth + 1});
    }
  }
  return true;
}

}  // namespace

std::vector<Change> differingJsonLeaves(std::string_view root, Sided<std::string_view> texts) {
  Leaves leaves;
  for (const Side side : kSides) {
    if (!collectLeaves(root, texts[side], side, leaves)) return {};
  }
  std::vector<Change> changes;
  for (auto& [path, values] : leaves) {
    if (values[kBefore] != values[kAfter])
      changes.push_back({ChangeKind::kAttr, path, std::move(values), Facet::kBackendConfig});
  }
  return changes;
}

}  // namespace opdiff
