#include <algorithm>
#include <array>
#include <numeric>
#include <set>

#include "core/base/saturating.h"
#include "core/base/text_map.h"
#include "core/read/work/convolution.h"
#include "core/read/work/fusion_border.h"
#include "core/read/work/library_calls.h"
#include "core/read/work/op_kinds.h"
#include "core/read/work/placement.h"
#include "core/read/work/rules.h"
#include "core/read/work/value_names.h"
#include "core/read/work/xla_ops.h"

namespace opdiff::work {
namespace {

void countHloDot(Tally& op) {
  op.accessAll();
  op.work.flops = dotFlops(op, op.integers("lhs_contracting_dims"));
}

void countHloRaggedDot(Tally& op) {
  op.accessAll();
  Integers bound;
  for (const char* key : {"rhs_batch_dims", "rhs_contracting_dims", "rhs_group_dims"})
    std::ranges::copy(op.integers(key), std::back_inserter(bound));
  op.work.flops = raggedDotFlops(op, bound);
}

void countHloConvolution(Tally& op) {
  op.accessAll();
  op.work.flops = labelledConvolutionFlops(op, op.operand(0), op.operand(1), op.result());
}

void countHloReduceWindow(Tally& op) { countReduceWindow(op, windowField(op, "size="), windowField(op, "pad=")); }
void countHloSelectAndScatter(Tally& op) { countSelectAndScatter(op, windowField(op, "size=")); }
void countHloCustomCall(Tally& op) { countCustomCall(op, op.text("custom_call_target")); }

Integers minorToMajor(Tally& op, const Type* type) {
  if (type != nullptr && !type->layout.empty())
    return op.parsed(textAfter(type->layout.view(), "{", ":}").value_or(""));
  Integers axes(op.sizes(type).size());
  std::iota(axes.rbegin(), axes.rend(), 0);
  return axes;
}

// It is free if the layouts undo it.
void countHloTranspose(Tally& op) {
  const Integers permutation = op.integers("dimensions");
  Integers order = minorToMajor(op, op.result());
  for (std::int64_t& axis : order) axis = op.at(permutation, axis);
  if (order != minorToMajor(op, op.operand(0))) op.accessAll();
}

void countCollectiveStart(Tally& op) {
  op.accessAll();
  op.unwrapResult();
  op.work.collectiveBytes = std::max(op.operandBytes(), op.resultBytes());
}

constexpr auto kHloOnlyRules = std::to_array<NameRow<Rule>>({
    {"dot scaled-dot", countHloDot},
    {"ragged-dot", countHloRaggedDot},
    {"convolution", countHloConvolution},
    {"reduce-window", countHloReduceWindow},
    {"select-and-scatter", countHloSelectAndScatter},
    {"custom-call", countHloCustomCall},
    {"transpose", countHloTranspose},
    {"all-gather-start collective-permute-start", countCollectiveStart},
    {"all-reduce-start", countAllReduce},
    {"async-start", countCall},
    {"copy-start", countMove},
});

Rule findHloRule(std::string_view opcode) {
  if (const Rule* own = findByName<kHloOnlyRules>(opcode)) return *own;
  const OpRule* shared = findXlaRule(opcode);
  return shared == nullptr ? nullptr : shared->count;
}

constexpr std::string_view kStart = "-start";

bool continuesAsync(std::string_view opcode) { return opcode.ends_with("-done") || opcode.ends_with("-update"); }

OpWork hloWork(const Module& module, NodeId node) {
  Tally op(module, node);
  const std::string_view opcode = op.node().op.view();
  Rule rule = findHloRule(opcode);
  if (rule == nullptr && continuesAsync(opcode)) rule = countMove;
  if (rule == nullptr) return {.isUnknown = true};
  rule(op);
  return op.work;
}

OpHabits hloHabits(const Module& module, NodeId id) {
  const Node& node = module.node(id);
  const std::string_view opcode = node.op.view();
  if (node.opClass == OpClass::kFusion) return habitsOfFusion(module, id);
  if (node.law == Law::kSends || node.law == Law::kReceives) return {.startsAsync = true};
  if (const OpRule* rule = findXlaRule(opcode)) return rule->habits;
  const Attribute* thread = module.findAttribute(id, "async_execution_thread");
  // An update ends one stretch of the work and starts the next.
  return {.startsAsync = opcode.ends_with(kStart) || opcode.ends_with("-update"),
          .endsAsync = continuesAsync(opcode),
          .leavesThread = thread != nullptr && !thread->isDefault};
}

// Each is a parameter's number and then the path to a part of it, as "(0,{1,2})" has them.
std::set<Integers> donatedParts(const Graph& entry) {
  std::set<Integers> parts;
  for (const Attribute& attribute : entry.attributes) {
    if (attribute.facet != Facet::kDonation || !attribute.isKnown()) continue;
    std::string_view rest = attribute.value.view();
    while (const std::optional<std::string_view> item = textAfter(rest, "(", ")")) {
      if (const std::optional<Integers> part = integersIn(*item); part && !part->empty()) parts.insert(*part);
      rest.remove_prefix(rest.find('(') + 1 + item->size());
    }
  }
  return parts;
}

std::int64_t bytesAt(const Type* type, std::span<const std::int64_t> path) {
  for (const std::int64_t index : path) {
    if (type == nullptr || index < 0 || index >= std::ssize(type->members)) return 0;
    type = type->members[index];
  }
  return type == nullptr ? 0 : type->bytes.value_or(0);
}

std::vector<Donation> hloDonations(const Module& module) {
  const Graph& entry = module.graph(module.entry());
  const auto positionOf = [&](NodeId id) -> std::int64_t { return module.node(id).position; };
  std::vector<Donation> donations;
  for (const Integers& part : donatedParts(entry)) {
    const auto found = std::ranges::lower_bound(entry.parameters, part.front(), {}, positionOf);
    if (found == entry.parameters.end() || positionOf(*found) != part.front()) continue;
    const NodeId parameter = *found;
    if (donations.empty() || donations.back().parameter != parameter) donations.push_back({parameter});
    std::int64_t& bytes = donations.back().bytes;
    bytes = saturatingSum(bytes, bytesAt(module.typeOf({parameter}), std::span(part).subspan(1)));
  }
  return donations;
}

}  // namespace

const CostRules kHloRules{hloWork, hloHabits, hloDonations, hloKind, placementByAttributes, authoredNameOfCompiled};

}  // namespace opdiff::work
