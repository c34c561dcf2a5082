#include "app/ui/drop_area.h"

#include <QtCore/QMimeData>
#include <QtCore/QUrl>
#include <QtGui/QDropEvent>

#include "app/ui/drawn_widget.h"

namespace opdiff {
namespace {

std::vector<std::filesystem::path> filesOf(const QDropEvent& event) {
  std::vector<std::filesystem::path> files;
  for (const QUrl& url : event.mimeData()->urls()) {
    if (url.isLocalFile()) files.emplace_back(url.toLocalFile().toStdString());
  }
  return files;
}

void drawZone(const Rect& rect, const std::string& text, bool isAimedAt, Canvas& canvas) {
  const Theme theme;
  canvas.box(rect.grownBy(-8), 10,
             {isAimedAt ? 0xe8ddf4ff : 0xc0ffffff, isAimedAt ? theme.accent : theme.rule, 2, !isAimedAt});
  canvas.text(rect.centre() - Point{textWidth(Font::kHeading, text) / 2, 0}, text, Font::kHeading,
              isAimedAt ? theme.accent : theme.faintText);
}

}  // namespace

DropArea::DropArea(Document& document, QWidget* parent) : QWidget(parent), document_(document) {
  setObjectName("dropArea");
  setAcceptDrops(true);
  const auto draw = [this](const Rect& area, Canvas& canvas) {
    const double width = area.width / static_cast<double>(zones_.size());
    for (std::size_t i = 0; i < zones_.size(); ++i) {
      drawZone({width * static_cast<double>(i), 0, width, area.height}, zones_[i].text.toStdString(), i == aimedAt_,
               canvas);
    }
  };
  overlay_ = new DrawnWidget(0, draw, this);
  overlay_->setAttribute(Qt::WA_TransparentForMouseEvents);
  overlay_->hide();
}

std::vector<DropArea::Zone> DropArea::zonesFor(std::size_t files) const {
  const Subject& subject = document_.contents().subject;
  if (files > 1) return {{tr("Compare these files")}};
  if (subject.isEmpty()) return {{tr("Open this file")}};
  if (subject.isPair()) return {{tr("Open as before"), kBefore}, {tr("Open as after"), kAfter}};
  return {{tr("Compare, as before"), kBefore}, {tr("Open instead")}, {tr("Compare, as after"), kAfter}};
}

std::size_t DropArea::zoneAt(QPointF position, std::size_t zones) const {
  return std::min(zones - 1,
                  static_cast<std::size_t>(std::max(0.0, position.x()) * static_cast<double>(zones) / width()));
}

void DropArea::dragEnterEvent(QDragEnterEvent* event) {
  const std::size_t files = filesOf(*event).size();
  if (files == 0) return;
  zones_ = zonesFor(files);
  overlay_->setFixedSize(size());
  overlay_->raise();
  overlay_->show();
  dragMoveEvent(event);
}

void DropArea::dragMoveEvent(QDragMoveEvent* event) {
  if (zones_.empty()) return;
  aimedAt_ = zoneAt(event->position(), zones_.size());
  overlay_->update();
  // A move would let the file manager delete the file.
  event->setDropAction(Qt::CopyAction);
  event->accept();
}

void DropArea::dragLeaveEvent(QDragLeaveEvent* /*event*/) { overlay_->hide(); }

void DropArea::dropEvent(QDropEvent* event) {
  overlay_->hide();
  const std::vector<std::filesystem::path> files = filesOf(*event);
  if (files.empty()) return;
  const std::vector<Zone> zones = zonesFor(files.size());
  const std::optional<Side> side = zones[zoneAt(event->position(), zones.size())].side;
  side ? document_.openOnSide(*side, files.front()) : document_.openUnordered(files);
  event->setDropAction(Qt::CopyAction);
  event->accept();
}

}  // namespace opdiff
