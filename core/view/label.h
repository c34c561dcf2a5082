// The words on a box. All text is printable and of bounded length; fitting it to a width is the drawing's job.
#pragma once

#include <string>
#include <vector>

#include "core/view/view.h"

namespace opdiff {

struct Label {
  // A node's op, a fold's scopes, or the text of a chip or port.
  std::string title;
  // A node's name, or a fold's counts.
  std::string name;
  std::string type;
  // What tells it apart, then what changed.
  std::vector<std::string> notes;
  // Its scope and source line, where its name says nothing.
  std::string origin;
  // How many bytes at the end of a chip's title give its shape or its value, which a cut must spare.
  std::size_t spared = 0;
  // Where its result lies, if not in the usual memory: "S(1)", "pinned_host".
  std::string memory;
};

// `box` must exist on `side`.
Label labelOf(const View& view, const ViewBox& box, Side side);

// The box's whole name.
std::string shortNameOf(const View& view, const ViewBox& box, Side side);

// What a stub calls the box at its far end.
std::string destinationOf(const View& view, const ViewBox& box, Side side);

// Stands where a port's number would, on an edge that passes through hidden nodes.
inline constexpr std::string_view kBridgeLabel = "…";

// The label at the start of an edge: empty for a control edge and, unless `evenZero` or its box has many, for port 0.
std::string portLabelOf(const View& view, const ViewEdge& edge, Side side, bool evenZero = false);

// A node's result types in a few words: "f32[8,16]", "3 × f32[8]", "(f32[], s32[], … 40 more)".
std::string describeTypes(std::span<const Type* const> types);

}  // namespace opdiff
