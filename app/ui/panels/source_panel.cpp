#include "app/ui/panels/source_panel.h"

#include <QtWidgets/QBoxLayout>
#include <QtWidgets/QLabel>

#include "app/ui/panels/source_view.h"
#include "app/ui/text.h"

namespace opdiff {
namespace {

QString captionOf(const Workspace& workspace, Side side) {
  const ViewedModules& viewed = workspace.viewer.viewed();
  const SourceText* listing = workspace.listings.listing(side);
  const QString role = !viewed.isPair()  ? QString()
                       : side == kBefore ? QObject::tr("Before: ")
                                         : QObject::tr("After: ");
  if (listing == nullptr) return role + QObject::tr("reading…");
  return role + (listing->isGenerated() ? QObject::tr("written out by opdiff") : plainText(viewed.names[side]));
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
    auto* layout = new QVBoxLayout(half);
    layout->setContentsMargins({});
    layout->setSpacing(0);
    layout->addWidget(caption);
    layout->addWidget(new SourceView(workspace, side, half), 1);
    connect(&workspace.listings, &Listings::changed, this, [&workspace, side, half, caption] {
      half->setVisible(workspace.viewer.viewed().modules[side] != nullptr);
      caption->setText(captionOf(workspace, side));
    });
  }
  connect(&workspace.document, &Document::changed, this, [this] {
    if (isVisible()) workspace_.listings.request();
  });
}

void SourcePanel::showEvent(QShowEvent* event) {
  QSplitter::showEvent(event);
  workspace_.listings.request();
}

}  // namespace opdiff
