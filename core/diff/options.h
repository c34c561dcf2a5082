// How two modules are to be compared.
#pragma once

namespace opdiff {

struct DiffOptions {
  // tf_op_graph's identity check in place of the full comparison.
  bool identity = false;
};

}  // namespace opdiff
