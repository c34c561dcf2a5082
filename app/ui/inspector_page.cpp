#include "app/ui/inspector_page.h"

#include <QtCore/QStringList>

#include "core/base/text.h"
#include "core/diff/pair_details.h"
#include "core/view/label.h"
#include "render/scene/legend.h"

namespace opdiff {
namespace {

constexpr std::size_t kLongestValue = 600;
constexpr std::size_t kMostListed = 60;

QString escaped(std::string_view text) {
  return QString::fromStdString(printable(shortened(text, kLongestValue))).toHtmlEscaped();
}

QString css(Color color) { return QString("#%1").arg(color & 0xffffff, 6, 16, QChar('0')); }

class PageWriter {
 public:
  PageWriter(const Subject& subject, const Theme& theme) : subject_(subject), theme_(theme) {}

  InspectorPage finish() && { return std::move(page_); }

  QString faint(const QString& html) const {
    return "<span style='color:" + css(theme_.faintText) + "'>" + html + "</span>";
  }

  QString link(NodeRef node, std::string_view text) {
    page_.links.push_back(node);
    return "<a style='text-decoration:none;color:" + css(theme_.accent) + "' href='#" +
           QString::number(page_.links.size() - 1) + "'>" + escaped(text) + "</a>";
  }
  QString link(NodeRef node) { return link(node, subject_.node(node).name.view()); }

  void title(const QString& html) {
    page_.html += "<p style='font-size:15px;font-weight:600;margin:0'>" + html + "</p>";
  }
  void heading(const QString& text) { page_.html += "<p style='font-weight:600;margin:14px 0 2px 0'>" + text + "</p>"; }
  void paragraph(const QString& html) { page_.html += "<p style='margin:4px 0 0 0'>" + html + "</p>"; }

  // Rows of a short lead and a text. `row(i)` is asked only for those that are shown.
  template <typename Row>
  void list(const QString& name, std::size_t count, Row row) {
    if (count == 0) return;
    heading(name);
    page_.html += "<table cellspacing='0' cellpadding='2'>";
    for (std::size_t i = 0; i < std::min(count, kMostListed); ++i) {
      const auto [lead, text] = row(i);
      page_.html += "<tr><td align='right' style='white-space:pre'>" + faint(lead) + " </td><td>" + text + "</td></tr>";
    }
    page_.html += "</table>";
    if (count > kMostListed) paragraph(faint(escaped("and " + withCommas(count - kMostListed) + " more")));
  }

  // One column for each of `sides`.
  void table(std::span<const DetailRow> rows, SideMask sides) {
    page_.html += "<table width='100%' cellspacing='2' cellpadding='3' style='margin-top:8px'>";
    if (sides == kBothSides) {
      page_.html += "<tr><td width='28%'></td><td width='36%'>" + faint("<b>Before</b>") + "</td><td width='36%'>" +
                    faint("<b>After</b>") + "</td></tr>";
    }
    for (const DetailRow& row : rows) {
      page_.html += "<tr><td width='28%'>" + faint(escaped(row.key));
      if (row.state == DetailState::kIgnored) page_.html += faint(" <i>(ignored)</i>");
      if (row.state == DetailState::kUnknown) page_.html += faint(" <i>(unknown)</i>");
      page_.html += "</td>";
      for (const Side side : kSides) {
        if (!includes(sides, side)) continue;
        const bool isMarked = row.state == DetailState::kDiffers && !row.values[side].empty();
        page_.html += "<td" + (isMarked ? " bgcolor='" + css(theme_[changedLook(side)].fill) + "'" : QString()) +
                      " style=\"font-family:'DejaVu Sans Mono',monospace;font-size:11px\">" +
                      escaped(row.values[side]) + "</td>";
      }
      page_.html += "</tr>";
    }
    page_.html += "</table>";
  }

 private:
  const Subject& subject_;
  const Theme& theme_;
  InspectorPage page_;
};

std::vector<DetailRow> detailsOf(const Subject& subject, NodeRef ref) {
  if (!subject.diff) return nodeDetails(subject.module(ref.side), ref.side, ref.node);
  std::vector<DetailRow> rows = pairDetails(*subject.diff, subject.pairOf(ref));
  // Wiring and whereabouts are not properties of the node itself, so only their differences are listed.
  for (const Change& change : subject.diff->changes(ref.side, ref.node)) {
    const bool isListed = change.kind <= ChangeKind::kDevice || change.kind == ChangeKind::kMetadata;
    if (!isListed)
      rows.push_back({std::string(nameOf(change.kind)) + " " + change.key, change.values, DetailState::kDiffers});
  }
  std::ranges::stable_partition(rows, [](const DetailRow& row) {
    return row.state == DetailState::kDiffers || row.key == "op" || row.key == "type";
  });
  return rows;
}

void addEdges(const Subject& subject, NodeRef ref, const QString& suffix, PageWriter& page) {
  const Module& module = subject.module(ref.side);
  const std::span<const Edge> inputs = module.inputs(ref.node);
  page.list("Inputs" + suffix, inputs.size(), [&](std::size_t i) {
    const Edge& edge = inputs[i];
    const QString port = !edge.portName.empty() ? ":" + escaped(edge.portName.view())
                         : edge.port > 0        ? ":" + QString::number(edge.port)
                                                : QString();
    return std::pair(edge.isControl() ? QString("control") : QString::number(edge.slot),
                     page.link({ref.side, edge.producer}) + page.faint(port));
  });
  const std::span<const EdgeId> outputs = module.outputs(ref.node);
  page.list("Users" + suffix, outputs.size(), [&](std::size_t i) {
    const Edge& edge = module.edge(outputs[i]);
    const QString port =
        edge.port == Edge::kUnknownPort ? escaped(edge.portName.view()) : "port " + QString::number(edge.port);
    return std::pair(edge.isControl() ? QString("control") : port, page.link({ref.side, edge.consumer}));
  });
  const std::span<const Callee> callees = module.callees(ref.node);
  page.list("Calls" + suffix, callees.size(), [&](std::size_t i) {
    const Graph& graph = module.graph(callees[i].graph);
    const std::vector<NodeId>& nodes = graph.results.empty() ? graph.nodes : graph.results;
    return std::pair(escaped(callees[i].role.view()), nodes.empty()
                                                          ? escaped(graph.name.view())
                                                          : page.link({ref.side, nodes.back()}, graph.name.view()));
  });
}

QString statusOf(const Subject& subject, NodeRef ref, PageWriter& page) {
  const Graph& graph = subject.module(ref.side).graph(subject.node(ref).graph);
  QStringList parts;
  if (subject.diff) {
    constexpr std::array kWords{"Same", "Changed", "Removed", "Added"};
    parts << kWords[static_cast<int>(subject.status(ref))];
    if (const std::string_view evidence = subject.diff->matchedBy(ref.side, ref.node); !evidence.empty())
      parts << "matched by " + escaped(evidence);
    if (const NodeId other = subject.diff->counterpart(ref.side, ref.node); other != kNone) {
      parts << (ref.side == kBefore ? "merged into " : "a copy of ") + page.link({otherSide(ref.side), other});
    }
    if (const std::int64_t inside = subject.changesInside(ref); inside > 0)
      parts << escaped(counted(inside, "change") + " inside");
  }
  parts << "in " + escaped(graph.name.view());
  return page.faint(parts.join(" &nbsp;·&nbsp; "));
}

}  // namespace

InspectorPage nodePage(const Subject& subject, NodeRef ref, const Theme& theme) {
  PageWriter page(subject, theme);
  const Node& node = subject.node(ref);
  const NodePair pair = subject.pairOf(ref);
  const bool isRenamed = sidesOf(pair) == kBothSides &&
                         subject.node({kBefore, pair[kBefore]}).name != subject.node({kAfter, pair[kAfter]}).name;
  page.title(isRenamed ? page.link({kBefore, pair[kBefore]}) + " → " + page.link({kAfter, pair[kAfter]})
                       : escaped(node.name.view()));
  page.paragraph(statusOf(subject, ref, page));
  page.table(detailsOf(subject, ref), sidesOf(pair));
  addEdges(subject, ref, sidesOf(pair) != kBothSides ? "" : ref.side == kBefore ? ", before" : ", after", page);
  if (!node.origin.location.empty() || node.origin.line > 0) page.heading("Defined at");
  if (!node.origin.location.empty()) page.paragraph(escaped(node.origin.location.view()));
  if (node.origin.line > 0)
    page.paragraph(page.faint(escaped(subject.names[ref.side] + ", line " + std::to_string(node.origin.line))));
  return std::move(page).finish();
}

InspectorPage foldPage(const View& view, const Box& box, const Theme& theme) {
  PageWriter page(view.subject, theme);
  const Fold& fold = view.folds[box.fold];
  page.title(escaped(fold.title));
  page.paragraph(page.faint("Folded. Double-click it, or press Space, to open it."));
  std::vector<DetailRow> rows{{"nodes", {withCommas(box.holds[kBefore]), withCommas(box.holds[kAfter])}}};
  if (view.subject.diff)
    rows.push_back({"changes", {withCommas(fold.changes[kBefore]), withCommas(fold.changes[kAfter])}});
  page.table(rows, box.sides);
  const auto listTallies = [&](const QString& name, const std::vector<Fold::Tally>& tallies) {
    page.list(name, tallies.size(), [&](std::size_t i) {
      return std::pair(escaped(withCommas(tallies[i].count) + " ×"), escaped(tallies[i].title));
    });
  };
  listTallies("Commonest rewrites", fold.rewrites);
  listTallies("Commonest ops", fold.ops[latestSide(box.sides)]);
  return std::move(page).finish();
}

InspectorPage overviewPage(const Subject& subject, const Theme& theme) {
  PageWriter page(subject, theme);
  if (const Diff* diff = subject.diff.get()) {
    page.title(escaped(verdictLine(*diff)));
    const std::span<const Rewrite> rewrites = diff->rewrites();
    page.list("Rewrites", rewrites.size(), [&](std::size_t i) {
      return std::pair(escaped(withCommas(std::ssize(rewrites[i].patches)) + " ×"),
                       page.link(latestOf(rewrites[i].patches.front().front()), rewrites[i].title));
    });
    std::vector<DetailRow> rows;
    for (const GraphChange& change : diff->graphChanges().first(std::min(diff->graphChanges().size(), kMostListed))) {
      rows.push_back({change.change.key, change.change.values, DetailState::kDiffers});
    }
    if (!rows.empty()) page.heading("Graph properties");
    if (!rows.empty()) page.table(rows, kBothSides);
    if (diff->uncompared() > 0)
      page.paragraph(page.faint(escaped(counted(diff->uncompared(), "value") + " could not be compared.")));
  }
  for (const Side side : kSides) {
    if (!subject.modules[side]) continue;
    const Module& module = subject.module(side);
    page.heading(escaped(subject.names[side]));
    const auto written = std::ranges::count(module.nodes(), false, &Node::synthetic);
    page.paragraph(page.faint(escaped(std::string(module.format()) + ", " + counted(written, "node") + " in " +
                                      counted(std::ssize(module.graphs()), "graph"))));
  }
  page.heading({});
  page.paragraph(page.faint(subject.diff
                                ? "Click a node to compare it with its partner, or press N for the next change."
                                : "Click a node for its details."));
  return std::move(page).finish();
}

}  // namespace opdiff
