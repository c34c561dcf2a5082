#include <algorithm>
#include <ranges>

#include "tests/core/diff/diff_support.h"
#include "tests/core/diff/random_program.h"
#include "tests/support/catch.h"

namespace opdiff::test {
namespace {

constexpr std::uint32_t kSeeds = 200;

// A random program before and after some edits, under different names and in a different order.
struct EditedProgram {
  EditedProgram(std::uint32_t seed, int edits) : program(seed), before(program.text(1, 1)) {
    for (int i = 0; i < edits; ++i) program.edit();
    after = program.text(2, 2);
  }

  RandomProgram program;
  std::string before;
  std::string after;
};

// Sorted "own name > partner's name".
Lines pairsOf(const Diff& diff, Side side) {
  Lines pairs;
  for (NodeId node = 0; node < diff.module(side).nodes().size(); ++node) {
    const NodeId partner = diff.partner(side, node);
    if (partner == kNone) continue;
    pairs.push_back(diff.module(side).node(node).name.str() + " > " +
                    diff.module(otherSide(side)).node(partner).name.str());
  }
  std::ranges::sort(pairs);
  return pairs;
}

// Written apart from the comparison, which it checks.
bool looksTheSame(const Diff& diff, NodeId node) {
  const NodeId partner = diff.partner(kBefore, node);
  const Module& before = diff.module(kBefore);
  const Module& after = diff.module(kAfter);
  std::vector<NodeId> expected;
  std::vector<NodeId> actual;
  for (const Edge& edge : before.inputs(node)) expected.push_back(diff.partner(kBefore, edge.producer));
  for (const Edge& edge : after.inputs(partner)) actual.push_back(edge.producer);
  const bool commutes = before.node(node).op == "add" || before.node(node).op == "multiply";
  return before.node(node).op == after.node(partner).op &&
         std::ranges::equal(before.attributes(node), after.attributes(partner), {}, &Attribute::value,
                            &Attribute::value) &&
         (commutes ? std::ranges::is_permutation(expected, actual) : expected == actual);
}

TEST_CASE("renaming and shuffling give an equivalent program") {
  for (std::uint32_t seed = 0; seed < kSeeds; ++seed) {
    const EditedProgram sample(seed, 0);
    const DiffPtr diff = diffOf(sample.before, sample.after);
    CAPTURE(seed, flagged(*diff));
    CHECK(diff->verdict() == Verdict::kEquivalent);
  }
}

TEST_CASE("one planted edit is found, and little else is flagged") {
  for (std::uint32_t seed = 0; seed < kSeeds; ++seed) {
    const EditedProgram sample(seed, 1);
    const Lines nodes = flagged(*diffOf(sample.before, sample.after));
    CAPTURE(seed, nodes);
    CHECK(!nodes.empty());
    CHECK(nodes.size() <= 4);
  }
}

TEST_CASE("no pair called the same differs") {
  for (std::uint32_t seed = 0; seed < kSeeds; ++seed) {
    const EditedProgram sample(seed, 10);
    const DiffPtr diff = diffOf(sample.before, sample.after);
    Lines hidden;
    for (NodeId node = 0; node < diff->module(kBefore).nodes().size(); ++node) {
      if (diff->status(kBefore, node) != NodeStatus::kSame || looksTheSame(*diff, node)) continue;
      hidden.push_back(diff->module(kBefore).node(node).name.str());
    }
    CAPTURE(seed);
    CHECK(hidden.empty());
  }
}

TEST_CASE("swapping the sides mirrors the pairs") {
  for (std::uint32_t seed = 0; seed < kSeeds; ++seed) {
    const EditedProgram sample(seed, 5);
    CAPTURE(seed);
    CHECK(pairsOf(*diffOf(sample.before, sample.after), kBefore) ==
          pairsOf(*diffOf(sample.after, sample.before), kAfter));
  }
}

TEST_CASE("the order of a file does not change the pairs") {
  for (std::uint32_t seed = 0; seed < kSeeds; ++seed) {
    const EditedProgram sample(seed, 5);
    CAPTURE(seed);
    CHECK(pairsOf(*diffOf(sample.before, sample.after), kBefore) ==
          pairsOf(*diffOf(RandomProgram(seed).text(1, 7), sample.program.text(2, 8)), kBefore));
  }
}

TEST_CASE("every flagged node lies in exactly one patch") {
  for (std::uint32_t seed = 0; seed < kSeeds; ++seed) {
    // Unrelated programs give the oddest patches.
    const DiffPtr diff = diffOf(RandomProgram(seed).text(1, 1), EditedProgram(seed + seed % 2, 10).after);
    for (const Side side : kSides) {
      std::vector<int> expected;
      for (NodeId node = 0; node < diff->module(side).nodes().size(); ++node) {
        expected.push_back(diff->status(side, node) == NodeStatus::kSame ? 0 : 1);
      }
      std::vector<int> actual(expected.size());
      for (const Rewrite& rewrite : diff->rewrites()) {
        for (const NodePair& pair : rewrite.patches | std::views::join) {
          if (pair[side] != kNone) ++actual[pair[side]];
        }
      }
      CAPTURE(seed);
      CHECK(actual == expected);
    }
  }
}

}  // namespace
}  // namespace opdiff::test
