#include "core/read/work/shape_rules.h"

#include <algorithm>

namespace opdiff::work {
namespace {

bool isModest(std::int64_t number) { return number >= -kLargestSize && number <= kLargestSize; }

}  // namespace

Integers broadcastTogether(Integers one, Integers other) {
  if (one.size() < other.size()) std::swap(one, other);
  for (std::size_t i = 0; i < other.size(); ++i) {
    std::int64_t& size = one[one.size() - other.size() + i];
    if (size == 1 || (size == kOpenSize && other[i] != 1)) size = other[i];
  }
  return one;
}

std::int64_t sizeProduct(std::span<const std::int64_t> sizes) {
  return std::ranges::any_of(sizes, [](std::int64_t size) { return size < 0; }) ? kOpenSize : product(sizes);
}

std::int64_t sliceLength(ShapeStep& op, std::int64_t size, std::int64_t& start, std::int64_t end, std::int64_t step) {
  if (step == 0 || !isModest(step)) return op.unknown();
  if (size == kOpenSize) return kOpenSize;
  const auto clamped = [&](std::int64_t index) {
    return std::clamp<std::int64_t>(index < 0 ? index + size : index, step > 0 ? 0 : -1, step > 0 ? size : size - 1);
  };
  start = clamped(start);
  return std::max<std::int64_t>((clamped(end) - start + step + (step > 0 ? -1 : 1)) / step, 0);
}

std::int64_t paddedSize(std::int64_t size, std::int64_t before, std::int64_t after) {
  return size != kOpenSize && isModest(before) && isModest(after) ? size + before + after : kOpenSize;
}

void takeValues(ShapeStep& op, std::int64_t start, std::int64_t count, std::int64_t step) {
  const Integers* from = op.findValues(0);
  if (from == nullptr || op.work.isUnknown || count > std::ssize(*from)) return;
  Integers& values = op.resultValues.emplace();
  for (std::int64_t i = 0; i < count; ++i) values.push_back(op.at(*from, start + i * step));
}

void shapeKept(ShapeStep& op) { op.shapes = {op.shape(0)}; }

void shapeAsInput(ShapeStep& op) {
  shapeKept(op);
  if (const Integers* values = op.findValues(0)) op.resultValues = *values;
}

void shapeByElement(ShapeStep& op) {
  Integers shape;
  for (std::size_t position = 0; position < op.operandCount(); ++position) {
    if (op.has(position)) shape = broadcastTogether(std::move(shape), op.shape(position));
  }
  op.shapes = {shape};
}

template <char kOperator>
void shapeArithmetic(ShapeStep& op) {
  shapeByElement(op);
  if (kOperator == '=') op.element = "pred";
  const Integers* left = op.findValues(0);
  const Integers* right = op.findValues(1);
  if (left == nullptr || right == nullptr || left->empty() || right->empty() || op.shapes[0].size() > 1) return;
  Integers values;
  for (std::size_t i = 0; i < std::max(left->size(), right->size()); ++i) {
    const std::int64_t one = (*left)[i % left->size()];
    const std::int64_t other = (*right)[i % right->size()];
    if (!isModest(one) || !isModest(other) || (kOperator == '/' && other == 0)) return;
    switch (kOperator) {
      case '+': values.push_back(one + other); break;
      case '-': values.push_back(one - other); break;
      case '*': values.push_back(one * other); break;
      case '/': values.push_back(one / other); break;
      default: values.push_back(one == other ? 1 : 0);
    }
  }
  op.resultValues = values;
}

template void shapeArithmetic<'+'>(ShapeStep& op);
template void shapeArithmetic<'-'>(ShapeStep& op);
template void shapeArithmetic<'*'>(ShapeStep& op);
template void shapeArithmetic<'/'>(ShapeStep& op);
template void shapeArithmetic<'='>(ShapeStep& op);

void shapeOfShape(ShapeStep& op) {
  const Integers input = op.shape(0);
  std::int64_t start = op.number("start", 0);
  const std::int64_t length = sliceLength(op, std::ssize(input), start, op.number("end", kLargestSize), 1);
  const Integers sizes(input.begin() + start, input.begin() + start + length);
  op.shapes = {Integers{length}};
  op.element = "s64";
  if (sizeProduct(sizes) != kOpenSize) op.resultValues = sizes;
}

void shapeHolding(ShapeStep& op, Integers target, std::int64_t elements) {
  if (const auto open = std::ranges::find(target, kOpenSize); open != target.end() && elements >= 0) {
    *open = 1;
    const std::int64_t rest = sizeProduct(target);
    *open = rest > 0 && elements % rest == 0 ? elements / rest : kOpenSize;
  }
  op.shapes = {std::move(target)};
  if (const Integers* values = op.findValues(0)) op.resultValues = *values;
}

void shapeProduct(ShapeStep& op, std::size_t right, bool transposesLeft, bool transposesRight) {
  // Takes the matrix's axes off. A vector has no free one.
  const auto freeAxisOf = [](Integers& shape, bool isLast) {
    Integers free;
    if (shape.size() > 1) free.push_back(shape[shape.size() - (isLast ? 1 : 2)]);
    shape.resize(shape.size() > 1 ? shape.size() - 2 : 0);
    return free;
  };
  Integers one = op.shape(0);
  Integers other = op.shape(right);
  const Integers rows = freeAxisOf(one, transposesLeft);
  const Integers columns = freeAxisOf(other, !transposesRight);
  Integers shape = broadcastTogether(one, other);
  shape.insert(shape.end(), rows.begin(), rows.end());
  shape.insert(shape.end(), columns.begin(), columns.end());
  op.shapes = {shape};
}

void shapeReduced(ShapeStep& op, const Integers& axes, bool keepsAxes) {
  constexpr std::int64_t kGone = -2;
  Integers shape = op.shape(0);
  for (const std::int64_t axis : axes) {
    const std::size_t index = op.axis(axis, shape.size());
    if (!shape.empty()) shape[index] = keepsAxes ? 1 : kGone;
  }
  shape.erase(std::remove(shape.begin(), shape.end(), kGone), shape.end());
  op.shapes = {shape};
}

void shapePermuted(ShapeStep& op, const Integers& axes) {
  const Integers input = op.shape(0);
  Integers shape;
  for (const std::int64_t axis : axes) shape.push_back(op.at(input, axis));
  op.shapes = {axes.empty() ? Integers(input.rbegin(), input.rend()) : shape};
}

void shapeConcatenated(ShapeStep& op) {
  Integers shape = op.shape(0);
  const std::size_t axis = op.axis(op.number("axis", 0), shape.size());
  if (op.work.isUnknown) return;
  Integers values;
  shape[axis] = 0;
  for (std::size_t position = 0; position < op.operandCount(); ++position) {
    const std::int64_t size = op.at(op.shape(position), static_cast<std::int64_t>(axis));
    shape[axis] = size == kOpenSize || shape[axis] == kOpenSize ? kOpenSize : shape[axis] + size;
    if (const Integers* part = op.findValues(position)) values.insert(values.end(), part->begin(), part->end());
  }
  if (shape == Integers{std::ssize(values)}) op.resultValues = values;
  op.shapes = {shape};
}

void shapeGathered(ShapeStep& op) {
  Integers shape = op.shape(0);
  const Integers indices = op.shape(1);
  const std::size_t axis = op.axis(op.number("axis", 0), shape.size());
  if (op.number("batch_dims", 0) != 0) op.unknown();
  if (op.work.isUnknown) return;
  if (shape.size() == 1 && op.findValues(0) != nullptr && op.findValues(1) != nullptr) {
    const Integers from = op.values(0);
    Integers& values = op.resultValues.emplace();
    for (const std::int64_t index : op.values(1)) values.push_back(op.at(from, index < 0 ? index + shape[0] : index));
  }
  shape.insert(shape.erase(shape.begin() + axis), indices.begin(), indices.end());
  op.shapes = {shape};
}

void shapeTiled(ShapeStep& op) {
  Integers shape = op.shape(0);
  const Integers repeats = op.values(1);
  for (std::int64_t i = 0; i < std::ssize(shape); ++i) shape[i] = sizeProduct(Integers{shape[i], op.at(repeats, i)});
  op.shapes = {shape};
}

}  // namespace opdiff::work
