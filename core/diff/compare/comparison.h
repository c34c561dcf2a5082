// What differs between the partners of a matching.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "core/diff/diff.h"
#include "core/diff/matching.h"
#include "core/diff/rules.h"

namespace opdiff {

struct Findings;

struct Comparison {
  // Starts with no changes, and with the edges marked that have an unpaired end.
  explicit Comparison(const Matching& matching);

  // Takes the findings for the next node before, paired or not, and leaves them empty.
  void addNode(Findings& findings);
  // The same for a pair of graphs.
  void addGraphs(Sided<GraphId> graphs, Facet facet, Findings& findings);

  // Ordered by kind.
  std::span<const Change> changesOf(NodeId before) const {
    return {changes.data() + changeStarts[before], changes.data() + changeStarts[before + 1]};
  }

  std::vector<Change> changes;
  std::vector<std::uint32_t> changeStarts{0};
  std::vector<GraphChange> graphChanges;
  Sided<std::vector<bool>> changedEdges;
  std::array<std::int64_t, kAspectCount> ignored{};
  std::int64_t uncompared = 0;
  std::vector<Withheld> withheld;

 private:
  void takeCounts(Findings& findings);

  ModulePair modules_;
};

// The full comparison, of nodes and of graphs.
Comparison compareFully(const Matching& matching, const Rules& rules);

// tf_op_graph's check, which looks at a node's op and `identity` alone.
Comparison compareIdentities(const Matching& matching);
bool isInIdentityCheck(const Module& module, NodeId node);

}  // namespace opdiff
