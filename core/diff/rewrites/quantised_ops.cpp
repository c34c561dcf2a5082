#include "core/diff/rewrites/quantised_ops.h"

#include <algorithm>
#include <map>

#include "core/diff/compare/parts.h"
#include "core/diff/quantisation/layer_pair.h"
#include "core/diff/rewrites/further_edits.h"
#include "core/graph/wrappers.h"

namespace opdiff {
namespace {

constexpr int kMostStepsToHost = 8;

constexpr Action kOpQuantised{"$0 → $1"};
constexpr Action kValueShifted{"$0: $1 → $2"};
constexpr Action kActivationQuantised{"activation quantised"};
constexpr Action kActivationDequantised{"activation no longer quantised"};
constexpr Action kRewrapped{"conversion of a quantised activation $0"};
constexpr Action kActivationCast{"cast $0"};
constexpr Action kRescaled{"$0 scale changed"};

// The types of a result whose element or quantisation changed, or nulls.
Sided<const Type*> retypingOf(const Diff& diff, NodePair pair) {
  for (const Change& change : diff.changes(kBefore, pair[kBefore])) {
    const auto [before, after] = change.types;
    if (before != nullptr && after != nullptr && before->element != after->element) return change.types;
  }
  return {};
}

// Between floats, or from or to a quantised type.
bool changesPrecision(Sided<const Type*> types) {
  const auto isFloat = [](const Type* type) {
    const ElementType* element = findElementType(type->element.view());
    return element != nullptr && element->kind == ElementType::Kind::kFloat;
  };
  return types[kBefore] != nullptr &&
         (types[kBefore]->quantisation || types[kAfter]->quantisation || std::ranges::any_of(types, isFloat));
}

// Whether its result is in integers, or is put into them at once.
bool givesIntegers(const Module& module, NodeId id) {
  const Type* type = module.typeOf({id});
  return (type != nullptr && type->quantisation) || !floatFormOf(module, id).op.empty() ||
         std::ranges::any_of(module.outputs(id), [&](EdgeId edge) {
           return wrapperOf(module, module.edge(edge).consumer) == Wrapper::kQuantize;
         });
}

class QuantisedOpFinder {
 public:
  explicit QuantisedOpFinder(const Diff& diff) : diff_(diff) {}

  std::vector<std::vector<NodePair>> run() && {
    for (const Side side : kSides) {
      for (NodeId id = 0; id < diff_.module(side).nodes().size(); ++id) {
        const NodePair pair = pairOf(side, id);
        if (diff_.status(side, id) == NodeStatus::kSame || (side == kAfter && pair[kBefore] != kNone)) continue;
        const NodePair host = hostOf(side, id);
        if (host[kBefore] != kNone && host[kAfter] != kNone) members_[host].push_back(pair);
      }
    }
    std::vector<std::vector<NodePair>> found;
    for (auto& [host, members] : members_) {
      const std::optional<LayerPair> layer = layerPairOf(diff_, host);
      const bool isShifted = layer && layer->hasChanged();
      if (!isShifted && std::ranges::none_of(members, [&](NodePair pair) { return tellsQuantisation(pair); })) continue;
      if (!layer && plainOpOn(kBefore, host) != plainOpOn(kAfter, host)) continue;
      // A weight that only has other values was trained.
      if (!isShifted) std::erase_if(members, [&](NodePair pair) { return isRetrained(pair); });
      std::erase(members, host);
      std::ranges::stable_partition(
          members, [this](NodePair pair) { return !isScale(diff_.module(latestSide(pair)), pair[latestSide(pair)]); });
      members.insert(members.begin(), host);
      found.push_back(std::move(members));
    }
    return found;
  }

 private:
  NodePair pairOf(Side side, NodeId id) const { return oriented(side, id, diff_.partner(side, id)); }
  std::string_view plainOpOn(Side side, NodePair pair) const { return plainOpOf(diff_.module(side), pair[side]); }

  bool tellsQuantisation(NodePair pair) const {
    const Side side = latestSide(pair);
    const Module& module = diff_.module(side);
    if (isScale(module, pair[side])) return true;
    if (pair[otherSide(side)] == kNone) return isWrapper(module, pair[side]);
    return changesPrecision(retypingOf(diff_, pair)) ||
           (diff_.findChange(side, pair[side], ChangeKind::kOp) != nullptr &&
            plainOpOn(kBefore, pair) == plainOpOn(kAfter, pair));
  }

  bool isRetrained(NodePair pair) const {
    if (pair[kBefore] == kNone || pair[kAfter] == kNone || tellsQuantisation(pair)) return false;
    const Module& module = diff_.module(kAfter);
    // A bias is in the scale of its layer's input.
    const Type* type = module.typeOf({pair[kAfter]});
    return valueAttributeOf(module, pair[kAfter]) != nullptr && (type == nullptr || type->element != "s32");
  }

  // The next node on the way to the op that it serves, or itself.
  NodeId towardsHost(Side side, NodeId id) const {
    const Module& module = diff_.module(side);
    const std::span<const EdgeId> outputs = module.outputs(id);
    const NodeId user = outputs.empty() ? id : module.edge(outputs.front()).consumer;
    if (isScale(module, id) || constantBehind(module, {id}) != kNone) return user;
    if (isWrapper(module, id)) {
      // One that works out its own scale is part of the layer that reads it.
      const bool givesScale = std::ranges::any_of(outputs, [&](EdgeId edge) { return module.edge(edge).port > 0; });
      const std::vector<NodeId> users = givesScale ? plainUsersOf(module, id) : std::vector<NodeId>();
      return users.empty() ? module.dataInputs(id).front().producer : users.front();
    }
    return diff_.partner(side, id) == kNone ? leaderOfLone(side, id) : id;
  }

  NodeId leaderOfLone(Side side, NodeId id) const {
    const Module& module = diff_.module(side);
    const NodeId leader = leaderOf(module, id);
    if (leader == id || !isClamp(module, id)) return leader;
    const NodeId partner = diff_.partner(side, leader);
    return partner != kNone && givesIntegers(diff_.module(otherSide(side)), partner) ? leader : id;
  }

  NodePair hostOf(Side side, NodeId id) const {
    for (int step = 0; step < kMostStepsToHost; ++step) {
      if (const NodeId next = towardsHost(side, id); std::exchange(id, next) == next) return pairOf(side, id);
    }
    return {kNone, kNone};
  }

  const Diff& diff_;
  std::map<NodePair, std::vector<NodePair>> members_;
};

bool readsSameValues(const Diff& diff, NodePair pair) {
  Sided<std::vector<NodeId>> sources;
  for (const Side side : kSides) {
    const Module& module = diff.module(side);
    for (const Edge* edge : plainInputsOf(module, pair[side])) {
      const NodeId source = unwrapped(module, edge->source()).node;
      if (diff.partner(side, source) == kNone || constantBehind(module, {source}) != kNone) return true;
      sources[side].push_back(side == kAfter ? source : diff.partner(side, source));
    }
  }
  return std::ranges::is_permutation(sources[kBefore], sources[kAfter]);
}

// What else happened to the op, which no quantiser does.
std::string editsBesidesQuantisation(const Diff& diff, NodePair host) {
  std::vector<std::string> edits;
  for (const Change& change : diff.changes(kBefore, host[kBefore])) {
    const auto [before, after] = change.types;
    if (before != nullptr && after != nullptr && before->isShaped() && after->isShaped() &&
        before->dimensions != after->dimensions)
      edits.emplace_back("shape");
    const bool isOfQuantisation = change.key.find("quantiz") != std::string::npos;
    if (change.kind == ChangeKind::kAttr && !isOfQuantisation && !change.values[kBefore].empty() &&
        !change.values[kAfter].empty())
      edits.push_back(change.key);
  }
  if (!readsSameValues(diff, host)) edits.emplace_back("inputs");
  return editsText(edits);
}

// Has no action unless the node's result has another precision.
RewriteKey keyOfRetyping(const Diff& diff, NodePair pair, const std::string& what) {
  const Sided<const Type*> types = pair[kBefore] == kNone ? Sided<const Type*>() : retypingOf(diff, pair);
  if (types[kBefore] == nullptr) return {};
  const auto nameOn = [&](Side side) {
    const ElementType* element = findElementType(types[side]->storedElement());
    return element == nullptr ? types[side]->element.str() : precisionName(*element);
  };
  if (nameOn(kBefore) == nameOn(kAfter)) return {};
  return {&kValueShifted, {what, nameOn(kBefore), nameOn(kAfter)}};
}

// `subject` is what a changed scale is said to be of.
RewriteKey keyOfActivation(const Diff& diff, const Patch& patch, const std::string& subject) {
  if (RewriteKey key = keyOfRetyping(diff, patch.host, "activation"); key.action != nullptr) return key;
  std::int64_t wrappers = 0;
  std::int64_t casts = 0;
  for (const NodePair pair : patch.nodes) {
    const Side side = latestSide(pair);
    const Wrapper wrapper = pair[otherSide(side)] == kNone ? wrapperOf(diff.module(side), pair[side]) : Wrapper::kNone;
    if (wrapper != Wrapper::kNone) (wrapper == Wrapper::kCast ? casts : wrappers) += side == kAfter ? 1 : -1;
  }
  const auto isInIntegers = [&](Side side) { return givesIntegers(diff.module(side), patch.host[side]); };
  if (wrappers != 0 && std::ranges::all_of(kSides, isInIntegers))
    return {&kRewrapped, {wrappers > 0 ? "added" : "removed"}};
  if (wrappers != 0) return {wrappers > 0 ? &kActivationQuantised : &kActivationDequantised};
  if (casts != 0) return {&kActivationCast, {casts > 0 ? "added" : "removed"}};
  for (const NodePair pair : patch.nodes) {
    if (isScale(diff.module(latestSide(pair)), pair[latestSide(pair)])) continue;
    if (RewriteKey key = keyOfRetyping(diff, pair, "constant"); key.action != nullptr) return key;
  }
  return {&kRescaled, {subject}};
}

}  // namespace

std::vector<std::vector<NodePair>> findQuantisedOps(const Diff& diff) {
  if (!diff.parts().matching.isOfQuantisedModel()) return {};
  return QuantisedOpFinder(diff).run();
}

Description describeQuantisedOp(const Diff& diff, const Patch& patch) {
  const Sided<std::string> ops{diff.module(kBefore).node(patch.host[kBefore]).op.str(),
                               diff.module(kAfter).node(patch.host[kAfter]).op.str()};
  const std::optional<LayerPair> layer = layerPairOf(diff, patch.host);
  RewriteKey key;
  if (ops[kBefore] != ops[kAfter]) {
    key = {&kOpQuantised, {ops[kBefore], ops[kAfter]}};
  } else if (layer && layer->precisions[kBefore] != layer->precisions[kAfter]) {
    key = {&kValueShifted, {ops[kAfter], layer->precisions[kBefore].text(), layer->precisions[kAfter].text()}};
  } else {
    key = keyOfActivation(diff, patch, layer ? ops[kAfter] : "activation");
  }
  for (const NodePair pair : patch.nodes) {
    const Side side = latestSide(pair);
    if (pair[otherSide(side)] == kNone && isClamp(diff.module(side), pair[side]))
      key.also = diff.module(side).node(pair[side]).op.str() + (side == kBefore ? " left to its range" : " is back");
  }
  if (const std::string edits = editsBesidesQuantisation(diff, patch.host); !edits.empty())
    key.also += (key.also.empty() ? "" : ", and ") + edits;
  return {RewriteKind::kRetyped, std::move(key)};
}

}  // namespace opdiff
