// On what TensorFlow's converter wrote.
#include "core/graph/quantisation.h"
#include "core/translate/translate.h"
#include "tests/core/diff/diff_support.h"
#include "tests/core/read/reading.h"
#include "tests/core/read/tflite/model_writer.h"
#include "tests/core/read/work/work_support.h"
#include "tests/support/catch.h"

namespace opdiff::test {
namespace {

Lines rewritesOfLitePair(const std::string& name) {
  const auto sides =
      inCommonTerms({readData("tflite/" + name + ".before.tflite"), readData("tflite/" + name + ".after.tflite")});
  return rewriteLines(*valueOf(diffModules(modulesOf(sides), {})));
}

TEST_CASE("a converted model has its layers, scopes, weights and work", "[tflite]") {
  const auto module = readData("tflite/conv.float.tflite");
  CHECK(module->format() == "tflite");
  CHECK(opsOf(*module, "main") == Texts{"input", "constant", "constant", "CONV_2D", "MAX_POOL_2D", "constant",
                                        "RESHAPE", "constant", "FULLY_CONNECTED", "SOFTMAX", "output"});
  const NodeId conv = nodeNamed(*module, "features/Relu6");
  CHECK(module->scope(conv).path == "features");
  CHECK(inputsOf(*module, conv) == Texts{"image:0", "features/Relu6/weights:0", "features/Relu6/bias:0"});
  // 2 × 100 pairs of positions within the image × 2 × 4, and a bias and a clamp for each of 64 results.
  CHECK(workText(*module, conv) == "1728 flops, 688 bytes");
  CHECK(workText(*module, nodeNamed(*module, "features/MaxPool2d")) == "48 flops, 320 bytes");
}

TEST_CASE("an int8 model has wrappers at its ends", "[tflite]") {
  const auto module = readData("tflite/conv.int8.tflite");
  Texts wrappers;
  for (NodeId id = 0; id < module->nodes().size(); ++id) {
    if (wrapperOf(*module, id) != Wrapper::kNone)
      wrappers.push_back(module->node(id).op.str() + " " + std::string(module->types(id)[0]->storedElement()));
  }
  CHECK(wrappers == Texts{"QUANTIZE s8", "DEQUANTIZE f32"});
}

TEST_CASE("an edit to a converted model is one rewrite", "[tflite]") {
  CHECK(rewritesOfLitePair("custom") == Lines{"1 × MatrixInverse adjoint: false → true"});
  CHECK(rewritesOfLitePair("flex") == Lines{"1 × FlexMatrixInverse adjoint: false → true"});
  CHECK(rewritesOfLitePair("while_if") == Lines{"1 × TANH → LOGISTIC"});
  CHECK(rewritesOfLitePair("signatures") == Lines{"1 × function classify added"});
}

TEST_CASE("a zip that is appended to a model is no part of it", "[tflite]") {
  const std::string model = dataBytes("tflite/conv.float.tflite");
  CHECK(verdictOnModels(model, model + std::string("PK\5\6") + std::string(18, '\0')) == Verdict::kIdentical);
}

TEST_CASE("a TensorFlow Lite model that is cut short is refused", "[tflite]") {
  const std::string model = dataBytes("tflite/conv.int8.tflite");
  for (std::size_t size = 8; size < model.size(); size += 7) {
    INFO(size);
    CHECK(readingCause(model.substr(0, size)) ==
          "f: this TensorFlow Lite model is cut short or damaged; copy or convert it again");
  }
}

}  // namespace
}  // namespace opdiff::test
