// The list that the panels use: rows, and one level of children. It asks for rows only as it shows them, and a long run
// of them ends in "1,200 more…", so it is as quick with 100,000 as with 10.
#pragma once

#include <QtWidgets/QTreeView>
#include <functional>

#include "app/state/preferences.h"
#include "app/ui/panels/row.h"

namespace opdiff {

struct RowPlace {
  int row = 0;
  // -1 for the row itself.
  int child = -1;

  friend bool operator==(const RowPlace&, const RowPlace&) = default;
};

class RowList : public QTreeView {
 public:
  struct Source {
    std::function<Row(RowPlace)> row;
    // The user clicked it, or moved to it with the keys.
    std::function<void(RowPlace)> choose;
    // May be empty.
    std::function<int(int row)> childCount;
  };

  RowList(const QString& name, Preferences& preferences, Source source, QWidget* parent);

  // Call it whenever the source's rows change, before control returns to Qt.
  void setCount(int rows, bool keepsScroll = false);
  // Highlights a row without choosing it.
  void setCurrent(std::optional<RowPlace> place, bool scrolls = true);
  std::optional<RowPlace> current() const;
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
