#include <algorithm>
#include <array>

#include "core/base/text.h"
#include "core/graph/provenance.h"
#include "core/view/inspect/page_builder.h"
#include "core/view/inspect/variable_change.h"

namespace opdiff {
namespace {

// Every node of a patch lists all the others, so the pages of a patch grow as the square of its size.
constexpr std::size_t kLargestPatchRepeated = 50;
constexpr const char* kLeftOut = "left out";
// By NodeStatus.
constexpr std::array kStatusTitles{"Same", "Changed", "Removed", "Added"};

std::string reasonOfMatch(Evidence evidence) {
  switch (evidence) {
    case Evidence::kPinned: return "paired by hand";
    case Evidence::kName: return "matched by name";
    case Evidence::kPosition: return "matched by position";
    case Evidence::kUnique: return "matched as the only two with these surroundings";
    case Evidence::kSurroundings: return "matched by equal surroundings";
    case Evidence::kOrigin: return "matched by their op name or source stack";
    case Evidence::kNeighbours: return "matched by paired neighbours";
    case Evidence::kBridge: return "matched by likeness, near the same pair";
    case Evidence::kLeftover: return "matched by likeness alone";
    case Evidence::kPlace: return "matched by their place, though the ops differ";
    case Evidence::kIsomorphism: return "matched because the two graphs are alike throughout";
    case Evidence::kLocalSearch: break;
  }
  return "matched so as to keep the most edges";
}

}  // namespace

using enum TextSpan::Style;

NodePair PageBuilder::pairOf(NodeRef ref) const {
  NodePair pair = viewed_.pairOf(ref);
  if (const Side other = otherSide(ref.side); !mayName({other, pair[other]})) pair[other] = kNone;
  return pair;
}

TextSpan PageBuilder::linkTo(NodeRef ref) const { return {viewed_.node(ref).name.str(), kPlain, ref}; }

TextSpan PageBuilder::linkTo(GraphRef ref) const {
  return {viewed_.module(ref.side).graph(ref.graph).shownName().str(), kPlain, ref};
}

RichText PageBuilder::statusOf(NodeRef ref) const {
  RichText text{{}};
  const auto addLink = [&](const char* before, TextSpan link, const char* after) {
    text.back().text += before;
    text.push_back(std::move(link));
    if (*after != '\0') text.push_back({after});
  };
  if (const Diff* diff = viewed_.diff.get()) {
    text.back().text = kStatusTitles[static_cast<int>(viewed_.status(ref))] + std::string(" · ");
    if (const auto evidence = diff->matchedBy(ref.side, ref.node)) text.back().text += reasonOfMatch(*evidence) + " · ";
    if (const NodeRef other{otherSide(ref.side), diff->counterpart(ref.side, ref.node)}; mayName(other))
      addLink(ref.side == kBefore ? "merged into " : "a copy of ", linkTo(other), " · ");
    if (const std::optional<VariableChange> change = variableChangeAt(viewed_, ref);
        change && mayName(change->variable))
      addLink("its variable ", linkTo(change->variable), " changed · ");
    if (const std::int64_t inside = viewed_.changesInside(ref); inside > 0)
      text.back().text += counted(inside, "change") + " inside · ";
  }
  addLink("in ", linkTo(GraphRef{ref.side, viewed_.node(ref).graph}), "");
  return text;
}

// A change of wiring names the nodes at the far ends, and metadata names those that a node was made of or placed with.
void PageBuilder::hideOtherNodes(NodeRef ref, NodeRows& rows) const {
  rows.ignored.clear();
  if (!viewed_.diff) return;
  const NodePair pair = viewed_.pairOf(ref);
  const bool mayNameProducers = std::ranges::all_of(kSides, [&](Side side) {
    return pair[side] == kNone || std::ranges::all_of(viewed_.module(side).inputs(pair[side]),
                                                      [&](const Edge& edge) { return mayName({side, edge.producer}); });
  });
  for (const Change& change : viewed_.diff->changes(ref.side, ref.node)) {
    const bool isOwn = change.kind <= ChangeKind::kDevice || change.kind == ChangeKind::kNames;
    if (isOwn || (change.isRewiring() && mayNameProducers)) continue;
    for (DetailRow& row : rows.shown) {
      const bool tellsIt =
          change.kind == ChangeKind::kMetadata ? row.attributes == change.attributes : row.change == &change;
      if (tellsIt) row.values = {kLeftOut, kLeftOut};
    }
  }
}

void PageBuilder::addProperties(Page& page, NodeRef ref) const {
  if (options_.avoidsRepeats && latestOf(pairOf(ref)) != ref) return;
  NodeRows rows = rowsOfNode(viewed_, ref);
  if (isExcerpt()) hideOtherNodes(ref, rows);
  const SideMask sides = sidesOf(pairOf(ref));
  addTable(page, rows.shown, sides);
  addTable(page, rows.defaults, sides, counted(std::ssize(rows.defaults), "attribute") + " at the default", "defaults");
  const char* ignored = viewed_.diff ? "ignored attribute" : "metadata attribute";
  addTable(page, rows.ignored, sides, counted(std::ssize(rows.ignored), ignored), "ignored");
}

PageItem PageBuilder::farEndOf(NodeRef ref, const Edge& edge, bool isInput) const {
  PageItem item{isInput && !edge.isControl() ? std::to_string(edge.slot) : ""};
  if (const NodeRef far{ref.side, isInput ? edge.producer : edge.consumer}; mayName(far)) {
    item.node = far;
  } else {
    item.text.push_back({kLeftOut, kFaint});
  }
  if (!edge.portName.empty() || edge.port > 0)
    item.text.push_back(
        {", port " + (edge.portName.empty() ? std::to_string(edge.port) : edge.portName.str()), kFaint});
  if (sidesOf(pairOf(ref)) == kBothSides && viewed_.diff->isEdgeChanged(ref.side, viewed_.module(ref.side).idOf(edge)))
    item.text.push_back({ref.side == kBefore ? " edge removed" : " new edge", kItalic});
  return item;
}

void PageBuilder::addNeighbours(Page& page, NodeRef ref) const {
  const Module& module = viewed_.module(ref.side);
  const char* ownSide = ref.side == kBefore ? ", before" : ", after";
  const std::string suffix = sidesOf(pairOf(ref)) == kBothSides ? ownSide : "";
  std::vector<Callee> callees;
  std::ranges::copy_if(module.callees(ref.node), std::back_inserter(callees), [&](const Callee& callee) {
    return !isExcerpt() || options_.mayNameGraph({ref.side, callee.graph});
  });
  addList(page, "Calls" + suffix, callees.size(), [&](std::size_t i) {
    return PageItem{.lead = callees[i].role.str(), .text = {linkTo(GraphRef{ref.side, callees[i].graph})}};
  });
  for (const bool isControl : {false, true}) {
    const std::span<const Edge> inputs = isControl ? module.controlInputs(ref.node) : module.dataInputs(ref.node);
    addList(page, (isControl ? "Control inputs" : "Inputs") + suffix, inputs.size(),
            [&](std::size_t i) { return farEndOf(ref, inputs[i], true); });
    std::vector<EdgeId> outputs;
    std::ranges::copy_if(module.outputs(ref.node), std::back_inserter(outputs),
                         [&](EdgeId id) { return module.edge(id).isControl() == isControl; });
    addList(page, (isControl ? "Control users" : "Users") + suffix, outputs.size(),
            [&](std::size_t i) { return farEndOf(ref, module.edge(outputs[i]), false); });
  }
}

void PageBuilder::addRewrite(Page& page, NodeRef ref) const {
  const PatchRef at = patches_[ref.side][ref.node];
  if (at.rewrite == kNone) return;
  const Rewrite& rewrite = viewed_.diff->rewrites()[at.rewrite];
  page.lists.push_back({"Part of", {{.text = {{isExcerpt() ? rewrite.discreetTitle() : rewrite.title, kPlain, at}}}}});
  const std::vector<NodePair>& patch = rewrite.patches[at.patch];
  const NodePair pair = viewed_.pairOf(ref);
  if (options_.avoidsRepeats && patch.size() > kLargestPatchRepeated && patch.front() != pair) return;
  addNodes(page, pair[kAfter] != kNone ? "Made from" : "Became", sourcesOrSuccessorsOf(viewed_, ref, patch));
}

Provenance PageBuilder::provenanceShown(NodeRef ref) const {
  return (isExcerpt() ? discreetProvenanceOf : provenanceOf)(viewed_.module(ref.side), ref.node);
}

void PageBuilder::addOrigin(Page& page, NodeRef ref) const {
  const Node& node = viewed_.node(ref);
  PageList list{"Origin"};
  const Provenance provenance = provenanceShown(ref);
  for (const Provenance::Line& line : provenance.stack) {
    const bool isFirst = list.items.empty();
    const char* lead = !isFirst ? "from" : provenance.isBackward ? "gradient of" : "source";
    // The folders are rarely what tells it apart.
    const std::string file(withoutFolders(line.location));
    list.items.push_back({.lead = lead, .text = {{file, kPlain, SourceRef{line.location}}}});
    std::string remark = line.function.empty() ? "" : " " + line.function;
    if (isFirst && file != line.location)
      remark += " in " + line.location.substr(0, line.location.size() - file.size());
    if (isFirst && provenance.isBorrowed()) remark += ", borrowed from " + provenance.lender;
    if (!remark.empty()) list.items.back().text.push_back({remark, kFaint});
  }
  if (!node.name.view().starts_with(provenance.scope))
    list.items.push_back({.lead = "scope", .text = {{provenance.scope}}});
  // An embedded graph's lines are those of its own text.
  if (node.origin.line > 0 && !viewed_.module(ref.side).graph(node.graph).embedded) {
    const char* file = ref.side == kBefore ? " of the before file" : " of the after file";
    const std::string line = withCommas(node.origin.line) + (viewed_.isPair() ? file : " of the file");
    list.items.push_back({.lead = "line", .text = {{line}}});
  }
  if (!list.items.empty()) page.lists.push_back(std::move(list));
}

Page PageBuilder::nodePage(NodeRef ref) const {
  Page page{.title = {{viewed_.node(ref).name.str()}}, .subtitles = {statusOf(ref)}};
  const NodePair pair = pairOf(ref);
  const NodeRef before{kBefore, pair[kBefore]};
  const NodeRef after{kAfter, pair[kAfter]};
  if (sidesOf(pair) == kBothSides && viewed_.node(before).name != viewed_.node(after).name)
    page.title = {linkTo(before), {" → "}, linkTo(after)};
  // The whole stack comes last, which a long attribute can push out of sight.
  if (const Provenance provenance = provenanceShown(ref); !provenance.stack.empty())
    page.subtitles.push_back({{provenance.briefText(), kPlain, SourceRef{std::string(provenance.location())}}});
  addProperties(page, ref);
  addNeighbours(page, ref);
  addRewrite(page, ref);
  addOrigin(page, ref);
  return page;
}

}  // namespace opdiff
