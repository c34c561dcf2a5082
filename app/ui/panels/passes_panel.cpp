#include "app/ui/panels/passes_panel.h"

#include <QtGui/QGuiApplication>
#include <QtWidgets/QAbstractItemView>
#include <QtWidgets/QBoxLayout>
#include <QtWidgets/QComboBox>
#include <QtWidgets/QLabel>
#include <QtWidgets/QToolButton>
#include <cmath>
#include <ranges>

#include "app/ui/panels/hint_label.h"
#include "app/ui/text.h"
#include "core/diff/change_text.h"
#include "core/write/dump_report.h"

namespace opdiff {
namespace {

QString moduleText(const PassList& list) {
  const std::string only = !list.onlyIn ? "" : list.onlyIn == kBefore ? ", only before" : ", only after";
  return plainText(list.timeline().name + "  ·  " + counted(list.size(), "step") + only);
}

QString agreementText(const Passes& passes) {
  constexpr std::size_t kMostReasons = 3;
  const std::vector<Withheld> withheld = passes.withheld();
  const QString reservation = plainText(reservationText(withheld));
  if (passes.isInconclusive()) {
    QStringList lines{QObject::tr("Inconclusive: no difference was found%1.").arg(reservation)};
    for (const Withheld& each : withheld | std::views::take(kMostReasons)) lines << plainText(withheldText(each) + ".");
    return lines.join('\n');
  }
  if (!withheld.empty()) return QObject::tr("No difference was found%1.").arg(reservation);
  const auto agrees = [](const PassFigures& row) {
    return row.difference && !row.difference->isDifferent() && row.difference->withheld.empty();
  };
  return std::ranges::all_of(passes.list().figures, agrees) ? QObject::tr("The runs agree at every pass.")
                                                            : QObject::tr("The runs start and end the same.");
}

QString partingText(const PassList& list) {
  if (list.divergence->inInputs) return QObject::tr("The inputs already differ.");
  Step step = list.pair.stepOf(list.divergence->row);
  const bool isVague = std::exchange(step.followsGap, false) || list.divergence->mayBeEarlier;
  return (isVague ? QObject::tr("The runs part at or before %1.") : QObject::tr("The runs part at %1."))
      .arg(plainText(step.title()));
}

QString changedOptionsText(const PassList& list) {
  constexpr std::ptrdiff_t kMostOptions = 4;
  QStringList lines{!list.divergence ? QObject::tr("No graph is seen to differ, but the compiler's options do:")
                    : list.divergence->inInputs
                        ? QObject::tr("The compiler's options differ too:")
                        : QObject::tr("The likely cause is that the compiler's options differ:")};
  for (const Change& change : list.changedOptions | std::views::take(kMostOptions))
    lines << plainText(optionText(change));
  if (const std::ptrdiff_t more = std::ssize(list.changedOptions) - kMostOptions; more > 0)
    lines << plainText("… and " + withCommas(more) + " more");
  return lines.join('\n');
}

QString verdictOf(const Passes& passes, bool isReading) {
  const PassList& list = passes.list();
  if (!list.isComplete && !isReading) return QObject::tr("Summing up was stopped. Choose a pass to go on.");
  if (!list.isComplete)
    return plainText("Reading " + withCommas(list.figures.size()) + " of " + withCommas(list.size()) + "…");
  if (!list.hasTwoRuns()) return {};
  if (list.changedOptions.empty()) return list.divergence ? partingText(list) : agreementText(passes);
  return (list.divergence ? partingText(list) + '\n' : QString()) + changedOptionsText(list);
}

QString phraseText(const Phrase& phrase) { return plainText(withCommas(phrase.count) + " × " + phrase.title); }

void describe(const PassFigures& figures, bool hasTwoRuns, Row& row) {
  if (!figures.error.empty()) {
    row.style = Row::Style::kError;
    row.trailing = QObject::tr("damaged");
    row.detail = plainText(figures.error);
    row.toolTip += "\n" + *row.detail;
    return;
  }
  const QString nodes = plainText(counted(figures.nodes, "node"));
  const std::optional<Difference>& difference = figures.difference;
  if (!difference) {
    row.detail = hasTwoRuns ? QObject::tr("nothing to compare yet") : nodes;
  } else if (!difference->isDifferent()) {
    row.style = Row::Style::kFaint;
    const QString agreement = !difference->withheld.empty() ? QObject::tr(", agree as far as the files tell")
                                                            : QObject::tr(", the runs agree");
    row.detail = nodes + (hasTwoRuns ? agreement : QObject::tr(", no change"));
  } else {
    row.trailing = plainText(countsText(difference->summary));
    row.detail = difference->phrases.empty() ? nodes : nodes + "  ·  " + phraseText(difference->phrases.front());
    for (const Phrase& phrase : difference->phrases) row.toolTip += "\n" + phraseText(phrase);
  }
}

}  // namespace

PassesPanel::PassesPanel(Workspace& workspace, const Actions& actions, QWidget* parent)
    : QWidget(parent),
      passes_(workspace.passes),
      blame_(workspace.blame),
      modules_(new QComboBox(this)),
      verdict_(hintLabel(tr("Verdict on the passes"), this)),
      quiet_(new QToolButton(this)),
      footnote_(hintLabel(tr("Key to the passes"), this)) {
  list_ = new RowList(tr("Passes"), workspace.preferences,
                      {[this](RowPlace place) { return rowAt(rows_[place.row]); },
                       [this](RowPlace place) { choose(rows_[place.row]); }},
                      this);
  list_->setUniformRowHeights(true);
  modules_->setAccessibleName(tr("Module of the dump"));
  modules_->setFocusPolicy(Qt::TabFocus);
  modules_->setMaxVisibleItems(24);
  modules_->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
  modules_->view()->setMinimumWidth(380);
  quiet_->setObjectName("quiet");
  quiet_->setFocusPolicy(Qt::TabFocus);
  quiet_->setAccessibleName(actions["quiet-passes"]->text());
  quiet_->setToolTip(actions["quiet-passes"]->toolTip());
  footnote_->setContentsMargins(12, 4, 12, 4);
  auto* header = new QVBoxLayout;
  header->setContentsMargins(10, 2, 10, 2);
  header->setSpacing(3);
  header->addWidget(modules_);
  header->addWidget(verdict_);
  header->addWidget(quiet_);
  auto* layout = new QVBoxLayout(this);
  layout->setContentsMargins({});
  layout->setSpacing(0);
  layout->addLayout(header);
  layout->addWidget(list_, 1);
  layout->addWidget(footnote_);

  connect(modules_, &QComboBox::activated, &passes_, &Passes::chooseList);
  connect(quiet_, &QToolButton::clicked, actions["quiet-passes"], &QAction::trigger);
  connect(&passes_, &Passes::changed, this, [this] {
    listModules();
    listRows();
  });
  listDelay_.setSingleShot(true);
  listDelay_.setInterval(std::chrono::milliseconds(60));
  connect(&listDelay_, &QTimer::timeout, this, &PassesPanel::listRows);
  const auto listSoon = [this] {
    if (!listDelay_.isActive()) listDelay_.start();
  };
  connect(&passes_, &Passes::figuresChanged, this, listSoon);
  connect(&passes_.figuresJob(), &Job::progressed, this, listSoon);
  connect(&blame_, &Blame::changed, this, listSoon);
}

void PassesPanel::listModules() {
  QStringList texts;
  for (const PassList& list : passes_.lists()) texts << moduleText(list);
  bool isListed = texts.size() == modules_->count();
  for (int i = 0; isListed && i < texts.size(); ++i) isListed = texts[i] == modules_->itemText(i);
  if (!isListed) {
    modules_->clear();
    modules_->addItems(texts);
  }
  if (passes_.isOpen()) modules_->setCurrentIndex(static_cast<int>(passes_.listIndex()));
}

void PassesPanel::listRows() {
  rows_.clear();
  if (!passes_.isOpen()) return list_->setCount(0);
  const PassList& list = passes_.list();
  touched_ = blame_.touchedRows();
  largestChange_ = 1;
  for (const PassFigures& figures : list.figures) {
    if (figures.difference) largestChange_ = std::max(largestChange_, figures.difference->size());
  }
  std::int64_t quiet = 0;
  for (std::size_t row = 0; row < list.size(); ++row) {
    const bool isWanted = row == passes_.row() || row == passes_.base();
    const bool isQuiet = list.isQuiet(row) && !isWanted;
    quiet += isQuiet ? 1 : 0;
    if (!isQuiet || passes_.showsQuietRows()) rows_.push_back(row);
  }
  list_->setCount(static_cast<int>(rows_.size()), true);

  verdict_->setText(verdictOf(passes_, passes_.figuresJob().isBusy()));
  verdict_->setVisible(!verdict_->text().isEmpty());
  const QString unchanged =
      plainText(withCommas(quiet)) + (list.hasTwoRuns() ? tr(" with no new difference") : tr(" without change"));
  quiet_->setText(passes_.showsQuietRows() ? tr("Hide %1").arg(unchanged) : tr("%1 hidden").arg(unchanged));
  quiet_->setVisible(quiet > 0);
  QStringList notes;
  if (!touched_.empty()) notes << tr("Dots: passes that touched the node.");
  if (passes_.base())
    notes << tr("Passes are compared with %1. Press B for one at a time.")
                 .arg(plainText(list.pair.stepOf(*passes_.base()).title()));
  footnote_->setText(notes.join('\n'));
  footnote_->setVisible(!notes.isEmpty());
  // The words around the list decide its height, and so where it must scroll to.
  const int oldHeight = list_->height();
  layout()->activate();
  const auto current = std::ranges::lower_bound(rows_, passes_.row()) - rows_.begin();
  list_->setCurrent(RowPlace{static_cast<int>(current)},
                    std::exchange(shownRow_, passes_.row()) != passes_.row() || list_->height() < oldHeight);
}

Row PassesPanel::rowAt(std::size_t index) const {
  const PassList& list = passes_.list();
  const Step& step = list.pair.stepOf(index);
  const AlignedStep& aligned = list.pair.rows[index];
  Row row{
      .title = plainText(step.title()), .detail = QString(), .dot = std::ranges::count(touched_, index) > 0, .bar = 0};
  if (list.hasTwoRuns() && !aligned.isShared())
    row.title += aligned.has[kBefore] ? tr(" (only before)") : tr(" (only after)");
  const auto isNamesake = [&](std::size_t other) {
    return other != index && list.pair.stepOf(other).pass == step.pass;
  };
  if (!step.pipeline.empty() && row.title == plainText(step.pass) && std::ranges::any_of(rows_, isNamesake))
    row.title += "  ·  " + plainText(step.pipeline);
  if (index == passes_.base()) row.lead = tr("base");
  if (list.divergence && list.divergence->row == index) row.lead = "≠";
  row.toolTip = row.title + (step.pipeline.empty() ? QString() : tr(" in ") + plainText(step.pipeline)) + "\n" +
                plainText(step.file);
  if (index >= list.figures.size()) return row;
  const PassFigures& figures = list.figures[index];
  describe(figures, list.hasTwoRuns(), row);
  // By the square root, so that small passes still show beside a huge one.
  if (figures.difference)
    row.bar = std::sqrt(static_cast<double>(figures.difference->size()) / static_cast<double>(largestChange_));
  return row;
}

void PassesPanel::choose(std::size_t row) {
  // As in a list of commits, a click with Shift or Ctrl compares two.
  const bool extends = QGuiApplication::keyboardModifiers().testAnyFlags(Qt::ShiftModifier | Qt::ControlModifier);
  if (extends && !passes_.base() && !passes_.list().hasTwoRuns()) passes_.setBase(passes_.row());
  passes_.chooseRow(row);
}

}  // namespace opdiff
