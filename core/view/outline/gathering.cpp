#include "core/view/outline/gathering.h"

#include <absl/strings/str_join.h>

#include <algorithm>
#include <map>
#include <ranges>

#include "core/base/text.h"
#include "core/view/outline/repeats.h"

namespace opdiff {
namespace {

constexpr std::size_t kMostChildren = 10;
// A longer repeat shows one block, and the others as ranges.
constexpr std::size_t kMostBlocksListed = 5;
constexpr std::size_t kMostBlocksSingledOut = 3;
// In nodes that compute.
constexpr std::int64_t kLargestLayer = 16;
constexpr std::size_t kLongestEnd = 24;

using Drafts = std::vector<DraftId>;

bool hasLetter(std::string_view text) { return text.find_first_not_of("0123456789_") != std::string_view::npos; }

// "block_1" for "block_1_expand", and "stem" for "stem_conv". Empty if the name has no rest to tell it by.
std::string_view prefixOf(std::string_view name) {
  const std::size_t digit = name.find_first_of("0123456789");
  const std::size_t end = name.find('_', digit == std::string_view::npos ? 1 : digit);
  return digit == 0 || end == std::string_view::npos || !hasLetter(name.substr(end)) ? "" : name.substr(0, end);
}

class Gatherer {
 public:
  Gatherer(DraftTree& tree, DraftId parent) : tree_(tree), parent_(parent) {}

  void gather() {
    Draft& part = tree_[parent_];
    Drafts children = std::exchange(part.children, {});
    sortByFlow(children);
    if (part.kind == PartKind::kRepeat) {
      children = gatherBlocks(children);
    } else {
      dropCommonCounter(children);
      children = joinByPrefix(children);
      sortByFlow(children);
      children = thinOut(joinRepeats(absorbStrays(joinTrifles(children))));
    }
    part.children = std::move(children);
  }

 private:
  const Census& censusOf(DraftId id) const { return tree_[id].whole; }

  // The sides count their depths differently, so what only the side before has goes after its forerunner there.
  void sortByFlow(Drafts& children) const {
    const auto depthOn = [&](Side side, DraftId id) { return censusOf(id).ofSide[side].depth(); };
    std::ranges::stable_sort(children, {}, [&](DraftId id) { return depthOn(kBefore, id); });
    std::vector<std::tuple<int, Phase, float, std::size_t, DraftId>> keys;
    const bool goesByBefore = std::ranges::all_of(
        children, [&](DraftId id) { return depthOn(kBefore, id) > 0 || standsApart(tree_[id].kind); });
    float depth = 0;
    for (const DraftId id : children) {
      const PartKind kind = tree_[id].kind;
      if (!goesByBefore && depthOn(kAfter, id) > 0) depth = depthOn(kAfter, id);
      const int rank = kind == PartKind::kInputs ? -1 : standsApart(kind) ? static_cast<int>(kind) : 0;
      keys.emplace_back(rank, tree_[id].phase, depth, keys.size(), id);
    }
    std::ranges::sort(keys);
    std::ranges::transform(keys, children.begin(), [](const auto& key) { return std::get<4>(key); });
    Drafts pieces;
    std::ranges::copy_if(children, std::back_inserter(pieces), [&](DraftId id) { return tree_[id].isPiece; });
    std::ranges::sort(pieces);
    auto next = pieces.begin();
    for (DraftId& id : children) id = tree_[id].isPiece ? *next++ : id;
  }

  // Keras numbers each call of a layer, so all of a model's layers end in "_1".
  void dropCommonCounter(const Drafts& children) {
    constexpr std::string_view kCounter = "_1";
    constexpr std::ptrdiff_t kLeastCounted = 3;
    const auto isScope = [&](DraftId id) { return tree_[id].kind == PartKind::kScope; };
    const auto isCounted = [&](DraftId id) { return isScope(id) && tree_[id].name.ends_with(kCounter); };
    const std::ptrdiff_t count = std::ranges::count_if(children, isCounted);
    // In a range they may be the first of several blocks.
    if (tree_[parent_].isRange || count < kLeastCounted || 10 * count < 9 * std::ranges::count_if(children, isScope))
      return;
    for (const DraftId id : children) {
      if (isCounted(id)) tree_[id].name.resize(tree_[id].name.size() - kCounter.size());
    }
    if (std::string& name = tree_[parent_].name; name.ends_with(kCounter)) name.resize(name.size() - kCounter.size());
  }

  DraftId join(std::span<const DraftId> members, PartKind kind, std::string name) {
    const DraftId id = tree_.add(parent_, kind, std::move(name));
    tree_[id].children.assign(members.begin(), members.end());
    for (const DraftId member : members) {
      tree_[id].whole.add(censusOf(member));
      tree_[id].holdsLoop |= tree_[member].holdsLoop;
    }
    return id;
  }

  Drafts joinByPrefix(const Drafts& children) {
    std::map<std::string, Drafts> byPrefix;
    for (const DraftId id : children) {
      const bool isAuthored = tree_[id].kind == PartKind::kScope && !tree_[id].isRange;
      byPrefix[std::string(isAuthored ? prefixOf(tree_[id].name) : "")].push_back(id);
    }
    Drafts joined;
    for (const auto& [prefix, members] : byPrefix) {
      const std::size_t least = familyOf(prefix) == prefix ? 3 : 2;
      if (prefix.empty() || members.size() < least || members.size() == children.size()) {
        std::ranges::copy(members, std::back_inserter(joined));
        continue;
      }
      std::string shared = prefix + "_";
      const auto isShared = [&](const std::string& longer) {
        return std::ranges::all_of(members, [&](DraftId id) { return tree_[id].name.starts_with(longer); });
      };
      const std::string& first = tree_[members.front()].name;
      for (std::size_t end = 0; least == 3 && (end = first.find('_', shared.size())) != std::string::npos &&
                                isShared(first.substr(0, end + 1));)
        shared = first.substr(0, end + 1);
      for (const DraftId id : members) tree_[id].name.erase(0, shared.size());
      shared.pop_back();
      joined.push_back(join(members, PartKind::kScope, shared));
    }
    std::ranges::sort(joined);
    return joined;
  }

  // Beside a loop or a whole model, a light scope is an op's own, or what a compiler hoisted.
  bool isTrifle(DraftId id) const {
    constexpr std::int64_t kSmallestShare = 5;
    const Draft& part = tree_[id];
    if (part.kind == PartKind::kStretch) return part.name.empty();
    return part.kind == PartKind::kScope && !part.holdsLoop && !holdsAny(part.whole.latest().ops, kWeightyOps) &&
           part.whole.size() * kSmallestShare < censusOf(parent_).size() &&
           part.whole.sides() == censusOf(parent_).sides();
  }

  // Nothing but their anchors told two of these apart.
  bool isCluster(DraftId id) const {
    const Draft& part = tree_[id];
    return part.kind == PartKind::kStretch && part.name.empty() && !part.isPiece &&
           part.whole.sides() == censusOf(parent_).sides();
  }

  void mergeInto(DraftId stretch, DraftId other) {
    tree_[stretch].children = {other};
    tree_[stretch].whole.add(censusOf(other));
    tree_.flatten(stretch);
  }

  Drafts joinTrifles(const Drafts& children) {
    const Draft& parent = tree_[parent_];
    const auto dwarfsOthers = [&](DraftId id) {
      return tree_[id].kind == PartKind::kLoop ||
             (parent.kind == PartKind::kPhase && 2 * censusOf(id).size() > parent.whole.size());
    };
    if (parent.isRange) return children;
    const bool areDwarfed = std::ranges::any_of(children, dwarfsOthers);
    const auto isLight = [&](DraftId id) { return !holdsAny(censusOf(id).latest().ops, kWeightyOps); };
    Drafts joined;
    // The last that trifles went into, since the last part that dwarfs them.
    DraftId stretch = kNone;
    for (std::size_t next = 0; const DraftId id : children) {
      ++next;
      if (areDwarfed ? !isTrifle(id) : !isCluster(id)) {
        joined.push_back(id);
        if (!areDwarfed || dwarfsOthers(id)) stretch = kNone;
        continue;
      }
      const bool startsLoop = next < children.size() && isLight(id) && censusOf(id).latest().nodes > kLargestLayer &&
                              tree_[children[next]].kind == PartKind::kLoop;
      if (stretch == kNone || ((stretch != joined.back() || startsLoop) && !(isLight(stretch) && isLight(id))))
        joined.push_back(stretch = tree_.add(parent_, PartKind::kStretch, ""));
      mergeInto(stretch, id);
    }
    return joined;
  }

  bool mayTake(DraftId heir, DraftId stray) const {
    return heir != kNone && mayTakeIn(tree_[heir], censusOf(stray)) && tree_[heir].kind != PartKind::kRepeat;
  }

  // The part before it, or for one that computes nothing, the part after it. The many copies that a loop starts with
  // are not those of the layer before.
  DraftId heirOfStray(DraftId stray, DraftId previous, DraftId next) const {
    const Census& census = censusOf(stray);
    const bool feedsLoop = next != kNone && tree_[next].kind == PartKind::kLoop;
    if (feedsLoop && (census.size() == 0 || census.latest().nodes > kLargestLayer)) return next;
    return mayTake(previous, stray) || census.size() > 0 ? previous : next;
  }

  // What a loop reads and writes by the turn is part of its state, and a stray stretch joins a neighbour.
  Drafts absorbStrays(const Drafts& children) {
    const auto state =
        std::ranges::find(children, kLoopState, [&](DraftId id) { return std::string_view(tree_[id].name); });
    Drafts kept;
    for (std::size_t index = 0; index < children.size(); ++index) {
      const DraftId id = children[index];
      Draft& part = tree_[id];
      const bool mayGo = isStray(part.whole) && !part.holdsLoop && part.children.empty() &&
                         part.whole.sides() == censusOf(parent_).sides();
      DraftId heir = kNone;
      if (state != children.end() && *state != id && part.kind == PartKind::kScope) heir = *state;
      if (part.kind == PartKind::kStretch && part.name.empty())
        heir = heirOfStray(id, kept.empty() ? kNone : kept.back(),
                           index + 1 < children.size() ? children[index + 1] : kNone);
      if (!mayGo || !mayTake(heir, id)) {
        kept.push_back(id);
        continue;
      }
      part.heir = heir;
      tree_[heir].own.add(part.whole);
      tree_[heir].whole.add(part.whole);
    }
    return kept;
  }

  // A loop, a range and all that has no name are like nothing else.
  Hash likenessOf(DraftId id) const {
    const Draft& part = tree_[id];
    return part.kind == PartKind::kScope && !part.isRange ? hashBytes(familyOf(part.name)) : mixHash(id, 0);
  }

  DraftId joinRepeat(std::span<const DraftId> members, const Repetition& run) {
    std::vector<std::string> families;
    for (const DraftId id : members.first(run.period))
      families.push_back(shortened(familyOf(tree_[id].name), kLongestEnd));
    Drafts blocks;
    for (std::size_t block = 0; block < run.repeats; ++block)
      blocks.push_back(joinRange(members.subspan(block * run.period, run.period)));
    constexpr std::size_t kMostFamiliesNamed = 3;
    const std::string name =
        run.period > kMostFamiliesNamed ? families.front() + " … " + families.back() : absl::StrJoin(families, ", ");
    return countBlocks(join(blocks, PartKind::kRepeat, run.period == 1 ? name : "(" + name + ")"), blocks);
  }

  DraftId countBlocks(DraftId repeat, std::span<const DraftId> blocks) {
    for (const Side side : kSides) {
      tree_[repeat].counts[side] =
          std::ranges::count_if(blocks, [&](DraftId id) { return includes(censusOf(id).sides(), side); });
    }
    return repeat;
  }

  Drafts joinRepeats(const Drafts& children) {
    // The one block of a repeat would otherwise be joined again and again.
    if (children.size() < 3 && (children.size() < 2 || tree_[parent_].isRange)) return children;
    std::vector<Hash> likenesses;
    for (const DraftId id : children) likenesses.push_back(likenessOf(id));
    Drafts joined;
    std::size_t done = 0;
    for (const Repetition& run : findRepeats(likenesses, 2)) {
      // A model of two or three layers is better told by their names.
      if (children.size() <= kMostBlocksListed && censusOf(parent_).size() < kLargestLayer * std::ssize(children))
        continue;
      joined.insert(joined.end(), children.begin() + std::ptrdiff_t(done),
                    children.begin() + std::ptrdiff_t(run.start));
      joined.push_back(joinRepeat(std::span(children).subspan(run.start, run.end() - run.start), run));
      done = run.end();
    }
    joined.insert(joined.end(), children.begin() + std::ptrdiff_t(done), children.end());
    return joined;
  }

  DraftId joinRange(std::span<const DraftId> members, PartKind kind = PartKind::kScope) {
    if (members.size() == 1) return members.front();
    const DraftId id = join(members, kind, "");
    tree_[id].isRange = true;
    return kind == PartKind::kRepeat ? countBlocks(id, members) : id;
  }

  // Joins neighbours, the smallest first, and last what should stay in sight.
  Drafts thinOut(Drafts children) {
    // Halving keeps a long list linear.
    while (children.size() > kMostChildren * kMostChildren) {
      const auto apart =
          std::ranges::stable_partition(children, [&](DraftId id) { return !standsApart(tree_[id].kind); });
      Drafts fewer = cutEvenly({children.begin(), apart.begin()}, PartKind::kScope);
      fewer.insert(fewer.end(), apart.begin(), apart.end());
      sortByFlow(children = std::move(fewer));
    }
    const std::int64_t all = censusOf(parent_).size() + 1;
    std::vector<std::pair<std::int64_t, Drafts>> ranges;
    for (const DraftId id : children) {
      const Draft& part = tree_[id];
      const bool isLandmark = part.kind == PartKind::kLoop || part.kind == PartKind::kRepeat ||
                              part.kind == PartKind::kPhase || part.whole.sides() != censusOf(parent_).sides();
      ranges.push_back({part.whole.size() + (standsApart(part.kind) ? 100 * all : isLandmark ? all : 0), {id}});
    }
    while (ranges.size() > kMostChildren) {
      const std::size_t cut = std::ranges::min(std::views::iota(std::size_t{1}, ranges.size()), {},
                                               [&](std::size_t i) { return ranges[i - 1].first + ranges[i].first; });
      ranges[cut - 1].first += ranges[cut].first;
      std::ranges::copy(ranges[cut].second, std::back_inserter(ranges[cut - 1].second));
      ranges.erase(ranges.begin() + static_cast<std::ptrdiff_t>(cut));
    }
    children.clear();
    for (const auto& [weight, members] : ranges) children.push_back(joinRange(members));
    return children;
  }

  Drafts cutEvenly(std::span<const DraftId> members, PartKind kind) {
    constexpr std::size_t kRanges = 8;
    if (members.size() <= kMostChildren) return {members.begin(), members.end()};
    Drafts ranges;
    for (std::size_t range = 0; range < kRanges; ++range) {
      const std::size_t start = range * members.size() / kRanges;
      ranges.push_back(joinRange(members.subspan(start, (range + 1) * members.size() / kRanges - start), kind));
    }
    return ranges;
  }

  // The ops that one side lacks may be the end of one block and the start of the next, which is still a block less.
  void recountByProducts(Side side, const Drafts& blocks) {
    const auto productsOf = [&](DraftId id, Side each) -> std::int64_t {
      const OpTally& ops = censusOf(id).ofSide[each].ops;
      return ops[static_cast<std::size_t>(TellingOp::kDot)] + ops[static_cast<std::size_t>(TellingOp::kConvolution)];
    };
    const std::int64_t perBlock = productsOf(blocks.front(), otherSide(side));
    const auto isFull = [&](DraftId id) { return productsOf(id, otherSide(side)) == perBlock; };
    if (perBlock == 0 || !includes(censusOf(parent_).sides(), side) || !std::ranges::all_of(blocks, isFull)) return;
    const std::int64_t lacking = productsOf(parent_, otherSide(side)) - productsOf(parent_, side);
    const std::int64_t touched =
        std::ranges::count_if(blocks, [&](DraftId id) { return productsOf(id, side) != perBlock; });
    if (lacking > 0 && lacking % perBlock == 0 && touched <= lacking / perBlock + 1 && touched < std::ssize(blocks))
      tree_[parent_].counts[side] = std::ssize(blocks) - lacking / perBlock;
  }

  // The blocks that differ from the rest, or else the first, stand alone between ranges of the others.
  Drafts gatherBlocks(const Drafts& blocks) {
    if (tree_[parent_].counts[kBefore] < 0) {
      countBlocks(parent_, blocks);
      for (const Side side : kSides) recountByProducts(side, blocks);
    }
    if (blocks.size() <= kMostBlocksListed) return blocks;
    std::vector<std::size_t> singled;
    for (std::size_t i = 0; i < blocks.size(); ++i) {
      if (standsOut(censusOf(blocks[i]), censusOf(parent_))) singled.push_back(i);
    }
    // Taking a few out of range after range would nest them as deep as the repeat is long.
    if (tree_[parent_].isRange && singled.size() > kMostBlocksSingledOut) singled.clear();
    std::ranges::stable_sort(singled, std::greater(), [&](std::size_t i) { return censusOf(blocks[i]).changes; });
    singled.resize(std::min(singled.size(), kMostBlocksSingledOut));
    std::ranges::sort(singled);
    if (singled.empty() && (tree_[parent_].isRange || tree_[blocks.front()].children.empty()))
      return cutEvenly(blocks, PartKind::kRepeat);
    if (singled.empty()) singled.push_back(0);
    Drafts gathered;
    std::size_t done = 0;
    singled.push_back(blocks.size());
    for (const std::size_t i : singled) {
      if (i > done) gathered.push_back(joinRange(std::span(blocks).subspan(done, i - done), PartKind::kRepeat));
      if (i < blocks.size()) gathered.push_back(blocks[i]);
      done = i + 1;
    }
    return gathered;
  }

  DraftTree& tree_;
  DraftId parent_;
};

}  // namespace

void gatherChildren(DraftTree& tree, DraftId parent) {
  if (!tree[parent].children.empty()) Gatherer(tree, parent).gather();
}

bool standsOut(const Census& block, const Census& repeat) {
  constexpr double kTimesItsShare = 3;
  if (block.sides() != repeat.sides()) return true;
  const double share = static_cast<double>(block.latest().nodes) / static_cast<double>(repeat.latest().nodes);
  return block.changes > 0 && static_cast<double>(block.changes) >=
                                  std::min(1.0, kTimesItsShare * share) * static_cast<double>(repeat.changes);
}

}  // namespace opdiff
