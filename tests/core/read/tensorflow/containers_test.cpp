// The files that hold GraphDefs. They were written by TensorFlow 2.19.
#include <string>

#include "tests/core/diff/diff_support.h"
#include "tests/core/read/reading.h"
#include "tests/support/catch.h"

namespace opdiff::test {
namespace {

std::string container(const std::string& name) { return dataBytes("tf/containers/" + name); }

TEST_CASE("each TensorFlow container is told by its content and opens on the model") {
  const auto [file, format, entry, nodes] = GENERATE(table<std::string, std::string, std::string, std::size_t>({
      {"model.meta.xz", "metagraph-binary", "main", 117},
      {"model.meta.pbtxt.xz", "metagraph-text", "main", 117},
      {"saved_model_v1.pb.xz", "savedmodel-binary", "main", 117},
      {"saved_model.pb.xz", "savedmodel-binary", "__inference___call___213", 6},
      {"run_metadata.pb", "runmetadata-binary", "main", 7},
      {"run_metadata.pbtxt.xz", "runmetadata-text", "main", 7},
      {"events.xz", "events", "main", 8},
      {"trace.events.xz", "events", "main (recurrent, function 1 before optimisation)", 9},
      {"function.pbtxt", "function-text", "__inference___call___159", 6},
      {"library.pbtxt.xz", "functionlibrary-text", "while_body_110", 10},
      {"graphdef.json.xz", "graphdef-json", "main", 117},
      {"federated.pb", "tff-binary", "main", 6},
      {"federated.pbtxt.xz", "tff-text", "main", 6},
  }));
  CAPTURE(file);
  const auto module = readContents(container(file));
  CHECK(module->format() == format);
  CHECK(module->graph(module->entry()).name.str() == entry);
  CHECK(countWrittenNodes(*module, module->entry()) == nodes);
  CHECK(warningsOf(*module).empty());
}

TEST_CASE("a container's graph is the bare GraphDef") {
  const std::string file = GENERATE("model.meta.xz", "model.meta.pbtxt.xz", "graphdef.json.xz");
  CAPTURE(file);
  const DiffPtr diff = diffOf(dataBytes("tf/graphdef.pb"), container(file));
  CHECK(diff->verdict() != Verdict::kDifferent);
  CHECK(diff->summary().same == 117);
}

TEST_CASE("a container that is cut short is refused") {
  const std::string file = GENERATE("model.meta.xz", "model.meta.pbtxt.xz", "saved_model.pb.xz", "run_metadata.pb",
                                    "graphdef.json.xz", "federated.pb", "federated.pbtxt.xz");
  const std::string bytes = container(file);
  const std::string cause = readingCause(bytes.substr(0, bytes.size() * 2 / 3));
  CAPTURE(file, cause);
  CHECK(cause.find("cut short") != std::string::npos);
}

TEST_CASE("a MetaGraph's own op list describes ops that the table lacks") {
  const auto module = readContents(R"(
    meta_info_def { stripped_op_list { op {
      name: "Acme" output_arg { name: "y" type: DT_INT64 }
      attr { name: "level" type: "int" default_value { i: 3 } }
    } } }
    graph_def { node { name: "a" op: "Acme" } })");
  CHECK(outlineOf(*module) == Texts{"a Acme s64 level=3 roles=(none) serves=(none)"});
}

TEST_CASE("an event file keeps the graphs before its damage") {
  const std::string bytes = container("events.xz");
  CHECK(warningsOf(*readContents(bytes + bytes.substr(0, 20))) ==
        Texts{"byte " + std::to_string(bytes.size()) +
              ": the file ends inside this event: it is cut short, or still being written"});
  CHECK(topLevelNames(*readContents(bytes + bytes)) == Texts{"main"});
  std::string damaged = bytes;
  damaged[bytes.size() / 2] ^= 1;
  CHECK(
      readingCause(damaged).ends_with("this event fails its checksum and is skipped; the intact events hold no graph"));
}

TEST_CASE("a TensorFlow.js model has unknown weights, and may write bytes as numbers") {
  const auto module = readContents(R"({"format": "graph-model", "modelTopology": {"node": [
    {"name": "w", "op": "Const", "attr": {"dtype": {"type": "DT_FLOAT"},
      "value": {"tensor": {"dtype": "DT_FLOAT", "tensorShape": {"dim": [{"size": 2.0}]}}}}},
    {"name": "a", "op": "Acme", "input": ["w"], "attr": {"x": {"s": "U0FNRQ=="}, "y": {"s": [79, 75]}}}
  ]}, "weightsManifest": []})");
  CHECK(module->format() == "tfjs");
  CHECK(outlineOf(*module) == Texts{"w Const f32[2] dtype=f32 manifest=(none) roles=(none) serves=(none) value={...}",
                                    R"(a Acme w:0 roles=(none) serves=(none) x="SAME" y="OK")"});
  CHECK_FALSE(module->findAttribute(0, "value")->isKnown());
  CHECK(module->node(1).origin.line == 4);
  CHECK(warningsOf(*module).empty());
}

TEST_CASE("a fault in JSON is reported at its place") {
  CHECK(readingCause("{\"node\": [\n{\"op\": \"A\", \"input\": {}}]}") ==
        "f:2:22: 'input' holds a list of string, not an object");
  CHECK(readingCause(R"({"node": [{"op": "A"}],})").starts_with("f:1:24: this is not valid JSON: unexpected '}'"));
  CHECK(readingCause(R"({"modelTopology": {"class_name": "Sequential"}})")
            .starts_with("f: this TensorFlow.js model has no GraphDef"));
}

TEST_CASE("a function that is called by its name is the same under another counter") {
  const auto graph = [](const std::string& name) {
    return tfNode("x", "Placeholder") + tfNode("y", name, {"x"}) + R"(library { function { signature { name: ")" +
           name +
           R"(" input_arg { name: "a" type: DT_FLOAT } output_arg { name: "r" type: DT_FLOAT } }
           node_def { name: "n" op: "Neg" input: "a" } ret { key: "r" value: "n:y:0" } } })";
  };
  CHECK(diffOf(graph("__inference_cell_141"), graph("__inference_cell_333"))->verdict() == Verdict::kEquivalent);
  CHECK(flagged(*diffOf(graph("cell_141"), replaced(graph("cell_333"), "Neg", "Tanh"))) == Lines{"changed n op"});
}

}  // namespace
}  // namespace opdiff::test
