// The lines that head a summary. All are printable.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "core/summary/leading_rewrites.h"

namespace opdiff {

// What the model is, and the change in cost with its cause, or else what was done to the graph.
std::string headlineText(const SummarySubject& subject, std::span<const LeadingRewrite> rewrites);
std::string makeupText(const SummarySubject& subject);
// Empty for one graph.
std::string verdictLine(const SummarySubject& subject);
Tone toneOfVerdict(const SummarySubject& subject);

// The few that the sentence names if it tells of groups: that of the leading rewrite and the largest others, in the
// order of the report. There must be a rewrite.
std::vector<const ChangeGroup*> chiefGroupsOf(const SummarySubject& subject, std::span<const LeadingRewrite> rewrites);

}  // namespace opdiff
