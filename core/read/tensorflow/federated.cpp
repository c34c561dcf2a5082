// Turns the expression tree of a TensorFlow Federated computation into a graph of the values that flow through it.
// Blocks and references only name values, so they become edges. A lambda inside the expression is a region, and is
// handed the outer values that it uses as inputs. The walk recurses only as deep as the messages nest.
#include <absl/container/flat_hash_map.h>
#include <absl/strings/str_format.h>
#include <absl/strings/str_join.h>

#include <algorithm>
#include <array>
#include <deque>
#include <string>
#include <utility>
#include <vector>

#include "core/base/status.h"
#include "core/base/text.h"
#include "core/read/tensorflow/federated_values.h"
#include "core/read/tensorflow/formats.h"
#include "core/read/tensorflow/graph_def_reader.h"
#include "core/read/tensorflow/value_text.h"

namespace opdiff::tf {
namespace {

// The fields of a Computation.
constexpr Field kType{"type", 1};
constexpr Field kTensorFlow{"tensorflow", 2};
constexpr Field kIntrinsic{"intrinsic", 3};
constexpr Field kLambda{"lambda", 4};
constexpr Field kBlock{"block", 5};
constexpr Field kReference{"reference", 6};
constexpr Field kCall{"call", 7};
constexpr Field kStruct{"struct", 8};
constexpr Field kSelection{"selection", 9};
constexpr Field kData{"data", 10};
constexpr Field kPlacement{"placement", 11};
constexpr Field kXla{"xla", 12};
constexpr Field kLiteral{"literal", 14};
constexpr std::array kKinds{kTensorFlow, kIntrinsic, kLambda, kBlock,     kReference, kCall,
                            kStruct,     kSelection, kData,   kPlacement, kXla,       kLiteral};
// Several messages have these.
constexpr Field kName{"name", 1};
constexpr Field kUri{"uri", 1};
constexpr Field kElement{"element", 1};
constexpr Field kValue{"value", 2};

// Where an expression stands in the tree.
struct Place {
  // For people, from the nearest local's name: "updates/0".
  std::string name;
  // By position alone, so it survives the renaming of locals: "1.0".
  std::string path;
  int depth = 0;

  Place below(const std::string& step) const { return {name + '/' + step, path + '.' + step, depth + 1}; }
};

// In a text file, an Any may be spelled out as `[type.googleapis.com/package.Message] { ... }`.
std::optional<std::string_view> spelledOut(std::string_view any) {
  const std::size_t start = any.find_first_not_of(" \t\r\n");
  const std::size_t opening = any.find_first_of("{<");
  const std::size_t closing = any.find_last_of("}>");
  if (opening == std::string_view::npos || closing == std::string_view::npos || closing < opening ||
      any[start] != '[') {
    return std::nullopt;
  }
  return any.substr(opening + 1, closing - opening - 1);
}

// The tensors' names in a binding, from left to right.
void appendTensors(const RawMessage& binding, int depth, std::vector<std::string>& tensors) {
  if (!checkNesting(binding, depth)) return;
  for (const RawMessage& element : binding.child({"struct", 1}).children(kElement)) {
    appendTensors(element, depth + 1, tensors);
  }
  const RawMessage sequence = binding.child({"sequence", 3});
  std::string name = binding.child({"tensor", 2}).string({"tensor_name", 1}) +
                     sequence.string({"variant_tensor_name", 2}) + sequence.string({"graph_def_tensor_name", 3});
  if (!name.empty()) tensors.push_back(std::move(name));
}

// Which of an XLA computation's tensors a binding takes: "<1,0>".
std::string indicesText(const RawMessage& binding, int depth) {
  if (!checkNesting(binding, depth)) return {};
  if (constexpr Field kTensor{"tensor", 2}; binding.has(kTensor)) {
    return std::to_string(binding.child(kTensor).integer({"index", 1}));
  }
  std::vector<std::string> members;
  for (const RawMessage& element : binding.child({"struct", 1}).children(kElement)) {
    members.push_back(indicesText(element, depth + 1));
  }
  return members.empty() ? "" : '<' + absl::StrJoin(members, ",") + '>';
}

class FederatedReader {
 public:
  FederatedReader(const Source& source, Encoding encoding)
      : file_(source, encoding), draft_(formatName("tff", encoding)), graphDefs_(source, encoding, draft_) {}

  absl::StatusOr<Module> run() && {
    const RawMessage root(file_, file_.source().bytes);
    const auto hasKind = [&root](Field kind) { return root.has(kind); };
    if (std::ranges::none_of(kKinds, hasKind)) {
      file_.fail(root.body(), "this computation has a type but no expression; it may be cut short");
    }
    addBody(root, draft_.nextTopLevel(), {.name = "result"});
    OPDIFF_RETURN_IF_ERROR(file_.status());
    return std::move(builder()).finish();
  }

 private:
  // A graph that is being filled.
  struct Body {
    GraphId graph = kNone;
    UniqueNames nodeNames;
    int parameterCount = 0;
    // Nodes of the graph around it, in the order of the parameters that stand for them.
    std::vector<NodeId> captured;
    absl::flat_hash_map<NodeId, NodeId> standIns;
  };

  ModuleBuilder& builder() { return draft_.builder; }

  NodeId addNode(Body& body, std::string_view name, std::string_view op, OpClass opClass = OpClass::kCompute) {
    file_.fail(checkNodeCount(file_.source(), builder().nodeCount() + 1));
    Node node{.name = builder().intern(body.nodeNames.take(name)),
              .op = builder().intern(op),
              .graph = body.graph,
              .opClass = opClass};
    node.synthetic = opClass == OpClass::kParameter || opClass == OpClass::kResult || opClass == OpClass::kDangling;
    if (opClass == OpClass::kParameter) node.position = body.parameterCount++;
    return builder().addNode(node);
  }

  NodeId addNode(const RawMessage& computation, const Place& place, std::string_view op,
                 OpClass opClass = OpClass::kCompute) {
    const NodeId id = addNode(bodies_.back(), place.name, op, opClass);
    builder().addType(id, federatedType(computation.child(kType), builder()));
    if (file_.isText()) builder().node(id).origin.line = lines_.lineAt(file_.source().offsetOf(computation.body()));
    return id;
  }

  void addAttribute(NodeId node, std::string_view key, std::string_view value, Facet facet = Facet::kMeaning) {
    if (!value.empty()) builder().addAttribute(node, {builder().intern(key), builder().intern(value), facet});
  }

  void addInputs(NodeId node, const std::vector<NodeId>& inputs) {
    for (const NodeId input : inputs) builder().addInput(node, input);
  }

  Graph graphAt(const Place& place, GraphKind kind) {
    Graph graph = draft_.namedGraph(place.name, kind, kind == GraphKind::kFunction);
    graph.stem = builder().intern("computation" + place.path);
    return graph;
  }

  // Adds a graph for a lambda, or for an expression without a parameter.
  Body addBody(const RawMessage& computation, Graph graph, const Place& place) {
    Body& body = bodies_.emplace_back(Body{builder().addGraph(std::move(graph))});
    const RawMessage lambda = computation.child(kLambda);
    const std::string parameterName = lambda.string({"parameter_name", 1});
    if (!parameterName.empty()) {
      const NodeId parameter = addNode(body, parameterName, "_Arg", OpClass::kParameter);
      const RawMessage type = computation.child(kType).child({"function", 1}).child({"parameter", 1});
      builder().addType(parameter, federatedType(type, builder()));
      bound_[parameterName].push_back(parameter);
    }
    const NodeId value = add(computation.has(kLambda) ? lambda.child({"result", 2}) : computation,
                             {"result", place.path + ".result", place.depth + 1});
    if (!parameterName.empty()) bound_[parameterName].pop_back();

    const NodeId result = addNode(body, "return", "_Retval", OpClass::kResult);
    builder().node(result).position = 0;
    builder().addInput(result, value);
    builder().graph(body.graph).roots.push_back(result);
    Body finished = std::move(body);
    bodies_.pop_back();
    return finished;
  }

  // Returns the node that has the expression's value, in the innermost graph.
  NodeId add(const RawMessage& computation, const Place& place) {
    if (!checkNesting(computation, place.depth)) return addNode(bodies_.back(), place.name, "(missing)");
    if (computation.has(kReference)) return resolve(computation.child(kReference).string(kName));
    if (computation.has(kBlock)) return addBlock(computation.child(kBlock), place);
    if (computation.has(kCall)) return addCall(computation, place);
    if (computation.has(kStruct)) return addStruct(computation, place);
    if (computation.has(kSelection)) return addSelection(computation, place);
    if (computation.has(kLambda)) return addLambda(computation, place);
    if (computation.has(kTensorFlow)) return addTensorFlow(computation, place);
    return addAtom(computation, place);
  }

  NodeId resolve(const std::string& name) {
    const std::vector<NodeId>& meanings = bound_[name];
    if (meanings.empty()) {
      builder().warn("the reference '" + name + "' names no parameter or local");
      const NodeId missing = addNode(bodies_.back(), name, "(missing)", OpClass::kDangling);
      addAttribute(missing, "name", stringText(name));
      return missing;
    }
    NodeId node = meanings.back();
    // Every lambda between the value and this use hands it inwards.
    auto body = std::ranges::find(bodies_, builder().node(node).graph, &Body::graph);
    for (++body; body != bodies_.end(); ++body) {
      const auto [standIn, isNew] = body->standIns.try_emplace(node);
      if (isNew) {
        body->captured.push_back(node);
        standIn->second = addNode(*body, name, "_Arg", OpClass::kParameter);
      }
      node = standIn->second;
    }
    return node;
  }

  NodeId addBlock(const RawMessage& block, const Place& place) {
    std::vector<std::string> names;
    for (const RawMessage& local : block.children({"local", 1})) {
      Place own = place.below(std::to_string(names.size()));
      own.name = names.emplace_back(local.string(kName));
      const NodeId value = add(local.child(kValue), own);
      bound_[own.name].push_back(value);
    }
    const NodeId result = add(block.child({"result", 2}), {place.name, place.path + ".result", place.depth + 1});
    for (const std::string& name : names) bound_[name].pop_back();
    return result;
  }

  // Appends the members' nodes, and returns the structure's form: "<model=_,_>".
  std::string addMembers(const RawMessage& structure, const Place& place, std::vector<NodeId>& members) {
    std::vector<std::string> form;
    for (const RawMessage& element : structure.children(kElement)) {
      members.push_back(add(element.child(kValue), place.below(std::to_string(form.size()))));
      const std::string name = element.string(kName);
      form.push_back(name.empty() ? "_" : name + "=_");
    }
    return '<' + absl::StrJoin(form, ",") + '>';
  }

  NodeId addStruct(const RawMessage& computation, const Place& place) {
    std::vector<NodeId> members;
    const std::string form = addMembers(computation.child(kStruct), place, members);
    const NodeId node = addNode(computation, place, "struct", OpClass::kTuple);
    addAttribute(node, "form", form);
    addInputs(node, members);
    return node;
  }

  // A call of an intrinsic is one node with that op, and the members of a written-out argument are its inputs.
  NodeId addCall(const RawMessage& computation, const Place& place) {
    constexpr Field kArgument{"argument", 2};
    const RawMessage call = computation.child(kCall);
    const RawMessage function = call.child({"function", 1});
    const RawMessage argument = call.child(kArgument);
    std::vector<NodeId> inputs;
    std::string form;
    if (!function.has(kIntrinsic)) inputs.push_back(add(function, place.below("function")));
    if (argument.has(kStruct)) {
      form = addMembers(argument.child(kStruct), place, inputs);
    } else if (call.has(kArgument)) {
      inputs.push_back(add(argument, place.below("argument")));
    }
    const NodeId node =
        addNode(computation, place, function.has(kIntrinsic) ? function.child(kIntrinsic).string(kUri) : "call");
    addAttribute(node, "argument", form);
    addInputs(node, inputs);
    return node;
  }

  NodeId addSelection(const RawMessage& computation, const Place& place) {
    const RawMessage selection = computation.child(kSelection);
    const NodeId source = add(selection.child({"source", 1}), place.below("source"));
    const NodeId node = addNode(computation, place, "selection", OpClass::kElement);
    const auto index = static_cast<std::int32_t>(selection.integer({"index", 3}));
    builder().node(node).position = index;
    addAttribute(node, "index", std::to_string(index), Facet::kPosition);
    builder().addInput(node, source);
    return node;
  }

  NodeId addLambda(const RawMessage& computation, const Place& place) {
    const Body body = addBody(computation, graphAt(place, GraphKind::kRegion), place);
    const NodeId node = addNode(computation, place, "lambda");
    builder().addCallee(node, {builder().intern("body"), body.graph});
    addInputs(node, body.captured);
    return node;
  }

  NodeId addTensorFlow(const RawMessage& computation, const Place& place) {
    const RawMessage leaf = computation.child(kTensorFlow);
    Boundary boundary;
    appendTensors(leaf.child({"parameter", 2}), place.depth, boundary.parameters);
    appendTensors(leaf.child({"result", 3}), place.depth, boundary.results);
    const NodeId node = addNode(computation, place, "tensorflow");
    addAttribute(node, "initialize_op", leaf.string({"initialize_op", 4}));
    addAttribute(node, "session_token_tensor_name", leaf.string({"session_token_tensor_name", 6}));
    if (!file_.status().ok()) return node;

    const absl::StatusOr<GraphId> graph = addGraphDef(leaf.bodyOf({"graph_def", 1}), place, boundary);
    file_.fail(graph.status());
    if (!graph.ok()) return node;
    builder().addCallee(node, {builder().intern("graph_def"), *graph});
    builder().node(node).detail = builder().intern(draft_.mainOps(*graph));
    return node;
  }

  absl::StatusOr<GraphId> addGraphDef(std::string_view any, const Place& place, const Boundary& boundary) {
    Graph graph = graphAt(place, GraphKind::kFunction);
    const std::optional<std::string_view> part =
        file_.isText() ? spelledOut(any) : RawMessage(file_, any).bodyOf(kValue);
    if (part) return graphDefs_.add(*part, std::move(graph), {}, boundary);

    const std::string bytes = RawMessage(file_, any).string(kValue);
    const Source packed{
        absl::StrFormat("%s:%d: the packed GraphDef", file_.source().name, lines_.lineAt(file_.source().offsetOf(any))),
        bytes, file_.source().stop};
    return GraphDefReader(packed, Encoding::kBinary, draft_).add(bytes, std::move(graph), {}, boundary);
  }

  // The content of an Any that is not decoded.
  std::string opaqueText(std::string_view any) {
    const std::optional<std::string_view> text = file_.isText() ? spelledOut(any) : std::nullopt;
    const std::string bytes = text ? std::string(*text) : RawMessage(file_, any).string(kValue);
    return bytes.empty() ? "" : stringText(bytes);
  }

  // An expression without parts.
  NodeId addAtom(const RawMessage& computation, const Place& place) {
    if (computation.has(kLiteral)) {
      const NodeId node = addNode(computation, place, "literal", OpClass::kConstant);
      const ConstantText text = literalText(computation.child(kLiteral).child({"value", 1}));
      builder().addAttribute(node, {.key = builder().intern("value"),
                                    .value = builder().intern(text.value),
                                    .facet = Facet::kConstant,
                                    .tensor = builder().addTensor(text.tensor)});
      builder().node(node).detail = builder().intern(text.preview);
      return node;
    }
    if (computation.has(kXla)) {
      const NodeId node = addNode(computation, place, kXla.name);
      const RawMessage leaf = computation.child(kXla);
      addAttribute(node, "hlo_module", opaqueText(leaf.bodyOf({"hlo_module", 1})));
      addAttribute(node, "parameter", indicesText(leaf.child({"parameter", 2}), place.depth));
      addAttribute(node, "result", indicesText(leaf.child({"result", 3}), place.depth));
      return node;
    }
    for (const Field kind : {kIntrinsic, kPlacement, kData}) {
      if (!computation.has(kind)) continue;
      const NodeId node = addNode(computation, place, kind.name);
      const RawMessage atom = computation.child(kind);
      addAttribute(node, "uri", atom.string(kUri));
      addAttribute(node, "content", opaqueText(atom.bodyOf({"content", 3})));
      builder().node(node).detail = builder().intern(atom.string(kUri));
      return node;
    }
    builder().warn("the expression '" + place.name + "' is of an unknown kind; it is compared as bytes");
    const NodeId node = addNode(computation, place, "unknown");
    addAttribute(node, "content", stringText(computation.body()));
    return node;
  }

  RawFile file_;
  LineCounter lines_{file_.source().bytes};
  ModuleDraft draft_;
  GraphDefReader graphDefs_;
  // From the outermost inwards.
  std::deque<Body> bodies_;
  // What each name means, the innermost meaning last.
  absl::flat_hash_map<std::string, std::vector<NodeId>> bound_;
};

}  // namespace

absl::StatusOr<Module> readFederated(const Source& source, Encoding encoding) {
  return FederatedReader(source, encoding).run();
}

}  // namespace opdiff::tf
