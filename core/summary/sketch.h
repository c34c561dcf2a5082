// One instance of a rewrite as two short columns of boxes, which need no layout.
#pragma once

#include <optional>
#include <span>

#include "core/summary/subject.h"

namespace opdiff {

// Each side has at most three boxes for the patch's own ops, between what feeds them and what uses them. A fusion or a
// call stands for the ops inside, and a long run of ops shares a box: "multiply × 6", "dot + 4 more". Arrows join all
// the boxes of a side.
Sided<Sketch> sketchOfPatch(const SummarySubject& subject, std::span<const NodePair> patch);

// The two orders of a graph's ops, from where they part. Nothing if they do not.
std::optional<Sided<Sketch>> sketchOfSchedule(const SummarySubject& subject, Sided<GraphId> graphs);

}  // namespace opdiff
