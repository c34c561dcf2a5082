// Nodes as cards: boxes with their chips and edges, drawn but not placed. The page lays out
// the few around whichever node the reader goes to.
#pragma once

#include <functional>
#include <vector>

#include "render/export/report/picture_data.h"

namespace opdiff::report {

inline constexpr std::int64_t kCardsPerBlock = 1000;

class CardWriter {
 public:
  // Its panes are those of `first`. `nodes` and `pictures` must outlive it. `use` gets each block with its number.
  CardWriter(const ReportNodes& nodes, PictureWriter& pictures, const Scene& first,
             std::function<void(const Json&, std::int64_t)> use);

  // `graph` has every node of one graph, and no open callee. Returns the captions and the legend for its cards.
  Json add(View graph);
  // Hands over the last block.
  void finish();

  // The card that draws the node, or has it in a chip. -1 if there is none.
  Json cardOf(NodeRef ref) const { return number(cards_[ref.side][ref.node]); }

 private:
  // For the boxes from `host` up to `end`: their shapes in each pane, and the room that they take.
  struct Face {
    Json shapes;
    Point size;
    double margin = 0;
  };
  // The panes of `unplaced` keep a box of each kind that a legend explains.
  Face faceOf(Scene& unplaced, BoxId host, BoxId end);
  Json edgeOf(const View& view, const ViewEdge& edge, bool isInput);

  const ReportNodes& nodes_;
  PictureWriter& pictures_;
  std::vector<SideMask> panes_;
  std::function<void(const Json&, std::int64_t)> use_;
  Sided<std::vector<std::int64_t>> cards_;
  std::int64_t blocks_ = 0;
  // Of the block at hand.
  std::vector<Json> written_;
  TextPool marks_;
};

}  // namespace opdiff::report
