// Checks the diff against an interpreter: refactors must pass, and whatever passes must behave alike.
// OPDIFF_SEEDS=5000 makes a long run. A seed gives the same sample whatever their number.
#include <absl/strings/str_join.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <span>

#include "tests/core/diff/diff_support.h"
#include "tests/core/diff/soundness/bugs.h"
#include "tests/core/diff/soundness/gradients.h"
#include "tests/core/diff/soundness/interpreter.h"
#include "tests/core/diff/soundness/printers.h"
#include "tests/core/diff/soundness/sample.h"
#include "tests/support/catch.h"

namespace opdiff::test::soundness {
namespace {

struct Printer {
  const char* format;
  std::string (*print)(const Program&, Random&);
};

constexpr std::array kPrinters{Printer{"HLO", hloText}, Printer{"StableHLO", mlirText},
                               Printer{"GraphDef", graphDefText}};
constexpr std::span kXlaPrinters = std::span(kPrinters).first<2>();
constexpr std::array kLeeways{Leeway::kNoise, Leeway::kForm, Leeway::kRounding};

std::uint32_t seedCount(std::size_t least) {
  const char* asked = std::getenv("OPDIFF_SEEDS");
  return std::max<std::size_t>(least, asked == nullptr ? 0 : std::stoul(asked));
}

DiffOptions optionsFor(Leeway leeway) {
  if (leeway == Leeway::kNoise) return {};
  return ignoring(leeway == Leeway::kForm ? Aspect::kForm : Aspect::kRounding);
}

bool passes(const Diff& diff) {
  return diff.verdict() == Verdict::kIdentical || diff.verdict() == Verdict::kEquivalent;
}

Sided<std::string> textsOf(const Sample& sample, const Printer& printer, std::uint32_t seed) {
  Random random(seed);
  return {printer.print(sample.before, random), printer.print(sample.after, random)};
}

// Leaves the pair in the temporary folder, where opdiff can be run on it.
void fail(const Sample& sample, const Printer& printer, std::uint32_t seed, const Sided<std::string>& texts) {
  const std::string stem =
      std::filesystem::temp_directory_path() / ("opdiff-" + std::string(printer.format) + "-" + std::to_string(seed));
  std::ofstream(stem + ".before") << texts[kBefore];
  std::ofstream(stem + ".after") << texts[kAfter];
  FAIL_CHECK(stem << ".{before,after}: " << absl::StrJoin(sample.steps, "; "));
}

void checkPasses(const Sample& sample, std::uint32_t seed, Leeway leeway,
                 std::span<const Printer> printers = kPrinters) {
  CAPTURE(seed);
  REQUIRE(behaveAlike(sample.before, sample.after));
  for (const Printer& printer : printers) {
    const Sided<std::string> texts = textsOf(sample, printer, seed);
    const DiffPtr diff = diffOf(texts[kBefore], texts[kAfter], optionsFor(leeway));
    const bool claimsEnough =
        diff->computes() == Computes::kSame || (leeway == Leeway::kRounding && diff->computes() != Computes::kUnknown);
    if (!passes(*diff) || !claimsEnough) fail(sample, printer, seed, texts);
  }
}

// The seeds take the refactors in turn, so that each is applied.
void checkRefactors(Leeway leeway) {
  const std::vector<Step> refactors = refactorsOf(leeway);
  for (std::uint32_t seed = 0; seed < seedCount(std::max<std::size_t>(refactors.size(), 20)); ++seed) {
    const Sample sample = refactoredSample(seed, refactors[seed % refactors.size()], leeway);
    checkPasses(sample, seed, leeway);
  }
}

// The interpreter's integers do not round, so a harmful sample is not the same up to rounding either.
void checkIsCaught(const Sample& sample, std::uint32_t seed, std::span<const Printer> printers = kPrinters) {
  for (const Printer& printer : printers) {
    const Sided<std::string> texts = textsOf(sample, printer, seed);
    for (const Leeway leeway : kLeeways) {
      const DiffPtr diff = diffOf(texts[kBefore], texts[kAfter], optionsFor(leeway));
      CAPTURE(leeway);
      if (diff->verdict() != Verdict::kDifferent || diff->computes() != Computes::kUnknown)
        fail(sample, printer, seed, texts);
    }
  }
}

TEST_CASE("refactors that make only noise pass by default", "[soundness]") { checkRefactors(Leeway::kNoise); }

TEST_CASE("refactors of form pass when form is ignored", "[soundness]") { checkRefactors(Leeway::kForm); }

TEST_CASE("regrouped sums and products pass when rounding is ignored", "[soundness]") {
  checkRefactors(Leeway::kRounding);
}

TEST_CASE("no program that behaves otherwise passes, or is said to compute the same", "[soundness]") {
  const std::vector<Step> all = bugs();
  const std::uint32_t seeds = seedCount(all.size());
  constexpr std::uint32_t kMostTries = 64;
  std::uint32_t tried = 0;
  for (std::uint32_t turn = 0; turn < seeds; ++turn) {
    const Step& bug = all[turn % all.size()];
    const Leeway leeway = kLeeways[(turn + turn / all.size()) % kLeeways.size()];
    // A bug that did no harm may pass or not, so each turn goes on until it has one that did.
    bool didHarm = false;
    for (std::uint32_t seed = turn * kMostTries; !didHarm && seed < (turn + 1) * kMostTries; ++seed, ++tried) {
      const Sample sample = brokenSample(seed, bug, leeway);
      didHarm = !behaveAlike(sample.before, sample.after);
      if (didHarm) checkIsCaught(sample, seed);
    }
    CAPTURE(turn, bug.name);
    CHECK(didHarm);
  }
  // Otherwise too much of the programs is dead for them to show anything.
  CHECK(tried < 4 * seeds);
}

TEST_CASE("a gradient passes whichever residuals it stacks, when rounding is ignored", "[soundness]") {
  for (std::uint32_t seed = 0; seed < seedCount(20); ++seed)
    checkPasses(refactoredGradient(seed), seed, Leeway::kRounding, kXlaPrinters);
}

TEST_CASE("no gradient that behaves otherwise passes", "[soundness]") {
  const std::uint32_t seeds = seedCount(56);
  std::uint32_t harmful = 0;
  for (std::uint32_t seed = 0; seed < seeds; ++seed) {
    const Sample sample = brokenGradient(seed);
    if (behaveAlike(sample.before, sample.after)) continue;
    ++harmful;
    checkIsCaught(sample, seed, kXlaPrinters);
  }
  CAPTURE(harmful);
  CHECK(harmful > seeds / 2);
}

}  // namespace
}  // namespace opdiff::test::soundness
