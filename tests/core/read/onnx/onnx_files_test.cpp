#include "core/graph/provenance.h"
#include "tests/core/diff/diff_support.h"
#include "tests/core/read/onnx/onnx_text.h"
#include "tests/core/read/reading.h"
#include "tests/support/catch.h"
#include "tests/support/files.h"

namespace opdiff::test {
namespace {

TEST_CASE("an ONNX model is the same as binary, as text and as JSON", "[onnx]") {
  const auto binary = readData("onnx/lstm.onnx");
  const auto text = readData("onnx/lstm.textproto");
  const auto json = readData("onnx/lstm.json");
  CHECK(binary->format() == "onnx");
  CHECK(text->format() == "onnx-text");
  CHECK(json->format() == "onnx-json");
  CHECK(outlineOf(*text) == outlineOf(*binary));
  CHECK(outlineOf(*json) == outlineOf(*binary));
  CHECK(text->node(nodeNamed(*text, "/lstm/Shape")).origin.line == 21);
  CHECK(json->node(nodeNamed(*json, "/lstm/Constant")).origin.line == 7);
}

TEST_CASE("an ONNX model that is cut anywhere is refused, or withholds what it lost", "[onnx]") {
  const std::string whole = dataBytes("onnx/lstm.onnx");
  int opened = 0;
  for (std::size_t size = 1; size < whole.size(); ++size) {
    if (readingError(whole.substr(0, size)) != "read") continue;
    ++opened;
    CHECK(warningsOf(*readContents(whole.substr(0, size))) == Texts{"the model imports no opset; it may be cut short"});
  }
  CHECK(opened == 1);
  CHECK(readingCause(whole.substr(0, 1000)).starts_with("f: byte 19: the file is cut short"));
}

TEST_CASE("a field that ONNX's schema lacks makes a comparison inconclusive", "[onnx]") {
  const std::string text = onnxModel(onnxInput("x") + onnxNode("Relu", "x", "y", "future: 1") + onnxOutput("y"));
  CHECK(warningsOf(*readContents(text)) == Texts{"line 4: the unknown field 'future' is skipped and not compared"});
  const std::string binary = dataBytes("onnx/lstm.onnx") + "\x78\x01";
  const std::string json = replaced(dataBytes("onnx/lstm.json"), "\"graph\"", "\"future\": 1, \"graph\"");
  for (const std::string& file : {text, binary, json}) CHECK(diffOf(file, file)->verdict() == Verdict::kInconclusive);
}

TEST_CASE("ONNX Runtime's own format and ONNX's textual syntax are named", "[onnx]") {
  CHECK(readingCause(std::string("\x14\0\0\0ORTM\0\0\0\0", 12))
            .starts_with("f: this looks like an ONNX Runtime model (.ort), which is not read; give the .onnx file"));
  CHECK(readingCause(dataBytes("onnx/lstm.onnxtxt"))
            .starts_with("f: this looks like ONNX's textual syntax (.onnxtxt), which is not read"));
}

TEST_CASE("both of PyTorch's exporters give the same scopes, and their stacks", "[onnx]") {
  const auto dynamo = readData("onnx/dynamo.before.onnx.xz");
  const NodeId transpose = nodeNamed(*dynamo, "node_transpose");
  CHECK(dynamo->scope(transpose).path == "layers/layers.0/attention");
  CHECK(provenanceOf(*dynamo, transpose).stackText() == "models.py:41 from :53 from :64");
  CHECK(opsOf(*dynamo, "main").at(dynamo->graph(0).parameters.at(0) + 1) == "Shape");
  CHECK(dynamo->scope(dynamo->graph(0).parameters.at(0) + 1).path.empty());

  const auto script = readContents(onnxModel(
      onnxInput("x") +
      onnxNode(
          "Relu", "x", "y",
          R"(name: "/layers/layers.0/attention/Relu" doc_string: "/src/net.py(41): act\n/src/net.py(53): forward\n")") +
      onnxNode(
          "Relu", "y", "z",
          R"(metadata_props { key: "namespace" value: ": Net/blocks.1: Block/blocks.1.act: ReLU/relu: aten.relu" })")));
  const NodeId relu = nodeNamed(*script, "/layers/layers.0/attention/Relu");
  CHECK(script->scope(relu).path == "layers/layers.0/attention");
  CHECK(script->scope(relu).relativeName(script->node(relu).name.view()) == "Relu");
  CHECK(provenanceOf(*script, relu).stackText() == "net.py:41 from :53");
  CHECK(script->scope(nodeNamed(*script, "z")).path == "blocks.1/act");
}

TEST_CASE("names that an exporter counts do not mislead after an edit", "[onnx]") {
  CHECK(rewriteLines(*diffOf(dataBytes("onnx/dynamo.before.onnx.xz"), dataBytes("onnx/dynamo.after.onnx.xz"))) ==
        Lines{"1 × Div + Erf + Add + Mul×2 → Relu"});
  CHECK(rewriteLines(*diffOf(dataBytes("onnx/block.before.onnx.xz"), dataBytes("onnx/block.after.onnx.xz"))) ==
        Lines{"1 × Conv×2 + Relu×2 + Add added"});
}

TEST_CASE("a fused op is paired with the node whose value it gives", "[onnx]") {
  const DiffPtr diff = diffOf(contentsOf(sourcePath("resources/samples/resnet.before.onnx")),
                              contentsOf(sourcePath("resources/samples/resnet.after.onnx")));
  CHECK(partnerOf(*diff, "/relu/Relu") == "/conv1/Conv");
  CHECK(rewriteLines(*diff) == Lines{"5 × Conv + Relu → com.microsoft.FusedConv"});
}

}  // namespace
}  // namespace opdiff::test
