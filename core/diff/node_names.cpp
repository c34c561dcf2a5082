#include "core/diff/node_names.h"

#include <algorithm>

namespace opdiff {

std::vector<NodeId> nodesNamed(const Module& module, std::string_view name) {
  std::vector<NodeId> exact;
  std::vector<NodeId> butForSigil;
  std::vector<NodeId> byKernel;
  for (NodeId id = 0; id < module.nodes().size(); ++id) {
    const std::string_view own = module.node(id).name.view();
    const std::string_view graph = module.graph(module.node(id).graph).name.view();
    const bool namesGraph = name.starts_with(graph) && name.substr(graph.size()).starts_with(':');
    const std::string_view inGraph = namesGraph ? name.substr(graph.size() + 1) : name;
    if (own == name || own == inGraph) exact.push_back(id);
    if (withoutSigil(own) == withoutSigil(inGraph)) butForSigil.push_back(id);
    if (module.family().names == NameTrust::kWithinRun && std::ranges::equal(own, name, {}, asInKernelName))
      byKernel.push_back(id);
  }
  return !exact.empty() ? exact : !butForSigil.empty() ? butForSigil : byKernel;
}

}  // namespace opdiff
