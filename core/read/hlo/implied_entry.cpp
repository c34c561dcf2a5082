#include "core/read/hlo/implied_entry.h"

#include <absl/strings/ascii.h>

#include <algorithm>
#include <array>

namespace opdiff::hlo {
namespace {

bool haveSameShapes(const Signature& one, const Signature& other) {
  const auto same = [](const Type* a, const Type* b) { return a != nullptr && b != nullptr && a->shape == b->shape; };
  return same(one.result, other.result) && std::ranges::equal(one.parameters, other.parameters, same);
}

// As a reducer or a comparator does.
bool takesPairsOfScalars(const Signature& signature) {
  const auto isScalar = [](const Type* type) { return type != nullptr && type->dimensions == "[]"; };
  return !signature.parameters.empty() && signature.parameters.size() % 2 == 0 &&
         std::ranges::all_of(signature.parameters, isScalar);
}

}  // namespace

bool isImpliedEntry(const LastComputation& last, const ModuleHeader& header) {
  if (header.entryLayout && !haveSameShapes(*header.entryLayout, last.signature)) return false;
  const std::size_t dot = last.name.find('.');
  // XLA never prints a module without ENTRY, and an imported function keeps the name main.
  const auto signsOfPrinting = std::ranges::count(
      std::array{header.entryLayout.has_value(), last.hasWrittenSignatures, dot != std::string_view::npos}, true);
  if (signsOfPrinting > 1) return false;
  const std::string stem = absl::AsciiStrToLower(std::string(last.name.substr(0, dot)));
  if (stem == "main" || stem == "entry" || last.name == header.name) return true;
  return signsOfPrinting == 0 && last.isOnlyUncalled && !takesPairsOfScalars(last.signature);
}

}  // namespace opdiff::hlo
