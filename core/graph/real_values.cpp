#include "core/graph/real_values.h"

#include <algorithm>
#include <cmath>
#include <cstring>

#include "core/base/status.h"

namespace opdiff {
namespace {

constexpr std::int64_t kScalesAtOnce = 1 << 16;

template <typename Bits>
void decodeEach(std::string_view bytes, std::vector<double>& numbers, const auto& valueOf) {
  for (std::size_t i = 0; i < numbers.size(); ++i) {
    Bits bits = 0;
    std::memcpy(&bits, bytes.data() + i * sizeof bits, sizeof bits);
    numbers[i] = valueOf(bits);
  }
}

absl::Status unfitScales() { return absl::InvalidArgumentError("its scales do not fit its shape"); }

}  // namespace

void NumberDecoder::decode(const ElementType& type, std::string_view bytes, std::vector<double>& numbers) {
  const std::size_t size = type.size();
  numbers.resize(bytes.size() / size);
  if (type.name == "f32") return decodeEach<float>(bytes, numbers, std::identity());
  if (size > sizeof(std::uint16_t)) {
    for (std::size_t i = 0; i < numbers.size(); ++i) numbers[i] = elementValue(type, bytes.substr(i * size, size))[0];
    return;
  }
  std::vector<double>& table = tables_[&type];
  for (std::size_t bits = table.size(); bits < std::size_t{1} << (8 * size); ++bits) {
    const std::array<char, 2> pattern{static_cast<char>(bits), static_cast<char>(bits >> 8U)};
    table.push_back(elementValue(type, {pattern.data(), size})[0]);
  }
  const auto lookUp = [values = table.data()](std::size_t bits) { return values[bits]; };
  size == 1 ? decodeEach<std::uint8_t>(bytes, numbers, lookUp) : decodeEach<std::uint16_t>(bytes, numbers, lookUp);
}

RealValues::RealValues(const LayerWeight& weight, NumberDecoder& decoder)
    : decoder_(&decoder), stored_(weight.elements->element), cursor_(weight.elements->open()) {}

absl::StatusOr<RealValues> RealValues::of(const LayerWeight& weight, NumberDecoder& decoder) {
  if (weight.elements == nullptr || weight.elements->element == nullptr ||
      elementCount(weight.dimensions) != weight.elements->count)
    return absl::NotFoundError("the file does not give its elements");
  RealValues values(weight, decoder);
  const bool isFloat = values.stored_->kind == ElementType::Kind::kFloat;
  const bool isRounded = isFloat && weight.element != values.stored_;
  if (isRounded && (!weight.quantisation || weight.element->kind == ElementType::Kind::kFloat))
    return absl::NotFoundError("it is only rounded when the model runs");
  if (weight.quantisation) OPDIFF_RETURN_IF_ERROR(values.takeScales(weight, *weight.quantisation));
  if (isRounded) {
    const double span = std::ldexp(1, weight.element->bits);
    const double least = weight.element->kind == ElementType::Kind::kSigned ? -span / 2 : 0;
    values.range_ = {least, least + span - 1};
  }
  return values;
}

absl::Status RealValues::takeScales(const LayerWeight& weight, const Quantisation& quantisation) {
  if (quantisation.scales == nullptr) return absl::NotFoundError("its scales are only known when the model runs");
  const std::int64_t count = weight.elements->count;
  const std::int64_t scales = quantisation.scales->count;
  const std::int64_t zeros = quantisation.zeroPoints == nullptr ? 1 : quantisation.zeroPoints->count;
  if (count == 0 || (zeros != 1 && zeros != scales)) return unfitScales();
  innerSize_ = count;
  if (scales != 1) {
    const std::int64_t rank = std::ssize(weight.dimensions);
    const std::int64_t axis = quantisation.axis + (quantisation.axis < 0 ? rank : 0);
    if (axis < 0 || axis >= rank) return unfitScales();
    const std::int64_t along = weight.dimensions[axis];
    const std::int64_t block = std::clamp<std::int64_t>(quantisation.blockSize, 0, along);
    if (scales != (block == 0 ? along : count / along * ((along + block - 1) / block))) return unfitScales();
    alongSize_ = along;
    innerSize_ = elementCount(std::span(weight.dimensions).subspan(axis + 1)).value_or(1);
    blockSize_ = block;
  }
  OPDIFF_RETURN_IF_ERROR(readWhole(quantisation.scales.get(), scales_));
  return readWhole(quantisation.zeroPoints.get(), zeroPoints_);
}

// A missing tensor reads as one zero.
absl::Status RealValues::readWhole(const Tensor* tensor, std::vector<float>& numbers) {
  if (tensor == nullptr) {
    numbers = {0};
    return absl::OkStatus();
  }
  if (tensor->element == nullptr) return unfitScales();
  const TensorCursor cursor = tensor->open();
  std::vector<double> block;
  for (std::int64_t left = tensor->count; left > 0; left -= kScalesAtOnce) {
    OPDIFF_RETURN_IF_ERROR(cursor(std::min(left, kScalesAtOnce), bytes_));
    decoder_->decode(*tensor->element, bytes_, block);
    for (const double number : block) numbers.push_back(static_cast<float>(number));
  }
  return std::ssize(numbers) == tensor->count ? absl::OkStatus() : unfitScales();
}

std::size_t RealValues::nextScale() {
  const std::size_t scale = firstScale_ + (blockSize_ == 0 ? 0 : inner_);
  if (++inner_ < innerSize_) return scale;
  inner_ = 0;
  if (++along_ == alongSize_) along_ = 0;
  if (blockSize_ == 0) {
    firstScale_ = along_;
  } else if (along_ % blockSize_ == 0) {
    firstScale_ += innerSize_;
  }
  return scale;
}

absl::Status RealValues::next(std::size_t count, std::vector<double>& values) {
  OPDIFF_RETURN_IF_ERROR(cursor_(count, bytes_));
  decoder_->decode(*stored_, bytes_, values);
  if (values.size() != count) return absl::DataLossError("its elements are cut short");
  if (scales_.empty()) return absl::OkStatus();
  for (double& value : values) {
    const std::size_t index = nextScale();
    const double scale = scales_[index];
    const double zero = zeroPoints_[zeroPoints_.size() == 1 ? 0 : index];
    if (range_) value = std::clamp(std::nearbyint(value / scale) + zero, range_->first, range_->second);
    value = scale * (value - zero);
  }
  return absl::OkStatus();
}

}  // namespace opdiff
