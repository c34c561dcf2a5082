// Which variable each entry of a checkpoint goes to, as the graph's own restore ops say.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "core/graph/module.h"
#include "core/read/tensorflow/meta_graph.h"

namespace opdiff::tf {

// The top-level variables by the key that is restored into them. A partitioned variable has several, and what is no
// variable, such as a table's contents, none.
using Restores = std::map<std::string, std::vector<NodeId>>;

Restores findRestores(const Module& module, const MetaGraph& metaGraph);

// What a call, a loop or a branch hands to this parameter of its callee. kNone for any other caller.
NodeId operandFor(const Module& module, NodeId caller, NodeId parameter);

}  // namespace opdiff::tf
