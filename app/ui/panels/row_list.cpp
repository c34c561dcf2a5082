#include "app/ui/panels/row_list.h"

#include <QtGui/QGuiApplication>
#include <QtGui/QKeyEvent>
#include <QtGui/QPainter>
#include <QtWidgets/QScrollBar>
#include <QtWidgets/QStyledItemDelegate>
#include <deque>
#include <map>

#include "app/ui/return_key.h"
#include "app/ui/text.h"

namespace opdiff {
namespace {

constexpr int kFirstRows = 300;
constexpr int kFirstChildren = 6;
constexpr int kGrowth = 8;

}  // namespace

// An index's id is that of its parent's branch. Branches are made as Qt asks for them.
class RowList::Model : public QAbstractItemModel {
 public:
  Model(Source source, QObject* parent) : QAbstractItemModel(parent), source_(std::move(source)) { branchAt({}); }

  const Source& source() const { return source_; }

  void reset(int rows, bool keepsLimits) {
    beginResetModel();
    rows_ = rows;
    if (!keepsLimits) {
      branches_.clear();
      ids_.clear();
      branchAt({});
    }
    endResetModel();
  }

  bool isMore(const QModelIndex& index) const { return index.row() >= branches_[index.internalId()].limit; }
  RowPlace placeOf(const QModelIndex& index) const {
    if (!index.isValid()) return {};
    RowPlace place = branches_[index.internalId()].place;
    place.push_back(index.row());
    return place;
  }

  // Lists as many more as it takes.
  QModelIndex reach(const RowPlace& place) {
    QModelIndex reached;
    for (const int row : place) {
      while (row >= branches_[branchAt(placeOf(reached))].limit) listMore(reached);
      reached = index(row, 0, reached);
    }
    return reached;
  }

  Row rowOf(const QModelIndex& index) const {
    if (!isMore(index)) return source_.row(placeOf(index));
    return {.style = Row::Style::kFaint,
            .title = plainText(withCommas(totalOf(placeOf(index.parent())) - index.row()) + " more…")};
  }

  QModelIndex index(int row, int column, const QModelIndex& parent) const override {
    return hasIndex(row, column, parent) ? createIndex(row, column, branchAt(placeOf(parent))) : QModelIndex();
  }
  QModelIndex parent(const QModelIndex& child) const override {
    if (!child.isValid() || child.internalId() == 0) return {};
    const RowPlace& place = branches_[child.internalId()].place;
    return createIndex(place.back(), 0, branchAt({place.begin(), place.end() - 1}));
  }
  int columnCount(const QModelIndex& /*parent*/) const override { return 1; }
  int rowCount(const QModelIndex& parent) const override {
    const RowPlace place = placeOf(parent);
    const int total = parent.isValid() && isMore(parent) ? 0 : totalOf(place);
    if (total == 0) return 0;
    const quintptr id = branchAt(place);
    return std::min(total, branches_[id].limit + (withoutMore_ == id ? 0 : 1));
  }
  QVariant data(const QModelIndex& index, int role) const override {
    if (!index.isValid() || (role != Qt::DisplayRole && role != Qt::ToolTipRole)) return {};
    const Row row = rowOf(index);
    if (role == Qt::ToolTipRole) return toolTipText(row.toolTip.isEmpty() ? row.title : row.toolTip);
    QStringList parts =
        QStringList{row.lead, row.title, row.aside, row.trailing} + row.columns + QStringList{row.detail.value_or("")};
    parts.removeAll({});
    return parts.join(" | ");
  }

 private:
  // A row that has children, or the list itself.
  struct Branch {
    RowPlace place;
    // How many of them are listed.
    int limit = 0;
  };

  int totalOf(const RowPlace& place) const {
    return place.empty() ? rows_ : source_.childCount ? source_.childCount(place) : 0;
  }

  quintptr branchAt(const RowPlace& place) const {
    const auto [found, isNew] = ids_.try_emplace(place, branches_.size());
    if (isNew) {
      const bool listsMany = place.empty() || (source_.listsMany && source_.listsMany(place));
      branches_.push_back({place, listsMany ? kFirstRows : kFirstChildren});
    }
    return found->second;
  }

  void listMore(const QModelIndex& owner) {
    const quintptr id = branchAt(placeOf(owner));
    const int old = branches_[id].limit;
    const int count = std::min(totalOf(placeOf(owner)), old * kGrowth + 1);
    beginRemoveRows(owner, old, old);
    withoutMore_ = id;
    endRemoveRows();
    beginInsertRows(owner, old, count - 1);
    withoutMore_.reset();
    branches_[id].limit = old * kGrowth;
    endInsertRows();
  }

  Source source_;
  int rows_ = 0;
  mutable std::deque<Branch> branches_;
  mutable std::map<RowPlace, quintptr> ids_;
  // The branch whose "more" row is being replaced.
  std::optional<quintptr> withoutMore_;
};

class RowList::Delegate : public QStyledItemDelegate {
 public:
  explicit Delegate(RowList* list) : QStyledItemDelegate(list), list_(*list) {}

  QSize sizeHint(const QStyleOptionViewItem& option, const QModelIndex& index) const override {
    const int width = list_.viewport()->width();
    return {width, heightOf(list_.model_->rowOf(index), stateOf(option, index), list_.font(), width)};
  }

  void paint(QPainter* painter, const QStyleOptionViewItem& option, const QModelIndex& index) const override {
    const Theme theme = list_.preferences_.theme();
    painter->save();
    painter->fillRect(option.rect, QColor::fromRgba(theme.panel));
    painter->setFont(list_.font());
    paintRow(list_.model_->rowOf(index), stateOf(option, index), option.rect, theme, *painter);
    painter->restore();
  }

 private:
  RowState stateOf(const QStyleOptionViewItem& option, const QModelIndex& index) const {
    return {static_cast<int>(list_.model_->placeOf(index).size()) - 1,
            list_.model_->rowCount(index) > 0 ? std::optional(list_.isExpanded(index)) : std::nullopt,
            option.state.testFlag(QStyle::State_Selected), option.state.testFlag(QStyle::State_MouseOver)};
  }

  const RowList& list_;
};

RowList::RowList(const QString& name, Preferences& preferences, Source source, QWidget* parent)
    : QTreeView(parent), preferences_(preferences), model_(new Model(std::move(source), this)) {
  setObjectName("rows");
  setAccessibleName(name);
  setModel(model_);
  setItemDelegate(new Delegate(this));
  setHeaderHidden(true);
  setIndentation(0);
  setExpandsOnDoubleClick(false);
  setVerticalScrollMode(ScrollPerItem);  // by pixels, every row would have to be measured
  setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
  viewport()->setAttribute(Qt::WA_Hover);
  connect(this, &QTreeView::pressed, this, [this](const QModelIndex& index) {
    if (QGuiApplication::mouseButtons() == Qt::RightButton) return;
    const bool wasExpanded = isExpanded(index);
    const QPersistentModelIndex pressed = index;
    choose(index);
    if (pressed.isValid()) setExpanded(pressed, !wasExpanded);
  });
  connect(&preferences, &Preferences::changed, viewport(), qOverload<>(&QWidget::update));
}

void RowList::setCount(int rows, bool keepsScroll) {
  const int scroll = keepsScroll ? verticalScrollBar()->value() : 0;
  model_->reset(rows, keepsScroll);
  if (scroll > 0) executeDelayedItemsLayout();
  verticalScrollBar()->setValue(scroll);
}

void RowList::setCurrent(const std::optional<RowPlace>& place, bool scrolls) {
  if (!place) return selectionModel()->clear();
  const QModelIndex index = model_->reach(*place);
  setAutoScroll(scrolls);
  setCurrentIndex(index);
  setAutoScroll(true);
}

std::optional<RowPlace> RowList::current() const {
  const QModelIndex index = currentIndex();
  return index.isValid() && !model_->isMore(index) ? std::optional(model_->placeOf(index)) : std::nullopt;
}

void RowList::open(const RowPlace& place) { expand(model_->reach(place)); }

std::vector<RowPlace> RowList::openRows() const {
  std::vector<RowPlace> places;
  for (QModelIndex index = model_->index(0, 0, {}); index.isValid(); index = indexBelow(index)) {
    if (isExpanded(index)) places.push_back(model_->placeOf(index));
  }
  return places;
}

void RowList::setPlaceholder(const QString& text) {
  placeholder_ = text;
  setAccessibleDescription(text);
  viewport()->update();
}

void RowList::choose(const QModelIndex& index) {
  if (!index.isValid()) return;
  const RowPlace place = model_->placeOf(index);
  if (model_->isMore(index)) setCurrent(place);
  model_->source().choose(place);
}

bool RowList::event(QEvent* event) { return claimReturnKey(*event) || QTreeView::event(event); }

void RowList::keyPressEvent(QKeyEvent* event) {
  const QModelIndex old = currentIndex();
  QTreeView::keyPressEvent(event);
  if (currentIndex() != old || event->key() == Qt::Key_Return) choose(currentIndex());
}

void RowList::paintEvent(QPaintEvent* event) {
  QTreeView::paintEvent(event);
  if (model_->rowCount({}) > 0) return;
  QPainter painter(viewport());
  painter.setPen(QColor::fromRgba(preferences_.theme().faintText));
  painter.drawText(viewport()->rect().adjusted(12, 6, -12, 0), Qt::TextWordWrap | Qt::TextExpandTabs, placeholder_);
}

void RowList::resizeEvent(QResizeEvent* event) {
  QTreeView::resizeEvent(event);
  // Titles wrap anew.
  if (event->size().width() != event->oldSize().width()) scheduleDelayedItemsLayout();
}

}  // namespace opdiff
