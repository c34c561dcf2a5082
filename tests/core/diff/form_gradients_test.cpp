// What a refactor changes under a gradient. soundness/gradients.h tries more, against an interpreter.
#include <absl/strings/substitute.h>

#include "tests/core/diff/diff_support.h"
#include "tests/support/catch.h"

namespace opdiff::test {
namespace {

// It must agree with the verdicts.
Computes provedOf(const std::string& before, const std::string& after) {
  const Computes computes = diffOf(before, after)->computes();
  CHECK((diffOf(before, after, ignoring(Aspect::kForm))->verdict() == Verdict::kEquivalent) ==
        (computes == Computes::kSame));
  CHECK((diffOf(before, after, ignoring(Aspect::kRounding))->verdict() == Verdict::kEquivalent) ==
        (computes != Computes::kUnknown));
  return computes;
}

TEST_CASE("a sum of one element from zero is a reshape, but for the sign of a zero") {
  const std::string reshaped = hlo("x = f32[2,1,3] parameter(0)\n ROOT r = f32[2,3] reshape(x)");
  const std::string summed =
      hlo("x = f32[2,1,3] parameter(0)\n z = f32[] constant(0)\n ROOT r = f32[2,3] reduce(x, z), dimensions={1}, "
          "to_apply=f",
          "f {\n a = f32[] parameter(0)\n b = f32[] parameter(1)\n ROOT s = f32[] add(a, b)\n}");
  CHECK(provedOf(reshaped, summed) == Computes::kSameUpToRounding);
  const auto [from, to] = GENERATE(table<std::string, std::string>({
      {"constant(0)", "constant(1)"},
      {"constant(0)", "constant(0.5)"},
      {"constant(0)", "constant({...})"},
      {"add(a, b)", "maximum(a, b)"},
      {"add(a, b)", "multiply(a, b)"},
      {"add(a, b)", "add(a, a)"},
      {"to_apply=f", "to_apply=f, sharding={maximal device=1}"},
  }));
  CAPTURE(to);
  CHECK(provedOf(reshaped, replaced(summed, from, to)) == Computes::kUnknown);
}

TEST_CASE("a zero that gives a sum its shape stays") {
  const std::string zeros =
      "attr { key: 'value' value { tensor { dtype: DT_FLOAT tensor_shape { dim { size: 3 } } float_val: 0 } } }";
  const std::string input = tfNode("x", "Placeholder");
  CHECK(provedOf(input + tfNode("y", "Neg", {"x"}), input + tfNode("Const", "Const", {}, zeros) +
                                                        tfNode("AddV2", "AddV2", {"x", "Const"}) +
                                                        tfNode("y", "Neg", {"AddV2"})) == Computes::kUnknown);
}

TEST_CASE("a sum may be taken inside a branch or after it") {
  const auto branch = [](const std::string& selector, const std::string& first, const std::string& second) {
    return absl::Substitute(R"( = "stablehlo.if"($0) ({ stablehlo.return $1 : tensor<f32> },
        { stablehlo.return $2 : tensor<f32> }) : (tensor<i1>) -> tensor<f32>
        )",
                            selector, first, second);
  };
  const auto program = [](const std::string& body) {
    return "func.func @main(%p: tensor<i1>, %q: tensor<i1>, %a: tensor<f32>, %b: tensor<f32>) -> tensor<f32> {\n"
           "%z = stablehlo.constant dense<0.0> : tensor<f32>\n" +
           body + "return %r : tensor<f32>\n}";
  };
  const auto added = [&](const std::string& second) {
    return program("%u" + branch("%p", "%a", "%z") + "%v" + second + "%r = stablehlo.add %u, %v : tensor<f32>\n");
  };
  const std::string inside = program("%r" + branch("%p", "%a", "%b"));
  CHECK(provedOf(inside, added(branch("%p", "%z", "%b"))) == Computes::kSameUpToRounding);
  CHECK(provedOf(inside, added(branch("%q", "%z", "%b"))) == Computes::kUnknown);
  CHECK(provedOf(inside, added(branch("%p", "%b", "%z"))) == Computes::kUnknown);
  CHECK(provedOf(inside, replaced(added(branch("%p", "%z", "%b")), "stablehlo.add", "stablehlo.multiply")) ==
        Computes::kUnknown);
}

// A loop over `name`.i, from 0 to 3, that carries `name`.c and stacks the `name`.v of its body, whose type is
// f32[`row`].
std::string scanCallees(const std::string& name, const std::string& row, const std::string& body) {
  return absl::Substitute(R"($0.test {
  $0.q = (s32[], f32[2], f32[3,$1]) parameter(0)
  $0.k = s32[] get-tuple-element($0.q), index=0
  $0.n = s32[] constant(3)
  ROOT $0.l = pred[] compare($0.k, $0.n), direction=LT
}
$0.body {
  $0.p = (s32[], f32[2], f32[3,$1]) parameter(0)
  $0.i = s32[] get-tuple-element($0.p), index=0
  $0.c = f32[2] get-tuple-element($0.p), index=1
  $0.s = f32[3,$1] get-tuple-element($0.p), index=2
  $0.one = s32[] constant(1)
  $0.j = s32[] add($0.i, $0.one)
  $0.d = f32[2] tanh($0.c)
  $2
  $0.row = f32[1,$1] reshape($0.v)
  $0.u = f32[3,$1] dynamic-update-slice($0.s, $0.row, $0.i, $0.one, $0.one$3)
  ROOT $0.t = (s32[], f32[2], f32[3,$1]) tuple($0.j, $0.d, $0.u)
}
)",
                          name, row, body, row == "1,2" ? "" : ", " + name + ".one");
}

// Runs that loop from the carry `first`, which gives `name`.all.
std::string scanCall(const std::string& name, const std::string& row, const std::string& first) {
  return absl::Substitute(R"($0.z = s32[] constant(0)
  $0.f = f32[] constant(0)
  $0.b = f32[3,$1] broadcast($0.f), dimensions={}
  $0.a = (s32[], f32[2], f32[3,$1]) tuple($0.z, $2, $0.b)
  $0.w = (s32[], f32[2], f32[3,$1]) while($0.a), condition=$0.test, body=$0.body
  $0.all = f32[3,$1] get-tuple-element($0.w), index=2
)",
                          name, row, first);
}

const std::string kScanInputs = "x = f32[2] parameter(0)\n j = s32[] parameter(1)\n k = s32[] parameter(2)\n";

TEST_CASE("a function of a stacked row is the row of that function's stack") {
  const auto program = [](const std::string& inside, const std::string& after) {
    return hlo(kScanInputs + scanCall("o", "1,2", "x") +
                   "row = f32[1,1,2] dynamic-slice(o.all, j, k, k), dynamic_slice_sizes={1,1,2}\n"
                   "v = f32[2] reshape(row)\n ROOT r = f32[2] " +
                   after + "(v)",
               scanCallees("o", "1,2", "o.v = f32[2] " + inside + "(o.c)"));
  };
  const std::string early = program("cosine", "copy");
  const std::string late = program("copy", "cosine");
  CHECK(provedOf(early, late) == Computes::kSame);
  // A row that is never written is 0, and its cosine is not.
  const auto [from, to] = GENERATE(table<std::string, std::string>({
      {"constant(3)", "constant(2)"},
      {"s32[] constant(0)", "s32[] constant(1)"},
      {"s32[] constant(1)", "s32[] constant(2)"},
      {"direction=LT", "direction=GT"},
      {"o.row, o.i", "o.row, o.j"},
  }));
  CAPTURE(to);
  CHECK(provedOf(replaced(early, from, to), replaced(late, from, to)) == Computes::kUnknown);
  CHECK(provedOf(early, replaced(late, "o.all, j", "o.all, k")) == Computes::kUnknown);
  CHECK(provedOf(early, replaced(late, "copy(o.c)", "copy(o.d)")) == Computes::kUnknown);
}

TEST_CASE("a row of a stack of stacks is of one turn of each loop") {
  const auto program = [](const std::string& inside, const std::string& after, const std::string& outer,
                          const std::string& inner) {
    return hlo(
        kScanInputs + scanCall("o", "3,1,2", "x") +
            absl::Substitute("rows = f32[1,3,1,2] dynamic-slice(o.all, $0, j, j, j), dynamic_slice_sizes={1,3,1,2}\n"
                             "stack = f32[3,1,2] reshape(rows)\n"
                             "row = f32[1,1,2] dynamic-slice(stack, $1, j, j), dynamic_slice_sizes={1,1,2}\n"
                             "v = f32[2] reshape(row)\n ROOT r = f32[2] $2(v)",
                             outer, inner, after),
        replaced(scanCallees("n", "1,2", "n.v = f32[2] " + inside + "(n.c)"), "tanh", "sine") +
            scanCallees("o", "3,1,2", scanCall("n", "1,2", "o.c") + "o.v = f32[3,1,2] copy(n.all)"));
  };
  const std::string early = program("cosine", "copy", "j", "k");
  CHECK(provedOf(early, program("copy", "cosine", "j", "k")) == Computes::kSame);
  CHECK(provedOf(early, program("copy", "cosine", "k", "j")) == Computes::kUnknown);
  CHECK(provedOf(early, program("copy", "cosine", "k", "k")) == Computes::kUnknown);
}

}  // namespace
}  // namespace opdiff::test
