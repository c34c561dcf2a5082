#include "core/summary/headline.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_join.h>

#include <algorithm>
#include <ranges>
#include <utility>

#include "core/base/text.h"
#include "core/diff/change_text.h"
#include "core/diff/tensor_changes.h"
#include "core/summary/rewrite_words.h"
#include "core/write/quantisation_report.h"

namespace opdiff {
namespace {

constexpr std::size_t kLongestToldTitle = 160;
constexpr std::size_t kMostGroupsInHeadline = 3;
constexpr std::int64_t kLeastShareOfToldGroup = 20;
constexpr std::size_t kMostInputsInMakeup = 2;
// So few instances in all are an edit, and more are a pass's work.
constexpr std::size_t kMostPatchesOfEdit = 4;
// The graph's size is news if it changed by one in this many.
constexpr std::int64_t kLeastShareOfGrowth = 5;
constexpr std::int64_t kFewestNodesOfGrowth = 4;

// "jit_step (training a 6-layer transformer)"
std::string modelText(const SummarySubject& subject) {
  const Makeup& makeup = subject.makeup();
  const std::string kind = makeup.kindText(subject.earlierMakeup());
  const std::string name =
      makeup.name.empty() ? "The " + std::string(subject.module().family().name) + " graph" : makeup.name;
  return kind.empty() ? name : name + " (" + kind + ")";
}

std::string inWords(std::vector<std::string> clauses) {
  if (clauses.size() < 2) return absl::StrJoin(clauses, "");
  const std::string last = std::move(clauses.back());
  clauses.pop_back();
  return absl::StrJoin(clauses, ", ") + " and " + last;
}

std::string predicateOfOne(const SummarySubject& subject) {
  std::vector<std::string> clauses;
  const ModelInterface& interface = subject.interface();
  clauses.push_back("has " + (interface.parameters > 0 ? parameterCountText(interface.parameters) + " parameters"
                                                       : counted(countWrittenNodes(subject.module()), "node")));
  if (interface.shards > 1) clauses.back() += " on " + counted(interface.shards, "device");
  const auto add = [&](Metric metric, const char* verb, const char* unit) {
    if (const Figure figure = subject.figureOf(kBefore, metric).value_or(Figure()); figure.amount > 0)
      clauses.push_back(verb + figureText(metric, figure) + unit);
  };
  add(Metric::kTime, "takes ", "");
  add(Metric::kMemory, "needs ", "");
  if (clauses.size() < 3) add(Metric::kFlops, "does ", " FLOPs");
  return " " + inWords(std::move(clauses));
}

// "resharded at model.py:36 (18 more all-gather a step)"
std::string causeClause(Finding finding) {
  const std::string symptom = printable(std::exchange(finding.symptom, ""));
  finding.title = withoutDialect(finding.title);
  return finding.causeText() + (symptom.empty() ? "" : " (" + symptom + ")");
}

// Empty if the costs hold no news.
std::string predicateOfCosts(const SummarySubject& subject) {
  if (subject.comparison == nullptr) return "";
  const std::vector<Finding>& findings = subject.comparison->findings;
  const MetricChange* change = subject.leadingChange();
  const auto loss = std::ranges::find_if(findings, &Finding::isUnmeasuredLoss);
  if (loss != findings.end() && (change == nullptr || change->growth() < 0)) return " got worse: " + causeClause(*loss);
  if (change == nullptr) return "";
  const Finding* cause = subject.leadingFinding();
  if (cause == nullptr || cause->cause == Cause::kUnattributed) return " " + change->claimText();
  return " " + change->claimText() + ": " + causeClause(*cause);
}

std::string editText(const SummarySubject& subject, const LeadingRewrite& leading) {
  const RewriteWords words = wordsOfRewrite(subject, leading);
  const std::string place = words.place.text();
  if (place.empty()) return words.countedTitle;
  return words.countedTitle + (leading.rewrite->patches.size() > 1 ? ", e.g. " : " ") + place;
}

std::string groupsText(const SummarySubject& subject, std::span<const LeadingRewrite> rewrites) {
  return absl::StrJoin(chiefGroupsOf(subject, rewrites), ", ", [](std::string* out, const ChangeGroup* group) {
    out->append(withCommas(group->count) + " " + group->title);
  });
}

// " shrinks from 1,831 to 449 nodes". May be empty.
std::string growthPredicate(const SummarySubject& subject) {
  if (subject.isCompilation()) return " is compiled";
  const std::int64_t before = countWrittenNodes(subject.viewed.module(kBefore));
  const std::int64_t after = countWrittenNodes(subject.viewed.module(kAfter));
  if (const std::int64_t step = std::abs(after - before);
      step < kFewestNodesOfGrowth || kLeastShareOfGrowth * step < before)
    return "";
  return (after < before ? " shrinks from " : " grows from ") + withCommas(before) + " to " + counted(after, "node");
}

// Empty if no node changed.
std::string workText(const SummarySubject& subject, std::span<const LeadingRewrite> rewrites) {
  if (rewrites.empty()) return "";
  if (const TensorChange* tensor = rewrites.front().rewrite->tensor; tensor != nullptr) {
    const auto count = std::ssize(subject.diff()->tensorChanges());
    return count == 1 ? tensorChangeText(*tensor) : counted(count, tensor->kind) + " changed";
  }
  std::size_t patches = 0;
  std::size_t telling = 0;
  for (const LeadingRewrite& leading : rewrites) {
    patches += leading.isPlumbing ? 0 : leading.rewrite->patches.size();
    telling += leading.isPlumbing ? 0 : 1;
  }
  const bool isOneEdit = !subject.starts.empty() || telling <= 1 || (patches <= kMostPatchesOfEdit && telling <= 2);
  if (subject.isCompilation()) return groupsText(subject, rewrites);
  if (isOneEdit) return editText(subject, rewrites.front());
  if (!std::ranges::all_of(subject.groups, &ChangeGroup::isVague)) return groupsText(subject, rewrites);
  return editText(subject, rewrites.front()) + ", and " + counted(std::ssize(rewrites) - 1, "more rewrite");
}

std::string predicateOfDifference(const SummarySubject& subject, std::span<const LeadingRewrite> rewrites) {
  const Diff& diff = *subject.diff();
  if (const QuantisationStory* story = subject.story())
    return ": " + story->layersText() + "; weights " + weightBytesText(*story);
  const std::string work = workText(subject, rewrites);
  if (std::string costs = predicateOfCosts(subject); !costs.empty()) {
    if (work.empty()) return costs;
    if (costs.find(": ") == std::string::npos) return costs + ": " + work;
    // That the compiler is the cause does not say what it did.
    const Finding* cause = subject.leadingFinding();
    return cause != nullptr && cause->cause == Cause::kCompiler ? costs + "; " + work : costs;
  }
  if (!subject.isCompilation() && diff.differsOnlyInForm())
    return ": " + claimText(diff.computes()) + "; " + formsText(diff.forms());
  if (!work.empty()) {
    const std::string growth = growthPredicate(subject);
    return (growth.empty() ? " changed" : growth) + ": " + work;
  }
  if (diff.graphChanges().empty()) return " changed";
  const Change& change = diff.graphChanges().front().change;
  return " changed in no node, but in its " + printable(shortened(change.label(), kLongestToldTitle));
}

std::string predicateOfPair(const SummarySubject& subject, std::span<const LeadingRewrite> rewrites) {
  const Diff* diff = subject.diff();
  if (diff == nullptr) return " cannot be compared with a graph of another family";
  if (subject.differs()) return predicateOfDifference(subject, rewrites);
  // The same graph may yet be compiled or run differently.
  const std::string costs = predicateOfCosts(subject);
  if (diff->verdict() == Verdict::kInconclusive)
    return " shows no difference" + reservationText(diff->withheld()) + ", so the result is inconclusive";
  if (!costs.empty()) return " has the same graph, but" + costs;
  if (diff->verdict() == Verdict::kIdentical) return " is identical on both sides";
  return " is equivalent on both sides: " +
         (diff->differsOnlyInForm() ? formsText(diff->forms()) : "they differ only in what is ignored");
}

}  // namespace

std::vector<const ChangeGroup*> chiefGroupsOf(const SummarySubject& subject, std::span<const LeadingRewrite> rewrites) {
  std::vector<const ChangeGroup*> told;
  told.reserve(subject.groups.size());
  for (const ChangeGroup& group : subject.groups) told.push_back(&group);
  const auto leads = [&](const ChangeGroup* group) {
    return std::ranges::count(group->rewrites, rewrites.front().rewrite) > 0;
  };
  std::ranges::stable_sort(told, std::greater(), [&](const ChangeGroup* group) {
    return std::tuple(leads(group), !group->isVague, group->count);
  });
  told.resize(std::min(told.size(), kMostGroupsInHeadline));
  const std::int64_t largest = std::ranges::max(told, {}, &ChangeGroup::count)->count;
  const bool isAllVague = told.front()->isVague;
  std::erase_if(told, [&](const ChangeGroup* group) {
    return !leads(group) && ((group->isVague && !isAllVague) || group->count * kLeastShareOfToldGroup < largest);
  });
  std::ranges::sort(told);
  return told;
}

std::string headlineText(const SummarySubject& subject, std::span<const LeadingRewrite> rewrites) {
  return modelText(subject) + (subject.viewed.isPair() ? predicateOfPair(subject, rewrites) : predicateOfOne(subject));
}

std::string makeupText(const SummarySubject& subject) {
  std::vector<std::string> phrases = subject.makeup().phrases(subject.earlierMakeup());
  phrases.insert(phrases.begin(), std::string(subject.module().family().name));
  const std::vector<ModelValue>& inputs = subject.interface().inputs;
  if (!inputs.empty() && inputs.size() <= kMostInputsInMakeup) phrases.push_back("takes " + valuesText(inputs));
  return absl::StrJoin(phrases, " · ");
}

std::string verdictLine(const SummarySubject& subject) {
  const Diff* diff = subject.diff();
  if (diff == nullptr) return subject.viewed.isPair() ? "not compared" : "";
  const Summary& counts = diff->summary();
  std::string line(nameOf(diff->verdict()));
  if (diff->options().identity) line += " by the identity check";
  if (!subject.differs())
    return line + ": no difference in " + counted(counts.same, "node") + reservationText(diff->withheld());
  line += counts.changed + counts.removed + counts.added == 0
              ? ": " + counted(std::ssize(diff->graphChanges()), "graph property", "graph properties") + " changed"
              : ": " + withCommas(counts.changed) + " changed, " + withCommas(counts.removed) + " removed, " +
                    withCommas(counts.added) + " added";
  line += reservationText(diff->withheld());
  return diff->differsOnlyInForm() ? line + "; " + claimText(diff->computes()) : line;
}

Tone toneOfVerdict(const SummarySubject& subject) {
  if (subject.diff() == nullptr || subject.diff()->verdict() == Verdict::kInconclusive) return Tone::kDoubt;
  return subject.differs() && !subject.diff()->differsOnlyInForm() ? Tone::kNeutral : Tone::kGain;
}

}  // namespace opdiff
