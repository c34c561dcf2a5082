#include "core/summary/makeup.h"

#include <absl/container/flat_hash_set.h>
#include <absl/strings/ascii.h>
#include <absl/strings/str_join.h>
#include <absl/strings/str_split.h>

#include <algorithm>
#include <map>
#include <ranges>

#include "core/base/commonest.h"
#include "core/base/saturating.h"
#include "core/base/text.h"
#include "core/cost/call_counts.h"
#include "core/diff/plumbing.h"
#include "core/dump/same_program.h"
#include "core/graph/authored_name.h"
#include "core/graph/cost_rules.h"
#include "core/summary/op_roles.h"

namespace opdiff {
namespace {

constexpr std::size_t kLongestModelName = 48;
constexpr std::size_t kMostOpsOfMakeup = 12;
// One such result may be a residual connection.
constexpr std::int64_t kFewestUpdatesOfStep = 2;
constexpr int kTanhsOfLstm = 2;
constexpr int kGatesOfLstm = 3;
// Attention alone has two, and a transformer's layer has its projections and a dense block too.
constexpr std::int64_t kFewestProductsOfLayer = 4;

// Attention's weights have a row and a column for each token, in each example.
bool isSquareBatch(const Type* type) {
  if (type == nullptr || !type->isShaped()) return false;
  const std::vector<absl::string_view> sizes =
      absl::StrSplit(toAbsl(type->dimensions.view()), absl::ByAnyChar("[],"), absl::SkipEmpty());
  return sizes.size() >= 3 && sizes.back() == sizes[sizes.size() - 2] && sizes.back() != "1";
}

// "LSTM" for "lstm_cell_1".
std::string recurrenceNamedBy(std::string_view name) {
  for (const absl::string_view word : absl::StrSplit(toAbsl(name), absl::ByAnyChar("_()0123456789"))) {
    const std::string upper = absl::AsciiStrToUpper(word);
    for (const char* kind : {"LSTM", "GRU", "RNN"}) {
      if (upper == kind || upper == std::string(kind) + "CELL") return kind;
    }
  }
  return "";
}

class MakeupFinder {
 public:
  explicit MakeupFinder(const Module& module) : module_(module), calls_(module) {}

  Makeup run() && {
    markBackwardScopes();
    makeup_.contracts.resize(module_.nodes().size());
    followsBackward_.resize(module_.nodes().size());
    for (const GraphId graph : calls_.order() | std::views::reverse) {
      if (calls_.runs(graph) > 0) countGraph(graph);
    }
    markCallers();
    listOps();
    makeup_.name = printable(shortened(name(), kLongestModelName));
    const bool isCalledSo = absl::AsciiStrToLower(makeup_.name).find("train") != std::string::npos;
    const bool updatesArguments = countUpdatedArguments() >= kFewestUpdatesOfStep;
    makeup_.updatesWeights = makeup_.updatesWeights || isCalledSo || updatesArguments || !donationsOf(module_).empty();
    if (module_.scopes().size() > 1 || module_.graph(module_.entry()).isDataflow) {
      makeup_.isInference = !makeup_.hasBackwardPass && makeup_.isNetwork();
    } else if (updatesArguments && layers_ > 0) {
      // No name could have marked its backward pass.
      makeup_.hasBackwardPass = true;
    }
    return std::move(makeup_);
  }

 private:
  void markBackwardScopes() {
    const ScopeTree& scopes = module_.scopes();
    isScopeBackward_.resize(scopes.size());
    for (ScopeId id = 1; id < scopes.size(); ++id)
      isScopeBackward_[id] = isScopeBackward_[scopes[id].parent] || marksBackward(scopes[id].name);
    isGraphBackward_.resize(module_.graphs().size());
  }

  // An op that a compiler made has no name, and belongs to the backward pass if that feeds it.
  void notePass(NodeId id) {
    const Node& node = module_.node(id);
    const auto follows = [&](NodeId other) -> bool { return followsBackward_[other]; };
    if (node.origin.scope != kRootScope && !isPlumbing(node)) {
      followsBackward_[id] = isScopeBackward_[node.origin.scope];
    } else if (node.opClass == OpClass::kParameter && module_.graph(node.graph).kind == GraphKind::kFusion) {
      followsBackward_[id] = std::ranges::any_of(module_.callers(node.graph), follows);
    } else {
      followsBackward_[id] = std::ranges::any_of(module_.dataInputs(id), follows, &Edge::producer);
    }
  }

  // Its callers have been counted.
  void countGraph(GraphId graph) {
    int tanhs = 0;
    int gates = 0;
    for (const NodeId id : module_.graph(graph).nodes) {
      const Node& node = module_.node(id);
      notePass(id);
      if (isPlumbing(node)) continue;
      const OpRole role = roles_.of(node);
      const bool isMarked = isGraphBackward_[graph] || isScopeBackward_[node.origin.scope];
      // A fusion bears the name of one of its ops alone.
      for (const Callee& callee : module_.callees(id)) {
        if (isMarked && node.opClass != OpClass::kFusion) isGraphBackward_[callee.graph] = true;
      }
      if (!node.isTerminator && !node.checkpoints) countOp(id);
      makeup_.contracts[id] = role.contracts();
      countInAnyPass(node, role, isMarked);
      if (isMarked || role.isGradient || followsBackward_[id]) continue;
      countForward(id, role);
      tanhs += role.isTanh;
      // HLO spells a sigmoid out.
      gates += role.isSigmoid || role.kind == TellingOp::kExponential;
    }
    const bool isCell = calls_.runs(graph) > 1 && tanhs >= kTanhsOfLstm && gates >= kGatesOfLstm;
    if (isCell && makeup_.recurrence.empty()) makeup_.recurrence = "LSTM";
  }

  void add(std::int64_t& count, const Node& node) const { count = saturatingSum(count, calls_.runs(node.graph)); }

  void countInAnyPass(const Node& node, OpRole role, bool isMarkedBackward) {
    makeup_.hasBackwardPass = makeup_.hasBackwardPass || isMarkedBackward || role.isGradient;
    makeup_.arePassesToldApart = makeup_.arePassesToldApart || isMarkedBackward;
    makeup_.updatesWeights = makeup_.updatesWeights || role.updatesVariable;
    if (node.opClass == OpClass::kCollective && !node.op.view().ends_with("-done")) add(makeup_.collectives, node);
  }

  void countForward(NodeId id, OpRole role) {
    const Node& node = module_.node(id);
    if (role.contracts()) noteLayer(node);
    if (role.kind == TellingOp::kConvolution) add(makeup_.convolutions, node);
    if (role.kind == TellingOp::kDot) {
      add(makeup_.matrixProducts, node);
      ++makeup_.writtenProducts;
    }
    if (role.kind == TellingOp::kAttention) add(makeup_.attentions, node);
    if (role.isRecurrent && makeup_.recurrence.empty()) makeup_.recurrence = "RNN";
    if ((role.kind != TellingOp::kExponential && role.kind != TellingOp::kSoftmax) ||
        !isSquareBatch(module_.typeOf({id})))
      return;
    if (module_.graph(node.graph).kind == GraphKind::kFusion) {
      if (!fusedSoftmaxes_.insert(node.origin.opName).second) {
        makeup_.areAttentionsCounted = makeup_.areAttentionsCounted && hasLayerNumber(node);
        return;
      }
    }
    add(makeup_.attentions, node);
  }

  // Then equal names mean one layer.
  bool hasLayerNumber(const Node& node) const {
    const std::string_view path = module_.scopes()[node.origin.scope].path.view();
    return path.find_first_of("0123456789") != std::string_view::npos || calls_.runs(node.graph) > 1;
  }

  void noteLayer(const Node& node) {
    const ScopeTree& scopes = module_.scopes();
    ++layers_;
    if (scopes[node.origin.scope].depth > 1) ++layersByScope_[scopes[scopes.ancestorAt(node.origin.scope, 1)].name];
    for (ScopeId id = node.origin.scope; id != kRootScope && readScopes_.insert(id).second; id = scopes[id].parent) {
      if (makeup_.recurrence.empty()) makeup_.recurrence = recurrenceNamedBy(scopes[id].name);
    }
  }

  // Whether it is an argument plus or minus something, also as the last op of a fusion.
  bool isUpdatedArgument(NodeId result) const {
    const bool isFused = module_.node(result).opClass == OpClass::kFusion && !module_.callees(result).empty();
    const std::span<const ValueRef> inner =
        isFused ? module_.results(module_.callees(result).front().graph) : std::span<const ValueRef>();
    const NodeId last = inner.empty() || inner.front().node == kNone ? result : inner.front().node;
    const Law law = module_.node(last).law;
    const std::span<const Edge> operands = module_.dataInputs(result);
    return (law == Law::kSum || law == Law::kDifference) &&
           std::ranges::any_of(module_.dataInputs(last), [&](const Edge& edge) {
             const Node& input = module_.node(edge.producer);
             if (input.opClass != OpClass::kParameter || last == result) return input.opClass == OpClass::kParameter;
             return input.position >= 0 && input.position < std::ssize(operands) &&
                    module_.node(operands[input.position].producer).opClass == OpClass::kParameter;
           });
  }

  std::int64_t countUpdatedArguments() const {
    return std::ranges::count_if(module_.results(module_.entry()), [&](const ValueRef& result) {
      return result.node != kNone && isUpdatedArgument(result.node);
    });
  }

  void markCallers() {
    std::vector<bool> holdsOne(module_.graphs().size());
    for (const GraphId graph : calls_.order()) {
      for (const NodeId id : module_.graph(graph).nodes) {
        for (const Callee& callee : module_.callees(id)) {
          if (holdsOne[callee.graph]) makeup_.contracts[id] = true;
        }
        if (makeup_.contracts[id]) holdsOne[graph] = true;
      }
    }
  }

  void countOp(NodeId id) {
    const Node& node = module_.node(id);
    OpCount& entry = ops_[node.needsDetail && !node.detail.empty() ? node.detail : node.op];
    if (entry.count++ == 0) entry.first = id;
  }

  void listOps() {
    for (const auto& [op, entry] : ops_)
      makeup_.ops.push_back({printable(shortened(op.view(), kLongestModelName)), entry.count, entry.first});
    std::ranges::sort(makeup_.ops, {}, [](const OpCount& each) { return std::pair(-each.count, each.first); });
    makeup_.ops.resize(std::min(makeup_.ops.size(), kMostOpsOfMakeup));
  }

  // Keras calls every model's function the same, but puts the model's own name around its layers.
  std::string name() const {
    const Graph& entry = module_.graph(module_.entry());
    if (entry.isDataflow && !layersByScope_.empty()) {
      const auto [scope, count] = commonestFirst(layersByScope_).front();
      if (count > 1 && 5 * count >= 4 * layers_) return std::string(scope);
    }
    const std::string program = entry.isDataflow && !entry.title.empty() ? entry.title.str() : programNameOf(entry);
    return program == "main" ? "" : program;
  }

  const Module& module_;
  CallCounts calls_;
  OpRoles roles_;
  Makeup makeup_;
  std::vector<bool> isScopeBackward_;
  std::vector<bool> isGraphBackward_;
  std::vector<bool> followsBackward_;
  absl::flat_hash_map<Symbol, OpCount> ops_;
  absl::flat_hash_set<Symbol> fusedSoftmaxes_;
  absl::flat_hash_set<ScopeId> readScopes_;
  std::int64_t layers_ = 0;
  std::map<std::string_view, std::int64_t> layersByScope_;
};

// "an 8-layer", "a 12-layer"
std::string layeredText(std::int64_t layers) {
  const std::string number = withCommas(layers);
  return (number.front() == '8' || layers == 11 || layers == 18 ? "an " : "a ") + number + "-layer";
}

// "4 → " if the earlier model has another count that can be compared, or else empty.
std::string earlierCountText(const Makeup& makeup, const Makeup& earlier, std::int64_t Makeup::* count) {
  const bool isComparable = earlier.*count > 0 && earlier.hasBackwardPass == makeup.hasBackwardPass &&
                            earlier.arePassesToldApart == makeup.arePassesToldApart &&
                            (count != &Makeup::attentions || earlier.areAttentionsCounted);
  return isComparable && earlier.*count != makeup.*count ? withCommas(earlier.*count) + " → " : "";
}

// "4 → 6 matrix products", or "4 runs of 1 matrix product" where the file and the map show fewer than run.
std::string productsText(const Makeup& makeup, const Makeup& earlier) {
  const std::string runs = makeup.matrixProducts == makeup.writtenProducts
                               ? ""
                               : counted(makeup.matrixProducts, "run") + " of " +
                                     earlierCountText(makeup, earlier, &Makeup::writtenProducts);
  return earlierCountText(makeup, earlier, &Makeup::matrixProducts) + runs +
         counted(makeup.writtenProducts, "matrix product");
}

std::string networkText(const Makeup& makeup, const Makeup& earlier) {
  if (makeup.attentions > 0) {
    if (makeup.convolutions > makeup.attentions) return "a convolutional network with attention";
    if (makeup.matrixProducts / kFewestProductsOfLayer < makeup.attentions) return "attention";
    if (!makeup.areAttentionsCounted) return "a transformer";
    const std::string from = earlierCountText(makeup, earlier, &Makeup::attentions);
    return from.empty() ? layeredText(makeup.attentions) + " transformer"
                        : "a transformer of " + from + counted(makeup.attentions, "layer");
  }
  if (!makeup.recurrence.empty()) return (makeup.recurrence == "GRU" ? "a " : "an ") + makeup.recurrence + " network";
  if (makeup.convolutions > 1) return "a convolutional network";
  if (makeup.convolutions == 1) return "one convolution";
  if (makeup.matrixProducts == 0) return "";
  if (!makeup.hasBackwardPass) return productsText(makeup, earlier);
  return (makeup.matrixProducts == makeup.writtenProducts ? "a network of " : "a network with ") +
         productsText(makeup, earlier);
}

}  // namespace

std::string Makeup::kindText(const Makeup& earlier) const {
  std::string network = networkText(*this, earlier);
  if (hasExperts) network = attentions > 0 ? network + " with experts" : "a mixture of experts";
  if (!hasBackwardPass) return network;
  if (network.empty()) return updatesWeights ? "a training step" : "a gradient";
  return (updatesWeights ? "training " : "the gradient of ") + network;
}

std::vector<std::string> Makeup::phrases(const Makeup& earlier) const {
  std::vector<std::string> layers;
  const auto addLayers = [&](std::int64_t Makeup::* count, const char* noun) {
    if (this->*count > 0) layers.push_back(earlierCountText(*this, earlier, count) + counted(this->*count, noun));
  };
  if (areAttentionsCounted) addLayers(&Makeup::attentions, "attention layer");
  addLayers(&Makeup::convolutions, "convolution");
  if (matrixProducts > 0) layers.push_back(productsText(*this, earlier));
  std::vector<std::string> all;
  if (!layers.empty()) {
    all.push_back(absl::StrJoin(layers, ", "));
    if (hasBackwardPass) all.back() += arePassesToldApart ? ", with gradients" : ", gradients included";
    if (isInference) all.insert(all.begin(), "inference");
  } else if (!ops.empty()) {
    for (const OpCount& each : ops | std::views::take(3)) layers.push_back(withCommas(each.count) + " " + each.op);
    all.push_back(absl::StrJoin(layers, ", "));
  }
  if (collectives > 0) all.push_back(counted(collectives, "collective"));
  return all;
}

Makeup makeupOf(const Module& module) { return MakeupFinder(module).run(); }

}  // namespace opdiff
