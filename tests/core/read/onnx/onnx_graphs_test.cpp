#include "core/graph/borders.h"
#include "tests/core/diff/diff_support.h"
#include "tests/core/read/onnx/onnx_text.h"
#include "tests/core/read/reading.h"
#include "tests/support/catch.h"

namespace opdiff::test {
namespace {

std::string onnxSubgraph(const std::string& role, const std::string& graph) {
  return onnxAttribute(role, "g { name: \"" + role + "\" " + graph + "}");
}

std::string untyped(const std::string& field, const std::string& names) {
  std::string text;
  for (const absl::string_view name : absl::StrSplit(names, ' '))
    absl::StrAppendFormat(&text, "%s { name: \"%s\" } ", field, name);
  return text;
}

// It carries a sum and a product, and stacks the negated sums.
std::string onnxLoop(const std::string& operands, const std::string& parameters, const std::string& results,
                     const std::string& outputs, const std::string& condition = "Identity") {
  const std::string body = untyped("input", "i go " + parameters) + onnxNode(condition, "go", "more") +
                           onnxNode("Add", "s_in a", "s_out") + onnxNode("Mul", "p_in b", "p_out") +
                           onnxNode("Neg", "s_out", "each") + untyped("output", "more " + results);
  return onnxModel(onnxInput("a") + onnxInput("b") + onnxWeight("n", "data_type: 7 int64_data: 12") +
                   onnxNode("Loop", "n - " + operands, outputs, "name: \"loop\" " + onnxSubgraph("body", body)) +
                   untyped("output", "s p all"));
}

TEST_CASE("an ONNX subgraph captures values from any depth", "[onnx]") {
  const auto model = [](const std::string& used) {
    const std::string inner = onnxSubgraph("then_branch", onnxNode("Neg", used, "u") + onnxOutput("u")) +
                              onnxSubgraph("else_branch", onnxOutput("b"));
    const std::string outer = onnxSubgraph("then_branch", onnxNode("If", "c", "v", inner) + onnxOutput("v")) +
                              onnxSubgraph("else_branch", onnxOutput("a"));
    return onnxModel(onnxInput("c") + onnxInput("a") + onnxInput("b") + onnxNode("If", "c", "y", outer) +
                     onnxOutput("y"));
  };
  const auto module = readContents(model("a"));
  const NodeId branch = nodeNamed(*module, "y");
  CHECK(calleesOf(*module, branch) == Texts{"else_branch=else_branch", "then_branch=then_branch"});
  CHECK(isBound(*module, branch));
  CHECK(inputsOf(*module, branch) == Texts{"c:0", "y else_branch:0", "y then_branch:0"});
  CHECK(inputsOf(*module, nodeNamed(*module, "y then_branch")) == Texts{"c:0", "b:0", "a:0"});
  CHECK(opsOf(*module, "then_branch#2") == Texts{"Neg", "captured", "output"});
  const DiffPtr diff = diffOf(model("a"), model("b"));
  CHECK(diff->verdict() == Verdict::kDifferent);
  CHECK(diff->computes() == Computes::kUnknown);
}

TEST_CASE("an ONNX Loop's carried values may trade places, if they do so everywhere", "[onnx]") {
  const std::string loop = onnxLoop("a b", "s_in p_in", "s_out p_out each", "s p all");
  CHECK(diffOf(loop, onnxLoop("b a", "p_in s_in", "p_out s_out each", "p s all"))->verdict() == Verdict::kEquivalent);
  for (const std::string& mistaken : {onnxLoop("a b", "p_in s_in", "p_out s_out each", "p s all"),
                                      onnxLoop("b a", "s_in p_in", "p_out s_out each", "p s all"),
                                      onnxLoop("b a", "p_in s_in", "s_out p_out each", "p s all"),
                                      onnxLoop("b a", "p_in s_in", "p_out s_out each", "s p all"),
                                      onnxLoop("a b", "s_in p_in", "s_out each p_out", "s all p"),
                                      replaced(loop, untyped("input", "i go"), untyped("input", "go i"))}) {
    INFO(mistaken);
    const DiffPtr diff = diffOf(loop, mistaken);
    CHECK(diff->verdict() == Verdict::kDifferent);
    CHECK(diff->computes() == Computes::kUnknown);
  }
}

TEST_CASE("a slot that an ONNX Loop gains flags nothing after it", "[onnx]") {
  const DiffPtr diff = diffOf(onnxLoop("a b", "s_in p_in", "s_out p_out each", "s p all"),
                              onnxLoop("a a b", "k s_in p_in", "k s_out p_out each", "kept s p all"));
  CHECK(flagged(*diff) == Lines{"added k", "added k", "changed loop inputs"});
}

TEST_CASE("an ONNX loop has a trip count if nothing can end it early", "[onnx]") {
  const auto turnsOf = [](const std::string& model) {
    const auto module = readContents(model);
    return module->node(nodeNamed(*module, "loop")).tripCount;
  };
  CHECK(turnsOf(onnxLoop("a b", "s_in p_in", "s_out p_out each", "s p all")) == 12);
  CHECK(turnsOf(onnxLoop("a b", "s_in p_in", "s_out p_out each", "s p all", "Not")) == -1);
  const std::string body = untyped("input", "state x") + onnxNode("Add", "state x", "next") + onnxOutput("next");
  CHECK(turnsOf(onnxModel(onnxInput("start") + onnxInput("xs", "7,2") +
                          onnxNode("Scan", "start xs", "loop",
                                   onnxAttribute("num_scan_inputs", "i: 1") + onnxSubgraph("body", body)))) == 7);
}

TEST_CASE("an ONNX model's outputs go by their names, and keep their order", "[onnx]") {
  const auto model = [](const std::string& outputs) {
    return onnxModel(onnxInput("x") + onnxNode("Relu", "x", "a") + onnxNode("Tanh", "x", "b") +
                     untyped("output", outputs));
  };
  CHECK(flagged(*diffOf(model("a b"), model("x a b"))) == Lines{"added x"});
  for (const DiffOptions& options : {DiffOptions(), ignoring(Aspect::kInterface), ignoring(Aspect::kForm)}) {
    const DiffPtr swapped = diffOf(model("a b"), model("b a"), options);
    CHECK(swapped->verdict() == Verdict::kDifferent);
    CHECK(swapped->computes() == Computes::kUnknown);
  }
  CHECK(graphChanges(*diffOf(model("a b"), model("b a"))) == Lines{"attr order of results: a, then b > b, then a"});
  const auto named = [](const std::string& name) {
    return onnxModel(onnxInput("x") + onnxNode("Relu", "x", name) + onnxOutput(name));
  };
  CHECK(diffOf(named("a"), named("b"))->verdict() == Verdict::kDifferent);
  CHECK(diffOf(named("a"), named("b"), ignoring(Aspect::kInterface))->verdict() == Verdict::kEquivalent);
}

TEST_CASE("an ONNX initializer that is also an input is one value", "[onnx]") {
  const std::string weight = onnxWeight("w", "dims: 2 data_type: 1 float_data: [1, 2]");
  const std::string rest = onnxInput("x") + onnxNode("Add", "x w", "y") + onnxOutput("y");
  const std::string listed = onnxModel(weight + onnxInput("w") + rest);
  CHECK(opsOf(*readContents(listed), "main") == Texts{"initializer", "input", "Add", "output"});
  CHECK(changesOf(*diffOf(onnxModel(weight + rest), listed), "w") == Lines{"attr can be fed:  > f32[2]"});
  CHECK(diffOf(onnxModel(weight + rest), replaced(listed, "ir_version: 10", "ir_version: 3"))->verdict() ==
        Verdict::kEquivalent);
}

std::string withFunctions(const std::string& call, const std::string& slope = "0.1") {
  const std::string head =
      R"(functions { domain: "my" name: "act" input: "v" output: "w" opset_import { version: 18 } )";
  return onnxModel(onnxInput("x") + onnxNode("my.act", "x", "y", call) + onnxOutput("y"), 18,
                   head + R"(overload: "exact" attribute_proto { name: "slope" f: )" + slope + " } " +
                       onnxNode("LeakyRelu", "v", "w", onnxAttribute("alpha", R"(ref_attr_name: "slope")")) + "}\n" +
                       head + R"(overload: "fast" )" + onnxNode("Relu", "v", "w") + "}\n");
}

TEST_CASE("an ONNX node calls the local function with its overload, and binds its attributes", "[onnx]") {
  const std::string exact = R"(overload: "exact" )";
  const auto module = readContents(withFunctions(exact));
  CHECK(calleesOf(*module, nodeNamed(*module, "y")) == Texts{"calls=my.act:exact"});
  CHECK(attributesOf(*module, nodeNamed(*module, "y")) == Texts{"slope=0.1"});
  CHECK(attributesOf(*module, nodeNamed(*module, "w", "my.act:exact")) == Texts{"alpha=$slope"});
  CHECK(diffOf(withFunctions(exact), withFunctions(exact + onnxAttribute("slope", "f: 0.1")))->verdict() ==
        Verdict::kIdentical);
  for (const std::string& other :
       {withFunctions(exact, "0.2"), withFunctions(exact + onnxAttribute("slope", "f: 0.2"))}) {
    const DiffPtr diff = diffOf(withFunctions(exact), other);
    CHECK(changesOf(*diff, "y") == Lines{"attr slope: 0.1 > 0.2"});
    CHECK(diff->computes() == Computes::kUnknown);
  }
  CHECK(rewriteLines(*diffOf(withFunctions(R"(overload: "fast")"), withFunctions(exact))) ==
        Lines{"1 × my.act callee: fast → exact"});
}

TEST_CASE("an ONNX node that takes the name of a removed one is not taken for it", "[onnx]") {
  const std::string start = onnxInput("x") + onnxNode("Neg", "x", "/a/Neg");
  const std::string before = start + onnxNode("Relu", "/a/Neg", "/a/Relu") + onnxNode("Add", "x /a/Relu", "/a/Add") +
                             onnxNode("Relu", "/a/Add", "/a/Relu_1") + onnxNode("Abs", "/a/Relu_1", "y");
  const std::string after = start + onnxNode("Add", "x /a/Neg", "/a/Add") + onnxNode("Relu", "/a/Add", "/a/Relu") +
                            onnxNode("Abs", "/a/Relu", "y");
  const DiffPtr diff = diffOf(onnxModel(before + onnxOutput("y")), onnxModel(after + onnxOutput("y")));
  CHECK(rewriteLines(*diff) == Lines{"1 × Relu removed"});
  CHECK(partnerOf(*diff, "/a/Relu_1") == "/a/Relu");
}

TEST_CASE("ONNX layers that all get other ops, names and weights are known by their biases", "[onnx]") {
  const auto model = [](const std::string& op, const std::string& stem) {
    std::string graph = onnxInput("x");
    std::string last = "x";
    for (const std::string layer : {"a", "b", "c"}) {
      graph += onnxWeight("bias_" + layer, "dims: 1 data_type: 1 float_data: 1") +
               onnxNode(op, absl::StrFormat("%s %s bias_%s", last, last, layer), stem + layer);
      last = stem + layer;
    }
    return onnxModel(graph + onnxNode("Abs", last, "y") + onnxOutput("y"), 18, kRuntimeOpset);
  };
  const DiffPtr diff = diffOf(model("Conv", "plain_"), model("com.microsoft.NhwcConv", "moved_"));
  for (const std::string layer : {"a", "b", "c"}) CHECK(partnerOf(*diff, "plain_" + layer) == "moved_" + layer);
}

TEST_CASE("an ONNX reshape is no identity if its sizes are open, or its users can give another shape", "[onnx]") {
  const std::string shape = onnxWeight("s", "dims: 2 data_type: 7 int64_data: [1, -1]");
  const auto computes = [&](const std::string& sizes, const std::string& more) {
    const std::string start = onnxInput("x", sizes) + shape + more + onnxNode("Relu", "x", "h") +
                              onnxValue("value_info", "h", "1,3") + onnxOutput("y");
    const std::string reshaped = onnxNode("Reshape", "h s", "r") + onnxValue("value_info", "r", "1,3");
    return diffOf(onnxModel(start + reshaped + onnxNode("Neg", "r", "y")), onnxModel(start + onnxNode("Neg", "h", "y")))
        ->computes();
  };
  CHECK(computes("1,3", "") == Computes::kSame);
  CHECK(computes("n,3", "") == Computes::kUnknown);
  CHECK(computes("1,3", R"(input { name: "s" })") == Computes::kUnknown);
}

TEST_CASE("an ONNX input with a default is not dead, though nothing reads it", "[onnx]") {
  const std::string rest = onnxInput("x") + onnxNode("Relu", "x", "y") + onnxOutput("y");
  const std::string weight = onnxWeight("w", "dims: 2 data_type: 1 float_data: [1, 2]");
  CHECK(diffOf(onnxModel(weight + rest), onnxModel(rest))->computes() == Computes::kSame);
  CHECK(diffOf(onnxModel(weight + onnxInput("w") + rest), onnxModel(rest))->computes() == Computes::kUnknown);
}

TEST_CASE("an ONNX LSTM's usual activations are a default", "[onnx]") {
  const auto model = [](const std::string& more) {
    return onnxModel(onnxInput("x") + onnxNode("LSTM", "x x x", "y", more) + onnxOutput("y"));
  };
  CHECK(diffOf(model(""), model(onnxAttribute("activations", R"(strings: ["Sigmoid", "Tanh", "Tanh"])")))->verdict() ==
        Verdict::kIdentical);
}

TEST_CASE("an ONNX value that is defined twice or not at all is withheld", "[onnx]") {
  const std::string missing = onnxModel(onnxNode("Relu", "x", "y") + onnxOutput("y"));
  const std::string twice = onnxModel(onnxInput("x") + onnxNode("Relu", "x", "y") + onnxNode("Neg", "x", "y"));
  CHECK(warningsOf(*readContents(missing)) == Texts{"main uses 'x', which nothing defines"});
  CHECK(warningsOf(*readContents(twice)) == Texts{"main defines 'y' twice"});
  for (const std::string& model : {missing, twice}) CHECK(diffOf(model, model)->verdict() == Verdict::kInconclusive);
}

}  // namespace
}  // namespace opdiff::test
