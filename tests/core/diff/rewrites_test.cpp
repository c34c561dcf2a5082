#include "core/diff/tensor_changes.h"
#include "core/diff/totals.h"
#include "core/write/rewrite_order.h"
#include "tests/core/diff/diff_support.h"
#include "tests/support/catch.h"

namespace opdiff::test {
namespace {

TEST_CASE("equal fusions are one rewrite, each patch led by its result") {
  std::string before = tfNode("x", "Placeholder") + tfNode("w", "Placeholder");
  std::string after = before;
  for (const std::string layer : {"a", "b"}) {
    const std::string input = layer == "a" ? "x" : "a/relu";
    before += tfNode(layer + "/conv", "Conv2D", {input, "w"}) +
              tfNode(layer + "/bias", "BiasAdd", {layer + "/conv", "w"}) +
              tfNode(layer + "/relu", "Relu", {layer + "/bias"});
    after += tfNode(layer + "/relu", "_FusedConv2D", {input, "w", "w"});
  }
  const DiffPtr diff = diffOf(before, after);
  REQUIRE(rewriteLines(*diff) == Lines{"2 × Conv2D + BiasAdd + Relu → _FusedConv2D"});
  CHECK(diff->rewrites()[0].patches[0] ==
        std::vector<NodePair>{{nodeNamed(*diff, kBefore, "a/relu"), nodeNamed(*diff, kAfter, "a/relu")},
                              {nodeNamed(*diff, kBefore, "a/bias"), kNone},
                              {nodeNamed(*diff, kBefore, "a/conv"), kNone}});
}

TEST_CASE("a rewrite's rank does not depend on how its title ends") {
  const auto graph = [](const std::string& note, const std::string& other) {
    const auto noted = [](const std::string& text) {
      return "attr { key: 'zz renumbered' value { s: '" + text + "' } } ";
    };
    const std::string first = "attr { key: 'k' value { s: '" + note + "' } } ";
    return tfNode("a", "Acme", {}, first + noted(note)) + tfNode("b", "Acme", {}, first + noted(note)) +
           tfNode("c", "Zip", {}, noted(other));
  };
  const DiffPtr diff = diffOf(graph("p", "p"), graph("q", "q"));
  CHECK(rewriteLines(*diff) ==
        Lines{R"(2 × Acme k: "p" → "q", and zz renumbered changed)", R"(1 × Zip zz renumbered: "p" → "q")"});
  CHECK(diff->rewrites()[0].rank == RewriteRank::kEdit);
}

TEST_CASE("a change carries its types, its facet and its tensor, and so does its rewrite") {
  const auto module = [](const std::string& element, const std::string& first) {
    std::string values = first;
    for (int i = 1; i < 20; ++i) values += ", 1";
    return hlo("x = " + element + "[2] parameter(0)\n c = f32[20] constant({" + values + "})");
  };
  const DiffPtr diff = diffOf(module("f32", "1"), module("f16", "3"));
  const Change& retyped = diff->changes(kBefore, nodeNamed(*diff, kBefore, "x")).front();
  CHECK(retyped.label() == "type");
  CHECK(retyped.types[kAfter]->element.str() == "f16");
  const Change& edited = diff->changes(kBefore, nodeNamed(*diff, kBefore, "c")).front();
  CHECK(edited.facet == Facet::kConstant);
  REQUIRE(edited.tensor == &diff->tensorChanges().at(0));
  CHECK(edited.tensor->largestDifference == 2.0);
  REQUIRE(rewriteLines(*diff) == Lines{"1 × f32 → f16", "1 × constant changed"});
  CHECK(diff->rewrites()[1].tensor == edited.tensor);
  CHECK(diff->rewrites()[1].rank == RewriteRank::kValues);
}

std::string around(const std::string& middle, const std::string& callees = "") {
  return hlo("x = f32[8,8] parameter(0)\n s = f32[8,8] sine(x)\n" + middle + "\n y = f32[8,8] tanh(m)", callees);
}

std::string plain() {
  return around("t = f32[8,8] transpose(s), dimensions={1,0}\n e = f32[8,8] exponential(t)\n m = f32[8,8] negate(e)");
}

// The middle of plain() in a callee named f.
std::string wrapped(const std::string& call) {
  return around("m = f32[8,8] " + call,
                "f { p = f32[8,8] parameter(0)\n t1 = f32[8,8] transpose(p), dimensions={1,0}\n"
                "e1 = f32[8,8] exponential(t1)\n n1 = f32[8,8] negate(e1) }");
}

TEST_CASE("nodes that enter a fusion are moved, and read as one rewrite") {
  const DiffPtr diff = diffOf(plain(), wrapped("fusion(s), kind=kLoop, calls=f"));
  CHECK(flagged(*diff) == Lines{"added m", "added p", "changed e1 moved", "changed n1 moved", "changed t1 inputs moved",
                                "changed y inputs"});
  CHECK(rewriteLines(*diff) == Lines{"1 × transpose + exponential + negate → fusion"});
}

TEST_CASE("a call and a fusion can be undone") {
  CHECK(rewriteLines(*diffOf(wrapped("call(s), to_apply=f"), plain())) == Lines{"1 × call(f) inlined"});
  CHECK(rewriteLines(*diffOf(wrapped("fusion(s), kind=kLoop, calls=f"), plain())) ==
        Lines{"1 × fusion → transpose + exponential + negate"});
}

TEST_CASE("a node crosses the border of a fusion") {
  const std::string inside = wrapped("fusion(s), kind=kLoop, calls=f");
  const std::string outside =
      around("t = f32[8,8] transpose(s), dimensions={1,0}\n m = f32[8,8] fusion(t), kind=kLoop, calls=f",
             "f { p = f32[8,8] parameter(0)\n e1 = f32[8,8] exponential(p)\n n1 = f32[8,8] negate(e1) }");
  CHECK(rewriteLines(*diffOf(inside, outside)) == Lines{"1 × transpose moved out of its fusion"});
  CHECK(rewriteLines(*diffOf(outside, inside)) == Lines{"1 × transpose entered fusion"});
}

TEST_CASE("a call that computes something else is a replacement") {
  const std::string call = around("m = f32[8,8] call(s), to_apply=f",
                                  "f { p = f32[8,8] parameter(0)\n a = f32[8,8] abs(p)\n n1 = f32[8,8] negate(a) }");
  CHECK(rewriteLines(*diffOf(plain(), call)) == Lines{"1 × transpose + exponential + negate → call(f)"});
}

TEST_CASE("a cloned callee is told as such, and its caller stays the same") {
  const std::string callee = "f { p = f32[8,8] parameter(0)\n n = f32[8,8] negate(p) }\n";
  const std::string calls = "c = f32[8,8] call(s), to_apply=f\n m = f32[8,8] call(c), to_apply=";
  const DiffPtr diff = diffOf(around(calls + "f", callee),
                              around(calls + "g", callee + "g { q = f32[8,8] parameter(0)\n o = f32[8,8] negate(q) }"));
  CHECK(flagged(*diff) == Lines{"added o", "added q"});
  CHECK(rewriteLines(*diff) == Lines{"1 × callee of call cloned"});
}

TEST_CASE("changes in place are grouped by what changed") {
  const std::string before = hlo("x = f32[2,4]{1,0} parameter(0)\n y = f32[2,4]{1,0} reverse(x), dimensions={0}");
  const auto titles = [&](std::string_view from, std::string_view to, int times) {
    std::string after = before;
    for (int i = 0; i < times; ++i) after = replaced(after, from, to);
    return rewriteLines(*diffOf(before, after));
  };
  CHECK(titles("f32", "bf16", 2) == Lines{"2 × f32 → bf16"});
  CHECK(titles("[2,4]", "[8,4]", 2) == Lines{"2 × shape [2,4] → [8,4]"});
  CHECK(titles("{1,0}", "{0,1}", 1) == Lines{"1 × layout {1,0} → {0,1}"});
  CHECK(titles("={0}", "={1}", 1) == Lines{"1 × reverse dimensions: {0} → {1}"});
}

TEST_CASE("rewrites rank by count or by bytes, and totals add up") {
  const std::string inputs = "a = f32[] parameter(0)\n b = f32[] parameter(1)\n big = f32[1024] parameter(2)\n";
  const DiffPtr diff =
      diffOf(hlo(inputs + "s = f32[] sine(a)\n t = f32[] sine(b)\n out = (f32[], f32[], f32[1024]) tuple(s, t, big)"),
             hlo(inputs + "c = f32[1024] copy(big)\n out = (f32[], f32[], f32[1024]) tuple(a, b, c)"));
  CHECK(rewriteLines(*diff) == Lines{"2 × sine removed", "1 × copy added"});
  const Rewrite& largest = *orderRewrites(*diff, {.metric = Metric::kResults}, nullptr).front().rewrite;
  CHECK(largest.title == "copy added");
  CHECK(resultBytesOf(*diff, largest) == Sided<std::int64_t>{0, 4096});

  const Totals totals = totalsOf(diff->module(kBefore), diff->module(kAfter));
  CHECK(totals.nodes.values == Sided<std::int64_t>{6, 5});
  CHECK(totals.copies.values == Sided<std::int64_t>{0, 1});
  CHECK(totals.bytes.values == Sided<std::int64_t>{8, 4096});
  CHECK(totals.ops.front().name == "sine");
}

TEST_CASE("a title does not pass over an edit") {
  const std::string flip = "f32[8,8] reverse(s), dimensions={0}";
  const std::string called =
      around("m = f32[8,8] call(s), to_apply=f", "f {\n s = f32[8,8] parameter(0)\n ROOT r = " + flip + "\n}\n");
  CHECK(rewriteLines(*diffOf(called, around("m = " + flip))) == Lines{"1 × call(f) inlined"});
  CHECK(rewriteLines(*diffOf(called, around("m = " + replaced(flip, "{0}", "{1}")))) ==
        Lines{"1 × call(f) inlined, and dimensions changed"});
  const auto dot = [](const std::string& side) {
    return around("m = f32[8,8] dot(s, s), lhs_contracting_dims={" + side + "}, rhs_contracting_dims={" + side + "}");
  };
  CHECK(rewriteLines(*diffOf(dot("0"), dot("1"))) ==
        Lines{"1 × dot lhs_contracting_dims: {0} → {1}, and rhs_contracting_dims changed"});
}

TEST_CASE("a title tells one more input or result from several") {
  const auto taking = [](const std::string& operands) {
    return hlo("x = f32[4] parameter(0)\n ROOT c = f32[4] custom-call(" + operands + ")");
  };
  CHECK(rewriteLines(*diffOf(taking("x"), taking("x, x"))) == Lines{"1 × custom-call gained an input"});
  CHECK(rewriteLines(*diffOf(taking("x"), taking("x, x, x"))) == Lines{"1 × custom-call gained inputs"});
  CHECK(rewriteLines(*diffOf(taking("x, x"), taking("x"))) == Lines{"1 × custom-call lost an input"});
  CHECK(rewriteLines(*diffOf(taking("x, x, x"), taking("x"))) == Lines{"1 × custom-call lost inputs"});

  const auto giving = [](const std::string& types) { return hlo("ROOT c = (" + types + ") custom-call()"); };
  const std::string one = giving("f32[4]");
  const std::string two = giving("f32[4], s32[]");
  const std::string three = giving("f32[4], s32[], pred[]");
  CHECK(rewriteLines(*diffOf(one, two)) == Lines{"1 × custom-call gained a result"});
  CHECK(rewriteLines(*diffOf(one, three)) == Lines{"1 × custom-call gained results"});
  CHECK(rewriteLines(*diffOf(two, one)) == Lines{"1 × custom-call lost a result"});
  CHECK(rewriteLines(*diffOf(three, one)) == Lines{"1 × custom-call lost results"});
}

TEST_CASE("a loop's frame may be renamed") {
  const auto loop = [](const std::string& scope) {
    return tfNode("x", "Placeholder") +
           tfNode(scope + "/enter", "Enter", {"x"}, "attr { key: 'frame_name' value { s: '" + scope + "' } }");
  };
  CHECK(diffOf(loop("a"), loop("b"))->verdict() == Verdict::kEquivalent);
}

TEST_CASE("new copies in a second tuple are added, not duplicated") {
  const std::string start = "x = f32[4] parameter(0)\n y = f32[4] parameter(1)\n t = (f32[4], f32[4]) tuple(x, y)\n";
  const std::string copies = "a = f32[4] copy(x)\n b = f32[4] copy(y)\n t2 = (f32[4], f32[4]) tuple(a, b)\n";
  CHECK(rewriteLines(*diffOf(hlo(start + "ROOT r = tuple(t, t)"), hlo(start + copies + "ROOT r = tuple(t, t2)"))) ==
        Lines{"1 × copy×2 added"});
}

TEST_CASE("a bare number has no shape to change") {
  const auto retyped = [](const std::string& before, const std::string& after) {
    const auto module = [](const std::string& type) {
      return "func.func @main(%x: i1) {\n %0 = \"my.cast\"(%x) : (i1) -> " + type + "\n return\n}";
    };
    return rewriteLines(*diffOf(module(before), module(after)));
  };
  CHECK(retyped("tensor<f32>", "tensor<4xf32>") == Lines{"1 × shape [] → [4]"});
  CHECK(retyped("tensor<f32>", "f32") == Lines{"1 × f32[] → f32 scalar"});
}

TEST_CASE("a custom call is told by its target") {
  const std::string start = "x = f32[4] parameter(0)\n";
  CHECK(rewriteLines(*diffOf(hlo(start + "y = f32[4] sine(x)"),
                             hlo(start + "y = f32[4] custom-call(x), custom_call_target=\"TopK\""))) ==
        Lines{"1 × sine → custom-call(TopK)"});
  const auto module = [](const std::string& op) {
    return "func.func @main(%x: tensor<f32>) {\n %0 = " + op + " : (tensor<f32>) -> tensor<f32>\n return\n}";
  };
  CHECK(rewriteLines(*diffOf(module("stablehlo.sine %x"), module("stablehlo.custom_call @TopK(%x)"))) ==
        Lines{"1 × stablehlo.sine → stablehlo.custom_call(TopK)"});
}

}  // namespace
}  // namespace opdiff::test
