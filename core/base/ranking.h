// Puts the vertices of a directed graph in rows, so that edges point downwards and are short.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

namespace opdiff {

// Where a cycle forces an edge to point upwards, it is one of the lowest priority.
enum class EdgePriority : std::uint8_t { kLoopBack, kLow, kHigh };

struct RankedEdge {
  std::uint32_t from = 0;
  std::uint32_t to = 0;
  EdgePriority priority = EdgePriority::kHigh;
  // A slack edge orders its ends but does not pull them together.
  bool slack = false;
};

// Each vertex's row, from 0. The ends of an edge never share a row unless they are one vertex, and only an edge that
// lies on a cycle can point upwards. Near-linear, and without recursion.
std::vector<std::int32_t> rankVertices(std::size_t count, std::span<const RankedEdge> edges);

}  // namespace opdiff
