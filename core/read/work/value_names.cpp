#include "core/read/work/value_names.h"

#include <re2/re2.h>

#include <string>

namespace opdiff::work {

std::string_view authoredNameOfCompiled(const Module& module, NodeId id) {
  static const RE2 kMadeUp(R"((?:[Aa]rg|param|parameter)[_\d]*)");
  const Node& node = module.node(id);
  const std::string_view stem = node.name.view().substr(0, node.name.view().find('.'));
  return node.opClass != OpClass::kParameter || RE2::FullMatch({stem.data(), stem.size()}, kMadeUp) ? "" : stem;
}

std::string_view authoredNameInGraphDef(const Module& module, NodeId id) {
  const Node& node = module.node(id);
  // Tracing names a captured handle after the op that first reads it.
  if (node.opClass == OpClass::kResult || node.name.view().ends_with("/resource")) return {};
  const std::string_view weight = weightNameInGraphDef(module, id);
  return weight.empty() ? node.name.view() : weight;
}

// "dense/MatMul/ReadVariableOp/resource", which as a function's argument is "dense_matmul_readvariableop_resource".
std::string_view weightNameInGraphDef(const Module& module, NodeId id) {
  static const RE2 kSuffix(R"((?i)([/_]ReadVariableOp(?:_\d+)?[/_]resource(?:_\d+)?)$)");
  const Node& node = module.node(id);
  if (node.opClass != OpClass::kParameter && node.opClass != OpClass::kConstant) return {};
  const std::string_view name = node.name.view();
  std::string suffix;
  return RE2::PartialMatch({name.data(), name.size()}, kSuffix, &suffix) ? name.substr(0, name.size() - suffix.size())
                                                                         : "";
}

}  // namespace opdiff::work
