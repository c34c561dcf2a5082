// Output position o and kernel position k read the padded input at o × stride + k × kernelDilation. The pairs that miss
// the holes form a lattice, and those that also miss the padding lie between two parallel lines. So their number is a
// difference of sums of floors.
#include "core/read/work/convolution.h"

#include <algorithm>
#include <numeric>
#include <utility>
#include <vector>

#include "core/base/saturating.h"

namespace opdiff::work {
namespace {

__extension__ using WideInteger = __int128;

WideInteger floorQuotient(WideInteger a, WideInteger b) { return a / b - (a % b < 0 ? 1 : 0); }
WideInteger floorRemainder(WideInteger a, WideInteger b) { return a - floorQuotient(a, b) * b; }

// The sum of floor((start + slope × i) / divisor) for i below `count`. Each round counts the same points with the axes
// exchanged, which shrinks the numbers as Euclid's algorithm does.
WideInteger floorSum(WideInteger count, WideInteger start, WideInteger slope, WideInteger divisor) {
  WideInteger total = 0;
  while (count > 0) {
    total += floorQuotient(start, divisor) * count + floorQuotient(slope, divisor) * (count * (count - 1) / 2);
    slope = floorRemainder(slope, divisor);
    const WideInteger end = floorRemainder(start, divisor) + slope * count;
    count = end / divisor;
    start = end % divisor;
    std::swap(slope, divisor);
  }
  return total;
}

// The least x with factor × x ≡ wanted. `wanted` must be a multiple of gcd(factor, modulus).
WideInteger solveCongruence(WideInteger factor, WideInteger wanted, WideInteger modulus) {
  WideInteger divisor = modulus;
  WideInteger multiple = 0;
  for (WideInteger next = 1; factor != 0;) {
    multiple = std::exchange(next, multiple - divisor / factor * next);
    divisor = std::exchange(factor, divisor % factor);
  }
  return floorRemainder(multiple * (wanted / divisor), modulus / divisor);
}

// Row t has the kernel position firstKernel + t × kernelStep, and the output positions that are congruent to
// firstOutput + t × shear, modulo outputStep.
struct PairLattice {
  WideInteger firstKernel = 0;
  WideInteger kernelStep = 1;
  WideInteger firstOutput = 0;
  WideInteger shear = 0;
  WideInteger outputStep = 1;
};

// Nothing if every pair falls into a hole.
std::optional<PairLattice> latticeOf(const SpatialAxis& axis) {
  const std::int64_t shared = std::gcd(axis.stride, axis.inputDilation);
  const std::int64_t common = std::gcd(shared, axis.kernelDilation);
  if (axis.padding % common != 0) return std::nullopt;
  const WideInteger first = solveCongruence(axis.kernelDilation, axis.padding, shared);
  const WideInteger step = shared / common;
  return PairLattice{
      first, step, solveCongruence(axis.stride, axis.padding - first * axis.kernelDilation, axis.inputDilation),
      solveCongruence(axis.stride, -step * axis.kernelDilation, axis.inputDilation), axis.inputDilation / shared};
}

// The pairs of the lattice that read the padded input at `last` or before.
WideInteger pairsUpTo(const SpatialAxis& axis, const PairLattice& lattice, WideInteger last) {
  const auto rowsReaching = [&](WideInteger output) {
    const WideInteger kernel =
        std::min<WideInteger>(axis.kernel - 1, floorQuotient(last - output * axis.stride, axis.kernelDilation));
    return std::max<WideInteger>(0, floorQuotient(kernel - lattice.firstKernel, lattice.kernelStep) + 1);
  };
  const WideInteger rows = rowsReaching(0);
  const WideInteger whole = rowsReaching(axis.output - 1);
  const WideInteger start = last - lattice.firstKernel * axis.kernelDilation - lattice.firstOutput * axis.stride;
  const WideInteger slope = -lattice.kernelStep * axis.kernelDilation - lattice.shear * axis.stride;
  return floorSum(whole, axis.output - 1 - lattice.firstOutput, -lattice.shear, lattice.outputStep) +
         floorSum(rows - whole, start + slope * whole, slope, lattice.outputStep * axis.stride) -
         floorSum(rows, -1 - lattice.firstOutput, -lattice.shear, lattice.outputStep);
}

// An array's sizes under the letters of "b01f".
struct LabelledSizes {
  std::string_view labels;
  Integers sizes;

  std::int64_t of(Tally& op, char label) const { return op.at(sizes, static_cast<std::int64_t>(labels.find(label))); }
  // cuDNN splits a vector of features off into a dimension without a label.
  std::int64_t features(Tally& op, char label) const {
    return product({of(op, label), labels.find('?') == std::string_view::npos ? 1 : of(op, '?')});
  }
};

}  // namespace

std::optional<std::int64_t> positionPairs(const SpatialAxis& axis) {
  constexpr std::int64_t kLargest = std::int64_t{1} << 31;
  const auto [fewest, most] = std::minmax({axis.input, axis.kernel, axis.output});
  const auto [shortest, longest] = std::minmax({axis.stride, axis.inputDilation, axis.kernelDilation});
  if (fewest < 0 || shortest < 1 || std::max({most, longest, axis.padding}) > kLargest || axis.padding < -kLargest)
    return std::nullopt;
  const std::optional<PairLattice> lattice = latticeOf(axis);
  if (fewest == 0 || !lattice) return 0;
  const WideInteger pairs = pairsUpTo(axis, *lattice, axis.padding + (axis.input - 1) * axis.inputDilation) -
                            pairsUpTo(axis, *lattice, axis.padding - 1);
  return static_cast<std::int64_t>(std::min<WideInteger>(pairs, kSaturated));
}

std::int64_t samePadding(const SpatialAxis& axis) {
  if (axis.stride < 0 || axis.kernelDilation < 0) return 0;
  const auto steps = [](std::int64_t count) { return std::max<std::int64_t>(count - 1, 0); };
  const std::int64_t reach =
      sum({product({steps(axis.output), axis.stride}), product({steps(axis.kernel), axis.kernelDilation}), 1});
  return std::max<std::int64_t>(reach - axis.input, 0) / 2;
}

std::int64_t convolutionFlops(Tally& op, std::int64_t productsPerPair, std::span<const SpatialAxis> axes) {
  std::int64_t flops = product({2, productsPerPair});
  for (const SpatialAxis& axis : axes) {
    const std::optional<std::int64_t> pairs = positionPairs(axis);
    flops = pairs ? product({flops, *pairs}) : op.unknown();
  }
  return flops;
}

std::int64_t labelledConvolutionFlops(Tally& op, const Type* input, const Type* kernel, const Type* output) {
  const std::string_view labels = op.text("dim_labels");
  const LabelledSizes in{labels.substr(0, labels.find('_')), op.sizes(input)};
  const LabelledSizes weights{textAfter(labels, "_", "-").value_or(""), op.sizes(kernel)};
  const LabelledSizes out{textAfter(labels, "->", "").value_or(""), op.sizes(output)};
  const Integers strides = windowField(op, "stride=");
  const Integers padding = windowField(op, "pad=");
  const Integers inputDilations = windowField(op, "lhs_dilate=");
  const Integers kernelDilations = windowField(op, "rhs_dilate=");
  std::vector<SpatialAxis> axes;
  for (std::int64_t i = 0; i < 10; ++i) {
    const auto label = static_cast<char>('0' + i);
    if (in.labels.find(label) == std::string_view::npos) break;
    axes.push_back({in.of(op, label), weights.of(op, label), out.of(op, label), itemOr(op, strides, i, 1),
                    itemOr(op, padding, 2 * i, 0), itemOr(op, inputDilations, i, 1),
                    itemOr(op, kernelDilations, i, 1)});
  }
  return convolutionFlops(op, product({out.of(op, 'b'), out.features(op, 'f'), weights.features(op, 'i')}), axes);
}

Integers windowField(Tally& op, std::string_view key) {
  return op.parsed(textAfter(op.text("window"), key, " }").value_or(""));
}

std::int64_t itemOr(Tally& op, const Integers& list, std::int64_t index, std::int64_t usual) {
  return list.empty() ? usual : op.at(list, index);
}

}  // namespace opdiff::work
