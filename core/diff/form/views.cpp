#include "core/diff/form/views.h"

#include <absl/strings/numbers.h>
#include <absl/strings/str_split.h>

#include <algorithm>
#include <numeric>

#include "core/base/text.h"
#include "core/graph/dimensions.h"
#include "core/graph/element_type.h"
#include "core/graph/interface.h"

namespace opdiff {
namespace {

using Integers = std::vector<std::int64_t>;
using Run = ElementView::Run;

// From "{1,0}", "[1, 0]" or "s32[2] [1,0]". Nothing if the last brackets hold anything else.
std::optional<Integers> integersIn(std::string_view text) {
  const std::size_t open = text.find_last_of("[{");
  if (open == std::string_view::npos || !(text.ends_with(']') || text.ends_with('}'))) return std::nullopt;
  Integers integers;
  for (const absl::string_view item :
       absl::StrSplit(toAbsl(text.substr(open + 1)), absl::ByAnyChar(", ]}"), absl::SkipEmpty())) {
    if (!absl::SimpleAtoi(item, &integers.emplace_back())) return std::nullopt;
  }
  return integers;
}

// The value of a constant operand, which gives a splat's one number for all of its elements.
std::optional<Integers> constantAt(const Module& module, const Edge& edge) {
  const std::span<const Attribute> attributes = module.attributes(edge.producer);
  const auto value = std::ranges::find(attributes, Facet::kConstant, &Attribute::facet);
  if (module.node(edge.producer).opClass != OpClass::kConstant || value == attributes.end() || !value->isKnown() ||
      canBeFed(module, edge.producer))
    return std::nullopt;
  if (std::optional<Integers> list = integersIn(value->value.view())) return list;
  std::int64_t each = 0;
  const std::span<const Type* const> types = module.types(edge.producer);
  const std::optional<Integers> shape = types.empty() ? std::nullopt : dimensionsOf(types[0]);
  constexpr std::int64_t kMostDimensions = 256;
  if (!shape || *elementCount(*shape) > kMostDimensions) return std::nullopt;
  const std::string_view text = value->value.view();
  if (!absl::SimpleAtoi(toAbsl(text.substr(text.rfind(' ') + 1)), &each)) return std::nullopt;
  return Integers(*elementCount(*shape), each);
}

std::optional<Integers> listOf(const Module& module, NodeId node) {
  if (module.dataInputs(node).size() > 1) return constantAt(module, module.dataInputs(node).back());
  const auto spelling = std::ranges::find_if(module.attributes(node), [](const Attribute& each) {
    return each.isSpelling && each.value.view().find_first_of("[{") != std::string_view::npos;
  });
  return spelling == module.attributes(node).end() ? Integers() : integersIn(spelling->value.view());
}

void append(Run run, std::vector<Run>& runs) {
  if (run.size == 1) return;
  if (runs.empty() || runs.back().stride != run.size * run.stride) return runs.push_back(run);
  runs.back() = {runs.back().size * run.size, run.stride};
}

// `sources` has the operand's dimension for each of the result's, or -1.
std::optional<std::vector<Run>> runsOf(const Integers& operand, const Integers& result, const Integers& sources) {
  Integers strides(operand.size(), 1);
  for (std::size_t i = operand.size(); i-- > 1;) strides[i - 1] = strides[i] * operand[i];
  std::vector<bool> isTaken(operand.size());
  std::vector<Run> runs;
  for (std::size_t i = 0; i < result.size(); ++i) {
    const std::int64_t source = sources[i];
    if (source >= std::ssize(operand) || (source >= 0 && isTaken[source])) return std::nullopt;
    if (source >= 0) isTaken[source] = true;
    const bool isRepeated = source < 0 || operand[source] == 1;
    if (!isRepeated && operand[source] != result[i]) return std::nullopt;
    append({result[i], isRepeated ? 0 : strides[source]}, runs);
  }
  return std::ranges::count(isTaken, false) == 0 ? std::optional(runs) : std::nullopt;
}

// Whether `smaller` is `larger` without the dimensions at these places, or if none are given without all of size 1.
bool lacksOnly(const Integers& smaller, const Integers& larger, const Integers& places) {
  Integers kept;
  for (std::int64_t i = 0; i < std::ssize(larger); ++i) {
    const auto isHere = [&](std::int64_t place) { return place == i || place + std::ssize(larger) == i; };
    if (places.empty() ? larger[i] != 1 : std::ranges::none_of(places, isHere)) kept.push_back(larger[i]);
  }
  return kept == smaller;
}

bool keepsAllInOrder(const Module& module, NodeId node, const Integers& operand, const Integers& result) {
  const Law law = module.node(node).law;
  const bool hasOneInput = module.dataInputs(node).size() == 1;
  if (law == Law::kReduction || (law == Law::kSlice && hasOneInput)) return true;
  const std::optional<Integers> list = listOf(module, node);
  if (!list) return false;
  if (law == Law::kReshape && hasOneInput && list->empty()) return true;
  if (law == Law::kExpansion)
    return operand.size() < result.size() ? lacksOnly(operand, result, *list) : lacksOnly(result, operand, *list);
  if (law == Law::kSlice) return std::ranges::all_of(*list, [](std::int64_t stride) { return stride > 0; });
  return std::ranges::equal(*list, result,
                            [](std::int64_t given, std::int64_t size) { return given == size || given == -1; });
}

std::optional<std::vector<Run>> runsOf(const Module& module, NodeId node, const Integers& operand,
                                       const Integers& result) {
  const Law law = module.node(node).law;
  if (law == Law::kReduction && operand.empty()) return runsOf(operand, result, Integers(result.size(), -1));
  if (law < Law::kBroadcast || law == Law::kReduction) {
    if (elementCount(operand) != elementCount(result) || !keepsAllInOrder(module, node, operand, result))
      return std::nullopt;
    std::vector<Run> runs;
    append({*elementCount(result), 1}, runs);
    return runs;
  }
  const std::optional<Integers> list = listOf(module, node);
  if (law == Law::kStretch) {
    Integers sources(result.size());
    std::iota(sources.begin(), sources.end(), std::ssize(operand) - std::ssize(result));
    return list == result ? runsOf(operand, result, sources) : std::nullopt;
  }
  const auto isDimension = [&](std::int64_t each) { return each >= 0 && each < std::ssize(result); };
  if (!list || list->size() != operand.size() || !std::ranges::all_of(*list, isDimension)) return std::nullopt;
  if (law == Law::kTranspose) return list->size() == result.size() ? runsOf(operand, result, *list) : std::nullopt;
  Integers sources(result.size(), -1);
  for (std::int64_t i = 0; i < std::ssize(*list); ++i) sources[(*list)[i]] = i;
  return runsOf(operand, result, sources);
}

std::optional<ElementView> viewOf(const Module& module, NodeId node, const Type* given) {
  const Type* made = module.types(node)[0];
  const bool isScheduled = module.graph(module.entry()).scheduled;
  // Tiles and memory spaces are asked for, and follow from no spelling.
  if (!isScheduled && (made->layout.str() + given->layout.str()).find(':') != std::string::npos) return std::nullopt;
  if (given->element != made->element && !given->element.empty()) return std::nullopt;
  const std::optional<Integers> operand = dimensionsOf(given);
  const std::optional<Integers> result = dimensionsOf(made);
  std::optional<std::vector<Run>> runs = operand && result ? runsOf(module, node, *operand, *result) : std::nullopt;
  if (!runs) return std::nullopt;
  return ElementView{*std::move(runs), given, made, module.node(node).device, isScheduled};
}

std::optional<ElementView> composed(const ElementView& outer, const ElementView& inner) {
  if (outer.device != inner.device || outer.operand->dimensions != inner.result->dimensions) return std::nullopt;
  ElementView view{
      .operand = inner.operand, .result = outer.result, .device = outer.device, .hasLayout = outer.hasLayout};
  const std::int64_t count = elementCount(*dimensionsOf(inner.result)).value_or(0);
  for (const Run& run : outer.runs) {
    if (run.stride == 0) append(run, view.runs);
    // In the index of the inner result, the run is the digits from `run.stride` up to `run.stride * run.size`.
    std::int64_t above = count;
    for (const Run& part : inner.runs) {
      const std::int64_t below = above / part.size;
      const std::int64_t high = std::min(above, run.stride * run.size);
      const std::int64_t low = std::max(below, run.stride);
      if (low < high) {
        if (low % below != 0 || high % low != 0 || above % high != 0) return std::nullopt;
        append({high / low, part.stride * (low / below)}, view.runs);
      }
      above = below;
    }
  }
  return view;
}

}  // namespace

std::optional<std::vector<std::int64_t>> dimensionsOf(const Type* type) {
  std::optional<Integers> dimensions = dimensionsOf(*type);
  return dimensions && elementCount(*dimensions).value_or(0) > 0 ? dimensions : std::nullopt;
}

bool ElementView::repeats() const { return std::ranges::find(runs, 0, &Run::stride) != runs.end(); }

ViewId ViewTable::add(std::optional<ElementView> view) {
  if (!view) return kNone;
  views_.push_back(*std::move(view));
  return static_cast<ViewId>(views_.size() - 1);
}

ViewId ViewTable::of(const Module& module, NodeId id, const Type* given) {
  const Node& node = module.node(id);
  const std::span<const Edge> inputs = module.dataInputs(id);
  const bool hasView = movesElements(node.law) || node.law == Law::kReduction;
  if (!hasView || inputs.empty() || module.types(id).size() != 1 || given == nullptr) return kNone;
  const NodeId list = inputs.size() == 1 ? id : inputs.back().producer;
  Hash rest = mixHash(node.op.hash(), node.device.hash()) + module.node(list).op.hash();
  for (const Attribute& attribute : module.attributes(list)) {
    if (attribute.isSpelling || attribute.facet == Facet::kConstant || attribute.facet == Facet::kInterface)
      rest = mixHash(rest, attribute.value.hash());
  }
  const auto [found, isNew] = ofNodes_.try_emplace({given, module.types(id)[0], module.typeOf({list}), rest});
  if (isNew) found->second = add(viewOf(module, id, given));
  return found->second;
}

ViewId ViewTable::compose(ViewId outer, ViewId inner) {
  const auto [found, isNew] = compositions_.try_emplace({outer, inner});
  if (isNew) found->second = add(composed(views_[outer], views_[inner]));
  return found->second;
}

}  // namespace opdiff
