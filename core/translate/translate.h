// Brings StableHLO into HLO's terms, so that the two can be compared.
//
//   const Sided<Translation> sides = inCommonTerms({stableHlo, hlo});
//   diffModules(modulesOf(sides), options);
//
// It follows XLA's exporter, which also folds constants and drops dead ops. Whatever has no translation is withheld, so
// a comparison that meets it never finds the two equal.
#pragma once

#include <memory>
#include <vector>

#include "core/graph/module.h"
#include "core/graph/side.h"

namespace opdiff {

struct Translation {
  // What to compare. It is `written` itself if that needed no translation.
  std::shared_ptr<const Module> module;
  std::shared_ptr<const Module> written;
  // By node of `module`, and by node of `written`. Empty without a translation.
  std::vector<NodeId> writtenNodes;
  std::vector<NodeId> translatedNodes;

  // The written node that this one was made for. Several may share one.
  NodeId writtenNode(NodeId node) const { return node == kNone || module == written ? node : writtenNodes[node]; }
  // The node that does a written one's work, or kNone if it was dead or folded into its users.
  NodeId translatedNode(NodeId node) const { return node == kNone || module == written ? node : translatedNodes[node]; }
};

// Whether they are of one family, or inCommonTerms makes them so.
bool areComparable(const Module& one, const Module& other);

// If one is StableHLO and the other HLO, translates the first. Any other pair keeps its nodes and graphs. Where
// two models offer several signatures, both get one that they share as their entry.
Sided<Translation> inCommonTerms(const Sided<std::shared_ptr<const Module>>& modules);

inline Sided<std::shared_ptr<const Module>> modulesOf(const Sided<Translation>& sides) {
  return {sides[kBefore].module, sides[kAfter].module};
}

}  // namespace opdiff
