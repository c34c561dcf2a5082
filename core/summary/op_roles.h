// What an op does in a network, in the words of every family.
#pragma once

#include <absl/container/flat_hash_map.h>

#include <utility>

#include "core/view/outline/telling_ops.h"

namespace opdiff {

struct OpRole {
  TellingOp kind = TellingOp::kOther;
  // Its name says that it is the derivative of another op.
  bool isGradient = false;
  // It is a library's kernel for a recurrent layer.
  bool isRecurrent = false;
  bool updatesVariable = false;
  bool isTanh = false;
  bool isSigmoid = false;

  bool contracts() const { return kind <= TellingOp::kDot || isRecurrent; }
};

// Reads each op's name once. Not for several threads at once.
class OpRoles {
 public:
  OpRole of(const Node& node);

 private:
  // By the op and, for a custom call, its target.
  absl::flat_hash_map<std::pair<Symbol, Symbol>, OpRole> known_;
};

}  // namespace opdiff
