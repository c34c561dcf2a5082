// Modules made of inline graphs, and views as text that a test can compare exactly.
#pragma once

#include "core/view/view.h"
#include "tests/core/diff/diff_support.h"

namespace opdiff::test {

// With `after` empty, a single graph.
ViewedModules modulesOf(const std::string& before, const std::string& after = "", const DiffOptions& options = {});

// A GraphDef: "in", then `blocks` times "blockN/mul", "blockN/add" and "blockN/act" in a row. Block `edited` has a Tanh
// where the others have a Relu.
std::string chainOfBlocks(int blocks, int edited = -1);

// A GraphDef of layers "layerN/step" with weights, shared constants, ports, "Gate" ops and control edges at random.
// `isEdited` changes, rewires and adds to a few of them.
std::string tangledModel(int layers, unsigned seed, bool isEdited = false);

// An HLO module as JAX names it: an embedding, a scan of so many layers, a loss, one gradient and an update.
std::string scannedTrainStep(int layers);

// Throws if there is none. "before:NAME" picks the side.
NodeRef refOf(const ViewedModules& viewed, std::string_view name);

// With the entries as its graphs.
View viewOf(const ViewedModules& viewed, ViewOptions options = {});

// Sorted, of the boxes of one kind. A fold is "title (nodes)".
Lines boxNames(const View& view, BoxKind kind);
// Sorted: "a > b", "a ^ b" for a control edge, and "a … b" for a bridged one.
Lines edgeNames(const View& view);
// What the boxes stand for on one side.
int heldNodes(const View& view, Side side);

}  // namespace opdiff::test
