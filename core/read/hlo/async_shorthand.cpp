#include "core/read/hlo/async_shorthand.h"

#include <absl/strings/str_cat.h>

#include <algorithm>
#include <array>
#include <string>

namespace opdiff::hlo {
namespace {

// These have a start and a done of their own.
constexpr auto kAsynchronousThemselves = std::to_array<std::string_view>(
    {"all-gather", "all-reduce", "async", "collective-permute", "copy", "recv", "send"});

constexpr auto kKeysOfStart =
    std::to_array<std::string_view>({"async_execution_thread", "backend_config", "frontend_attributes", "origin",
                                     "output_to_operand_aliasing", "sharding", "statistics"});

// Empty unless it may be wrapped.
std::string_view withoutSuffix(std::string_view opcode) {
  const std::string_view stem = opcode.substr(0, opcode.rfind('-'));
  return std::ranges::find(kAsynchronousThemselves, stem) == kAsynchronousThemselves.end() ? stem : "";
}

}  // namespace

std::string_view wrappedOpcode(std::string_view opcode, const Type& type) {
  // A start's shape is ((operands), result, state).
  const bool isStart = opcode.ends_with("-start") && type.members.size() >= 2 && type.members.front()->isTuple;
  return isStart ? withoutSuffix(opcode) : "";
}

std::string_view continuingOpcode(std::string_view opcode, std::string_view ofFirstOperand) {
  const std::string_view stem = withoutSuffix(opcode);
  // A start that was left as it is keeps its done.
  if (stem.empty() || (ofFirstOperand != stem && withoutSuffix(ofFirstOperand) == stem)) return opcode;
  return opcode.ends_with("-done") ? "async-done" : "async-update";
}

AsyncShorthand::AsyncShorthand(Assembler& assembler, NodeId start, std::string_view opcode)
    : assembler_(assembler), start_(start) {
  ModuleBuilder& builder = assembler.builder();
  const std::string name = builder.node(start).name.str();
  const Type& type = *assembler.typeOf(start);
  const auto add = [&](const std::string& suffix, std::string_view op, const Type* result) {
    const NodeId node = assembler.addInstruction(graph_, name + suffix, op, result);
    builder.node(node).origin.line = builder.node(start).origin.line;
    return node;
  };
  graph_ = assembler.beginComputation(name + ".calls");
  for (const Type* operand : type.members[0]->members) {
    const NodeId parameter = add(absl::StrCat(".param_", inputs_.size()), "parameter", operand);
    assembler.addAttribute(parameter, "parameter_number", std::to_string(inputs_.size()));
    inputs_.push_back({.producer = parameter});
  }
  wrapped_ = add(".wrapped", opcode, type.members[1]);
  for (Input& input : inputs_) input.consumer = wrapped_;
}

bool AsyncShorthand::takes(std::string_view key) const {
  const Symbol op = assembler_.builder().node(wrapped_).op;
  if (key == "output_to_operand_aliasing" && (op == "custom-call" || op == "fusion")) return false;
  return std::ranges::find(kKeysOfStart, key) != kKeysOfStart.end();
}

void AsyncShorthand::addAttribute(std::string_view key, std::string_view text) {
  // If both have one, the wrapped op's is printed first.
  if (const auto [found, isNew] = ofStart_.try_emplace(key, text); !isNew) {
    assembler_.addAttribute(wrapped_, key, std::exchange(found->second, text));
    hasOwnFrontendAttributes_ |= key == "frontend_attributes";
  }
}

GraphId AsyncShorthand::finish() && {
  for (const std::string_view key : kKeysOfStart) {
    const auto found = ofStart_.find(key);
    if (found == ofStart_.end()) continue;
    assembler_.addAttribute(start_, key, found->second);
    if (key == "async_execution_thread") assembler_.addComputationAttribute(graph_, "execution_thread", found->second);
    // XLA's parser gives the wrapped op a copy, and its compiler may not.
    if (key == "backend_config" || (key == "frontend_attributes" && !hasOwnFrontendAttributes_)) {
      assembler_.omitAttribute(wrapped_, key, found->second);
    }
  }
  if (!ofStart_.contains(std::string_view("backend_config"))) {
    // It counts only against a file that gives one, since most ops have none.
    ModuleBuilder& builder = assembler_.builder();
    const Gap unsaid{"backend_config",
                     "asynchronous shorthand leaves out the wrapped op's; compare two dumps, or two protos"};
    Attribute config = builder.attribute("backend_config", "", Facet::kBackendConfig, builder.gap(unsaid));
    config.isDefault = true;
    builder.addAttribute(wrapped_, config);
  }
  assembler_.endComputation(graph_, wrapped_, inputs_);
  return graph_;
}

}  // namespace opdiff::hlo
