// What a module declares and offers: globals, external functions and public ones.
#include <string>

#include "tests/core/diff/diff_support.h"
#include "tests/core/read/reading.h"
#include "tests/support/catch.h"

namespace opdiff::test {
namespace {

const std::string kMain = "\nfunc.func @main() { return }\n";

Lines editOfGlobal(const std::string& text, const std::string& from, const std::string& to) {
  return flagged(*diffOf(text, replaced(text, from, to)));
}

TEST_CASE("a global's type and value count") {
  const Lines changed{"added global", "removed global"};
  const std::string dense =
      "memref.global \"private\" constant @w : memref<2xf32> = dense<[1.0, 2.0]> {alignment = 64}" + kMain;
  CHECK(editOfGlobal(dense, "2.0", "3.0") == changed);
  CHECK(editOfGlobal(dense, "2.0", "2.000000e+00").empty());
  CHECK(editOfGlobal(dense, "f32", "f64") == changed);
  CHECK(editOfGlobal("memref.global @w : memref<1xi8> = dense_resource<w>" + kMain +
                         "{-# dialect_resources: {builtin: {w: \"0x0100000007\"}} #-}",
                     "07", "08") == changed);
  CHECK(editOfGlobal("memref.global @w : memref<4xf32> = uninitialized" + kMain, "4x", "8x") == changed);
  CHECK(editOfGlobal("ml_program.global mutable @w : tensor<4xf32>" + kMain, "4x", "8x") == changed);
  CHECK(editOfGlobal("llvm.mlir.global external @w(1 : i32) : i32" + kMain, "i32", "i64") ==
        Lines{"added mlir.global", "removed mlir.global"});
}

TEST_CASE("the declaration of an external function counts") {
  const std::string text = "func.func private @ext(i32 {x.access = \"read\"}) -> f32 attributes {x.c}" + kMain;
  CHECK(graphChanges(*diffOf(text, replaced(text, "i32", "i8"))) == Lines{"attr @ext: (s32) -> (f32) > (s8) -> (f32)"});
  CHECK(graphChanges(*diffOf(text, replaced(text, "read", "write"))) ==
        Lines{R"(attr @ext argument 0 x.access: "read" > "write")"});
  CHECK(graphChanges(*diffOf(text, replaced(text, "{x.c}", "{}"))) == Lines{"attr @ext x.c: true > "});
  const std::string generic = R"("func.func"() <{arg_attrs = [{x.access = "read"}], function_type = (i32) -> f32,
      sym_name = "ext", sym_visibility = "private"}> ({}) {x.c} : () -> ())";
  CHECK(diffOf(text, generic + kMain)->verdict() == Verdict::kIdentical);
}

TEST_CASE("a public function is known by its name") {
  const auto function = [](const std::string& head, const std::string& op) {
    return "func.func " + head + "(%a: tensor<f32>) -> tensor<f32> {\n%0 = stablehlo." + op +
           " %a : tensor<f32>\nreturn %0 : tensor<f32>\n}\n";
  };
  const std::string encode = function("@encode", "exponential");
  const std::string decode = function("public @decode", "log");
  const auto against = [&](const std::string& functions) { return diffOf(encode + decode + kMain, functions + kMain); };
  CHECK(against(decode + encode)->verdict() != Verdict::kDifferent);
  CHECK(graphChanges(*against(function("@encode", "log") + function("@decode", "exponential"))) ==
        Lines{"attr public name: encode > decode", "attr public name: decode > encode"});
  CHECK(graphChanges(*against(encode + replaced(decode, "public", "private"))) == Lines{"attr public name: decode > "});
}

TEST_CASE("among several public functions, the first one's name counts too") {
  const std::string text = "func.func @encode() { return }\nfunc.func @decode(%a: f32) { return }\n";
  CHECK(graphChanges(*diffOf(text, replaced(text, "encode", "other"))) == Lines{"attr public name: encode > other"});
}

TEST_CASE("functions that another module names cannot trade bodies") {
  const auto program = [](const std::string& first, const std::string& second) {
    return "func.func @main() { \"x.launch\"() {f = @k::@a} : () -> ()\nreturn }\nmodule @k {\n"
           "func.func @main() { return }\nfunc.func private @" +
           first +
           "() { \"x.one\"() : () -> ()\nreturn }\n"
           "func.func private @" +
           second + "() { \"x.two\"() : () -> ()\nreturn }\n}";
  };
  CHECK(diffOf(program("a", "b"), program("b", "a"))->verdict() == Verdict::kDifferent);
  CHECK(diffOf(program("a", "b"), program("a", "c"))->verdict() == Verdict::kEquivalent);
}

TEST_CASE("modules that only a number tells apart cannot trade bodies") {
  const auto file = [](const std::string& first, const std::string& second) {
    return "module @" + first + " { func.func @main() { return } }\nmodule @" + second +
           " { func.func @main(%a: f32) { return } }";
  };
  CHECK(diffOf(file("m.1", "m.2"), file("m.2", "m.1"))->verdict() == Verdict::kDifferent);
  CHECK(diffOf(file("m.1", "n.2"), file("m.3", "n.4"))->verdict() == Verdict::kEquivalent);
}

TEST_CASE("a type that is written twice counts where the two disagree") {
  const std::string text = R"(func.func @main(%a: tensor<2xf32>) -> tensor<f16> {
    %0 = stablehlo.reshape %a : (tensor<2xf32>) -> tensor<f16>
    return %0 : tensor<f16>
  })";
  CHECK(graphChanges(*diffOf(text, replaced(text, "tensor<f16> {", "tensor<f32> {"))) ==
        Lines{"attr function_type:  > (f32[2]) -> (f32[])"});
  CHECK(flagged(*diffOf(text, replaced(text, "(tensor<2xf32>)", "(tensor<3xf32>)"))) == Lines{"changed %0 attr"});
  CHECK(flagged(*diffOf(text, replaced(text, "%0 : tensor<f16>", "%0 : tensor<f32>"))) == Lines{"changed return attr"});
}

TEST_CASE("an export that says it has no symbolic shapes equals the lowering that does not say so") {
  CHECK(diffOf("module {" + kMain + "}", "module attributes {jax.uses_shape_polymorphism = false} {" + kMain + "}")
            ->verdict() == Verdict::kIdentical);
}

TEST_CASE("the order of an unknown op's other types counts") {
  const std::string text = "func.func @main(%a: f32) { %0 = x.op %a : i8, f32 -> f32\nreturn }";
  CHECK(diffOf(text, replaced(text, "i8, f32", "f32, i8"))->verdict() == Verdict::kDifferent);
}

TEST_CASE("the dialect of a function counts") {
  CHECK(graphChanges(*diffOf(kMain, replaced(kMain, "func.func", "tt.func"))) == Lines{"attr op:  > tt.func"});
}

TEST_CASE("a private function that a dialect's attribute refers to cannot trade its body") {
  const auto program = [reference = GENERATE(as<std::string>(), "#x.call<@f>", "#tf_type.func<@f, {}>")](
                           const std::string& f, const std::string& g) {
    const auto function = [](const std::string& name, const std::string& op) {
      return "func.func private @" + name + "(%a: tensor<f32>) {\n%0 = stablehlo." + op +
             " %a : tensor<f32>\nreturn\n}\n";
    };
    return "func.func @main() {\n\"x.y\"() {k = " + reference + "} : () -> ()\nreturn\n}\n" + function("f", f) +
           function("g", g);
  };
  CHECK(diffOf(program("sine", "cosine"), program("cosine", "sine"))->verdict() == Verdict::kDifferent);
}

}  // namespace
}  // namespace opdiff::test
