#include "core/summary/interface.h"

#include <absl/container/flat_hash_set.h>
#include <absl/strings/ascii.h>
#include <absl/strings/numbers.h>
#include <absl/strings/str_split.h>

#include <algorithm>

#include "core/base/saturating.h"
#include "core/base/text.h"
#include "core/cost/metric.h"
#include "core/cost/stage.h"
#include "core/findings/arguments.h"
#include "core/graph/cost_rules.h"
#include "core/graph/element_type.h"

namespace opdiff {
namespace {

constexpr std::size_t kLongestValueName = 40;
// A smaller constant is mostly a coefficient.
constexpr std::int64_t kFewestElementsOfWeight = 8;

bool isResource(const Type* type) { return type != nullptr && type->element == "resource"; }

// 0 unless it is an array of floats whose size is known.
std::int64_t floatsIn(const Type* type) {
  const ElementType* element = type == nullptr || !type->bytes ? nullptr : findElementType(type->element.view());
  if (element == nullptr || element->kind != ElementType::Kind::kFloat) return 0;
  return *type->bytes / static_cast<std::int64_t>(element->size());
}

// Into how many different parts "{devices=[4,2]<=[8] last_tile_dim_replicate}" cuts a value.
std::int64_t tilesOf(std::string_view sharding) {
  constexpr std::string_view kLead = "devices=[";
  const std::size_t start = sharding.find(kLead);
  if (start == std::string_view::npos) return 1;
  const std::string_view rest = sharding.substr(start + kLead.size());
  std::vector<absl::string_view> sizes = absl::StrSplit(toAbsl(rest.substr(0, rest.find(']'))), ',');
  if (rest.find("last_tile_dim") != std::string_view::npos) sizes.pop_back();
  std::int64_t tiles = 1;
  for (const absl::string_view size : sizes) {
    if (std::int64_t count = 0; absl::SimpleAtoi(size, &count) && count > 0) tiles = saturatingProduct(tiles, count);
  }
  return tiles;
}

class InterfaceFinder {
 public:
  InterfaceFinder(const Module& module, const Makeup& makeup)
      : module_(module),
        makeup_(makeup),
        entry_(module.graph(module.entry())),
        isTraining_(makeup.hasBackwardPass && makeup.updatesWeights) {}

  ModelInterface run() && {
    findOutputs();
    if (isTraining_) markWhatTheNetworkReads();
    for (const NodeId id : entry_.parameters) sortParameter(id);
    for (const NodeId id : entry_.nodes) {
      const Node& node = module_.node(id);
      if (node.opClass == OpClass::kParameter && std::ranges::count(listed(node), id) == 0) sortParameter(id);
    }
    if (found_.weights.empty()) findFrozenWeights();
    countParameters();
    return std::move(found_);
  }

 private:
  // Where Graph::parameters would have it.
  std::span<const NodeId> listed(const Node& node) const {
    const bool isListed = node.position >= 0 && node.position < std::ssize(entry_.parameters);
    return isListed ? std::span(entry_.parameters).subspan(node.position, 1) : std::span<const NodeId>();
  }

  void findOutputs() {
    for (const ValueRef& result : module_.results(module_.entry())) {
      if (result.node == kNone) continue;
      const Type* type = module_.typeOf(result);
      if (type != nullptr && result.member >= 0 && result.member < std::ssize(type->members))
        type = type->members[result.member];
      found_.outputs.push_back({result.node, type});
      if (type != nullptr) resultShapes_.insert(type->shape);
    }
    if (!entry_.roots.empty()) return;
    // A GraphDef declares none, so they are the values that nothing reads.
    for (const NodeId id : entry_.nodes) {
      const Node& node = module_.node(id);
      const auto isRead = [&](EdgeId edge) { return !module_.edge(edge).isControl(); };
      if (module_.dataInputs(id).empty() || module_.types(id).empty() || node.checkpoints) continue;
      const bool readsVariable = isVariable(module_.dataInputs(id).front().producer);
      if (!readsVariable && std::ranges::none_of(module_.outputs(id), isRead))
        found_.outputs.push_back({id, module_.typeOf({id})});
    }
    std::ranges::stable_partition(found_.outputs, [&](const ModelValue& value) {
      return module_.node(value.node).isFetched || module_.node(value.node).isExported;
    });
  }

  void markWhatTheNetworkReads() {
    isRead_.resize(module_.nodes().size());
    std::vector<NodeId> waiting;
    std::ranges::copy_if(entry_.nodes, std::back_inserter(waiting), [&](NodeId id) { return makeup_.contracts[id]; });
    while (!waiting.empty()) {
      const NodeId id = waiting.back();
      waiting.pop_back();
      for (const Edge& edge : module_.dataInputs(id)) {
        if (!isRead_[edge.producer]) waiting.push_back(edge.producer);
        isRead_[edge.producer] = true;
      }
    }
  }

  bool isVariable(NodeId id) const {
    const Node& node = module_.node(id);
    return node.opClass == OpClass::kParameter &&
           (node.external == External::kCapture || node.captured != kNone || isResource(module_.typeOf({id})));
  }

  // A handle says nothing of its variable, but the ops that read it do.
  const Type* typeHeldBy(NodeId id) const {
    const Type* own = module_.typeOf({id});
    if (own != nullptr && !isResource(own)) return own;
    for (const EdgeId edge : module_.outputs(id)) {
      const NodeId user = module_.edge(edge).consumer;
      const Type* type = module_.typeOf({user});
      if (module_.node(user).opClass == OpClass::kAdapter && type != nullptr && !isResource(type)) return type;
    }
    return nullptr;
  }

  bool isNamedAsWeight(NodeId id) const {
    const std::string tree = absl::AsciiStrToLower(toAbsl(argumentTreeOf(givenNameOf(module_, id))));
    return std::ranges::any_of(std::array{"param", "weight", "variables", "model"},
                               [&](const char* word) { return tree.find(word) != std::string::npos; });
  }

  void sortParameter(NodeId id) {
    const ModelValue value{id, typeHeldBy(id)};
    const bool isArray = floatsIn(value.type) > 0 && value.type->dimensions != "[]";
    const bool isHandedBack = isTraining_ && value.type != nullptr && resultShapes_.contains(value.type->shape);
    const bool isKept = isVariable(id) || isNamedAsWeight(id) || (isHandedBack && !entry_.isDataflow);
    if (!isKept) {
      found_.inputs.push_back(value);
    } else {
      (isArray && (!isTraining_ || isRead_[id]) ? found_.weights : found_.state).push_back(value);
    }
  }

  void findFrozenWeights() {
    if (makeup_.convolutions + makeup_.matrixProducts == 0) return;
    for (const NodeId id : entry_.nodes) {
      const Type* type = module_.typeOf({id});
      if (module_.node(id).opClass == OpClass::kConstant && floatsIn(type) >= kFewestElementsOfWeight &&
          !module_.outputs(id).empty() && entry_.isDataflow)
        found_.weights.push_back({id, type});
    }
  }

  void countParameters() {
    // Until then an argument has the shape of all its shards together.
    const bool isPartitioned = makeup_.collectives > 0 && pendingPartitions(module_) == 1;
    for (const auto& [node, type] : found_.weights) {
      std::int64_t tiles = 1;
      for (const Attribute& attribute : module_.attributes(node)) {
        if (isPartitioned && attribute.facet == Facet::kSharding) tiles = std::max(tiles, tilesOf(attribute.value.view()));
      }
      found_.shards = std::max(found_.shards, tiles);
      found_.parameters = saturatingSum(found_.parameters, saturatingProduct(floatsIn(type), tiles));
    }
  }

  const Module& module_;
  const Makeup& makeup_;
  const Graph& entry_;
  bool isTraining_;
  ModelInterface found_;
  absl::flat_hash_set<Symbol> resultShapes_;
  // By node, for a training step.
  std::vector<bool> isRead_;
};

}  // namespace

ModelInterface interfaceOf(const Module& module, const Makeup& makeup) { return InterfaceFinder(module, makeup).run(); }

std::string valueText(const Module& module, const ModelValue& value) {
  const Node& node = module.node(value.node);
  std::string name(givenNameOf(module, value.node));
  if (name.empty()) name = weightNameOf(module, value.node);
  if (name.empty() && module.family().names == NameTrust::kStable) name = node.name.str();
  if (name.empty()) name = node.opClass == OpClass::kParameter ? argumentName(module, value.node) : node.op.str();
  const std::string type = value.type == nullptr || value.type->isUnknown() ? "" : " " + value.type->shape.str();
  return printable(shortened(name, kLongestValueName) + shortened(type, kLongestValueName));
}

std::string parameterCountText(std::int64_t parameters) { return amountText(Metric::kFlops, parameters); }

}  // namespace opdiff
