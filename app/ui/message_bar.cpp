#include "app/ui/message_bar.h"

#include <QtWidgets/QGridLayout>
#include <QtWidgets/QLabel>
#include <QtWidgets/QPushButton>
#include <QtWidgets/QStyle>

#include "core/base/text.h"

namespace opdiff {
namespace {

constexpr std::size_t kLongestLine = 600;

QLabel* plainLabel(const char* name, QWidget* parent) {
  auto* label = new QLabel(parent);
  label->setObjectName(name);
  label->setTextFormat(Qt::PlainText);
  label->setTextInteractionFlags(Qt::TextSelectableByMouse);
  // A long path must not widen the window.
  label->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
  return label;
}

}  // namespace

MessageBar::MessageBar(Document& document, Viewer& viewer, QWidget* parent)
    : QFrame(parent),
      message_(plainLabel("message", this)),
      quotation_(plainLabel("quotation", this)),
      offer_(new QPushButton(this)) {
  setObjectName("messageBar");
  message_->setWordWrap(true);
  offer_->setObjectName("offer");
  auto* dismiss = new QPushButton(tr("Dismiss"), this);
  auto* layout = new QGridLayout(this);
  layout->setContentsMargins(12, 6, 8, 6);
  layout->addWidget(message_, 0, 0);
  layout->addWidget(offer_, 0, 1, Qt::AlignTop);
  layout->addWidget(dismiss, 0, 2, Qt::AlignTop);
  layout->addWidget(quotation_, 1, 0, 1, 3);
  layout->setColumnStretch(0, 1);
  hide();

  connect(dismiss, &QPushButton::clicked, this, &QWidget::hide);
  connect(offer_, &QPushButton::clicked, &document, &Document::acceptOffer);
  connect(&document, &Document::failed, this,
          [this](const QString& message, const QString& offer) { say("error", message, offer); });
  connect(&document, &Document::changed, this, [this, &document] {
    hide();
    sayWarnings(document.contents().warnings);
  });
  connect(&viewer, &Viewer::sceneChanged, this, [this, &viewer] {
    if (viewer.scene()) sayWarnings(viewer.scene()->notes);
  });
  // Queued, so that it outlasts the clearing that new contents bring.
  connect(
      &viewer, &Viewer::failed, this, [this](const QString& message) { say("error", message); }, Qt::QueuedConnection);
  connect(&viewer, &Viewer::exported, this,
          [this](const QString& path) { say("note", tr("Exported to %1").arg(path)); });
}

void MessageBar::say(const char* tone, const QString& message, const QString& offer) {
  QStringList lines = message.split('\n');
  for (QString& line : lines) line = QString::fromStdString(printable(shortened(line.toStdString(), kLongestLine)));
  message_->setText(lines.takeFirst());
  quotation_->setText(lines.join('\n'));
  quotation_->setVisible(!lines.isEmpty());
  offer_->setText(offer);
  offer_->setVisible(!offer.isEmpty());
  setToolTip({});
  setProperty("tone", tone);
  style()->unpolish(this);
  style()->polish(this);
  show();
}

void MessageBar::sayWarnings(const std::vector<std::string>& warnings) {
  if (warnings.empty()) return;
  const std::string more = warnings.size() == 1 ? "" : " (hover for the other warnings)";
  say("warning", QString::fromStdString(printable(warnings.front()) + more));
  QStringList all;
  for (const std::string& warning : warnings)
    all << QString::fromStdString(printable(shortened(warning, kLongestLine))).toHtmlEscaped();
  setToolTip("<p style='white-space:pre'>" + all.join("<br>") + "</p>");
}

}  // namespace opdiff
