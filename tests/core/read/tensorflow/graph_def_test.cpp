// Nodes, edges and functions, and what happens to damaged files.
#include <algorithm>
#include <string>

#include "tests/core/read/reading.h"
#include "tests/support/catch.h"
#include "tests/support/files.h"

namespace opdiff::test {
namespace {

std::string graphWithFunction(const std::string& function) {
  return "library { function { signature { name: 'f' input_arg { name: 'a' type: DT_STRING } } " + function + " } }";
}

Texts calleesOf(const Module& module, NodeId node) {
  Texts callees;
  for (const Callee& callee : module.callees(node)) {
    callees.push_back(callee.role.str() + "=" + module.graph(callee.graph).name.str());
  }
  return callees;
}

std::string lengthPrefixed(char tag, const std::string& body) {
  std::string bytes(1, tag);
  std::size_t size = body.size();
  for (; size >= 0x80; size >>= 7) bytes += static_cast<char>(size | 0x80);
  return bytes + static_cast<char>(size) + body;
}

TEST_CASE("a GraphDef reads the same from binary and from text") {
  const auto binary = readData("tf/graphdef.pb");
  const auto text = readData("tf/graphdef.pbtxt");
  CHECK(binary->format() == "graphdef-binary");
  CHECK(text->format() == "graphdef-text");
  CHECK(binary->nodes().size() == 117);
  CHECK(binary->edges().size() == 134 + 29);
  CHECK(std::ranges::count_if(binary->edges(), &Edge::isControl) == 29);
  CHECK(outlineOf(*binary) == outlineOf(*text));
  CHECK(warningsOf(*text).empty());
}

TEST_CASE("inputs have ports, may be control inputs and may name later nodes") {
  const auto module = readContents(R"(
    node { name: "sum" op: "AddN" input: ["parts:2", "parts", "parts:0", "^parts", "odd:name:1"] }
    node { name: "parts" op: "Unpack" }
    node { name: "odd:name" op: "Unpack" })");
  CHECK(inputsOf(*module, 0) == Texts{"parts:2", "parts:0", "parts:0", "odd:name:1", "^parts"});
  CHECK(warningsOf(*module).empty());
}

TEST_CASE("a loop's back edge leaves a NextIteration") {
  const auto module = readData("tf/while_cycles.pbtxt");
  CHECK(inputsOf(*module, nodeNamed(*module, "loop/Merge")) == Texts{"loop/Enter:0", "loop/NextIteration:0"});
  const Node& back = module->node(nodeNamed(*module, "loop/NextIteration"));
  CHECK(back.opClass == OpClass::kLoopBack);
  CHECK(module->scopes()[back.origin.scope].path == "loop");
  CHECK(back.origin.line == 468);
}

TEST_CASE("the identity is what tf_op_graph compares") {
  const auto fused = readData("tf/remapper.after.pbtxt");
  CHECK(fused->node(nodeNamed(*fused, "conv1/Relu")).identity.str() == "BiasAdd + Relu, T=f32");
  CHECK(fused->node(nodeNamed(*fused, "conv1/Relu")).detail.str() == "BiasAdd + Relu");

  const auto layout = readData("tf/layout.after.pbtxt");
  const Node& transpose = layout->node(nodeNamed(*layout, "conv1/Conv2D-0-TransposeNHWCToNCHW-LayoutOptimizer"));
  CHECK(transpose.identity.str() == "NHWCToNCHW, T=f32, GPU");
  CHECK(transpose.detail.str() == "NHWCToNCHW, GPU");

  // Neither a default T nor the fused ops of other ops count.
  const auto others = readContents(R"(
    node { name: "a" op: "MaxPool" }
    node { name: "b" op: "_FusedConv3D" attr { key: "fused_ops" value { list { s: "Relu" } } } })");
  CHECK(others->node(0).identity.empty());
  CHECK(others->node(1).identity.empty());
}

TEST_CASE("adding numbers commutes, and adding strings does not") {
  const auto module = readContents(R"(
    node { name: "a" op: "Add" attr { key: "T" value { type: DT_FLOAT } } }
    node { name: "b" op: "Add" attr { key: "T" value { type: DT_STRING } } }
    node { name: "c" op: "Sub" })");
  CHECK(module->node(0).commutative);
  CHECK_FALSE(module->node(1).commutative);
  CHECK_FALSE(module->node(2).commutative);
}

TEST_CASE("functions are callees with arguments and results") {
  const auto module = readData("tf/while_function.pbtxt");
  const NodeId loop = nodeNamed(*module, "while");
  CHECK(calleesOf(*module, loop) == Texts{"body=while_body_110", "cond=while_cond_109"});
  CHECK(module->findAttribute(loop, "body") == nullptr);
  CHECK(typesOf(*module, loop) == Texts{"s32", "s32", "s32", "f32", "resource"});

  const std::string cell = "__inference_cell_141";
  const GraphId id = module->findGraph(cell).value();
  const Graph& graph = module->graph(id);
  CHECK(graph.stem == "__inference_cell");
  CHECK(countWrittenNodes(*module, id) == 10);
  REQUIRE(graph.parameters.size() == 2);
  CHECK(typesOf(*module, graph.parameters[0]) == Texts{"f32[2,4]"});
  REQUIRE(graph.roots.size() == 1);
  CHECK(inputsOf(*module, graph.roots[0]) == Texts{"Identity:0"});
  CHECK(inputsOf(*module, nodeNamed(*module, "control_ret", cell)) == Texts{"^MatMul/ReadVariableOp"});
  CHECK(inputsOf(*module, nodeNamed(*module, "Sigmoid", cell)) == Texts{"split:1"});
  CHECK(module->node(nodeNamed(*module, "while/add", "while_body_110")).origin.line == 287);

  const NodeId call = nodeNamed(*module, "while/StatefulPartitionedCall", "while_body_110");
  CHECK(module->node(call).opClass == OpClass::kCall);
  CHECK(module->findAttribute(call, "config_proto")->value.str() == R"({"allow_soft_placement":true})");
}

TEST_CASE("a named output becomes a port number where the op is known") {
  const auto module = readContents(graphWithFunction(R"(
    node_def { name: "parse" op: "ParseExampleV2"
               attr { key: "num_sparse" value { i: 2 } }
               attr { key: "sparse_types" value { list { type: [DT_INT64, DT_FLOAT] } } }
               attr { key: "Tdense" value { list { type: [DT_FLOAT, DT_FLOAT] } } } }
    node_def { name: "acme" op: "Acme" }
    node_def { name: "use" op: "IdentityN"
               input: ["parse:dense_values:1", "parse:sparse_values:0", "parse:sparse_values:2", "acme:out:1", "a"] })"));
  const NodeId use = nodeNamed(*module, "use", "f");
  CHECK(inputsOf(*module, use) == Texts{"parse:7", "parse:2", "parse:?", "acme:?", "a:0"});
  CHECK(module->inputs(use)[0].portName == "dense_values:1");
  CHECK(module->inputs(use)[3].portName == "out:1");
}

TEST_CASE("an op may name a function, and an absent function stays an attribute") {
  const auto module = readContents(R"(
    node { name: "direct" op: "f" }
    node { name: "case" op: "Case" attr { key: "branches" value { list {
      func { name: "f" attr { key: "N" value { i: 2 } } } func { name: "gone" } } } } })" +
                                   graphWithFunction(""));
  CHECK(module->node(0).opClass == OpClass::kCall);
  CHECK(calleesOf(*module, 0) == Texts{"calls=f"});
  CHECK(calleesOf(*module, 1) == Texts{"branches 0=f"});
  CHECK(attributesOf(*module, 1) == Texts{"branches 0=(N=2)", "branches 1=@gone {?}", "output_shapes=[]"});
}

TEST_CASE("local damage opens with warnings") {
  const auto module = readContents(R"(node { name: "a" }
    node { name: "a" op: "Sin" inptu: "a" }
    node { name: "b" op: "AddN" input: ["ghost:1", "a", "^ghost"] })");
  CHECK(warningsOf(*module) ==
        Texts{"line 1: node 'a' has no op", "line 2: the unknown field 'inptu' is skipped and not compared",
              "line 2: node 'a' has the name of an earlier node; inputs are taken to mean the earlier one",
              "line 3: node 'b' has the input 'ghost', which names no node"});
  CHECK(countWrittenNodes(*module, 0) == 3);
  CHECK(inputsOf(*module, 2) == Texts{"ghost:1", "a:0", "^ghost"});
  CHECK(module->inputs(2)[1].producer == 0);
  CHECK(module->node(nodeNamed(*module, "ghost")).opClass == OpClass::kDangling);
}

TEST_CASE("a graph may be empty") {
  const auto module = readContents(GENERATE("versions { producer: 27 }", "\x22\x02\x08\x1b"));
  CHECK(module->nodes().empty());
  REQUIRE(module->graph(0).attributes.size() == 1);
  CHECK(module->graph(0).attributes[0].value == "27");
  CHECK(module->graph(0).attributes[0].facet == Facet::kMetadata);
}

TEST_CASE("a syntax error in a GraphDef names its place") {
  const std::string good = "node {\n  name: 'a'\n  op: 'NoOp'\n}\n";
  CHECK(readingError(good + "node {\n\tname = 'b'\n}\n") ==
        "f:6:7: expected \":\", found \"=\"\n   name = 'b'\n        ^");
  CHECK(readingCause(good + "node {\n  name: 'b'\n") ==
        "f:6:12: the file ends inside the 'node' of line 5: it is cut short, or a closing brace is missing");
  CHECK(readingCause(good + "node {\n  name: 'b'\n  name: 'c'\n}\n").starts_with("f:7:"));
  CHECK(readingCause(good + "}\n" + good).starts_with("f:5:1: "));
}

TEST_CASE("a binary GraphDef that is cut inside a field is refused") {
  const std::string whole = contentsOf(sourcePath("tests/data/tf/constants.pb"));
  CHECK(readingCause(whole.substr(0, 100)) ==
        "f: byte 79: the file is cut short: it ends 21 bytes into the field that starts here; copy or write it again");
  // Only a cut between two of its 18 nodes, or behind the last, leaves a valid file.
  int opened = 0;
  for (std::size_t size = 0; size < whole.size(); ++size) opened += readingCause(whole.substr(0, size)) == "read";
  CHECK(opened == 18);

  std::string damaged = whole;
  damaged[81] = '\x0f';
  CHECK(readingCause(damaged) == "f: byte 81: the file is damaged: no field of NodeDef fits here");
}

TEST_CASE("nesting is limited in both encodings") {
  const std::string tooDeep = "messages are nested deeper than the limit of 1,000 levels";
  const auto text = [](const std::string& field, int depth) {
    std::string opening;
    for (int i = 0; i < depth; ++i) opening += field + " { ";
    return "node { name: 'a' op: 'NoOp' experimental_type { " + opening + std::string(depth + 2, '}');
  };
  const auto binary = [](int depth) {
    std::string type;
    for (int i = 0; i < depth; ++i) type = lengthPrefixed('\x12', type);
    return lengthPrefixed('\x0a',
                          lengthPrefixed('\x0a', "a") + lengthPrefixed('\x12', "NoOp") + lengthPrefixed('\x3a', type));
  };
  CHECK(readingCause(text("args", 990)) == "read");
  CHECK(readingCause(text("args", 100'000)).ends_with(tooDeep));
  CHECK(readingCause(text("unknown", 100'000)).ends_with(tooDeep));
  CHECK(readingCause(binary(990)) == "read");
  CHECK(readingCause(binary(2000)).ends_with(tooDeep));
}

}  // namespace
}  // namespace opdiff::test
