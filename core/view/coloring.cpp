#include "core/view/coloring.h"

#include <algorithm>
#include <functional>
#include <map>

#include "core/base/text.h"
#include "core/view/chips.h"

namespace opdiff {
namespace {

constexpr std::size_t kNoHue = kHueCount;
constexpr std::size_t kLongestDevice = 200;

// By OpKind.
constexpr std::array<const char*, kHueCount> kKindMeanings{
    "matmul, convolution", "collective", "reduction", "elementwise", "data movement", "call, control flow"};
static_assert(static_cast<std::size_t>(OpKind::kOther) == kNoHue);

OpKind ownKindOf(const Module& module, NodeId id) {
  const Node& node = module.node(id);
  if (node.opClass == OpClass::kCollective) return OpKind::kCollective;
  const auto runsProgram = [](const Callee& callee) { return callee.binding != Binding::kOpaque; };
  const bool steers = node.law == Law::kSteers && node.purity != Purity::kReference;
  if (steers || node.opClass == OpClass::kLoopBack || std::ranges::any_of(module.callees(id), runsProgram))
    return OpKind::kControl;
  return kindOf(module, id);
}

// The busiest devices get a hue each, and if they are too many, the rest share the last.
std::map<std::string, std::size_t> huesOfDevices(const Module& module, BoxColors& colors) {
  std::map<std::string, std::int64_t> loads;
  for (NodeId id = 0; id < module.nodes().size(); ++id) ++loads[placementOf(module, id).device];
  loads.erase("");
  std::vector<std::pair<std::string, std::int64_t>> devices(loads.begin(), loads.end());
  std::ranges::stable_sort(devices, std::greater(), [](const auto& device) { return device.second; });
  std::map<std::string, std::size_t> hues{{"", kNoHue}};
  for (std::size_t i = 0; i < devices.size(); ++i) {
    hues[devices[i].first] = std::min(i, kHueCount - 1);
    if (i < kHueCount) colors.meanings[i] = printable(shortened(devices[i].first, kLongestDevice));
  }
  if (devices.size() > kHueCount) colors.meanings.back() = counted(devices.size() - kHueCount + 1, "other device");
  return hues;
}

}  // namespace

OpKind shownKindOf(const Module& module, NodeId id) {
  if (module.node(id).opClass != OpClass::kFusion) return ownKindOf(module, id);
  OpKind heaviest = OpKind::kOther;
  for (const Callee& callee : module.callees(id)) {
    for (const NodeId inner : module.graph(callee.graph).nodes) heaviest = std::min(heaviest, ownKindOf(module, inner));
  }
  return heaviest;
}

BoxColors colorBoxes(const View& view, Coloring coloring) {
  const Module& module = view.viewed.module(kBefore);
  BoxColors colors{coloring};
  std::function<std::size_t(NodeId)> hueOf;
  if (coloring == Coloring::kDevice) {
    hueOf = [&module, hues = huesOfDevices(module, colors)](NodeId id) {
      return hues.at(placementOf(module, id).device);
    };
  } else {
    std::ranges::copy(kKindMeanings, colors.meanings.begin());
    hueOf = [&module](NodeId id) { return static_cast<std::size_t>(shownKindOf(module, id)); };
  }
  std::array<bool, kHueCount> isUsed{};
  for (const ViewBox& box : view.boxes) {
    HueCounts& counts = colors.counts.emplace_back();
    // A chip's reshapes are not what it is about, and a frame's boxes tell their own.
    if ((box.kind == BoxKind::kChip && coloring == Coloring::kKind) || (box.isOpen && box.fold != kNone)) continue;
    const NodeId own = box.kind == BoxKind::kChip ? leafOfChip(module, box.nodes[kBefore]) : box.nodes[kBefore];
    for (const NodeId id : box.fold == kNone ? std::span(&own, 1) : view.folds[box.fold].nodes[kBefore]) {
      const std::size_t hue = id == kNone ? kNoHue : hueOf(id);
      if (hue == kNoHue) continue;
      ++counts[hue];
      isUsed[hue] = true;
    }
  }
  for (std::size_t hue = 0; hue < kHueCount; ++hue) {
    if (!isUsed[hue]) colors.meanings[hue].clear();
  }
  return colors;
}

}  // namespace opdiff
