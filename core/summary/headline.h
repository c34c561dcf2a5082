// The lines that head a summary. All are printable.
#pragma once

#include <span>
#include <string>

#include "core/summary/leading_rewrites.h"

namespace opdiff {

// What the model is, and the change in cost with its cause, or else what was done to the graph.
std::string headlineText(const SummarySubject& subject, std::span<const LeadingRewrite> rewrites);
std::string makeupText(const SummarySubject& subject);
// Empty for one graph.
std::string verdictLine(const SummarySubject& subject);
Tone toneOfVerdict(const SummarySubject& subject);

// "53 × Conv2D + BiasAdd → _FusedConv2D", and without the count if it happened once.
std::string countedTitle(const Rewrite& rewrite);

}  // namespace opdiff
