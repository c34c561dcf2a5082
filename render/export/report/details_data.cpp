#include "render/export/report/details_data.h"

#include <array>
#include <ranges>

namespace opdiff::report {
namespace {

// By TextSpan::Style.
constexpr std::array kStyleWords{"", "faint", "strong", "italic", "break"};

PageOptions pageOptionsFor(const ReportNodes& nodes, const ReportGraphs& graphs) {
  PageOptions options{.avoidsRepeats = true};
  if (nodes.isExcerpt()) {
    options.mayNameNode = [&](NodeRef ref) { return nodes.holds(ref); };
    options.mayNameGraph = [&](GraphRef ref) { return graphs.indexOf(ref.side, ref.graph) != kNone; };
  }
  return options;
}

void writeTable(const PageTable& table, JsonWriter& json) {
  json.beginArray().value(printable(table.title)).value(!table.collapsedId.empty());
  json.array(table.rows, [&](const PageRow& row) {
    json.beginArray().value(printable(row.key)).array(row.values, [&](const MarkedValue& parts) {
      json.array(parts, [&](const std::string& part) { json.value(printable(part)); });
    });
    if (row.isChange || row.depth > 0) json.value(row.isChange).value(row.depth);
    json.end();
  });
  json.end();
}

}  // namespace

DetailsWriter::DetailsWriter(const ReportNodes& nodes, const ReportGraphs& graphs)
    : nodes_(nodes),
      viewed_(nodes.viewed()),
      graphs_(graphs),
      pages_(viewed_, nodes.patches(), pageOptionsFor(nodes, graphs)) {}

void DetailsWriter::write(const TextSpan& span, JsonWriter& json) const {
  std::optional<NodeRef> node;
  if (const auto* ref = std::get_if<NodeRef>(&span.target)) node = *ref;
  const auto* at = std::get_if<PatchRef>(&span.target);
  if (at != nullptr) node = latestOf(viewed_.diff->rewrites()[at->rewrite].patches[at->patch].front());
  const auto* graph = std::get_if<GraphRef>(&span.target);
  if (node && viewed_.node(*node).name.view() == span.text) {
    json.embed(nodes_.numberOf(*node));
  } else if (!node && graph == nullptr && span.style == TextSpan::Style::kPlain) {
    json.value(printable(span.text));
  } else {
    json.beginObject({{"text", printable(span.text)}});
    if (span.style != TextSpan::Style::kPlain) json.key("style").value(kStyleWords[static_cast<int>(span.style)]);
    if (node) json.key("node").embed(nodes_.numberOf(*node));
    if (at != nullptr) json.key("isInstance").value(true);
    if (graph != nullptr) json.key("graph").value(graphs_.indexOf(graph->side, graph->graph));
    json.end();
  }
}

Json DetailsWriter::jsonOf(const Page& page) const {
  JsonWriter json(JsonWriter::Layout::kCompact);
  const auto writeText = [&](const RichText& spans) {
    json.array(spans, [&](const TextSpan& any) { write(any, json); });
  };
  const auto writeItem = [&](const PageItem& item) {
    json.beginArray().value(printable(item.lead)).embed(nodes_.numberOf(item.node.value_or(NodeRef())));
    for (const TextSpan& span : item.text) write(span, json);
    json.end();
  };
  json.beginArray();
  writeText(page.title);
  json.array(page.subtitles, writeText);
  json.array(page.tables, [&](const PageTable& table) { writeTable(table, json); });
  json.array(page.lists, [&](const PageList& list) {
    json.beginArray().value(printable(list.title)).array(list.items, writeItem).end();
  });
  return json.end().take();
}

Json DetailsWriter::block(std::int64_t index) const {
  return array(nodes_.all().subspan(index * kNodesPerBlock) | std::views::take(kNodesPerBlock),
               [&](NodeRef node) { return detailsOf(node); });
}

Json DetailsWriter::instanceEndingIn(NodeRef ref) const {
  const PatchRef at = nodes_.patchOf(ref);
  if (at.rewrite == kNone) return {};
  const std::vector<NodePair>& patch = *nodes_.rewrites()[at.rewrite].patches[at.patch];
  if (latestOf(patch.front()) != ref) return {};
  std::vector<Json> members;
  for (const NodePair& pair : patch) {
    for (const Side side : kSides) members.push_back(nodes_.numberIfHeld({side, pair[side]}));
  }
  return array(members);
}

Json DetailsWriter::detailsOf(NodeRef ref) const {
  Page page = pages_.nodePage(ref);
  // The index has the name.
  if (page.title.size() == 1 && page.title.front().text == viewed_.node(ref).name.view()) page.title.clear();
  const auto callee = [&](const Callee& any) {
    const std::uint32_t graph = graphs_.indexOf(ref.side, any.graph);
    return graph == kNone ? Json() : number(graph);
  };
  const PatchRef at = nodes_.patchOf(ref);
  return object({{"page", jsonOf(page)},
                 {"instance", instanceEndingIn(ref)},
                 {"callees", arrayUnlessEmpty(viewed_.module(ref.side).callees(ref.node), callee)},
                 {"patch", at.rewrite == kNone ? Json() : array({number(at.rewrite), number(at.patch)})}});
}

}  // namespace opdiff::report
