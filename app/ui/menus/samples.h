// The pairs that are built into the program.
#pragma once

#include <array>

namespace opdiff {

struct Sample {
  const char* title;
  const char* before;
  const char* after;
};

inline constexpr std::array kSamples{
    Sample{"TensorFlow: convolutions fused", ":/samples/fusion.before.pbtxt", ":/samples/fusion.after.pbtxt"},
    Sample{"TensorFlow: output ports rewired", ":/samples/ports.before.pbtxt", ":/samples/ports.after.pbtxt"},
    Sample{"TensorFlow: control edges dropped", ":/samples/control.before.pbtxt", ":/samples/control.after.pbtxt"},
    Sample{"XLA: a training step optimised", ":/samples/mlp.before.hlo", ":/samples/mlp.after.hlo"},
};

}  // namespace opdiff
