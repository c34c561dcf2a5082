#include "tests/app/cli/program.h"
#include "tests/support/catch.h"

namespace opdiff::test {
namespace {

std::string unary(const std::string& name, const std::string& op) {
  return "HloModule " + name + "\nENTRY " + name + " {\n x = f32[4] parameter(0)\n ROOT r = f32[4] " + op + "(x)\n}\n";
}

TEST_CASE("diff exits with 0, 1 or 2, and colours nothing in a pipe") {
  const ScratchFolder folder;
  folder.write("a", unary("f", "tanh"));
  folder.write("renamed", unary("g", "tanh"));
  folder.write("b", unary("f", "sine"));
  CHECK(opdiffIn(folder, "diff a - <a").out.starts_with("identical"));
  CHECK(opdiffIn(folder, "diff a renamed").status == 0);
  CHECK(opdiffIn(folder, "diff a renamed --strict").status == 1);
  const Outcome different = opdiffIn(folder, "diff a b");
  CHECK(different.status == 1);
  CHECK(different.out.starts_with("different: 1 changed, 0 removed, 0 added, 1 same\n"));
  CHECK(opdiffIn(folder, "diff a b -q").out.empty());
  CHECK(opdiffIn(folder, "diff a b --unpair r=r").out.starts_with("different: 0 changed, 1 removed, 1 added"));

  const Outcome missing = opdiffIn(folder, "diff a nothing");
  CHECK(missing.status == 2);
  CHECK(missing.errors.starts_with("opdiff: nothing: "));
  CHECK(opdiffIn(folder, "diff a .").errors ==
        "opdiff: .: this is a folder; name a graph file in it, or use opdiff passes\n");
}

TEST_CASE("a verdict that rests on a constant without a value says so") {
  const ScratchFolder folder;
  const std::string constant = "ENTRY e {\n c = f32[99] constant({...})\n ROOT r = f32[99] ";
  folder.write("a", "HloModule m\n" + constant + "abs(c)\n}");
  folder.write("b", "HloModule m\n" + constant + "tanh(c)\n}");
  const std::string reservation = ", but 1 constant could not be compared\n";
  const Outcome plain = opdiffIn(folder, "diff a a");
  CHECK(plain.status == 2);
  CHECK(plain.out.starts_with("inconclusive: no difference in 2 nodes" + reservation));
  const Outcome quiet = opdiffIn(folder, "diff a a -q");
  CHECK(quiet.status == 2);
  CHECK(quiet.errors.starts_with("opdiff: inconclusive: no difference was found" + reservation +
                                 "opdiff: withheld: 1 constant in both inputs: "));
  const Outcome waived = opdiffIn(folder, "diff a a -q --no-require-constants");
  CHECK(waived.status == 0);
  CHECK(waived.errors.starts_with("opdiff: warning: no difference was found" + reservation));
  CHECK(opdiffIn(folder, "git-diff -- m a 0 0 a 0 0").out.starts_with("opdiff a/m b/m\ninconclusive: "));
  CHECK(opdiffIn(folder, "diff a a --require-constants").status == 2);
  CHECK(opdiffIn(folder, "diff a a --require-constants --ignore constants").status == 0);
  CHECK(opdiffIn(folder, "diff a b --require-constants").status == 1);
}

TEST_CASE("a warning names its file") {
  const ScratchFolder folder;
  folder.write("good", R"(node { name: "a" op: "Neg" })");
  folder.write("odd", R"(node { name: "a" op: "Neg" input: "gone" })");
  CHECK(opdiffIn(folder, "diff good odd").errors.starts_with("opdiff: warning: odd: line 1: node 'a' has the input"));
  CHECK(opdiffIn(folder, "info - <odd").errors.starts_with("opdiff: warning: standard input: line 1: "));
}

TEST_CASE("two modules of one file are compared by name") {
  const ScratchFolder folder;
  folder.write("both", unary("f", "tanh") + unary("g", "sine"));
  CHECK(opdiffIn(folder, "diff both both").status == 0);
  CHECK(opdiffIn(folder, "diff both both --before-module f --after-module g").out.starts_with("different: 1 changed"));
  CHECK(opdiffIn(folder, "diff both both --before-module h").errors ==
        "opdiff: both: no module or function is called \"h\"; its modules are f, g (g)\n");
}

TEST_CASE("graphs of different families are not compared") {
  const ScratchFolder folder;
  folder.write("a", unary("f", "tanh"));
  folder.write("b", "node { name: 'x' op: 'Placeholder' }");
  const Outcome outcome = opdiffIn(folder, "diff a b");
  CHECK(outcome.status == 2);
  CHECK(outcome.errors.starts_with("opdiff: a and b: "));
}

TEST_CASE("help and version need no files, and a wrong flag points to the help") {
  const ScratchFolder folder;
  CHECK(opdiffIn(folder, "--version").out.starts_with("opdiff 0."));
  CHECK(opdiffIn(folder, "export --help").status == 0);
  const Outcome wrong = opdiffIn(folder, "diff a b --nonsense");
  CHECK(wrong.status == 2);
  CHECK(wrong.errors.ends_with("; see opdiff diff --help\n"));
}

}  // namespace
}  // namespace opdiff::test
