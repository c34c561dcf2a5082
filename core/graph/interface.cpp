#include "core/graph/interface.h"

#include <absl/strings/ascii.h>

#include <algorithm>
#include <array>
#include <string>

#include "core/base/text.h"
#include "core/graph/cost_rules.h"

namespace opdiff {

// A reader may give it in several spellings, of which the program's own sorts last.
std::string_view givenNameOf(const Module& module, NodeId node) {
  std::string_view name;
  for (const Attribute& attribute : module.attributes(node)) {
    if (attribute.facet == Facet::kInterface) name = attribute.value.view();
  }
  return name;
}

std::string_view valueNameOf(const Module& module, NodeId node) {
  const std::string_view given = givenNameOf(module, node);
  if (given.size() > 2 && given.front() == '"') return given.substr(1, given.size() - 2);
  if (!given.empty() || module.node(node).isNameless) return given;
  const CostRules* rules = module.family().costs;
  return rules == nullptr ? module.node(node).name.view() : rules->authoredName(module, node);
}

std::string_view argumentTreeOf(std::string_view name) {
  return name.substr(0, std::min(name.find_first_of("[."), name.find("__")));
}

bool isNamedAsWeight(const Module& module, NodeId argument) {
  const std::string tree = absl::AsciiStrToLower(toAbsl(argumentTreeOf(givenNameOf(module, argument))));
  return std::ranges::any_of(std::array{"param", "weight", "variables", "model"},
                             [&](const char* word) { return tree.find(word) != std::string::npos; });
}

bool canBeFed(const Module& module, NodeId node) {
  return module.node(node).opClass == OpClass::kConstant &&
         std::ranges::count(module.attributes(node), Facet::kInterface, &Attribute::facet) > 0;
}

}  // namespace opdiff
