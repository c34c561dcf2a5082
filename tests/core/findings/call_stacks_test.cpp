// On StableHLO whose locations are written by hand.
#include <absl/strings/str_replace.h>

#include "tests/core/findings/findings_support.h"
#include "tests/support/catch.h"

namespace opdiff::test {
namespace {

Texts flopsCauses(const std::string& before, const std::string& after) {
  const auto program = [](const std::string& text) {
    return programOfText(absl::StrReplaceAll(text, {{"$T", "tensor<8xf32>"}}));
  };
  return causesOf(compareCosts({program(before), program(after)}).value(), Metric::kFlops);
}

// An op's name, at a line of `helper` that a line of `step` calls. Without the first, it lies in `step`.
std::string stackAt(const std::string& name, int helper, int step) {
  const auto frame = [](const std::string& function, int line) {
    return "\"" + function + R"("("m.py":)" + std::to_string(line) + ":1)";
  };
  const std::string outer = "callsite(" + frame("step", step) + " at " + frame("main", 90) + ")";
  return " loc(\"" + name + "\"(" +
         (helper == 0 ? outer : "callsite(" + frame("helper", helper) + " at " + outer + ")") + "))\n";
}

TEST_CASE("an edit in a helper is one finding for all its callers", "[findings]") {
  const auto program = [](const std::string& op) {
    return "func.func public @main(%x: $T) -> $T {\n%0 = stablehlo.abs %x : $T" + stackAt("f/abs", 2, 10) +
           "%1 = stablehlo." + op + " %0 : $T" + stackAt("f/" + op, 3, 10) + "%2 = stablehlo.abs %1 : $T" +
           stackAt("f/abs", 2, 11) + "%3 = stablehlo." + op + " %2 : $T" + stackAt("f/" + op, 3, 11) +
           "return %3 : $T\n}\n";
  };
  CHECK(flopsCauses(program("tanh"), program("floor")) == Texts{"edit: tanh → floor at m.py:3"});
}

TEST_CASE("a helper that loops more often names its caller too", "[findings]") {
  const auto program = [](int turns) {
    std::string text = "func.func public @main(%x: $T) -> $T {\n%a = stablehlo.floor %x : $T" +
                       stackAt("f/floor", 0, 9) + "%b0 = stablehlo.ceil %a : $T" + stackAt("f/ceil", 2, 10);
    for (int turn = 1; turn <= turns; ++turn)
      text += "%b" + std::to_string(turn) + " = stablehlo.abs %b" + std::to_string(turn - 1) + " : $T" +
              stackAt("f/abs", 4, 10);
    return text + "return %b" + std::to_string(turns) + " : $T\n}\n";
  };
  CHECK(flopsCauses(program(1), program(5)) == Texts{"edit: abs added (5 times as many) at m.py:4 from :10"});
  CHECK(flopsCauses(program(3), program(7)) == Texts{"edit: abs added (7 for every 3) at m.py:4 from :10"});
}

TEST_CASE("a library function's lines from an earlier trace are no edit", "[findings]") {
  const auto program = [](int shift, const std::string& op) {
    return "func.func public @main(%x: $T) -> $T {\n%0 = call @relu(%x) : ($T) -> $T" +
           stackAt("f/jit(relu)", 0, 10 + shift) + "%1 = stablehlo." + op + " %0 : $T" +
           stackAt("f/" + op, 0, 11 + shift) + "return %1 : $T\n}\n" +
           "func.func private @relu(%y: $T) -> $T {\n%0 = stablehlo.abs %y : $T" + stackAt("abs", 0, 10) +
           "%1 = stablehlo.add %0, %y : $T" + stackAt("add", 0, 10) + "return %1 : $T\n}\n";
  };
  CHECK(flopsCauses(program(0, "tanh"), program(20, "floor")) == Texts{"edit: tanh → floor at m.py:31"});
}

}  // namespace
}  // namespace opdiff::test
