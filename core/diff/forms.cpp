#include "core/diff/forms.h"

#include <array>

namespace opdiff {
namespace {

struct FormWords {
  std::string_view name;
  std::string_view phrase;
};

constexpr auto kFormWords = std::to_array<FormWords>({
    {"grouping", "the grouping of sums or products"},
    {"calls", "call boundaries"},
    {"dead-nodes", "dead nodes"},
    {"duplicates", "duplicates"},
    {"identities", "identities"},
    {"reshapes", "the spelling of reshapes"},
    {"layouts", "the layouts of intermediate values"},
    {"hoisting", "what lies inside a loop or branch"},
    {"passing", "how values are passed on"},
    {"control-edges", "redundant control edges"},
    {"schedule", "the schedule"},
});

}  // namespace

std::string_view nameOf(Computes computes) {
  constexpr std::array<std::string_view, 3> kNames{"same", "same-up-to-rounding", "unknown"};
  return kNames[static_cast<std::size_t>(computes)];
}

std::string_view nameOf(Form form) { return kFormWords[static_cast<std::size_t>(form)].name; }

std::string claimText(Computes computes) {
  return computes == Computes::kSame ? "both compute the same" : "both compute the same up to rounding";
}

std::string formsText(const Forms& forms) {
  std::string text;
  for (const Form form : forms) {
    text += text.empty() ? "" : form == *forms.rbegin() ? " and " : ", ";
    text += kFormWords[static_cast<std::size_t>(form)].phrase;
  }
  return "they differ only in " + (text.empty() ? "form" : text);
}

std::vector<Aspect> aspectsToIgnore(Computes computes, const Forms& forms) {
  std::vector<Aspect> aspects;
  if (forms != Forms{Form::kSchedule})
    aspects.push_back(computes == Computes::kSame ? Aspect::kForm : Aspect::kRounding);
  if (forms.contains(Form::kSchedule)) aspects.push_back(Aspect::kSchedule);
  return aspects;
}

}  // namespace opdiff
