#include <absl/strings/str_cat.h>
#include <absl/strings/str_format.h>
#include <absl/strings/str_replace.h>

#include "core/base/status.h"
#include "core/diff/match/local_search.h"
#include "core/diff/match/match.h"
#include "core/diff/node_names.h"
#include "tests/core/diff/diff_support.h"
#include "tests/support/catch.h"

namespace opdiff::test {
namespace {

DiffOptions byStructure() { return {.match = MatchMode::kStructure}; }

// Applies the ops in turn, naming the results by a counter as a compiler does.
std::string chain(const std::vector<std::string>& ops, const std::string& prefix = "v") {
  std::string body = prefix + "0 = f32[4] parameter(0)\n";
  for (std::size_t i = 0; i < ops.size(); ++i) {
    body += absl::StrCat(prefix, i + 1, " = f32[4] ", ops[i], "(", prefix, i, ")\n");
  }
  return hlo(body);
}

TEST_CASE("numbered names are dropped once they have shifted") {
  const std::string before = chain({"sine", "tanh", "negate", "cosine"});
  const std::string after = chain({"sine", "abs", "tanh", "negate", "cosine"});
  CHECK(flagged(*diffOf(before, after)) == Lines{"added v2", "changed v3 inputs"});
  CHECK(flagged(*diffOf(before, after, {.match = MatchMode::kNames})) ==
        Lines{"added v5", "changed v2 op", "changed v3 op", "changed v4 op"});
}

TEST_CASE("numbered names are used across a pass") {
  const std::string before = chain({"sine", "tanh", "negate"});
  const DiffPtr diff =
      diffOf(before, replaced(before, "v3 = f32[4] negate(v2)", "c = f32[4] copy(v2)\n v3 = f32[4] negate(c)"));
  CHECK(flagged(*diff) == Lines{"added c", "changed v3 inputs"});
  CHECK(diff->matchedBy(kBefore, nodeNamed(*diff, kBefore, "v2")) == Evidence::kName);
  CHECK(diff->matchedBy(kAfter, nodeNamed(*diff, kAfter, "c")) == std::nullopt);
}

TEST_CASE("structure overrules names that shifted among like nodes") {
  const DiffPtr diff =
      diffOf(hlo("x = f32[] parameter(0)\n a = f32[] sine(x)\n b = f32[] sine(a)\n y = f32[] tanh(b)"),
             hlo("x = f32[] parameter(0)\n b = f32[] sine(x)\n a = f32[] sine(b)\n y = f32[] tanh(a)"));
  CHECK(diff->verdict() == Verdict::kEquivalent);
  CHECK(partnerOf(*diff, "a") == "b");
}

TEST_CASE("a renamed node with another op is paired by its place") {
  const DiffPtr diff = diffOf(chain({"sine", "tanh", "negate"}), chain({"sine", "abs", "negate"}, "w"));
  CHECK(flagged(*diff) == Lines{"changed w2 op"});
  CHECK(diff->matchedBy(kAfter, nodeNamed(*diff, kAfter, "w2")) == Evidence::kPlace);
}

TEST_CASE("ops that changed in many equal layers are paired in place") {
  std::vector<std::string> before;
  std::vector<std::string> after;
  const std::array<std::string, 3> ops{"sine", "tanh", "negate"};
  for (std::size_t i = 0; i < 300; ++i) {
    before.push_back(ops[i % 3]);
    after.push_back(ops[(i + (i * i % 11 < 4 ? 1 : 0)) % 3]);
  }
  const DiffPtr diff = diffOf(chain(before), chain(after, "w"));
  CHECK(diff->summary().changed == 137);
  CHECK(diff->summary().removed + diff->summary().added == 0);
  for (int i = 0; i <= 300; ++i) CHECK(partnerOf(*diff, absl::StrCat("v", i)) == absl::StrCat("w", i));
}

TEST_CASE("an op that moved along a chain changes none of those that it passed") {
  const std::array<std::string, 5> ops{"sine", "tanh", "negate", "cosine", "abs"};
  std::vector<std::string> before{"log"};
  for (std::size_t i = 0; i < 300; ++i) before.push_back(ops[mixHash(i, 0) % ops.size()]);
  std::vector<std::string> after = before;
  std::rotate(after.begin(), after.begin() + 1, after.begin() + 200);
  const DiffPtr diff = diffOf(chain(before), chain(after, "w"));
  for (int i = 2; i <= 200; ++i) CHECK(partnerOf(*diff, absl::StrCat("v", i)) == absl::StrCat("w", i - 1));
}

TEST_CASE("public functions that look alike are paired by their names") {
  const auto moduleOf = [](const std::vector<std::string>& names, const std::string& last) {
    std::string text = "module {\nfunc.func @main(%x: tensor<f32>) -> tensor<f32> {\n  %0 = stablehlo." + last +
                       " %x : tensor<f32>\n  return %0 : tensor<f32>\n}\n";
    for (const std::string& name : names) {
      absl::StrAppend(&text, "func.func @", name, "(%", last, ": tensor<f32>) -> tensor<f32> {\n  %0 = stablehlo.abs %",
                      last, " : tensor<f32>\n  return %0 : tensor<f32>\n}\n");
    }
    return text + "}\n";
  };
  const DiffPtr diff = diffOf(moduleOf({"a", "b", "c", "d"}, "sine"), moduleOf({"d", "a", "c", "b"}, "tanh"));
  CHECK(diff->summary().changed == 1);
  CHECK(diff->graphChanges().empty());
}

TEST_CASE("each stage that goes by structure leaves its evidence") {
  const auto evidenceOf = [](const char* node, const std::string& before, const std::string& after) {
    const DiffPtr diff = diffOf(hlo(before), hlo(after), byStructure());
    return std::string(nameOf(diff->matchedBy(kBefore, nodeNamed(*diff, kBefore, node)).value()));
  };
  const std::string x = "x = f32[] parameter(0)\n";
  const std::string xy = x + "y = f32[] parameter(1)\n";
  const std::string sine = "s = f32[] sine(x)\n";
  const std::string zeros = "a = f32[] constant(0)\n b = f32[] constant(0)\n";
  CHECK(evidenceOf("x", x + sine, x + sine) == "position");
  CHECK(evidenceOf("s", x + sine, x + sine) == "surroundings");
  CHECK(evidenceOf("s", "a = f32[] parameter(0)\n s = f32[] sine(a)", xy + sine) == "unique");
  CHECK(evidenceOf("t", xy + "a = f32[] add(x, y)\n t = f32[] tanh(a)\n r = f32[] abs(t)",
                   xy + "a = f32[] divide(x, y)\n t = f32[] tanh(a)\n r = f32[] negate(t)") == "bridge");
  CHECK(evidenceOf("a", zeros + x + sine, zeros + x + sine) == "leftover");
}

TEST_CASE("the edit distance pays for a node or an edge on each side that has it") {
  const auto distance = [](const std::string& before, const std::string& after) {
    const DiffPtr diff = diffOf(before, after);
    const Rules rules = *Rules::from({});
    const NodeFeatures old(diff->module(kBefore), diff->slots(kBefore), rules);
    const NodeFeatures now(diff->module(kAfter), diff->slots(kAfter), rules);
    return editDistance({&old, &now}, *matchModules({&old.module(), &now.module()}, {}, rules, {}));
  };
  const std::string before = chain({"sine", "tanh"});
  CHECK(distance(before, chain({"sine", "tanh"}, "w")) == 0);
  CHECK(distance(before, chain({"abs", "tanh"}, "w")) == 2 * kNodeCost);
  CHECK(distance(before, chain({"sine", "abs", "tanh"}, "w")) == kNodeCost + 3 * kLostEdgeCost);
  const std::string quotient = hlo("x = f32[] parameter(0)\n y = f32[] parameter(1)\n q = f32[] divide(x, y)");
  CHECK(distance(quotient, replaced(quotient, "(x, y)", "(y, x)")) == 4 * kShiftedEdgeCost);
}

TEST_CASE("one more among 2,000 identical nodes is one addition") {
  const DiffPtr diff =
      diffOf(chain(std::vector<std::string>(2000, "sine")), chain(std::vector<std::string>(2001, "sine"), "w"));
  CHECK(diff->summary().added == 1);
  CHECK(diff->summary().removed == 0);
  CHECK(diff->summary().changed <= 1);
}

TEST_CASE("the odd one in a fan-in of 5,000 is found") {
  const auto fan = [](const std::string& prefix, const std::string& oddOp) {
    std::string nodes = tfNode(prefix, "Placeholder");
    std::string inputs;
    for (int i = 0; i < 5000; ++i) {
      nodes += tfNode(prefix + std::to_string(i), i == 3210 ? oddOp : "Sin", {prefix});
      inputs += "input: '" + prefix + std::to_string(i) + "' ";
    }
    return nodes + tfNode(prefix + "sum", "AddN", {}, inputs);
  };
  CHECK(flagged(*diffOf(fan("a", "Sin"), fan("b", "Cos"), byStructure())) == Lines{"changed b3210 op"});
}

TEST_CASE("a loop is matched around its cycle") {
  const auto loop = [](const std::string& p, const std::string& step) {
    return tfNode(p + "x", "Placeholder") + tfNode(p + "go", "Placeholder") + tfNode(p + "enter", "Enter", {p + "x"}) +
           tfNode(p + "merge", "Merge", {p + "enter", p + "next"}) +
           tfNode(p + "switch", "Switch", {p + "merge", p + "go"}) + tfNode(p + "step", step, {p + "switch:1"}) +
           tfNode(p + "next", "NextIteration", {p + "step"}) + tfNode(p + "exit", "Exit", {p + "switch"});
  };
  CHECK(diffOf(loop("a", "Sin"), loop("b", "Sin"), byStructure())->verdict() == Verdict::kEquivalent);
  CHECK(flagged(*diffOf(loop("a", "Sin"), loop("b", "Cos"), byStructure())) == Lines{"changed bstep op"});
}

TEST_CASE("a renamed scope is followed although other names are trusted") {
  const auto model = [](const std::string& scope) {
    return tfNode("x", "Placeholder") + tfNode(scope + "/sin", "Sin", {"x"}) +
           tfNode(scope + "/tanh", "Tanh", {scope + "/sin"}) + tfNode("y", "Identity", {scope + "/tanh"});
  };
  const DiffPtr diff = diffOf(model("dense"), model("dense_1"));
  CHECK(diff->verdict() == Verdict::kEquivalent);
  CHECK(diff->ignored(Aspect::kNames) == 2);
}

TEST_CASE("functions are paired without their counters, and their arguments by position") {
  const auto library = [](const std::string& counter, const std::string& op) {
    const std::string name = "__inference_f_" + counter;
    return tfNode("x", "Placeholder") +
           tfNode("y", "PartitionedCall", {"x"}, "attr { key: 'f' value { func { name: '" + name + "' } } }") +
           "library { function { signature { name: '" + name + "' input_arg { name: 'arg" + counter +
           "' type: DT_FLOAT } output_arg { name: 'out' type: DT_FLOAT } }\n" +
           replaced(tfNode("step", op, {"arg" + counter}), "node", "node_def") +
           "ret { key: 'out' value: 'step:y:0' } } }";
  };
  const DiffOptions byName{.match = MatchMode::kNames};
  const DiffPtr retraced = diffOf(library("11", "Sin"), library("72", "Sin"), byName);
  CHECK(retraced->verdict() == Verdict::kEquivalent);
  CHECK(retraced->summary().same == 3);
  CHECK(retraced->matchedBy(kBefore, nodeNamed(*retraced, kBefore, "arg11")) == Evidence::kPosition);
  CHECK(flagged(*diffOf(library("11", "Sin"), library("72", "Cos"), byName)) == Lines{"changed step op"});
  CHECK(diffOf(library("11", "Sin"), library("72", "Cos"), {.identity = true})->verdict() == Verdict::kIdentical);
}

// A training step: each layer's activation is used again on the way back, so pairing a layer by halves rewires nodes.
std::string trainingStep(int layers, const std::string& p) {
  std::string body = p + "h0 = f32[4] parameter(0)\n";
  std::string updates;
  const auto name = [&](const char* what, int layer) { return p + what + std::to_string(layer); };
  const auto add = [&](const std::string& result, const char* op, const std::string& operands) {
    body += result + " = f32[4] " + op + "(" + operands + ")\n";
  };
  for (int i = 0; i < layers; ++i) {
    add(name("w", i), "parameter", std::to_string(i + 1));
    add(name("z", i), "divide", name("h", i) + ", " + name("w", i));
    add(name("h", i + 1), "tanh", name("z", i));
  }
  add(name("g", layers), "negate", name("h", layers));
  for (int i = layers; i-- > 0;) {
    add(name("d", i), "power", name("g", i + 1) + ", " + name("z", i));
    add(name("g", i), "atan2", name("d", i) + ", " + name("w", i));
    add(name("u", i), "subtract", name("w", i) + ", " + name("d", i));
    updates.insert(0, ", " + name("u", i));
  }
  return hlo(body + "ROOT " + p + "out = tuple(" + name("g", 0) + updates + ")");
}

TEST_CASE("a layer added among like layers flags that layer and its joins") {
  for (const int layers : {3, 8, 40}) {
    const DiffPtr diff = diffOf(trainingStep(layers, "a"), trainingStep(layers + 1, "b"));
    CAPTURE(layers, flagged(*diff));
    CHECK(diff->summary().added == 6);
    CHECK(diff->summary().removed == 0);
    CHECK(diff->summary().changed <= 3);
  }
}

// Three like branches that only their first nodes tell apart, returned in this order.
std::string gates(const std::array<int, 3>& order, const std::string& prefix) {
  std::string body = "@z = f32[12] parameter(0)\n";
  for (int gate = 0; gate < 3; ++gate) {
    std::string lines = absl::StrFormat("#0 = f32[4] slice(@z), slice={[%d:%d]}\n", 4 * gate, 4 * gate + 4);
    for (int i = 0; i < 8; ++i) lines += absl::StrFormat("#%d = f32[4] negate(#%d)\n", i + 1, i);
    lines += "#one = f32[] constant(1)\n #ones = f32[4] broadcast(#one), dimensions={}\n";
    lines += "#rest = f32[4] subtract(#ones, #8)\n #slope = f32[4] multiply(#rest, #8)\n";
    body += absl::StrReplaceAll(lines, {{"#", absl::StrCat("@", gate, "_")}});
  }
  body += absl::StrFormat("ROOT @out = tuple(@%d_slope, @%d_slope, @%d_slope)", order[0], order[1], order[2]);
  return hlo(absl::StrReplaceAll(body, {{"@", prefix}}));
}

TEST_CASE("like branches that are returned in another order keep their nodes") {
  using Order = std::array<int, 3>;
  const Order order = GENERATE(Order{1, 0, 2}, Order{1, 2, 0}, Order{2, 0, 1});
  CHECK(flagged(*diffOf(gates({0, 1, 2}, "a"), gates(order, "b"))) == Lines{"changed bout inputs"});
}

TEST_CASE("an eliminated duplicate is marked as merged") {
  const std::string start = "x = f32[] parameter(0)\n s = f32[] sine(x)\n t = f32[] tanh(s)\n";
  const DiffPtr diff = diffOf(hlo(start + "s2 = f32[] sine(x)\n t2 = f32[] tanh(s2)\n y = f32[] divide(t, t2)"),
                              hlo(start + "y = f32[] divide(t, t)"));
  CHECK(flagged(*diff) == Lines{"changed y inputs", "removed s2", "removed t2"});
  CHECK(diff->counterpart(kBefore, nodeNamed(*diff, kBefore, "s2")) == nodeNamed(*diff, kAfter, "s"));
  CHECK(diff->counterpart(kBefore, nodeNamed(*diff, kBefore, "t2")) == nodeNamed(*diff, kAfter, "t"));
}

TEST_CASE("a dropped step is not taken for a duplicate of the one before it") {
  const std::string start = "x = f32[] parameter(0)\n s = f32[] sine(x)\n";
  const DiffPtr diff = diffOf(hlo(start + "s2 = f32[] sine(s)\n y = f32[] tanh(s2)"), hlo(start + "y = f32[] tanh(s)"));
  CHECK(flagged(*diff) == Lines{"changed y inputs", "removed s2"});
  CHECK(diff->counterpart(kBefore, nodeNamed(*diff, kBefore, "s2")) == kNone);
}

TEST_CASE("a pin decides a pair") {
  const std::string before = chain({"sine", "tanh"});
  const std::string after = chain({"tanh", "sine"}, "w");
  const DiffPtr diff = diffOf(before, after, {.pinned = {{"v1", "main:w1"}}});
  CHECK(partnerOf(*diff, "v1") == "w1");
  CHECK(diff->matchedBy(kBefore, nodeNamed(*diff, kBefore, "v1")) == Evidence::kPinned);

  CHECK(messageOf(tryDiff(before, after, {.pinned = {{"v1", "v1"}}}).status()) ==
        "--pair v1=v1: the second file has no node named v1; `diff --json --all` lists the names");
  CHECK(messageOf(tryDiff(before, after, {.pinned = {{"v1", "w1"}, {"v2", "w1"}}}).status()) ==
        "--pair v2=w1: w1 is pinned twice; a node can have one partner");
  const std::string repeating = hlo("p = f32[] parameter(0)", "f { p = f32[] parameter(0) }");
  CHECK(messageOf(tryDiff(repeating, repeating, {.pinned = {{"p", "p"}}}).status()) ==
        "--pair p=p: the first file has several nodes named p; add the graph, as in main:p");
}

TEST_CASE("a node is found by its name, with or without its graph and a %") {
  const std::string text = hlo("p = f32[] parameter(0)", "f { p = f32[] parameter(0) }");
  const DiffPtr diff = diffOf(text, text);
  const Module& module = diff->module(kBefore);
  CHECK(nodesNamed(module, "p").size() == 2);
  CHECK(nodesNamed(module, "%p").size() == 2);
  CHECK(nodesNamed(module, "main:p") == module.graph(module.entry()).nodes);
  CHECK(nodesNamed(module, "main:%p") == module.graph(module.entry()).nodes);
  CHECK(nodesNamed(module, "g:p").empty());

  const std::string both = tfNode("%x", "Placeholder") + tfNode("x", "Placeholder");
  const DiffPtr spelled = diffOf(both, both);
  CHECK(nodesNamed(spelled->module(kBefore), "x") == std::vector{nodeNamed(*spelled, kBefore, "x")});
}

TEST_CASE("among equal layers, the names of the weights tell which one is new") {
  const auto model = [](const std::string& layers) {
    std::string body = "h0 = f32[4,4] parameter(" + std::to_string(layers.size()) + ")\n";
    for (std::size_t i = 0; i < layers.size(); ++i) {
      const char* root = i + 1 == layers.size() ? "ROOT " : "";
      body += absl::StrFormat("w_%c.%d = f32[4,4] parameter(%d)\n %sh%d = f32[4,4] multiply(h%d, w_%c.%d)\n", layers[i],
                              layers.size(), i, root, i + 1, i, layers[i], layers.size());
    }
    return hlo(body);
  };
  const DiffPtr diff = diffOf(model("abd"), model(GENERATE("cabd", "abcd", "abdc")), {.match = MatchMode::kStructure});
  CHECK(Lines{partnerOf(*diff, "w_a.3"), partnerOf(*diff, "w_b.3"), partnerOf(*diff, "w_d.3")} ==
        Lines{"w_a.4", "w_b.4", "w_d.4"});
  CHECK(diff->summary().added == 2);
}

}  // namespace
}  // namespace opdiff::test
