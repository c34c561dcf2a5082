#include "core/graph/authored_name.h"

#include <re2/re2.h>

namespace opdiff {

std::string_view authoredPartOf(std::string_view level) {
  static const RE2 kMachinery(R"(while|body|cond|body_pred|scan|closed_call|checkpoint|rematted_computation|shard_map|)"
                              R"(branch_\d+_fun|custom_[jv][vj]p_call\w*|gradients?(?:_\d+|_tape)?|.*_grad|.*->.*|)"
                              R"((?:Stateful)?PartitionedCall(?:_\d+)?)");
  for (std::size_t open = level.find('('); open != std::string_view::npos && level.ends_with(')');
       open = level.find('(')) {
    const std::string_view wrapper = level.substr(0, open);
    if (wrapper == "jit" || wrapper == "pjit" || wrapper == "map" || wrapper == "pmap") return {};
    level = level.substr(open + 1, level.size() - open - 2);
  }
  return RE2::FullMatch({level.data(), level.size()}, kMachinery) ? std::string_view() : level;
}

}  // namespace opdiff
