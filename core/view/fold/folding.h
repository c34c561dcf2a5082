// Cuts a graph into pieces that can each be drawn as one box.
//
// A piece is convex: no path leaves it and comes back. Folding thus never makes a cycle, and the folded picture reads
// from top to bottom as the whole one does.
#pragma once

#include <string>
#include <vector>

#include "core/view/fold/outline.h"

namespace opdiff {

// What becomes one box: a single unit, or a fold of several.
struct Piece {
  // In the outline's order.
  std::vector<UnitId> units;
  // How many equal blocks it consists of.
  int repeats = 1;
  // These are set once it is to be drawn: as in its box, and for a fold its title.
  BoxKey key = 0;
  BoxKey unfoldedFrom = 0;
  std::string title;
};

// The units outside the spotlight: what comes before it, between its parts, and after it.
std::vector<Piece> foldAround(const Outline& outline, const std::vector<bool>& spotlight);

// What a piece of two or more units opens into: its units one by one if they are few, else at most about `mostPieces`
// smaller pieces, cut by name scope, by repeated block or, failing those, by rank.
std::vector<Piece> unfold(const Outline& outline, const Piece& piece, std::size_t mostPieces);

}  // namespace opdiff
