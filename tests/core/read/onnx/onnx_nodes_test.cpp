#include "core/read/onnx/inputs.h"
#include "tests/core/diff/diff_support.h"
#include "tests/core/read/onnx/onnx_text.h"
#include "tests/core/read/reading.h"
#include "tests/support/catch.h"

namespace opdiff::test {
namespace {

std::string modelOfNode(const std::string& op, const std::string& inputs, const std::string& more, int opset = 18) {
  return onnxModel(
      onnxInput("x", "1,2,5,5") + onnxInput("w", "4,2,3,3") + onnxNode(op, inputs, "y", more) + onnxOutput("y"), opset);
}

Texts attributesOfNode(const std::string& op, const std::string& inputs, const std::string& more, int opset = 18) {
  const auto module = readContents(modelOfNode(op, inputs, more, opset));
  return attributesOf(*module, nodeNamed(*module, "y"));
}

TEST_CASE("an ONNX op's defaults are those of its opset", "[onnx]") {
  CHECK(attributesOfNode("Softmax", "x", "", 12) == Texts{"axis=1"});
  CHECK(attributesOfNode("Softmax", "x", "", 13) == Texts{"axis=-1"});
  CHECK(attributesOfNode("LayerNormalization", "x w", "") == Texts{"axis=-1", "epsilon=1e-05", "stash_type=f32"});
  CHECK(attributesOfNode("Conv", "x w", "") == Texts{"auto_pad=\"NOTSET\"", "dilations=[1,1]", "group=1",
                                                     "kernel_shape=[3,3]", "pads=[0,0,0,0]", "strides=[1,1]"});
  const auto verdictOn = [](const std::string& op, const std::string& inputs, const std::string& attribute) {
    return diffOf(modelOfNode(op, inputs, ""), modelOfNode(op, inputs, attribute))->verdict();
  };
  CHECK(verdictOn("LeakyRelu", "x", onnxAttribute("alpha", "f: 0.01")) == Verdict::kIdentical);
  CHECK(verdictOn("LeakyRelu", "x", onnxAttribute("alpha", "type: FLOAT")) == Verdict::kDifferent);
  CHECK(verdictOn("Conv", "x w", onnxAttribute("pads", "ints: [0, 0, 0, 0]")) == Verdict::kIdentical);
  CHECK(verdictOn("Conv", "x w", onnxAttribute("pads", "ints: [0, 0, 0, 1]")) == Verdict::kDifferent);
  CHECK(verdictOn("Conv", "x w", onnxAttribute("kernel_shape", "ints: [1, 1]")) == Verdict::kDifferent);
  CHECK(verdictOn("Transpose", "x", onnxAttribute("perm", "ints: [3, 2, 1, 0]")) == Verdict::kIdentical);
  CHECK(verdictOn("Transpose", "x", onnxAttribute("perm", "ints: [0, 1, 3, 2]")) == Verdict::kDifferent);
}

TEST_CASE("another version of an opset is a change only if the model uses it", "[onnx]") {
  const std::string axis = onnxAttribute("axis", "i: 1");
  const DiffPtr diff = diffOf(modelOfNode("Softmax", "x", axis, 12), modelOfNode("Softmax", "x", axis, 13));
  CHECK(flagged(*diff).empty());
  CHECK(diff->verdict() == Verdict::kDifferent);
  CHECK(diff->computes() == Computes::kUnknown);
  const std::string plain = modelOfNode("Relu", "x", "");
  CHECK(diffOf(plain, plain + kRuntimeOpset)->verdict() == Verdict::kIdentical);
  CHECK(diffOf(plain, modelOfNode("Relu", "x", R"(domain: "ai.onnx")"))->verdict() == Verdict::kIdentical);
}

TEST_CASE("an ONNX Add commutes from the opset on in which both operands broadcast", "[onnx]") {
  CHECK(diffOf(modelOfNode("Add", "x w", "", 7), modelOfNode("Add", "w x", "", 7))->verdict() == Verdict::kEquivalent);
  CHECK(diffOf(modelOfNode("Add", "x w", "", 6), modelOfNode("Add", "w x", "", 6))->verdict() == Verdict::kDifferent);
  CHECK(diffOf(modelOfNode("Less", "x w", ""), modelOfNode("Greater", "w x", ""))->verdict() == Verdict::kEquivalent);
}

TEST_CASE("an omitted ONNX input keeps its position", "[onnx]") {
  const auto module = readContents(modelOfNode("Clip", "x - w -", ""));
  const NodeId clip = nodeNamed(*module, "y");
  CHECK(attributesOf(*module, clip) == Texts{"omitted inputs=1 (min)"});
  CHECK(onnx::inputAt(*module, clip, 1) == nullptr);
  CHECK(onnx::inputAt(*module, clip, 2)->producer == nodeNamed(*module, "w"));
  CHECK(onnx::inputAt(*module, clip, 3) == nullptr);
  CHECK(flagged(*diffOf(modelOfNode("Clip", "x w", ""), modelOfNode("Clip", "x - w", ""))) == Lines{"changed y attr"});
  CHECK(diffOf(modelOfNode("Clip", "x w", ""), modelOfNode("Clip", "x w -", ""))->verdict() == Verdict::kIdentical);
}

TEST_CASE("the number of a Split's outputs counts, though one is unused", "[onnx]") {
  const auto split = [](const std::string& outputs) {
    return onnxModel(onnxInput("x", "6") + onnxNode("Split", "x", outputs) + onnxOutput("a"), 13);
  };
  const DiffPtr diff = diffOf(split("a b"), split("a b c"));
  CHECK(changesOf(*diff, "a") == Lines{"attr output count: 2 > 3"});
  CHECK(diff->computes() == Computes::kUnknown);
}

TEST_CASE("every kind of ONNX attribute has one text", "[onnx]") {
  std::string many;
  for (int i = 0; i < 65; ++i) many += "floats: 0.5 ";
  CHECK(attributesOfNode(
            "my.Op", "x",
            onnxAttribute("a", "i: -3") + onnxAttribute("b", "f: 2") + onnxAttribute("c", R"(s: "t\n")") +
                onnxAttribute("d", "floats: [0.1, 1]") + onnxAttribute("e", R"(strings: ["u", "v"])") +
                onnxAttribute("f", "t { dims: 2 data_type: 7 int64_data: [4, 5] }") +
                onnxAttribute("g", "tp { sequence_type { elem_type { tensor_type { elem_type: 10 } } } }") +
                onnxAttribute("h", "type: INT") + onnxAttribute("i", "type: INTS") + onnxAttribute("j", many) +
                onnxAttribute("a", "i: 7")) == Texts{"a=7", "a #2=-3", "b=2.0", R"(c="t\n")", "d=[0.1,1.0]",
                                                     R"(e=["u","v"])", "f=s64[2] {4, 5}", "g=sequence<f16>", "h=0",
                                                     "i=[]", "j=f32[65] all 0.5"});
  CHECK(attributesOfNode("Cast", "x", onnxAttribute("to", "i: 10")) == Texts{"to=f16"});
}

TEST_CASE("the name of a dimension is shown, and is noise", "[onnx]") {
  const auto model = [](const std::string& sizes) { return onnxModel(onnxInput("x", sizes) + onnxOutput("x")); };
  const auto module = readContents(model("batch,unk__12,-1,4"));
  CHECK(typesOf(*module, nodeNamed(*module, "x")) == Texts{"f32[batch,?,\"-1\",4]"});
  CHECK(module->typeOf({nodeNamed(*module, "x")})->dimensions == "[?,?,?,4]");
  CHECK(diffOf(model("batch,4"), model("N,4"))->verdict() == Verdict::kEquivalent);
  CHECK(diffOf(model("batch,4"), model("N,4"), keeping(Aspect::kNames))->verdict() == Verdict::kDifferent);
  CHECK(rewriteLines(*diffOf(model("batch,4"), model("1,4"))) == Lines{"1 × shape [batch,4] → [1,4]"});
}

TEST_CASE("an ONNX node without a name of its own goes by its output", "[onnx]") {
  const auto module = readContents(onnxModel(onnxInput("x") + onnxNode("Relu", "x", "a", R"(name: "n")") +
                                             onnxNode("Tanh", "a", "b", R"(name: "n")") + onnxNode("Neg", "b", "- c")));
  CHECK(inputsOf(*module, nodeNamed(*module, "b")) == Texts{"n:0"});
  CHECK(inputsOf(*module, nodeNamed(*module, "c")) == Texts{"b:0"});
}

TEST_CASE("a proof merges pure ONNX ops, and no random or unknown ones", "[onnx]") {
  const auto computes = [](const std::string& op) {
    const std::string start = onnxInput("x") + onnxNode(op, "x", "a");
    return diffOf(onnxModel(start + onnxNode(op, "x", "b") + onnxNode("Sub", "a b", "y") + onnxOutput("y")),
                  onnxModel(start + onnxNode("Identity", "a", "b") + onnxNode("Sub", "a b", "y") + onnxOutput("y")))
        ->computes();
  };
  CHECK(computes("Tanh") == Computes::kSame);
  CHECK(computes("RandomNormalLike") == Computes::kUnknown);
  CHECK(computes("my.Op") == Computes::kUnknown);
}

}  // namespace
}  // namespace opdiff::test
