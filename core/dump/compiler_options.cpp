#include "core/dump/compiler_options.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_split.h>
#include <re2/re2.h>

#include <algorithm>
#include <map>
#include <utility>

#include "core/base/status.h"
#include "core/base/text.h"
#include "core/diff/change_text.h"
#include "core/diff/rules.h"
#include "core/dump/scan/companions.h"
#include "core/dump/stored_file.h"
#include "core/graph/module_builder.h"
#include "core/read/file_bytes.h"

namespace opdiff {
namespace {

using OptionValues = std::map<std::string, std::string>;

constexpr std::size_t kLongestOptionValue = 80;

// Any other option counts, so one that a newer XLA adds does too.
bool cannotAlterResult(const std::string& name) {
  static const RE2 kNoise(
      // Dumping and printing.
      R"(.*_dump(?:ing)?(?:_.*)?|xla_hlo_graph_.*|xla_syntax_sugar_async_ops|xla_debug_buffer_assignment_show_max)"
      // Logging, profiling and debug data.
      R"(|.*_logging(?:_.*)?|.*_warn_stuck_.*|xla_hlo_profile|xla_cpu_enable_xprof_traceme|xla_embed_ir_in_executable)"
      R"(|xla_gpu_generate_(?:debug|line)_info|xla_gpu_executable_embed_debug_info)"
      // Caches, with what JAX sets along with its own, and where CUDA is installed.
      R"(|.*_cache_(?:dir|file)|xla_gpu_experimental_autotune_cache_mode|xla_gpu_cuda_data_dir)"
      R"(|xla_gpu_enable_llvm_module_compilation_parallelism|xla_gpu_force_compilation_parallelism)"
      // A module says itself how many devices it uses.
      R"(|xla_force_host_platform_device_count|xla_flags_reset)");
  return RE2::FullMatch(name, kNoise);
}

// Much like a text proto, but strings are not escaped and a message's fields are not indented.
absl::StatusOr<OptionValues> parseOptions(const std::string& file, const std::string& text) {
  static const RE2 kOption(R"((\w+): (.*))", RE2::Latin1);
  const auto damaged = [&] { return absl::DataLossError(file + ": it is damaged or cut short"); };
  if (!text.empty() && text.back() != '\n') return damaged();
  OptionValues values;
  std::string* last = nullptr;
  int depth = 0;
  for (const absl::string_view whole : absl::StrSplit(text, '\n', absl::SkipWhitespace())) {
    const std::string line(absl::StripAsciiWhitespace(whole));
    std::string name;
    std::string value;
    if (depth == 0 && RE2::FullMatch(line, kOption, &name, &value)) {
      last = &values[name];
      *last += (last->empty() ? "" : ", ") + value;
    } else if (last != nullptr) {
      *last += " " + line;
    } else {
      return damaged();
    }
    depth += static_cast<int>(line.ends_with('{')) - static_cast<int>(line == "}");
  }
  if (depth != 0) return damaged();
  std::erase_if(values, [](const auto& option) { return cannotAlterResult(option.first); });
  return values;
}

absl::StatusOr<OptionValues> readOptions(const StoredFile& file) {
  return withinMemory(file.name(), [&]() -> absl::StatusOr<OptionValues> {
    OPDIFF_ASSIGN_OR_RETURN(std::string text, file.load({}));
    if (isCompressed(text)) OPDIFF_RETURN_IF_ERROR(unpack(file.name(), text, {}));
    return parseOptions(file.name(), text);
  });
}

OptionComparison compareEveryOption(const OptionFiles& files) {
  OptionComparison comparison;
  if (!files[kBefore] || !files[kAfter]) return comparison;
  std::map<std::string, Sided<std::string>> both;
  for (const Side side : kSides) {
    const absl::StatusOr<OptionValues> values = readOptions(*files[side]);
    if (!values.ok()) {
      const Gap gap{"options file", messageOf(values.status()) + "; copy or dump it again"};
      tally({gap, 1, {side == kBefore, side == kAfter}}, comparison.withheld);
      continue;
    }
    for (const auto& [name, value] : *values)
      both.try_emplace(name, Sided<std::string>{"default", "default"}).first->second[side] = value;
  }
  if (!comparison.withheld.empty()) return comparison;
  comparison.isMade = true;
  for (const auto& [name, values] : both) {
    if (values[kBefore] != values[kAfter]) comparison.changes.push_back({ChangeKind::kAttr, name, values});
  }
  return comparison;
}

}  // namespace

OptionFiles optionFilesOf(const Sided<Timeline>& timelines) {
  return {timelines[kBefore].steps.back().options, timelines[kAfter].steps.back().options};
}

std::shared_ptr<const StoredFile> optionFileBeside(const std::filesystem::path& stage) {
  return companionsBeside(stage).options;
}

absl::StatusOr<OptionComparison> compareOptions(const OptionFiles& files, const DiffOptions& options) {
  // That check looks at nodes alone.
  if (options.identity) return OptionComparison();
  OPDIFF_ASSIGN_OR_RETURN(const Rules rules, Rules::from(options));
  OptionComparison comparison = compareEveryOption(files);
  const Sided<bool> isMissing{!files[kBefore], !files[kAfter]};
  if (isMissing[kBefore] != isMissing[kAfter]) {
    const Gap gap{"options file",
                  "only the other run has this module's debug_options; copy the whole dump, or dump both with one XLA"};
    tally({gap, 1, isMissing}, comparison.withheld);
  }
  comparison.ignoresSome =
      std::erase_if(comparison.changes, [&](const Change& change) { return rules.ignoresPath(change.key); }) > 0;
  return comparison;
}

std::string optionText(const Change& change) {
  return printable(change.key + ": " + transitionText(change, kLongestOptionValue));
}

Sided<std::shared_ptr<const Module>> withCompilerOptions(Sided<std::shared_ptr<const Module>> modules,
                                                         const OptionFiles& files) {
  // Two steps of one compilation.
  if (files[kBefore] == files[kAfter]) return modules;
  const OptionComparison comparison = compareEveryOption(files);
  if (comparison.changes.empty() && comparison.withheld.empty()) return modules;
  for (const Side side : kSides) {
    ModuleBuilder builder(modules[side]->copy());
    for (const Change& change : comparison.changes) {
      builder.graph(modules[side]->entry())
          .attributes.push_back({.key = builder.intern(change.key), .value = builder.intern(change.values[side])});
    }
    for (const Withheld& each : comparison.withheld) {
      if (each.isIn[side]) builder.addLostPart(each.gap);
    }
    modules[side] = std::make_shared<const Module>(std::move(builder).finish());
  }
  return modules;
}

}  // namespace opdiff
