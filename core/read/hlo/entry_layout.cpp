#include "core/read/hlo/entry_layout.h"

#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>

#include <algorithm>

namespace opdiff::hlo {

std::string layoutOf(const Type& type) {
  if (!type.layout.empty()) return type.layout.str();
  std::string layout = "{";
  for (auto dimension = std::ranges::count(type.dimensions.view(), ','); dimension > 0; --dimension) {
    absl::StrAppend(&layout, dimension, ",");
  }
  return layout + "0}";
}

namespace {

void collect(const std::string& place, const Type& declared, const Type* actual, std::vector<std::string>& found) {
  if (&declared == actual) return;
  if (actual != nullptr && declared.isTuple && declared.members.size() == actual->members.size()) {
    for (std::size_t i = 0; i < declared.members.size(); ++i) {
      collect(absl::StrCat(place, " ", i), *declared.members[i], actual->members[i], found);
    }
  } else if (actual == nullptr || declared.shape != actual->shape ||
             (!declared.layout.empty() && declared.layout != layoutOf(*actual))) {
    found.push_back(place + ": " + declared.text.str());
  }
}

}  // namespace

std::string departures(const Signature& declared, const Signature& ofInstructions) {
  std::vector<std::string> found;
  for (std::size_t i = 0; i < declared.parameters.size(); ++i) {
    const Type* actual = i < ofInstructions.parameters.size() ? ofInstructions.parameters[i] : nullptr;
    collect(absl::StrCat("parameter ", i), *declared.parameters[i], actual, found);
  }
  collect("result", *declared.result, ofInstructions.result, found);
  return absl::StrJoin(found, "; ");
}

}  // namespace opdiff::hlo
