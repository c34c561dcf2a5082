#include <string>

#include "core/graph/tensor.h"
#include "tests/core/diff/diff_support.h"
#include "tests/core/read/reading.h"
#include "tests/support/catch.h"

namespace opdiff::test {
namespace {

// A function of a matrix %m, a vector %v, a scalar %s and an index %i. Its body starts on line 2.
std::string inFunction(const std::string& body) {
  return "func.func @main(%m: tensor<4x4xf32>, %v: tensor<4xf32>, %s: tensor<f32>, %i: tensor<i32>) {\n" + body +
         "\nreturn\n}\n";
}

Texts attributesOfOp(const std::string& op) {
  const auto module = readContents(inFunction("%0 = " + op));
  return attributesOf(*module, nodeNamed(*module, "%0"));
}

TEST_CASE("a file may start with an alias of any kind") {
  const std::string value = GENERATE("@f", "1 : i32", "\"text\"", "true");
  const auto module = readContents("#a = " + value + "\n" + inFunction("%0 = \"x.y\"() {k = #a} : () -> i32"));
  CHECK(attributesOf(*module, nodeNamed(*module, "%0")).size() == 1);
  CHECK(readContents("#a = " + value + "\nnode { name: 'n' op: 'Neg' }")->nodes().size() == 1);
}

TEST_CASE("a pretty form's attributes get their real names, without the defaults") {
  CHECK(attributesOfOp("stablehlo.compare GT, %v, %v, FLOAT : (tensor<4xf32>, tensor<4xf32>) -> tensor<4xi1>") ==
        Texts{"compare_type=FLOAT", "comparison_direction=GT"});
  CHECK(attributesOfOp("stablehlo.slice %m [1:3, 0:4:2] : (tensor<4x4xf32>) -> tensor<2x2xf32>") ==
        Texts{"limit_indices=[3, 4]", "start_indices=[1, 0]", "strides=[1, 2]"});
  CHECK(attributesOfOp("stablehlo.transpose %m, dims = [1, 0] : (tensor<4x4xf32>) -> tensor<4x4xf32>") ==
        Texts{"permutation=[1, 0]"});
  CHECK(attributesOfOp("stablehlo.dot_general %m, %v, contracting_dims = [1] x [0], precision = [DEFAULT, DEFAULT] : "
                       "(tensor<4x4xf32>, tensor<4xf32>) -> tensor<4xf32>") ==
        Texts{"lhs_contracting_dimensions=[1]", "rhs_contracting_dimensions=[0]"});
  CHECK(attributesOfOp(R"(stablehlo.custom_call @Sort(%v) {backend_config = "", has_side_effect = true} : )"
                       "(tensor<4xf32>) -> tensor<4xf32>") ==
        Texts{R"(call_target_name="Sort")", "has_side_effect=true"});
}

TEST_CASE("an MLIR constant is its value, however it is spelled") {
  const auto valueOf = [](const std::string& text) { return attributesOfOp("stablehlo.constant " + text).at(0); };
  CHECK(valueOf("dense<5.000000e-01> : tensor<2xf32>") == "value=all 0.5");
  CHECK(valueOf("dense<[0.5, 0x3F000000]> : tensor<2xf32>") == "value=all 0.5");
  CHECK(valueOf(R"(dense<"0x0000003F0000003F"> : tensor<2xf32>)") == "value=all 0.5");
  CHECK(valueOf("dense<[0xFF800000, -0.0]> : tensor<2xf32>") == "value={-inf, -0}");
  CHECK(valueOf(R"(dense<"0x05"> : tensor<3xi1>)") == "value={true, false, true}");
}

TEST_CASE("MLIR types are spelled as HLO spells them") {
  const auto module = readContents(inFunction(
      R"(%0:5 = "x.y"() : () -> (tensor<?x3xi1>, tensor<*xui8>, tensor<complex<f32>>, tuple<tensor<2xi64>>, !x.t<1 ,2>))"));
  CHECK(typesOf(*module, nodeNamed(*module, "%0")) == Texts{"pred[?,3]", "u8[*]", "c64[]", "(s64[2])", "!x.t<1, 2>"});
}

TEST_CASE("a while loop's regions are callees, and results go by port") {
  const auto module = readData("mlir/scan_while.mlir");
  const NodeId loop = nodeNamed(*module, "%1");
  CHECK(calleesOf(*module, loop) == Texts{"condition=main/%1/condition", "body=main/%1/body"});
  CHECK(inputsOf(*module, loop) == Texts{"%arg1:0", "%arg2:0", "%c:0", "%arg0:0", "%0:0"});
  CHECK(inputsOf(*module, nodeNamed(*module, "return")) == Texts{"%2:0", "%1:4"});
  CHECK(calleesOf(*module, nodeNamed(*module, "%5", "main/%1/body")) == Texts{"callee=closed_call"});
  CHECK(module->node(loop).origin.line == 6);
  CHECK(module->node(nodeNamed(*module, "%arg1", "closed_call")).origin.line == 40);

  CHECK(opsOf(*module, "closed_call/%3/body") == Texts{"argument", "argument", "stablehlo.add", "stablehlo.return"});
  CHECK(graphNamed(*module, "closed_call/%3/body").shorthand == "add");
}

TEST_CASE("a reduce of two values has its operands and arguments in the generic order") {
  const auto module = readContents(inFunction(R"(
    %0:2 = stablehlo.reduce(%v init: %s), (%m init: %i) across dimensions = [0]
        : (tensor<4xf32>, tensor<4x4xf32>, tensor<f32>, tensor<i32>) -> (tensor<f32>, tensor<i32>)
      reducer(%a1: tensor<f32>, %a2: tensor<f32>) (%b1: tensor<i32>, %b2: tensor<i32>) {
        stablehlo.return %a1, %b2 : tensor<f32>, tensor<i32>
      })"));
  CHECK(inputsOf(*module, nodeNamed(*module, "%0")) == Texts{"%v:0", "%m:0", "%s:0", "%i:0"});
  Texts arguments;
  for (const NodeId id : graphNamed(*module, "main/%0/body").parameters)
    arguments.push_back(module->node(id).name.str());
  CHECK(arguments == Texts{"%a1", "%b1", "%a2", "%b2"});
}

TEST_CASE("a region that captures another value differs") {
  const std::string text = inFunction(R"(
    %w = stablehlo.abs %v : tensor<4xf32>
    %0 = "stablehlo.case"(%i) ({
      stablehlo.return %v : tensor<4xf32>
    }) : (tensor<i32>) -> tensor<4xf32>)");
  const auto module = readContents(text);
  CHECK(opsOf(*module, "main/%0/branch 0") == Texts{"stablehlo.return", "captured"});
  CHECK(inputsOf(*module, nodeNamed(*module, "%0 branch 0")) == Texts{"%v:0"});
  CHECK(flagged(*diffOf(text, replaced(text, "return %v", "return %w"))) == Lines{"changed %0 branch 0 inputs"});
}

TEST_CASE("blocks of one region share its graph") {
  const auto module = readContents(R"(func.func @main(%x: i32) -> i32 {
      cf.br ^next(%x : i32)
    ^next(%y: i32):
      return %y : i32
    })");
  CHECK(outlineOf(*module) == Texts{"%x argument s32 scalar", "%y argument ^br s32 scalar argument=0 block=1",
                                    "br cf.br %x:0 successors=[1]", "return func.return %y:0 block=1"});
}

TEST_CASE("an island's control operands are control edges") {
  const auto module = readContents(R"(func.func @main(%x: tensor<f32>) {
      tf_executor.graph {
        %first = tf_executor.island wraps "tf.NoOp"() : () -> ()
        %y, %second = tf_executor.island(%first) wraps "tf.Neg"(%x) {device = "/CPU:0"} : (tensor<f32>) -> tensor<f32>
        tf_executor.fetch %second : !tf_executor.control
      }
      return
    })");
  const NodeId island = nodeNamed(*module, "%y", "main/graph/body");
  CHECK(inputsOf(*module, island) == Texts{"%y body:0", "^%first"});
  CHECK(module->node(island).detail == "tf.Neg");
  const Node& wrapped = module->node(graphNamed(*module, "main/graph/body/%y/body").nodes.at(0));
  CHECK(wrapped.device == "/CPU:0");
  CHECK(wrapped.origin.line == 4);
}

TEST_CASE("an op of an unknown dialect keeps all that it says") {
  const std::string text = inFunction("%0 = acme.blend %v into %m mode = fast [3] : tensor<4xf32>");
  const auto module = readContents(text);
  CHECK(inputsOf(*module, nodeNamed(*module, "%0")) == Texts{"%v:0", "%m:0"});
  CHECK(flagged(*diffOf(text, replaced(text, "fast", "slow"))) == Lines{"changed %0 attr"});
  CHECK(flagged(*diffOf(text, replaced(text, "[3]", "[4]"))) == Lines{"changed %0 attr"});
  CHECK(flagged(*diffOf(text, replaced(text, " [3]", "   [ 3 ]"))).empty());
}

TEST_CASE("a location gives the scope and the source line, through aliases on either side") {
  const auto module = readContents("#loc1 = loc(\"model.py\":42:7 to :19)\n" +
                                   inFunction("%0 = stablehlo.abs %v : tensor<4xf32> loc(#loc2)") +
                                   "#loc2 = loc(\"jit(f)/dense/abs[a=x/y]\"(callsite(\"f\"(#loc1) at unknown)))\n");
  const Origin origin = module->node(nodeNamed(*module, "%0")).origin;
  CHECK(module->scopes()[origin.scope].path == "jit(f)/dense");
  CHECK(module->frames()[origin.frame].location == "model.py:42");
  CHECK(origin.line == 3);
}

TEST_CASE("the parts of a split file and of a pass log are top-level graphs") {
  const std::string function = inFunction("");
  CHECK(topLevelNames(*readContents(function + "// -----\n" + function)) == Texts{"main", "main#2"});
  CHECK(topLevelNames(*readContents("// -----// IR Dump After CSE (cse) //----- //\n" + function +
                                    "// -----// IR Dump After Inliner (inline) //----- //\n" + function)) ==
        Texts{"main (After CSE)", "main (After Inliner)"});
}

TEST_CASE("MLIR text may start with the alias of a number or a string") {
  for (const std::string value : {"-1", "\"a\""}) {
    const auto module = readContents("#a = " + value + "\nfunc.func @main() {\n %0 = d.op {k = #a} : i1\n}");
    CHECK(attributesOf(*module, nodeNamed(*module, "%0")) == Texts{"k=" + value});
  }
}

TEST_CASE("a section of an old pass log does not take the next one's resources") {
  const std::string section = "// *** IR Dump After A ***\n%0 = d.op {k = dense_resource<r> : tensor<1xi8>} : i1\n";
  const auto module = readContents(section + section + "{-# dialect_resources: {builtin: {r: \"0x0100000007\"}} #-}");
  CHECK(warningsOf(*module) == Texts{"the resource r is missing or damaged, so its value is unknown"});
}

TEST_CASE("renaming a private function changes nothing") {
  const std::string text = dataBytes("mlir/scan_while.mlir");
  const std::string renamed = replaced(replaced(text, "@closed_call(", "@other_4("), "@closed_call(", "@other_4(");
  CHECK(diffOf(text, renamed)->verdict() == Verdict::kEquivalent);
}

TEST_CASE("a fault in MLIR text is reported at its place") {
  const std::string abs = "%0 = stablehlo.abs %v : tensor<4xf32>\n";
  CHECK(readingCause(inFunction(abs + abs)) == "f:3:1: %0 is defined twice");
  CHECK(readingCause(inFunction(abs + "%1 = stablehlo.abs %0#1 : tensor<4xf32>")) == "f:3:20: %0 has no result 1");
  CHECK(readingCause(inFunction("%0 = stablehlo.constant dense<[1, 2]> : tensor<3xi32>")) ==
        "f:2:30: these elements do not fit the type s32[3]");
  CHECK(warningsOf(*readContents(inFunction("%0 = stablehlo.abs %ghost : tensor<4xf32>"))) ==
        Texts{"main uses %ghost, which is not defined there"});
  CHECK(readingCause(inFunction("%0 = \"x.y\"() {a = " + std::string(2000, '[')))
            .ends_with("the nesting is deeper than the limit of 1,000 levels"));
}

TEST_CASE("MLIR text that is cut anywhere inside its module is refused") {
  const std::string text = dataBytes(GENERATE("mlir/scan_while.mlir", "mlir/sharded.mlir"));
  for (std::size_t size = 1; size <= text.rfind('}'); ++size) {
    CAPTURE(size);
    REQUIRE(readingCause(text.substr(0, size)) != "read");
  }
}

TEST_CASE("a TensorFlow call's optimiser options count in MLIR, and its devices do not") {
  const auto call = [](const std::string& config) {
    return inFunction("\"tf.PartitionedCall\"(%v) {config_proto = \"" + config + "\", f = @f} : (tensor<4xf32>) -> ()");
  };
  const std::string oneGpu = call(R"(\0A\07\0A\03GPU\10\01\38\01)");
  CHECK(diffOf(oneGpu, call(R"(\0A\07\0A\03GPU\10\02\38\01)"))->verdict() == Verdict::kIdentical);
  // allow_soft_placement, and graph_options.rewrite_options.debug_stripper = ON
  CHECK(changesOf(*diffOf(oneGpu, call(R"(\38\01\52\04\52\02\58\01)")), "PartitionedCall") ==
        Lines{R"(attr config_proto.debug_stripper:  > "ON")"});
}

TEST_CASE("a gradient override counts in MLIR, but not the number that tracing gives it") {
  const auto verdict = [](const std::string& before, const std::string& after) {
    const auto op = [](const std::string& gradient) {
      const std::string attribute = gradient.empty() ? "" : "_gradient_op_type = \"" + gradient + "\"";
      return inFunction("%0 = \"tf.Round\"(%v) {" + attribute + "} : (tensor<4xf32>) -> tensor<4xf32>");
    };
    return diffOf(op(before), op(after))->verdict();
  };
  CHECK(verdict("", "Identity") == Verdict::kDifferent);
  CHECK(verdict("", "CustomGradient-4") == Verdict::kDifferent);
  CHECK(verdict("CustomGradient-4", "CustomGradient-17") == Verdict::kIdentical);
  CHECK(verdict("PartitionedCall-4", "PartitionedCall-17") == Verdict::kEquivalent);
}

TEST_CASE("a top-k is stable unless it says otherwise") {
  const auto topK = [op = GENERATE(as<std::string>(), "chlo.top_k", "mhlo.topk")](const std::string& more) {
    return inFunction("%0:2 = " + op + "(%v, k = 2" + more + ") : tensor<4xf32> -> (tensor<2xf32>, tensor<2xi32>)");
  };
  CHECK(flagged(*diffOf(topK(""), topK(", is_stable = false"))) == Lines{"changed %0 attr"});
  CHECK(flagged(*diffOf(topK(""), topK(", is_stable = true"))).empty());
}

TEST_CASE("an MLIR module has one replica unless it says otherwise") {
  const auto with = [](const std::string& attribute) {
    return "module attributes {" + attribute + "} {\n" + inFunction("") + "}";
  };
  CHECK(graphChanges(*diffOf(with(""), with("mhlo.num_replicas = 8 : i32"))) ==
        Lines{"attr mhlo.num_replicas:  > 8 : s32"});
  CHECK(diffOf(with(""), with("mhlo.num_replicas = 1 : i32"))->verdict() == Verdict::kIdentical);
}

TEST_CASE("a type that none of an unknown op's values has counts") {
  const std::string text =
      "llvm.func @main(%p: !llvm.ptr) {\n"
      "%0 = llvm.getelementptr %p[1] : (!llvm.ptr) -> i16, !llvm.ptr\nllvm.return\n}";
  CHECK(flagged(*diffOf(text, replaced(text, "i16", "i64"))) == Lines{"changed %0 attr"});
}

TEST_CASE("which distinct attributes are the same one counts, and their numbers do not") {
  const auto pair = [](const std::string& first, const std::string& second) {
    return inFunction("%0 = x.y %v {a = distinct[" + first + "]<>, b = distinct[" + second + "]<>} : i1");
  };
  CHECK(flagged(*diffOf(pair("0", "1"), pair("0", "0"))) == Lines{"changed %0 attr"});
  CHECK(flagged(*diffOf(pair("0", "1"), pair("7", "3"))).empty());
}

TEST_CASE("a large MLIR constant keeps its elements") {
  const auto module = readContents(inFunction("%0 = stablehlo.constant dense<1.5> : tensor<64xf32>"));
  const TensorId id = module->findAttribute(nodeNamed(*module, "%0"), "value")->tensor;
  REQUIRE(id != kNone);
  CHECK(module->tensor(id)->count == 64);
}

TEST_CASE("xla_shape is a layout") {
  const std::string text = inFunction(R"(%0 = mhlo.copy %m {xla_shape = "f32[4,4]{0,1}"} : tensor<4x4xf32>)");
  const std::string transposed = replaced(text, "{0,1}", "{1,0}");
  CHECK(flagged(*diffOf(text, transposed)) == Lines{"changed %0 attr"});
  CHECK(flagged(*diffOf(text, transposed, ignoring(Aspect::kLayout))).empty());
}

TEST_CASE("an op that gains its first result has changed") {
  CHECK(flagged(*diffOf(inFunction("stablehlo.custom_call @k(%v) : (tensor<4xf32>) -> ()"),
                        inFunction("%0 = stablehlo.custom_call @k(%v) : (tensor<4xf32>) -> tensor<9xf32>"))) ==
        Lines{"changed %0 attr"});
}

}  // namespace
}  // namespace opdiff::test
