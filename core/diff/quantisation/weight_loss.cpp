#include "core/diff/quantisation/weight_loss.h"

#include <algorithm>
#include <cmath>
#include <ranges>

#include "core/base/status.h"

namespace opdiff {
namespace {

constexpr std::int64_t kValuesAtOnce = 1 << 14;
// Of a matrix that is turned, so many are held at a time.
constexpr std::int64_t kMostValuesTurned = 1 << 25;

class ErrorSums {
 public:
  void add(double original, double other) {
    if (const double error = std::abs(other - original); std::isfinite(error)) {
      signal_ += original * original;
      noise_ += error * error;
      largest_ = std::max(largest_, error);
    } else if (std::isfinite(original)) {
      noise_ = largest_ = INFINITY;
    }
  }

  WeightLoss loss(std::int64_t elements) const {
    return {.elements = elements,
            .relativeError = noise_ == 0    ? 0
                             : signal_ == 0 ? INFINITY
                                            : std::sqrt(noise_ / signal_),
            .largestError = largest_};
  }

 private:
  double signal_ = 0;
  double noise_ = 0;
  double largest_ = 0;
};

// Calls `visit` with each of the next `count` values.
absl::Status forEachValue(RealValues& values, std::int64_t count, const auto& visit) {
  std::vector<double> block;
  for (; count > 0; count -= kValuesAtOnce) {
    OPDIFF_RETURN_IF_ERROR(values.next(std::min(count, kValuesAtOnce), block));
    for (const double value : block) visit(value);
  }
  return absl::OkStatus();
}

absl::Status sumInOrder(RealValues& original, RealValues& other, std::int64_t count, ErrorSums& sums) {
  Sided<std::vector<double>> blocks;
  for (; count > 0; count -= kValuesAtOnce) {
    OPDIFF_RETURN_IF_ERROR(original.next(std::min(count, kValuesAtOnce), blocks[0]));
    OPDIFF_RETURN_IF_ERROR(other.next(std::min(count, kValuesAtOnce), blocks[1]));
    for (std::size_t i = 0; i < blocks[0].size(); ++i) sums.add(blocks[0][i], blocks[1][i]);
  }
  return absl::OkStatus();
}

// `other` has a row for each column of the original. A band of its rows is held while all the original goes by.
absl::Status sumTurned(const LayerWeight& original, RealValues& other, NumberDecoder& decoder, ErrorSums& sums) {
  const std::int64_t rows = original.dimensions[0];
  const std::int64_t columns = original.dimensions[1];
  const std::int64_t step = std::max<std::int64_t>(1, kMostValuesTurned / rows);
  std::vector<float> band;
  for (std::int64_t first = 0; first < columns; first += step) {
    const std::int64_t width = std::min(step, columns - first);
    band.resize(width * rows);
    std::int64_t row = 0;
    std::int64_t column = 0;
    OPDIFF_RETURN_IF_ERROR(forEachValue(other, width * rows, [&](double value) {
      band[row * width + column] = static_cast<float>(value);
      if (++row == rows) std::tie(row, column) = std::pair(0, column + 1);
    }));
    OPDIFF_ASSIGN_OR_RETURN(RealValues values, RealValues::of(original, decoder));
    column = 0;
    OPDIFF_RETURN_IF_ERROR(forEachValue(values, rows * columns, [&](double value) {
      if (column >= first && column < first + width) sums.add(value, band[row * width + column - first]);
      if (++column == columns) std::tie(row, column) = std::pair(row + 1, 0);
    }));
  }
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<WeightLoss> lossBetween(const LayerWeight& original, const LayerWeight& other, NumberDecoder& decoder) {
  const bool isTurned = original.isTransposed != other.isTransposed;
  const bool fits = isTurned ? original.dimensions.size() == 2 &&
                                   std::ranges::equal(original.dimensions, std::views::reverse(other.dimensions))
                             : original.dimensions == other.dimensions;
  if (original.hasLostAxis || other.hasLostAxis)
    return absl::InvalidArgumentError("it is reshaped before it is scaled");
  if (!fits) return absl::InvalidArgumentError("its shape changed");
  OPDIFF_ASSIGN_OR_RETURN(RealValues originals, RealValues::of(original, decoder));
  OPDIFF_ASSIGN_OR_RETURN(RealValues others, RealValues::of(other, decoder));
  const std::int64_t count = original.elements->count;
  ErrorSums sums;
  OPDIFF_RETURN_IF_ERROR(isTurned && count > 0 ? sumTurned(original, others, decoder, sums)
                                               : sumInOrder(originals, others, count, sums));
  return sums.loss(count);
}

}  // namespace opdiff
