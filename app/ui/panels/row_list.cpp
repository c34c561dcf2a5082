#include "app/ui/panels/row_list.h"

#include <QtGui/QGuiApplication>
#include <QtGui/QKeyEvent>
#include <QtGui/QPainter>
#include <QtWidgets/QScrollBar>
#include <QtWidgets/QStyledItemDelegate>
#include <map>

#include "app/ui/return_key.h"
#include "app/ui/text.h"

namespace opdiff {
namespace {

constexpr int kFirstRows = 300;
constexpr int kFirstChildren = 6;
constexpr int kGrowth = 8;
// As a parent.
constexpr int kTop = -1;

}  // namespace

// An index's id is its parent's row plus one.
class RowList::Model : public QAbstractItemModel {
 public:
  Model(Source source, QObject* parent) : QAbstractItemModel(parent), source_(std::move(source)) {}

  const Source& source() const { return source_; }

  void reset(int rows, bool keepsLimits) {
    beginResetModel();
    rows_ = rows;
    if (!keepsLimits) limits_.clear();
    endResetModel();
  }

  bool isMore(const QModelIndex& index) const { return index.row() >= limitOf(parentOf(index)); }
  static RowPlace placeOf(const QModelIndex& index) {
    return parentOf(index) == kTop ? RowPlace{index.row()} : RowPlace{parentOf(index), index.row()};
  }

  // Lists as many more as it takes.
  QModelIndex reach(RowPlace place) {
    while (place.row >= limitOf(kTop)) listMore(kTop);
    while (place.child >= limitOf(place.row)) listMore(place.row);
    const QModelIndex top = index(place.row, 0, {});
    return place.child < 0 ? top : index(place.child, 0, top);
  }

  Row rowOf(const QModelIndex& index) const {
    if (!isMore(index)) return source_.row(placeOf(index));
    return {.style = Row::Style::kFaint,
            .title = plainText(withCommas(totalOf(parentOf(index)) - index.row()) + " more…")};
  }

  QModelIndex index(int row, int column, const QModelIndex& parent) const override {
    return hasIndex(row, column, parent) ? createIndex(row, column, parent.isValid() ? parent.row() + 1 : 0)
                                         : QModelIndex();
  }
  QModelIndex parent(const QModelIndex& child) const override {
    return child.isValid() && parentOf(child) != kTop ? createIndex(parentOf(child), 0, quintptr{0}) : QModelIndex();
  }
  int columnCount(const QModelIndex& /*parent*/) const override { return 1; }
  int rowCount(const QModelIndex& parent) const override {
    if (parent.isValid() && (parentOf(parent) != kTop || isMore(parent))) return 0;
    const int row = parent.isValid() ? parent.row() : kTop;
    return std::min(totalOf(row), limitOf(row) + (withoutMore_ == row ? 0 : 1));
  }
  QVariant data(const QModelIndex& index, int role) const override {
    if (!index.isValid() || (role != Qt::DisplayRole && role != Qt::ToolTipRole)) return {};
    const Row row = rowOf(index);
    if (role == Qt::ToolTipRole) return toolTipText(row.toolTip.isEmpty() ? row.title : row.toolTip);
    QStringList parts =
        QStringList{row.lead, row.title, row.trailing} + row.columns + QStringList{row.detail.value_or("")};
    parts.removeAll({});
    return parts.join(" | ");
  }

 private:
  static int parentOf(const QModelIndex& index) { return static_cast<int>(index.internalId()) - 1; }
  int totalOf(int parent) const { return parent == kTop ? rows_ : source_.childCount ? source_.childCount(parent) : 0; }
  int limitOf(int parent) const {
    const auto found = limits_.find(parent);
    return found != limits_.end() ? found->second : parent == kTop ? kFirstRows : kFirstChildren;
  }

  void listMore(int parent) {
    const QModelIndex owner = parent == kTop ? QModelIndex() : index(parent, 0, {});
    const int old = limitOf(parent);
    const int count = std::min(totalOf(parent), old * kGrowth + 1);
    beginRemoveRows(owner, old, old);
    withoutMore_ = parent;
    endRemoveRows();
    beginInsertRows(owner, old, count - 1);
    withoutMore_.reset();
    limits_[parent] = old * kGrowth;
    endInsertRows();
  }

  Source source_;
  int rows_ = 0;
  // By parent: how many are listed.
  std::map<int, int> limits_;
  // The parent whose "more" row is being replaced.
  std::optional<int> withoutMore_;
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
    return {index.parent().isValid(),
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

void RowList::setCurrent(std::optional<RowPlace> place, bool scrolls) {
  if (!place) return selectionModel()->clear();
  const QModelIndex index = model_->reach(*place);
  setAutoScroll(scrolls);
  setCurrentIndex(index);
  setAutoScroll(true);
}

std::optional<RowPlace> RowList::current() const {
  const QModelIndex index = currentIndex();
  return index.isValid() && !model_->isMore(index) ? std::optional(Model::placeOf(index)) : std::nullopt;
}

void RowList::setPlaceholder(const QString& text) {
  placeholder_ = text;
  setAccessibleDescription(text);
  viewport()->update();
}

void RowList::choose(const QModelIndex& index) {
  if (!index.isValid()) return;
  const RowPlace place = Model::placeOf(index);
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
