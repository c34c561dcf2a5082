#include "core/read/hlo/summary.h"

#include <absl/strings/ascii.h>

#include <algorithm>
#include <vector>

#include "core/base/text.h"
#include "core/read/hlo/opcodes.h"

namespace opdiff::hlo {
namespace {

constexpr std::size_t kMostOpcodes = 3;

bool doesWork(Symbol opcode) {
  const OpClass opClass = traitsOf(opcode.view()).opClass;
  return opClass == OpClass::kCompute || opClass == OpClass::kCollective || opClass == OpClass::kCopy;
}

}  // namespace

std::string stemOf(std::string_view name) {
  constexpr std::string_view kClone = ".clone";
  std::string stem;
  for (std::string_view rest = name; !rest.empty();) {
    const std::size_t pastDigits = std::min(rest.find_first_not_of("0123456789", 1), rest.size());
    const bool endsPart = pastDigits == rest.size() || !absl::ascii_isalpha(rest[pastDigits]);
    if ((rest.front() == '.' || rest.front() == '_') && pastDigits > 1 && endsPart) {
      rest.remove_prefix(pastDigits);
    } else if (rest.starts_with(kClone)) {
      rest.remove_prefix(kClone.size());
    } else {
      stem += rest.substr(0, pastDigits);
      rest.remove_prefix(pastDigits);
    }
  }
  return stem;
}

std::string mainOpcodes(std::span<const Symbol> opcodes) {
  // Enough to choose from, and a bound on the search.
  constexpr std::size_t kMostDistinct = 64;
  std::vector<Symbol> main;
  for (const Symbol opcode : opcodes) {
    if (main.size() < kMostDistinct && std::ranges::find(main, opcode) == main.end()) main.push_back(opcode);
  }
  std::erase_if(main, [](Symbol opcode) { return !doesWork(opcode); });
  if (main.empty() && !opcodes.empty()) main.push_back(opcodes.back());
  if (main.size() > kMostOpcodes) {
    std::ranges::stable_partition(main, [](Symbol opcode) { return traitsOf(opcode.view()).heavy; });
  }

  std::string summary;
  for (std::size_t i = 0; i < main.size() && i <= kMostOpcodes; ++i) {
    if (i > 0) summary += ", ";
    summary += i < kMostOpcodes ? main[i].view() : "…";
  }
  return summary;
}

std::string fusionSummary(std::string_view kind, std::string_view opcodes) {
  std::string summary = absl::AsciiStrToLower(toAbsl(kind.substr(kind.starts_with('k') ? 1 : 0)));
  if (!summary.empty() && !opcodes.empty()) summary += ": ";
  return summary.append(opcodes);
}

}  // namespace opdiff::hlo
