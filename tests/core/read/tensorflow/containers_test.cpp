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

TEST_CASE("a MetaGraph with two graphs does not pass for its last") {
  const std::string graph = "  graph_def { node { name: 'a' op: 'NoOp' } }\n";
  CHECK(readingCause("meta_graphs {\n" + graph + graph + "}\n") ==
        "f:3:3: this field is given twice, as when files are joined; write the file again");
}

TEST_CASE("a container's nodes and faults are at their places in the file") {
  const std::string text =
      "saved_model_schema_version: 1\nmeta_graphs {\n  graph_def {\n    node { name: 'a' op: 'NoOp' }\n  }\n"
      "  object_graph_def { nodes { children { node_id: 0 } } }\n}\n";
  CHECK(readContents(text)->node(0).origin.line == 4);
  CHECK(readingCause(replaced(text, "node_id: 0", "node_id: zero")) == "f:6:50: expected integer, got: zero");
  CHECK(readingCause(replaced(text, "op:", "op =")) == R"(f:4:25: expected ":", found "=")");
}

TEST_CASE("an asset in a collection is read spelled out or in quotes") {
  const std::string any =
      GENERATE("[type.googleapis.com/tensorflow.AssetFileDef] { tensor_info { name: 'a:0' } filename: 'v' }",
               R"(type_url: 'type.googleapis.com/tensorflow.AssetFileDef' value: '\n\005\n\003a:0\022\001v')");
  const std::string graph = "graph_def { node { name: 'a' op: 'Placeholder' } } ";
  CHECK(outlineOf(*readContents(graph + "collection_def { key: 'saved_model_assets' value { any_list { value { " + any +
                                " } } } }")) ==
        outlineOf(*readContents(graph + "asset_file_def { tensor_info { name: 'a:0' } filename: 'v' }")));
  CHECK(outlineOf(*readContents(graph + "asset_file_def { tensor_info { name: 'a:0' } filename: 'v' }")) !=
        outlineOf(*readContents(graph)));
}

TEST_CASE("objects from a newer TensorFlow are read, and their enumerators compared") {
  const auto model = [](const std::string& spec) {
    return R"(graph_def { library { function { signature { name: "f" } } } } object_graph_def {
      nodes { children { node_id: 1 local_name: "run" } serialized_user_proto { [a.com/b.C] { d: 1 } } }
      nodes { function { concrete_functions: "f" } }
      concrete_functions { key: "f" value { canonicalized_input_signature { type_spec_value { type_spec_class: )" +
           spec + " } } } } }";
  };
  CHECK(diffOf(model("NOVEL_SPEC"), model("NOVEL_SPEC"))->verdict() == Verdict::kIdentical);
  CHECK(diffOf(model("NOVEL_SPEC"), model("OTHER_SPEC"))->verdict() == Verdict::kDifferent);
}

TEST_CASE("a federated computation keeps its literals and lines, and its nesting is limited") {
  const auto nested = [](int depth, const std::string& list) {
    std::string text = "type { tensor { dtype: DT_INT16 } }\n";
    for (int i = 0; i < depth; ++i) text += "selection { source {\n";
    return text + "literal { value { dtype: DT_INT16 shape { dim: 2 } " + list + " } }" + std::string(2 * depth, '}');
  };
  const auto module = readContents(nested(2, "int16_list { value: [-1, 300] }"));
  CHECK(attributesOf(*module, 0) == Texts{"value=s16[2] {-1, 300}"});
  CHECK(module->node(0).origin.line == 3);
  CHECK(readingCause(nested(999, "")) == "read");
  CHECK(readingCause(nested(1000, "")).ends_with("the computation is nested deeper than the limit of 1,000 levels"));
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
