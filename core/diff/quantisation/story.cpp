#include <absl/container/flat_hash_set.h>
#include <absl/strings/str_format.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "core/base/text.h"
#include "core/base/utf8.h"
#include "core/diff/compare/parts.h"
#include "core/diff/quantisation.h"
#include "core/diff/quantisation/layer_pair.h"
#include "core/diff/quantisation/weight_loss.h"
#include "core/graph/wrappers.h"

namespace opdiff {
namespace {

constexpr std::size_t kLongestLayerName = 56;

// A fused op may list all its origins.
std::string firstNameOf(const Node& node) {
  return std::string(node.name.view().substr(0, node.name.view().find(';')));
}

// The op with constants that only this side has after the layer, as a batch norm before it is folded. Else null.
const Node* foldedInto(const Diff& diff, Side side, NodeId layer) {
  const Module& module = diff.module(side);
  const std::vector<NodeId> users = plainUsersOf(module, layer);
  if (users.size() != 1 || diff.partner(side, users[0]) != kNone) return nullptr;
  const Node& user = module.node(users[0]);
  if (user.opClass != OpClass::kCompute || isClamp(module, users[0]) || isSum(module, users[0]) ||
      !weightsOfLayer(module, users[0]).empty())
    return nullptr;
  const auto isConstant = [&](const Edge* edge) { return constantBehind(module, edge->source()) != kNone; };
  return std::ranges::any_of(plainInputsOf(module, users[0]), isConstant) ? &user : nullptr;
}

class StoryTeller {
 public:
  explicit StoryTeller(const Diff& diff) : diff_(diff) {}

  std::optional<QuantisationStory> run() && {
    findLayers();
    if (std::ranges::none_of(layers_, &LayerPair::hasChanged)) return std::nullopt;
    std::int64_t widening = 0;
    for (const LayerPair& layer : layers_) widening += layer.precisions[kAfter].bits - layer.precisions[kBefore].bits;
    story_.original = widening > 0 ? kAfter : kBefore;
    for (const Side side : kSides) story_.bytes[side] = constantBytesOf(diff_.module(side));
    groupLayers();
    for (const LayerPair& layer : layers_) {
      if (layer.hasChanged() && !diff_.options().ignored.contains(Aspect::kConstants)) measure(layer);
    }
    std::ranges::stable_sort(story_.losses, std::greater(), &WeightLoss::relativeError);
    return std::move(story_);
  }

 private:
  void findLayers() {
    for (const Side side : kSides) {
      for (NodeId id = 0; id < diff_.module(side).nodes().size(); ++id) {
        if (weightsOfLayer(diff_.module(side), id).empty()) continue;
        std::optional<LayerPair> layer = layerPairOf(diff_, oriented(side, id, diff_.partner(side, id)));
        story_.loneLayers[side] += !layer;
        if (layer && side == kBefore) layers_.push_back(*std::move(layer));
      }
    }
  }

  StoryLayer named(const LayerPair& layer) const {
    return {layer.nodes, firstNameOf(diff_.module(story_.original).node(layer.nodes[story_.original]))};
  }

  void groupLayers() {
    std::map<std::pair<Sided<Precision>, bool>, std::vector<StoryLayer>> groups;
    for (const LayerPair& layer : layers_) groups[{layer.precisions, layer.isRescaled}].push_back(named(layer));
    for (auto& [key, layers] : groups) story_.groups.push_back({key.first, key.second, std::move(layers)});
    std::ranges::stable_sort(story_.groups, {}, [](const LayerGroup& group) {
      return std::tuple(group.hasStayed(), group.isRescaled, -std::ssize(group.layers));
    });
  }

  void measure(const LayerPair& layer) {
    for (const Side side : kSides) {
      if (const Node* folded = foldedInto(diff_, side, layer.nodes[side])) {
        story_.unmeasured.push_back({named(layer), printable(folded->op.view()) + " was folded into it"});
        return;
      }
    }
    const Side original = layer.precisions[kAfter].bits > layer.precisions[kBefore].bits ? kAfter : kBefore;
    for (std::size_t i = 0; i < std::min(layer.weights[kBefore].size(), layer.weights[kAfter].size()); ++i) {
      const NodePair nodes{layer.weights[kBefore][i].node, layer.weights[kAfter][i].node};
      const bool isRepeat = shared_.isRepeat(diff_.module(otherSide(original)), nodes[otherSide(original)]);
      if (isRepeat || !measured_.insert(nodes).second) continue;
      absl::StatusOr<WeightLoss> loss =
          lossBetween(layer.weights[original][i], layer.weights[otherSide(original)][i], decoder_);
      if (!loss.ok()) {
        story_.unmeasured.push_back({named(layer), printable(toStd(loss.status().message()))});
        continue;
      }
      loss->layer = named(layer);
      loss->nodes = nodes;
      loss->name = diff_.module(original).node(nodes[original]).name.str();
      story_.losses.push_back(*std::move(loss));
    }
  }

  const Diff& diff_;
  QuantisationStory story_;
  std::vector<LayerPair> layers_;
  // Layers may share a weight.
  absl::flat_hash_set<NodePair> measured_;
  SharedWeights shared_;
  NumberDecoder decoder_;
};

}  // namespace

std::string LayerGroup::eventText() const {
  if (precisions[kBefore] != precisions[kAfter])
    return "went from " + precisions[kBefore].text() + " to " + precisions[kAfter].text();
  return "stayed in " + precisions[kAfter].text() + (isRescaled ? ", with other scales" : "");
}

double WeightLoss::decibels() const { return -20 * std::log10(relativeError); }

std::string WeightLoss::errorText() const {
  if (relativeError == 0) return "0%";
  if (std::isinf(relativeError)) return "∞";
  return relativeError < 0.99 ? absl::StrFormat("%#.3g%%", 100 * relativeError)
                              : absl::StrFormat("%.0f%%", 100 * relativeError);
}

std::string WeightLoss::detailText() const {
  if (relativeError == 0) return "exact";
  if (std::isinf(largestError)) return "some elements are no longer finite";
  const std::string largest = absl::StrFormat("off by up to %.2g", largestError);
  return std::isinf(relativeError) ? largest : absl::StrFormat("%.1f dB, %s", decibels(), largest);
}

std::int64_t QuantisationStory::layerCount() const {
  std::int64_t count = 0;
  for (const LayerGroup& group : groups) count += std::ssize(group.layers);
  return count;
}

std::string QuantisationStory::layersText() const {
  const std::int64_t count = std::ssize(groups.front().layers);
  const std::string layers = counted(layerCount(), "layer") + " " + groups.front().eventText();
  return count < layerCount() ? withCommas(count) + " of " + layers : count > 1 ? "all " + layers : layers;
}

std::string_view QuantisationStory::lossTitle() const {
  // Between two roundings, neither is the truth.
  const bool hasOriginal = std::ranges::all_of(groups, [this](const LayerGroup& group) {
    return group.hasStayed() || group.precisions[original].bits > group.precisions[otherSide(original)].bits;
  });
  if (!hasOriginal) return "moved the most";
  return original == kBefore ? "lost the most" : "had lost the most";
}

const QuantisationStory* quantisationOf(const Diff& diff) {
  if (!diff.parts().matching.isOfQuantisedModel() || diff.verdict() != Verdict::kDifferent) return nullptr;
  const std::optional<QuantisationStory>& story = diff.parts().story.get([&] { return StoryTeller(diff).run(); });
  return story ? &*story : nullptr;
}

std::string layerNameText(const StoryLayer& layer) {
  std::string_view name = layer.name;
  if (name.size() <= kLongestLayerName) return printable(name);
  name.remove_prefix(name.size() - kLongestLayerName + 1);
  if (const std::size_t slash = name.find('/'); slash < name.size() / 2) name.remove_prefix(slash);
  while (!name.empty() && continuesCharacter(name.front())) name.remove_prefix(1);
  return "…" + printable(name);
}

}  // namespace opdiff
