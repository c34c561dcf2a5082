#include <absl/strings/str_format.h>

#include <algorithm>
#include <array>
#include <optional>
#include <ranges>
#include <set>

#include "core/base/text.h"
#include "core/findings/edit_finders.h"

namespace opdiff {
namespace {

// Beyond this many lone sites, looking for the code that moved would take quadratic time.
constexpr std::size_t kMostMovesTried = 256;
// So many ops of the same kinds can be met with anywhere.
constexpr std::int64_t kFewOps = 4;

bool mentionsSharding(const OpTally& tally) {
  return std::ranges::any_of(tally,
                             [](const auto& entry) { return entry.first.find("shard") != std::string_view::npos; });
}

// As JAX calls a product or a convolution, or a compiler does.
bool namesLayer(std::string_view name) {
  constexpr auto kLayers =
      std::to_array<std::string_view>({"dot", "dot_general", "conv_general_dilated", "convolution"});
  return std::ranges::count(kLayers, name.substr(name.rfind('.') + 1)) > 0;
}

std::string loopText(std::int64_t turns) { return turns < 0 ? "loop" : "loop of " + withCommas(turns); }

// A call whose forward pass keeps less for the gradient on one side, which has remat there or no gradient at all.
struct LeanCall {
  SiteId call = kNone;
  Side side = kBefore;
  bool isOfGradient = false;
};

class EditFinder {
 public:
  EditFinder(const Sites& sites, const SiteTable& table, Edits& edits)
      : sites_(sites),
        table_(table),
        edits_(edits),
        ops_(table.ops),
        leanAround_(ops_.size()),
        isInCheckpoint_(ops_.size()),
        isInLoopEdit_(ops_.size()) {}

  void run() && {
    for (SiteId site = 0; site < ops_.size(); ++site) {
      for (const Side side : kSides) {
        if (site != kRootSite && ops_[site][side].exists())
          functions_[side].emplace(sites_[site].parent, sites_[site].function);
      }
    }
    for (SiteId site = 0; table_.isOptimised && site < ops_.size(); ++site) {
      if (!isShared(site) && !isShared(sites_[site].parent)) mergedLines_.insert(sites_[site].line);
    }
    // Without callers, any line may lie under the checkpoint.
    for (SiteId site = 0; sites_.isFlat() && site < ops_.size(); ++site) {
      if (ops_[site][kBefore].recomputed.empty() != ops_[site][kAfter].recomputed.empty())
        leanAround_[kRootSite] = {site, ops_[site][kAfter].recomputed.empty() ? kBefore : kAfter};
    }
    for (SiteId site = 0; site < ops_.size(); ++site) visit(site);
    for (const Side side : kSides) {
      // Code that was only put into a function of its own is no edit.
      for (const auto& [site, calls] : loneCalls_[side]) {
        if (withLoneCalls(site, kBefore) != withLoneCalls(site, kAfter)) {
          rewritten_.insert(site);
        } else {
          rewritten_.erase(site);
        }
      }
    }
    dropResidualsOfSharedCalls();
    addPolicyEdits();
    addRepeats();
    addMoves();
    for (const SiteId site : rewritten_) addRewrite(site);
  }

 private:
  bool isShared(SiteId site) const { return ops_[site][kBefore].exists() && ops_[site][kAfter].exists(); }

  // Callers come first.
  void visit(SiteId site) {
    const SiteId parent = sites_[site].parent;
    leanAround_[site] = leanAround_[parent];
    isInLoopEdit_[site] = isInLoopEdit_[parent];
    const auto& [before, after] = ops_[site];
    isInCheckpoint_[site] = isInCheckpoint_[parent] || !before.recomputed.empty() || !after.recomputed.empty();
    if (mergedLines_.contains(sites_[site].line) && site != kRootSite) return;
    if (!isShared(site) && (!sites_.isFlat() || before.recomputed == after.recomputed)) return visitLone(site);
    if (!isUnderGradientEdit(site)) visitTransformations(site);
    if (before.loops != after.loops && !differsOnlyInCopies(before.loops, after.loops) && addLoopEdit(site)) return;
    if (before.opcodes == after.opcodes || (table_.isOptimised && before.forward == after.forward)) return;
    const bool isExplained = leanAround_[site].call != kNone
                                 ? !isEditedBesidesResiduals(site)
                                 : isInLoopEdit_[site] && haveSameKinds(before.forward, after.forward);
    if (isExplained) return;
    if (const auto ratio = proportionOf(before.forward, after.forward, table_.isOptimised);
        ratio && ratio->first != ratio->second) {
      repeats_[*ratio].push_back(site);
    } else {
      rewritten_.insert(site);
    }
  }

  bool isUnderGradientEdit(SiteId site) const {
    return leanAround_[site].call != kNone && leanAround_[site].isOfGradient;
  }

  void visitTransformations(SiteId site) {
    const auto& [before, after] = ops_[site];
    const Side leaner = sizeOf(before.recomputed) >= sizeOf(after.recomputed) ? kBefore : kAfter;
    const Side underived = before.derivedInside.empty() ? kBefore : kAfter;
    const SiteOps& plain = ops_[site][underived];
    // Under a checkpoint, a gradient's ops do not all find their lines.
    const bool hasGradientOnce = plain.derivedInside.empty() &&
                                 sizeOf(ops_[site][otherSide(underived)].derivedInside) > 1 &&
                                 !isInCheckpoint_[sites_[site].parent] && !sites_.isFlat() && mergedLines_.empty();
    if (hasGradientOnce && !plain.inside.empty() &&
        lackedBy(plain.inside, ops_[site][otherSide(underived)].inside).empty()) {
      edits_.add(
          {Edit::Kind::kGradient, underived == kBefore ? "gradient no longer stopped" : "gradient stopped", {site}});
      leanAround_[site] = {site, underived, true};
    } else if (before.recomputed.empty() != after.recomputed.empty()) {
      edits_.add({Edit::Kind::kRemat, after.recomputed.empty() ? "remat removed" : "remat added", {site}});
      leanAround_[site] = {site, leaner};
    } else if (!before.recomputed.empty() && !proportionOf(before.recomputed, after.recomputed, table_.isOptimised)) {
      policies_.push_back(site);
      leanAround_[site] = {site, leaner};
    }
  }

  // Only the outermost lone site is news. If its whole function is lone, the line that calls that was edited.
  void visitLone(SiteId site) {
    const SiteId parent = sites_[site].parent;
    const Side side = ops_[site][kAfter].exists() ? kAfter : kBefore;
    const SiteOps& ops = ops_[site][side];
    if (site == kRootSite || !isShared(parent) || ops.inside.empty()) return;
    if (parent == kRootSite || functions_[otherSide(side)].contains({parent, sites_[site].function})) {
      lone_[side].push_back(site);
    } else if (edits_.at(parent).empty()) {
      addTo(loneCalls_[side][parent], ops.inside);
    }
  }

  // As when a layer with a loop in it is added.
  static bool differsOnlyInCopies(const std::vector<std::int64_t>& before, const std::vector<std::int64_t>& after) {
    return std::set(before.begin(), before.end()) == std::set(after.begin(), after.end());
  }

  bool addLoopEdit(SiteId site) {
    const auto& [before, after] = ops_[site];
    // A compiler makes loops of its own, and a library function may have one.
    const auto isAnother = [](const SiteOps& one, const SiteOps& other) {
      return 2 * sizeOf(lackedBy(one.inside, other.inside)) > sizeOf(one.inside);
    };
    if (isAnother(before, after) || isAnother(after, before) || (before.inside.empty() && after.inside.empty()))
      return false;
    std::vector<std::int64_t> gone;
    std::vector<std::int64_t> come;
    std::ranges::set_difference(before.loops, after.loops, std::back_inserter(gone));
    std::ranges::set_difference(after.loops, before.loops, std::back_inserter(come));
    std::string title;
    if (gone.empty()) {
      title = "work moved into a " + loopText(come.back());
    } else if (come.empty()) {
      const bool isUnrolled = !table_.isOptimised && sizeOf(after.inside) >= 2 * sizeOf(before.inside);
      title = loopText(gone.back()) + (isUnrolled ? " unrolled" : " removed");
    } else {
      title = loopText(gone.back()) + " → " + (come.back() < 0 ? "unknown length" : withCommas(come.back()));
    }
    edits_.add({Edit::Kind::kLoop, title, {site}});
    isInLoopEdit_[site] = true;
    return true;
  }

  // For a gradient without remat, the forward pass also computes what that will need. So more ops on that side are no
  // edit, unless remat has their like nowhere.
  bool isEditedBesidesResiduals(SiteId site) const {
    const auto [call, lean, isOfGradient] = leanAround_[site];
    const OpTally& own = ops_[site][lean].forward;
    const OpTally& other = ops_[site][otherSide(lean)].forward;
    if (!lackedBy(own, other).empty()) return true;
    const OpTally more = lackedBy(lackedBy(other, own), ops_[sites_.isFlat() ? kRootSite : call][lean].derivedInside);
    return !isOfGradient &&
           std::ranges::any_of(more, [](const auto& entry) { return entry.first != "reduce_precision"; });
  }

  // A function that JAX traced once for several calls does not lie under the one whose gradient changed.
  void dropResidualsOfSharedCalls() {
    absl::flat_hash_map<LineId, Side> leanSides;
    for (SiteId site = 0; site < ops_.size(); ++site) {
      if (isUnderGradientEdit(site)) leanSides.try_emplace(sites_[site].line, leanAround_[site].side);
    }
    const auto onlyGains = [&](SiteId site) {
      const auto lean = leanSides.find(sites_[site].line);
      return lean != leanSides.end() &&
             lackedBy(ops_[site][lean->second].forward, ops_[site][otherSide(lean->second)].forward).empty();
    };
    std::erase_if(rewritten_, onlyGains);
    for (const Side side : kSides) std::erase_if(lone_[side], onlyGains);
    for (auto& [ratio, repeated] : repeats_) std::erase_if(repeated, onlyGains);
    std::erase_if(repeats_, [](const auto& entry) { return entry.second.empty(); });
  }

  // What a checkpoint computes again also changes with the lines inside it.
  void addPolicyEdits() {
    std::vector<bool> holdsEdit(ops_.size());
    const auto mark = [&](const auto& edited) {
      for (const SiteId site : edited) holdsEdit[site] = true;
    };
    mark(rewritten_);
    std::ranges::for_each(lone_, mark);
    std::ranges::for_each(repeats_ | std::views::values, mark);
    for (auto site = static_cast<SiteId>(ops_.size()); site-- > 0;) {
      if (holdsEdit[site]) holdsEdit[sites_[site].parent] = true;
    }
    for (const SiteId site : policies_) {
      const bool hasOtherCalls = sites_[site].parent == kRootSite && edits_.firstOf(Edit::Kind::kGradient) != kNone;
      if (holdsEdit[sites_.isFlat() ? kRootSite : site] || hasOtherCalls) continue;
      const auto& [before, after] = ops_[site];
      const bool savesMore = sizeOf(after.recomputed) < sizeOf(before.recomputed);
      edits_.add({Edit::Kind::kRemat, savesMore ? "remat saves more" : "remat saves less", {site}});
    }
  }

  // The lines that all occur more often by one factor are one edit, as of the number of layers.
  void addRepeats() {
    std::vector<std::pair<Proportion, std::vector<SiteId>>> groups(repeats_.begin(), repeats_.end());
    std::ranges::stable_sort(groups, std::greater(), [](const auto& group) { return group.second.size(); });
    for (const auto& [ratio, repeated] : groups) {
      const double factor = static_cast<double>(ratio.second) / static_cast<double>(ratio.first);
      const SiteId caller = callerOfRepeats(repeated);
      const EditId first = edits_.firstOf(Edit::Kind::kRepeats);
      // Lines that also run outside the loop, or on all turns but one, grow by other factors.
      if (first != kNone && (factor > 1) == (groups.front().first.second > groups.front().first.first) &&
          (sites_.liesIn(edits_[first].sites.front(), caller) || sites_.liesIn(caller, edits_[first].sites.front())))
        continue;
      // One more of a line's only kind of op is likelier written out than looped over.
      const bool isOfOneKind = table_.isOptimised || ops_[repeated.front()][kBefore].forward.size() == 1;
      if (repeated.size() == 1 && isOfOneKind && std::max(factor, 1 / factor) <= 2) {
        rewritten_.insert(repeated.front());
        continue;
      }
      Edit edit{Edit::Kind::kRepeats, repeatsText(repeated, ratio), repeated};
      if (caller != kRootSite && caller != repeated.front()) edit.sites.insert(edit.sites.begin(), caller);
      edits_.add(std::move(edit));
    }
  }

  // The copies are written out, so the words must not suggest a loop.
  std::string repeatsText(std::span<const SiteId> repeated, Proportion ratio) const {
    const Side side = ratio.second > ratio.first ? kAfter : kBefore;
    OpTally surplus;
    for (const SiteId site : repeated)
      addTo(surplus, surplusOf(ops_[site][side].forward, ops_[site][otherSide(side)].forward));
    std::int64_t layers = 0;
    for (const auto& [name, count] : surplus) layers += namesLayer(name) ? count : 0;
    const std::string verb = side == kAfter ? " added" : " removed";
    if (layers == 1) return "a layer" + verb + " (" + tallyText(surplus) + ")";
    // One layer more than seven is no factor that anyone would know.
    const std::string factor = ratio.first > 2
                                   ? absl::StrFormat("%d for every %d", ratio.second, ratio.first)
                                   : absl::StrFormat("%.3g times as many", static_cast<double>(ratio.second) /
                                                                               static_cast<double>(ratio.first));
    const std::string what = layers == 0 ? tallyText(surplus) + verb : side == kAfter ? "more layers" : "fewer layers";
    return what + " (" + factor + ")";
  }

  // The outermost line that calls them all and hardly anything else, or the root.
  SiteId callerOfRepeats(std::span<const SiteId> repeated) const {
    SiteId common = repeated.front();
    std::int64_t size = 0;
    for (const SiteId site : repeated) {
      common = sites_.commonOf(common, site);
      size += sizeOf(ops_[site][kBefore].forward);
    }
    if (2 * size <= sizeOf(ops_[common][kBefore].inside) && !table_.isOptimised) return kRootSite;
    while (sites_[common].parent != kRootSite &&
           ops_[sites_[common].parent][kBefore].inside == ops_[common][kBefore].inside &&
           ops_[common][kBefore].inside != ops_[kRootSite][kBefore].inside)
      common = sites_[common].parent;
    return common;
  }

  // Code that one site has lost and another has gained is one edit.
  void addMoves() {
    Sided<std::vector<std::pair<SiteId, OpTally>>> ends;
    for (const Side side : kSides) {
      for (const SiteId site : lone_[side]) ends[side].emplace_back(site, ops_[site][side].inside);
      for (const SiteId site : rewritten_) ends[side].emplace_back(site, surplusAt(site, side));
    }
    for (const Side side : kSides) rewritten_.insert(lone_[side].begin(), lone_[side].end());
    if (ends[kBefore].size() > kMostMovesTried || ends[kAfter].size() > kMostMovesTried) return;
    for (const auto& [to, gained] : ends[kAfter]) {
      for (const auto& [from, lost] : ends[kBefore]) {
        if (from != to && rewritten_.contains(from) && rewritten_.contains(to)) tryMove({from, to}, {&lost, &gained});
      }
    }
  }

  void tryMove(Sided<SiteId> ends, Sided<const OpTally*> ops) {
    const OpTally moved = surplusOf(*ops[kBefore], surplusOf(*ops[kBefore], *ops[kAfter]));
    Sided<std::int64_t> runs;
    for (const Side side : kSides) {
      const SiteOps& own = ops_[ends[side]][side];
      runs[side] = std::max<std::int64_t>(isShared(ends[side]) && own.runs > 0 ? own.runs : own.runsInside, 1);
    }
    const auto [before, after] = runs;
    const bool isWhole = !moved.empty() && *ops[kBefore] == *ops[kAfter];
    // Code that goes into a loop mostly gets a few more ops, which tie it to the loop's state.
    const auto& shapes = ops_[ends[kAfter]][kAfter].shapes;
    const auto kept = std::ranges::count_if(ops_[ends[kBefore]][kBefore].shapes, [&](const auto& op) {
      return moved.contains(op.first) && shapes.contains(op);
    });
    const bool isMost = before != after && 2 * sizeOf(moved) > std::min(sizeOf(*ops[kBefore]), sizeOf(*ops[kAfter])) &&
                        (2 * kept >= std::ssize(moved) || sizeOf(moved) > kFewOps);
    if (!isWhole && !isMost) return;
    const std::string way = after > before   ? " moved into a " + loopText(after / before)
                            : after < before ? " moved out of a " + loopText(before / after)
                                             : " moved";
    edits_.add({before == after ? Edit::Kind::kMove : Edit::Kind::kOps,
                tallyText(moved) + way,
                {ends[kAfter], ends[kBefore]}});
    for (const SiteId site : ends) rewritten_.erase(site);
  }

  // Of its own line, and of the functions that only this side calls there.
  OpTally surplusAt(SiteId site, Side side) const {
    const SiteOps& own = ops_[site][side];
    if (!isShared(site)) return own.inside;
    return surplusOf(withLoneCalls(site, side), withLoneCalls(site, otherSide(side)));
  }

  OpTally withLoneCalls(SiteId site, Side side) const {
    OpTally tally = ops_[site][side].forward;
    if (const auto calls = loneCalls_[side].find(site); calls != loneCalls_[side].end()) addTo(tally, calls->second);
    return tally;
  }

  void addRewrite(SiteId site) {
    Sided<OpTally> surplus{surplusAt(site, kBefore), surplusAt(site, kAfter)};
    const bool isSharding = mentionsSharding(surplus[kBefore]) || mentionsSharding(surplus[kAfter]);
    for (const Side side : kSides) {
      // What the line had not done before says more than what it does once more.
      if (OpTally novel = lackedBy(surplus[side], ops_[site][otherSide(side)].inside); !novel.empty())
        surplus[side] = std::move(novel);
    }
    std::string title = replacementText(surplus[kBefore], surplus[kAfter]);
    if (surplus == Sided<OpTally>{}) {
      // The same library function, with other arguments.
      const auto& [before, after] = ops_[site];
      title = tallyText(after.forward) + ": " +
              replacementText(surplusOf(before.opcodes, after.opcodes), surplusOf(after.opcodes, before.opcodes));
    }
    edits_.add({isSharding ? Edit::Kind::kSharding : Edit::Kind::kOps, std::move(title), {site}});
  }

  const Sites& sites_;
  const SiteTable& table_;
  Edits& edits_;
  const std::vector<Sided<SiteOps>>& ops_;
  // By site.
  std::vector<LeanCall> leanAround_;
  std::vector<bool> isInCheckpoint_;
  std::vector<bool> isInLoopEdit_;
  // The functions that each site calls.
  Sided<absl::flat_hash_set<std::pair<SiteId, std::string_view>>> functions_;
  // Those that a call of only one side leads to as well. A compiler merges equal ops of two calls, and keeps either's
  // stack.
  absl::flat_hash_set<LineId> mergedLines_;
  std::vector<SiteId> policies_;
  std::map<Proportion, std::vector<SiteId>> repeats_;
  Sided<std::vector<SiteId>> lone_;
  // By site: the ops of the functions that only this side calls there.
  Sided<std::map<SiteId, OpTally>> loneCalls_;
  std::set<SiteId> rewritten_;
};

}  // namespace

void addOpEdits(const Sites& sites, const SiteTable& table, Edits& edits) { EditFinder(sites, table, edits).run(); }

void addGradientEdits(const SiteTable& table, Edits& edits) {
  for (SiteId site = 0; site < table.ops.size(); ++site) {
    const auto& [before, after] = table.ops[site];
    if (before.derived != after.derived)
      edits.add({Edit::Kind::kOps,
                 "in the gradient, " + replacementText(surplusOf(before.derived, after.derived),
                                                       surplusOf(after.derived, before.derived)),
                 {site}});
  }
}

}  // namespace opdiff
