// The ops of TensorFlow and StableHLO that only quantise or dequantise a value.
#include <absl/strings/numbers.h>

#include "core/base/text.h"
#include "core/graph/quantisation.h"
#include "core/read/work/rules.h"

namespace opdiff::work {
namespace {

Wrapper wrapperOfFrameworkOp(const Module& module, NodeId node) {
  std::string_view op = module.node(node).op.view();
  if (op.ends_with(".uniform_quantize")) return Wrapper::kQuantize;
  if (op.ends_with(".uniform_dequantize")) return Wrapper::kDequantize;
  if (op.starts_with("tf.")) op.remove_prefix(3);
  if (op == "QuantizeV2" || op == "UniformQuantize" || op == "UniformRequantize") return Wrapper::kQuantize;
  if (op == "Dequantize" || op == "UniformDequantize") return Wrapper::kDequantize;
  const bool rounds = op.starts_with("FakeQuantWithMinMax") || op.starts_with("QuantizeAndDequantize");
  return rounds && !op.ends_with("Gradient") && !op.ends_with("Grad") ? Wrapper::kFakeQuantize : Wrapper::kNone;
}

OperandCoding codingOfFrameworkOp(const Module& module, NodeId node, std::int32_t /*slot*/) {
  constexpr int kUsualBits = 8;
  if (wrapperOf(module, node) != Wrapper::kFakeQuantize) return {};
  const Attribute* written = module.findAttribute(node, "num_bits");
  int bits = 0;
  if (written == nullptr || !absl::SimpleAtoi(toAbsl(written->value.view()), &bits)) bits = kUsualBits;
  return {.element = findElementType("s" + std::to_string(bits))};
}

}  // namespace

const QuantisationRules kFrameworkWrappers{.wrapper = wrapperOfFrameworkOp, .coding = codingOfFrameworkOp};

}  // namespace opdiff::work
