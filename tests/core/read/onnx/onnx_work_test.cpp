#include <vector>

#include "core/graph/cost_rules.h"
#include "tests/core/read/onnx/onnx_text.h"
#include "tests/core/read/reading.h"
#include "tests/support/catch.h"

namespace opdiff::test {
namespace {

// Without its bytes. An operand of "-" is omitted.
std::string onnxFlopsOf(const std::string& op, const std::vector<std::string>& operands, const std::string& result,
                        const std::string& attributes = "") {
  std::string graph = onnxValue("value_info", "y", result);
  std::string inputs;
  for (std::size_t i = 0; i < operands.size(); ++i) {
    const std::string name = operands[i] == "-" ? "-" : "p" + std::to_string(i);
    if (name != "-") graph += onnxInput(name, operands[i]);
    inputs += name + " ";
  }
  const auto module = readContents(onnxModel(graph + onnxNode(op, inputs, "y", attributes), 23, kRuntimeOpset));
  const OpWork work = workOf(*module, nodeNamed(*module, "y"));
  return absl::StrFormat("%d + %d%s", work.flops, work.transcendentals, work.isUnknown ? ", unknown" : "");
}

TEST_CASE("ONNX's products of matrices", "[onnx][work]") {
  CHECK(onnxFlopsOf("MatMul", {"3,4,8", "8,2"}, "3,4,2") == "384 + 0");
  CHECK(onnxFlopsOf("Gemm", {"8,4", "8,2", "2"}, "4,2", onnxAttribute("transA", "i: 1")) == "136 + 0");
  CHECK(onnxFlopsOf("com.microsoft.FusedGemm", {"4,8", "8,2"}, "4,2", onnxAttribute("activation", R"(s: "Tanh")")) ==
        "128 + 8");
  CHECK(onnxFlopsOf("QLinearMatMul", {"4,8", "", "", "8,2", "", "", "", ""}, "4,2") == "128 + 0");
  CHECK(onnxFlopsOf("com.microsoft.QGemm", {"4,8", "", "", "8,2", "", "", "-", "", ""}, "4,2") == "128 + 0");
  CHECK(onnxFlopsOf("com.microsoft.MatMulNBits", {"4,32", "2,1,16", "2", "-", "-", "2"}, "4,2") == "520 + 0");
  CHECK(onnxFlopsOf("Einsum", {"4,8", "8,2"}, "4,2", onnxAttribute("equation", R"(s: "ij,jk->ik")")) == "128 + 0");
  // The digits of a symbol are no size.
  CHECK(onnxFlopsOf("MatMul", {"s77,8", "8,2"}, "s77,2") == "0 + 0, unknown");
}

TEST_CASE("ONNX's convolutions leave out their padding", "[onnx][work]") {
  CHECK(onnxFlopsOf("Conv", {"1,2,5,5", "4,2,3,3"}, "1,4,3,3") == "1296 + 0");
  // 13 of the 15 products along each axis meet an element.
  const std::string pads = onnxAttribute("pads", "ints: [1, 1, 1, 1]");
  CHECK(onnxFlopsOf("Conv", {"1,2,5,5", "4,2,3,3", "4"}, "1,4,5,5", pads) == "2804 + 0");
  CHECK(onnxFlopsOf("Conv", {"1,2,5,5", "4,2,3,3"}, "1,4,5,5", onnxAttribute("auto_pad", R"(s: "SAME_LOWER")")) ==
        "2704 + 0");
  CHECK(onnxFlopsOf("com.microsoft.FusedConv", {"1,2,5,5", "4,2,3,3", "4"}, "1,4,5,5",
                    pads + onnxAttribute("activation", R"(s: "Relu")")) == "2904 + 0");
  CHECK(onnxFlopsOf("QLinearConv", {"1,2,5,5", "", "", "4,1,3,3", "", "", "", ""}, "1,4,3,3",
                    onnxAttribute("group", "i: 2")) == "648 + 0");
  CHECK(onnxFlopsOf("ConvTranspose", {"1,4,3,3", "4,2,3,3"}, "1,2,5,5") == "1296 + 0");
}

TEST_CASE("ONNX's attention is two products and a softmax", "[onnx][work]") {
  // 2 heads of 4, 3 queries and 5 keys: 240 for each product, and 30 scores.
  CHECK(onnxFlopsOf("Attention", {"1,2,3,4", "1,2,5,4", "1,2,5,4"}, "1,2,3,4") == "600 + 30");
  const std::string heads = onnxAttribute("num_heads", "i: 2");
  CHECK(onnxFlopsOf("com.microsoft.MultiHeadAttention", {"1,3,8", "1,5,8", "1,5,8"}, "1,3,8", heads) == "600 + 30");
  CHECK(onnxFlopsOf("com.microsoft.Attention", {"1,3,8", "8,24"}, "1,3,8", heads) == "1512 + 18");
}

TEST_CASE("ONNX's other ops", "[onnx][work]") {
  CHECK(onnxFlopsOf("Add", {"4,8", "8"}, "4,8") == "32 + 0");
  CHECK(onnxFlopsOf("com.microsoft.BiasGelu", {"4,8", "8"}, "4,8") == "160 + 32");
  CHECK(onnxFlopsOf("Softmax", {"4,8"}, "4,8", onnxAttribute("axis", "i: 0")) == "112 + 32");
  CHECK(onnxFlopsOf("MaxPool", {"1,1,4,4"}, "1,1,3,3", onnxAttribute("kernel_shape", "ints: [2, 2]")) == "27 + 0");
  CHECK(onnxFlopsOf("LSTM", {"3,1,4", "1,8,4", "1,8,2"}, "3,1,1,2") == "288 + 0, unknown");
  CHECK(onnxFlopsOf("Reshape", {"4,8", "1"}, "32") == "0 + 0");
  CHECK(onnxFlopsOf("my.Add", {"4,8", "8"}, "4,8") == "0 + 0, unknown");
}

}  // namespace
}  // namespace opdiff::test
