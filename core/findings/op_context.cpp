#include "core/findings/op_context.h"

#include "core/base/text.h"
#include "core/graph/authored_name.h"
#include "core/graph/contents.h"
#include "core/graph/provenance.h"

namespace opdiff {
namespace {

OpContext contextOfScope(std::string_view scope, bool isBackwardOp) {
  const std::size_t remat = scope.rfind("rematted_computation");
  OpContext context{.isBackward = isBackwardOp,
                    .isRecomputed = remat != std::string::npos,
                    .isInRecomputedCall = remat != std::string::npos && scope.find("jit(", remat) != std::string::npos};
  for (const std::string_view name : authoredScopesOf(scope)) context.scopes.emplace_back(name);
  return context;
}

}  // namespace

const OpContext& OpContexts::of(const Module& module, NodeId node) {
  const Node& own = module.node(node);
  // A fusion's ops have whole names, and there are too many fusions to ask for each.
  const GraphId graph =
      module.graph(own.graph).kind == GraphKind::kFusion || own.origin.opName.empty() ? kNone : own.graph;
  // A call's own name holds the transformation: "transpose(jvp(jit(relu)))".
  const bool isBackwardCall = own.opClass == OpClass::kCall && marksBackward(primitiveOf(module, node));
  const auto [entry, isNew] = known_.try_emplace(std::tuple(&module, own.origin.scope, graph, isBackwardCall));
  if (isNew) entry->second = contextOfScope(wholeScope(module, node), isBackwardCall || isBackward(module, node));
  return entry->second;
}

std::string_view authoredNameOf(const Module& module, NodeId node) {
  const Node& own = module.node(node);
  std::string_view name = primitiveOf(module, node);
  name = name.substr(0, name.find('['));
  name = name.substr(name.rfind('(') + 1);
  name = name.substr(0, name.find(')'));
  return name.empty() ? own.op.view() : name;
}

}  // namespace opdiff
