#include "app/ui/status_bar.h"

#include <QtWidgets/QLabel>
#include <QtWidgets/QProgressBar>
#include <QtWidgets/QPushButton>
#include <array>

#include "app/ui/drawn_widget.h"
#include "app/ui/text.h"

namespace opdiff {

StatusBar::StatusBar(Workspace& workspace, QWidget* parent) : QStatusBar(parent) {
  setSizeGripEnabled(false);
  Viewer& viewer = workspace.viewer;
  addLegend(workspace);
  addProgress(workspace);
  auto* zoom = new QLabel(this);
  zoom->setMinimumWidth(56);
  zoom->setAlignment(Qt::AlignCenter);
  addPermanentWidget(zoom);
  connect(&viewer.camera(), &Camera::moved, zoom, [zoom, &viewer] {
    const double percent = 100 * viewer.camera().zoom();
    zoom->setText(viewer.scene() ? QString::number(percent, 'f', percent < 1 ? 2 : 0) + "%" : QString());
  });
}

void StatusBar::addLegend(Workspace& workspace) {
  Viewer& viewer = workspace.viewer;
  const auto draw = [this, &workspace](const Rect& area, Canvas& canvas) {
    canvas.setOrigin({10.5, 2});
    drawLegend(legend_, area.width - 10, workspace.preferences.theme(), &canvas);
  };
  auto* legend = new DrawnWidget(static_cast<int>(kLegendLineHeight) + 3, draw, this);
  legend->setObjectName("legend");
  addPermanentWidget(legend, 1);
  const auto refresh = [this, legend, &viewer] {
    legend_ = viewer.scene() ? legendOf(*viewer.scene(), viewer.state().showsPorts) : std::vector<LegendEntry>();
    QStringList withheld;
    if (const Diff* diff = viewer.scene() ? viewer.scene()->view.viewed.diff.get() : nullptr) {
      for (const Withheld& any : diff->withheld())
        withheld << tr("Withheld: %1").arg(QString::fromStdString(withheldText(any)));
    }
    legend->setToolTip(toolTipText(withheld.join('\n')));
    legend->update();
  };
  connect(&workspace, &Workspace::sceneChanged, this, refresh);
  // Listing the legend looks at every box, which is too slow for each click.
  connect(&workspace, &Workspace::viewChanged, this, [refresh, &viewer, showedPorts = true]() mutable {
    if (std::exchange(showedPorts, viewer.state().showsPorts) != viewer.state().showsPorts) refresh();
  });
  connect(&workspace.preferences, &Preferences::changed, legend, qOverload<>(&QWidget::update));
}

void StatusBar::addProgress(Workspace& workspace) {
  auto* activity = new QLabel(this);
  auto* bar = new QProgressBar(this);
  auto* cancel = new QPushButton(tr("Cancel"), this);
  activity->setObjectName("activity");
  cancel->setObjectName("cancel");
  bar->setFixedSize(120, 8);
  bar->setTextVisible(false);
  const std::array<QWidget*, 3> widgets{activity, bar, cancel};
  for (QWidget* widget : widgets) {
    addPermanentWidget(widget);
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
  for (const Job* job : jobs) connect(job, &Job::progressed, this, refresh);
  connect(cancel, &QPushButton::clicked, this, [&workspace] { workspace.cancel(); });
}

}  // namespace opdiff
