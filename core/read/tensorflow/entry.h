// Finds the functions that hold a file's model: the one to open on, and those behind its signatures.
#pragma once

#include <span>
#include <string>

#include "core/read/tensorflow/module_draft.h"

namespace opdiff::tf {

// A tensor that a signature gives.
struct Served {
  std::string signature;
  std::string tensor;
};

// The first of those with the most nodes. `graphs` must not be empty.
GraphId largestOf(ModuleDraft& draft, std::span<const GraphId> graphs);

// The largest function from `first` on that nothing calls, looking through wrappers. kNone if there is no function
// but those that save and restore variables.
GraphId findOutermostFunction(ModuleDraft& draft, GraphId first);

// The function that holds a TensorFlow 2 model: the one behind the first of the `served` tensors of `top` that comes
// from a call, else the outermost one, else `top`. Its library must be the last graphs of the draft.
GraphId findModel(ModuleDraft& draft, GraphId top, std::span<const Served> served);

// Titles the functions behind each signature after its key. Where several share one, the first prevails.
void titleSignatures(ModuleDraft& draft, GraphId top, std::span<const Served> served);

}  // namespace opdiff::tf
