// Where a change starts, which line it is put down to, and how a large one is grouped.
#include "core/diff/causes.h"

#include <absl/strings/str_replace.h>
#include <absl/strings/substitute.h>

#include "core/diff/groups.h"
#include "core/diff/written_ops.h"
#include "core/write/diff_text.h"
#include "tests/core/diff/diff_support.h"
#include "tests/core/read/reading.h"
#include "tests/support/catch.h"

namespace opdiff::test {
namespace {

// "title at line: nodes, followers"
Lines startLines(const Diff& diff) {
  Lines lines;
  for (const Start& start : startsOf(diff, EditLines(diff))) {
    lines.push_back(absl::Substitute("$0 at $1: $2, $3", start.rewrite->title, start.provenance.briefText(),
                                     start.nodes.size(), start.followers));
  }
  return lines;
}

// As JAX writes a scan: its stacked results and its body's constants have the line of the call, 18.
std::string scanned(const std::string& heads, const std::string& epsilon) {
  return absl::Substitute(R"(#scan = loc("m.py":18:1)
    module @m {
      func.func public @main(%x: tensor<8xf32>) -> tensor<$0xf32> {
        %zero = stablehlo.constant dense<0.0> : tensor<f32> loc(#scan)
        %stack = stablehlo.broadcast_in_dim %zero, dims = [] : (tensor<f32>) -> tensor<$0xf32> loc(#scan)
        %part = call @body(%x) : (tensor<8xf32>) -> tensor<$0xf32> loc(#scan)
        %all = stablehlo.add %stack, %part : tensor<$0xf32> loc(#scan)
        return %all : tensor<$0xf32>
      }
      func.func private @body(%x: tensor<8xf32>) -> tensor<$0xf32> {
        %e = stablehlo.constant dense<$1> : tensor<8xf32> loc(#scan)
        %n = stablehlo.add %x, %e : tensor<8xf32> loc(callsite("m.py":4:1 at #scan))
        %q = stablehlo.reshape %n : (tensor<8xf32>) -> tensor<$0xf32> loc(callsite("m.py":7:1 at #scan))
        return %q : tensor<$0xf32>
      }
    })",
                          heads, epsilon);
}

TEST_CASE("an edit in a scan's body has its own line, not the scan's", "[diff][scan]") {
  const auto against = [](const std::string& after) {
    return valueOf(diffModules({readContents(scanned("2x4", "0.5")), readContents(after)}, {}));
  };
  const auto reshaped = against(scanned("4x2", "0.5"));
  const std::vector<Start> starts = startsOf(*reshaped, EditLines(*reshaped));
  REQUIRE(starts.size() == 1);
  CHECK(starts[0].provenance.briefText() == "m.py:7");

  const auto shifted = against(scanned("2x4", "0.25"));
  REQUIRE(shifted->rewrites().size() == 1);
  CHECK(EditLines(*shifted).of(shifted->rewrites()[0].patches.front()).briefText() == "m.py:4");
}

// What lies downstream of `first`: a constant's product, a call and a loop.
std::string downstream(const std::string& first, const std::string& element) {
  const std::string callees =
      "f {\n p = T[4] parameter(0)\n ROOT inner = T[4] abs(p)\n}\n"
      "body {\n carry = T[4] parameter(0)\n ROOT next = T[4] tanh(carry)\n}\n"
      "test {\n seen = T[4] parameter(0)\n ROOT no = pred[] constant(false)\n}\n";
  const std::string body =
      "x = f32[4] parameter(0)\n" + first +
      "\n two = T[] constant(2)\n twos = T[4] broadcast(two), dimensions={}\n m = T[4] multiply(s, twos)\n"
      "c = T[4] call(m), to_apply=f\n ROOT w = T[4] while(c), body=body, condition=test";
  return absl::StrReplaceAll(hlo(body, callees), {{"T[", element + "["}});
}

TEST_CASE("an inserted cast leads the report, and all that it retypes follows") {
  const std::string line = R"(, metadata={source_file="/src/model.py" source_line=7})";
  const std::string plain = downstream("s = T[4] sine(x)", "f32");
  const std::string cast = downstream("h = T[4] convert(x)" + line + "\n s = T[4] sine(h)", "bf16");
  const DiffPtr diff = diffOf(plain, cast);
  CHECK(rewriteLines(*diff) == Lines{"1 × convert added", "11 × f32 → bf16"});
  CHECK(startLines(*diff) == Lines{"convert added at model.py:7: 1, 11"});
  CHECK(diffText(*diff, {}).find("\nstarts at model.py:7: h (convert added); 11 nodes follow (f32 → bf16)\n") !=
        std::string::npos);
  CHECK(startLines(*diffOf(cast, plain)) == Lines{"convert removed at model.py:7: 1, 11"});
}

TEST_CASE("a retyped node that reads nothing retyped is the cause, and leads its own rewrite") {
  const auto casting = [](const std::string& element) {
    return downstream(R"(s = T[4] convert(x), metadata={source_file="m.py" source_line=3})", element);
  };
  const DiffPtr diff = diffOf(casting("f16"), casting("bf16"));
  CHECK(startLines(*diff) == Lines{"f16 → bf16 at m.py:3: 1, 10"});
  CHECK(diff->rewrites().front().patches.front().front()[kAfter] == nodeNamed(*diff, kAfter, "s"));
}

TEST_CASE("casts that only fit an earlier one are no causes") {
  const auto at = [](int line) { return absl::Substitute(", metadata={source_file=\"m.py\" source_line=$0}\n", line); };
  const std::string start = "x = f32[4] parameter(0)\n w = f32[4] parameter(1)\n";
  const DiffPtr diff = diffOf(
      hlo(start + "mean = f32[4] tanh(x)" + at(18) +
          "a = f32[4] abs(mean)\n b = f32[4] sine(a)\n ROOT m = f32[4] multiply(b, w)"),
      hlo(start + "h = bf16[4] convert(x)" + at(17) + "wide = f32[4] convert(h)" + at(18) + "mean = f32[4] tanh(wide)" +
          at(18) + "narrow = bf16[4] convert(mean)" + at(18) + "a = bf16[4] abs(narrow)\n b = bf16[4] sine(a)\n" +
          "v = bf16[4] convert(w)" + at(3) + "ROOT m = bf16[4] multiply(b, v)"));
  CHECK(startLines(*diff) == Lines{"convert×2 added at m.py:17: 1, 3"});
}

std::string madeAt(int line, const std::string& primitive) {
  return absl::Substitute(R"(, metadata={op_name="jit(f)/$1" source_file="m.py" source_line=$0})", line, primitive) +
         "\n";
}

TEST_CASE("a cast leads where a compiler has fused it and computes in the old type") {
  const auto program = [](bool casts) {
    const auto rounded = [&](const std::string& from, const std::string& origin) {
      return absl::Substitute("$0n = bf16[4] convert($0)$1 $0w = f32[4] convert($0n)\n", from, origin);
    };
    const std::string cast = madeAt(19, "convert_element_type");
    const std::string callees =
        (casts ? "weight {\n v = f32[4] parameter(0)\n" + rounded("v", madeAt(20, "convert_element_type")) + "}\n"
               : "") +
        "input {\n p = f32[4] parameter(0)\n s = f32[4] sine(p)" + madeAt(18, "sin") +
        (casts ? rounded("s", cast) : "") + "}\noutput {\n q = f32[4] parameter(0)\n" +
        (casts ? rounded("q", "\n") : "") + (casts ? "t = f32[4] tanh(qw)" : "t = f32[4] tanh(q)") +
        madeAt(21, "tanh") +
        "}\nsum {\n i = f32[] parameter(0)\n j = f32[] parameter(1)\n ROOT k = f32[] add(i, j)\n}\n";
    return hlo(std::string("x = f32[4] parameter(0)\n w = f32[4] parameter(1)\n") +
                   (casts ? "b = f32[4] fusion(w), kind=kLoop, calls=weight\n" : "") +
                   "a = f32[4] fusion(x), kind=kLoop, calls=input\n m = f32[4] multiply(a, " + (casts ? "b)" : "w)") +
                   madeAt(20, "mul") + "y = f32[4] fusion(m), kind=kLoop, calls=output\n zero = f32[] constant(0)\n" +
                   "ROOT total = f32[] reduce(y, zero), dimensions={0}, to_apply=sum",
               callees);
  };
  const DiffPtr diff = diffOf(program(false), program(true));
  CHECK(startLines(*diff) == Lines{"convert×2 added at m.py:19: 1, 8"});
  CHECK(diffText(*diff, {}).find("\nstarts at m.py:19: sn (convert added); 8 nodes follow") != std::string::npos);
  CHECK(startLines(*diffOf(program(true), program(false))) == Lines{"convert×2 removed at old m.py:19: 1, 8"});
}

TEST_CASE("a new op that changes a shape leads, also from inside a fusion") {
  const auto program = [](const std::string& first, const std::string& size) {
    const std::string callees = "made {\n p = f32[8] parameter(0)\n s = f32[8] sine(p)" + madeAt(4, "sin") + first +
                                "}\nused {\n q = T parameter(0)\n a = T abs(q)" + madeAt(6, "abs") + "}\n";
    const std::string body =
        "x = f32[8] parameter(0)\n f = T fusion(x), kind=kLoop, calls=made\n g = T fusion(f), kind=kLoop, calls=used\n"
        "zero = f32[] constant(0)\n zeros = T broadcast(zero), dimensions={}\n state = (T, T) tuple(zeros, g)";
    return absl::StrReplaceAll(hlo(body, callees), {{"T ", size + " "}, {"(T, T)", "(" + size + ", " + size + ")"}});
  };
  const DiffPtr diff =
      diffOf(program("", "f32[8]"), program("r = f32[2,4] reshape(s)" + madeAt(5, "reshape"), "f32[2,4]"));
  CHECK(startLines(*diff) == Lines{"reshape added at m.py:5: 1, 6"});
}

TEST_CASE("an op that a compiler dropped is no edit") {
  const std::string start = "x = f32[8] parameter(0)\n";
  const std::string source =
      hlo(start + "r = f32[2,4] reshape(x)" + madeAt(5, "reshape") + "ROOT a = f32[2,4] abs(r)" + madeAt(6, "abs"));
  const std::string last = "a = f32[8] abs(x)" + madeAt(6, "abs");
  const auto isEdit = [&](const std::string& after) {
    const DiffPtr diff = diffOf(source, after);
    return WrittenOps(*diff).isLone(kBefore, nodeNamed(*diff, kBefore, "r"));
  };
  CHECK(isEdit(hlo(start + last)));
  CHECK_FALSE(
      isEdit(hlo(start + "ROOT f = f32[8] fusion(x), kind=kLoop, calls=fused", "fused {\n" + start + last + "}\n")));
}

TEST_CASE("a line that only the first input has is marked as old") {
  const std::string start = "x = f32[4] parameter(0)\n";
  const std::string end = R"(, metadata={source_file="m.py" source_line=9})";
  const DiffPtr diff = diffOf(hlo(start + R"(n = f32[4] negate(x), metadata={source_file="m.py" source_line=2})" +
                                  "\n ROOT s = f32[4] sine(n)" + end),
                              hlo(start + "ROOT s = f32[4] sine(x)" + end));
  CHECK(EditLines(*diff).of(diff->rewrites().front().patches.front()).briefText() == "old m.py:2");
}

TEST_CASE("an edit is put down to the caller if the helper's other ops stayed") {
  const auto program = [](const std::string& first, const std::string& second) {
    return absl::Substitute(R"mlir(func.func @main(%x: tensor<4xf32>) -> tensor<4xf32> {
      %a = stablehlo.reduce_precision %x, format = $0 : tensor<4xf32> loc(callsite("helper"("m.py":11:1) at "f"("m.py":35:1)))
      %b = stablehlo.reduce_precision %a, format = $1 : tensor<4xf32> loc(callsite("helper"("m.py":11:1) at "f"("m.py":36:1)))
      return %b : tensor<4xf32>
    })mlir",
                            first, second);
  };
  const auto lineOf = [&](const std::string& first) {
    const DiffPtr diff = diffOf(program("e5m10", "e5m10"), program(first, "e5m7"));
    return EditLines(*diff).of(diff->rewrites().front().patches.front()).briefText();
  };
  CHECK(lineOf("e5m10") == "m.py:36 via :11");
  CHECK(lineOf("e5m7") == "m.py:11");
}

TEST_CASE("a constant that a caller hands to a helper is put down to the caller") {
  const auto program = [](const std::string& value) {
    return absl::Substitute(R"mlir(func.func @main(%x: tensor<f32>) -> tensor<f32> {
      %k = stablehlo.constant dense<1.5> : tensor<f32>
      %a = stablehlo.multiply %x, %k : tensor<f32> loc(callsite("gate"("m.py":11:1) at "f"("m.py":14:1)))
      %b = stablehlo.multiply %a, %a : tensor<f32> loc(callsite("gate"("m.py":10:1) at "f"("m.py":18:1)))
      %l = stablehlo.constant dense<$0> : tensor<f32>
      %c = stablehlo.multiply %b, %l : tensor<f32> loc(callsite("gate"("m.py":11:1) at "f"("m.py":18:1)))
      return %c : tensor<f32>
    })mlir",
                            value);
  };
  const DiffPtr diff = diffOf(program("2.5"), program("3.5"));
  CHECK(EditLines(*diff).of(diff->rewrites().front().patches.front()).briefText() == "near m.py:18 via :11");
}

TEST_CASE("a title names every change of its node") {
  const auto titles = [](const std::string& before, const std::string& after) {
    const std::string start = "x = f32[4] parameter(0)\n y = f32[4] parameter(1)\n ROOT k = ";
    return rewriteLines(*diffOf(hlo(start + before), hlo(start + after), {.match = MatchMode::kNames}));
  };
  const std::string call = R"( custom-call(x), custom_call_target="k", backend_config={"body":)";
  CHECK(titles("f32[4]" + call + "1}", "f32[8]" + call + "2}") ==
        Lines{"1 × shape [4] → [8], and backend_config.body changed"});
  CHECK(titles("f32[4] convert(x)", "f16[4] convert(y)") == Lines{"1 × f32 → f16, and inputs changed"});
  CHECK(titles("f32[4] sine(x)", "f16[4] convert(x)") == Lines{"1 × sine → convert, and type changed"});
}

TEST_CASE("a compilation stands in a few groups") {
  const std::string dot = R"(, metadata={op_name="jit(f)/dot_general"})";
  const DiffPtr diff = diffOf(
      hlo("x = f32[8,8] parameter(0), sharding={devices=[4,1]<=[4]}\n d = f32[8,8] dot(x, x)" + dot +
          "\n ROOT t = f32[8,8] tanh(d), metadata={op_name=\"jit(f)/tanh\"}"),
      hlo("p = f32[2,8] parameter(0), sharding={devices=[4,1]<=[4]}\n g = f32[8,8] all-gather(p), dimensions={0}\n"
          "m = f32[2,8] custom-call(p, g), custom_call_target=\"gemm\"" +
              dot + "\n c = f32[2,8] copy(m)\n ROOT f = f32[2,8] fusion(c), kind=kLoop, calls=fused",
          "fused {\n q = f32[2,8] parameter(0)\n ROOT u = f32[2,8] tanh(q), metadata={op_name=\"jit(f)/tanh\"}\n}\n"));
  Lines lines;
  for (const ChangeGroup& group : changeGroupsOf(*diff))
    lines.push_back(absl::Substitute("$0 $1|$2", group.count, group.title, group.detail));
  CHECK(lines == Lines{"1 argument split among devices|4 ways: 256 B → 64 B on each", "1 collective added|all-gather",
                       "1 op handed to libraries|dot → custom-call(gemm)", "1 fusion made|(loop: tanh)",
                       "1 copy added|"});
  // The library call shares its rewrite with the collective.
  const std::vector<ChangeGroup> groups = changeGroupsOf(*diff);
  CHECK(groups[2].rewrites == groups[1].rewrites);
}

}  // namespace
}  // namespace opdiff::test
