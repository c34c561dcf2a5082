// The lines of the text report that say how a graph was partitioned.
//
//   moved into neuron_op_5c1f: 5 nodes (Const 2, BiasAdd 1, MatMul 1, Relu 1)
//     control edge check → dense/kernel is now check → neuron_op_5c1f
//   stayed outside: 18 nodes (Identity 6, Switch 3, …)
#pragma once

#include <string>
#include <vector>

#include "core/diff/diff.h"

namespace opdiff {

struct LabelledLine {
  // Empty for a line that belongs to the one above.
  std::string label;
  std::string text;
};

// None if the diff has no partition. Unless `verbose`, long lists are cut and say so.
std::vector<LabelledLine> partitionLines(const Diff& diff, bool verbose);

}  // namespace opdiff
