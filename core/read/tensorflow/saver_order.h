// TensorFlow 2 saves variables in the order in which Python happened to assign them. Where a checkpoint holds nothing
// else, SaverChoices makes metadata of all that follows that order, and this adds what counts in its place.
#pragma once

#include <string>

#include "core/graph/module_builder.h"
#include "core/read/tensorflow/model_outline.h"

namespace opdiff::tf {

class SaverOrder {
 public:
  // `outline` must outlive it.
  SaverOrder(const Module& module, const ModelOutline& outline);

  // Gives each variable its `checkpoint_key`, and the restore call the `entries` that the saver lists. If every
  // variable is saved under the one key that it is restored from, the order of those and of the calls' inputs does not
  // count. The builder must go on with the same module.
  void addTo(ModuleBuilder& builder) const;

 private:
  const ModelOutline* outline_;
  NodeId saveCall_ = kNone;
  NodeId restoreCall_ = kNone;
  bool isArbitrary_ = false;
  std::string entries_;
};

}  // namespace opdiff::tf
