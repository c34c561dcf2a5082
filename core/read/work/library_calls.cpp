// A backend config is JSON in one canonical text, so a member is found by its key, without parsing the rest.
#include "core/read/work/library_calls.h"

#include <algorithm>
#include <array>

#include "core/base/saturating.h"
#include "core/base/text_map.h"
#include "core/read/work/convolution.h"
#include "core/read/work/xla_ops.h"

namespace opdiff::work {
namespace {

// The results after the first are mostly scratch space.
void countLibraryCall(Tally& op, std::int64_t flops) {
  op.work.flops = flops;
  op.work.bytesAccessed = sum({op.operandBytes(), op.bytes(op.firstResult())});
}

void countGemm(Tally& op) {
  const auto numbers = textAfter(op.text("backend_config"), R"("dot_dimension_numbers":)", "}");
  if (!numbers) return countLibraryCall(op, op.unknown());
  countLibraryCall(op, dotFlops(op, op.parsed(textAfter(*numbers, "lhs_contracting_dimensions", "]").value_or(""))));
}

void countOneDnnMatmul(Tally& op) {
  const bool isTransposed = textAfter(op.text("backend_config"), R"("transpose_a":)", ",}") == "true";
  countLibraryCall(op, dotFlops(op, {std::ssize(op.sizes(op.operand(0))) - (isTransposed ? 2 : 1)}));
}

// The window and the labels of all three are those of the forward convolution.
void countForwardConvolution(Tally& op) {
  countLibraryCall(op, labelledConvolutionFlops(op, op.operand(0), op.operand(1), op.firstResult()));
}

void countInputGradient(Tally& op) {
  countLibraryCall(op, labelledConvolutionFlops(op, op.firstResult(), op.operand(1), op.operand(0)));
}

void countFilterGradient(Tally& op) {
  countLibraryCall(op, labelledConvolutionFlops(op, op.operand(0), op.firstResult(), op.operand(1)));
}

// A Pallas kernel may carry its author's figures.
void countEstimatedKernel(Tally& op) {
  const auto estimate = textAfter(op.text("backend_config"), R"("cost_estimate":)", "}");
  const auto figure = [&](std::string_view key) {
    const std::int64_t number = itemOr(op, op.parsed(textAfter(*estimate, key, ",").value_or("")), 0, 0);
    return number < 0 ? op.unknown() : std::min(number, kSaturated);
  };
  if (!estimate) {
    op.unknown();
    return;
  }
  op.work.flops = figure(R"("flops":)");
  op.work.transcendentals = figure(R"("transcendentals":)");
  op.work.bytesAccessed = figure(R"("bytes_accessed":)");
}

constexpr auto kCallTargets = std::to_array<NameRow<Rule>>({
    {"__cublas$gemm __cublas$lt$matmul __cublas$lt$matmul$f8 __cublas$lt$matmul$mx", countGemm},
    {"__onednn$matmul", countOneDnnMatmul},
    {"__cudnn$convForward __cudnn$convForwardGraph __cudnn$convBiasActivationForward", countForwardConvolution},
    {"__cudnn$convBackwardInput", countInputGradient},
    {"__cudnn$convBackwardFilter", countFilterGradient},
    {"tpu_custom_call", countEstimatedKernel},
    {"PadToStatic SliceToDynamic", countMove},
    {"AllocateBuffer AssumeGatherIndicesInBound ConcatBitcast CreateBuffer InspectSharding LayoutConstraint "
     "MoveToDevice MoveToHost NopReturnToken Pin SPMDFullToShardShape SPMDShardToFullShape SetBound Sharding "
     "ShardingGroup Unpin annotate_device_placement shape_assertion",
     countNothing},
});

}  // namespace

void countCustomCall(Tally& op, std::string_view target) {
  if (const Rule* rule = findByName<kCallTargets>(target)) {
    (*rule)(op);
  } else if (!target.starts_with("xla.sdy.")) {
    op.unknown();
  }
}

bool callsContraction(std::string_view target) {
  static constexpr std::array<Rule, 5> kContractions{countGemm, countOneDnnMatmul, countForwardConvolution,
                                                     countInputGradient, countFilterGradient};
  const Rule* rule = findByName<kCallTargets>(target);
  return rule != nullptr && std::ranges::count(kContractions, *rule) > 0;
}

}  // namespace opdiff::work
