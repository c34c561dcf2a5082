#include "core/read/onnx/control_flow.h"

#include <absl/strings/numbers.h>

#include <algorithm>

#include "core/base/text.h"
#include "core/read/onnx/types.h"

namespace opdiff::onnx {
namespace {

constexpr std::size_t kSteeringInputs = 2;

bool isGiven(const Value& value) { return value.source.node != kNone; }

// -1 if it is no number.
std::int64_t countIn(Symbol text) {
  std::int64_t count = 0;
  return absl::SimpleAtoi(toAbsl(text.view()), &count) ? std::max<std::int64_t>(count, 0) : -1;
}

void fixNumbers(std::span<const Value> inputs, ModuleBuilder& builder) {
  for (const Value& input : inputs) builder.node(input.source.node).hasFixedNumbers = true;
}

void bindLoop(const Owner& owner, const Body& body, Callee& callee, ModuleBuilder& builder) {
  const std::size_t steering = std::min(owner.inputs.size(), kSteeringInputs);
  const std::span<const Value> carried = owner.inputs.subspan(steering);
  callee.firstOperand = static_cast<std::uint32_t>(std::ranges::count_if(owner.inputs.first(steering), isGiven));
  if (body.inputs.size() != kSteeringInputs + carried.size() || body.outputs.empty() ||
      !std::ranges::all_of(carried, isGiven)) {
    builder.node(owner.id).hasFixedNumbers = true;
    return;
  }
  fixNumbers(body.inputs.first(kSteeringInputs), builder);
  builder.node(builder.graph(body.graph).roots.front()).hasFixedNumbers = true;
  // The body was converted as if its condition were the first one, so by induction this holds in every turn.
  if (steering > 0 && firstCondition(owner, builder) == "true" && body.outputs.front().constant == "true")
    builder.node(owner.id).tripCount = countIn(owner.inputs.front().constant);
}

void bindScan(const Owner& owner, const Body& body, ModuleBuilder& builder) {
  const auto isUsual = [&owner](std::string_view key) {
    const Attribute* list = owner.attributes->find(key);
    return list == nullptr || list->isDefault;
  };
  const Attribute* count = owner.attributes->find("num_scan_inputs");
  const std::int64_t scanned = count == nullptr ? -1 : countIn(count->value);
  // The first Scan had one more input, for the lengths of a batch.
  const bool fits = scanned > 0 && scanned <= std::ssize(body.inputs) && body.inputs.size() == owner.inputs.size() &&
                    std::ranges::all_of(owner.inputs, isGiven);
  builder.node(owner.id).hasFixedNumbers = !fits || !isUsual("scan_output_axes") || !isUsual("scan_output_directions");
  if (!fits) return;
  fixNumbers(body.inputs.last(scanned), builder);
  const std::optional<std::vector<std::int64_t>> sizes = sizesOf(owner.inputs.back().type);
  if (isUsual("scan_input_axes") && sizes && !sizes->empty()) builder.node(owner.id).tripCount = sizes->front();
}

}  // namespace

Symbol firstCondition(const Owner& owner, ModuleBuilder& builder) {
  if (owner.op != "Loop") return {};
  return owner.inputs.size() > 1 && isGiven(owner.inputs[1]) ? owner.inputs[1].constant : builder.intern("true");
}

void bindSubgraph(const Owner& owner, Symbol role, const Body& body, ModuleBuilder& builder) {
  const std::vector<Subgraph>& all = owner.attributes->subgraphs();
  Callee callee{role, body.graph};
  if (owner.op == "If" && all.size() == 2 && all[0].role == "else_branch" && all[1].role == "then_branch") {
    callee.binding = Binding::kBranch;
    callee.firstOperand = 1;
  } else if (owner.op == "Loop" && all.size() == 1) {
    callee.binding = Binding::kLoopBody;
    bindLoop(owner, body, callee, builder);
  } else if (owner.op == "Scan" && all.size() == 1) {
    callee.binding = Binding::kLoopBody;
    bindScan(owner, body, builder);
  }
  builder.addCallee(owner.id, callee);
}

}  // namespace opdiff::onnx
