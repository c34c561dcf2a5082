// A model's outline as the rows of a tree, down to its source lines, with what each row weighs.
//
//   const PartRows rows(viewed);
//   for (const PartRowId id : rows[kWholeModel].children) print(rows[id].title, rows[id].changes);
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "core/view/costs/weigher.h"
#include "core/view/outline/outline.h"

namespace opdiff {

// A part's row has its PartId, and those of lines follow.
using PartRowId = std::uint32_t;

struct PartRow {
  // Printable. For a line they are "model.py:30" and its commonest op.
  std::string title;
  std::string contents;
  PartRowId parent = kNone;
  // Its parts or, if it has none, its source lines in order.
  std::vector<PartRowId> children;
  // On the side that has more.
  std::int64_t nodes = 0;
  std::int64_t changes = 0;
  // Set for a line: its first change, or else its first node.
  std::optional<NodeRef> node;
};

class PartRows {
 public:
  // `viewed` must have its outline. In time linear in the modules' size.
  explicit PartRows(const ViewedModules& viewed);

  std::size_t size() const { return rows_.size(); }
  const PartRow& operator[](PartRowId id) const { return rows_[id]; }
  // The innermost. Partners share one.
  PartRowId rowOf(NodeRef ref) const { return rowOfNode_[ref.side][ref.node]; }
  // By row, each with its children.
  std::vector<SidedCost> weigh(const Weigher& weigher) const;

 private:
  void addLines(const ViewedModules& viewed, PartId part);

  std::vector<PartRow> rows_;
  Sided<std::vector<PartRowId>> rowOfNode_;
};

}  // namespace opdiff
