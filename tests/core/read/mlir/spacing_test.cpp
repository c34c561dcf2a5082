// Text that MLIR's own parser takes, whatever its spacing or dialect.
#include <re2/re2.h>

#include <string>

#include "tests/core/diff/diff_support.h"
#include "tests/core/read/reading.h"
#include "tests/support/catch.h"

namespace opdiff::test {
namespace {

// The same tokens with `space` after each. A dialect's type or attribute stays joined to its '<', as MLIR requires.
std::string respaced(const std::string& text, const std::string& space) {
  static const RE2 kToken(
      R"(\s*("(?:[^"\\]|\\.)*"|\{-#|#-\}|->|[#!][\w.$]+<|[%^#!@][\w.$\-]+|\d+\.\d+[eE][+\-]\d+|[\w.$]+|\S))");
  std::string result;
  re2::StringPiece rest(text);
  for (std::string token; RE2::Consume(&rest, kToken, &token);) result += token + space;
  return result;
}

std::string asFunctionBody(const std::string& body) {
  return "#map = affine_map<(d0) -> (d0)>\nfunc.func @main(%t: tensor<8xf32>, %m: memref<8xf32>, %n: index) {\n" +
         body + "\nreturn\n}\n";
}

void checkSpacings(const std::string& text) {
  CHECK(diffOf(text, text)->verdict() == Verdict::kIdentical);
  for (const char* space : {" ", "\n", " // a comment\n  "}) {
    CAPTURE(space);
    CHECK(outlineOf(*readContents(respaced(text, space))) == outlineOf(*readContents(text)));
  }
}

TEST_CASE("spacing makes no difference to real modules") {
  const std::string file = GENERATE("scan_while.loc.mlir", "scan_while.generic.mlir", "conv.mlir", "constants.mlir",
                                    "dynamic.mlir", "tf_executor.mlir");
  CAPTURE(file);
  checkSpacings(dataBytes("mlir/" + file));
}

TEST_CASE("ops of unknown dialects open in any spacing") {
  const std::string body = GENERATE(
      "%r = xla.loop ()[%i] -> (%j) in #map iter_args(%acc = %t) -> (tensor<8xf32>) {\n"
      "  %e = tensor.extract %acc[%j] : tensor<8xf32>\n  xla.yield %acc : tensor<8xf32>\n}",
      "scf.for %i = %n to %n step %n {\n  gpu.barrier\n  scf.yield\n}",
      "scf.forall (%i, %j) in (4, %n) {\n  %v = memref.load %m[%i] : memref<8xf32>\n}",
      "%c = memref.cast %m : memref<8xf32> to memref<?xf32>\n%z = arith.constant -1.5 : f32",
      "%d = linalg.copy ins(%t : tensor<8xf32>) outs(%t : tensor<8xf32>) -> tensor<8xf32>",
      "%s = x.pick %t {0, 1} by {%n : index} : (tensor<8xf32> {x.in}) -> f32",
      "%w = scf.index_switch %n -> index\ncase 2 {\n  scf.yield %n : index\n}\ndefault {\n  scf.yield %n : index\n}",
      "%o = torch.operator \"onnx.Abs\"(%t) : (tensor<8xf32>) -> f32\n%u = x.none\n\"x.use\"(%o) : (f32) -> ()",
      "\"x.y\"() {alias = #mhlo.result_alias<result_index = [2], must_alias>} : () -> ()",
      "cf.br ^next(%n : index)\n^next(%k: index):");
  CAPTURE(body);
  checkSpacings(asFunctionBody(body));
}

TEST_CASE("the names in an unknown op's brackets are its region's arguments") {
  const std::string loop =
      asFunctionBody("scf.forall (%i, %j) in (4, 4) {\n%v = memref.load %m[%i] : memref<8xf32>\n}");
  CHECK(flagged(*diffOf(loop, replaced(replaced(loop, "(%i", "(%k"), "[%i", "[%k"))).empty());
  CHECK(diffOf(loop, replaced(loop, "[%i", "[%j"))->verdict() == Verdict::kDifferent);
}

TEST_CASE("a global's keyword is no op") {
  checkSpacings("module {\n  memref.global \"private\" constant @g : memref<f32> = dense<-1.0>\n}\n");
}

TEST_CASE("what follows a function's signature is compared") {
  const std::string kernel =
      "gpu.module @m {\n  gpu.func @k(%a: f32) workgroup(%w : memref<4xf32, 3>) kernel {\n"
      "    gpu.dealloc %w : memref<4xf32, 3>\n    gpu.return\n  }\n}\n";
  checkSpacings(kernel);
  CHECK(diffOf(kernel, replaced(kernel, " kernel", ""))->verdict() == Verdict::kDifferent);
}

TEST_CASE("a string after an op's name is its own, and an unknown op may be the outermost") {
  const auto module = readContents(asFunctionBody("%o = torch.operator \"onnx.Abs\"(%n) : (index) -> index"));
  CHECK(inputsOf(*module, nodeNamed(*module, "%o")) == Texts{"%n:0"});
  CHECK(opsOf(*readContents("x.outer {\n  x.inner\n}\n"), "module") == Texts{"x.outer"});
}

TEST_CASE("a function as a value reads as its generic form") {
  const std::string pretty =
      asFunctionBody("%f = constant @g : (index) -> f32\n%0 = call_indirect %f(%n) : (index) -> f32");
  const std::string generic = asFunctionBody(R"(%f = "func.constant"() <{value = @g}> : () -> ((index) -> f32)
      %0 = "func.call_indirect"(%f, %n) : ((index) -> f32, index) -> f32)");
  CHECK(outlineOf(*readContents(pretty)) == outlineOf(*readContents(generic)));
}

TEST_CASE("a log's line below an unknown op does not become part of it") {
  const std::string clean = asFunctionBody("%c = x.one : f32\nx.two %c : f32");
  CHECK(outlineOf(*readContents(replaced(clean, "\nx.two", "\nINFO:root:step\nx.two"))) ==
        outlineOf(*readContents(clean)));
  CHECK(readingCause(replaced(clean, "\nx.two", "\nstep 0 loss 2.3\nx.two")) == "f:4:1: expected an operation");
}

TEST_CASE("a type without a name is refused where it stands") {
  CHECK(readingCause(asFunctionBody("x.one 4 : !}")) == "f:3:11: expected a name");
}

TEST_CASE("a pass's options are no part of its name") {
  const std::string header = "// -----// IR Dump After CSEPass: cse{a=1 b=(2)} //----- //\n";
  CHECK(topLevelNames(*readContents(header + asFunctionBody(""))) == Texts{"main (After CSEPass)"});
}

}  // namespace
}  // namespace opdiff::test
