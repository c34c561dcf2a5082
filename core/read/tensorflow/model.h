// Makes a model of a MetaGraph's graphs: its variables get their values and its assets their contents, each function's
// captures are tied to them, and what only saves and restores them is marked.
#pragma once

#include <cstdint>
#include <span>

#include "core/graph/module.h"
#include "core/read/source.h"
#include "core/read/tensorflow/meta_graph.h"

namespace opdiff::tf {

// Where the files lie that hold the values.
enum class ModelLayout : std::uint8_t {
  kGraphOnly,   // nowhere: the variables are bound from outside, as in a log of events
  kSavedModel,  // in the folders `variables` and `assets`
  kCheckpoint,  // under the MetaGraph's own name, without ".meta"
};

// What cannot be read is withheld.
Module completeModel(Module module, std::span<const MetaGraph> metaGraphs, ModelLayout layout, const Source& source);

}  // namespace opdiff::tf
