// Graphs inside graphs: NeuronOp, XlaCallModule and TensorFlow Federated.
#include <absl/strings/escaping.h>

#include <string>

#include "core/write/diff_text.h"
#include "tests/core/diff/diff_support.h"
#include "tests/core/read/reading.h"
#include "tests/support/catch.h"

namespace opdiff::test {
namespace {

std::string sample(const std::string& name) { return dataBytes("tf/containers/" + name); }

std::string holding(const std::string& op, const std::string& key, const std::string& bytes) {
  return R"(node { name: "owner" op: ")" + op + R"(" attr { key: ")" + key + R"(" value { s: ")" +
         absl::CEscape(bytes) + "\" } } }\n";
}

TEST_CASE("a NeuronOp's graph is its callee, bound by the names of its tensors") {
  const std::string name = "neuron_op_5c1f0e7a9b3d2468";
  const auto module = readContents(sample("neuron.after.pbtxt"));
  const NodeId owner = nodeNamed(*module, name);
  CHECK(calleesOf(*module, owner) == Texts{"graph_def=" + name});
  CHECK(typesOf(*module, owner) == Texts{"f32[1,3]"});
  CHECK(module->node(owner).detail.str() == "MatMul, BiasAdd, Relu");
  CHECK(module->findAttribute(owner, "graph_def") == nullptr);

  const Graph& inner = graphNamed(*module, name);
  CHECK(inner.embedded);
  CHECK(module->node(inner.parameters.at(0)).name == "x0/_0");
  CHECK(inputsOf(*module, inner.roots.at(0)) == Texts{"dense/Relu:0"});
  CHECK(module->node(inner.nodes.at(0)).origin.line == 325);
}

TEST_CASE("an input of a NeuronOp may feed a tensor that is no placeholder") {
  const std::string graph = sample("neuron.after.pbtxt");
  const auto module = readContents(replaced(graph, "s: \"x0/_0:0\"", "s: \"dense/Relu:0\""));
  const NodeId fed = nodeNamed(*module, "dense/Relu", "neuron_op_5c1f0e7a9b3d2468");
  CHECK(attributesOf(*module, fed) == Texts{"T=f32", "parameter 0=feeds port 0"});
}

TEST_CASE("a partitioned graph reads as nodes that moved, and nodes that stayed") {
  const std::string whole = sample("neuron.before.pbtxt");
  const std::string partitioned =
      replaced(replaced(sample("neuron.after.pbtxt"), "_5c1f0e7a9b3d2468", ""), "_5c1f0e7a9b3d2468", "");
  CHECK(diffText(*diffOf(whole, partitioned), {}) ==
        "different: 6 changed, 0 removed, 3 added, 17 same\n"
        "totals: nodes 23 → 25 (+2), fusions 0 → 1 (+1)\n"
        "  1 × MatMul + BiasAdd + Relu → NeuronOp  neuron_op\n"
        "moved into neuron_op: 5 nodes (Const 2, BiasAdd 1, MatMul 1, Relu 1)\n"
        "  control edge check/AssertGuard/Merge → dense/kernel is now check/AssertGuard/Merge → neuron_op\n"
        "stayed outside: 18 nodes (Identity 6, Switch 3, Const 2, All 1, Assert 1, IsFinite 1, …)\n"
        "ops: NeuronOp +1, Placeholder +1\n");
  CHECK(diffText(*diffOf(partitioned, whole), {}).find("moved out of neuron_op: 5 nodes") != std::string::npos);
}

TEST_CASE("an XlaCallModule's StableHLO is its callee") {
  const auto module = readContents(sample("xla_call_module.pb"));
  CHECK(calleesOf(*module, nodeNamed(*module, "XlaCallModule")) == Texts{"module=XlaCallModule/main"});
  CHECK(opsOf(*module, "XlaCallModule/main") ==
        Texts{"argument", "stablehlo.constant", "stablehlo.tanh", "stablehlo.multiply", "func.return"});
  CHECK(graphNamed(*module, "XlaCallModule/main").embedded);
  CHECK(topLevelNames(*module) == Texts{"main"});
}

TEST_CASE("the numbers of embedded values are not taken for names") {
  const auto calling = [](const std::vector<std::string>& ops) {
    std::string text = "func.func @main(%0: tensor<f32>) -> tensor<f32> {\n";
    for (std::size_t i = 0; i < ops.size(); ++i) {
      text += "%" + std::to_string(i + 1) + " = stablehlo." + ops[i] + " %" + std::to_string(i) + " : tensor<f32>\n";
    }
    return holding("XlaCallModule", "module", text + "return %" + std::to_string(ops.size()) + " : tensor<f32>\n}");
  };
  const DiffPtr diff = diffOf(calling({"sine", "tanh", "negate"}), calling({"abs", "sine", "tanh", "negate"}));
  CHECK(flagged(*diff) == Lines{"added %1", "changed %2 inputs"});
  CHECK(diff->ignored(Aspect::kNames) == 0);
}

TEST_CASE("an embedded graph that cannot be decoded is compared as bytes") {
  const auto [op, key, bytes] = GENERATE(table<std::string, std::string, std::string>(
      {{"NeuronOp", "graph_def", "\x0a\x7f"}, {"XlaCallModule", "module", "ML\xefR\x0d"}}));
  const DiffPtr diff = diffOf(holding(op, key, bytes + "a"), holding(op, key, bytes + "b"));
  CHECK(flagged(*diff) == Lines{"changed owner attr"});
  const std::string warning = warningsOf(diff->module(kAfter)).at(0);
  CHECK(warning.starts_with("the " + key + " of node 'owner': byte "));
  CHECK(warning.ends_with("; it is compared as bytes"));
}

TEST_CASE("a federated computation is a graph of its values, with a callee for each leaf") {
  const auto module = readContents(sample("federated.pb"));
  CHECK(opsOf(*module, "main") == Texts{"_Arg", "federated_broadcast", "tensorflow", "federated_map", "federated_mean",
                                        "tensorflow", "federated_apply", "_Retval"});
  CHECK(calleesOf(*module, nodeNamed(*module, "updates/0")) == Texts{"graph_def=updates/0"});
  CHECK(module->node(nodeNamed(*module, "result/0")).detail.str() == "Minimum, Maximum");
  CHECK(typesOf(*module, nodeNamed(*module, "updates")) == Texts{"{f32[3]}@clients"});
}

TEST_CASE("the leaves of two federated computations are matched by their place") {
  const DiffPtr diff = diffOf(sample("federated.pbtxt.xz"), sample("federated.pb"));
  for (const std::string leaf : {"updates/0", "result/0"}) {
    const GraphId partner = diff->graphPartner(kBefore, diff->module(kBefore).findGraph(leaf).value_or(0));
    CHECK(diff->module(kAfter).graph(partner).name.str() == leaf);
  }
  CHECK(diff->changesIn(kBefore, diff->module(kBefore).entry()) == 0);
}

}  // namespace
}  // namespace opdiff::test
