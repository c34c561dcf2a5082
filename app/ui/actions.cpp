#include "app/ui/actions.h"

#include <QtWidgets/QMenuBar>
#include <QtWidgets/QMessageBox>

#include "app/ui/file_dialogs.h"
#include "app/ui/samples.h"

namespace opdiff {
namespace {

constexpr double kZoomStep = 1.4;

}  // namespace

Actions::Actions(Document& document, Viewer& viewer, QMenuBar* menuBar)
    : QObject(menuBar), document_(document), viewer_(viewer), window_(menuBar->window()) {
  addFileMenu(menuBar->addMenu(tr("&File")));
  addViewMenu(menuBar->addMenu(tr("&View")));
  addGoMenu(menuBar->addMenu(tr("&Go")));
  addDiffMenu(menuBar->addMenu(tr("&Diff")));
  addHelpMenu(menuBar->addMenu(tr("&Help")));
  connect(&viewer, &Viewer::stateChanged, this, &Actions::refresh);
  connect(&viewer, &Viewer::sceneChanged, this, &Actions::refresh);
  connect(&document.job(), &Job::progressed, this, &Actions::refresh, Qt::QueuedConnection);
  refresh();
}

QAction* Actions::add(QMenu* menu, Spec spec) {
  QAction* action = menu->addAction(spec.text);
  action->setObjectName(spec.text);
  action->setShortcuts(spec.keys);
  action->setCheckable(static_cast<bool>(spec.isChecked));
  if (!spec.keys.isEmpty())
    action->setToolTip(spec.text + " (" + spec.keys.front().toString(QKeySequence::NativeText) + ")");
  connect(action, &QAction::triggered, this, [this, run = spec.run] {
    run();
    refresh();
  });
  actions_.emplace_back(action, std::move(spec));
  return action;
}

void Actions::refresh() {
  for (const auto& [action, spec] : actions_) {
    action->setEnabled(!spec.isEnabled || spec.isEnabled());
    if (spec.isChecked) action->setChecked(spec.isChecked());
  }
}

const Box* Actions::selectedBox() const {
  return viewer_.isCurrent() && viewer_.selectedBox() != kNone ? &viewer_.scene()->view.boxes[viewer_.selectedBox()]
                                                               : nullptr;
}

Actions::Test Actions::hasScene() const {
  return [this] { return viewer_.scene() != nullptr; };
}

Actions::Test Actions::hasDiff() const {
  return [this] { return viewer_.contents().subject.diff != nullptr; };
}

void Actions::addFileMenu(QMenu* menu) {
  const Test isOpen = [this] { return !document_.contents().subject.isEmpty(); };
  open = add(menu, {tr("Open…"), {QKeySequence::Open}, [this] { askToOpen(document_, std::nullopt, window_); }});
  add(menu, {tr("Open as before…"), {tr("Ctrl+1")}, [this] { askToOpen(document_, kBefore, window_); }, isOpen});
  add(menu, {tr("Open as after…"), {tr("Ctrl+2")}, [this] { askToOpen(document_, kAfter, window_); }, isOpen});
  QMenu* sampleMenu = menu->addMenu(tr("Open a sample"));
  for (const Sample& sample : kSamples) {
    samples << add(sampleMenu, {sample.title, {}, [this, sample] { document_.open(sample.before, sample.after); }});
  }
  add(menu, {tr("Reload"), {tr("Ctrl+R"), tr("F5")}, [this] { document_.reload(); }, isOpen});
  menu->addSeparator();
  exportPicture = add(menu, {tr("Export…"), {tr("Ctrl+E")}, [this] { askToExport(viewer_, window_); }, hasScene()});
  menu->addSeparator();
  add(menu, {tr("Quit"), {tr("Ctrl+Q")}, [this] { window_->close(); }});
}

void Actions::addViewMenu(QMenu* menu) {
  const auto addCoverage = [&](const QString& text, const QString& key, Coverage coverage) {
    const auto choose = [this, coverage] {
      viewer_.edit([coverage](ViewState& state) {
        state.view = {.graphs = state.view.graphs,
                      .coverage = coverage,
                      .reveal = state.selectedNode,
                      .controlEdges = state.view.controlEdges};
      });
    };
    const auto isChosen = [this, coverage] {
      const ViewOptions& view = viewer_.state().view;
      return !viewer_.contents().subject.isEmpty() && !view.focus &&
             resolved(view.coverage, viewer_.contents().subject) == coverage;
    };
    return add(menu, {text, {key}, choose, hasScene(), isChosen});
  };
  showChanges = addCoverage(tr("Changes, with the rest folded"), tr("C"), Coverage::kChanges);
  showAll = addCoverage(tr("All nodes"), tr("A"), Coverage::kAll);
  menu->addSeparator();
  const auto isOverlay = [this] { return viewer_.state().arrangement == Arrangement::kOverlay; };
  const auto flipOverlay = [this, isOverlay] {
    viewer_.edit(
        [&](ViewState& state) { state.arrangement = isOverlay() ? Arrangement::kSideBySide : Arrangement::kOverlay; });
  };
  add(menu, {tr("Overlay both graphs"), {tr("O")}, flipOverlay, hasDiff(), isOverlay});
  controlEdges =
      add(menu, {tr("Control edges"),
                 {tr("E")},
                 [this] { viewer_.edit([](ViewState& state) { state.view.controlEdges = !state.view.controlEdges; }); },
                 hasScene(),
                 [this] { return viewer_.state().view.controlEdges; }});
  ports = add(menu, {tr("Port numbers"),
                     {tr("T")},
                     [this] { viewer_.edit([](ViewState& state) { state.showsPorts = !state.showsPorts; }); },
                     hasScene(),
                     [this] { return viewer_.state().showsPorts; }});
  QMenu* paletteMenu = menu->addMenu(tr("Palette"));
  for (const auto& [text, palette] : {std::pair{tr("Classic"), Palette::kClassic},
                                      {tr("Git"), Palette::kGit},
                                      {tr("Colour-blind"), Palette::kColorblind}}) {
    add(paletteMenu, {text,
                      {},
                      [this, palette] { viewer_.edit([&](ViewState& state) { state.palette = palette; }); },
                      {},
                      [this, palette] { return viewer_.state().palette == palette; }});
  }
  menu->addSeparator();
  addZoomActions(menu);
}

void Actions::addZoomActions(QMenu* menu) {
  Camera* camera = &viewer_.camera();
  add(menu, {tr("Zoom in"),
             {tr("+"), tr("="), QKeySequence::ZoomIn},
             [camera] { camera->zoomTo(camera->zoom() * kZoomStep); },
             hasScene()});
  add(menu, {tr("Zoom out"),
             {tr("-"), QKeySequence::ZoomOut},
             [camera] { camera->zoomTo(camera->zoom() / kZoomStep); },
             hasScene()});
  add(menu, {tr("Actual size"), {tr("1")}, [camera] { camera->zoomTo(1); }, hasScene()});
  fit = add(menu, {tr("Fit"), {tr("F"), tr("Ctrl+0")}, [camera] { camera->fit(); }, hasScene()});
}

void Actions::addGoMenu(QMenu* menu) {
  const Test hasChanges = [this] { return !viewer_.contents().changes.empty(); };
  nextChange = add(menu, {tr("Next change"), {tr("N"), tr("F8")}, [this] { viewer_.stepChange(1); }, hasChanges});
  previousChange =
      add(menu, {tr("Previous change"), {tr("P"), tr("Shift+F8")}, [this] { viewer_.stepChange(-1); }, hasChanges});
  back = add(menu, {tr("Back"),
                    {tr("Backspace"), tr("Alt+Left")},
                    [this] { viewer_.goBack(); },
                    [this] { return viewer_.canGoBack(); }});
  menu->addSeparator();
  addSelectionActions(menu);
}

void Actions::addSelectionActions(QMenu* menu) {
  const auto node = [this] { return viewer_.state().selectedNode; };
  const Test calls = [this, node] {
    return selectedBox() != nullptr && node() &&
           !viewer_.contents().subject.module(node()->side).callees(node()->node).empty();
  };
  const Test canToggle = [this, calls] {
    return calls() || (selectedBox() != nullptr && selectedBox()->kind == BoxKind::kFold);
  };
  const Test isInside = [this] {
    return selectedBox() != nullptr && (selectedBox()->unfoldedFrom != 0 || selectedBox()->level > 0);
  };
  forSelection = {
      add(menu, {tr("Enter the callee"),
                 {tr("Return")},
                 [this, node] { viewer_.enterCallee(viewer_.selectedBox(), node()->side); },
                 calls}),
      add(menu,
          {tr("Open or close in place"), {tr("Space")}, [this] { viewer_.toggle(viewer_.selectedBox()); }, canToggle}),
      add(menu, {tr("Close what holds it"),
                 {tr("Shift+Space")},
                 [this] { viewer_.closeAround(viewer_.selectedBox()); },
                 isInside}),
      add(menu, {tr("Focus on its neighbours"),
                 {tr("Z")},
                 [this] { viewer_.focusOnSelection(); },
                 [node] { return node().has_value(); }}),
  };
}

void Actions::addDiffMenu(QMenu* menu) {
  const Test isPair = [this] { return document_.contents().subject.isPair(); };
  swapSides = add(menu, {tr("Swap sides"), {tr("X")}, [this] { document_.swapSides(); }, isPair});
  const auto flipIdentity = [this] {
    DiffOptions options = document_.options();
    options.identity = !options.identity;
    document_.setOptions(options);
  };
  identity = add(
      menu, {tr("Identity check"), {tr("I")}, flipIdentity, isPair, [this] { return document_.options().identity; }});
  identity->setToolTip(tr("Compare only names, ops, types and devices, as tf_op_graph does (I)"));
}

void Actions::addHelpMenu(QMenu* menu) {
  const auto about = [this] {
    QMessageBox::about(
        window_, tr("About opdiff"),
        tr("<b>opdiff %1</b><p>Shows what changed between two machine-learning compiler graphs.</p>"
           "<p>Drag to pan and turn the wheel to zoom; with Shift the wheel scrolls. Double-click a call to "
           "enter it, or click its triangle to open it in place.</p>")
            .arg(OPDIFF_VERSION));
  };
  add(menu, {tr("About opdiff"), {QKeySequence::HelpContents}, about});
}

}  // namespace opdiff
