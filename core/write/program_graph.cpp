#include "core/write/program_graph.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_format.h>
#include <absl/strings/str_replace.h>
#include <google/protobuf/text_format.h>
#include <google/protobuf/util/json_util.h>

#include <algorithm>
#include <vector>

#include "core/base/text.h"
#include "core/write/program_graph.pb.h"

namespace opdiff {
namespace {

constexpr int kExternal = 0;

// XLA's name for the element type, then the dimensions: "F32 2x3", "F32", "TUPLE".
std::string shapeText(const Type& type) {
  if (type.isTuple) return "TUPLE";
  if (type.element.empty()) return "PRIMITIVE_TYPE_INVALID";
  if (type.element == "opaque") return "OPAQUE_TYPE";
  if (type.element.view().starts_with("b(")) return "BUFFER";
  const std::string sizes =
      absl::StrReplaceAll(toAbsl(type.dimensions.view()), {{"[", ""}, {"]", ""}, {"<=", ""}, {",", "x"}});
  return absl::AsciiStrToUpper(toAbsl(type.element.view())) + (sizes.empty() ? "" : " ") + sizes;
}

std::string_view instructionText(const Node& node) {
  if (node.opClass == OpClass::kParameter) return "<param>";
  return node.opClass == OpClass::kConstant ? node.name.view() : node.op.view();
}

class ProgramGraphBuilder {
 public:
  explicit ProgramGraphBuilder(const Module& module)
      : module_(module), instructions_(module.nodes().size()), functions_(module.graphs().size()) {}

  programl::ProgramGraph run() && {
    const std::vector<Attribute>& header = module_.graph(module_.entry()).attributes;
    const auto name = std::ranges::find_if(header, [](const Attribute& entry) { return entry.key == "module_name"; });
    graph_.add_module()->set_name(name == header.end() ? "" : printable(name->value.view()));
    addNode(programl::Node::INSTRUCTION, "[external]");
    // All nodes come first, since text may use an instruction or a computation before it defines it.
    for (GraphId id = 0; id < functions_.size(); ++id) addFunction(id);
    for (const Graph& graph : module_.graphs()) {
      for (const NodeId id : graph.nodes) addEdgesOf(id);
    }
    for (GraphId id = 0; id < functions_.size(); ++id) {
      if (module_.graph(id).kind == GraphKind::kTopLevel) addCall(kExternal, id);
    }
    return std::move(graph_);
  }

 private:
  struct Ends {
    int entry = 0;
    int last = 0;
  };

  // An instruction's result follows it, and a constant's value follows that.
  int resultOf(NodeId id) const { return instructions_[id] + 1; }
  int valueOf(NodeId id) const { return instructions_[id] + 2; }

  int addNode(programl::Node::Type type, std::string_view text, GraphId function = 0) {
    programl::Node& node = *graph_.add_node();
    node.set_type(type);
    node.set_text(printable(text));
    node.set_function(static_cast<int>(function));
    return graph_.node_size() - 1;
  }

  void addEdge(programl::Edge::Flow flow, int source, int target, int position = 0) {
    programl::Edge& edge = *graph_.add_edge();
    edge.set_flow(flow);
    edge.set_position(position);
    edge.set_source(source);
    edge.set_target(target);
  }

  void addFunction(GraphId function) {
    graph_.add_function()->set_name(printable(module_.graph(function).name.view()));
    Ends& ends = functions_[function];
    ends.entry = ends.last = addNode(programl::Node::INSTRUCTION, "<entry>", function);
    for (const NodeId id : module_.graph(function).nodes) {
      const Node& node = module_.node(id);
      const std::string shape = shapeText(*module_.types(id).front());
      ends.last = instructions_[id] = addNode(programl::Node::INSTRUCTION, instructionText(node), function);
      addNode(programl::Node::VARIABLE, shape, function);
      if (node.opClass == OpClass::kConstant) addNode(programl::Node::CONSTANT, shape);
    }
  }

  void addEdgesOf(NodeId id) {
    const Node& node = module_.node(id);
    const int user = instructions_[id];
    addEdge(programl::Edge::DATA, user, resultOf(id));
    if (node.opClass == OpClass::kParameter) addEdge(programl::Edge::CONTROL, functions_[node.graph].entry, user);
    if (node.opClass == OpClass::kConstant) addEdge(programl::Edge::DATA, valueOf(id), user);
    for (const Edge& input : module_.dataInputs(id)) {
      addEdge(programl::Edge::DATA, resultOf(input.producer), user, input.slot);
      addEdge(programl::Edge::CONTROL, instructions_[input.producer], user, input.slot);
    }
    for (const Edge& input : module_.controlInputs(id)) {
      addEdge(programl::Edge::CONTROL, instructions_[input.producer], user);
    }
    for (const Callee& callee : module_.callees(id)) addCall(user, callee.graph);
  }

  void addCall(int caller, GraphId callee) {
    addEdge(programl::Edge::CALL, caller, functions_[callee].entry);
    addEdge(programl::Edge::CALL, functions_[callee].last, caller);
  }

  const Module& module_;
  std::vector<int> instructions_;
  std::vector<Ends> functions_;
  programl::ProgramGraph graph_;
};

bool encode(const programl::ProgramGraph& graph, ProtoEncoding encoding, std::string& out) {
  if (encoding == ProtoEncoding::kBinary) return graph.SerializeToString(&out);
  if (encoding == ProtoEncoding::kText) return google::protobuf::TextFormat::PrintToString(graph, &out);
  if (!google::protobuf::util::MessageToJsonString(graph, &out).ok()) return false;
  out += '\n';
  return true;
}

}  // namespace

absl::StatusOr<std::string> programGraph(const Module& module, ProtoEncoding encoding) {
  const auto missing = std::ranges::find(module.nodes(), OpClass::kDangling, &Node::opClass);
  if (missing != module.nodes().end()) {
    return absl::InvalidArgumentError(absl::StrFormat("'%s' uses '%s', which it does not define",
                                                      printable(module.graph(missing->graph).name.view()),
                                                      printable(missing->name.view())));
  }
  std::string out;
  if (encode(ProgramGraphBuilder(module).run(), encoding, out)) return out;
  return absl::ResourceExhaustedError("the graph is larger than protobuf's limit of 2 GiB");
}

}  // namespace opdiff
