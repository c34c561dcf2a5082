#include "core/read/tensorflow/call_config.h"

#include <absl/strings/escaping.h>
#include <absl/strings/str_split.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <nlohmann/json.hpp>
#include <span>
#include <vector>

#include "core/base/text.h"
#include "core/read/proto_scanner.h"

namespace opdiff::tf {
namespace {

using Json = nlohmann::json;

enum class Kind : std::uint8_t { kFlag, kNumber, kText, kTexts, kCustomOptimizers, kGroup };
using enum Kind;

struct Group;

struct Setting {
  std::uint32_t number = 0;
  std::string_view name;
  Kind kind = kFlag;
  // The names of a number's values from 1 on, between spaces.
  std::string_view values;
  const Group* group = nullptr;
};

// One of the messages that a ConfigProto is made of.
struct Group {
  std::span<const Setting> settings;
  // The numbers of the fields that cannot alter a result.
  std::span<const std::uint32_t> leftOut;
};

constexpr Setting toggle(std::uint32_t number, std::string_view name) {
  return {number, name, kNumber, "ON OFF AGGRESSIVE EXPERIMENTAL_MLIR EXPERIMENTAL_BOTH"};
}

constexpr std::array kAutoParallelSettings{Setting{1, "auto_parallel"}, Setting{2, "num_replicas", kNumber}};
constexpr Group kAutoParallel{kAutoParallelSettings};

constexpr std::array kScopedAllocatorSettings{Setting{1, "scoped_allocator_ops", kTexts}};
constexpr Group kScopedAllocator{kScopedAllocatorSettings};

constexpr auto kRewriterSettings = std::to_array<Setting>({
    toggle(1, "layout_optimizer"),
    {2, "disable_model_pruning"},
    toggle(3, "constant_folding"),
    {4, "memory_optimization", kNumber,
     "NO_MEM_OPT MANUAL HEURISTICS SWAPPING_HEURISTICS RECOMPUTATION_HEURISTICS SCHEDULING_HEURISTICS"},
    {5, "auto_parallel", kGroup, "", &kAutoParallel},
    {6, "memory_optimizer_target_node_name_scope", kText},
    toggle(7, "arithmetic_optimization"),
    toggle(8, "dependency_optimization"),
    toggle(9, "loop_optimization"),
    toggle(10, "function_optimization"),
    toggle(11, "debug_stripper"),
    {12, "meta_optimizer_iterations", kNumber},
    toggle(13, "shape_optimization"),
    toggle(14, "remapping"),
    toggle(15, "scoped_allocator_optimization"),
    {16, "scoped_allocator_opts", kGroup, "", &kScopedAllocator},
    {17, "min_graph_nodes", kNumber},
    toggle(18, "pin_to_host_optimization"),
    {19, "disable_meta_optimizer"},
    {20, "meta_optimizer_timeout_ms", kNumber},
    {21, "fail_on_optimizer_errors"},
    toggle(22, "implementation_selector"),
    toggle(23, "auto_mixed_precision"),
    toggle(24, "common_subgraph_elimination"),
    toggle(25, "auto_mixed_precision_mkl"),
    {26, "experimental_disable_compressed_tensor_optimization"},
    {27, "experimental_disable_folding_quantization_emulation"},
    toggle(28, "use_plugin_optimizers"),
    toggle(29, "auto_mixed_precision_cpu"),
    toggle(30, "experimental_conditional_code_motion"),
    toggle(31, "auto_mixed_precision_onednn_bfloat16"),
    {32, "disable_tfg_optimizer"},
    {50, "cpu_layout_conversion", kNumber, "NCHW_TO_NHWC NHWC_TO_NCHW"},
    {100, "optimizers", kTexts},
    {200, "custom_optimizers", kCustomOptimizers},
});
// The verifiers only look at a graph.
constexpr auto kRewriterLeftOut = std::to_array<std::uint32_t>({300, 301});
constexpr Group kRewriter{kRewriterSettings, kRewriterLeftOut};

constexpr auto kOptimizerSettings = std::to_array<Setting>({
    {1, "do_common_subexpression_elimination"},
    {2, "do_constant_folding"},
    {3, "opt_level", kNumber},
    {4, "do_function_inlining"},
    {5, "global_jit_level", kNumber, "ON_1 ON_2"},
    {6, "max_folded_constant_in_bytes", kNumber},
    {7, "cpu_global_jit"},
});
constexpr Group kOptimizer{kOptimizerSettings};

constexpr auto kGraphSettings = std::to_array<Setting>({
    {2, "enable_recv_scheduling"},
    {3, "optimizer_options", kGroup, "", &kOptimizer},
    {5, "infer_shapes"},
    {6, "place_pruned_graph"},
    {7, "enable_bfloat16_sendrecv"},
    {10, "rewrite_options", kGroup, "", &kRewriter},
});
// Cost models and timelines.
constexpr auto kGraphLeftOut = std::to_array<std::uint32_t>({4, 8, 9});
constexpr Group kGraph{kGraphSettings, kGraphLeftOut};

constexpr auto kExperimentalSettings = std::to_array<Setting>({
    {3, "executor_type", kText},
    {6, "collective_deterministic_sequential_execution"},
    {7, "collective_nccl"},
    {12, "optimize_for_static_graph"},
    {13, "enable_mlir_bridge"},
    {15, "xla_fusion_autotuner_thresh", kNumber},
    {16, "enable_mlir_graph_optimization"},
    {17, "mlir_bridge_rollout", kNumber, "ENABLED DISABLED"},
    {18, "use_tfrt"},
    {21, "disable_functional_ops_lowering"},
    {22, "xla_prefer_single_graph_cluster"},
    {24, "disable_optimize_for_static_graph"},
    {29, "target_tpu"},
    {30, "target_gpu"},
    {32, "tfrt_use_ifrt"},
});
// The cluster and its coordination, buffers, threads, streams and the session's name.
constexpr auto kExperimentalLeftOut = std::to_array<std::uint32_t>({1, 4, 5, 8, 9, 10, 11, 14, 23, 26, 27, 28, 31});
constexpr Group kExperimental{kExperimentalSettings, kExperimentalLeftOut};

constexpr auto kConfigSettings = std::to_array<Setting>({
    {7, "allow_soft_placement"},
    {10, "graph_options", kGroup, "", &kGraph},
    {16, "experimental", kGroup, "", &kExperimental},
});
// Devices and their options, threads, logging, timeouts and the cluster.
constexpr auto kConfigLeftOut = std::to_array<std::uint32_t>({1, 2, 3, 4, 5, 6, 8, 9, 11, 12, 13, 14, 15, 17, 18});
constexpr Group kConfig{kConfigSettings, kConfigLeftOut};

std::string escaped(std::string_view bytes) { return absl::CHexEscape(toAbsl(bytes)); }

Json numberOf(const Setting& setting, std::uint64_t value) {
  if (setting.kind == kFlag) return true;
  const std::vector<std::string> names = absl::StrSplit(toAbsl(setting.values), ' ', absl::SkipEmpty());
  return value <= names.size() ? Json(names[value - 1]) : Json(static_cast<std::int64_t>(value));
}

// Its name and its parameters, which are a map and so come in any order.
Json customOptimizerOf(std::string_view body) {
  std::vector<std::string> fields;
  WireScanner scanner(body);
  while (const std::optional<WireField> field = scanner.next()) fields.push_back(escaped(field->whole));
  if (!scanner.rest().empty()) fields.push_back(escaped(scanner.rest()));
  std::ranges::sort(fields);
  return fields;
}

// False if the bytes are no message. It recurses only as deep as the groups nest.
bool addSettings(std::string_view bytes, const Group& group, std::string_view groupName, Json& settings) {
  WireScanner scanner(bytes);
  while (const std::optional<WireField> field = scanner.next()) {
    if (field->cut) return false;
    if (std::ranges::find(group.leftOut, field->number) != group.leftOut.end()) continue;
    const auto setting = std::ranges::find(group.settings, field->number, &Setting::number);
    if (setting == group.settings.end() ||
        field->type != (setting->kind == kFlag || setting->kind == kNumber ? WireType::kVarint : WireType::kBytes)) {
      settings[std::string(groupName) + '#' + std::to_string(field->number)].push_back(escaped(field->whole));
      continue;
    }
    const std::string name(setting->name);
    if (setting->kind == kGroup) {
      if (!addSettings(field->body, *setting->group, name, settings)) return false;
    } else if (setting->kind == kTexts) {
      settings[name].push_back(escaped(field->body));
    } else if (setting->kind == kCustomOptimizers) {
      settings[name].push_back(customOptimizerOf(field->body));
    } else if (field->value == 0) {
      settings.erase(name);
    } else {
      settings[name] = setting->kind == kText ? Json(escaped(field->body)) : numberOf(*setting, field->value);
    }
  }
  return scanner.rest().empty();
}

}  // namespace

std::string callConfigText(std::string_view serializedConfig) {
  Json settings = Json::object();
  if (!addSettings(serializedConfig, kConfig, "", settings)) settings = {{"undecoded", escaped(serializedConfig)}};
  return settings.dump();
}

}  // namespace opdiff::tf
