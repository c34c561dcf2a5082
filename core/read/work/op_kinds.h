// The kind of an op, by its name.
#pragma once

#include <string_view>

#include "core/graph/cost_rules.h"

namespace opdiff::work {

OpKind tensorFlowOpKind(std::string_view op);

OpKind hloKind(const Module& module, NodeId id);
OpKind mlirKind(const Module& module, NodeId id);
OpKind graphDefKind(const Module& module, NodeId id);

}  // namespace opdiff::work
