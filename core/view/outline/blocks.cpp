// An exact repetition starts anywhere in a layer, and misses the first, which also computes what all of them share. So
// the weighty ops are followed outward from it, and the blocks are cut where the fewest values pass.
#include "core/view/outline/blocks.h"

#include <absl/container/flat_hash_map.h>

#include <algorithm>
#include <numeric>
#include <optional>
#include <tuple>

namespace opdiff {
namespace {

constexpr int kMostPassesFollowed = 8;

class BlockFinder {
 public:
  BlockFinder(const Flow& flow, std::span<const NodeId> nodes, const Repetition& run)
      : flow_(flow), nodes_(nodes), run_(run) {
    for (std::size_t at = run.start; at < run.end(); ++at) {
      if (isWeighty(at)) marks_.push_back(at);
    }
    marksPerBlock_ = marks_.size() / run.repeats;
  }

  std::vector<std::size_t> bounds() && {
    std::vector<std::size_t> bounds;
    if (marks_.empty()) {
      for (std::size_t at = run_.start; at <= run_.end(); at += run_.period) bounds.push_back(at);
      return bounds;
    }
    const std::vector<Seam> seams = findSeams();
    const std::size_t takenBefore = extendBothWays();
    const auto seamBefore = [&](std::size_t mark) {
      return seams[(mark + marksPerBlock_ - takenBefore % marksPerBlock_) % marksPerBlock_];
    };
    // Only the marks that fill no block may be left out in front.
    std::size_t mark = 0;
    for (std::size_t other = 1; other <= marks_.size() % marksPerBlock_; ++other) {
      if (seamBefore(other).width < seamBefore(mark).width) mark = other;
    }
    const Seam seam = seamBefore(mark);
    for (; mark + marksPerBlock_ <= marks_.size(); mark += marksPerBlock_) {
      std::size_t start = marks_[mark];
      while (start > 0 && marks_[mark] - start < seam.lead && !isWeighty(start - 1)) --start;
      bounds.push_back(start);
    }
    std::size_t end = marks_[mark - 1] + 1;
    while (end < nodes_.size() && end - marks_[mark - 1] <= seam.trail && !isWeighty(end)) ++end;
    bounds.push_back(end);
    return bounds;
  }

 private:
  // The narrowest place between two weighty ops.
  struct Seam {
    // How many values pass it.
    int width = 0;
    // How many light ops lie before it, and after it.
    std::size_t trail = 0;
    std::size_t lead = 0;
  };

  bool isWeighty(std::size_t at) const { return flow_.isWeighty(nodes_[at]); }

  bool areAlike(std::size_t one, std::size_t other) const {
    const auto traitsOf = [&](NodeId node) {
      return std::tuple(flow_.module.node(node).op, flow_.kindsInside[node], flow_.module.typeOf({node}));
    };
    return traitsOf(nodes_[one]) == traitsOf(nodes_[other]);
  }

  // Goes on from the last mark, away from the first, past a few weighty ops that no block has.
  void extend(bool isForward) {
    std::size_t strangers = 0;
    for (std::size_t at = marks_.back(), distance = 0; at != (isForward ? nodes_.size() - 1 : 0);) {
      at = isForward ? at + 1 : at - 1;
      if (++distance > run_.period) return;
      if (!isWeighty(at)) continue;
      if (areAlike(at, marks_[marks_.size() - marksPerBlock_])) {
        marks_.push_back(at);
        distance = 0;
      } else if (2 * ++strangers > marksPerBlock_) {
        return;
      }
    }
  }

  // Returns how many marks it has put in front.
  std::size_t extendBothWays() {
    extend(/*isForward=*/true);
    const std::size_t known = marks_.size();
    std::ranges::reverse(marks_);
    extend(/*isForward=*/false);
    std::ranges::reverse(marks_);
    return marks_.size() - known;
  }

  NodeId computerOf(NodeId value) const {
    for (int passes = 0; passes < kMostPassesFollowed && flow_.roles[value] == FlowRole::kPasses; ++passes)
      value = flow_.module.dataInputs(value).front().producer;
    return value;
  }

  // By place in a block: how many values that were computed before it are read within a block's length after it.
  std::vector<int> widths() const {
    const std::size_t period = run_.period;
    absl::flat_hash_map<NodeId, std::size_t> places;
    std::vector<std::size_t> reaches(period);
    for (std::size_t at = 0; at < 2 * period; ++at) {
      for (const Edge& edge : flow_.module.dataInputs(nodes_[run_.start + at])) {
        const auto source = places.find(computerOf(edge.producer));
        if (at < period || source == places.end() || at - source->second > period) continue;
        std::size_t& reach = reaches[source->second % period];
        reach = std::max(reach, at - source->second);
      }
      places.emplace(nodes_[run_.start + at], at);
    }
    std::vector<int> widths(2 * period + 1);
    for (std::size_t at = 0; at < period; ++at) {
      ++widths[at + 1];
      --widths[at + 1 + reaches[at]];
    }
    std::partial_sum(widths.begin(), widths.end(), widths.begin());
    for (std::size_t at = 0; at < period; ++at) widths[at] += widths[at + period];
    widths.resize(period);
    return widths;
  }

  // The one before each mark of the run's first block. Of equals the last, so that an activation stays with its layer.
  std::vector<Seam> findSeams() const {
    const std::vector<int> widthAt = widths();
    std::vector<Seam> seams;
    for (std::size_t mark = marksPerBlock_; mark < 2 * marksPerBlock_; ++mark) {
      std::optional<Seam> best;
      for (std::size_t at = marks_[mark - 1] + 1; at <= marks_[mark]; ++at) {
        const int width = widthAt[(at - run_.start) % run_.period];
        if (!best || width <= best->width) best = {width, at - marks_[mark - 1] - 1, marks_[mark] - at};
      }
      seams.push_back(best.value_or(Seam()));
    }
    return seams;
  }

  const Flow& flow_;
  std::span<const NodeId> nodes_;
  Repetition run_;
  // The places of the blocks' weighty ops.
  std::vector<std::size_t> marks_;
  std::size_t marksPerBlock_ = 0;
};

}  // namespace

std::vector<std::size_t> boundsOfBlocks(const Flow& flow, std::span<const NodeId> nodes, const Repetition& run) {
  return BlockFinder(flow, nodes, run).bounds();
}

}  // namespace opdiff
