#include "core/translate/translate.h"

#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>
#include <absl/strings/str_replace.h>

#include "core/translate/shardings.h"
#include "tests/core/diff/diff_support.h"
#include "tests/core/read/reading.h"
#include "tests/support/catch.h"

namespace opdiff::test {
namespace {

// `main`, in which V is a vector's type and S a scalar's. `body` defines %r.
std::string stableHlo(const std::string& body, const std::string& result = "V") {
  const std::string text =
      absl::StrCat("func.func @main(%x: V, %y: V) -> ", result, " {\n", body, "\nreturn %r : ", result, "\n}\n");
  return absl::StrReplaceAll(
      text, {{" V", " tensor<4xf32>"}, {"(V", "(tensor<4xf32>"}, {" S", " tensor<f32>"}, {"(S", "(tensor<f32>"}});
}

std::string hloOfTwo(const std::string& body, const std::string& callees = "") {
  return hlo("x = f32[4] parameter(0)\n y = f32[4] parameter(1)\n" + body, callees);
}

Translation translationOf(const std::string& text) {
  return inCommonTerms({readContents(text), readContents(hloOfTwo(""))})[kBefore];
}

// "f32[4] add(%x, %y) key=value" for each instruction of the entry but its parameters.
Lines instructionsOf(const std::string& text) {
  const Translation translation = translationOf(text);
  const Module& module = *translation.module;
  Lines lines;
  for (const NodeId node : module.graph(module.entry()).nodes) {
    if (module.node(node).opClass == OpClass::kParameter) continue;
    Lines operands;
    for (const Edge& edge : module.inputs(node)) operands.push_back(module.node(edge.producer).name.str());
    lines.push_back(absl::StrCat(typesOf(module, node).at(0), " ", module.node(node).op.str(), "(",
                                 absl::StrJoin(operands, ", "), ")"));
    for (const std::string& attribute : attributesOf(module, node)) lines.back() += " " + attribute;
  }
  return lines;
}

// The verdict, with kEquivalent for any that passes. Neither the order nor ignoring form may alter that.
Verdict verdictAcross(const std::string& one, const std::string& other) {
  const auto verdictOf = [](const std::string& before, const std::string& after, const DiffOptions& options) {
    const Sided<Translation> sides = inCommonTerms({readContents(before), readContents(after)});
    return std::max(valueOf(diffModules(modulesOf(sides), options))->verdict(), Verdict::kEquivalent);
  };
  const Verdict verdict = verdictOf(one, other, {});
  CHECK(verdictOf(other, one, {}) == verdict);
  CHECK((verdictOf(one, other, ignoring(Aspect::kForm)) == Verdict::kEquivalent) == (verdict == Verdict::kEquivalent));
  return verdict;
}

TEST_CASE("translation: ops get HLO's opcodes and attributes") {
  CHECK(
      instructionsOf(stableHlo("%r = stablehlo.dot_general %x, %y, contracting_dims = [0] x [0], precision = "
                               "[HIGHEST, DEFAULT] : (V, V) -> S",
                               "S")) ==
      Lines{"f32[] dot(%x, %y) lhs_contracting_dims={0} operand_precision={highest,default} rhs_contracting_dims={0}"});
  CHECK(instructionsOf(stableHlo("%r = stablehlo.slice %x [1:4:2] : (V) -> tensor<2xf32>", "tensor<2xf32>")) ==
        Lines{"f32[2] slice(%x) slice={[1:4:2]}"});
  CHECK(instructionsOf(stableHlo("%r = stablehlo.compare LT, %x, %y, TOTALORDER : (V, V) -> tensor<4xi1>",
                                 "tensor<4xi1>")) == Lines{"pred[4] compare(%x, %y) direction=LT type=TOTALORDER"});
  CHECK(instructionsOf(stableHlo(
            "%r = \"stablehlo.collective_permute\"(%x) {source_target_pairs = dense<[[0, 1], [1, 0]]> : "
            "tensor<2x2xi64>, channel_handle = #stablehlo.channel_handle<handle = 3, type = 1>} : (V) -> V")) ==
        Lines{"f32[4] collective-permute(%x) channel_id=3 source_target_pairs={{0,1},{1,0}}"});
}

TEST_CASE("translation: several results are a tuple, and a member is taken for each") {
  CHECK(instructionsOf(stableHlo("%a, %r = stablehlo.optimization_barrier %x, %y : V, V")) ==
        Lines{"(f32[4], f32[4]) tuple(%x, %y)", "(f32[4], f32[4]) opt-barrier(%a)",
              "f32[4] get-tuple-element(%a.1) index=0", "f32[4] get-tuple-element(%a.1) index=1"});
}

TEST_CASE("translation: constants are folded, and equal elements are a broadcast") {
  CHECK(instructionsOf(stableHlo("%c = stablehlo.constant dense<1.5> : S\n"
                                 "%b = stablehlo.broadcast_in_dim %c, dims = [] : (S) -> V\n"
                                 "%dead = stablehlo.sine %x : V\n"
                                 "%s = stablehlo.multiply %b, %b : V\n%r = stablehlo.add %x, %s : V")) ==
        Lines{"f32[] constant() literal=2.25", "f32[4] broadcast(%s)", "f32[4] add(%x, %s.1)"});
  CHECK(instructionsOf(
            stableHlo("%c = stablehlo.constant dense<[127, -7]> : tensor<2xi8>\n"
                      "%d = stablehlo.constant dense<2> : tensor<2xi8>\n"
                      "%m = stablehlo.multiply %c, %d : tensor<2xi8>\n"
                      "%q = stablehlo.divide %c, %d : tensor<2xi8>\n"
                      "%r = stablehlo.concatenate %m, %q, dim = 0 : (tensor<2xi8>, tensor<2xi8>) -> tensor<4xi8>",
                      "tensor<4xi8>")) == Lines{"s8[4] constant() literal={-2, -14, 63, -3}"});
}

TEST_CASE("translation: a large constant is compared by every element") {
  std::vector<int> values(70000, 1);
  values[0] = 0;
  const auto list = [&] { return absl::StrJoin(values, ", "); };
  const std::string written =
      stableHlo("%r = stablehlo.constant dense<[" + list() + "]> : tensor<70000xi32>", "tensor<70000xi32>");
  CHECK(verdictAcross(written, hloOfTwo("ROOT r = s32[70000] constant({" + list() + "})")) == Verdict::kEquivalent);
  values[50000] = 2;
  CHECK(verdictAcross(written, hloOfTwo("ROOT r = s32[70000] constant({" + list() + "})")) == Verdict::kDifferent);
  CHECK(verdictAcross(written, hloOfTwo("ROOT r = s32[70000] constant({...})")) == Verdict::kInconclusive);
}

const char* const kWrittenLoop = R"(%limit = stablehlo.constant dense<9.0> : S
  %start = stablehlo.constant dense<2.0> : S
  %n, %r = stablehlo.while(%i = %start, %v = %x) : S, V
  cond {
    %go = stablehlo.compare LT, %i, %limit : (S, S) -> tensor<i1>
    stablehlo.return %go : tensor<i1>
  } do {
    %j = stablehlo.multiply %i, %i : S
    %w = stablehlo.subtract %v, %y : V
    stablehlo.return %j, %w : S, V
  })";

std::string exportedLoop() {
  return hloOfTwo(R"(start = f32[] constant(2)
    in = (f32[], f32[4], f32[4]) tuple(start, x, y)
    loop = (f32[], f32[4], f32[4]) while(in), condition=test, body=step
    n = f32[] get-tuple-element(loop), index=0
    ROOT r = f32[4] get-tuple-element(loop), index=1)",
                  R"(test {
    p = (f32[], f32[4], f32[4]) parameter(0)
    i = f32[] get-tuple-element(p), index=0
    v = f32[4] get-tuple-element(p), index=1
    c = f32[4] get-tuple-element(p), index=2
    limit = f32[] constant(9)
    ROOT go = pred[] compare(i, limit), direction=LT
  }
  step {
    p = (f32[], f32[4], f32[4]) parameter(0)
    i = f32[] get-tuple-element(p), index=0
    v = f32[4] get-tuple-element(p), index=1
    c = f32[4] get-tuple-element(p), index=2
    j = f32[] multiply(i, i)
    w = f32[4] subtract(v, c)
    ROOT next = (f32[], f32[4], f32[4]) tuple(j, w, c)
  })");
}

TEST_CASE("translation: a loop carries what it captures, and no edit on either side passes") {
  const std::string written = stableHlo(kWrittenLoop);
  CHECK(verdictAcross(written, exportedLoop()) == Verdict::kEquivalent);
  using Edit = std::pair<const char*, const char*>;
  for (const auto& [from, to] : {Edit{"9.0", "8.0"},
                                 {"LT", "LE"},
                                 {"%v, %y", "%y, %v"},
                                 {"%v, %y", "%v, %x"},
                                 {"%v = %x", "%v = %y"},
                                 {"%j, %w", "%j, %v"},
                                 {"multiply", "add"}}) {
    INFO(from << " to " << to);
    CHECK(verdictAcross(replaced(written, from, to), exportedLoop()) == Verdict::kDifferent);
  }
  for (const auto& [from, to] : {Edit{"constant(9)", "constant(8)"},
                                 {"=LT", "=GT"},
                                 {"(v, c)", "(c, v)"},
                                 {"start, x, y", "start, y, x"},
                                 {"j, w, c", "j, w, v"},
                                 {"(i, limit),", "(i, limit), type=TOTALORDER,"}}) {
    INFO(from << " to " << to);
    CHECK(verdictAcross(written, replaced(exportedLoop(), from, to)) == Verdict::kDifferent);
  }
}

TEST_CASE("translation: what has none is withheld, even where it is dead or would be folded") {
  const std::string sine = hloOfTwo("ROOT r = f32[4] sine(x)");
  const std::string written = stableHlo("%r = stablehlo.sine %x : V");
  CHECK(verdictAcross(written, sine) == Verdict::kEquivalent);
  CHECK(verdictAcross(replaced(written, "sine %x", "sine %x {new = 1}"), sine) == Verdict::kInconclusive);
  CHECK(verdictAcross(replaced(written, "sine %x", "sine %x {mhlo.sharding = \"\\08\\01\"}"), sine) ==
        Verdict::kInconclusive);
  CHECK(verdictAcross(replaced(written, "%x: tensor<4xf32>", "%x: tensor<4xf32> {new}"), sine) ==
        Verdict::kInconclusive);
  CHECK(verdictAcross("module attributes {a.new = 1} {" + written + "}", sine) == Verdict::kInconclusive);
  for (const char* more : {"%dead = stablehlo.cosine %x {new = 1} : V", "%dead = \"stablehlo.new\"(%x) : (V) -> V",
                           "%dead = stablehlo.convert %x {new = 1} : V"}) {
    INFO(more);
    CHECK(verdictAcross(stableHlo(more + std::string("\n%r = stablehlo.sine %x : V")), sine) == Verdict::kDifferent);
  }
  CHECK(verdictAcross(stableHlo(R"(%first = stablehlo.constant dense<0> : tensor<i32>
    %r = "stablehlo.case"(%first) ({ %a = stablehlo.sine %x : V
      stablehlo.return %a : V }, { %b = stablehlo.cosine %x {new = 1} : V
      stablehlo.return %b : V }) : (tensor<i32>) -> V)"),
                      sine) == Verdict::kInconclusive);
}

TEST_CASE("translation: a dictionary is compared with the text that HLO keeps of it") {
  const std::string written = stableHlo(
      "%r = stablehlo.custom_call @f(%x) {mhlo.backend_config = {n = 3 : i64, p = 5.0e-01 : f32}} : (V) -> V");
  const std::string exported = hloOfTwo(
      "ROOT r = f32[4] custom-call(x), custom_call_target=\"f\", api_version=API_VERSION_TYPED_FFI, "
      "backend_config={n = 3 : i64, p = 5.000000e-01 : f32}");
  CHECK(verdictAcross(written, exported) == Verdict::kEquivalent);
  CHECK(verdictAcross(written, replaced(exported, "3 : i64", "3 : i32")) == Verdict::kDifferent);
}

TEST_CASE("translation: donation is the module's, and an argument keeps its name") {
  const std::string written = replaced(stableHlo("%r = stablehlo.sine %x : V"), "%y: tensor<4xf32>",
                                       "%y: tensor<4xf32> {tf.aliasing_output = 0 : i32} loc(\"w\")");
  const std::string exported =
      hlo("x = f32[4] parameter(0)\n y = f32[4] parameter(1), metadata={op_name=\"w\"}\n ROOT r = f32[4] sine(x)", "",
          ", input_output_alias={ {}: (1, {}, may-alias) }");
  CHECK(verdictAcross(written, exported) == Verdict::kEquivalent);
  CHECK(verdictAcross(written, replaced(exported, "(1, {}", "(0, {}")) == Verdict::kDifferent);
  CHECK(verdictAcross(written, replaced(exported, "\"w\"", "\"v\"")) == Verdict::kDifferent);
}

TEST_CASE("translation: a transfer starts and is waited for") {
  CHECK(instructionsOf(stableHlo(R"(%t = stablehlo.create_token : !stablehlo.token
    %r, %u = "stablehlo.recv"(%t) {channel_handle = #stablehlo.channel_handle<handle = 2, type = 3>,
        is_host_transfer = true} : (!stablehlo.token) -> (V, !stablehlo.token))")) ==
        Lines{"token[] after-all()", "(f32[4], u32[], token[]) recv(%t) channel_id=2 is_host_transfer=true",
              "(f32[4], token[]) recv-done(%r) channel_id=2 is_host_transfer=true",
              "f32[4] get-tuple-element(%r.1) index=0", "token[] get-tuple-element(%r.1) index=1"});
}

TEST_CASE("translation: ops that JAX seldom writes are as XLA exports them") {
  const std::string written = dataBytes("mlir/rare_ops.mlir");
  const std::string exported = dataBytes("hlo/rare_ops.txt");
  CHECK(verdictAcross(written, exported) == Verdict::kEquivalent);
  using Edit = std::pair<const char*, const char*>;
  for (const auto& [from, to] : {Edit{"lower = true", "lower = false"},
                                 {"ADJOINT", "TRANSPOSE"},
                                 {"1.0e-03", "1.0e-04"},
                                 {"\"out\"", "\"other\""},
                                 {"type = 2", "type = 1"},
                                 {"[[0, 1]]", "[[1, 0]]"}}) {
    INFO(from << " to " << to);
    CHECK(verdictAcross(replaced(written, from, to), exported) != Verdict::kEquivalent);
  }
}

TEST_CASE("translation: Shardy's axes become tiles") {
  translate::Meshes meshes;
  meshes.add("m", R"(<["a"=2, "b"=3, "c"=4]>)");
  meshes.add("odd", R"(<["a"=2, "b"=2], device_ids=[2, 0, 3, 1]>)");
  CHECK(meshes.hloSharding(R"(<@m, [{"a", "b"}, {"c", ?}]>)") == "{devices=[6,4]<=[24]}");
  CHECK(meshes.hloSharding(R"(<@m, [{"c"}, {}]>)") == "{devices=[4,1,6]<=[6,4]T(1,0) last_tile_dim_replicate}");
  CHECK(meshes.hloSharding(R"(<@odd, [{"b"}, {"a"}]>)") == "{devices=[2,2]2,3,0,1}");
  CHECK(meshes.hloSharding("<@m, [{}, {}]>") == "{replicated}");
  CHECK_FALSE(meshes.hloSharding(R"(<@m, [{"c":(1)2}]>)"));
  CHECK_FALSE(meshes.hloSharding(R"(<@m, [{}], unreduced={"a"}>)"));
}

TEST_CASE("translation: each node leads to the written one, and has its origin") {
  const Translation translation =
      translationOf(stableHlo("%same = stablehlo.convert %x : V\n%dead = stablehlo.abs %x : V\n%r = stablehlo.sine "
                              "%same : V loc(\"f/sin\"(\"m.py\":7:1))"));
  const NodeId sine = nodeNamed(*translation.module, "%r");
  const NodeId written = nodeNamed(*translation.written, "%r");
  CHECK(translation.writtenNode(sine) == written);
  CHECK(translation.translatedNode(written) == sine);
  CHECK(translation.translatedNode(nodeNamed(*translation.written, "%same")) == nodeNamed(*translation.module, "%x"));
  CHECK(translation.translatedNode(nodeNamed(*translation.written, "%dead")) == kNone);
  CHECK(translation.module->node(sine).origin.line == 4);
  CHECK(translation.module->scope(sine).path.str() == "f");
  CHECK(translation.module->frame(sine).location.str() == "m.py:7");
}

TEST_CASE("translation: every encoding of a module gives the same, and other dialects give none") {
  const auto exported = readContents(hloOfTwo(""));
  for (const auto& [text, other] : {std::pair("conv.mlir", "conv.vhlo-0.9.0.mlirbc"),
                                    {"scan_while.mlir", "scan_while.mlirbc"},
                                    {"constants.mlir", "constants.vhlo-1.13.7.mlirbc"},
                                    {"sharded.mlir", "sharded.vhlo-1.13.7.mlirbc"}}) {
    const auto translated = [&](const std::string& file) {
      return inCommonTerms({readData("mlir/" + file), exported})[kBefore].module;
    };
    INFO(other);
    CHECK(valueOf(diffModules({translated(text), translated(other)}, {}))->verdict() <= Verdict::kEquivalent);
  }
  CHECK_FALSE(areComparable(*readData("mlir/tf_executor.mlir"), *exported));
  CHECK_FALSE(areComparable(*readContents(tfNode("x", "Placeholder")), *exported));
}

TEST_CASE("truth values fold by their truth tables") {
  const auto folds = [](const std::string& op, const std::string& result) {
    const std::string written =
        "func.func @main() -> tensor<4xi1> {\n"
        "%a = stablehlo.constant dense<[false, false, true, true]> : tensor<4xi1>\n"
        "%b = stablehlo.constant dense<[false, true, false, true]> : tensor<4xi1>\n"
        "%r = stablehlo." +
        op + " : tensor<4xi1>\n return %r : tensor<4xi1>\n}\n";
    return verdictAcross(written, hlo("ROOT r = pred[4] constant({" + result + "})")) == Verdict::kEquivalent;
  };
  CHECK(folds("not %a", "1, 1, 0, 0"));
  CHECK_FALSE(folds("not %a", "1, 1, 1, 1"));
  for (const std::string op : {"and", "minimum", "multiply"}) CHECK(folds(op + " %a, %b", "0, 0, 0, 1"));
  for (const std::string op : {"or", "maximum"}) CHECK(folds(op + " %a, %b", "0, 1, 1, 1"));
}

TEST_CASE("an unused composite stays if a later function gives it an effect") {
  const std::string written = stableHlo(R"(%r = stablehlo.negate %x : V
      %c = stablehlo.composite "x.log" %r {decomposition = @log} : (V) -> V)") +
                              R"(
    func.func private @log(%a: tensor<4xf32>) -> tensor<4xf32> {
      %b = stablehlo.custom_call @print(%a) {has_side_effect = true} : (tensor<4xf32>) -> tensor<4xf32>
      return %b : tensor<4xf32>
    })";
  CHECK(instructionsOf(written).size() == 2);
}

TEST_CASE("a function that a branch's attribute names is no branch") {
  const std::string written = stableHlo(R"(%i = stablehlo.constant dense<0> : tensor<i32>
      %r = "stablehlo.case"(%i) ({ stablehlo.return %x : V }) {other = @main} : (tensor<i32>) -> V)");
  CHECK(verdictAcross(written, hloOfTwo("ROOT r = f32[4] negate(x)")) == Verdict::kDifferent);
}

}  // namespace
}  // namespace opdiff::test
