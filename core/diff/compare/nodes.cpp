#include <algorithm>

#include "core/diff/compare/comparison.h"
#include "core/diff/compare/graphs.h"
#include "core/diff/compare/inputs.h"
#include "core/diff/compare/values.h"
#include "core/diff/fingerprints.h"

namespace opdiff {
namespace {

GraphId calleeWithRole(std::span<const Callee> callees, std::size_t likelyIndex, Symbol role) {
  if (likelyIndex < callees.size() && callees[likelyIndex].role == role) return callees[likelyIndex].graph;
  const auto found = std::ranges::find(callees, role, &Callee::role);
  return found == callees.end() ? kNone : found->graph;
}

class NodeComparer {
 public:
  NodeComparer(const Matching& matching, const Rules& rules, Comparison& comparison)
      : matching_(matching),
        before_(matching.module(kBefore)),
        after_(matching.module(kAfter)),
        rules_(rules),
        inputs_(matching, rules, comparison.changedEdges) {}

  void compare(NodePair pair, bool reordered, Findings& findings) {
    const Node& before = before_.node(pair[kBefore]);
    const Node& after = after_.node(pair[kAfter]);
    const bool sameOp = before.op == after.op || (before.isTerminator && after.isTerminator);
    if (!sameOp) findings.changes.push_back({ChangeKind::kOp, "", {before.op.str(), after.op.str()}});
    compareTypes(rules_, {before_.types(pair[kBefore]), after_.types(pair[kAfter])}, findings);
    // What another op's type leaves open is no gap in the files.
    if (!sameOp) findings.uncompared = 0;
    const bool isRenumbered = rules_.ignores(Aspect::kOperandOrder) && inputs_.reordersCaptures(pair);
    compareAttributes(pair, sameOp, isRenumbered, findings);
    compareDevices(rules_, {before.device, after.device}, findings);
    if (isRenumbered) {
      findings.ignored.insert(Aspect::kOperandOrder);
    } else {
      inputs_.compareData(pair, findings);
    }
    inputs_.compareControl(pair, findings);
    compareCallees(pair, findings);
    if (matching_.graphPartner(kBefore, before.graph) != after.graph) {
      findings.changes.push_back(
          {ChangeKind::kMoved, "", {before_.graph(before.graph).name.str(), after_.graph(after.graph).name.str()}});
    }
    if (before.name != after.name && before_.family().names != NameTrust::kNever && !before.isNameless) {
      recordDifference(rules_, Aspect::kNames, findings,
                       [&] { return Change{ChangeKind::kNames, "", {before.name.str(), after.name.str()}}; });
    }
    if (reordered) recordDifference(rules_, Aspect::kOrder, findings, [&] { return describeOrder(pair); });
  }

 private:
  void compareAttributes(NodePair pair, bool sameOp, bool isRenumbered, Findings& findings) const {
    bool writesPosition = false;
    forEachAttribute({before_.attributes(pair[kBefore]), after_.attributes(pair[kAfter])},
                     [&](Sided<const Attribute*> attributes) {
                       writesPosition |= eitherOf(attributes).facet == Facet::kPosition;
                       if (isBoundFromOutside(pair, attributes)) {
                         ++findings.uncompared;
                       } else if (!isRenumbered || eitherOf(attributes).facet != Facet::kPosition) {
                         compareAttribute(rules_, matching_.modules(), attributes, sameOp, findings);
                       }
                     });
    const NodePair captured{before_.node(pair[kBefore]).captured, after_.node(pair[kAfter]).captured};
    if (captured[kBefore] != kNone && captured[kAfter] != kNone) return compareCaptured(captured, findings);
    const std::int32_t before = before_.node(pair[kBefore]).position;
    const std::int32_t after = after_.node(pair[kAfter]).position;
    if (sameOp && !writesPosition && before != after) {
      findings.changes.push_back(
          {ChangeKind::kAttr, "position", {std::to_string(before), std::to_string(after)}, Facet::kPosition});
    }
  }

  // A model gives its variable a value, where its bare graph leaves that to whoever runs it.
  bool isBoundFromOutside(NodePair pair, Sided<const Attribute*> attributes) const {
    const Attribute& given = eitherOf(attributes);
    return given.facet == Facet::kConstant && given.isKnown() && std::ranges::any_of(kSides, [&](Side side) {
             return attributes[side] == nullptr &&
                    matching_.module(side).node(pair[side]).external == External::kCapture;
           });
  }

  void compareCaptured(NodePair variables, Findings& findings) const {
    if (matching_.partner(kBefore, variables[kBefore]) == variables[kAfter]) return;
    findings.changes.push_back({ChangeKind::kInputs,
                                "captured",
                                {capturedName(before_, variables[kBefore]), capturedName(after_, variables[kAfter])}});
  }

  void compareCallees(NodePair pair, Findings& findings) {
    const Sided<std::span<const Callee>> callees{before_.callees(pair[kBefore]), after_.callees(pair[kAfter])};
    for (const Side side : kSides) {
      for (std::size_t i = 0; i < callees[side].size(); ++i) {
        const Callee& callee = callees[side][i];
        const GraphId other = calleeWithRole(callees[otherSide(side)], i, callee.role);
        const Sided<GraphId> graphs = oriented(side, callee.graph, other);
        if (other != kNone && (side == kAfter || isSameCallee(graphs))) continue;
        findings.changes.push_back(
            {ChangeKind::kCallee, callee.role.str(), {calleeText(kBefore, graphs), calleeText(kAfter, graphs)}});
      }
    }
  }

  bool isSameCallee(Sided<GraphId> graphs) {
    if (matching_.graphPartner(kBefore, graphs[kBefore]) == graphs[kAfter]) return true;
    if (fingerprints_[kBefore].empty()) {
      for (const Side side : kSides) fingerprints_[side] = graphFingerprints(matching_.module(side), rules_);
    }
    return fingerprints_[kBefore][graphs[kBefore]] == fingerprints_[kAfter][graphs[kAfter]];
  }

  std::string calleeText(Side side, Sided<GraphId> graphs) const {
    return graphs[side] == kNone ? "" : matching_.module(side).graph(graphs[side]).name.str();
  }

  Change describeOrder(NodePair pair) {
    Change change{ChangeKind::kOrder};
    for (const Side side : kSides) {
      if (places_[side].empty()) places_[side] = placesInGraphs(matching_.module(side));
      change.values[side] = std::to_string(places_[side][pair[side]]);
    }
    return change;
  }

  const Matching& matching_;
  const Module& before_;
  const Module& after_;
  const Rules& rules_;
  InputComparer inputs_;
  // Most comparisons need neither, so both are filled on first use.
  Sided<std::vector<Hash>> fingerprints_;
  Sided<std::vector<std::uint32_t>> places_;
};

}  // namespace

Comparison compareFully(const Matching& matching, const Rules& rules) {
  Comparison comparison(matching);
  const std::vector<bool> reordered = compareGraphs(matching, rules, comparison);
  NodeComparer comparer(matching, rules, comparison);
  Findings findings;
  for (NodeId id = 0; id < reordered.size(); ++id) {
    const NodePair pair{id, matching.partner(kBefore, id)};
    if (pair[kAfter] != kNone) comparer.compare(pair, reordered[id], findings);
    comparison.addNode(pair, findings);
  }
  return comparison;
}

}  // namespace opdiff
