// Matching by provenance and by skeletons.
#include <absl/strings/substitute.h>

#include "tests/core/diff/diff_support.h"
#include "tests/support/catch.h"

namespace opdiff::test {
namespace {

std::string named(const std::string& instruction, const std::string& opName) {
  return instruction + ", metadata={op_name=\"jit(f)/" + opName + "\"}\n";
}

TEST_CASE("a unique op name pairs a dot with its library call, and growth goes on from there") {
  const auto before =
      hlo("x = f32[8,8] parameter(0)\n w = f32[8,8] parameter(1)\n" +
          named("d = f32[8,8] dot(x, w), lhs_contracting_dims={1}, rhs_contracting_dims={0}", "dense/dot_general") +
          "ROOT t = f32[8,8] tanh(d)");
  const std::string after =
      "p = bf16[16] parameter(0)\n q = bf16[16] parameter(1)\n" +
      named("g = bf16[64] all-gather(q), dimensions={0}", "dense/dot_general") +
      named("gemm = (bf16[2,8], s8[4]) custom-call(p, g), custom_call_target=\"__cublas$gemm\"", "dense/dot_general") +
      named("e = bf16[2,8] get-tuple-element(gemm), index=0", "dense/dot_general") + "ROOT u = bf16[2,8] tanh(e)";
  const DiffPtr diff = diffOf(before, hlo(after));
  CHECK(partnerOf(*diff, "d") == "gemm");
  CHECK(diff->matchedBy(kBefore, nodeNamed(*diff, kBefore, "d")) == Evidence::kOrigin);
  CHECK(partnerOf(*diff, "t") == "u");
  CHECK(partnerOf(*diffOf(replaced(before, "dense/", "other/"), hlo(after)), "d").empty());
}

TEST_CASE("conflicting origins count against a weak pair") {
  const auto before = hlo("x = f32[4] parameter(0)\n" + named("a = f32[4] sine(x)", "one/sin") +
                          named("b = f32[4] tanh(x)", "two/act"));
  const auto after = [](const std::string& opName) {
    return hlo("y = f32[4] parameter(0)\n" + named("c = f32[2] sine(y)", opName) +
               named("d = f32[4] tanh(y)", "two/act"));
  };
  CHECK(partnerOf(*diffOf(before, after("new/sin")), "a") == "c");
  CHECK(partnerOf(*diffOf(before, after("two/act")), "a").empty());
}

TEST_CASE("structure overrules op names that an inserted layer has shifted") {
  const auto layers = [](const Lines& ops) {
    std::string body = "x = f32[4] parameter(0)\n";
    std::string last = "x";
    for (std::size_t i = 0; i < ops.size(); ++i) {
      const std::string scope = "layer_" + std::to_string(i);
      body += named(absl::Substitute("$0 = f32[4] $0($1)", ops[i], last), scope + "/act");
      last = ops[i] + "_sum";
      body += named(absl::Substitute("$0 = f32[4] add($1, $1)", last, ops[i]), scope + "/add");
    }
    return hlo(body);
  };
  const DiffPtr diff =
      diffOf(layers({"sine", "tanh", "abs", "log", "ceil"}), layers({"floor", "sine", "tanh", "abs", "log", "ceil"}),
             {.match = MatchMode::kStructure});
  CHECK(flagged(*diff) == Lines{"added floor", "added floor_sum", "changed sine inputs"});
}

TEST_CASE("names that shifted among constants are not trusted") {
  const auto program = [](const std::string& eight, const std::string& three) {
    return hlo(
        absl::Substitute("x = f32[] parameter(0)\n $0 = f32[] constant(8)\n $1 = f32[] constant(3)\n"
                         "d = f32[] divide(x, $0)\n ROOT p = f32[] power(d, $1)",
                         eight, three));
  };
  CHECK(partnerOf(*diffOf(program("c.4", "c.3"), program("c.5", "c.4")), "c.4") == "c.5");
}

TEST_CASE("a reducer's body pairs only with another's") {
  const auto sum = [](const std::string& name) {
    return absl::Substitute(
        "$0 {\n $0.a = f32[] parameter(0)\n $0.b = f32[] parameter(1)\n ROOT $0.add = f32[] add($0.a, $0.b)\n}\n",
        name);
  };
  const std::string start =
      "x = f32[8] parameter(0)\n u = f32[] parameter(1)\n zero = f32[] constant(0)\n"
      "r = f32[] reduce(x, zero), dimensions={0}, to_apply=one\n";
  const DiffPtr diff = diffOf(
      hlo(start + "s = f32[] reduce(x, u), dimensions={0}, to_apply=two", sum("one") + sum("two")),
      hlo(start +
              "s = f32[] reduce(x, u), dimensions={0}, to_apply=one\n f = f32[] fusion(u, r), kind=kLoop, calls=fused",
          sum("one") + sum("fused")));
  CHECK(partnerOf(*diff, "one.add") == "one.add");
  CHECK(partnerOf(*diff, "two.add").empty());
}

// Twelve equal layers, whose every op a compiler has put behind bitcasts in a fusion of its own, at another size.
TEST_CASE("skeletons pair the ops of a whole compilation, and mark the clones") {
  constexpr int kLayers = 12;
  std::string plain = "a0 = f32[8] parameter(0)\n";
  std::string compiled = "f0 = f32[2] parameter(0)\n";
  std::string fusions;
  const auto fusion = [&](const std::string& name, int operand) {
    fusions += absl::Substitute(
        "body_$0 {\n p = f32[2] parameter(0)\n in = f32[1,2] bitcast(p)\n op_$0 = f32[1,2] sine(in)\n"
        " ROOT out = f32[2] bitcast(op_$0)\n}\n",
        name);
    return absl::Substitute("copy_$0 = f32[2] copy(f$1)\n $0 = f32[2] fusion(copy_$0), kind=kLoop, calls=body_$0\n",
                            name, operand);
  };
  for (int i = 1; i <= kLayers; ++i) {
    plain += absl::Substitute("a$0 = f32[8] sine(a$1)\n", i, i - 1);
    compiled += fusion("f" + std::to_string(i), i - 1);
  }
  compiled += fusion("twin", 4);
  const DiffPtr diff = diffOf(hlo(plain + "ROOT t = (f32[8], f32[8]) tuple(a12, a5)"),
                              hlo(compiled + "ROOT r = (f32[2], f32[2]) tuple(f12, twin)", fusions));
  for (int i = 1; i <= kLayers; ++i) CHECK(partnerOf(*diff, "a" + std::to_string(i)) == "op_f" + std::to_string(i));
  CHECK(diff->counterpart(kAfter, nodeNamed(*diff, kAfter, "op_twin")) == nodeNamed(*diff, kBefore, "a5"));
}

}  // namespace
}  // namespace opdiff::test
