// The sentences of a comparison of costs.
#include <absl/strings/str_format.h>
#include <absl/strings/str_join.h>

#include <algorithm>
#include <cmath>

#include "core/base/text.h"
#include "core/findings/findings.h"
#include "core/graph/cost_rules.h"

namespace opdiff {
namespace {

constexpr std::size_t kMostLandingsTold = 3;
constexpr std::size_t kLongestFindingTitle = 160;
constexpr std::size_t kLongestPlace = 48;
// From this factor on, growth is told as one.
constexpr double kLeastFactor = 1.5;
// Less makes no headline.
constexpr double kLeastGrowth = 0.001;

struct Verb {
  Metric metric;
  std::string_view verb;
  std::string_view less;
  // How much a relative change weighs in the choice of the headline.
  double weight;
};

constexpr std::array kVerbs{
    Verb{Metric::kMemory, "needs", "less", 1},          Verb{Metric::kTime, "takes", "less", 1},
    Verb{Metric::kFlops, "does", "fewer", 0.5},         Verb{Metric::kCollectives, "moves", "fewer", 0.2},
    Verb{Metric::kBytesAccessed, "has", "fewer", 0.05},
};

std::string percentText(double share) {
  const double percent = 100 * std::abs(share);
  if (percent < 0.05) return "under 0.1%";
  return absl::StrFormat("%.*f%%", percent < 9.95 || (percent >= 99.5 && percent < 100) ? 1 : 0, percent);
}

std::string subjectOf(const CostedProgram& program) {
  return program.name.empty() ? "the program" : printable(shortened(program.name, kLongestPlace));
}

std::string_view sampleClause(const CostedProgram& program) {
  return program.costs->inputSizes().isBatchOpen ? " for one sample" : "";
}

}  // namespace

std::string_view nameOf(Cause cause) {
  constexpr auto kNames = std::to_array<std::string_view>({"edit", "donation", "compiler", "unattributed"});
  return kNames[static_cast<std::size_t>(cause)];
}

std::string Finding::causeText() const {
  const std::string line = shortened(withoutFolders(location), kLongestPlace);
  std::string sentence = shortened(title, kLongestFindingTitle);
  if (!line.empty()) {
    const std::string_view from = withoutFolders(caller);
    const bool isSameFile = from.substr(0, from.rfind(':')) == line.substr(0, line.rfind(':'));
    sentence +=
        " at " + line +
        (from.empty() ? ""
                      : " from " + shortened(isSameFile ? from.substr(std::min(from.rfind(':'), from.size())) : from,
                                             kLongestPlace));
  } else if (!scope.empty()) {
    sentence += " in " + shortened(scope, kLongestPlace);
  }
  if (!symptom.empty()) sentence += ": " + symptom;
  return printable(sentence);
}

std::string Finding::text() const {
  const std::string line = shortened(withoutFolders(location), kLongestPlace);
  std::string sentence = causeText();
  std::vector<std::string> places;
  for (const Landing& landing : landings) {
    if (places.size() == kMostLandingsTold || !isWorthTelling(landing, delta)) break;
    const std::size_t colon = line.rfind(':');
    const bool isSameFile = colon != std::string::npos && landing.place.starts_with(line.substr(0, colon + 1));
    places.push_back(
        (isSameFile ? "line " + landing.place.substr(colon + 1) : shortened(landing.place, kLongestPlace)) + " (" +
        amountText(metric, std::abs(landing.delta)) + ")");
  }
  const bool landsOnItself = places.size() == 1 && (landings.front().place == line ||
                                                    (line.empty() && scope.ends_with(landings.front().place)));
  // Where large parts cancel, none of them explains the rest.
  if (!places.empty() && !landsOnItself && std::abs(landings.front().delta) / 2 <= std::abs(delta))
    sentence += "; lands in " + printable(absl::StrJoin(places, ", "));
  return sentence;
}

double MetricChange::growth() const {
  if (delta() == noise) return 0;
  return figures[kBefore].amount == 0
             ? INFINITY
             : static_cast<double>(delta() - noise) / static_cast<double>(figures[kBefore].amount);
}

std::string MetricChange::growthText() const {
  if (delta() == noise || std::isinf(growth())) return "";
  if (growth() + 1 >= kLeastFactor) return absl::StrFormat("%.*f times", growth() + 1 < 9.95 ? 1 : 0, growth() + 1);
  return std::abs(growth()) < 0.0005 ? percentText(growth()) : (growth() < 0 ? "−" : "+") + percentText(growth());
}

std::string MetricChange::claimText() const {
  const Verb& verb = *std::ranges::find(kVerbs, metric, &Verb::metric);
  const std::string_view title = titleOf(metric);
  std::string how = absl::StrFormat("%s %s %s", percentText(growth()), growth() > 0 ? "more" : verb.less, title);
  if (growth() + 1 >= kLeastFactor) how = absl::StrFormat("%s the %s", growthText(), title);
  if (std::isinf(growth())) how = absl::StrFormat("%s, where it had none", title);
  const std::string_view reservation = isMuchNoise()                                   ? ", leaving out noise"
                                       : figures[kAfter].quality == Quality::kEstimate ? ", by an estimate"
                                       : isPartial                                     ? ", as far as known"
                                                                                       : "";
  return absl::StrFormat("%s %s%s", verb.verb, how, reservation);
}

const MetricChange* CostComparison::find(Metric metric) const {
  const auto found = std::ranges::find(changes, metric, &MetricChange::metric);
  return found == changes.end() ? nullptr : &*found;
}

const MetricChange* CostComparison::leadingChange() const {
  const MetricChange* leading = nullptr;
  double most = 0;
  for (const Verb& each : kVerbs) {
    const MetricChange* change = find(each.metric);
    if (change == nullptr || !change->isComparable || change->isNoise || std::abs(change->growth()) < kLeastGrowth)
      continue;
    // Until ops are fused, it counts values that will never reach memory.
    if (each.metric == Metric::kBytesAccessed && isOptimised != Sided<bool>{true, true}) continue;
    // As a factor either way, of which no more than a doubling counts, and a loss twice as much as a gain.
    const double size = std::min(std::abs(std::log2(1 + change->growth())), 1.0);
    if (const double weight = each.weight * size * (change->growth() > 0 ? 2 : 1); weight > most) {
      most = weight;
      leading = change;
    }
  }
  return leading;
}

std::string headlineOf(const CostedProgram& program) {
  std::vector<std::string> clauses;
  for (const Verb& each : std::span(kVerbs).first(3)) {
    const std::optional<Figure> figure = program.costs->total(each.metric);
    if (figure)
      clauses.push_back(absl::StrFormat("%s %s%s", each.verb, figureText(each.metric, *figure),
                                        each.metric == Metric::kFlops ? " FLOPs" : ""));
  }
  if (clauses.empty()) return subjectOf(program) + " gives no costs";
  const std::string last = clauses.back();
  clauses.pop_back();
  return subjectOf(program) + " " + absl::StrJoin(clauses, ", ") + (clauses.empty() ? "" : " and ") + last +
         std::string(sampleClause(program));
}

std::string CostComparison::headline() const {
  const std::string subject = subjectOf(programs[kAfter]);
  const MetricChange* change = leadingChange();
  const auto news = std::ranges::find_if(findings, &Finding::isUnmeasuredLoss);
  if (news != findings.end() && (change == nullptr || change->growth() < 0)) return subject + ": " + news->text();
  if (change == nullptr) {
    std::vector<std::string> same;
    bool isExactly = true;
    for (const Verb& each : kVerbs) {
      const MetricChange* known = find(each.metric);
      if (known == nullptr || !known->isComparable || known->figures[kAfter].amount == 0) continue;
      if (!known->isNoise && std::abs(known->growth()) >= kLeastGrowth) continue;
      isExactly = isExactly && known->delta() == 0;
      same.push_back(std::string(titleOf(each.metric)) + (known->isNoise ? " within the noise" : ""));
    }
    return same.empty()
               ? ""
               : subject + (isExactly ? " costs the same: " : " costs about the same: ") + absl::StrJoin(same, ", ");
  }
  if (change->isMuchNoise()) {
    return absl::StrFormat("%s %s: %s on %s", subject, change->claimText(),
                           deltaText(change->metric, change->delta() - change->noise),
                           amountText(change->metric, change->figures[kBefore].amount));
  }
  return absl::StrFormat("%s %s: %s%s", subject, change->claimText(),
                         transitionText(change->metric, change->figures[kBefore], change->figures[kAfter]),
                         sampleClause(programs[programs[kAfter].costs->inputSizes().isBatchOpen ? kAfter : kBefore]));
}

}  // namespace opdiff
