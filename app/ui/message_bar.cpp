#include "app/ui/message_bar.h"

#include <QtWidgets/QGridLayout>
#include <QtWidgets/QLabel>
#include <QtWidgets/QPushButton>
#include <QtWidgets/QStyle>

#include "app/ui/text.h"

namespace opdiff {
namespace {

constexpr std::chrono::seconds kLifeOfNote{5};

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

MessageBar::MessageBar(Messages& messages, QWidget* parent)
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
  connect(offer_, &QPushButton::clicked, this, [this] {
    hide();
    std::exchange(accept_, {})();
  });
  connect(&messages, &Messages::posted, this, &MessageBar::say);
  expiry_.setSingleShot(true);
  connect(&expiry_, &QTimer::timeout, this, &QWidget::hide);
}

void MessageBar::say(const Message& message) {
  expiry_.stop();
  if (message.text.isEmpty()) return hide();
  QStringList lines = message.text.split('\n');
  for (QString& line : lines) line = plainText(line.toStdString());
  QStringList others;
  for (const std::string& other : message.others) others << plainText(other);
  message_->setText(lines.takeFirst() + (others.isEmpty() ? QString() : tr(" (hover for %1 more)").arg(others.size())));
  setToolTip(toolTipText(others.join('\n')));
  quotation_->setText(lines.join('\n'));
  quotation_->setVisible(!lines.isEmpty());
  offer_->setText(message.offer);
  offer_->setVisible(!message.offer.isEmpty());
  accept_ = message.accept;
  constexpr std::array kTones{"note", "warning", "error"};
  setProperty("tone", kTones[static_cast<int>(message.tone)]);
  style()->unpolish(this);
  style()->polish(this);
  show();
  if (message.tone == Message::Tone::kNote) expiry_.start(kLifeOfNote);
}

}  // namespace opdiff
