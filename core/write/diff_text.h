// What `opdiff diff` prints: the verdict and what happened, in one screen.
#pragma once

#include <string>

#include "core/diff/diff.h"
#include "core/diff/rewrites/rewrites.h"

namespace opdiff {

struct DiffTextOptions {
  // Every rewrite with its nodes, every change and every op's total.
  bool verbose = false;
  // With ANSI escapes.
  bool colored = false;
  Ranking ranking = Ranking::kCount;
};

std::string diffText(const Diff& diff, const DiffTextOptions& options);

}  // namespace opdiff
