// The lines of a log, and the places where a graph begins in them.
#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "core/read/graph_signs.h"

namespace opdiff {

// Without their line feeds.
std::vector<std::string_view> splitLines(std::string_view text);

struct Beginning {
  Syntax syntax = Syntax::kHlo;
  // Where in its line the graph's own text starts.
  std::size_t marker = 0;
  // As much of what precedes the marker as the graph's next lines repeat. The rest is a label.
  std::string_view prefix;
  // Of statements without a body around them.
  bool isBare = false;
};

// What the first of `lines` begins, if anything. Its first `known` bytes are a prefix that was learnt before.
std::optional<Beginning> beginningAt(std::span<const std::string_view> lines, std::size_t known = 0);

}  // namespace opdiff
