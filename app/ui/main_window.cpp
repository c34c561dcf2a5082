#include "app/ui/main_window.h"

#include <QtGui/QScreen>
#include <QtGui/QtEvents>
#include <QtWidgets/QStackedLayout>

#include "app/ui/drop_area.h"
#include "app/ui/graph_area.h"
#include "app/ui/message_bar.h"
#include "app/ui/panels/changes_panel.h"
#include "app/ui/panels/costs_panel.h"
#include "app/ui/panels/inspector.h"
#include "app/ui/panels/inspector_pages.h"
#include "app/ui/panels/op_counts_panel.h"
#include "app/ui/panels/passes_panel.h"
#include "app/ui/panels/scopes_panel.h"
#include "app/ui/panels/search_panel.h"
#include "app/ui/panels/tabbed_dock.h"
#include "app/ui/path_bar.h"
#include "app/ui/pointer_anchor.h"
#include "app/ui/summary_area.h"
#include "app/ui/text.h"
#include "app/ui/widget_makers.h"
#include "app/ui/window_parts.h"
#include "core/base/name_cutter.h"

namespace opdiff {
namespace {

constexpr QSize kUsualSize{1600, 1000};
// Leaves room for the frame.
constexpr double kShareOfScreen = 0.96;
// Room for two values side by side.
constexpr int kDetailsWidth = 284;
// Whatever its pages would like, so that the docks fit a small screen.
constexpr QSize kLeastCentre{320, 160};
// Of what saveState() stores: raise it when docks are renamed.
constexpr int kDocksVersion = 1;

QString titleOf(const ViewedModules& viewed) {
  if (viewed.isEmpty()) return "opdiff";
  // About what a title bar has room for.
  constexpr std::size_t kLongestName = 48;
  const NameCutter cutter{viewed.names[kBefore], viewed.names[kAfter]};
  const auto nameOn = [&](Side side) {
    return plainText(cutter.cut(viewed.names[side], viewed.isPair() ? kLongestName : 2 * kLongestName));
  };
  return nameOn(kBefore) + (viewed.isPair() ? " → " + nameOn(kAfter) : "") + " — opdiff";
}

}  // namespace

MainWindow::MainWindow(Workspace& workspace) : workspace_(workspace) {
  setWindowTitle("opdiff");
  setContextMenuPolicy(Qt::NoContextMenu);
  setAcceptDrops(true);
  const Settings& settings = workspace.preferences.settings();
  if (!restoreGeometry(settings.geometry)) resize(kUsualSize.boundedTo(screen()->availableSize() * kShareOfScreen));
  const auto* actions = new Actions(workspace, menuBar());
  addCentre(*actions);
  addToolBarTo(this, workspace, *actions);
  addStatusBarTo(this, workspace, *actions);
  addDocks(*actions);
  connect(&workspace, &Workspace::documentChanged, this,
          [this] { setWindowTitle(titleOf(workspace_.viewer.viewed())); });
}

void MainWindow::addCentre(const Actions& actions) {
  setCentralWidget(new QWidget(this));
  auto* dropArea = new DropArea(workspace_, centralWidget());
  dropArea->setMinimumSize(kLeastCentre);
  dropArea->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Ignored);
  auto* graphPage = new QWidget(dropArea);
  auto* graphArea = new GraphArea(workspace_, actions, graphPage);
  tightLayout(graphPage, {{new PathBar(workspace_, actions, graphPage)}, {graphArea, 1}});
  anchor_ = new PointerAnchor(workspace_.viewer, graphArea, this);
  auto* summary = new SummaryArea(workspace_, dropArea);
  auto* pages = new QStackedLayout(dropArea);
  pages->addWidget(makeWelcomePage(actions, dropArea));
  pages->addWidget(graphPage);
  pages->addWidget(summary);
  tightLayout(centralWidget(), {{makeModuleBar(workspace_, centralWidget())},
                                {dropArea, 1},
                                {new MessageBar(workspace_.messages, centralWidget())}});
  centralWidget()->setFocusProxy(graphArea);

  connect(&workspace_, &Workspace::viewChanged, this, [this, pages, graphArea, summary] {
    const Viewer& viewer = workspace_.viewer;
    const int wanted = viewer.viewed().isEmpty() ? 0 : viewer.showsSummary() ? 2 : 1;
    if (pages->currentIndex() == wanted) return;
    // A list or the search field that turned the page keeps the keys.
    const bool takesKeys = pages->currentIndex() == 0 || pages->currentWidget()->isAncestorOf(focusWidget());
    QWidget* focused = focusWidget();
    pages->setCurrentIndex(wanted);
    pages->activate();  // the camera needs the panes' size before it moves
    centralWidget()->setFocusProxy(viewer.showsSummary() ? static_cast<QWidget*>(summary) : graphArea);
    if (wanted != 0) (takesKeys || focused == nullptr ? centralWidget() : focused)->setFocus();
  });
}

TabbedDock* MainWindow::makeListsDock(const Actions& actions) {
  Workspace& all = workspace_;
  const auto isOfUse = [&all] {
    const LoadedGraphs& loaded = all.viewer.loaded();
    const bool needsScopes = loaded.opensOnSummary || all.viewer.state().view.coverage == Coverage::kMap;
    return loaded.viewed.isPair() || needsScopes || all.dump.isOpen() || !all.finder.query().isEmpty();
  };
  auto* lists = new TabbedDock("lists", all, isOfUse, this);
  auto* changes = new ChangesPanel(all, lists);
  auto* scopes = new ScopesPanel(all, lists);
  auto* search = new SearchPanel(all, lists);
  lists->addPage(tr("Changes"), changes, actions["page-changes"]);
  lists->addPage(tr("Scopes"), scopes, actions["page-scopes"]);
  lists->addPage(tr("Search"), search);
  const auto turnToFirst = [&all, lists, changes, scopes, search] {
    if (!all.finder.query().isEmpty()) return lists->turnTo(search);
    all.viewer.viewed().isPair() ? lists->turnTo(changes) : lists->turnTo(scopes);
  };
  connect(&all.finder, &Finder::queryChanged, lists, turnToFirst);
  connect(&all, &Workspace::documentChanged, lists, [&all, turnToFirst, wasPair = true]() mutable {
    if (std::exchange(wasPair, all.viewer.viewed().isPair()) != all.viewer.viewed().isPair()) turnToFirst();
  });
  connect(&all, &Workspace::changesWanted, lists, [&all, lists, changes] {
    if (all.viewer.viewed().isPair()) lists->bringUp(changes);
  });
  return lists;
}

void MainWindow::addDocks(const Actions& actions) {
  Workspace& all = workspace_;
  TabbedDock* lists = makeListsDock(actions);
  auto* passes = new TabbedDock("passes", all, [&all] { return all.dump.isOpen(); }, this);
  passes->addPage(tr("Passes"), new PassesPanel(all, actions, passes));
  auto* details = new TabbedDock("details", all, [&all] { return hasInspectorNews(all.viewer); }, this);
  details->setUsualWidth(kDetailsWidth);
  auto* inspector = new Inspector(all, details);
  details->addPage(tr("Inspector"), inspector, actions["page-inspector"]);
  connect(&all, &Workspace::inspectorWanted, details, [details, inspector] { details->bringUp(inspector); });
  details->addPage(tr("Source"), makeSourcePanel(all, details), actions["page-source"]);
  details->addPage(tr("Op counts"), new OpCountsPanel(all, details), actions["page-ops"]);
  // Where the summary has told the costs, the graph keeps the room until they are asked for.
  const auto areCostsOfUse = [&all] {
    const Viewer& viewer = all.viewer;
    return !viewer.viewed().isEmpty() && !viewer.showsSummary() && !viewer.loaded().opensOnSummary &&
           all.costing.areRecorded();
  };
  auto* costs = new TabbedDock("costs", all, areCostsOfUse, this);
  auto* costsPanel = new CostsPanel(all, costs);
  costs->addPage(tr("Costs"), costsPanel, actions["page-costs"]);
  connect(&all, &Workspace::costsWanted, costs, [costs, costsPanel] { costs->bringUp(costsPanel); });
  costs->addHeader(costsPanel->header());

  addDockWidget(Qt::BottomDockWidgetArea, costs);
  addDockWidget(Qt::LeftDockWidgetArea, lists);
  addDockWidget(Qt::LeftDockWidgetArea, passes);
  addDockWidget(Qt::RightDockWidgetArea, details);
  restoreState(all.preferences.settings().docks, kDocksVersion);
  // The two lists on the left need all of the height.
  setCorner(Qt::BottomLeftCorner, Qt::LeftDockWidgetArea);
  // Qt gives a dock that appears late only what the others can spare.
  const auto makeRoom = [this, lists, passes](bool isVisible) {
    // The verdict on two runs takes several lines.
    const bool hasVerdict = workspace_.dump.runs().size() == 2;
    if (isVisible && lists->isVisible() && passes->height() < (hasVerdict ? lists->height() : lists->height() * 2 / 3))
      resizeDocks({lists, passes}, {height() * 2 / 5, height() * 3 / 5}, Qt::Vertical);
  };
  connect(passes, &QDockWidget::visibilityChanged, this, makeRoom, Qt::QueuedConnection);
  for (TabbedDock* dock : {lists, passes, costs}) dock->followState();
  details->followState([this, details](bool isVisible) { anchor_->setVisible(details, isVisible); });
}

void MainWindow::dragEnterEvent(QDragEnterEvent* event) { acceptFiles(*event); }

// What lands on a panel or a bar.
void MainWindow::dropEvent(QDropEvent* event) {
  const Workspace::Paths files = acceptFiles(*event);
  files.size() == 1 ? workspace_.take(files.front(), std::nullopt) : workspace_.openUnordered(files);
}

void MainWindow::closeEvent(QCloseEvent* event) {
  if (workspace_.exportJob.isBusy()) {
    event->ignore();
    workspace_.messages.note(tr("The window will close once the export is done or cancelled."));
    connect(
        &workspace_.exportJob, &Job::progressed, this,
        [this] {
          if (!workspace_.exportJob.isBusy()) close();
        },
        Qt::QueuedConnection);
    return;
  }
  workspace_.preferences.edit([this](Settings& settings) {
    settings.geometry = saveGeometry();
    settings.docks = saveState(kDocksVersion);
  });
}

}  // namespace opdiff
