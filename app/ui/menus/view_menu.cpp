#include <QtWidgets/QMenu>

#include "app/ui/menus/actions.h"
#include "app/ui/text.h"

namespace opdiff {
namespace {

constexpr double kZoomStep = 1.4;

void addViewActions(QMenu* menu, Workspace& workspace, Actions& actions) {
  for (const auto& [id, text, key, coverage] :
       {std::tuple{"summary", tr("Summary"), "Y", Coverage::kSummary},
        {"map", tr("Map"), "L", Coverage::kMap},
        {"changes", tr("Changes, with the rest folded"), "C", Coverage::kChanges},
        {"all", tr("All nodes"), "A", Coverage::kAll}}) {
    const auto isChosen = [&viewer = workspace.viewer, coverage] {
      const ViewOptions& view = viewer.state().view;
      if (viewer.viewed().isEmpty() || view.focus || view.isolation) return false;
      return (view.coverage == Coverage::kAuto ? resolved(view.coverage, viewer.viewed()) : view.coverage) == coverage;
    };
    actions.add(menu,
                {id, text, {key}, [&workspace, coverage] { workspace.showView(coverage); }, actions.isOpen, isChosen});
  }
}

void addPictureActions(QMenu* menu, Viewer& viewer, Actions& actions) {
  for (const auto& [id, text, key, arrangement] :
       {std::tuple{"two-panes", tr("Two panes, as they fit best"), "S", Arrangement::kAuto},
        {"side-by-side", tr("Side by side"), "Shift+S", Arrangement::kSideBySide},
        {"stacked", tr("Stacked"), "K", Arrangement::kStacked},
        {"overlay", tr("Overlay"), "O", Arrangement::kOverlay}}) {
    const auto choose = actions.editing([arrangement](ViewState& state) { state.arrangement = arrangement; });
    const auto isChosen = [&, arrangement] {
      return viewer.viewed().diff && viewer.state().arrangement == arrangement;
    };
    actions.add(menu, {id, text, {key}, choose, actions.hasDiff, isChosen});
  }
  menu->addSeparator();
  const auto flipControl = actions.editing([](ViewState& state) { state.view.controlEdges ^= true; });
  const auto showsControl = [&viewer] { return viewer.state().view.controlEdges; };
  actions.add(menu, {"control-edges", tr("Control edges"), {"E"}, flipControl, actions.hasScene, showsControl});
  const auto flipPorts = actions.editing([](ViewState& state) { state.showsPorts ^= true; });
  const auto showsPorts = [&viewer] { return viewer.state().showsPorts; };
  actions.add(menu, {"ports", tr("Port numbers"), {"T"}, flipPorts, actions.hasScene, showsPorts});
  const auto flipShapes = actions.editing([](ViewState& state) { state.view.edgeShapes ^= true; });
  const auto showsShapes = [&viewer] { return viewer.state().view.edgeShapes; };
  actions.add(menu, {"edge-shapes", tr("Shapes on edges"), {"V, S"}, flipShapes, actions.hasScene, showsShapes});
}

void addColoringActions(QMenu* menu, Viewer& viewer, Actions& actions) {
  const auto isSingle = [&viewer] { return viewer.scene() != nullptr && !viewer.viewed().isPair(); };
  for (const auto& [id, text, brief, key, coloring] :
       {std::tuple{"color-kind", tr("Colour by kind of op"), tr("Kind"), "V, K", Coloring::kKind},
        {"color-device", tr("Colour by device"), tr("Device"), "V, D", Coloring::kDevice},
        {"color-none", tr("No colours"), tr("Plain"), "V, P", Coloring::kPlain}}) {
    const auto choose = actions.editing([coloring](ViewState& state) {
      state.view.coloring = coloring;
      if (coloring != Coloring::kPlain) state.view.tint.reset();
    });
    const auto isChosen = [&view = viewer.state().view, coloring] {
      return (view.tint ? Coloring::kPlain : view.coloring) == coloring;
    };
    actions.add(menu, {id, text, {key}, choose, isSingle, isChosen})->setIconText(brief);
  }
  menu->addSeparator();
}

void addTintActions(QMenu* menu, Workspace& workspace, Actions& actions) {
  // By Metric.
  constexpr std::array<const char*, kMetrics.size()> kKeys{"V, M", "V, F", "V, C", "V, T", "V, B", "V, X", "V, R"};
  const auto tint = [&workspace] { return workspace.viewer.state().view.tint; };
  actions.add(menu, {"tint-none",
                     tr("No tint"),
                     {"V, N"},
                     [&workspace] { workspace.tintBy(std::nullopt); },
                     actions.hasScene,
                     [tint] { return !tint(); }});
  for (const Metric metric : kMetrics) {
    const auto isGiven = [&costing = workspace.costing, metric] {
      const auto gives = [&](const auto& costs) { return costs && std::ranges::count(costs->metrics, metric) > 0; };
      return gives(costing.shown()) || gives(costing.study());
    };
    actions.add(menu, {"tint-" + plainText(nameOf(metric)),
                       tr("Tint by %1").arg(plainText(titleOf(metric))),
                       {kKeys[static_cast<std::size_t>(metric)]},
                       [&workspace, metric] { workspace.tintBy(metric); },
                       isGiven,
                       [tint, metric] { return tint() == metric; }});
  }
}

void addZoomActions(QMenu* menu, Camera& camera, Actions& actions) {
  const auto zoomBy = [&camera](double factor) { return [&camera, factor] { camera.zoomTo(camera.zoom() * factor); }; };
  actions.add(menu, {"zoom-in", tr("Zoom in"), {"+", "=", "Ctrl++"}, zoomBy(kZoomStep), actions.showsScene});
  actions.add(menu, {"zoom-out", tr("Zoom out"), {"-", "Ctrl+-"}, zoomBy(1 / kZoomStep), actions.showsScene});
  actions.add(menu, {"actual-size", tr("Actual size"), {"1"}, [&camera] { camera.zoomTo(1); }, actions.showsScene});
  actions.add(menu, {"fit", tr("Fit"), {"F", "Ctrl+0"}, [&camera] { camera.fit(); }, actions.showsScene});
}

void addPanelActions(QMenu* menu, Workspace& workspace, Actions& actions) {
  Preferences& preferences = workspace.preferences;
  for (const auto& [panel, text, key] : {std::tuple{"lists", tr("Changes, scopes and search"), "Ctrl+B"},
                                         {"passes", tr("Passes"), "Ctrl+J"},
                                         {"details", tr("Details"), "Ctrl+D"},
                                         {"costs", tr("Costs"), "Ctrl+Shift+D"}}) {
    const auto isShown = [&preferences, panel] { return !preferences.settings().hiddenPanels.contains(panel); };
    const auto flip = [&preferences, panel, isShown] {
      preferences.edit([panel, hides = isShown()](Settings& settings) {
        settings.hiddenPanels.removeAll(panel);
        if (hides) settings.hiddenPanels << panel;
      });
    };
    actions.add(menu, {QString("panel-") + panel, text, {key}, flip, {}, isShown});
  }
  const auto showsMinimap = [&preferences] { return preferences.settings().showsMinimap; };
  const auto flipMinimap = [&preferences, showsMinimap] {
    preferences.edit([wanted = !showsMinimap()](Settings& settings) { settings.showsMinimap = wanted; });
  };
  actions.add(menu, {"minimap", tr("Minimap"), {"Ctrl+M"}, flipMinimap, {}, showsMinimap});
  menu->addSeparator();
  actions.add(menu, {"page-changes", tr("Show the changes"), {"Ctrl+Y"}, {}, actions.hasDiff});
  actions.add(menu, {"page-scopes", tr("Show the scopes"), {"Ctrl+Shift+Y"}, {}, actions.isOpen});
  actions.add(menu, {"page-inspector", tr("Show the inspector"), {"Ctrl+I"}, {}, actions.isOpen});
  actions.add(menu, {"page-source", tr("Show the source"), {"Ctrl+U"}, {}, actions.isOpen});
  actions.add(
      menu,
      {"page-costs", tr("Show the costs"), {"Ctrl+Shift+K"}, [&workspace] { workspace.showCosts(); }, actions.isOpen});
  actions.add(menu, {"page-ops", tr("Show the op counts"), {"Ctrl+K"}, {}, actions.isOpen});
}

void addColorActions(QMenu* menu, Preferences& preferences, Actions& actions) {
  for (const auto& [id, text, key, scheme] :
       {std::tuple{"theme-system", tr("Light or dark as the desktop is"), "Ctrl+T, S", ColorScheme::kSystem},
        {"theme-light", tr("Light"), "Ctrl+T, L", ColorScheme::kLight},
        {"theme-dark", tr("Dark"), "Ctrl+T, D", ColorScheme::kDark}}) {
    const auto choose = [&, scheme] { preferences.edit([&](Settings& settings) { settings.scheme = scheme; }); };
    actions.add(menu, {id, text, {key}, choose, {}, [&, scheme] { return preferences.settings().scheme == scheme; }});
  }
  menu->addSeparator();
  for (const auto& [id, text, key, palette] :
       {std::tuple{"palette-classic", tr("Classic palette"), "Ctrl+T, C", Palette::kClassic},
        {"palette-git", tr("Git palette"), "Ctrl+T, G", Palette::kGit},
        {"palette-colorblind", tr("Colour-blind palette"), "Ctrl+T, B", Palette::kColorblind}}) {
    const auto choose = [&preferences, palette] {
      preferences.overridePalette(std::nullopt);
      preferences.edit([&](Settings& settings) { settings.palette = palette; });
    };
    actions.add(menu,
                {id, text, {key}, choose, {}, [&preferences, palette] { return preferences.palette() == palette; }});
  }
}

}  // namespace

void fillViewMenu(QMenu* menu, Workspace& workspace, Actions& actions) {
  addViewActions(menu, workspace, actions);
  menu->addSeparator();
  addPictureActions(menu, workspace.viewer, actions);
  addTintActions(menu->addMenu(tr("Tint")), workspace, actions);
  menu->addSeparator();
  addZoomActions(menu, workspace.viewer.camera(), actions);
  menu->addSeparator();
  addPanelActions(menu->addMenu(tr("Panels")), workspace, actions);
  QMenu* colors = menu->addMenu(tr("Colours"));
  addColoringActions(colors, workspace.viewer, actions);
  addColorActions(colors, workspace.preferences, actions);
}

}  // namespace opdiff
