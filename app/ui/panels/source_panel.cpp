#include "app/ui/panels/source_panel.h"

#include "app/ui/panels/source_view.h"
#include "app/ui/text.h"
#include "app/ui/widget_makers.h"

namespace opdiff {
namespace {

QString captionOf(const Workspace& workspace, Side side) {
  const ViewedModules& viewed = workspace.viewer.viewed();
  const SourceText* source = workspace.sourceTexts.of(side);
  const QString role = !viewed.isPair()  ? QString()
                       : side == kBefore ? QObject::tr("Before: ")
                                         : QObject::tr("After: ");
  if (source == nullptr) return role + QObject::tr("reading…");
  return role + (source->isGenerated() ? QObject::tr("written out by opdiff") : plainText(viewed.names[side]));
}

}  // namespace

SourcePanel::SourcePanel(Workspace& workspace, QWidget* parent)
    : QSplitter(Qt::Vertical, parent), workspace_(workspace) {
  setHandleWidth(1);
  for (const Side side : kSides) {
    auto* half = new QWidget(this);
    auto* caption = new QLabel(half);
    caption->setObjectName("hint");
    caption->setTextFormat(Qt::PlainText);
    caption->setContentsMargins(12, 5, 8, 4);
    caption->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
    tightLayout(half, {{caption}, {new SourceView(workspace, side, half), 1}});
    connect(&workspace.sourceTexts, &SourceTexts::changed, this, [&workspace, side, half, caption] {
      half->setVisible(workspace.viewer.viewed().modules[side] != nullptr);
      caption->setText(captionOf(workspace, side));
    });
  }
  connect(&workspace, &Workspace::documentChanged, this, [this] {
    if (isVisible()) workspace_.sourceTexts.request();
  });
}

void SourcePanel::showEvent(QShowEvent* event) {
  QSplitter::showEvent(event);
  workspace_.sourceTexts.request();
}

}  // namespace opdiff
