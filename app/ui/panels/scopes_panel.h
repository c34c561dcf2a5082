// The model's parts as a tree, down to its source lines, each with a bar for its changes, its size or a metric.
// Choosing a part shows it on the map, and the list follows the selection.
#pragma once

#include <set>

#include "app/state/workspace.h"
#include "app/ui/panels/row_list.h"

class QComboBox;

namespace opdiff {

class ScopesPanel : public QWidget {
 public:
  ScopesPanel(Workspace& workspace, QWidget* parent);

 protected:
  void showEvent(QShowEvent* event) override;

 private:
  // A metric's index, or one of these.
  enum Measure : std::int8_t { kChanges = -2, kNodes = -1 };

  void followParts();
  void openFirstRows();
  void listMeasures();
  void measure();
  void followSelection();
  PartRowId idAt(const RowPlace& place) const;
  RowPlace placeOf(PartRowId id) const;
  Row rowOf(PartRowId id) const;
  void choose(PartRowId id);

  Workspace& workspace_;
  const Viewer& viewer_;
  QComboBox* measures_;
  RowList* list_;
  // Null while there are none.
  std::shared_ptr<const PartRows> rows_;
  // What the user chose, which other graphs may not give.
  std::optional<int> chosen_;
  // By row, in the measure on show.
  std::vector<std::int64_t> amounts_;
  std::int64_t largest_ = 1;
  // The amounts are differences between the sides.
  bool areGrowths_ = false;
  // The titles that lead to each row that was open, for the same rows of the next pass.
  std::set<std::string> openPaths_;
  Selection followed_;
};

}  // namespace opdiff
