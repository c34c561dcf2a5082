#include "core/read/tensorflow/op_traits.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_join.h>
#include <absl/strings/str_split.h>

#include <algorithm>
#include <array>
#include <vector>

#include "core/base/text.h"

namespace opdiff::tf {
namespace {

using enum OpClass;

struct OpGroup {
  OpTraits traits;
  std::string_view ops;
};

constexpr std::array kOpGroups{
    OpGroup{{.opClass = kConstant}, "Const HostConst"},
    OpGroup{{.opClass = kParameter, .ownsBuffer = false, .declaresShape = true},
            "Placeholder PlaceholderV2 PlaceholderWithDefault Variable VariableV2"},
    OpGroup{{.opClass = kParameter, .ownsBuffer = false}, "VarHandleOp _Arg _DeviceArg"},
    OpGroup{{.opClass = kAdapter, .ownsBuffer = false},
            "Bitcast EnsureShape ExpandDims Identity PreventGradient ReadVariableOp RefIdentity Reshape Squeeze "
            "StopGradient"},
    OpGroup{{.opClass = kAdapter}, "BroadcastTo"},
    OpGroup{{.opClass = kCopy}, "Copy CopyHost DeepCopy Snapshot"},
    OpGroup{{.opClass = kLoopBack, .ownsBuffer = false}, "NextIteration RefNextIteration"},
    OpGroup{{.shapesAttribute = "output_shapes"}, "NeuronOp"},
    OpGroup{{.shapesAttribute = "Sout"}, "XlaCallModule"},
    OpGroup{kCallTraits, "PartitionedCall StatefulPartitionedCall TPUPartitionedCall"},
    OpGroup{{.opClass = kCollective},
            "AllToAll CollectiveAllToAllV2 CollectiveAllToAllV3 CollectiveBcastRecv CollectiveBcastRecvV2 "
            "CollectiveBcastSend CollectiveBcastSendV2 CollectiveGather CollectiveGatherV2 CollectivePermute "
            "CollectiveReduce CollectiveReduceScatterV2 CollectiveReduceV2 CollectiveReduceV3 CrossReplicaSum "
            "DTensorAllGather DTensorAllReduce DTensorAllToAll DTensorReduceScatter NcclAllReduce NcclBroadcast "
            "NcclReduce XlaAllReduce XlaReduceScatter"},
    // These hand on values that were made elsewhere.
    OpGroup{{.ownsBuffer = false},
            "Assign AssignAdd AssignSub Case Enter Exit IdentityN If LoopCond Merge NoOp RefEnter RefExit RefMerge "
            "RefSwitch StatelessCase StatelessIf StatelessWhile Switch While _Retval _SwitchN"},
    OpGroup{{.commutative = true},
            "AccumulateNV2 Add AddN AddV2 ApproximateEqual BitwiseAnd BitwiseOr BitwiseXor Equal LogicalAnd LogicalOr "
            "Mul NotEqual RiscAdd SquaredDifference"},
};

// Notes that tracing, placement and the optimisers keep for themselves.
constexpr auto kBookkeeping = std::to_array<std::string_view>({
    "_class", "_construction_context", "_has_manual_control_dependencies", "_input_shapes", "_kernel",
    "_original_func_name", "_output_shapes", "_user_specified_name", "backward_function_name", "debug_name",
    "forward_function_name", "generated_gradient",
    "frame_name",  // the loop's scope; the edges tell which nodes share a frame
});

bool lists(std::string_view words, std::string_view word) {
  const auto split = absl::StrSplit(toAbsl(words), ' ');
  return std::find(split.begin(), split.end(), toAbsl(word)) != split.end();
}

bool isNumber(std::string_view word) { return !word.empty() && std::ranges::all_of(word, absl::ascii_isdigit); }

// Tracing registers gradients under names such as "CustomGradient-41". Any other name is an override that a person
// chose.
bool isGeneratedGradient(std::string_view quoted) {
  constexpr std::string_view kGenerated = "CustomGradient PartitionedCall PartitionedCallUnused";
  if (quoted.size() < 2) return false;
  const std::string_view name = quoted.substr(1, quoted.size() - 2);
  const std::size_t dash = name.find('-');
  return lists(kGenerated, name.substr(0, dash)) && (dash == std::string_view::npos || isNumber(name.substr(dash + 1)));
}

}  // namespace

OpTraits traitsOf(std::string_view op) {
  const auto* group = std::ranges::find_if(kOpGroups, [op](const OpGroup& g) { return lists(g.ops, op); });
  return group == kOpGroups.end() ? OpTraits{} : group->traits;
}

bool isVariable(std::string_view op) { return op == "VarHandleOp" || op == "VariableV2" || op == "Variable"; }

std::string_view keyFor(std::string_view key, std::string_view value) {
  return key == "_gradient_op_type" && isGeneratedGradient(value) ? "generated_gradient" : key;
}

Facet facetOf(std::string_view key, OpClass opClass) {
  if (opClass == kConstant && key == "value") return Facet::kConstant;
  if (key == "_XlaSharding") return Facet::kSharding;
  // A call's configuration lists the devices of the machine that traced it.
  const bool isMetadata = key.starts_with("_grappler_") || (opClass == kCall && key == "config_proto") ||
                          std::ranges::find(kBookkeeping, key) != kBookkeeping.end();
  return isMetadata ? Facet::kMetadata : Facet::kMeaning;
}

std::string functionStem(std::string_view name) {
  // A counter ends a name, unless a derived function appended one of these. Other numbers belong to layers.
  constexpr std::string_view kAppended = "grad rewritten specialized";
  const std::vector<std::string> words = absl::StrSplit(toAbsl(name), '_');
  std::vector<std::string> kept;
  bool atEnd = true;
  for (std::size_t i = words.size(); i-- > 0;) {
    if (atEnd && i > 0 && isNumber(words[i])) continue;
    atEnd = lists(kAppended, words[i]);
    kept.push_back(words[i]);
  }
  return absl::StrJoin(kept.rbegin(), kept.rend(), "_");
}

}  // namespace opdiff::tf
