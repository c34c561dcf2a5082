// What a model is made of, on the evidence of its ops and scopes.
//
//   const Makeup makeup = makeupOf(module);
//   print(makeup.name + " (" + makeup.kindText(makeup) + ")");  // "jit_step (training a 6-layer transformer)"
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "core/graph/module.h"

namespace opdiff {

struct OpCount {
  // Printable. A custom call goes by its target.
  std::string op;
  std::int64_t count = 0;
  NodeId first = kNone;
};

// Only what a step runs counts, and a loop's body once for each turn.
struct Makeup {
  // Printable: the module's, or the scope that holds the network. Empty if there is only "main".
  std::string name;
  // Of the forward pass, as far as the file tells that from the backward one.
  std::int64_t convolutions = 0;
  std::int64_t matrixProducts = 0;
  std::int64_t attentions = 0;
  // Those of `matrixProducts`, each counting once however often it runs.
  std::int64_t writtenProducts = 0;
  // A compiler may have copied an attention's softmax into several fusions.
  bool areAttentionsCounted = true;
  // "LSTM", "GRU", "RNN" or empty.
  std::string recurrence;
  // It routes among experts. makeupOf leaves this to those who have the outline.
  bool hasExperts = false;
  std::int64_t collectives = 0;
  bool hasBackwardPass = false;
  // Some ops bear a mark of the backward pass, so the others are of the forward one.
  bool arePassesToldApart = false;
  bool updatesWeights = false;
  // It is a network whose names would show a backward pass, and show none.
  bool isInference = false;
  // The commonest that compute, each written one counting once.
  std::vector<OpCount> ops;
  // By node: it is a convolution, a matrix product or the like, or calls one.
  std::vector<bool> contracts;

  bool isNetwork() const { return attentions + convolutions > 0 || !recurrence.empty(); }
  // "training a 6-layer transformer", "a convolutional network", "2 matrix products". May be empty.
  // Where `earlier` has another count, both are told: "a transformer of 4 → 6 layers".
  std::string kindText(const Makeup& earlier) const;
  // "inference", "53 convolutions, 1 matrix product", "2 collectives"
  std::vector<std::string> phrases(const Makeup& earlier) const;
};

// In time linear in the module's size.
Makeup makeupOf(const Module& module);

}  // namespace opdiff
