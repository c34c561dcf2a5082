#include "app/ui/summary_area.h"

#include <QtGui/QPainter>
#include <QtWidgets/QAbstractButton>
#include <QtWidgets/QScrollBar>
#include <cmath>

#include "app/state/summary_links.h"
#include "app/ui/return_key.h"
#include "app/ui/text.h"
#include "render/scene/painter_canvas.h"

namespace opdiff {
namespace {

// What a screen reader says of the page. Its rows and cards are links, which speak for themselves.
QString spokenSummary(const ModelSummary& summary) {
  QStringList lines;
  for (const std::string& line : {summary.headline, summary.makeup, summary.files, summary.verdict})
    lines << QString::fromStdString(line);
  for (const SummaryTile& tile : summary.tiles)
    lines
        << QString::fromStdString(tile.title + ": " + tile.value + " " + tile.change + " " + tile.quality).simplified();
  lines.removeAll({});
  return lines.join('\n');
}

}  // namespace

class SummaryArea::Sheet : public QWidget {
 public:
  explicit Sheet(SummaryArea* area) : QWidget(area), area_(*area) { setAttribute(Qt::WA_OpaquePaintEvent); }

 protected:
  void paintEvent(QPaintEvent* /*event*/) override {
    QPainter painter(this);
    painter.fillRect(rect(), QColor::fromRgba(area_.workspace_.preferences.theme().background));
    painter.scale(area_.zoom_, area_.zoom_);
    PainterCanvas canvas(painter);
    if (area_.page_) area_.page_->draw(canvas);
  }

 private:
  const SummaryArea& area_;
};

class SummaryArea::LinkButton : public QAbstractButton {
 public:
  LinkButton(const Preferences& preferences, QWidget* parent) : QAbstractButton(parent), preferences_(preferences) {
    setAttribute(Qt::WA_Hover);
    setCursor(Qt::PointingHandCursor);
    setFocusPolicy(Qt::TabFocus);
  }

 protected:
  bool event(QEvent* event) override { return claimReturnKey(*event) || QAbstractButton::event(event); }

  void keyPressEvent(QKeyEvent* event) override {
    event->key() == Qt::Key_Return || event->key() == Qt::Key_Enter ? click() : QAbstractButton::keyPressEvent(event);
  }

  void paintEvent(QPaintEvent* /*event*/) override {
    constexpr Color kVeil = 0x1affffff;
    if (!underMouse() && !hasFocus()) return;
    const Color accent = preferences_.theme().accent;
    QPainter painter(this);
    PainterCanvas(painter).box({1, 1, width() - 2.0, height() - 2.0}, 5,
                               {underMouse() ? accent & kVeil : kNoColor, hasFocus() ? accent : kNoColor, 2});
  }

 private:
  const Preferences& preferences_;
};

SummaryArea::SummaryArea(Workspace& workspace, QWidget* parent)
    : QScrollArea(parent), workspace_(workspace), sheet_(new Sheet(this)) {
  setObjectName("summaryPage");
  setAccessibleName(tr("Summary page"));
  setFrameShape(QFrame::NoFrame);
  setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
  setWidget(sheet_);
  connect(&workspace.overview, &Overview::summaryChanged, this, &SummaryArea::layOut);
  for (const auto signal : {&Workspace::summariesChanged, &Workspace::documentChanged})
    connect(&workspace, signal, this, &SummaryArea::followDivergence);
  connect(&workspace.preferences, &Preferences::changed, this, &SummaryArea::layOut);
}

void SummaryArea::resizeEvent(QResizeEvent* event) {
  QScrollArea::resizeEvent(event);
  layOut();
}

void SummaryArea::followDivergence() {
  const PassSelector& passes = workspace_.passes;
  const std::string text = passes.stepOn(kBefore) ? printable(passes.list().partingText()) : "";
  if (std::exchange(divergence_, text) != text) layOut();
}

void SummaryArea::layOut() {
  std::optional<ModelSummary> summary;
  if (workspace_.overview.summary()) summary.emplace(*workspace_.overview.summary()).divergence = divergence_;
  const Theme theme = workspace_.preferences.theme();
  Point room{1.0 * width(), 1.0 * height()};
  zoom_ = summaryZoomFor(room);
  const auto heightOfPage = [&] {
    return page_.emplace(*summary, Point{room.x / zoom_, room.y / zoom_}, theme).size().y * zoom_;
  };
  page_.reset();
  int sheetHeight = height();
  if (summary && std::lround(heightOfPage()) > height()) {
    room.x -= verticalScrollBar()->sizeHint().width();
    sheetHeight = static_cast<int>(std::ceil(heightOfPage()));
  }
  sheet_->resize(static_cast<int>(room.x), sheetHeight);
  setAccessibleDescription(summary ? spokenSummary(*summary) : QString());
  placeLinks();
  sheet_->update();
}

void SummaryArea::placeLinks() {
  const std::span<const PageLink> links = page_ ? page_->links() : std::span<const PageLink>();
  for (std::size_t index = links_.size(); index < links.size(); ++index) {
    QWidget* previous = index == 0 ? static_cast<QWidget*>(this) : links_.back();
    LinkButton* button = links_.emplace_back(new LinkButton(workspace_.preferences, sheet_));
    setTabOrder(previous, button);
    // A copy, since following it may lay the page out anew.
    connect(button, &QAbstractButton::clicked, this,
            [this, index] { followLink(SummaryLink(page_->links()[index].target), workspace_); });
  }
  for (std::size_t index = 0; index < links_.size(); ++index) {
    links_[index]->setVisible(index < links.size());
    if (index >= links.size()) continue;
    const auto& [rect, target, words] = links[index];
    links_[index]->setGeometry(
        QRectF(QPointF(rect.x, rect.y) * zoom_, QSizeF(rect.width, rect.height) * zoom_).toAlignedRect());
    links_[index]->setAccessibleName(QString::fromStdString(words));
    links_[index]->setToolTip(toolTipText(QString::fromStdString(words)));
  }
}

}  // namespace opdiff
