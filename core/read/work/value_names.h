// What a node's own name has of the name that the author gave its value. See CostRules::authoredName.
#pragma once

#include <string_view>

#include "core/graph/module.h"

namespace opdiff::work {

// Where a compiler names the nodes: "x" for the parameter "x.1", and nothing for "Arg_0.1" or for an op.
std::string_view authoredNameOfCompiled(const Module& module, NodeId id);
std::string_view authoredNameInGraphDef(const Module& module, NodeId id);

// See CostRules::weightName.
std::string_view weightNameInGraphDef(const Module& module, NodeId id);

}  // namespace opdiff::work
