// How results' shapes follow from inputs' in the ops that ONNX and TensorFlow Lite share, and each format's rules.
#pragma once

#include "core/read/work/shape_inference.h"

namespace opdiff::work {

// Null for an op without one.
ShapeRule onnxShapeRule(const Module& module, NodeId node);
ShapeRule liteShapeRule(const Module& module, NodeId node);

// kOpenSize if one of them is.
std::int64_t sizeProduct(std::span<const std::int64_t> sizes);
Integers broadcastTogether(Integers one, Integers other);
std::int64_t paddedSize(std::int64_t size, std::int64_t before, std::int64_t after);
// How many steps from `start` lie before `end`, along an axis where both may count from its end. Sets `start` to the
// first index.
std::int64_t sliceLength(ShapeStep& op, std::int64_t size, std::int64_t& start, std::int64_t end, std::int64_t step);

// Its values are a slice of its first input's, if those are known.
void takeValues(ShapeStep& op, std::int64_t start, std::int64_t count, std::int64_t step);
// Its first input's shape.
void shapeKept(ShapeStep& op);
// Its values too.
void shapeAsInput(ShapeStep& op);
// All its inputs are broadcast together.
void shapeByElement(ShapeStep& op);
// Whole numbers only, so a quotient is cut off.
template <char kOperator>
void shapeArithmetic(ShapeStep& op);
// It gives its input's sizes.
void shapeOfShape(ShapeStep& op);
// One open size in `target` takes the elements that the others leave.
void shapeHolding(ShapeStep& op, Integers target, std::int64_t elements);
void shapeProduct(ShapeStep& op, std::size_t right, bool transposesLeft, bool transposesRight);
void shapeReduced(ShapeStep& op, const Integers& axes, bool keepsAxes);
void shapePermuted(ShapeStep& op, const Integers& axes);
// These two read the attribute `axis`.
void shapeConcatenated(ShapeStep& op);
void shapeGathered(ShapeStep& op);
void shapeTiled(ShapeStep& op);

}  // namespace opdiff::work
