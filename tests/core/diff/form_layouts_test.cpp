// Which layouts are form.
#include "tests/core/diff/diff_support.h"
#include "tests/support/catch.h"

namespace opdiff::test {
namespace {

// `s` goes to `user`, which gives `u`.
std::string laidOut(const std::string& user, std::string_view header = "", std::string_view callees = "") {
  return hlo("x = f32[2,3]{1,0} parameter(0)\n t = token[] after-all()\n s = f32[2,3]{1,0} sine(x)\n" + user +
                 "\n ROOT r = f32[2,3]{1,0} add(x, u)",
             callees, header);
}

const std::string kNegation = "u = f32[2,3]{1,0} negate(s)";

TEST_CASE("the layout of an intermediate value is form until the module is scheduled") {
  const std::string before = laidOut(kNegation);
  const std::string after = replaced(before, "{1,0} sine", "{0,1} sine");
  const DiffPtr plain = diffOf(before, after);
  CHECK(plain->verdict() == Verdict::kDifferent);
  CHECK(plain->computes() == Computes::kSame);
  CHECK(plain->forms() == Forms{Form::kLayouts});
  CHECK(diffOf(before, after, ignoring(Aspect::kForm))->verdict() == Verdict::kEquivalent);
  CHECK(flagged(*diffOf(before, replaced(after, "negate", "abs"), ignoring(Aspect::kForm))) == Lines{"changed u op"});
}

TEST_CASE("a layout that something relies on is no form") {
  const auto [before, from, to] = GENERATE(table<std::string, std::string, std::string>({
      {laidOut(kNegation, ", is_scheduled=true"), "{1,0} sine", "{0,1} sine"},
      {laidOut(kNegation), "{1,0} parameter", "{0,1} parameter"},
      {laidOut(kNegation), "{1,0} add", "{0,1} add"},
      {laidOut(kNegation, ", entry_computation_layout={(f32[2,3]{1,0})->f32[2,3]{1,0}}"), "{1,0}}", "{0,1}}"},
      {laidOut(kNegation), "{1,0} sine", "{1,0:T(8,128)} sine"},
      {laidOut("u = f32[2,3]{1,0} bitcast(s)"), "{1,0} sine", "{0,1} sine"},
      {laidOut("u = f32[2,3]{1,0} bitcast(s)"), "{1,0} bitcast", "{0,1} bitcast"},
      {laidOut("c = f32[2,3]{1,0} copy(s)\n u = f32[2,3]{1,0} bitcast(c)"), "{1,0} copy", "{0,1} copy"},
      {laidOut(R"(u = f32[2,3]{1,0} custom-call(s), custom_call_target="k")"), "{1,0} sine", "{0,1} sine"},
      {laidOut(R"(u = f32[2,3]{1,0} custom-call(s), custom_call_target="k")"), "{1,0} custom", "{0,1} custom"},
      {laidOut(R"(u = f32[2,3]{1,0} custom-call(s), custom_call_target="k", called_computations={f})", "",
               "f {\n p = f32[2,3]{1,0} parameter(0)\n ROOT a = f32[2,3]{1,0} abs(p)\n}"),
       "{1,0} abs", "{0,1} abs"},
      {laidOut("o = token[] outfeed(s, t)\n" + kNegation), "{1,0} sine", "{0,1} sine"},
      {laidOut("u = f32[2,3]{1,0} all-to-all(s), dimensions={0}, constrain_layout=true"), "{1,0} sine", "{0,1} sine"},
  }));
  // Alone, and beside a difference that is form.
  const std::string more = GENERATE("ROOT r", "unused = f32[2,3]{1,0} cosine(x)\n ROOT r");
  const std::string after = replaced(replaced(before, from, to), "ROOT r", more);
  CAPTURE(after);
  CHECK(diffOf(before, after)->computes() == Computes::kUnknown);
  CHECK(diffOf(before, after, ignoring(Aspect::kRounding))->verdict() == Verdict::kDifferent);
}

}  // namespace
}  // namespace opdiff::test
