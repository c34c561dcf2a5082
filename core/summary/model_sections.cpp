#include <absl/strings/str_format.h>

#include <algorithm>
#include <ranges>

#include "core/base/saturating.h"
#include "core/base/text.h"
#include "core/diff/plumbing.h"
#include "core/summary/places.h"
#include "core/summary/sections.h"
#include "core/view/costs/cost_ranking.h"

namespace opdiff {
namespace {

constexpr std::size_t kMostOutputsListed = 6;
constexpr std::size_t kBoxesOfHeaviestParts = 24;
constexpr std::size_t kMostHeavyRows = 8;
constexpr std::size_t kMostPartsOfPath = 3;
constexpr std::size_t kLongestSignature = 60;

std::string bulkText(std::span<const ModelValue> values) {
  if (const auto unknown = std::ranges::count_if(values, &ModelValue::lacksShape); unknown > 0) {
    return counted(std::ssize(values), "variable") + ", " +
           (unknown < std::ssize(values) ? withCommas(unknown) + " " : "") + "of unknown shape";
  }
  std::int64_t bytes = 0;
  for (const ModelValue& value : values) bytes = saturatingSum(bytes, value.bytes);
  return counted(std::ssize(values), "tensor") + (bytes > 0 ? ", " + byteSize(bytes) : "");
}

SummarySection interfaceSection(const SummarySubject& subject) {
  const ModelInterface& interface = subject.interface();
  SummarySection section{.title = "Inputs and outputs"};
  const auto addListed = [&](const char* role, std::span<const ModelValue> values) {
    if (values.empty()) return;
    section.rows.push_back(
        {.amount = role, .title = valuesText(values), .link = linkToNode({subject.described, values.front().node})});
  };
  const auto addBulk = [&](const char* role, std::span<const ModelValue> values) {
    if (values.empty()) return;
    const ModelValue& largest = *std::ranges::max_element(values, {}, &ModelValue::bytes);
    section.rows.push_back({.amount = role,
                            .title = bulkText(values) + (interface.shards > 1 ? " on each device" : ""),
                            .detail = std::ranges::any_of(values, &ModelValue::lacksShape)
                                          ? ""
                                          : (values.size() > 1 ? "the largest is " : "") + largest.text(),
                            .link = linkToNode({subject.described, largest.node})});
  };
  // A tree of arguments is often called "inputs" itself.
  const bool isCalledSo = !interface.inputs.empty() && interface.inputs.front().name.starts_with("inputs");
  addListed(interface.mayListWeights ? "arguments" : isCalledSo ? "takes" : "inputs", interface.inputs);
  addBulk("weights", interface.weights);
  addBulk("state", interface.state);
  if (interface.outputs.size() > kMostOutputsListed) {
    addBulk("outputs", interface.outputs);
  } else {
    addListed("outputs", interface.outputs);
  }
  return section;
}

SummaryRow rowOfSignature(const SummarySubject& subject, GraphId id) {
  const Module& module = subject.module();
  const Graph& graph = module.graph(id);
  std::vector<ModelValue> inputs;
  for (const NodeId parameter : graph.parameters) {
    const Type* type = module.typeOf({parameter});
    if (module.node(parameter).captured == kNone && (type == nullptr || type->element != "resource"))
      inputs.push_back(modelValueOf(module, parameter, type));
  }
  std::vector<ModelValue> outputs;
  for (const ValueRef& result : module.results(id)) {
    if (result.node != kNone) outputs.push_back(modelValueOf(module, result.node, module.typeOf(result)));
  }
  return {.title = printable(shortened(graph.exportedNames.front().view(), kLongestSignature)),
          .detail = "(" + valuesText(inputs) + ") → (" + valuesText(outputs) + ")",
          .link = linkToNode({subject.described, graph.nodes.front()})};
}

SummarySection signaturesSection(const SummarySubject& subject) {
  const Module& module = subject.module();
  SummarySection section{.title = "Signatures"};
  for (GraphId id = 0; id < module.graphs().size() && section.rows.size() < kMostRowsOfSection; ++id) {
    const Graph& graph = module.graph(id);
    if (!graph.exportedNames.empty() && !graph.nodes.empty()) section.rows.push_back(rowOfSignature(subject, id));
  }
  if (!section.rows.empty()) return section;
  // A model without functions names tensors of its one graph.
  for (const NodeId id : module.graph(module.entry()).nodes) {
    const Attribute* roles = module.node(id).isExported ? module.findAttribute(id, "roles") : nullptr;
    if (roles == nullptr || roles->facet != Facet::kInterface) continue;
    section.rows.push_back({.title = printable(shortened(roles->value.view(), kLongestSignature)),
                            .detail = modelValueOf(module, id, module.typeOf({id})).text(),
                            .link = linkToNode({subject.described, id})});
  }
  return section;
}

SummarySection heaviestPartsSection(const SummarySubject& subject) {
  const Outline& outline = subject.outline();
  const Side side = subject.described;
  const bool isWeighed = subject.weigher && subject.metric;
  const Metric metric = subject.metric.value_or(Metric::kFlops);
  const auto amountOf = [&](PartId part) {
    if (!isWeighed) return outline.part(part).writtenNodes[side];
    const std::span<const NodeId> nodes = outline.nodesOf(part, side);
    const SidedCost cost =
        subject.weigher->weighOwn(oriented<std::vector<NodeId>>(side, {nodes.begin(), nodes.end()}, {}));
    return cost.figures[side].value_or(Figure()).amount;
  };
  const std::vector<bool> isOpen = outline.openedWithin(kBoxesOfHeaviestParts);
  std::vector<std::pair<std::int64_t, PartId>> parts;
  std::vector<PartId> waiting = outline.part(kWholeModel).children;
  for (std::size_t next = 0; next < waiting.size(); ++next) {
    const PartId id = waiting[next];
    if (outline.part(id).kind >= PartKind::kOtherGraphs) continue;
    if (isOpen[id]) {
      std::ranges::copy(outline.part(id).children, std::back_inserter(waiting));
    } else if (const std::int64_t amount = amountOf(id); amount > 0) {
      parts.emplace_back(amount, id);
    }
  }
  std::ranges::stable_sort(parts, std::greater(), &std::pair<std::int64_t, PartId>::first);
  SummarySection section{
      .title = isWeighed ? "Heaviest parts, by " + std::string(titleOf(metric)) : "Largest parts, by nodes",
      .more = "map",
      .link = {.kind = SummaryLink::Kind::kMap}};
  const std::int64_t whole = amountOf(kWholeModel);
  for (const auto& [amount, id] : parts | std::views::take(kMostHeavyRows)) {
    if (amount < whole / 100) break;
    const std::string& contents = outline.part(id).contents;
    // A short path may leave out what tells two parts apart.
    std::string path = pathOfPart(outline, id, kMostPartsOfPath);
    if (std::ranges::count(section.rows, path, &SummaryRow::title) > 0) path = pathOfPart(outline, id, SIZE_MAX);
    section.rows.push_back({.amount = isWeighed ? amountText(metric, amount) : withCommas(amount),
                            .title = std::move(path),
                            .detail = shareText(amount, whole) + (contents.empty() ? "" : " · " + contents),
                            .link = linkToPart(id)});
  }
  return section;
}

// Of a single program, by its memory if that is known, since the parts tell its work.
SummarySection heaviestLinesSection(const SummarySubject& subject) {
  if (!subject.costs[kBefore] || subject.costs[kAfter] || subject.costs[kBefore]->module().frames().empty()) return {};
  const Costs& costs = *subject.costs[kBefore];
  const Metric metric = costs.memory() != nullptr ? Metric::kMemory : Metric::kFlops;
  const std::optional<Figure> whole = subject.figureOf(kBefore, metric);
  const std::optional<Side> side = subject.sideShowing(costs);
  if (!whole || !side) return {};
  SummarySection section{.title = "Heaviest lines, by " + std::string(titleOf(metric)),
                         .more = "all costs",
                         .link = {.kind = SummaryLink::Kind::kMetric, .metric = metric}};
  for (const RankedCost& line : CostRanker(subject.costs, nullptr).rank(metric, CostGrouping::kLines, kMostHeavyRows)) {
    if (!line.node) continue;
    const std::int64_t amount = line.cost.figures[kBefore].value_or(Figure()).amount;
    const Node& node = costs.module().node(line.node->node);
    const std::string op = node.opClass == OpClass::kFusion ? node.detail.str() : opWithTarget(node);
    section.rows.push_back(
        {.amount = amountText(metric, amount),
         .title = printable(shortened(line.title, kLongestSignature)),
         .detail = shareText(amount, whole->amount) + " · " + printable(shortened(op, kLongestSignature)),
         .link = linkToNode({*side, line.node->node})});
  }
  return section;
}

SummarySection commonestOpsSection(const SummarySubject& subject) {
  SummarySection section{.title = "Commonest ops"};
  for (const auto& [op, count, first] : subject.makeup().ops | std::views::take(kMostHeavyRows))
    section.rows.push_back({.amount = withCommas(count), .title = op, .link = linkToNode({subject.described, first})});
  return section;
}

}  // namespace

std::string shareText(std::int64_t part, std::int64_t whole) {
  const double percent = 100 * static_cast<double>(part) / static_cast<double>(std::max<std::int64_t>(whole, 1));
  return percent < 1 ? "<1%" : absl::StrFormat("%.0f%%", percent);
}

void addModelSections(const SummarySubject& subject, std::vector<SummarySection>& sections) {
  addSection(signaturesSection(subject), sections);
  addSection(interfaceSection(subject), sections);
  if (!subject.differs()) addSection(heaviestPartsSection(subject), sections);
  addSection(heaviestLinesSection(subject), sections);
  if (!subject.differs()) addSection(commonestOpsSection(subject), sections);
}

}  // namespace opdiff
