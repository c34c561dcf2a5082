#include "core/graph/authored_name.h"

#include <re2/re2.h>

#include <algorithm>

namespace opdiff {
namespace {

// What it has in brackets is a function's name, and not a scope.
bool compilesFunction(std::string_view wrapper) {
  return wrapper == "jit" || wrapper == "pjit" || wrapper == "map" || wrapper == "pmap";
}

bool isMachinery(std::string_view name) {
  static const RE2 kMachinery(R"(while|body|cond|body_pred|scan|closed_call|checkpoint|rematted_computation|shard_map|)"
                              R"(branch_\d+_fun|custom_[jv][vj]p_call\w*|.*_grad|.*->.*|)"
                              R"((?:Stateful)?PartitionedCall(?:_\d+)?)");
  return marksBackward(name) || RE2::FullMatch({name.data(), name.size()}, kMachinery);
}

}  // namespace

std::string_view authoredPartOf(std::string_view level) {
  for (std::size_t open = level.find('('); open != std::string_view::npos && level.ends_with(')');
       open = level.find('(')) {
    if (compilesFunction(level.substr(0, open))) return {};
    level = level.substr(open + 1, level.size() - open - 2);
  }
  return isMachinery(level) ? std::string_view() : level;
}

std::vector<std::string_view> authoredScopesOf(std::string_view path) {
  std::vector<std::string_view> scopes;
  while (!path.empty()) {
    std::size_t end = std::min(path.find_first_of("/()"), path.size());
    const std::string_view name = path.substr(0, end);
    if (path.substr(end).starts_with('(')) {
      if (compilesFunction(name)) end = std::min(path.find(')'), path.size());
    } else if (!name.empty() && (scopes.empty() || scopes.back() != name) && !isMachinery(name)) {
      scopes.push_back(name);
    }
    path.remove_prefix(std::min(end + 1, path.size()));
  }
  return scopes;
}

bool marksDifferentiation(std::string_view scope) { return scope.find("jvp(") != std::string_view::npos; }

bool marksBackward(std::string_view scope) {
  static const RE2 kGradients(R"((?:^|/)(?:gradients(?:_\d+)?|gradient_tape)(?:/|$))");
  const auto holds = [&](std::string_view text) { return scope.find(text) != std::string_view::npos; };
  return holds("transpose(") || (holds("gradient") && RE2::PartialMatch({scope.data(), scope.size()}, kGradients));
}

}  // namespace opdiff
