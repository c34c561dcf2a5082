// One file's graphs, in one model for every format. A Module is immutable; ModuleBuilder makes it.
//
// Nodes, graphs and edges are indices, valid module-wide. Whatever differs by format is data that the reader attaches
// (Family, OpClass, Facet), so no later stage asks where a graph came from. Edges can form cycles and calls can be
// recursive: walk them with a work list, never by recursion.
#pragma once

#include <absl/container/flat_hash_map.h>

#include <cstdint>
#include <limits>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "core/base/grouped.h"
#include "core/graph/frame_tree.h"
#include "core/graph/gap.h"
#include "core/graph/scope_tree.h"
#include "core/graph/semantics.h"
#include "core/graph/symbol.h"
#include "core/graph/type.h"

namespace opdiff {

struct CostRules;
struct QuantisationRules;
struct Tensor;

using NodeId = std::uint32_t;
using GraphId = std::uint32_t;
using EdgeId = std::uint32_t;
using TensorId = std::uint32_t;

// No node, graph, edge or tensor.
inline constexpr std::uint32_t kNone = std::numeric_limits<std::uint32_t>::max();

// What an attribute is about, which decides whether it is noise and which option ignores it.
enum class Facet : std::uint8_t {
  kMeaning,
  kMetadata,  // locations, debug data and bookkeeping
  kPosition,  // a parameter's number or a tuple element's index
  // A number that only says which nodes belong together, as a channel's does.
  kIdentifier,
  kLayout,
  kSharding,
  kDevice,  // which devices a whole program runs on
  kSchedule,
  kConstant,
  kBackendConfig,
  kDonation,  // which input buffers the results may reuse
  // The name that the program itself gave to an entry's argument or result. Compared where both sides record one.
  kInterface,
};

struct Attribute {
  Symbol key;
  // One canonical text per family, whatever the encoding. A large constant is a preview, its size and its hash.
  Symbol value;
  Facet facet = Facet::kMeaning;
  // The value is JSON with sorted keys, which can be compared member by member.
  bool isJson : 1 = false;
  // The value is the op's default, whether or not the file writes it. If it is also withheld, the file leaves it out,
  // and which default that means depends on the version that loads the file. Two such attributes are equal, as one
  // version loads both; against any other, it is withheld.
  bool isDefault : 1 = false;
  // It only spells out its owner's law or binding: a transpose's permutation, or a list with an item for each slot.
  bool isSpelling : 1 = false;
  // It describes a call or its callee, and nothing is lost with it if the call is inlined: a fusion's kind.
  bool goesWithCall : 1 = false;
  // Unless it is kGiven, `value` only shows people what is known of it. Module::parts tells that to code.
  GapId gap = GapId::kGiven;
  // The elements of a weight or a large constant.
  TensorId tensor = kNone;

  bool isKnown() const { return gap == GapId::kGiven; }
  // An edit could hide in it.
  bool isWithheld() const { return gap >= GapId::kFirstWithheld; }
};

// A compound value or one of its members, so that what is known of a partly withheld value can be compared. A value is
// listed before its members: "[1, ?]" is the list, the 1 and the withheld member.
struct AttributePart {
  enum class Known : std::uint8_t { kWholly, kPartly, kNot };

  Known known = Known::kNot;
  // How many parts it spans, itself included.
  std::uint32_t extent = 1;
  // Of its text, if it is wholly known.
  Hash whole = 0;
  // Of all that it has besides its members: its kind, their number and their keys. 0 if it is not compound.
  Hash frame = 0;
};

// The key of an attribute for a node whose value has a name of its own, which outlasts the node's: a fused op may keep
// the name of its first part, but gives the value of its last. Nodes are paired by it before they are by their names.
inline constexpr std::string_view kValueName = "value name";

// What later stages need to know about an op.
enum class OpClass : std::uint8_t {
  kCompute,
  kParameter,  // a value from outside: an argument, a placeholder, a variable
  kConstant,
  kResult,    // a function's synthetic result
  kDangling,  // stands for an input that names no node
  kTuple,
  kElement,  // takes one member out of a tuple
  kAdapter,  // passes one value on, at most reshaped: a broadcast, a reshape, a read, an identity
  kCopy,
  kCollective,
  kFusion,
  kCall,      // hands its inputs to its callee's parameters by position and returns the callee's results
  kLoopBack,  // its outgoing edges close a loop
};

// What a node does to state that no edge shows. Only in a graph whose order then counts, as an MLIR block's does.
enum class Effect : std::uint8_t { kPure, kReads, kWrites };

// What a node stands for that decides the result and is no part of any graph file. Reports name these.
enum class External : std::uint8_t {
  kNothing,
  kCapture,   // a variable or a resource whose value is bound when the graph runs
  kCallback,  // code in the host's language
};

// Where a node came from. Never compared: a reader that wants it compared adds kMetadata attributes too.
struct Origin {
  Symbol opName;               // what the framework called the op: "jit(step)/dense/dot_general"
  ScopeId scope = kRootScope;  // in Module::scopes
  FrameId frame = kNoFrame;    // its source stack, in Module::frames; provenance.h says what to show of it
  FrameId forward = kNoFrame;  // a stack that says more, if there is one; see forward_frames.h
  std::uint32_t line = 0;      // in the file that was read; 0 if it has no lines
};

struct Node {
  Symbol name;
  Symbol op;
  Symbol device;
  // What tells it from others with its op, in a few words: fused ops, a call's target, a constant's value.
  Symbol detail;
  // What the identity check compares besides the name and the op.
  Symbol identity;
  Origin origin;
  // How many times a loop runs its body; negative if the file does not say.
  std::int64_t tripCount = -1;
  GraphId graph = kNone;
  // Which parameter, result or tuple member it is; -1 for other nodes and for those that only have names.
  std::int32_t position = -1;
  // For a function's parameter that always stands for one variable, table or constant of a model: that one's node. Such
  // a parameter is known by it, and not by its position.
  NodeId captured = kNone;
  OpClass opClass = OpClass::kCompute;
  Effect effect = Effect::kPure;
  External external = External::kNothing;
  Law law = Law::kNothing;
  Purity purity = Purity::kWrites;
  // Not written in the file as a node: a function's argument or result, or the target of a dangling input.
  bool synthetic : 1 = false;
  // The order of its data inputs has no meaning.
  bool commutative : 1 = false;
  // Its results get memory of their own, so they count towards a module's bytes.
  bool ownsBuffer : 1 = false;
  // Its op says little without its detail, as a custom call's without its target.
  bool needsDetail : 1 = false;
  // It only saves or restores a model's variables.
  bool checkpoints : 1 = false;
  // Its name only labels a value, as "%5" does, so one insertion shifts it and it tells a reader nothing. Such nodes
  // also occur in a family whose own names are stable, inside an embedded graph.
  bool isNameless : 1 = false;
  // The file gives it no name, so its reader has called it by its op: "return" for func.return.
  bool isNamedAfterOp : 1 = false;
  // It hands its inputs out of its graph. Which op does that can depend on the encoding, and means nothing.
  bool isTerminator : 1 = false;
  // Something that the model does not show refers to its slots or its identifiers by number: an attribute, a
  // hand-written kernel, the host. A loop's parameter or result that has this is not carried; see Binding::kLoopBody.
  bool hasFixedNumbers : 1 = false;
  // A signature or a collection lists it, so its users may feed it or fetch it.
  bool isExported : 1 = false;
  // See Graph::isTraced.
  bool isFetched : 1 = false;
};

// One result of a node, or one member of that if it is a tuple.
struct ValueRef {
  static constexpr std::int32_t kWhole = -1;

  NodeId node = kNone;
  std::int32_t port = 0;
  std::int32_t member = kWhole;

  bool operator==(const ValueRef&) const = default;
};

struct Edge {
  static constexpr std::int32_t kControl = -1;
  static constexpr std::int32_t kUnknownPort = -1;

  NodeId producer = kNone;
  NodeId consumer = kNone;
  std::int32_t port = 0;  // of the producer; if kUnknownPort, `portName` alone tells which
  std::int32_t slot = 0;  // of the consumer, or kControl
  Symbol portName;        // "dense_values:0", where the file names its ports

  bool isControl() const { return slot == kControl; }
  ValueRef source() const { return {producer, port}; }
};

struct Callee {
  Symbol role;  // "body", "condition", "calls", "branch 2"; distinct among one node's callees
  GraphId graph = kNone;
  Binding binding = Binding::kOpaque;
  std::uint32_t firstOperand = 0;
};

enum class GraphKind : std::uint8_t {
  kTopLevel,  // a GraphDef or an entry computation; a file may hold several
  kFunction,
  kFusion,
  kRegion,
};

struct Graph {
  Symbol name;
  // The name without the counters that differ between runs. Not unique.
  Symbol stem;
  // What the model's users call it, if that is not its name: a signature's key, a method.
  Symbol title;
  GraphKind kind = GraphKind::kFunction;
  // Decoded from an attribute, or part of what was.
  bool embedded = false;
  // `nodes` is in the order of execution.
  bool scheduled = false;
  // Its types follow from its inputs, only edges order its effects, and at the top level only what a fetch waits for is
  // run.
  bool isDataflow = false;
  // It has no roots, but its results are known: they are the fetched nodes that nothing uses. All its effects are run.
  bool isTraced = false;
  // Tracing left it behind when it made another version of it, so nothing will run it.
  bool isLeftover = false;
  // Its nodes are terms (core/diff/form): no two are duplicates, and a control edge is a frame or an order of effects.
  bool isUnfolded = false;
  // Others than its callers can name it, or its attributes name its results by number.
  bool isVisible = false;
  // For a region that captures values: how many of its owner's regions before it do.
  std::uint32_t capturesIndex = 0;
  // Set for a trivial reducer, which reads as an attribute of its caller: "add".
  Symbol shorthand;
  // Sorted by key. A top-level graph also carries those of the module it heads, such as buffer aliasing.
  std::vector<Attribute> attributes;
  // In the file's order, synthetic nodes included.
  std::vector<NodeId> nodes;
  // By position.
  std::vector<NodeId> parameters;
  // The nodes that it ends in, as reports list them: the root instruction, each block's terminator, or the synthetic
  // results by position. Empty if the graph declares none. Module::results says which values they hand out.
  std::vector<NodeId> roots;
  // The paths under which the file offers it to its users: "serve", "signatures.serving_default".
  std::vector<Symbol> exportedNames;
  // What else a user may pick it by, though several may fit: "step" for the function "__inference_step_12".
  std::vector<Symbol> aliases;

  Symbol shownName() const { return title.empty() ? name : title; }
};

// How far equal names in two files point to the same node.
enum class NameTrust : std::uint8_t {
  kStable,     // people choose them, and they are unique within a graph
  kWithinRun,  // a compiler numbers them module-wide: they survive a pass but not an edit
  kNever,
};

// Formats whose graphs can be compared with each other.
struct Family {
  std::string_view name;  // "TensorFlow", "HLO"; a literal
  NameTrust names = NameTrust::kStable;
  // See cost_rules.h. It outlives every module.
  const CostRules* costs = nullptr;
  // See quantisation.h. The same; null if its graphs are never quantised.
  const QuantisationRules* quantisation = nullptr;
};

class Module {
 public:
  Module(Module&&) = default;
  Module& operator=(Module&&) = default;
  Module& operator=(const Module&) = delete;
  // For a ModuleBuilder to go on with. It shares the symbols and the types, and may outlive this one.
  Module copy() const { return *this; }

  const Family& family() const { return family_; }
  // The encoding it was read from, such as "hlo-text".
  std::string_view format() const { return format_; }
  // Local damage that did not stop the reading.
  std::span<const std::string> warnings() const { return warnings_; }
  // If it names files for its weights, so that two models can name the same: its own path, and then theirs.
  std::span<const std::string> filesRead() const { return filesRead_; }
  // `id` must be that of a withheld attribute or a lost part.
  const Gap& gap(GapId id) const;
  // One for each part of the input that may have held graphs, nodes or settings, and was not read.
  std::span<const GapId> lostParts() const { return lostParts_; }
  const std::shared_ptr<const Tensor>& tensor(TensorId id) const { return tensors_[id]; }

  std::span<const Graph> graphs() const { return graphs_; }
  const Graph& graph(GraphId id) const { return graphs_[id]; }
  // The graph to show first. A module has at least one graph.
  GraphId entry() const { return entry_; }
  std::optional<GraphId> findGraph(std::string_view name) const;
  std::span<const NodeId> callers(GraphId id) const { return callers_[id]; }
  // By position, whatever its roots are like. A root that yields a tuple has a result for each member. The node is
  // kNone for a result that is given no value.
  std::span<const ValueRef> results(GraphId id) const { return results_[id]; }
  // It may have scopes that no node lies in.
  const ScopeTree& scopes() const { return scopes_; }
  const FrameTree& frames() const { return frames_; }

  std::span<const Node> nodes() const { return nodes_; }
  const Node& node(NodeId id) const { return nodes_[id]; }
  const Scope& scope(NodeId id) const { return scopes_[nodes_[id].origin.scope]; }
  const Frame& frame(NodeId id) const { return frames_[nodes_[id].origin.frame]; }
  // By port. Empty if the node has no results or their number is unknown.
  std::span<const Type* const> types(NodeId id) const { return types_[id]; }
  // Of the whole result, whatever `value.member` says. Null if it is unknown.
  const Type* typeOf(ValueRef value) const {
    return value.port >= 0 && value.port < std::ssize(types(value.node)) ? types(value.node)[value.port] : nullptr;
  }
  // Sorted by key.
  std::span<const Attribute> attributes(NodeId id) const { return attributes_[id]; }
  // Of all nodes.
  std::span<const Attribute> attributes() const { return attributes_.all(); }
  const Attribute* findAttribute(NodeId id, std::string_view key) const;
  // Empty unless the value is compound and its reader can withhold a part of one. A long one's last parts are left out.
  std::span<const AttributePart> parts(const Attribute& attribute) const;
  std::span<const Callee> callees(NodeId id) const { return callees_[id]; }

  std::span<const Edge> edges() const { return inputs_.all(); }
  const Edge& edge(EdgeId id) const { return edges()[id]; }
  // `edge` must be a reference into this module.
  EdgeId idOf(const Edge& edge) const { return static_cast<EdgeId>(&edge - edges().data()); }
  // The data inputs by slot, then the control inputs.
  std::span<const Edge> inputs(NodeId id) const { return inputs_[id]; }
  std::span<const Edge> dataInputs(NodeId id) const { return inputs(id).first(dataInputCounts_[id]); }
  std::span<const Edge> controlInputs(NodeId id) const { return inputs(id).subspan(dataInputCounts_[id]); }
  // Data and control edges that leave the node, ordered by consumer.
  std::span<const EdgeId> outputs(NodeId id) const { return outputs_[id]; }

 private:
  friend class ModuleBuilder;

  struct Tables {
    SymbolTable symbols;
    TypeTable types;
  };

  Module() = default;
  Module(const Module&) = default;

  Family family_;
  std::string format_;
  std::vector<std::string> warnings_;
  std::vector<std::string> filesRead_;
  std::vector<Gap> gaps_;
  std::vector<GapId> lostParts_;
  std::vector<std::shared_ptr<const Tensor>> tensors_;
  // One from each builder that has worked on it.
  std::vector<std::shared_ptr<const Tables>> tables_;
  ScopeTree scopes_;
  FrameTree frames_;
  // By a value and whether it is known.
  absl::flat_hash_map<std::pair<Symbol, bool>, std::vector<AttributePart>> parts_;
  std::vector<Graph> graphs_;
  GraphId entry_ = kNone;
  std::vector<Node> nodes_;
  std::vector<std::uint32_t> dataInputCounts_;
  Grouped<const Type*> types_;
  Grouped<Attribute> attributes_;
  Grouped<Callee> callees_;
  Grouped<NodeId> callers_;
  Grouped<ValueRef> results_;
  Grouped<Edge> inputs_;
  Grouped<EdgeId> outputs_;
};

// The nodes of a graph that its file writes, so not the synthetic ones.
std::size_t countWrittenNodes(const Module& module, GraphId graph);
std::int64_t countWrittenNodes(const Module& module);

}  // namespace opdiff
