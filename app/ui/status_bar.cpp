#include "app/ui/status_bar.h"

#include <QtWidgets/QLabel>
#include <QtWidgets/QProgressBar>
#include <QtWidgets/QPushButton>
#include <array>

#include "app/ui/drawn_widget.h"

namespace opdiff {

StatusBar::StatusBar(Document& document, Viewer& viewer, QWidget* parent) : QStatusBar(parent) {
  setSizeGripEnabled(false);
  addLegend(viewer);
  addProgress(document, viewer);
  auto* zoom = new QLabel(this);
  zoom->setMinimumWidth(56);
  zoom->setAlignment(Qt::AlignCenter);
  addPermanentWidget(zoom);
  connect(&viewer.camera(), &Camera::moved, zoom, [zoom, &viewer] {
    const double percent = 100 * viewer.camera().zoom();
    zoom->setText(viewer.scene() ? QString::number(percent, 'f', percent < 1 ? 2 : 0) + "%" : QString());
  });
}

void StatusBar::addLegend(Viewer& viewer) {
  const auto draw = [this, &viewer](const Rect& area, Canvas& canvas) {
    canvas.setOrigin({10.5, 2});
    drawLegend(legend_, area.width - 10, themeFor(viewer.state().palette), &canvas);
  };
  auto* legend = new DrawnWidget(static_cast<int>(kLegendLineHeight) + 3, draw, this);
  addPermanentWidget(legend, 1);
  const auto refresh = [this, legend, &viewer] {
    legend_ = viewer.scene() ? legendOf(*viewer.scene(), viewer.state().showsPorts) : std::vector<LegendEntry>();
    legend->update();
  };
  connect(&viewer, &Viewer::sceneChanged, this, refresh);
  connect(&viewer, &Viewer::stateChanged, this, refresh);
}

void StatusBar::addProgress(Document& document, Viewer& viewer) {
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

  const std::array<const Job*, 3> jobs{&document.job(), &viewer.layoutJob(), &viewer.exportJob()};
  const auto refresh = [=] {
    const auto* const busy = std::ranges::find_if(jobs, [](const Job* job) { return !job->activity().isEmpty(); });
    for (QWidget* widget : widgets) widget->setVisible(busy != jobs.end());
    if (busy == jobs.end()) return;
    activity->setText((*busy)->activity() + "…");
    bar->setRange(0, (*busy)->percent() < 0 ? 0 : 100);
    bar->setValue((*busy)->percent());
  };
  for (const Job* job : jobs) connect(job, &Job::progressed, this, refresh);
  connect(cancel, &QPushButton::clicked, this, [&document, &viewer] {
    document.cancel();
    viewer.cancelLayout();
    viewer.exportJob().cancel();
  });
}

}  // namespace opdiff
