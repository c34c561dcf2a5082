// What the programs cost by one metric: the findings, a ranking, and the memory over a step. Every row leads to a node.
#pragma once

#include "app/state/workspace.h"
#include "app/ui/panels/cost_rows.h"
#include "app/ui/panels/memory_curves.h"
#include "app/ui/panels/row_list.h"

class QComboBox;
class QLabel;
class QToolButton;

namespace opdiff {

class CostsPanel : public QWidget {
 public:
  CostsPanel(Workspace& workspace, QWidget* parent);

  // The headline, the metric and the tint, for the dock to set beside its title.
  QWidget* header() const { return header_; }

 private:
  void makeHeader();
  void makeColumns();
  void refresh();
  void listFindings();
  void listGroupings();
  void listRanking();
  void followTint();
  void choosePlace(SchedulePlace place);
  bool listsBuffers() const;
  const CostRow& findingRow(const RowPlace& place) const;
  void showFinding(std::size_t index);
  CostRow rankingRow(int index) const;
  void follow(const CostRow& row);

  Workspace& workspace_;
  Costing& costing_;
  QWidget* header_ = nullptr;
  QLabel* headline_ = nullptr;
  QComboBox* metrics_ = nullptr;
  QToolButton* tint_ = nullptr;
  QWidget* findingsColumn_ = nullptr;
  QLabel* findingsTitle_ = nullptr;
  RowList* findings_ = nullptr;
  QComboBox* groupings_ = nullptr;
  RowList* ranking_ = nullptr;
  MemoryCurves* curves_ = nullptr;

  // What the rows are of.
  std::shared_ptr<const CostStudy> study_;
  Metric metric_ = Metric::kMemory;
  // Each finding's own row, and then its children.
  std::vector<std::vector<CostRow>> findingRows_;
  CostGrouping grouping_ = CostGrouping::kNodes;
  // Where the user has clicked on a curve, and the buffers that are live there.
  std::optional<SchedulePlace> place_;
  std::vector<const Buffer*> buffers_;
};

}  // namespace opdiff
