#include "core/base/status.h"
#include "core/diff/pair_details.h"
#include "tests/core/diff/diff_support.h"
#include "tests/support/catch.h"

namespace opdiff::test {
namespace {

std::string program() {
  return hlo(R"(
    a = f32[4,4]{1,0} parameter(0)
    b = f32[4,4]{1,0} parameter(1)
    k = f32[] constant(2)
    wide = f32[4,4]{1,0} broadcast(k), dimensions={}
    sum = f32[4,4]{1,0} add(a, b), metadata={op_name="f/add"}
    less = f32[4,4]{1,0} subtract(sum, wide)
    turn = f32[4,4]{1,0} reverse(less), dimensions={0}
    ROOT out = f32[4,4]{1,0} tanh(turn))");
}

DiffPtr edited(std::string_view from, std::string_view to, const DiffOptions& options = {}) {
  return diffOf(program(), replaced(program(), from, to), options);
}

TEST_CASE("a module is identical to itself") {
  const DiffPtr diff = diffOf(program(), program(), {.ignored = {}});
  CHECK(diff->verdict() == Verdict::kIdentical);
  CHECK(diff->summary().same == 8);
  CHECK(diff->rewrites().empty());
}

TEST_CASE("a change carries its key and values, and does not cascade") {
  const DiffPtr attribute = edited("dimensions={0}", "dimensions={1}");
  CHECK(attribute->verdict() == Verdict::kDifferent);
  CHECK(flagged(*attribute) == Lines{"changed turn attr"});
  CHECK(changesOf(*attribute, "turn") == Lines{"attr dimensions: {0} > {1}"});
  CHECK(changesOf(*edited("subtract(", "divide("), "less") == Lines{"op: subtract > divide"});
  CHECK(changesOf(*edited("out = f32", "out = f16"), "out") == Lines{"type: f32[4,4]{1,0} > f16[4,4]{1,0}"});
}

TEST_CASE("swapped operands count unless the op commutes") {
  const DiffPtr subtraction = edited("(sum, wide)", "(wide, sum)");
  CHECK(flagged(*subtraction) == Lines{"changed less inputs"});
  CHECK(changesOf(*subtraction, "less") == Lines{"inputs 0: sum > wide", "inputs 1: wide > sum"});

  const DiffPtr addition = edited("add(a, b)", "add(b, a)");
  CHECK(addition->verdict() == Verdict::kEquivalent);
  CHECK(addition->ignored(Aspect::kOperandOrder) == 1);
  CHECK(flagged(*edited("add(a, b)", "add(b, a)", keeping(Aspect::kOperandOrder))) ==
        Lines{"changed sum inputs operand-order"});
}

TEST_CASE("only the rewired edge of a changed node is marked") {
  const DiffPtr diff = edited("subtract(sum, wide)", "subtract(a, wide)");
  const Module& after = diff->module(kAfter);
  const std::span<const Edge> inputs = after.inputs(nodeNamed(*diff, kAfter, "less"));
  CHECK(diff->isEdgeChanged(kAfter, after.idOf(inputs[0])));
  CHECK_FALSE(diff->isEdgeChanged(kAfter, after.idOf(inputs[1])));
}

TEST_CASE("noise is counted, and is a change of its own kind when kept") {
  const auto check = [](Aspect aspect, const std::string& after, const std::string& change) {
    const DiffPtr ignored = diffOf(program(), after);
    CHECK(ignored->verdict() == Verdict::kEquivalent);
    CHECK(ignored->ignored(aspect) == 1);
    CHECK(flagged(*diffOf(program(), after, keeping(aspect))) == Lines{change});
  };
  check(Aspect::kNames, replaced(program(), "ROOT out", "ROOT end"), "changed end names");
  check(Aspect::kMetadata, replaced(program(), "f/add", "g/add"), "changed sum metadata");
  const std::string constant = "k = f32[] constant(2)\n";
  check(Aspect::kOrder, replaced(replaced(program(), constant, ""), "a = ", constant + "a = "), "changed k order");
}

TEST_CASE("each --ignore hides its own difference and no other") {
  struct Case {
    Aspect aspect;
    const char* from;
    const char* to;
  };
  const std::vector<Case> cases{
      {Aspect::kLayout, "less = f32[4,4]{1,0}", "less = f32[4,4]{0,1}"},
      {Aspect::kSharding, "tanh(turn)", "tanh(turn), sharding={replicated}"},
      {Aspect::kConstants, "constant(2)", "constant(3)"},
      {Aspect::kBackendConfig, "tanh(turn)", R"(tanh(turn), backend_config={"tile":8})"},
      {Aspect::kControl, "tanh(turn)", "tanh(turn), control-predecessors={sum}"},
  };
  for (const Case& edit : cases) {
    for (const Case& option : cases) {
      const DiffPtr diff = edited(edit.from, edit.to, ignoring(option.aspect));
      const bool isHidden = edit.aspect == option.aspect;
      CAPTURE(edit.to, nameOf(option.aspect));
      CHECK(diff->verdict() == (isHidden ? Verdict::kEquivalent : Verdict::kDifferent));
      CHECK(diff->ignored(option.aspect) == (isHidden ? 1 : 0));
    }
  }
}

TEST_CASE("a pattern reaches into a JSON attribute") {
  const auto call = [](const std::string& body, int tile) {
    return hlo(R"(y = f32[] custom-call(), custom_call_target="k", backend_config={"kernel":{"body":")" + body +
               R"(","tiles":[1,)" + std::to_string(tile) + "]}}");
  };
  const DiffOptions options{.ignoredAttributes = {R"(.*\.body)"}};
  CHECK(diffOf(call("a", 8), call("b", 8), options)->verdict() == Verdict::kEquivalent);
  CHECK(changesOf(*diffOf(call("a", 8), call("b", 16), options), "y") ==
        Lines{"attr backend_config.kernel.tiles.1: 8 > 16"});
  CHECK(diffOf(call("a", 8), call("b", 16), {.ignoredAttributes = {"backend_config.kernel"}})->ignored(Aspect::kAttr) ==
        1);
  CHECK(diffOf(call("a", 8), call("b", 8), {.ignoredAttributes = {"body"}})->verdict() == Verdict::kDifferent);
  CHECK(
      messageOf(tryDiff(program(), program(), {.ignoredAttributes = {"("}}).status()).starts_with("--ignore attr=(: "));
}

TEST_CASE("what a file does not give is counted and is no change") {
  const DiffPtr diff = diffOf(hlo("k = f32[2]{0} constant({1, 2})\n n = f32[2]{0} negate(k)"),
                              hlo("k = f32[2]{0} constant({...})\n n = negate(k)"));
  CHECK(diff->verdict() == Verdict::kInconclusive);
  CHECK(diff->uncompared() == 2);
}

TEST_CASE("one insertion in a tuple is one difference") {
  const std::string values = "a = f32[] parameter(0)\n b = s32[] parameter(1)\n c = u8[] parameter(2)\n";
  const DiffPtr diff = diffOf(hlo(values + "t = (f32[], s32[], f32[], s32[]) tuple(a, b, a, b)"),
                              hlo(values + "t = (f32[], u8[], s32[], f32[], s32[]) tuple(a, c, b, a, b)"));
  CHECK(changesOf(*diff, "t") == Lines{"type {1}:  > u8[]", "inputs 1:  > c"});
}

TEST_CASE("the caller of an edited graph is the same, and knows of the changes inside") {
  const auto module = [](const std::string& axis) {
    return hlo("x = f32[4,4] parameter(0)\n y = f32[4,4] call(x), to_apply=outer",
               "inner { p = f32[4,4] parameter(0)\n r = f32[4,4] reverse(p), dimensions={" + axis + "} }\n" +
                   "outer { q = f32[4,4] parameter(0)\n c = f32[4,4] call(q), to_apply=inner\n"
                   " d = f32[4,4] call(c), to_apply=inner }");
  };
  const DiffPtr diff = diffOf(module("0"), module("1"));
  CHECK(flagged(*diff) == Lines{"changed r attr"});
  CHECK(diff->changesIn(kAfter, diff->module(kAfter).entry()) == 0);
  CHECK(diff->changesInside(kAfter, diff->module(kAfter).entry()) == 1);
}

TEST_CASE("another callee is a change unless it equals the old one") {
  const auto module = [](const std::string& callee) {
    return hlo(
        "x = f32[] parameter(0)\n y = f32[] call(x), to_apply=" + callee,
        "f { p = f32[] parameter(0)\n r = f32[] sine(p) }\n twin { q = f32[] parameter(0)\n s = f32[] sine(q) }\n"
        "g { u = f32[] parameter(0)\n t = f32[] tanh(u) }");
  };
  const DiffOptions byName{.match = MatchMode::kNames};
  CHECK(flagged(*diffOf(module("f"), module("twin"), byName)).empty());
  CHECK(changesOf(*diffOf(module("f"), module("g"), byName), "y") == Lines{"callee to_apply: f > g"});
}

TEST_CASE("integers of more than 64 bits in a backend's configuration are not rounded") {
  const auto module = [](const std::string& digit) {
    return hlo(R"(y = f32[] custom-call(), custom_call_target="k", backend_config={"seed": 12345678901234567890123)" +
               digit + "}");
  };
  CHECK(flagged(*diffOf(module("1"), module("2"))) == Lines{"changed y attr"});
}

TEST_CASE("a callee that uses one random draw twice does not equal one that uses two") {
  const auto drawing = [](const std::string& name, const std::string& operands) {
    return name + " { k = f32[] constant(0)\n a = f32[] rng(k, k)\n b = f32[] rng(k, k)\n s = f32[] subtract(" +
           operands + ")\n ROOT t = tuple(s, a, b) }\n";
  };
  const auto module = [&](const std::string& callee) {
    return hlo("y = call(), to_apply=" + callee, drawing("two", "a, b") + drawing("one", "a, a"));
  };
  CHECK(changesOf(*diffOf(module("two"), module("one"), {.match = MatchMode::kNames}), "y") ==
        Lines{"callee to_apply: two > one"});
}

TEST_CASE("a graph's root, schedule and donation are compared") {
  const std::string x = "x = f32[] parameter(0)\n";
  const std::string sine = "s = f32[] sine(x)\n";
  const std::string tanh = "t = f32[] tanh(x)\n";
  const std::string sum = "ROOT y = f32[] add(s, t)";

  const DiffPtr root = diffOf(hlo(x + "ROOT " + sine + tanh), hlo(x + sine + "ROOT " + tanh));
  CHECK(root->verdict() == Verdict::kDifferent);
  CHECK(graphChanges(*root) == Lines{"attr root: s > t"});

  const std::string first = hlo(x + sine + tanh + sum, "", ", is_scheduled=true");
  const std::string second = hlo(x + tanh + sine + sum, "", ", is_scheduled=true");
  CHECK(graphChanges(*diffOf(first, second)) == Lines{"attr schedule: s at step 1 > s at step 2"});
  CHECK(diffOf(first, second, ignoring(Aspect::kSchedule))->verdict() == Verdict::kEquivalent);

  const DiffPtr donation = diffOf(hlo(x + sine, "", ", input_output_alias={ {}: (0, {}, may-alias) }"), hlo(x + sine));
  REQUIRE(donation->graphChanges().size() == 1);
  CHECK(donation->graphChanges()[0].change.facet == Facet::kDonation);
}

std::string unpacked(const std::string& port, const std::string& more = "") {
  return tfNode("x", "Placeholder") + tfNode("parts", "Unpack", {"x"}, "attr { key: 'num' value { i: 2 } }") +
         tfNode("y", "Sin", {port}, more);
}

TEST_CASE("the full comparison sees what the identity check cannot") {
  const auto check = [](const std::string& after, const std::string& change) {
    CHECK(changesOf(*diffOf(unpacked("parts"), after), "y") == Lines{change});
    CHECK(diffOf(unpacked("parts"), after, {.identity = true})->verdict() == Verdict::kIdentical);
  };
  check(unpacked("parts:1"), "inputs 0: parts > parts:1");
  check(unpacked("parts", "input: '^x'"), "control:  > x");
  check(unpacked("parts", "device: '/CPU:1'"), "device:  > /CPU:1");
  CHECK(diffOf(unpacked("parts"), unpacked("parts", "device: '/CPU:1'"), ignoring(Aspect::kDevice))->verdict() ==
        Verdict::kEquivalent);
}

TEST_CASE("the identity check compares ops and GPU placement") {
  const DiffOptions identity{.identity = true};
  CHECK(flagged(*diffOf(unpacked("parts"), unpacked("parts", "device: '/device:GPU:0'"), identity)) ==
        Lines{"changed y attr"});
  CHECK(flagged(*diffOf(unpacked("parts"), replaced(unpacked("parts"), "Sin", "Cos"), identity)) ==
        Lines{"changed y op"});
  CHECK(flagged(*diffOf(unpacked("parts"), replaced(unpacked("parts"), "'y'", "'z'"), identity)) ==
        Lines{"added z", "removed y"});
}

TEST_CASE("a default written out is no difference") {
  const std::string written =
      replaced(unpacked("parts"), "attr { key: 'num'", "attr { key: 'axis' value { i: 0 } } attr { key: 'num'");
  CHECK(diffOf(unpacked("parts"), written, {.ignored = {}})->verdict() == Verdict::kIdentical);
}

TEST_CASE("graphs of different families are refused") {
  CHECK(messageOf(tryDiff(unpacked("parts"), program()).status()).starts_with("cannot compare TensorFlow with HLO"));
}

TEST_CASE("a comparison stops when asked") {
  const DiffPtr diff = diffOf(program(), program());
  const std::shared_ptr<const Module> module(diff, &diff->module(kBefore));
  std::stop_source source;
  source.request_stop();
  CHECK(diffModules({module, module}, {}, source.get_token()).status().code() == absl::StatusCode::kCancelled);
}

TEST_CASE("pair details judge each row as the comparison does") {
  const DiffPtr diff = diffOf(hlo(R"(k = f32[2]{0} constant({1, 2}), sharding={replicated})"),
                              hlo(R"(k = f16[2]{0} constant({...}))"), ignoring(Aspect::kSharding));
  const auto describe = [&](NodePair pair) {
    Lines lines;
    for (const DetailRow& row : pairDetails(*diff, pair)) {
      constexpr std::array kStates{"same", "differs", "ignored", "unknown"};
      lines.push_back(row.key + " " + kStates[static_cast<std::size_t>(row.state)]);
    }
    return lines;
  };
  CHECK(describe({0, 0}) == Lines{"op same", "type differs", "literal unknown", "sharding ignored"});
  CHECK(pairDetails(*diff, {0, 0})[1].values == Sided<std::string>{"f32[2]{0}", "f16[2]{0}"});
  CHECK(describe({kNone, 0}) == Lines{"op same", "type same", "literal unknown"});
  CHECK(pairDetails(*diff, {kNone, 0})[0].values == Sided<std::string>{"", "constant"});
}

}  // namespace
}  // namespace opdiff::test
