#include <vector>

#include "core/read/work/op_kinds.h"
#include "core/read/work/placement.h"
#include "core/read/work/rules.h"
#include "core/read/work/tensorflow_ops.h"
#include "core/read/work/value_names.h"

namespace opdiff::work {
namespace {

// An XlaCallModule holds StableHLO, whose ops have a dialect. TensorFlow's own names have no dots.
bool isEmbeddedMlir(const Module& module, const Node& node) {
  return module.graph(node.graph).embedded && node.op.view().find('.') != std::string_view::npos;
}

const OpRule* findGraphDefRule(const Node& node) {
  static constexpr OpRule kNoWork{countNothing};
  static constexpr OpRule kCall{countCall};
  if (node.synthetic || node.checkpoints || node.opClass == OpClass::kParameter) return &kNoWork;
  // A function's own name may stand for an op.
  if (node.opClass == OpClass::kCall || node.opClass == OpClass::kFusion) return &kCall;
  return findTensorFlowRule(node.op.view());
}

OpWork tensorFlowWork(const Module& module, NodeId id) {
  const Node& node = module.node(id);
  if (isEmbeddedMlir(module, node)) return kMlirRules.work(module, id);
  OpWork work = workBy(findGraphDefRule(node), module, id);
  if (node.opClass == OpClass::kFusion) {
    Tally border(module, id);
    border.accessAll();
    work.bytesAccessed = border.work.bytesAccessed;
    work.isUnknown = work.isUnknown || border.work.isUnknown;
  }
  return work;
}

OpHabits tensorFlowHabits(const Module& module, NodeId id) {
  const Node& node = module.node(id);
  return isEmbeddedMlir(module, node) ? kMlirRules.habits(module, id) : habitsBy(findGraphDefRule(node));
}

OpKind tensorFlowKind(const Module& module, NodeId id) {
  return isEmbeddedMlir(module, module.node(id)) ? mlirKind(module, id) : graphDefKind(module, id);
}

// A GraphDef has no way to say so.
std::vector<Donation> tensorFlowDonations(const Module& /*module*/) { return {}; }

}  // namespace

const CostRules kTensorFlowRules{tensorFlowWork,        tensorFlowHabits,       tensorFlowDonations, tensorFlowKind,
                                 placementByAttributes, authoredNameInGraphDef, weightNameInGraphDef};

}  // namespace opdiff::work
