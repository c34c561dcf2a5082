#include "app/ui/panels/passes_panel.h"

#include <QtGui/QGuiApplication>
#include <QtWidgets/QAbstractItemView>
#include <QtWidgets/QToolButton>
#include <cmath>
#include <ranges>

#include "app/ui/text.h"
#include "app/ui/widget_makers.h"
#include "core/base/status.h"
#include "core/diff/change_text.h"
#include "core/write/dump_report.h"

namespace opdiff {
namespace {

// Stands above one run's passes.
constexpr std::size_t kWholeRow = kNoStep - 1;

Row rowOfWhole(const PassList& list) {
  const std::vector<Step>& steps = list.timeline().steps;
  return {.title = QObject::tr("Whole compilation"),
          .detail = plainText(counted(std::ssize(steps), "step") + ", up to " + steps.back().title()),
          .dot = false,
          .bar = 0};
}

QString moduleText(const PassList& list) {
  const std::string only = !list.onlyIn ? "" : list.onlyIn == kBefore ? ", only before" : ", only after";
  return plainText(list.timeline().name + "  ·  " + counted(list.size(), "step") + only);
}

QString agreementText(const PassSummariser& summariser, const PassList& list) {
  constexpr std::size_t kMostReasons = 3;
  const std::vector<Withheld> withheld = summariser.withheld(list);
  const QString reservation = plainText(reservationText(withheld));
  if (summariser.options().requiresConstants && !withheld.empty()) {
    QStringList lines{QObject::tr("Inconclusive: no difference was found%1.").arg(reservation)};
    for (const Withheld& each : withheld | std::views::take(kMostReasons)) lines << plainText(withheldText(each) + ".");
    return lines.join('\n');
  }
  if (!withheld.empty()) return QObject::tr("No difference was found%1.").arg(reservation);
  if (!list.outcome.passing.empty()) return QObject::tr("The runs end the same.");
  const auto agrees = [](const StepSummary& row) {
    return row.stat && !row.stat->isDifferent() && row.stat->withheld.empty();
  };
  return std::ranges::all_of(list.summaries, agrees) ? QObject::tr("The runs agree at every pass.")
                                                     : QObject::tr("The runs start and end the same.");
}

// To follow the word that the runs agree in one module.
QString otherModulesText(const std::vector<PassList>& lists, bool isBusy) {
  const auto nameOfFirst = [&](const auto& test) {
    const auto found = std::ranges::find_if(lists, test);
    return found == lists.end() ? QString() : plainText(found->timeline().name);
  };
  if (const QString name = nameOfFirst(&PassList::runsDiffer); !name.isEmpty())
    return QObject::tr("But they differ in %1.").arg(name);
  if (const QString name = nameOfFirst([](const PassList& list) { return list.onlyIn.has_value(); }); !name.isEmpty())
    return QObject::tr("But only one of them has %1.").arg(name);
  if (std::ranges::any_of(lists, &PassList::awaitsComparing))
    return isBusy ? QObject::tr("Comparing the other modules…") : QObject::tr("Not every module was compared.");
  const QString name = nameOfFirst([](const PassList& list) { return !list.outcome.withheld.empty(); });
  return name.isEmpty() ? QObject::tr("No other module differs.")
                        : QObject::tr("No other module is seen to differ, but a part of %1 is withheld.").arg(name);
}

QString changedOptionsText(const RunsOutcome& outcome) {
  constexpr std::ptrdiff_t kMostOptions = 4;
  QStringList lines{
      !outcome.divergence ? QObject::tr("No graph is seen to differ in the end, but the compiler's options do:")
      : outcome.divergence->inInputs ? QObject::tr("The compiler's options differ too:")
                                     : QObject::tr("The likely cause is that the compiler's options differ:")};
  for (const Change& change : outcome.options.changes | std::views::take(kMostOptions))
    lines << plainText(optionText(change));
  if (const std::ptrdiff_t more = std::ssize(outcome.options.changes) - kMostOptions; more > 0)
    lines << plainText("… and " + withCommas(more) + " more");
  return lines.join('\n');
}

QString outcomeText(PassSummariser& summariser, const PassList& list, const std::vector<PassList>& lists) {
  if (!list.isComplete && !summariser.job().isBusy())
    return QObject::tr("Summing up was stopped. Choose a pass to go on.");
  if (!list.isComplete)
    return plainText("Reading " + withCommas(list.summaries.size()) + " of " + withCommas(list.size()) + "…");
  if (!list.hasTwoRuns()) return {};
  const RunsOutcome& outcome = list.outcome;
  if (!list.runsDiffer()) {
    return agreementText(summariser, list) +
           (lists.size() > 1 ? '\n' + otherModulesText(lists, summariser.job().isBusy()) : QString());
  }
  QStringList lines;
  if (outcome.divergence) lines << plainText(list.partingText() + ".");
  if (!outcome.options.changes.empty()) lines << changedOptionsText(outcome);
  return lines.join('\n');
}

QString verdictOf(PassSummariser& summariser, const PassList& list, const std::vector<PassList>& lists) {
  const std::string passing = list.isComplete ? passingText(list.pair, list.outcome) : "";
  return outcomeText(summariser, list, lists) +
         (passing.empty() ? QString() : plainText(" On the way, " + passing + "."));
}

// The title of any other step says more than its pass.
bool isPlainPass(const Step& step) {
  return step.pass != kPipelineStart && step.pass != kPipelineEnd && step.phase.empty() && !step.followsGap;
}

QString phraseText(const Phrase& phrase) { return plainText(withCommas(phrase.count) + " × " + phrase.title); }

void describe(const StepSummary& summary, bool hasTwoRuns, Row& row) {
  if (!summary.error.ok()) {
    row.style = Row::Style::kError;
    row.trailing = QObject::tr("damaged");
    row.detail = plainText(messageOf(summary.error));
    row.toolTip += "\n" + *row.detail;
    return;
  }
  const QString nodes = plainText(counted(summary.nodes, "node"));
  const std::optional<DiffStat>& stat = summary.stat;
  if (!stat) {
    row.detail = hasTwoRuns ? QObject::tr("nothing to compare yet") : nodes;
  } else if (!stat->isDifferent()) {
    row.style = Row::Style::kFaint;
    const QString agreement =
        !stat->withheld.empty() ? QObject::tr(", agree as far as the files tell") : QObject::tr(", the runs agree");
    row.detail = nodes + (hasTwoRuns ? agreement : QObject::tr(", no change"));
  } else {
    row.trailing = plainText(countsText(stat->summary));
    row.detail = stat->phrases.empty() ? nodes : nodes + "  ·  " + phraseText(stat->phrases.front());
    for (const Phrase& phrase : stat->phrases) row.toolTip += "\n" + phraseText(phrase);
  }
}

}  // namespace

PassesPanel::PassesPanel(Workspace& workspace, const Actions& actions, QWidget* parent)
    : QWidget(parent),
      workspace_(workspace),
      passes_(workspace.passes),
      modules_(makeChooser(tr("Module of the dump"), this)),
      verdict_(hintLabel(tr("Verdict on the passes"), this)),
      parting_(new QToolButton(this)),
      unchanged_(new QToolButton(this)),
      footnote_(hintLabel(tr("Key to the passes"), this)) {
  list_ = new RowList(tr("Passes"), workspace.preferences,
                      {[this](const RowPlace& place) { return rowAt(rows_[place.front()]); },
                       [this](const RowPlace& place) { choose(rows_[place.front()]); }},
                      this);
  list_->setUniformRowHeights(true);
  modules_->setMaxVisibleItems(24);
  modules_->view()->setMinimumWidth(380);
  parting_->setObjectName("link");
  parting_->setText(tr("Show where they part ›"));
  parting_->setFocusPolicy(Qt::TabFocus);
  parting_->setAccessibleName(actions["divergence"]->text());
  parting_->setToolTip(actions["divergence"]->toolTip());
  parting_->setCursor(Qt::PointingHandCursor);
  unchanged_->setObjectName("quiet");
  unchanged_->setFocusPolicy(Qt::TabFocus);
  unchanged_->setAccessibleName(actions["unchanged-passes"]->text());
  unchanged_->setToolTip(actions["unchanged-passes"]->toolTip());
  footnote_->setContentsMargins(12, 4, 12, 4);
  auto* header = new QVBoxLayout;
  header->setContentsMargins(10, 2, 10, 2);
  header->setSpacing(3);
  header->addWidget(modules_);
  header->addWidget(verdict_);
  header->addWidget(parting_);
  header->addWidget(unchanged_);
  tightLayout(this, {{list_, 1}, {footnote_}})->insertLayout(0, header);

  connect(modules_, &QComboBox::activated, &passes_, &PassSelector::chooseList);
  connect(parting_, &QToolButton::clicked, actions["divergence"], &QAction::trigger);
  connect(unchanged_, &QToolButton::clicked, actions["unchanged-passes"], &QAction::trigger);
  connect(&workspace, &Workspace::passesChanged, this, [this] {
    listModules();
    listRows();
  });
  listDelay_.setSingleShot(true);
  listDelay_.setInterval(std::chrono::milliseconds(60));
  connect(&listDelay_, &QTimer::timeout, this, &PassesPanel::listRows);
  const auto listSoon = [this] {
    if (!listDelay_.isActive()) listDelay_.start();
  };
  connect(&workspace, &Workspace::summariesChanged, this, listSoon);
  connect(&workspace.summariser.job(), &Job::progressed, this, listSoon);
  connect(&workspace.blame, &Blame::changed, this, listSoon);
}

void PassesPanel::listModules() {
  QStringList texts;
  for (const PassList& list : workspace_.dump.lists()) texts << moduleText(list);
  if (std::exchange(moduleTexts_, texts) != texts) {
    modules_->clear();
    modules_->addItems(texts);
  }
  if (workspace_.dump.isOpen()) modules_->setCurrentIndex(static_cast<int>(passes_.position().list));
}

void PassesPanel::listRows() {
  rows_.clear();
  if (!workspace_.dump.isOpen()) return list_->setCount(0);
  const PassList& list = passes_.list();
  const PassPosition& at = passes_.position();
  touched_ = workspace_.blame.touchedRows();
  largestChange_ = 1;
  for (const StepSummary& summary : list.summaries) {
    if (summary.stat) largestChange_ = std::max(largestChange_, summary.stat->size());
  }
  const std::size_t shown = at.isWhole ? kWholeRow : at.row;
  if (!list.hasTwoRuns() && list.size() > 1) rows_.push_back(kWholeRow);
  std::int64_t unchanged = 0;
  for (std::size_t row = 0; row < list.size(); ++row) {
    const bool isWanted = !at.isWhole && (row == at.row || row == at.base);
    const bool isUnchanged = list.isUnchanged(row) && !isWanted;
    unchanged += isUnchanged ? 1 : 0;
    if (!isUnchanged || passes_.showsUnchangedRows()) rows_.push_back(row);
  }
  list_->setCount(static_cast<int>(rows_.size()), true);

  verdict_->setText(verdictOf(workspace_.summariser, list, workspace_.dump.lists()));
  verdict_->setVisible(!verdict_->text().isEmpty());
  parting_->setVisible(list.outcome.divergence && list.outcome.divergence->row != at.row);
  const QString rows =
      plainText(withCommas(unchanged)) + (list.hasTwoRuns() ? tr(" with no new difference") : tr(" without change"));
  unchanged_->setText(passes_.showsUnchangedRows() ? tr("Hide %1").arg(rows) : tr("%1 hidden").arg(rows));
  unchanged_->setVisible(unchanged > 0);
  QStringList notes;
  if (!touched_.empty()) notes << tr("Dots: passes that touched the node.");
  if (at.base && !at.isWhole)
    notes << tr("Passes are compared with %1. Press B for one at a time.")
                 .arg(plainText(list.pair.stepOf(*at.base).title()));
  footnote_->setText(notes.join('\n'));
  footnote_->setVisible(!notes.isEmpty());
  // The words around the list decide its height, and so where it must scroll to.
  const int oldHeight = list_->height();
  layout()->activate();
  const auto current = (std::ranges::find(rows_, shown) - rows_.begin()) % std::ssize(rows_);
  list_->setCurrent(RowPlace{static_cast<int>(current)},
                    std::exchange(shownRow_, shown) != shown || list_->height() < oldHeight);
}

Row PassesPanel::rowAt(std::size_t index) const {
  const PassList& list = passes_.list();
  if (index == kWholeRow) return rowOfWhole(list);
  const Step& step = list.pair.stepOf(index);
  const AlignedStep& aligned = list.pair.rows[index];
  Row row{
      .title = plainText(step.title()), .detail = QString(), .dot = std::ranges::count(touched_, index) > 0, .bar = 0};
  const bool isInOneRun = list.hasTwoRuns() && !aligned.isShared();
  if (isInOneRun) row.title += onlyText(aligned);
  const auto isNamesake = [&](std::size_t other) {
    return other != index && other != kWholeRow && list.pair.stepOf(other).pass == step.pass;
  };
  if (!step.pipeline.empty() && !isInOneRun && isPlainPass(step) && std::ranges::any_of(rows_, isNamesake))
    row.title += "  ·  " + plainText(step.pipeline);
  if (index == passes_.position().base && !passes_.position().isWhole) row.lead = tr("base");
  if (list.outcome.divergence && list.outcome.divergence->row == index) row.lead = "≠";
  row.toolTip = row.title + (step.pipeline.empty() ? QString() : tr(" in ") + plainText(step.pipeline)) + "\n" +
                plainText(step.file);
  if (index >= list.summaries.size()) return row;
  const StepSummary& summary = list.summaries[index];
  describe(summary, list.hasTwoRuns(), row);
  // By the square root, so that small passes still show beside a huge one.
  if (summary.stat)
    row.bar = std::sqrt(static_cast<double>(summary.stat->size()) / static_cast<double>(largestChange_));
  return row;
}

void PassesPanel::choose(std::size_t row) {
  if (row == kWholeRow) return passes_.chooseWhole();
  // As in a list of commits, a click with Shift or Ctrl compares two.
  const bool extends = QGuiApplication::keyboardModifiers().testAnyFlags(Qt::ShiftModifier | Qt::ControlModifier);
  const PassPosition& at = passes_.position();
  if (extends && !at.base && !passes_.list().hasTwoRuns()) passes_.choose({at.list, at.row, at.row});
  passes_.chooseRow(row);
}

}  // namespace opdiff
