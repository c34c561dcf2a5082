#include <QtWidgets/QMenu>

#include "app/ui/menus/actions.h"

namespace opdiff {
namespace {

void addPassActions(QMenu* menu, Passes& passes, Actions& actions) {
  for (const auto& [id, text, key, step] :
       {std::tuple{"next-pass", tr("Next pass"), "]", 1}, {"previous-pass", tr("Previous pass"), "[", -1}}) {
    // Brackets take AltGr on many keyboards.
    actions.add(menu, {id,
                       text,
                       {key, step > 0 ? "Alt+Down" : "Alt+Up"},
                       [&passes, step] { passes.chooseRow(passes.neighbour(step)); },
                       [&passes, step] { return passes.neighbour(step) != kNoStep; }});
  }
  actions.add(menu, {"base-pass",
                     tr("Compare other passes with this one"),
                     {"B"},
                     [&passes] { passes.setBase(passes.base() ? std::nullopt : std::optional(passes.row())); },
                     [&passes] { return passes.isOpen() && !passes.list().hasTwoRuns(); },
                     [&passes] { return passes.isOpen() && passes.base(); }});
  actions.add(menu, {"quiet-passes",
                     tr("List passes that changed nothing"),
                     {"Q"},
                     [&passes] { passes.setShowsQuietRows(!passes.showsQuietRows()); },
                     [&passes] { return passes.isOpen(); },
                     [&passes] { return passes.showsQuietRows(); }});
}

// To the first patch of the rewrite after the selection's.
void stepRewrite(Viewer& viewer, int step) {
  const std::size_t count = viewer.viewed().diff->rewrites().size();
  const std::optional<NodeRef>& node = viewer.state().selection.node;
  const std::uint32_t current = node ? viewer.contents().patches[node->side][node->node].rewrite : kNone;
  const std::size_t next = current == kNone ? (step > 0 ? 0 : count - 1) : (current + count + step) % count;
  viewer.goTo(PatchRef{static_cast<std::uint32_t>(next), 0});
}

}  // namespace

void fillGoMenu(QMenu* menu, Workspace& workspace, Actions& actions) {
  Viewer& viewer = workspace.viewer;
  const auto hasChanges = [&viewer] { return !viewer.contents().changes.empty(); };
  const auto hasRewrites = [&viewer] { return viewer.viewed().diff && !viewer.viewed().diff->rewrites().empty(); };
  actions.add(menu, {"next-change", tr("Next change"), {"N", "F8"}, [&viewer] { viewer.stepChange(1); }, hasChanges});
  actions.add(
      menu,
      {"previous-change", tr("Previous change"), {"P", "Shift+F8"}, [&viewer] { viewer.stepChange(-1); }, hasChanges});
  actions.add(menu,
              {"next-rewrite", tr("Next rewrite"), {"Shift+N"}, [&viewer] { stepRewrite(viewer, 1); }, hasRewrites});
  actions.add(
      menu,
      {"previous-rewrite", tr("Previous rewrite"), {"Shift+P"}, [&viewer] { stepRewrite(viewer, -1); }, hasRewrites});
  menu->addSeparator();
  actions.add(menu, {"back",
                     tr("Back"),
                     {"Alt+Left", "Backspace"},
                     [&viewer] { viewer.goBack(); },
                     [&viewer] { return viewer.canGoBack(); }});
  actions.add(menu, {"forward",
                     tr("Forward"),
                     {"Alt+Right"},
                     [&viewer] { viewer.goForward(); },
                     [&viewer] { return viewer.canGoForward(); }});
  actions.add(menu, {"caller",
                     tr("Up to the caller"),
                     {"U"},
                     [&viewer] { viewer.returnTo(viewer.state().callPath.size() - 1); },
                     [&viewer] { return !viewer.state().callPath.empty(); }});
  actions.add(menu, {"choose-graph", tr("Choose a graph"), {"G"}, {}, actions.isOpen()});
  menu->addSeparator();
  addPassActions(menu, workspace.passes, actions);
}

}  // namespace opdiff
