#include "core/diff/alignment.h"

#include "core/graph/module.h"
#include "tests/support/catch.h"

namespace opdiff {
namespace {

using Hashes = std::vector<Hash>;
using Indices = std::vector<std::uint32_t>;
using Mismatches = std::vector<Mismatch>;

TEST_CASE("the longest increasing subsequence leaves out the fewest") {
  CHECK(longestIncreasing(Indices{4, 0, 1, 5, 2, 3}) == Indices{1, 2, 4, 5});
  CHECK(longestIncreasing(Indices{}).empty());
}

TEST_CASE("alignment finds insertions and replacements") {
  CHECK(alignedMismatches({Hashes{1, 2, 3}, Hashes{1, 2, 3}}).empty());
  CHECK(alignedMismatches({Hashes{1, 2, 3, 4}, Hashes{1, 9, 2, 3, 4}}) == Mismatches{{kNone, 1}});
  CHECK(alignedMismatches({Hashes{1, 2, 3, 4, 5}, Hashes{2, 3, 8, 5}}) == Mismatches{{0, kNone}, {3, 2}});
  CHECK(alignedMismatches({Hashes{1, 2}, Hashes{2, 1}}) == Mismatches{{0, 0}, {1, 1}});
}

TEST_CASE("without order, repeats cancel one for one") {
  CHECK(unorderedMismatches({Hashes{1, 2, 2}, Hashes{2, 1, 2}}).empty());
  CHECK(unorderedMismatches({Hashes{1, 2, 2}, Hashes{2, 1, 1}}) == Mismatches{{2, 2}});
}

}  // namespace
}  // namespace opdiff
