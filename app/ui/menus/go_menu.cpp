#include <QtWidgets/QMenu>

#include "app/state/summary_links.h"
#include "app/ui/menus/actions.h"

namespace opdiff {
namespace {

void addPassActions(QMenu* menu, const OpenDump& dump, PassSelector& passes, Navigator& navigator, Actions& actions) {
  for (const auto& [id, text, key, step] :
       {std::tuple{"next-pass", tr("Next pass"), "]", 1}, {"previous-pass", tr("Previous pass"), "[", -1}}) {
    const auto next = [&dump, &passes, step] {
      if (!dump.isOpen()) return std::optional<std::size_t>();
      // The whole compilation lies before its first pass, and after its last.
      const PassPosition& at = passes.position();
      const std::size_t from = !at.isWhole ? at.row : step > 0 ? 0 : passes.list().size();
      return passes.list().neighbour(from, step, passes.showsUnchangedRows());
    };
    const auto go = [&passes, next] { passes.chooseRow(*next()); };
    // Brackets take AltGr on many keyboards.
    actions.add(menu, {id, text, {key, step > 0 ? "Alt+Down" : "Alt+Up"}, go, [next] { return next().has_value(); }});
  }
  const PassPosition& at = passes.position();
  const auto flipBase = [&] {
    passes.choose({at.list, at.row, at.base && !at.isWhole ? std::nullopt : std::optional(at.row)});
  };
  const auto isOneRun = [&] { return dump.isOpen() && !passes.list().hasTwoRuns(); };
  const auto hasBase = [&] { return dump.isOpen() && at.base && !at.isWhole; };
  const auto isWhole = [&] { return dump.isOpen() && at.isWhole; };
  actions.add(menu, {"whole-compilation",
                     tr("The whole compilation"),
                     {"W"},
                     [&passes] { passes.chooseWhole(); },
                     isOneRun,
                     isWhole});
  const auto toParting = [&] { navigator.goToDivergence(); };
  const auto doPart = [&] { return dump.isOpen() && passes.list().outcome.divergence; };
  actions.add(menu, {"divergence", tr("Where the runs part"), {"Shift+W"}, toParting, doPart});
  actions.add(menu, {"base-pass", tr("Compare other passes with this one"), {"B"}, flipBase, isOneRun, hasBase});
  const auto flip = [&passes] { passes.setShowsUnchangedRows(!passes.showsUnchangedRows()); };
  const auto isOpen = [&dump] { return dump.isOpen(); };
  const auto showsAll = [&passes] { return passes.showsUnchangedRows(); };
  actions.add(menu, {"unchanged-passes", tr("List passes that changed nothing"), {"Q"}, flip, isOpen, showsAll});
}

// To the first patch of the rewrite after the selection's.
// From the summary, the first change is the one that it leads with.
void stepChange(Workspace& workspace, int step) {
  const std::shared_ptr<const ModelSummary> summary = workspace.overview.summary();
  const bool isOnSummary = workspace.viewer.showsSummary() && workspace.overview.isSummaryCurrent();
  if (step > 0 && isOnSummary && !summary->cards.empty()) return followLink(summary->cards.front().link, workspace);
  workspace.navigator.stepChange(step);
}

void stepRewrite(const Viewer& viewer, Navigator& navigator, int step) {
  const std::size_t count = viewer.viewed().diff->rewrites().size();
  const std::optional<NodeRef>& node = viewer.state().selection.node;
  const std::uint32_t current = node ? viewer.loaded().patches[node->side][node->node].rewrite : kNone;
  const std::size_t next = current == kNone ? (step > 0 ? 0 : count - 1) : (current + count + step) % count;
  navigator.goTo(PatchRef{static_cast<std::uint32_t>(next), 0});
}

}  // namespace

void fillGoMenu(QMenu* menu, Workspace& workspace, Actions& actions) {
  const Viewer& viewer = workspace.viewer;
  Navigator& navigator = workspace.navigator;
  const auto hasChanges = [&viewer] { return !viewer.loaded().changes.empty(); };
  const auto hasRewrites = [&viewer] { return viewer.viewed().diff && !viewer.viewed().diff->rewrites().empty(); };
  const auto toChange = [&](int step) { return [&workspace, step] { stepChange(workspace, step); }; };
  const auto toRewrite = [&](int step) {
    return [&viewer, &navigator, step] { stepRewrite(viewer, navigator, step); };
  };
  actions.add(menu, {"next-change", tr("Next change"), {"N", "F8"}, toChange(1), hasChanges});
  actions.add(menu, {"previous-change", tr("Previous change"), {"P", "Shift+F8"}, toChange(-1), hasChanges});
  actions.add(menu, {"next-rewrite", tr("Next rewrite"), {"Shift+N"}, toRewrite(1), hasRewrites});
  actions.add(menu, {"previous-rewrite", tr("Previous rewrite"), {"Shift+P"}, toRewrite(-1), hasRewrites});
  menu->addSeparator();
  for (const auto& [id, text, keys, direction] :
       {std::tuple{"back", tr("Back"), QStringList{"Alt+Left", "Backspace"}, History::kBack},
        {"forward", tr("Forward"), QStringList{"Alt+Right"}, History::kForward}}) {
    const auto canGo = [&workspace, direction] { return workspace.history.next(direction) != nullptr; };
    actions.add(menu, {id, text, keys, [&navigator, direction] { navigator.retrace(direction); }, canGo});
  }
  const std::vector<NodeRef>& path = viewer.state().callPath;
  const auto goUp = [&navigator, &path] { navigator.returnTo(path.size() - 1); };
  actions.add(menu, {"caller", tr("Up to the caller"), {"U"}, goUp, [&path] { return !path.empty(); }});
  actions.add(menu, {"choose-graph", tr("Choose a graph"), {"G"}, {}, actions.showsPanes});
  menu->addSeparator();
  addPassActions(menu, workspace.dump, workspace.passes, navigator, actions);
}

}  // namespace opdiff
