#include <QtGui/QPainter>
#include <QtWidgets/QLabel>
#include <QtWidgets/QProgressBar>
#include <QtWidgets/QPushButton>
#include <QtWidgets/QStatusBar>
#include <QtWidgets/QToolButton>
#include <array>

#include "app/ui/text.h"
#include "app/ui/widget_makers.h"
#include "app/ui/window_parts.h"
#include "render/scene/draw_box.h"
#include "render/scene/legend.h"
#include "render/scene/painter_canvas.h"

namespace opdiff {
namespace {

// Takes as many lines as its entries need.
class LegendWidget : public QWidget {
 public:
  LegendWidget(Workspace& workspace, QWidget* parent) : QWidget(parent), workspace_(workspace) {
    setObjectName("legend");
    fitHeight();
  }

  void setEntries(std::vector<LegendEntry> entries) {
    entries_ = std::move(entries);
    QStringList texts;
    for (const LegendEntry& entry : entries_) texts << QString::fromStdString(entry.text);
    setAccessibleDescription(texts.join("; "));
    fitHeight();
    update();
  }

  void fitHeight() {
    // The progress bar borrows room for a moment, and another line for that would make the picture jump.
    if (std::ranges::any_of(workspace_.jobs(), &Job::isBusy) && minimumHeight() > 0) return;
    setFixedHeight(static_cast<int>(std::max(kLegendLineHeight, drawLegend(entries_, room(), {}, nullptr))) + 3);
  }

 protected:
  void resizeEvent(QResizeEvent* /*event*/) override { fitHeight(); }

  void paintEvent(QPaintEvent* /*event*/) override {
    QPainter painter(this);
    PainterCanvas canvas(painter);
    canvas.setOrigin({10.5, 2});
    drawLegend(entries_, room(), workspace_.preferences.theme(), &canvas);
  }

 private:
  double room() const { return width() - 12; }

  Workspace& workspace_;
  std::vector<LegendEntry> entries_;
};

// Its colours for a changed node before and after, and for a removed and an added one.
QIcon iconOfPalette(const Theme& theme, QSize size, double ratio) {
  QPixmap pixmap(size * ratio);
  pixmap.setDevicePixelRatio(ratio);
  pixmap.fill(Qt::transparent);
  QPainter painter(&pixmap);
  PainterCanvas canvas(painter);
  const Point cell{size.width() / 2.0, size.height() / 2.0};
  for (const auto& [column, row, colorRole] : {std::tuple{0, 0, ColorRole::kChangedBefore},
                                               {1, 0, ColorRole::kChangedAfter},
                                               {0, 1, ColorRole::kRemoved},
                                               {1, 1, ColorRole::kAdded}}) {
    const Shade& shade = theme[colorRole];
    canvas.box({column * cell.x, row * cell.y, cell.x - 1, cell.y - 1}, 2, {mixed(shade.fill, shade.outline, 55)});
  }
  painter.end();
  return pixmap;
}

// A button for each action whose id starts with `prefix`.
QWidget* addChoices(QStatusBar* status, const Actions& actions, const QString& prefix) {
  auto* row = new QWidget(status);
  QBoxLayout* layout = tightLayout(row, {}, QBoxLayout::LeftToRight);
  for (QAction* action : actions.startingWith(prefix)) {
    auto* button = new QToolButton(row);
    button->setAccessibleName(action->text());
    button->setDefaultAction(action);
    button->setFocusPolicy(Qt::TabFocus);
    button->setAutoRaise(true);
    button->setStyleSheet("padding: 2px 5px; margin: 0 1px");
    layout->addWidget(button);
  }
  status->addPermanentWidget(row);
  return row;
}

// A diff has the palettes, and a single graph what its colours tell.
void addColorChoices(QStatusBar* status, Workspace& workspace, const Actions& actions) {
  QWidget* palettes = addChoices(status, actions, "palette-");
  QWidget* colorings = addChoices(status, actions, "color-");
  const auto followScene = [=, &viewer = workspace.viewer] {
    palettes->setVisible(viewer.scene() != nullptr && viewer.scene()->view.viewed.diff != nullptr);
    colorings->setVisible(viewer.scene() != nullptr && !viewer.scene()->view.viewed.isPair() && !viewer.showsSummary());
  };
  const auto followScheme = [status, &actions, &preferences = workspace.preferences] {
    for (std::size_t i = 0; i < kPaletteWords.size(); ++i) {
      const Theme theme = themeFor(static_cast<Palette>(i), preferences.theme().isDark);
      actions[QString("palette-") + kPaletteWords[i]]->setIcon(
          iconOfPalette(theme, {16, 16}, status->devicePixelRatio()));
    }
  };
  followScene();
  followScheme();
  QObject::connect(&workspace, &Workspace::sceneChanged, status, followScene);
  QObject::connect(&workspace.preferences, &Preferences::changed, status, followScheme);
}

std::vector<LegendEntry> legendOnShow(const Viewer& viewer) {
  if (!viewer.scene() || (viewer.showsSummary() && !viewer.viewed().diff)) return {};
  std::vector<LegendEntry> entries = legendOf(*viewer.scene(), viewer.state().showsPorts);
  // Of the scene that it hides, the summary has only a diff's colours.
  if (viewer.showsSummary())
    std::erase_if(entries, [](const LegendEntry& entry) { return entry.mark != LegendEntry::Mark::kSwatch; });
  return entries;
}

void addLegend(QStatusBar* status, Workspace& workspace) {
  Viewer& viewer = workspace.viewer;
  auto* legend = new LegendWidget(workspace, status);
  status->addPermanentWidget(legend, 1);
  const auto refresh = [legend, &viewer] {
    legend->setEntries(legendOnShow(viewer));
    QStringList withheld;
    if (const Diff* diff = viewer.scene() ? viewer.scene()->view.viewed.diff.get() : nullptr) {
      for (const Withheld& any : diff->withheld())
        withheld << tr("Withheld: %1").arg(QString::fromStdString(withheldText(any)));
    }
    legend->setToolTip(toolTipText(withheld.join('\n')));
  };
  QObject::connect(&workspace, &Workspace::sceneChanged, status, refresh);
  // Listing the legend looks at every box, which is too slow for each click.
  QObject::connect(&workspace, &Workspace::viewChanged, status, [refresh, &viewer, showedPorts = true]() mutable {
    if (std::exchange(showedPorts, viewer.state().showsPorts) != viewer.state().showsPorts) refresh();
  });
  QObject::connect(&workspace.preferences, &Preferences::changed, legend, qOverload<>(&QWidget::update));
  // Queued, so that the progress bar has given its room back.
  for (const Job* job : workspace.jobs())
    QObject::connect(job, &Job::progressed, legend, &LegendWidget::fitHeight, Qt::QueuedConnection);
}

void addProgress(QStatusBar* status, Workspace& workspace) {
  auto* activity = new QLabel(status);
  auto* bar = new QProgressBar(status);
  auto* cancel = new QPushButton(tr("Cancel"), status);
  activity->setObjectName("activity");
  cancel->setObjectName("cancel");
  bar->setFixedSize(120, 8);
  bar->setTextVisible(false);
  const std::array<QWidget*, 3> widgets{activity, bar, cancel};
  for (QWidget* widget : widgets) {
    status->addPermanentWidget(widget);
    widget->hide();
  }

  const auto jobs = workspace.jobs();
  const auto refresh = [=] {
    const auto* const busy = std::ranges::find_if(jobs, &Job::isBusy);
    for (QWidget* widget : widgets) widget->setVisible(busy != jobs.end());
    if (busy == jobs.end()) return;
    activity->setText((*busy)->activity() + "…");
    bar->setRange(0, (*busy)->percent() < 0 ? 0 : 100);
    bar->setValue((*busy)->percent());
  };
  for (const Job* job : jobs) QObject::connect(job, &Job::progressed, status, refresh);
  QObject::connect(cancel, &QPushButton::clicked, status, [&workspace] { workspace.cancel(); });
}

}  // namespace

void addStatusBarTo(QMainWindow* window, Workspace& workspace, const Actions& actions) {
  QStatusBar* status = window->statusBar();
  status->setSizeGripEnabled(false);
  Viewer& viewer = workspace.viewer;
  addLegend(status, workspace);
  addColorChoices(status, workspace, actions);
  addProgress(status, workspace);
  auto* zoom = new QLabel(status);
  zoom->setMinimumWidth(56);
  zoom->setAlignment(Qt::AlignCenter);
  status->addPermanentWidget(zoom);
  QObject::connect(&workspace, &Workspace::viewChanged, zoom,
                   [zoom, &viewer] { zoom->setHidden(viewer.showsSummary()); });
  QObject::connect(&viewer.camera(), &Camera::moved, zoom, [zoom, &viewer] {
    const double percent = 100 * viewer.camera().zoom();
    zoom->setText(viewer.scene() ? QString::number(percent, 'f', percent < 1 ? 2 : 0) + "%" : QString());
  });
}

}  // namespace opdiff
