#include "core/summary/op_roles.h"

#include <absl/strings/ascii.h>

#include <algorithm>

#include "core/base/text.h"

namespace opdiff {

OpRole OpRoles::of(const Node& node) {
  if (node.opClass != OpClass::kCompute) return {};
  const Symbol target = node.needsDetail ? node.detail : Symbol();
  const auto [entry, isNew] = known_.try_emplace({node.op, target});
  if (!isNew) return entry->second;
  const std::string name = absl::AsciiStrToLower(toAbsl((target.empty() ? node.op : target).view()));
  const auto holds = [&](std::initializer_list<std::string_view> words) {
    return std::ranges::any_of(words, [&](std::string_view word) { return name.find(word) != std::string::npos; });
  };
  const TellingOp kind = tellingOpOf(node);
  entry->second = {.kind = kind,
                   .isGradient = holds({"backprop", "backward", "bwd"}) || name.ends_with("grad"),
                   .isRecurrent = holds({"lstm", "cudnnrnn", "cudnn_rnn", "grublock"}),
                   .updatesVariable = kind == TellingOp::kUpdate || holds({"assignadd"}),
                   .isTanh = name.ends_with("tanh"),
                   .isSigmoid = name.ends_with("sigmoid") || name.ends_with("logistic")};
  return entry->second;
}

}  // namespace opdiff
