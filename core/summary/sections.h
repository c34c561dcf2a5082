// A summary's lists. A function adds none that would be empty.
#pragma once

#include <span>
#include <vector>

#include "core/summary/leading_rewrites.h"

namespace opdiff {

inline constexpr std::size_t kMostRowsOfSection = 14;

// The findings, the rewrites or their groups, the other changes, and what could not be compared.
void addChangeSections(const SummarySubject& subject, std::span<const LeadingRewrite> rewrites,
                       std::vector<SummarySection>& sections);

// The signatures, the inputs and outputs, the heaviest parts and lines, and the commonest ops.
void addModelSections(const SummarySubject& subject, std::vector<SummarySection>& sections);

inline void addSection(SummarySection section, std::vector<SummarySection>& sections) {
  if (section.rows.size() > kMostRowsOfSection) section.rows.resize(kMostRowsOfSection);
  if (!section.rows.empty()) sections.push_back(std::move(section));
}

// "34%", and "<1%" for less.
std::string shareText(std::int64_t part, std::int64_t whole);

}  // namespace opdiff
