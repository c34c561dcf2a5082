// The work of ONNX's convolutions, products of matrices and attention, and of ONNX Runtime's fused and quantised ones.
// Integer arithmetic counts as FLOPs too, and rescaling does not count.
#pragma once

#include "core/read/work/tally.h"

namespace opdiff::work {

void countOnnxConv(Tally& op);
void countOnnxTransposedConv(Tally& op);
void countOnnxMatMul(Tally& op);
// Each row of the input meets the weights once. The gates' own arithmetic is left unknown.
void countOnnxRecurrence(Tally& op);
// From queries, keys and values. A mask saves nothing.
void countOnnxAttention(Tally& op);
// The same after a projection of its input.
void countOnnxSelfAttention(Tally& op);

}  // namespace opdiff::work
