#include <algorithm>

#include "core/read/hlo/hlo.h"
#include "tests/core/read/hlo/hlo_support.h"
#include "tests/support/catch.h"
#include "tests/support/files.h"

namespace opdiff::test {
namespace {

std::string repeated(std::string_view text, int times) {
  std::string result;
  for (int i = 0; i < times; ++i) result += text;
  return result;
}

Lines knownAttributes(const Graph& graph) {
  Lines lines;
  for (const Attribute& attribute : graph.attributes) {
    if (attribute.isKnown()) lines.push_back(attribute.key.str() + "=" + attribute.value.str());
  }
  return lines;
}

TEST_CASE("HLO text gives shapes, operands, control edges and callees") {
  const Hlo hlo = Hlo::file("rare_syntax.before.txt");
  CHECK(hlo.module().format() == "hlo-text");
  CHECK(hlo.warnings().empty());
  CHECK(hlo.entry().name == "main");
  CHECK(hlo.entry().roots == std::vector{hlo.id("result")});
  CHECK(hlo.entry().parameters == std::vector{hlo.id("x"), hlo.id("tiled"), hlo.id("size"), hlo.id("nested")});
  CHECK(hlo.type("tiled").text == "bf16[16,256]{1,0:T(8,128)(2,1)S(1)}");
  CHECK(hlo.node("tiled").identity == "bf16[16,256]");
  CHECK(hlo.type("nested").text == "(f32[], (s4[4]{0:E(4)}, ()))");
  CHECK(hlo.type("bounded").bytes == 4096);
  CHECK(hlo.inputs("agd") == Lines{"ags", "^ard", "^rss"});
  CHECK(hlo.callees("back") == Lines{"select: at_least", "scatter: sum"});
  CHECK(hlo.graph("sum").shorthand == "add");
  CHECK(hlo.graph("at_least").shorthand.empty());
  CHECK(knownAttributes(hlo.graph("two_steps")) == Lines{"execution_thread=host"});
  CHECK(knownAttributes(hlo.entry()) ==
        Lines{"input_output_alias={{0}:(0,{})}", "module_name=rare_syntax", "num_partitions=4"});
}

TEST_CASE("HLO strings may hold any syntax") {
  const Hlo hlo = Hlo::file("rare_syntax.before.txt");
  CHECK(hlo.attributes("ccs") == Lines{R"(backend_config={"note":"} %x, // not a comment","tile":[8,128]})"});
  CHECK(hlo.attributes("ccs.wrapped") == Lines{"backend_config?", R"(custom_call_target=slow "op", {1})"});
  CHECK(hlo.module().findAttribute(hlo.id("ccs"), "backend_config")->isJson);
  CHECK(hlo.attributes("with_callee") == Lines{R"(backend_config="opaque\n\000bytes")", "custom_call_target=wrap"});
}

TEST_CASE("HLO attributes have one spelling, and defaults are left out") {
  const Hlo hlo = Hlo::file("attributes.hlo");
  CHECK(hlo.attributes("conv") == Lines{"dim_labels=b01f_01io->b01f", "feature_group_count=2",
                                        "operand_precision={high,default}",
                                        "window={size=3x3 stride=2x1 pad=1_1x1_1 rhs_reversal=0x1}"});
  CHECK(hlo.attributes("cut") == Lines{"slice={[0:2],[0:4:2]}"});
  CHECK(hlo.attributes("padded") == Lines{"padding=1_1x0_0_1"});
  CHECK(hlo.attributes("m") == Lines{"parameter_number=2", "sharding={replicated}"});
  CHECK(hlo.attributes("z") == Lines{"direction=GT"});
  CHECK(hlo.attributes("pair") == Lines{"literal=({1, -2}, (0.1))"});
}

TEST_CASE("an optimised HLO module has fusions, a schedule and origins") {
  const Hlo hlo = Hlo::file("while_swap.after.txt");
  CHECK(hlo.entry().scheduled);
  const Graph& fused = hlo.graph("fused_computation.1");
  CHECK(fused.kind == GraphKind::kFusion);
  CHECK(fused.stem == "fused_computation");
  CHECK_FALSE(fused.scheduled);
  CHECK_FALSE(hlo.node("add.23").ownsBuffer);
  CHECK(hlo.node("copy.19").ownsBuffer);
  CHECK(hlo.node("get-tuple-element.79").position == 2);

  const Node& loop = hlo.node("while.16");
  CHECK(hlo.callees("while.16") == Lines{"body: region_0.5", "condition: region_4.6"});
  CHECK(hlo.module().scopes()[loop.origin.scope].path == "jit(while_swap)");
  CHECK(hlo.module().frames()[loop.origin.frame].location == "programs.py:121");
  CHECK(loop.origin.line == 164);
  CHECK(hlo.attributes("while.16") ==
        Lines{"metadata.op_name=jit(while_swap)/while",
              "metadata.stack=programs.py:121:15 in while_swap.<locals>.f, from common.py:21:11 in lower, from "
              "gen_modules.py:31:15 in <module>"});
}

TEST_CASE("an HLO instruction's detail tells it from others with its opcode") {
  const Hlo hlo(R"(
    fused { p = f32[] parameter(0)  b = f32[2] broadcast(p)  m = f32[2] multiply(b, b)  s = f32[2] subtract(m, b) }
    step { q = f32[] parameter(0) }
    main {
      k = f32[] constant(1.5)
      f = f32[2] fusion(k), kind=kLoop, calls=fused
      equal = pred[] compare(k, k), direction=EQ
      less = pred[] compare(k, k), direction=LT
      loop = f32[] while(k), body=step, condition=step, backend_config={"known_trip_count":{"n":"12"}}
    })");
  CHECK(hlo.node("k").detail == "1.5");
  CHECK(hlo.node("f").detail == "loop: multiply, subtract");
  CHECK(hlo.node("loop").detail == "12 iterations");
  CHECK(hlo.node("loop").tripCount == 12);
  CHECK(hlo.node("f").tripCount == -1);
  CHECK(hlo.node("less").detail == "LT");
  CHECK(hlo.node("equal").commutative);
  CHECK_FALSE(hlo.node("less").commutative);
}

TEST_CASE("an elided HLO constant is unknown") {
  const Hlo hlo = Hlo::file("constants.before.txt");
  CHECK(hlo.attributes("constant.11") == Lines{"literal?"});
  CHECK(hlo.attributes("constant.10") == Lines{"literal={inf, -inf, nan, -0, 1e-30, 3}"});
}

TEST_CASE("the entry layout is kept where it departs from the instructions") {
  const Hlo hlo(R"(HloModule m, entry_computation_layout={(f32[2,3]{1,0}, f32[2,3]{0,1})->f32[2,3]{1,0}}
    ENTRY e { a = f32[2,3] parameter(0)  b = f32[2,3] parameter(1)  c = f32[2,3] add(a, b) })");
  CHECK(knownAttributes(hlo.entry()) == Lines{"entry_computation_layout=parameter 1: f32[2,3]{0,1}", "module_name=m"});
}

TEST_CASE("bare HLO instructions open, with nested operands and unknown ops") {
  const Hlo hlo("x = q7[4] parameter(0)\ny = blur(f32[4] abs(x), q7[4] %x), level={ 1, /* two */ 2 }, soft=false");
  CHECK(hlo.inputs("y") == Lines{"abs#1", "x"});
  CHECK(hlo.type("y").text == "?");
  CHECK_FALSE(hlo.type("x").bytes);
  CHECK(hlo.attributes("y") == Lines{"level={1,2}", "soft=false"});
  CHECK(hlo.entry().roots == std::vector{hlo.id("y")});
}

TEST_CASE("inline HLO computations are graphs with names of their own") {
  const Hlo hlo = Hlo::file("collectives.before.canonical.hlo");
  CHECK(hlo.module().graphs().size() == 9);
  CHECK(hlo.graph("tmp_5.to_apply").shorthand == "add");
  CHECK(hlo.graph("tmp_5.to_apply#2").nodes.size() == 3);
  CHECK(hlo.warnings().empty());
}

TEST_CASE("each HLO module of a split file is a top-level graph") {
  const std::string part =
      "f { p = f32[] parameter(0) }\nmain { x = f32[] parameter(0)  y = f32[] call(x), to_apply=f }\n";
  const Hlo hlo(part + "// -----\n" + part + "HloModule third\n" + part);
  CHECK(std::ranges::count(hlo.module().graphs(), GraphKind::kTopLevel, &Graph::kind) == 3);
  CHECK(hlo.entry().name == "main");
  CHECK(hlo.module().callers(*hlo.module().findGraph("f#2")).size() == 1);
}

TEST_CASE("local damage in HLO text opens with a warning") {
  const Hlo hlo("ENTRY e {\n a = f32[] add(f32[] ghost, late)\n late = f32[] call(ghost), to_apply=gone\n}");
  CHECK(hlo.warnings() == Lines{"line 2: 'a' uses 'ghost', which its computation does not define",
                                "line 3: 'late' calls 'gone', which the module does not define"});
  CHECK(hlo.inputs("a") == Lines{"ghost", "late"});
  CHECK(hlo.node("ghost").opClass == OpClass::kDangling);
  CHECK(countWrittenNodes(hlo.module(), hlo.module().entry()) == 2);
}

TEST_CASE("an HLO syntax error names its place") {
  CHECK(hloError("ENTRY e {\n  a = = f32[] parameter(0)\n}") == "m:2:7: expected a shape or an opcode, but found '='");
  CHECK(hloError("ENTRY e {\n  a = f32[] add(b c)\n}") == "m:2:19: expected ',' or ')', but found 'c'");
  CHECK(hloError("ENTRY e {\n  a = f32[] iota()\n") ==
        "m:2:19: expected '}', but the file ends here; it may be truncated");
}

TEST_CASE("a missing bracket in HLO text is reported where its partner opens") {
  const auto errorIn = [](const std::string& line) {
    const std::string last = "f {\n" + line + "\n}\nENTRY e {\n  c = f32[] iota()\n}";
    const std::string error = hloError("f {\n" + line + "\n  b = f32[] iota()\n}\nENTRY e {\n  c = f32[] iota()\n}");
    return Lines{error, hloError(last)};
  };
  CHECK(errorIn("  a = f32[8,16{1,0} iota()") == Lines(2, "m:2:10: this '[' is never closed"));
  CHECK(errorIn("  a = f32[8} iota()") == Lines(2, "m:2:10: this '[' is never closed"));
  CHECK(errorIn("  a = f32[] constant(1") == Lines(2, "m:2:21: this '(' is never closed"));
  CHECK(errorIn("  a = f32[] slice(), slice={[0:1, [0:2]}") == Lines(2, "m:2:29: this '[' is never closed"));
  CHECK(errorIn("  a = f32[] iota(), dimensions={0").front() == "m:2:32: this '{' is never closed");
  // Brackets that rightly stay open over several lines take no blame for a later fault.
  CHECK(errorIn("  a = f32[2] constant({1,\n2}), to_apply={\n  x = f32[] iota()\n  y = abs(x)\n} !").front() ==
        "m:6:3: expected an instruction, but found '!'");
}

TEST_CASE("HLO text that is cut anywhere never opens without a word") {
  const std::string text = contentsOf(sourcePath("tests/data/hlo/rare_syntax.before.txt"));
  std::vector<std::size_t> silent;
  for (std::size_t size = 0; size <= text.rfind('}'); ++size) {
    const absl::StatusOr<Module> module = readHloText({"m", std::string_view(text).substr(0, size)});
    if (module.ok() && module->warnings().empty()) silent.push_back(size);
  }
  CHECK(silent.empty());
}

TEST_CASE("a module that ends before its entry gets a warning, and bare instructions get none") {
  CHECK(Hlo("HloModule m\nf.1 {\n  x = f32[] iota()\n}\n").warnings() ==
        Lines{"line 4: the module has no ENTRY computation; the file may be truncated"});
  CHECK(Hlo("HloModule m\nx = f32[] iota()").warnings().empty());
}

TEST_CASE("HLO text nests up to the limit and no deeper") {
  struct Nest {
    std::string_view before, open, middle, close, after;
  };
  const Nest nest =
      GENERATE(Nest{"x = ", "(", "f32[]", ")", " parameter(0)"}, Nest{"x = f32[] abs(", "abs(", "x", ")", ")"},
               Nest{"x = f32[] iota(), a=", "{", "1", "}", ""},
               Nest{"x = f32[] call()", ", to_apply={ x = f32[] call()", "", "}", ""});
  const auto text = [&](int depth) {
    return std::string(nest.before)
        .append(repeated(nest.open, depth))
        .append(nest.middle)
        .append(repeated(nest.close, depth))
        .append(nest.after);
  };
  CHECK(hloError(text(1000)).empty());
  CHECK(hloError(text(100'000)).ends_with("this is nested deeper than the limit of 1,000 levels"));
}

TEST_CASE("reading HLO text can be cancelled") {
  std::stop_source stop;
  stop.request_stop();
  CHECK(absl::IsCancelled(readHloText({"m", "x = f32[] parameter(0)", stop.get_token()}).status()));
}

TEST_CASE("other text is not taken for HLO") {
  CHECK(looksLikeHloText("// a note\n%sum (a: f32[]) -> f32[] {"));
  CHECK_FALSE(looksLikeHloText("node { name: \"x\" }"));
  CHECK_FALSE(looksLikeHloText("module { %0 = stablehlo.iota dim = 0 : tensor<4xi32> }"));
  CHECK_FALSE(looksLikeHloText("rate = 0.1"));
}

}  // namespace
}  // namespace opdiff::test
