// Puts the vertices of a directed graph in rows, so that arcs point downwards and are short.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

namespace opdiff {

// Where a cycle forces an arc to point upwards, it is one of the lowest priority.
enum class ArcPriority : std::uint8_t { kLoopBack, kLow, kHigh };

struct RankedArc {
  std::uint32_t from = 0;
  std::uint32_t to = 0;
  ArcPriority priority = ArcPriority::kHigh;
  // A slack arc orders its ends but does not pull them together.
  bool slack = false;
};

// Each vertex's row, from 0. The ends of an arc never share a row unless they are one vertex, and only an arc that lies
// on a cycle can point upwards. Near-linear, and without recursion.
std::vector<std::int32_t> rankVertices(std::size_t count, std::span<const RankedArc> arcs);

}  // namespace opdiff
