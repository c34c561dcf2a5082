// The list that the panels use: rows, and their children to any depth. It asks for rows only as it shows them, and a
// long run of them ends in "1,200 more…", so it is as quick with 100,000 as with 10.
#pragma once

#include <QtWidgets/QTreeView>
#include <functional>
#include <vector>

#include "app/state/preferences.h"
#include "app/ui/panels/row.h"

namespace opdiff {

// A row's index among its siblings, after those of the rows that it lies in.
using RowPlace = std::vector<int>;

class RowList : public QTreeView {
 public:
  struct Source {
    std::function<Row(const RowPlace&)> row;
    // The user clicked it, or moved to it with the keys.
    std::function<void(const RowPlace&)> choose;
    // May be empty.
    std::function<int(const RowPlace&)> childCount;
    // Whether a row lists as many children at first as the list has rows, and not just a few. May be empty.
    std::function<bool(const RowPlace&)> listsMany;
  };

  RowList(const QString& name, Preferences& preferences, Source source, QWidget* parent);

  // Call it whenever the source's rows change, before control returns to Qt.
  void setCount(int rows, bool keepsScroll = false);
  // Highlights a row without choosing it.
  void setCurrent(const std::optional<RowPlace>& place, bool scrolls = true);
  std::optional<RowPlace> current() const;
  // Shows a row's children.
  void open(const RowPlace& place);
  // The rows whose children are on show.
  std::vector<RowPlace> openRows() const;
  // Shown while there are no rows.
  void setPlaceholder(const QString& text);

 protected:
  bool event(QEvent* event) override;
  void keyPressEvent(QKeyEvent* event) override;
  void paintEvent(QPaintEvent* event) override;
  void resizeEvent(QResizeEvent* event) override;

 private:
  class Model;
  class Delegate;

  void choose(const QModelIndex& index);

  const Preferences& preferences_;
  Model* model_;
  QString placeholder_;
};

}  // namespace opdiff
