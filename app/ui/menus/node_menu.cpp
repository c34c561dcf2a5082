#include <QtWidgets/QMenu>

#include "app/state/view/view_edits.h"
#include "app/ui/menus/actions.h"
#include "core/graph/provenance.h"

namespace opdiff {
namespace {

// A trace goes as far as it can with about this many nodes, and can be grown from there.
constexpr std::size_t kNodesOfTrace = 250;

NodeRef selectedNode(const Viewer& viewer) { return *viewer.state().selection.node; }

const ViewBox* selectedBox(const Viewer& viewer) {
  return viewer.selectedBox() != kNone ? &viewer.scene()->view.boxes[viewer.selectedBox()] : nullptr;
}

void addOpeningActions(QMenu* menu, Workspace& workspace, Actions& actions) {
  Viewer& viewer = workspace.viewer;
  const auto calls = [&viewer] {
    const std::optional<NodeRef>& node = viewer.state().selection.node;
    return selectedBox(viewer) != nullptr && node && !viewer.viewed().module(node->side).callees(node->node).empty();
  };
  const auto canToggle = [&viewer, calls] {
    return calls() || (selectedBox(viewer) != nullptr && selectedBox(viewer)->kind == BoxKind::kFold);
  };
  const auto isInside = [&viewer] {
    const ViewBox* box = selectedBox(viewer);
    return box != nullptr && (box->unfoldedFrom != 0 || box->level > 0 || (box->isOpen && box->kind == BoxKind::kFold));
  };
  const auto enter = [&] { workspace.navigator.enterCallee(viewer.selectedBox(), selectedNode(viewer).side); };
  const auto toggle = [&] { workspace.boxes.toggle(viewer.selectedBox()); };
  const auto closeAround = [&] { workspace.boxes.closeAround(viewer.selectedBox()); };
  actions.add(menu, {"enter", tr("Enter the callee"), {"Return"}, enter, calls});
  actions.add(menu, {"toggle", tr("Open or close in place"), {"Space"}, toggle, canToggle});
  actions.add(menu, {"close-around", tr("Close what holds it"), {"Shift+Space"}, closeAround, isInside});
}

void addFocusActions(QMenu* menu, Workspace& workspace, Actions& actions) {
  Viewer& viewer = workspace.viewer;
  for (const auto& [id, text, key, direction] :
       {std::tuple{"focus", tr("Focus on its neighbours"), "Z", FocusDirection::kBothWays},
        {"trace-inputs", tr("Trace its inputs"), "Shift+Up", FocusDirection::kInputs},
        {"trace-users", tr("Trace its users"), "Shift+Down", FocusDirection::kUsers}}) {
    const auto focus = [&workspace, &viewer, direction] {
      const NodeRef node = selectedNode(viewer);
      const int radius = direction == FocusDirection::kBothWays
                             ? kUsualRadius
                             : radiusHolding(viewer.viewed().module(node.side), node.node, direction, kNodesOfTrace);
      workspace.navigator.navigate([&](ViewState& state) { focusOn(state, viewer.viewed(), node, direction, radius); });
    };
    actions.add(menu, {id, text, {key}, focus, actions.hasNode});
  }
  for (const auto& [id, text, key, step] :
       {std::tuple{"grow", tr("Grow the focus"), ".", 1}, {"shrink", tr("Shrink the focus"), ",", -1}}) {
    const auto canStep = [&viewer, step] {
      const ViewOptions& view = viewer.state().view;
      return view.focus && !view.pathEnd && view.radius + step >= 0;
    };
    const auto resize = actions.editing([step](ViewState& state) { state.view.radius += step; });
    actions.add(menu, {id, text, {key}, resize, canStep});
  }
  const auto leave = [&workspace, &viewer] {
    workspace.navigator.navigate([&](ViewState& state) {
      const NodeRef node = state.selection.node.value_or(*state.view.focus);
      state.view = state.view.movedTo(state.view.graphs);
      reveal(state, viewer.viewed(), node);
    });
  };
  const auto hasFocus = [&viewer] { return viewer.state().view.focus.has_value(); };
  actions.add(menu, {"leave-focus", tr("Leave the focus"), {"Shift+Z"}, leave, hasFocus});
}

void addMarkActions(QMenu* menu, Workspace& workspace, Actions& actions) {
  Viewer& viewer = workspace.viewer;
  const auto mark = actions.editing([](ViewState& state) { state.marked = state.selection.node; });
  const auto unmark = actions.editing([](ViewState& state) { state.marked.reset(); });
  actions.add(menu, {"mark", tr("Mark it, for a path or a pair"), {"M"}, mark, actions.hasNode});
  actions.add(menu, {"unmark", tr("Unmark"), {"Shift+M"}, unmark, [&] { return viewer.state().marked.has_value(); }});
  const auto paths = [&workspace, &viewer] {
    workspace.navigator.navigate([&](ViewState& state) {
      const absl::Status shown = showPaths(state, viewer.viewed(), *state.marked, *state.selection.node);
      if (!shown.ok()) workspace.messages.note(Messages::textOf(shown));
    });
  };
  const auto hasTwo = [&state = viewer.state()] {
    return state.marked && state.selection.node && state.marked != state.selection.node;
  };
  actions.add(menu, {"paths", tr("Paths between it and the marked node"), {"R"}, paths, hasTwo});
}

void addHidingActions(QMenu* menu, Viewer& viewer, Actions& actions) {
  const auto hide = actions.editing([&viewer](ViewState& state) {
    const Symbol op = viewer.viewed().node(*state.selection.node).op;
    state.view.hiddenOps.insert(op.str());
    // Hiding changes what the folds hold, and so their keys.
    if (viewer.isCurrent()) describeOpenBoxes(viewer.scene()->view, state.view);
    std::erase_if(state.view.openings,
                  [&](const Opening& opening) { return viewer.viewed().node(opening.node).op == op; });
    state.selection = {};
  });
  actions.add(menu, {"hide-op", tr("Hide its op"), {"H"}, hide, actions.hasNode});
  const auto show = actions.editing([&viewer](ViewState& state) {
    state.view.hiddenOps.clear();
    if (viewer.isCurrent()) describeOpenBoxes(viewer.scene()->view, state.view);
  });
  const auto hidesOps = [&viewer] { return !viewer.state().view.hiddenOps.empty(); };
  actions.add(menu, {"show-ops", tr("Show the hidden ops"), {"Shift+H"}, show, hidesOps});
}

}  // namespace

void fillNodeMenu(QMenu* menu, Workspace& workspace, Actions& actions) {
  Viewer& viewer = workspace.viewer;
  menu->setObjectName("node");
  addOpeningActions(menu, workspace, actions);
  menu->addSeparator();
  addFocusActions(menu, workspace, actions);
  menu->addSeparator();
  addMarkActions(menu, workspace, actions);
  menu->addSeparator();
  addHidingActions(menu, viewer, actions);
  menu->addSeparator();
  const auto location = [&viewer] {
    const std::optional<NodeRef>& node = viewer.state().selection.node;
    return node ? std::string(provenanceOf(viewer.viewed().module(node->side), node->node).location()) : std::string();
  };
  const auto open = [&workspace, location] { workspace.openLocation(location()); };
  const auto hasLocation = [location] { return !location().empty(); };
  actions.add(menu, {"edit-source", tr("Open its source in the editor"), {"Ctrl+Return"}, open, hasLocation});
  const auto find = [&workspace, location] {
    workspace.finder.setQuery(QString::fromStdString(std::string(withoutFolders(location()))));
  };
  actions.add(menu, {"find-line", tr("Find all that its source line became"), {"Ctrl+Shift+F"}, find, hasLocation});
}

}  // namespace opdiff
