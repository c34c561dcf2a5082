#include "core/graph/callee_sums.h"

#include <random>
#include <set>

#include "core/graph/module_builder.h"
#include "tests/support/catch.h"

namespace opdiff::test {
namespace {

using CallLists = std::vector<std::vector<GraphId>>;
using Sums = std::vector<std::int64_t>;

Module moduleWithCalls(const CallLists& calls) {
  ModuleBuilder builder({.name = "test"}, "test");
  for (GraphId graph = 0; graph < calls.size(); ++graph)
    builder.addGraph({.name = builder.intern(std::to_string(graph))});
  for (GraphId graph = 0; graph < calls.size(); ++graph) {
    for (const GraphId callee : calls[graph])
      builder.addCallee(builder.addNode({.op = builder.intern("call"), .graph = graph}), {.graph = callee});
  }
  return std::move(builder).finish();
}

std::int64_t sumByWalking(const CallLists& calls, const Sums& counts, GraphId start) {
  std::set<GraphId> seen;
  std::int64_t sum = 0;
  for (std::vector pending{start}; !pending.empty();) {
    const GraphId graph = pending.back();
    pending.pop_back();
    if (!seen.insert(graph).second) continue;
    sum += counts[graph];
    pending.insert(pending.end(), calls[graph].begin(), calls[graph].end());
  }
  return sum;
}

TEST_CASE("a graph counts once in its callers' sums, however it is reached") {
  const Sums counts{1, 10, 100, 1000};
  CHECK(sumsWithCallees(moduleWithCalls({{1, 1}, {2, 2}, {3, 3}, {}}), counts) == Sums{1111, 1110, 1100, 1000});
  CHECK(sumsWithCallees(moduleWithCalls({{1, 2}, {3}, {3}, {}}), counts) == Sums{1111, 1010, 1100, 1000});
  CHECK(sumsWithCallees(moduleWithCalls({{1}, {2}, {1, 3}, {3}}), counts) == Sums{1111, 1110, 1110, 1000});
  CHECK(sumsWithCallees(moduleWithCalls({{1}, {2}, {0}, {}}), counts) == Sums{111, 111, 111, 1000});
}

TEST_CASE("the sums over hundreds of shared callees are those of a walk from each graph") {
  const bool recurses = GENERATE(false, true);
  std::mt19937 random(GENERATE(1, 2, 3));
  CallLists calls(600);
  Sums counts(calls.size());
  for (GraphId graph = 1; graph < calls.size(); ++graph) {
    counts[graph] = static_cast<std::int64_t>(random() % 3 == 0 ? 0 : random() % 1000);
    for (auto left = random() % 4; left > 0; --left)
      calls[graph].push_back(static_cast<GraphId>(random() % (recurses ? calls.size() : graph)));
  }
  Sums walked;
  for (GraphId graph = 0; graph < calls.size(); ++graph) walked.push_back(sumByWalking(calls, counts, graph));
  CHECK(sumsWithCallees(moduleWithCalls(calls), counts) == walked);
}

}  // namespace
}  // namespace opdiff::test
