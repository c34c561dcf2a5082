#include "tests/mutation/survey.h"

#include <absl/strings/str_format.h>
#include <re2/re2.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <utility>

#include "core/base/status.h"
#include "core/diff/diff.h"
#include "core/read/file_bytes.h"
#include "core/read/read_file.h"
#include "tests/support/catch.h"
#include "tests/support/files.h"

namespace opdiff::test {
namespace {

namespace fs = std::filesystem;
using Reading = absl::StatusOr<std::shared_ptr<const Module>>;

Random seeded() {
  const char* seed = std::getenv("OPDIFF_MUTATION_SEED");
  return Random(seed == nullptr ? 1 : std::stoul(seed));
}

std::string withheldLines(const Diff& diff) {
  std::string lines;
  for (const Withheld& each : diff.withheld()) lines += withheldText(each) + '\n';
  return lines;
}

void overwrite(const fs::path& path, std::string_view contents) {
  fs::remove(path);
  std::ofstream(path, std::ios::binary) << contents;
}

}  // namespace

// The outcomes for one sample.
class Survey::Tally {
 public:
  Tally(Survey& survey, std::string name, Reading original, const Reading& copy)
      : survey_(survey), name_(std::move(name)), original_(std::move(original)) {
    INFO(name_ << ": " << messageOf(original_.status()));
    REQUIRE(original_.ok());
    REQUIRE(copy.ok());
    const auto diff = diffModules({*original_, *copy}, {});
    REQUIRE(diff.ok());
    withheld_ = withheldLines(**diff);
    REQUIRE((*diff)->verdict() == (withheld_.empty() ? Verdict::kIdentical : Verdict::kInconclusive));
  }

  void add(const std::string& subject, const Reading& mutated) {
    const Verdict verdict = verdictOn(mutated);
    if (verdict == Verdict::kDifferent) {
      ++different_;
    } else if (verdict == Verdict::kInconclusive) {
      ++refused_;
    } else if (survey_.excuses(subject)) {
      ++harmless_;
    } else {
      missed_ += "\n" + subject;
    }
  }

  void report() const {
    absl::PrintF("%-52s %5d different, %5d refused or inconclusive, %4d harmless\n", name_, different_, refused_,
                 harmless_);
    if (!missed_.empty()) {
      absl::PrintF("These mutations pass as the same:%s\n", missed_);
      FAIL_CHECK(name_ << " has mutations that pass as the same and are not listed as harmless");
    }
    CHECK(different_ + refused_ > 0);
  }

 private:
  // A refusal has the exit status of an inconclusive comparison.
  Verdict verdictOn(const Reading& other) const {
    if (!other.ok()) return Verdict::kInconclusive;
    const auto diff = diffModules({*original_, *other}, {});
    if (!diff.ok()) return Verdict::kInconclusive;
    // What the sample itself withholds must not hide that a mutation went unseen.
    const bool isUnseen = (*diff)->verdict() == Verdict::kInconclusive && withheldLines(**diff) == withheld_;
    return isUnseen ? Verdict::kEquivalent : (*diff)->verdict();
  }

  Survey& survey_;
  std::string name_;
  Reading original_;
  std::string withheld_;
  int different_ = 0;
  int refused_ = 0;
  int harmless_ = 0;
  std::string missed_;
};

Survey::Survey(std::span<const Harmless> harmless) {
  for (const Harmless& each : harmless) {
    entries_.push_back({each, std::make_shared<const RE2>(std::string(each.pattern))});
    REQUIRE(entries_.back().pattern->ok());
  }
}

void Survey::mutateFile(const std::string& file, const Mutator& mutator) {
  std::string bytes = contentsOf(sourcePath("tests/data") / file);
  REQUIRE(unpack(file, bytes, {}).ok());
  Tally tally(*this, file, readBytes(file, bytes), readBytes(file, bytes));
  Random random = seeded();
  mutator(bytes, random,
          [&](const Mutation& mutation) { tally.add(mutation.subject, readBytes(file, mutation.file)); });
  tally.report();
}

void Survey::mutateInFolder(const std::string& folder, const std::string& opened, const std::string& file,
                            const Mutator& mutator) {
  const fs::path original = sourcePath("tests/data") / folder;
  const ScratchFolder scratch;
  const fs::path copy = scratch.path() / "copy";
  fs::copy(original, copy, fs::copy_options::recursive);
  Tally tally(*this, folder + '/' + file, readFile(original / opened), readFile(copy / opened));
  Random random = seeded();
  const std::string bytes = contentsOf(original / file);
  mutator(bytes, random, [&](const Mutation& mutation) {
    overwrite(copy / file, mutation.file);
    tally.add(mutation.subject + " in " + file, readFile(copy / opened));
  });
  fs::remove(copy / file);
  tally.add("remove in " + file, readFile(copy / opened));
  tally.report();
}

void Survey::finish() const {
  for (const Entry& entry : entries_) {
    INFO("no mutation needs the entry " << entry.harmless.pattern << " (" << entry.harmless.reason << ")");
    CHECK(entry.isNeeded);
  }
}

bool Survey::excuses(const std::string& subject) {
  const auto found =
      std::ranges::find_if(entries_, [&](const Entry& entry) { return RE2::PartialMatch(subject, *entry.pattern); });
  if (found != entries_.end()) found->isNeeded = true;
  return found != entries_.end();
}

}  // namespace opdiff::test
