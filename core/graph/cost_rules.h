// What a reader knows of its ops' work: how much it is, of what kind, and where it is done. It hangs these rules on its
// Family, and core/cost sums them up.
//
//   const OpWork work = workOf(module, node);
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "core/graph/module.h"

namespace opdiff {

// One run of one node, without the work of its callees.
struct OpWork {
  std::int64_t flops = 0;
  // exp, tanh, sqrt and the like, which XLA counts apart.
  std::int64_t transcendentals = 0;
  // A fusion gives those of its border, and its ops' are then left out.
  std::int64_t bytesAccessed = 0;
  // What a collective carries on one device: the larger of its operands and its results. An asynchronous one counts by
  // its start.
  std::int64_t collectiveBytes = 0;
  // How often it applies its first and its second opaque callee, such as a reducer.
  std::array<std::int64_t, 2> applications{};
  // That first callee is no reducer but a program, as the body of a shard_map is, so its bytes and collectives count
  // too.
  bool appliesProgram = false;
  // The figures are only what is known: it is an opaque call or an op without a rule, or the file lacks a shape.
  bool isUnknown = false;
};

// What the counts take the sizes of a model's inputs to be.
struct InputSizes {
  // The first size of the first input, as it is counted. 0 if that is unknown.
  std::int64_t batch = 0;
  // The file leaves the batch open, and it counts as 1.
  bool isBatchOpen = false;
  // An input that has another open size, or kNone.
  NodeId openInput = kNone;
};

struct ModuleWork {
  std::vector<OpWork> byNode;
  InputSizes inputs;
};

// An argument of the entry whose buffer a result may take over.
struct Donation {
  NodeId parameter = kNone;
  // Of the part that is donated, if it is a tuple. 0 if unknown.
  std::int64_t bytes = 0;
};

// How an op runs and uses memory, besides what its Law and OpClass say.
struct OpHabits {
  // Each element of its result comes from the same element of its operands, so it may overwrite one.
  bool isElementwise = false;
  // Its result is its first operand's buffer, with a part written anew.
  bool updatesInPlace = false;
  // It starts work that goes on beside the ops after it, until the op that ends it reads its result.
  bool startsAsync = false;
  bool endsAsync = false;
  // The work that it starts runs on another thread, such as the host's, of which a buffer assignment knows nothing.
  bool leavesThread = false;
  // Its result is its first operand's buffer, untouched, though Node::ownsBuffer counts it.
  bool passesOperand = false;
};

// What an op spends its time on, the heaviest first.
enum class OpKind : std::uint8_t {
  kContraction,  // a product of matrices, a convolution
  kCollective,
  kReduction,
  kElementwise,
  kMovement,
  kControl,
  kOther,
};

// Each is empty where the file does not say, or says the usual.
struct Placement {
  std::string device;
  // The kind of memory that holds its result: "pinned_host". A layout's memory space is told by the type.
  std::string_view memory;
  // Into how many different parts its sharding cuts its result.
  std::int64_t tiles = 1;
};

struct CostRules {
  OpWork (*work)(const Module& module, NodeId node);
  OpHabits (*habits)(const Module& module, NodeId node);
  // By the parameters' positions.
  std::vector<Donation> (*donations)(const Module& module);
  // As far as its op tells. Its OpClass, its Law and its callees tell collectives and control flow.
  OpKind (*kind)(const Module& module, NodeId node);
  Placement (*placement)(const Module& module, NodeId node);
  // What the node's own name has of the name that the author gave its value. May be empty.
  std::string_view (*authoredName)(const Module& module, NodeId node);
  // For a weight that tracing has named after the op that reads it: its name without that. Else empty. May be null.
  std::string_view (*weightName)(const Module& module, NodeId node) = nullptr;
  // Where files leave out shapes that follow from others: as `work`, but with those. May be null.
  ModuleWork (*inferredWork)(const Module& module) = nullptr;
  // What a user can do about shapes that are missing. May be empty.
  std::string_view shapesAdvice{};
  // Whether a dump or a profile can tell a program's memory and time.
  bool hasRecords = true;
};

inline OpWork workOf(const Module& module, NodeId node) {
  const CostRules* rules = module.family().costs;
  return rules == nullptr ? OpWork{.isUnknown = true} : rules->work(module, node);
}

inline OpHabits habitsOf(const Module& module, NodeId node) {
  const CostRules* rules = module.family().costs;
  return rules == nullptr ? OpHabits{} : rules->habits(module, node);
}

inline OpKind kindOf(const Module& module, NodeId node) {
  const CostRules* rules = module.family().costs;
  return rules == nullptr ? OpKind::kOther : rules->kind(module, node);
}

inline Placement placementOf(const Module& module, NodeId node) {
  const CostRules* rules = module.family().costs;
  return rules == nullptr ? Placement{module.node(node).device.str()} : rules->placement(module, node);
}

inline std::string_view weightNameOf(const Module& module, NodeId node) {
  const CostRules* rules = module.family().costs;
  return rules == nullptr || rules->weightName == nullptr ? std::string_view() : rules->weightName(module, node);
}

inline std::vector<Donation> donationsOf(const Module& module) {
  const CostRules* rules = module.family().costs;
  return rules == nullptr ? std::vector<Donation>() : rules->donations(module);
}

}  // namespace opdiff
