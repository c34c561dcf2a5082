// Which variable each entry of a checkpoint goes to, as the graph's own restore ops say.
#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "core/graph/module.h"
#include "core/read/tensorflow/meta_graph.h"

namespace opdiff::tf {

// The top-level variables by the key that is restored into them. A partitioned variable has several, and what is no
// variable, such as a table's contents, none.
using Restores = std::map<std::string, std::vector<NodeId>>;

Restores findRestores(const Module& module, const MetaGraph& metaGraph);

// The key of the checkpoint's own list of objects.
inline constexpr std::string_view kObjectListKey = "_CHECKPOINTABLE_OBJECT_GRAPH";

// The top-level variable that an input is, or is read from. kNone if there is none.
NodeId variableBehind(const Module& module, NodeId user, std::size_t slot, GraphId top);

// The keys or the slices in one of a saver's constants, or in the input that is one. Empty for any other node.
const std::vector<std::string>& listedStrings(const Module& module, const MetaGraph& metaGraph, NodeId list);
const std::vector<std::string>& listedStrings(const Module& module, const MetaGraph& metaGraph, NodeId user,
                                              std::size_t slot);

// What a call, a loop or a branch hands to this parameter of its callee. kNone for any other caller.
NodeId operandFor(const Module& module, NodeId caller, NodeId parameter);

}  // namespace opdiff::tf
