#include "core/diff/externals.h"

#include <algorithm>

#include "core/base/text.h"

namespace opdiff {
namespace {

constexpr std::int64_t kMostNames = 3;
constexpr std::size_t kLongestName = 48;

}  // namespace

std::string_view nameOf(External kind) { return kind == External::kCallback ? "callback" : "capture"; }

std::vector<ExternalName> externalsOf(const Diff& diff) {
  std::vector<ExternalName> names;
  for (const Side side : kSides) {
    const Module& module = diff.module(side);
    for (NodeId id = 0; id < module.nodes().size(); ++id) {
      const Node& node = module.node(id);
      if (node.external == External::kNothing) continue;
      // A renamed one is still one.
      const NodeId partner = diff.partner(side, id);
      if (side == kBefore && partner != kNone && diff.module(kAfter).node(partner).external == node.external) continue;
      const bool hasTarget = node.external == External::kCallback && !node.detail.empty();
      names.push_back({node.external, (hasTarget ? node.detail : node.name).view()});
    }
  }
  std::ranges::sort(names);
  names.erase(std::ranges::unique(names).begin(), names.end());
  return names;
}

std::string externalsText(const Diff& diff) {
  const std::vector<ExternalName> names = externalsOf(diff);
  std::string text;
  for (const External kind : {External::kCapture, External::kCallback}) {
    const auto group = std::ranges::equal_range(names, kind, {}, &ExternalName::kind);
    if (group.empty()) continue;
    text += (text.empty() ? "" : ", ") + counted(std::ssize(group), nameOf(kind)) + " (";
    for (std::int64_t i = 0; i < std::min(std::ssize(group), kMostNames); ++i) {
      text += (i == 0 ? "" : ", ") + printable(shortened(group[i].name, kLongestName));
    }
    text += std::ssize(group) > kMostNames ? ", …)" : ")";
  }
  return text;
}

}  // namespace opdiff
