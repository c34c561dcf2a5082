// The rewrites as a tree, each over its instances and, if they are many, in groups. Where the change starts comes
// first. Choosing one frames it, and the list follows the selection.
#pragma once

#include "app/state/workspace.h"
#include "app/ui/panels/row_list.h"
#include "core/diff/edit_lines.h"

class QComboBox;
class QLabel;

namespace opdiff {

class ChangesPanel : public QWidget {
 public:
  ChangesPanel(Workspace& workspace, QWidget* parent);

 private:
  // What a row stands for.
  struct Item {
    enum class Kind : std::uint8_t { kStart, kGroup, kRewrite, kInstance, kGraphChange };

    Kind kind = Kind::kRewrite;
    // Among those of its kind. An instance has its rewrite's.
    std::uint32_t index = 0;
    std::uint32_t patch = 0;
  };

  void listKinds();
  void listOrders();
  void listRows();
  void listItems(const Diff& diff);
  // By rewrite. Null while they are listed by importance.
  const std::vector<SidedCost>* weights() const;
  void followSelection();
  QString lineOf(std::span<const NodePair> patch) const;
  std::uint32_t indexOf(const Rewrite* rewrite) const;
  Item itemAt(const RowPlace& place) const;
  int childCountOf(const Item& item) const;
  Row rowOf(const Item& item) const;
  Row rowOfRewrite(std::uint32_t index) const;
  Row rowOfInstance(PatchRef patch) const;
  void choose(const Item& item);

  Workspace& workspace_;
  const Viewer& viewer_;
  Navigator& navigator_;
  const Costing& costing_;
  QComboBox* kinds_;
  QComboBox* order_;
  QLabel* warning_;
  // That both compute the same, with a link that ignores the rest.
  QLabel* claim_;
  RowList* list_;

  // What the user chose to rank by, which other graphs may not give.
  std::optional<Metric> metric_;
  // The outermost rows.
  std::vector<Item> items_;
  // By rewrite. Empty for one that is not listed.
  std::vector<RowPlace> places_;
  std::optional<EditLines> lines_;
};

}  // namespace opdiff
