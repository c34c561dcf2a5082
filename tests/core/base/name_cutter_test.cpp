#include "core/base/name_cutter.h"

#include "core/base/text.h"
#include "core/base/utf8.h"
#include "tests/support/catch.h"

namespace opdiff::test {
namespace {

TEST_CASE("a name without siblings keeps its last words") {
  CHECK(NameCutter().cut("model/encoder/dense/kernel", 26) == "model/encoder/dense/kernel");
  CHECK(NameCutter().cut("model/encoder/dense/kernel", 16) == "…/dense/kernel");
  CHECK(NameCutter().cut("unbroken", 5) == "…oken");
}

TEST_CASE("two files keep the words in which they differ") {
  const std::string before = "module_0005.jit_train_step.0012.simplification.after_algsimp.before_cse.txt";
  const std::string after = "module_0005.jit_train_step.0013.simplification.after_cse.before_dce.txt";
  const NameCutter steps{before, after};
  CHECK(steps.cut(before, 36) == "…0012…after_algsimp.before_cse.txt");
  CHECK(steps.cut(after, 36) == "…0013…after_cse.before_dce.txt");

  const NameCutter runs{"old/module_0005.jit_train_step.optimized.txt", "new/module_0005.jit_train_step.optimized.txt"};
  CHECK(runs.cut("old/module_0005.jit_train_step.optimized.txt", 24) == "old/module_0005.jit…txt");
}

TEST_CASE("the nodes of like layers keep their layer and their op") {
  std::vector<std::string> names;
  for (const std::string layer : {"1", "2", "3", "4"}) {
    for (const char* op : {"add", "mul"}) names.push_back("net/block_" + layer + "/normalization/moments/" + op);
  }
  NameCutter cutter;
  for (const std::string& name : names) cutter.addSibling(name);
  CHECK(cutter.cut(names[4], 16) == "net/block_3…/add");
  CHECK(cutter.cut(names[7], 14) == "…/block_4…/mul");
}

TEST_CASE("a cut name fits its room and stays UTF-8, however many words it has") {
  std::string name;
  for (int i = 0; i < 90; ++i) name += i % 7 == 0 ? "/層層層層層層層層層" : "_é";
  const NameCutter cutter{name, name + "x"};
  for (const std::size_t room : {1, 2, 9, 40, 200}) {
    const std::string cut = cutter.cut(name, room);
    CHECK(characterCount(cut) <= room);
    CHECK(printable(cut) == cut);
  }
}

}  // namespace
}  // namespace opdiff::test
