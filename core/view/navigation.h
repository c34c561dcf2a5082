// The places that a user steps through: the graphs worth listing, and the changes in reading order.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "core/view/subject.h"

namespace opdiff {

struct GraphEntry {
  Sided<GraphId> graphs{kNone, kNone};
  std::string name;
  // The larger side's.
  std::int64_t nodes = 0;
  std::int64_t changes = 0;
};

// "main", or "fusion.1 → fusion.2" where the partners' names differ.
std::string nameOfGraphs(const Subject& subject, const Sided<GraphId>& graphs);

// The entry, the graphs with changes, then the rest, each by size. Unchanged trivial reducers are left out.
std::vector<GraphEntry> listGraphs(const Subject& subject);

// Every node that is not the same, once: graph by graph as listGraphs has them, and in each from top to bottom.
std::vector<NodeRef> listChanges(const Subject& subject);

}  // namespace opdiff
