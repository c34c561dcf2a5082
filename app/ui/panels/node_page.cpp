#include <QtCore/QStringList>
#include <ranges>

#include "app/ui/panels/inspector_pages.h"
#include "app/ui/text.h"
#include "core/view/inspect/node_facts.h"
#include "core/view/inspect/variable_change.h"

namespace opdiff {
namespace {

class NodePage {
 public:
  NodePage(Workspace& workspace, NodeRef ref, PageWriter& page)
      : workspace_(workspace),
        viewed_(workspace.viewer.viewed()),
        module_(viewed_.module(ref.side)),
        ref_(ref),
        pair_(viewed_.pairOf(ref)),
        page_(page) {}

  void write() {
    writeTitle();
    writeProperties();
    writeHistory();
    writeEdges();
    writeMakings();
    writeOrigin();
  }

 private:
  QString link(NodeRef node) { return linkTo(workspace_, node, page_); }
  QString withOp(NodeRef node) { return link(node) + "&nbsp; " + page_.faint(htmlText(viewed_.node(node).op.view())); }
  QString locationLink(const std::string& location) {
    // The folders are rarely what tells it apart.
    const std::string name = location.substr(location.rfind('/') + 1);
    return page_.link(htmlText(name), [&workspace = workspace_, location] { workspace.openLocation(location); });
  }

  void writeTitle() {
    const NodeRef before{kBefore, pair_[kBefore]};
    const NodeRef after{kAfter, pair_[kAfter]};
    const bool isRenamed = sidesOf(pair_) == kBothSides && viewed_.node(before).name != viewed_.node(after).name;
    page_.title(isRenamed ? link(before) + " → " + link(after) : htmlText(viewed_.node(ref_).name.view()));
    QStringList parts;
    if (const Diff* diff = viewed_.diff.get()) {
      constexpr std::array kWords{"Same", "Changed", "Removed", "Added"};
      parts << kWords[static_cast<int>(viewed_.status(ref_))];
      if (const std::string reason = reasonOfMatch(*diff, ref_); !reason.empty()) parts << htmlText(reason);
      if (const NodeId other = diff->counterpart(ref_.side, ref_.node); other != kNone) {
        parts << (ref_.side == kBefore ? "merged into " : "a copy of ") + link({otherSide(ref_.side), other});
      }
      if (const std::optional<VariableChange> change = variableChangeAt(viewed_, ref_))
        parts << "its variable " + link(change->variable) + " changed";
      if (const std::int64_t inside = viewed_.changesInside(ref_); inside > 0)
        parts << htmlText(counted(inside, "change") + " inside");
    }
    parts << "in " + htmlText(module_.graph(viewed_.node(ref_).graph).shownName().view());
    page_.paragraph(page_.faint(parts.join(" &nbsp;·&nbsp; ")));
  }

  void writeProperties() {
    const auto [shown, defaults, ignored] = rowsOfNode(viewed_, ref_);
    const auto differs = [](const DetailRow& row) { return row.values[kBefore] != row.values[kAfter]; };
    page_.table(shown, sidesOf(pair_), std::ranges::any_of(shown, differs));
    if (!defaults.empty() &&
        page_.unfolds("defaults", htmlText(counted(std::ssize(defaults), "attribute") + " at the default"))) {
      page_.table(defaults, sidesOf(pair_), false);
    }
    const std::string what = counted(std::ssize(ignored), viewed_.diff ? "ignored attribute" : "metadata attribute");
    if (!ignored.empty() && page_.unfolds("ignored", htmlText(what))) page_.table(ignored, sidesOf(pair_), false);
  }

  // A link to the node at the far end, marked if the other side lacks the edge.
  QString farEnd(const Edge& edge, NodeId node) {
    const bool isChanged =
        viewed_.diff && sidesOf(pair_) == kBothSides && viewed_.diff->isEdgeChanged(ref_.side, module_.idOf(edge));
    const std::string port = !edge.portName.empty() ? edge.portName.str()
                             : edge.port > 0        ? std::to_string(edge.port)
                                                    : "";
    return link({ref_.side, node}) + page_.faint(port.empty() ? "" : "&nbsp; port&nbsp;" + htmlText(port)) +
           page_.faint(!isChanged             ? ""
                       : ref_.side == kBefore ? "&nbsp; <i>edge&nbsp;removed</i>"
                                              : "&nbsp; <i>new&nbsp;edge</i>");
  }

  void writeEdges() {
    const QString suffix =
        sidesOf(pair_) != kBothSides ? "" : page_.faint(ref_.side == kBefore ? ", before" : ", after");
    const auto listInputs = [&](const QString& name, std::span<const Edge> edges) {
      page_.list(name + suffix, edges.size(), [&](std::size_t i) {
        return PageWriter::Entry(edges[i].isControl() ? "" : QString::number(edges[i].slot),
                                 farEnd(edges[i], edges[i].producer));
      });
    };
    const auto listUsers = [&](const QString& name, bool control) {
      std::vector<const Edge*> edges;
      for (const EdgeId id : module_.outputs(ref_.node)) {
        if (module_.edge(id).isControl() == control) edges.push_back(&module_.edge(id));
      }
      page_.list(name + suffix, edges.size(),
                 [&](std::size_t i) { return PageWriter::Entry({}, farEnd(*edges[i], edges[i]->consumer)); });
    };
    listInputs("Inputs", module_.dataInputs(ref_.node));
    listUsers("Users", false);
    listInputs("Control inputs", module_.controlInputs(ref_.node));
    listUsers("Control users", true);
    const std::span<const Callee> callees = module_.callees(ref_.node);
    page_.list("Calls" + suffix, callees.size(), [&](std::size_t i) {
      const Graph& graph = module_.graph(callees[i].graph);
      const std::vector<NodeId>& nodes = graph.roots.empty() ? graph.nodes : graph.roots;
      const QString name = htmlText(graph.shownName().view());
      return PageWriter::Entry(htmlText(callees[i].role.view()),
                               nodes.empty() ? name : linkTo(workspace_, {ref_.side, nodes.back()}, page_, name));
    });
  }

  // The other side's nodes in its patch, where the patch turns some nodes into others.
  void writeMakings() {
    const PatchRef at = workspace_.viewer.loaded().patches[ref_.side][ref_.node];
    if (at.rewrite == kNone) return;
    const Rewrite& rewrite = viewed_.diff->rewrites()[at.rewrite];
    page_.heading("Part of");
    page_.paragraph(
        page_.link(htmlText(rewrite.title), [&navigator = workspace_.navigator, at] { navigator.goTo(at); }));
    const std::vector<NodeRef> others = makingsOf(viewed_, ref_, rewrite.patches[at.patch]);
    page_.list(pair_[kAfter] != kNone ? "Made from" : "Became", others.size(),
               [&](std::size_t i) { return PageWriter::Entry({}, withOp(others[i])); });
  }

  void writeHistory() {
    Blame& blame = workspace_.blame;
    if (blame.job().isBusy()) {
      page_.heading("History");
      page_.paragraph(
          page_.faint(blame.job().percent() > 0 ? QString("Tracing, %1%…").arg(blame.job().percent()) : "Tracing…"));
    }
    if (!blame.history()) return;
    const NodeHistory& history = *blame.history();
    page_.list("History", history.events.size(), [&](std::size_t i) {
      const NodeEvent& event = history.events[i];
      const QString pass =
          page_.link(htmlText(blame.timeline().steps[event.step].title()), [&blame, event] { blame.goTo(event); });
      return PageWriter::Entry(htmlText(nameOf(event.kind)),
                               pass + (event.detail.empty() ? "" : "<br>" + page_.faint(htmlText(event.detail, 120))));
    });
    if (!history.skippedSteps.empty()) {
      page_.paragraph(
          page_.faint(htmlText(counted(std::ssize(history.skippedSteps), "damaged step") + " passed over")));
    }
    page_.list("Original ops", history.originalOps.size(), [&](std::size_t i) {
      const OriginalOp& op = history.originalOps[i];
      return PageWriter::Entry({}, page_.link(htmlText(op.name), [&blame, op] { blame.goTo(op); }) + "&nbsp; " +
                                       page_.faint(htmlText(op.op)) +
                                       (op.location.empty() ? "" : "&nbsp; " + locationLink(op.location)));
    });
  }

  void writeOrigin() {
    const Origin& origin = viewed_.node(ref_).origin;
    if (!origin.location.empty()) {
      page_.heading("Defined at");
      page_.paragraph(locationLink(origin.location.str()));
      if (origin.location.view().find('/') != std::string_view::npos)
        page_.paragraph(page_.faint(htmlText(origin.location.view())));
    }
  }

  Workspace& workspace_;
  const ViewedModules& viewed_;
  const Module& module_;
  NodeRef ref_;
  NodePair pair_;
  PageWriter& page_;
};

}  // namespace

void writeNodePage(Workspace& workspace, NodeRef node, PageWriter& page) { NodePage(workspace, node, page).write(); }

}  // namespace opdiff
