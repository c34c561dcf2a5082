#include "core/view/outline/addresses.h"

#include <algorithm>
#include <ranges>

#include "core/graph/authored_name.h"
#include "core/graph/contents.h"
#include "core/view/outline/phases.h"

namespace opdiff {
namespace {

// Deeper parts are no help to anyone, and the walks up the tree stay short.
constexpr std::uint32_t kDeepestPart = 24;
// Stacks share their outer frames, so a small file can hold many long ones.
constexpr std::size_t kMostFramesRead = 256;
// With fewer steps in scopes than one in this many, functions name the parts.
constexpr std::size_t kSparsestScopes = 10;

// What a scope says, with the scopes around it.
struct ScopeReading {
  // Of its last level; empty if that is the framework's.
  std::string_view name;
  Phase phase = Phase::kNoPhase;
  bool isLoop = false;
  bool hasAuthor = false;
  // Those around it are not the model's: "training/Adam/gradients".
  bool startsAnew = false;
};

std::vector<ScopeReading> readScopes(const Flow& flow) {
  const ScopeTree& scopes = flow.module.scopes();
  std::vector<ScopeReading> readings(scopes.size());
  absl::flat_hash_map<std::string_view, std::pair<std::string_view, Phase>> known;
  for (ScopeId id = 1; id < scopes.size(); ++id) {
    const std::string_view level = scopes[id].name;
    const auto [found, isNew] = known.try_emplace(level);
    if (isNew) found->second = {authoredPartOf(level), phaseOfLevel(level)};
    const auto [name, phase] = found->second;
    const ScopeReading& outer = readings[scopes[id].parent];
    const bool overrides = outer.phase == Phase::kNoPhase || phase == Phase::kBackward;
    readings[id] = {.name = name,
                    .phase = overrides ? phase : outer.phase,
                    .hasAuthor = outer.hasAuthor || !name.empty(),
                    .startsAnew = phase == Phase::kBackward && !level.ends_with(')')};
  }
  // A loop that is drawn with edges has only its scope.
  for (const Node& node : flow.module.nodes()) {
    if (node.opClass != OpClass::kLoopBack || node.origin.scope == kRootScope) continue;
    readings[node.origin.scope].isLoop = true;
    readings[node.origin.scope].name = scopes[node.origin.scope].name;
  }
  return readings;
}

// "attend" for "Model.<locals>.attend" and "Attention" for "Attention.__call__". Empty for "<module>".
std::string_view shortFunctionName(std::string_view name) {
  for (const std::string_view method : {".__call__", ".call", ".forward"}) {
    if (name.ends_with(method)) name.remove_suffix(method.size());
  }
  name.remove_prefix(name.rfind('.') + 1);
  return name.starts_with('<') ? std::string_view() : name;
}

FrameId stackOf(const Origin& origin) { return origin.forward != kNoFrame ? origin.forward : origin.frame; }

class Addresser {
 public:
  Addresser(const Flow& flow, DraftTree& tree)
      : flow_(flow),
        module_(flow.module),
        tree_(tree),
        readings_(readScopes(flow)),
        phases_(module_.nodes().size()),
        speakers_(module_.nodes().size(), kNone),
        found_{.ofNodes = std::vector(module_.nodes().size(), kNone),
               .ofGraphs = std::vector(module_.graphs().size(), kNone),
               .isUnnamed = std::vector<bool>(module_.nodes().size())} {}

  Addresses run() && {
    findSpeakers();
    for (const GraphId graph : flow_.outerGraphs) address(graph);
    return std::move(found_);
  }

 private:
  struct Level {
    std::string_view name;
    bool isLoop = false;
  };

  bool hasOrigin(NodeId node) const {
    const Origin& origin = module_.node(node).origin;
    return origin.scope != kRootScope || origin.frame != kNoFrame;
  }

  // A fusion without a name goes by the last of its ops that has one.
  NodeId speakerFor(NodeId node) const {
    if (hasOrigin(node) || module_.node(node).opClass != OpClass::kFusion) return node;
    for (const Callee& callee : module_.callees(node)) {
      for (const NodeId inner : module_.graph(callee.graph).nodes | std::views::reverse) {
        if (module_.node(inner).origin.scope != kRootScope) return inner;
      }
    }
    return node;
  }

  void findSpeakers() {
    std::size_t steps = 0;
    std::size_t scoped = 0;
    const bool isCompiled = module_.family().names != NameTrust::kStable && module_.scopes().size() > 1;
    for (NodeId node = 0; node < module_.nodes().size(); ++node) {
      if (!flow_.isStep(node)) continue;
      speakers_[node] = speakerFor(node);
      const Origin& origin = module_.node(speakers_[node]).origin;
      found_.isUnnamed[node] = isCompiled && origin.opName.empty();
      phases_[node] = readings_[origin.scope].phase;
      ++steps;
      scoped += readings_[origin.scope].hasAuthor ? 1 : 0;
    }
    goesByFunctions_ = scoped * kSparsestScopes < steps;
  }

  DraftId baseOf(GraphId graph) {
    if (graph == module_.entry()) return kWholeModel;
    const NodeId host = flow_.hosts[graph];
    const Graph& own = module_.graph(graph);
    if (host == kNone) {
      const DraftId others = tree_.childOf(kWholeModel, PartKind::kOtherGraphs, "other graphs");
      return tree_.childOf(others, PartKind::kScope, (own.title.empty() ? own.stem : own.title).view());
    }
    return found_.ofNodes[host] != kNone ? found_.ofNodes[host] : found_.ofGraphs[module_.node(host).graph];
  }

  DraftId descend(DraftId at, PartKind kind, std::string_view name, std::uint64_t ordinal = 0) {
    return tree_[at].depth < kDeepestPart ? tree_.childOf(at, kind, name, ordinal) : at;
  }

  // Innermost first.
  std::vector<Level> levelsOf(const Origin& origin, bool byFunctions) const {
    std::vector<Level> levels;
    if (byFunctions) {
      const FrameTree& frames = module_.frames();
      FrameId id = stackOf(origin);
      for (std::size_t read = 0; id != kNoFrame && read < kMostFramesRead; id = frames[id].caller, ++read) {
        const std::string_view name = frames[id].isLibrary ? "" : shortFunctionName(frames[id].function.view());
        if (!name.empty()) levels.push_back({name});
      }
      return levels;
    }
    for (ScopeId id = origin.scope; id != kRootScope && !readings_[id].startsAnew; id = module_.scopes()[id].parent) {
      if (!readings_[id].name.empty()) levels.push_back({readings_[id].name, readings_[id].isLoop});
    }
    return levels;
  }

  bool liesIn(DraftId at, std::string_view name) const {
    while (at != kWholeModel && tree_[at].name != name) at = tree_[at].parent;
    return at != kWholeModel;
  }

  DraftId namedFrom(DraftId base, const Origin& origin) {
    const bool byFunctions = goesByFunctions_ && !readings_[origin.scope].hasAuthor && origin.frame != kNoFrame;
    const std::uint64_t source = byFunctions ? stackOf(origin) : origin.scope;
    const std::pair key(base, source << 1 | (byFunctions ? 1 : 0));
    if (key == last_.first) return last_.second;
    const auto [known, isNew] = named_.try_emplace(key, base);
    if (isNew) {
      std::vector<Level> levels = levelsOf(origin, byFunctions);
      // A callee's names may repeat those that lead to its caller.
      while (!levels.empty() && liesIn(base, levels.back().name)) levels.pop_back();
      for (const Level& level : levels | std::views::reverse) {
        // The gradient of a TensorFlow loop spells the loop's path out twice.
        const bool isRepeated = tree_[base].phase == Phase::kBackward ? liesIn(known->second, level.name)
                                                                      : tree_[known->second].name == level.name;
        if (isRepeated) continue;
        known->second = descend(known->second, level.isLoop ? PartKind::kLoop : PartKind::kScope, level.name);
        tree_[known->second].isFunction = byFunctions;
      }
    }
    last_ = *known;
    return known->second;
  }

  // JAX lowers a scan to a loop of known length. Its body is a closed call, which stays in the ops' names when it is
  // inlined, and it cuts its inputs, or stacks its results, by the turn.
  bool isScan(NodeId loop) {
    if (module_.scope(loop).name == "scan" || primitiveOf(module_, loop) == "scan") return true;
    if (primitiveOf(module_, loop) != "while") return false;
    const std::string call = module_.node(loop).origin.opName.str() + "/body/closed_call";
    const bool isCounted = tripCountOf(module_, loop).has_value();
    const auto tellsOfScan = [&](NodeId node) {
      const std::string_view primitive = primitiveOf(module_, node);
      return primitive == "closed_call" || module_.node(node).origin.opName.view().starts_with(call) ||
             (isCounted && (primitive == "dynamic_slice" || primitive == "dynamic_update_slice"));
    };
    return std::ranges::any_of(module_.callees(loop), [&](const Callee& callee) {
      const auto [known, isNew] = isBodyOfScan_.try_emplace(callee.graph);
      if (isNew) known->second = std::ranges::any_of(module_.graph(callee.graph).nodes, tellsOfScan);
      return known->second;
    });
  }

  DraftId insideCaller(NodeId node, DraftId at) {
    if (flow_.isLoop(node)) return descend(at, PartKind::kLoop, isScan(node) ? "scan" : "while", ++loopsIn_[at]);
    const bool namesCallee = goesByFunctions_ && module_.frames().empty() &&
                             module_.node(node).opClass == OpClass::kCall && !module_.callees(node).empty() &&
                             flow_.isWeighty(node);
    if (!namesCallee) return at;
    const std::string_view name = authoredPartOf(module_.graph(module_.callees(node).front().graph).stem.view());
    if (name.empty()) return at;
    const DraftId function = descend(at, PartKind::kScope, name);
    tree_[function].isFunction = true;
    return function;
  }

  void address(GraphId graph) {
    const DraftId base = found_.ofGraphs[graph] = baseOf(graph);
    std::array bases{base, base, base, base};
    if (tree_[base].phase == Phase::kNoPhase) completePhases(flow_, graph, found_.isUnnamed, phases_);
    for (const NodeId node : flow_.orders[graph]) {
      if (!flow_.isStep(node)) continue;
      const auto phase = static_cast<std::size_t>(tree_[base].phase == Phase::kNoPhase ? phases_[node] : Phase());
      if (phase != 0 && bases[phase] == base) {
        bases[phase] = descend(base, PartKind::kPhase, nameOf(phases_[node]));
        if (bases[phase] != base) tree_[bases[phase]].phase = phases_[node];
      }
      const DraftId named = namedFrom(bases[phase], module_.node(speakers_[node]).origin);
      found_.namedSteps += named != bases[phase] ? 1 : 0;
      found_.ofNodes[node] = insideCaller(node, named);
    }
  }

  using Naming = std::pair<DraftId, std::uint64_t>;

  const Flow& flow_;
  const Module& module_;
  DraftTree& tree_;
  std::vector<ScopeReading> readings_;
  std::vector<Phase> phases_;
  // By step: the node whose origin stands for it.
  std::vector<NodeId> speakers_;
  bool goesByFunctions_ = false;
  absl::flat_hash_map<Naming, DraftId> named_;
  std::pair<Naming, DraftId> last_{{kNone, 0}, kNone};
  absl::flat_hash_map<DraftId, std::uint64_t> loopsIn_;
  // Many loops may share a body.
  absl::flat_hash_map<GraphId, bool> isBodyOfScan_;
  Addresses found_;
};

}  // namespace

Addresses addressesOf(const Flow& flow, DraftTree& tree) { return Addresser(flow, tree).run(); }

}  // namespace opdiff
