// Graphviz's dot, asked only to order and place the rows of a band.
#pragma once

#include <optional>

#include "render/layout/band.h"

struct GVC_s;

namespace opdiff {

class Dot {
 public:
  Dot();
  ~Dot();
  Dot(const Dot&) = delete;
  Dot& operator=(const Dot&) = delete;

  // Gives every vertex the larger of its two extents on both sides. Absent if Graphviz fails.
  std::optional<Placement> place(const Band& band);

 private:
  std::optional<Placement> attempt(const Band& band, unsigned number);

  GVC_s* context_;
};

}  // namespace opdiff
