// Compares a file with each of its mutations, and holds the verdict "the same" to a list of fields that cannot matter.
//
//   Survey survey(kHarmless);
//   survey.mutateFile("mutation/loop.pb", binaryProto("GraphDef"));
//   survey.finish();
#pragma once

#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "tests/mutation/mutation.h"

namespace re2 {
class RE2;
}

namespace opdiff::test {

struct Harmless {
  // A regular expression that is searched for in a mutation's subject.
  std::string_view pattern;
  // Why such a mutation cannot alter what the program computes.
  std::string_view reason;
};

class Survey {
 public:
  explicit Survey(std::span<const Harmless> harmless);

  // Paths are relative to tests/data. Each fails the test if the sample differs from itself, and for each
  // mutation that passes as the same and is not listed.
  void mutateFile(const std::string& file, const Mutator& mutator);
  // Mutates one file in a copy of a folder, and removes it too. `opened` is what is read: a file in it, or "." for
  // itself.
  void mutateInFolder(const std::string& folder, const std::string& opened, const std::string& file,
                      const Mutator& mutator);

  // Fails the test for each entry of the list that no mutation needed.
  void finish() const;

 private:
  struct Entry {
    Harmless harmless;
    std::shared_ptr<const re2::RE2> pattern;
    bool isNeeded = false;
  };
  class Tally;

  bool excuses(const std::string& subject);

  std::vector<Entry> entries_;
};

}  // namespace opdiff::test
