#include "core/write/diff_text.h"

#include <absl/strings/str_join.h>

#include <algorithm>
#include <cstdlib>
#include <map>
#include <ranges>
#include <set>

#include "core/base/commonest.h"
#include "core/base/text.h"
#include "core/base/utf8.h"
#include "core/diff/causes.h"
#include "core/diff/change_text.h"
#include "core/diff/edit_lines.h"
#include "core/diff/externals.h"
#include "core/diff/groups.h"
#include "core/diff/plumbing.h"
#include "core/diff/tensor_changes.h"
#include "core/diff/totals.h"
#include "core/graph/borders.h"
#include "core/graph/provenance.h"
#include "core/write/cost_report.h"
#include "core/write/partition_text.h"
#include "core/write/quantisation_report.h"
#include "core/write/start_text.h"

namespace opdiff {
namespace {

// With these the short report fits 24 lines.
constexpr std::size_t kMostRewrites = 12;
constexpr std::size_t kMostGroups = 13;
constexpr std::size_t kMostStarts = 2;
constexpr std::size_t kMostGraphChanges = 3;
constexpr std::size_t kMostTensors = 5;
constexpr std::size_t kMostOps = 6;
constexpr std::size_t kMostScopes = 2;
constexpr std::size_t kLongestTitle = 132;
constexpr std::size_t kWidestTitleColumn = 64;
constexpr std::size_t kLongestName = 48;
constexpr std::size_t kLongestValue = 40;
constexpr std::size_t kLongestVerboseValue = 120;

// ANSI styles.
constexpr std::string_view kBold = "1";
constexpr std::string_view kFaint = "2";
constexpr std::string_view kRed = "31";
constexpr std::string_view kGreen = "32";
constexpr std::string_view kYellow = "33";
constexpr std::string_view kBoldRed = "1;31";
constexpr std::string_view kBoldGreen = "1;32";
constexpr std::string_view kBoldYellow = "1;33";

std::string padding(std::string_view text, std::size_t width) {
  return std::string(width - std::min(width, characterCount(text)), ' ');
}

std::string withSign(std::int64_t number) { return (number < 0 ? "−" : "+") + withCommas(std::abs(number)); }

// "nodes 12 → 8 (−4)"
std::string totalText(const Total& total) {
  std::string start = printable(total.name) + " " + withCommas(total.values[kBefore]);
  if (total.growth() == 0) return start;
  return start + " → " + withCommas(total.values[kAfter]) + " (" + withSign(total.growth()) + ")";
}

std::string_view wordFor(RewriteKind kind) {
  constexpr std::array<std::string_view, 9> kWords{"fused", "inlined", "moved",   "replaced", "removed",
                                                   "added", "retyped", "altered", "rewired"};
  return kWords[static_cast<std::size_t>(kind)];
}

std::string_view styleFor(RewriteKind kind) {
  if (kind == RewriteKind::kRemoved) return kRed;
  return kind == RewriteKind::kAdded ? kGreen : kYellow;
}

// A number or a capture's name tells a reader nothing, so such a node also shows its target, value or weight.
std::string detailOf(const Node& node) {
  if ((!node.isNameless && node.captured == kNone) || node.detail.empty()) return "";
  return " " + printable(shortened(node.detail.view(), kLongestValue));
}

std::string countText(const Rewrite* rewrite) { return withCommas(std::ssize(rewrite->patches)); }
std::string titleText(const Rewrite* rewrite) { return printable(shortened(rewrite->title, kLongestTitle)); }

class TextWriter {
 public:
  TextWriter(const Diff& diff, const DiffTextOptions& options)
      : diff_(diff), options_(options), totals_(totalsOf(diff.module(kBefore), diff.module(kAfter))) {}

  std::string run() && {
    addLine(verdictText());
    addFindings(/*withRewrites=*/true);
    return std::move(out_);
  }

  ShortReport inParts() && {
    addFindings(/*withRewrites=*/false);
    ShortReport report{.verdict = verdictText(), .costs = std::move(costs_), .notes = std::move(notes_)};
    if (diff_.verdict() != Verdict::kDifferent) return report;
    for (const Rewrite* rewrite : orderedRewrites() | std::views::take(kMostRewrites))
      report.rewrites.push_back({countText(rewrite), titleText(rewrite), remarkOn(*rewrite)});
    report.moreRewrites = std::ssize(diff_.rewrites()) - std::ssize(report.rewrites);
    return report;
  }

 private:
  void addFindings(bool withRewrites) {
    addClaim();
    if (diff_.verdict() == Verdict::kDifferent) {
      addQuantisation();
      addStarts();
      addCosts();
      addTotals();
      if (isGrouped()) addGroups();
      if (withRewrites) addRewrites();
      addTensors();
      addPartitions();
      if (quantisationOf(diff_) == nullptr) addScopes();
      addGraphChanges();
      addOps();
    }
    addFootnotes();
  }

  std::string styled(std::string_view style, const std::string& text) const {
    if (!options_.colored || text.empty()) return text;
    return "\x1b[" + std::string(style) + "m" + text + "\x1b[0m";
  }
  void addLine(const std::string& line) { out_.append(line).append("\n"); }
  void addNote(const std::string& label, const std::string& text, std::string_view style = kBold) {
    addLine((label.empty() ? " " : styled(style, label)).append(" ").append(text));
    notes_.push_back({label, text});
  }
  void addList(const std::string& label, const std::vector<std::string>& items) {
    if (!items.empty()) addNote(label + ":", absl::StrJoin(items, ", "));
  }
  std::size_t shownOf(std::size_t count, std::size_t most) const {
    return options_.verbose ? count : std::min(count, most);
  }
  std::size_t longestValue() const { return options_.verbose ? kLongestVerboseValue : kLongestValue; }
  const Node& nodeOf(NodePair pair) const { return diff_.module(latestSide(pair)).node(pair[latestSide(pair)]); }

  std::string verdictText() const {
    const Summary& summary = diff_.summary();
    const bool differs = diff_.verdict() == Verdict::kDifferent;
    const bool isInconclusive = diff_.verdict() == Verdict::kInconclusive;
    std::string line = styled(differs          ? kBoldRed
                              : isInconclusive ? kBoldYellow
                                               : kBoldGreen,
                              std::string(nameOf(diff_.verdict())));
    if (diff_.options().identity) line += " by the identity check";
    if (differs) {
      line += ": " + withCommas(summary.changed) + " changed, " + withCommas(summary.removed) + " removed, " +
              withCommas(summary.added) + " added, " + withCommas(summary.same) + " same";
      if (summary.changed + summary.removed + summary.added == 0) {
        line += ", but " + counted(std::ssize(diff_.graphChanges()), "graph property", "graph properties") + " changed";
      }
    } else {
      line += isInconclusive ? ": no difference in " + counted(summary.same, "node")
                             : ": " + counted(summary.same, "node") + " compared";
      line += reservationText(diff_.withheld());
    }
    return line;
  }

  void addClaim() {
    const AspectSet& ignored = diff_.options().ignored;
    if ((ignored.contains(Aspect::kForm) || ignored.contains(Aspect::kRounding)) && !diff_.obstacleToProof().empty())
      addNote("form could not be ignored:", diff_.obstacleToProof(), kBoldYellow);
    if (!diff_.differsOnlyInForm()) return;
    std::string flags;
    for (const Aspect aspect : aspectsToIgnore(diff_.computes(), diff_.forms())) {
      if (!ignored.contains(aspect)) flags.append(" --ignore ").append(nameOf(aspect));
    }
    const bool advises = diff_.verdict() == Verdict::kDifferent && !flags.empty();
    addNote(claimText(diff_.computes()) + ":",
            formsText(diff_.forms()) + (advises ? "; to accept that, pass" + flags : ""), kBoldGreen);
  }

  void addTotals() {
    std::vector<std::string> items{totalText(totals_.nodes)};
    for (const Total& total : {totals_.fusions, totals_.copies, totals_.collectives}) {
      if (total.values != Sided<std::int64_t>{}) items.push_back(totalText(total));
    }
    for (const Total& total : {totals_.functions, totals_.arguments, totals_.outputs}) {
      if (total.growth() != 0) items.push_back(totalText(total));
    }
    addList("totals", items);
  }

  void addCosts() {
    if (diff_.options().identity) return;
    const CostComparison comparison = options_.costs != nullptr ? *options_.costs : compareCostsBriefly(diff_);
    hasToldDonation_ = std::ranges::count(comparison.findings, Cause::kDonation, &Finding::cause) > 0;
    costs_ = costLines(comparison);
    for (const auto& [label, text] : costs_)
      addLine((label.empty() ? " " : styled(kBold, label)).append(" ").append(text));
  }

  void addQuantisation() {
    const QuantisationStory* story = quantisationOf(diff_);
    if (story == nullptr) return;
    for (const auto& [label, text] : quantisationLines(*story, options_.verbose)) addNote(label, text);
  }

  // Where most of the change only follows from a few nodes, those are the news.
  void addStarts() {
    const std::vector<Start> starts = tellingStartsOf(diff_, lines_);
    for (const Start& start : std::span(starts).first(shownOf(starts.size(), kMostStarts))) {
      const std::string line = start.provenance.briefText();
      addNote(line.empty() ? "starts at:" : "starts at " + printable(shortened(line, kLongestName)) + ":",
              startText(start));
    }
  }

  std::string startText(const Start& start) const {
    const Node& node = nodeOf(start.nodes.front());
    std::string text = printable(shortened(node.name.view(), kLongestName)) + detailOf(node);
    if (start.nodes.size() > 1) text += " and " + withCommas(std::ssize(start.nodes) - 1) + " more";
    return text + " (" + startTitle(diff_, start) + "); " + followersText(start);
  }

  bool isGrouped() const { return standsInGroups(diff_); }

  void addGroups() {
    const std::vector<ChangeGroup> groups = changeGroupsOf(diff_);
    const std::span<const ChangeGroup> shown = std::span(groups).first(shownOf(groups.size(), kMostGroups));
    groupLines_ = shown.size();
    std::size_t countWidth = 0;
    std::size_t titleWidth = 0;
    for (const ChangeGroup& group : shown) {
      countWidth = std::max(countWidth, withCommas(group.count).size());
      titleWidth = std::max(titleWidth, characterCount(group.title));
    }
    for (const ChangeGroup& group : shown) {
      const std::string count = withCommas(group.count);
      const std::string detail = printable(shortened(group.detail, kLongestTitle - titleWidth));
      addLine("  " + padding(count, countWidth) + count + " " + styled(kBold, group.title) +
              (detail.empty() ? "" : padding(group.title, titleWidth) + "  " + detail));
      notes_.push_back({count + " " + group.title + (detail.empty() ? "" : ":"), detail});
    }
    if (shown.size() < groups.size()) addMore(groups.size() - shown.size(), "more kind");
  }

  // The rewrites in a line, for when they are too many to list.
  void addKinds() {
    std::map<RewriteKind, std::int64_t> patches;
    for (const Rewrite& rewrite : diff_.rewrites()) patches[rewrite.kind] += std::ssize(rewrite.patches);
    const auto kinds = commonestFirst(patches);
    std::vector<std::string> items;
    items.reserve(kinds.size());
    for (const auto& [kind, count] : kinds) items.push_back(withCommas(count) + " " + std::string(wordFor(kind)));
    addList("rewrites", items);
  }

  bool computes(const Rewrite& rewrite) const {
    return std::ranges::any_of(rewrite.patches.front(), [this](NodePair pair) {
      return !isPlumbing(nodeOf(pair)) && !isReducer(diff_.module(latestSide(pair)), nodeOf(pair).graph);
    });
  }

  std::vector<const Rewrite*> orderedRewrites() {
    std::vector<const Rewrite*> rewrites;
    for (const auto& [rewrite, growth] : orderRewrites(diff_, options_.order, options_.costs)) {
      rewrites.push_back(rewrite);
      if (growth) growths_[rewrite] = *growth;
    }
    return rewrites;
  }

  void addRewrites() {
    std::vector<const Rewrite*> rewrites = orderedRewrites();
    if (rewrites.size() > kMostRewrites && !isGrouped()) addKinds();
    if (isGrouped() && !options_.verbose)
      std::erase_if(rewrites, [this](const Rewrite* each) { return !computes(*each); });
    rewrites.resize(
        shownOf(rewrites.size(), isGrouped() ? kMostGroups - std::min(groupLines_, kMostGroups) : kMostRewrites));
    const std::size_t hidden = diff_.rewrites().size() - rewrites.size();

    std::size_t countWidth = 0;
    std::size_t titleWidth = 0;
    for (const Rewrite* rewrite : rewrites) {
      countWidth = std::max(countWidth, countText(rewrite).size());
      titleWidth = std::max(titleWidth, std::min(characterCount(titleText(rewrite)), kWidestTitleColumn));
    }
    for (const Rewrite* rewrite : rewrites) {
      addLine("  " + padding(countText(rewrite), countWidth) + countText(rewrite) + " × " +
              styled(styleFor(rewrite->kind), titleText(rewrite)) + padding(titleText(rewrite), titleWidth) + "  " +
              styled(kFaint, remarkOn(*rewrite)));
      if (options_.verbose) addPatches(*rewrite);
    }
    if (hidden > 0) addMore(hidden, rewrites.empty() ? "rewrite" : "more rewrite");
  }

  void addTensors() {
    std::vector<const TensorChange*> changes = rankedTensorChanges(diff_);
    // The integers of a weight with other scales say nothing, and nor do the scales.
    std::set<NodePair> requantised;
    for (const Rewrite& rewrite : diff_.rewrites()) {
      if (rewrite.isQuantisation)
        std::ranges::copy(rewrite.patches | std::views::join, std::inserter(requantised, requantised.end()));
    }
    std::erase_if(changes, [&](const TensorChange* change) { return requantised.contains(change->nodes); });
    const std::size_t shown = shownOf(changes.size(), kMostTensors);
    for (const TensorChange* change : std::span(changes).first(shown)) {
      const bool isBroken = change->newNans + change->newInfinities > 0;
      addNote(std::string(change->kind), tensorChangeText(*change), isBroken ? kBoldRed : kBold);
    }
    if (shown < changes.size()) addMore(changes.size() - shown, "more tensor");
  }

  void addPartitions() {
    for (const auto& [label, text] : partitionLines(diff_, options_.verbose)) {
      addNote(label.empty() ? "" : label + ":", text);
    }
  }

  // Says where the changes lie, if most lie in a few scopes that their names do not spell.
  void addScopes() {
    std::map<std::string_view, std::int64_t> nodes;
    std::int64_t total = 0;
    for (const Rewrite& rewrite : diff_.rewrites()) {
      for (const NodePair& pair : rewrite.patches | std::views::join) {
        const Side side = latestSide(pair);
        const std::string_view scope = diff_.module(side).scope(pair[side]).path.view();
        if (isPlumbing(nodeOf(pair))) continue;
        if (!nodeOf(pair).name.view().starts_with(scope)) ++nodes[scope];
        ++total;
      }
    }
    std::vector<std::string> items;
    std::int64_t covered = 0;
    for (const auto& [scope, count] : commonestFirst(nodes) | std::views::take(kMostScopes)) {
      items.push_back(printable(shortened(scope, kWidestTitleColumn)));
      covered += count;
    }
    if (3 * covered >= 2 * total) addList(covered == total ? "in" : "mostly in", items);
  }

  void addMore(std::size_t count, std::string_view what) {
    const char* advice = options_.isForPage ? "; opdiff diff --verbose lists all" : "; --verbose lists all";
    addNote("", styled(kFaint, "… and " + counted(static_cast<std::int64_t>(count), what) + advice));
  }

  // Its cost if that decides the ranking, and where to find its first patch.
  std::string remarkOn(const Rewrite& rewrite) const {
    std::string remark;
    if (const std::optional<Metric> metric = options_.order.metric)
      remark = (growths_.contains(&rewrite) ? deltaText(*metric, growths_.at(&rewrite)) : "unknown") + "  ";
    if (rewrite.rank == RewriteRank::kCheckpointing) return remark + counted(nodeCount(rewrite), "node");
    const Node& node = nodeOf(rewrite.patches.front().front());
    remark += printable(shortened(rewrite.tensor ? rewrite.tensor->name : node.name.view(), kLongestName));
    if (!rewrite.tensor) remark += detailOf(node);
    if (const std::string line = lines_.of(rewrite.patches.front()).briefText(); !line.empty())
      remark += " (" + printable(shortened(line, kLongestName)) + ")";
    return rewrite.patches.size() > 1 ? remark + ", …" : remark;
  }

  void addPatches(const Rewrite& rewrite) {
    for (const std::vector<NodePair>& patch : rewrite.patches) {
      for (const NodePair& pair : patch) addNode(pair, &pair == patch.data() ? "      " : "        ");
    }
  }

  void addNode(NodePair pair, const std::string& indent) {
    const Side side = latestSide(pair);
    const Node& node = nodeOf(pair);
    const bool isPaired = pair[otherSide(side)] != kNone;
    std::string name = node.name.str();
    if (isPaired && diff_.module(kBefore).node(pair[kBefore]).name != node.name) {
      name = diff_.module(kBefore).node(pair[kBefore]).name.str() + " → " + name;
    }
    std::string note = node.op.str() + detailOf(node);
    if (node.graph != diff_.module(side).entry())
      note += " in " + diff_.module(side).graph(node.graph).shownName().str();
    if (const NodeId counterpart = diff_.counterpart(side, pair[side]); counterpart != kNone) {
      note += side == kBefore ? ", merged into " : ", a copy of ";
      note += diff_.module(otherSide(side)).node(counterpart).name.view();
    }
    const Provenance provenance = provenanceOf(diff_.module(side), pair[side]);
    if (!provenance.stack.empty()) note += "  " + provenance.stackText();
    if (!node.name.view().starts_with(provenance.scope)) note += "  " + provenance.scope;
    const std::string glyph = side == kBefore ? styled(kRed, "−") : styled(kGreen, "+");
    addLine(indent + (isPaired ? styled(kYellow, "~") : glyph) + " " + printable(name) + "  " +
            styled(kFaint, printable(note)));
    for (const Change& change : diff_.changes(side, pair[side])) addLine(indent + "    " + changeText(change));
  }

  std::string changeText(const Change& change) const {
    if (change.tensor) return printable(change.key) + ": " + elementsText(*change.tensor);
    std::string label = change.kind == ChangeKind::kAttr ? "" : std::string(nameOf(change.kind));
    if (!change.key.empty()) label += (label.empty() ? "" : " ") + change.key;
    if (change.values == Sided<std::string>{}) return printable(label);
    return printable(label + ": " + transitionText(change, longestValue()));
  }

  void addGraphChanges() {
    std::vector<const GraphChange*> entries;
    for (const GraphChange& entry : diff_.graphChanges()) {
      // The others are told above.
      if ((entry.change.facet != Facet::kDonation || !hasToldDonation_ || options_.verbose) && !entry.change.tensor)
        entries.push_back(&entry);
    }
    const std::size_t shown = shownOf(entries.size(), kMostGraphChanges);
    for (const GraphChange* entry : std::span(entries).first(shown)) {
      const std::string_view graph = diff_.module(kAfter).graph(entry->graphs[kAfter]).shownName().view();
      addNote("graph " + printable(shortened(graph, kLongestName)), changeText(entry->change));
    }
    if (shown < entries.size()) addMore(entries.size() - shown, "more graph change");
  }

  void addOps() {
    if (options_.verbose) {
      addLine(styled(kBold, "ops:"));
      for (const Total& op : totals_.ops) addLine("  " + totalText(op));
      return;
    }
    std::vector<std::string> items;
    for (const Total& op : totals_.ops) {
      if (op.growth() == 0 || items.size() > kMostOps) break;
      const std::string name = printable(shortened(op.name, kLongestName));
      items.push_back(items.size() == kMostOps ? "…" : name + " " + withSign(op.growth()));
    }
    addList("ops", items);
  }

  void addFootnotes() {
    std::vector<std::string> items;
    for (std::size_t i = 0; i < kAspectCount; ++i) {
      const auto aspect = static_cast<Aspect>(i);
      if (diff_.ignored(aspect) > 0)
        items.push_back(std::string(nameOf(aspect)) + " " + withCommas(diff_.ignored(aspect)));
    }
    addList("ignored", items);
    if (const std::int64_t omitted = diff_.uncompared() - countOf(diff_.withheld()); omitted > 0) {
      addList("not compared", {counted(omitted, "detail") + " that a file leaves out, such as a shape"});
    }
    for (const Withheld& withheld : diff_.withheld()) {
      if (!options_.isForPage) addList("withheld", {withheldText(withheld)});
    }
    // A reader who has differences to look at is not misled by these.
    if (diff_.verdict() == Verdict::kDifferent && !options_.verbose && !diff_.differsOnlyInForm()) return;
    if (const std::string externals = externalsText(diff_); !externals.empty())
      addList("outside the graphs", {externals});
  }

  const Diff& diff_;
  const DiffTextOptions& options_;
  Totals totals_;
  std::size_t groupLines_ = 0;
  std::vector<LabelledLine> costs_;
  std::map<const Rewrite*, std::int64_t> growths_;
  bool hasToldDonation_ = false;
  EditLines lines_{diff_};
  std::string out_;
  std::vector<LabelledLine> notes_;
};

}  // namespace

std::string diffText(const Diff& diff, const DiffTextOptions& options) { return TextWriter(diff, options).run(); }

ShortReport shortReport(const Diff& diff, const DiffTextOptions& options) {
  return TextWriter(diff, options).inParts();
}

}  // namespace opdiff
