#include "tests/app/window/driver.h"

#include <QtCore/QMimeData>
#include <QtGui/QAction>
#include <QtGui/QTextBlock>
#include <QtTest/QAbstractItemModelTester>
#include <QtTest/QTest>
#include <QtWidgets/QApplication>
#include <QtWidgets/QComboBox>
#include <QtWidgets/QLabel>
#include <QtWidgets/QTextBrowser>
#include <QtWidgets/QTreeView>

#include "app/cli/command_line.h"
#include "app/ui/appearance.h"

namespace opdiff::test {
namespace {

std::vector<QModelIndex> visibleIndices(const QTreeView& list) {
  std::vector<QModelIndex> indices;
  for (QModelIndex index = list.model()->index(0, 0); index.isValid(); index = list.indexBelow(index))
    indices.push_back(index);
  return indices;
}

std::string textOf(const QModelIndex& index) {
  std::string indent;
  for (QModelIndex outer = index.parent(); outer.isValid(); outer = outer.parent()) indent += "  ";
  return indent + index.data().toString().toStdString();
}

}  // namespace

void waitUntil(const std::function<bool()>& isDone) {
  const QDeadlineTimer deadline(std::chrono::seconds(60));
  for (QApplication::processEvents(); !isDone(); QTest::qWait(2)) {
    if (deadline.hasExpired()) throw std::runtime_error("the window did not get there in time");
  }
  QApplication::sendPostedEvents(nullptr, QEvent::DeferredDelete);
}

Driver::Driver(const QString& settingsFile) : preferences(settingsFile) {
  followAppearance(preferences);
  QApplication::setDoubleClickInterval(50);
  if (preferences.settings().geometry.isEmpty()) window.resize(1280, 720);
  window.show();
  window.activateWindow();
  waitUntil([this] { return window.isActiveWindow(); });
  for (const QTreeView* list : window.findChildren<QTreeView*>()) {
    new QAbstractItemModelTester(list->model(), QAbstractItemModelTester::FailureReportingMode::Fatal, &window);
  }
}

Driver::~Driver() { window.close(); }

void Driver::settle() {
  Workspace& all = workspace;
  waitUntil([&] {
    return std::ranges::none_of(all.jobs(), &Job::isBusy) && !all.finder.isSearching() &&
           !all.finder.isSearchingDump() && !all.blame.job().isBusy() &&
           !window.findChild<QTimer*>("secondClick")->isActive();
  });
  // The Passes panel gathers its news for a moment.
  if (all.dump.isOpen()) QTest::qWait(80);
  QApplication::processEvents();
}

void Driver::open(const std::string& before, const std::string& after) {
  std::vector<std::string> files{folder.write("before.txt", before)};
  if (!after.empty()) files.push_back(folder.write("after.txt", after));
  run(files);
}

void Driver::openSample(const std::string& name) {
  const std::string suffix = name == "mlp" ? ".hlo" : ".pbtxt";
  run({sourcePath("resources/samples/" + name + ".before" + suffix),
       sourcePath("resources/samples/" + name + ".after" + suffix)});
}

void Driver::run(const std::vector<std::string>& arguments) {
  workspace.openRequest(std::get<WindowCommand>(parseCommandLine(arguments)).picture);
  settle();
}

void Driver::drop(const Workspace::Paths& paths, double across) {
  QMimeData data;
  QList<QUrl> urls;
  for (const std::filesystem::path& path : paths) urls << QUrl::fromLocalFile(QString::fromStdString(path.string()));
  data.setUrls(urls);
  auto* area = window.findChild<QWidget*>("dropArea");
  const QPoint place(static_cast<int>(across * area->width()), area->height() / 2);
  // Later versions of Qt take a QPointF, and deprecate the QPoint.
  constexpr bool kTakesFractions = std::is_constructible_v<QDragEnterEvent, QPointF, Qt::DropActions, QMimeData*,
                                                           Qt::MouseButtons, Qt::KeyboardModifiers>;
  QDragEnterEvent enter(std::conditional_t<kTakesFractions, QPointF, QPoint>(place), Qt::CopyAction, &data,
                        Qt::LeftButton, {});
  QApplication::sendEvent(area, &enter);
  QDropEvent release(place, Qt::CopyAction, &data, Qt::LeftButton, {});
  QApplication::sendEvent(area, &release);
  settle();
}

void Driver::press(const QString& keys) {
  if (QApplication::activeModalWidget() == nullptr && QApplication::activePopupWidget() == nullptr) {
    window.activateWindow();
    waitUntil([this] { return window.isActiveWindow(); });
  }
  const QKeySequence sequence(keys);
  for (int i = 0; i < sequence.count(); ++i) {
    QWidget* target = QApplication::focusWidget() != nullptr ? QApplication::focusWidget() : &window;
    QTest::keyClick(target, sequence[i].key(), sequence[i].keyboardModifiers());
  }
  settle();
}

void Driver::type(const QString& text) {
  QTest::keyClicks(QApplication::focusWidget(), text);
  settle();
}

void Driver::clickAt(QWidget* widget, QPoint place, Qt::KeyboardModifiers modifiers) {
  if (!widget->isVisible() || !widget->rect().contains(place)) throw std::runtime_error("that place is not in view");
  // Through the window, so that focus and the state of the keys follow as they would.
  QTest::mouseClick(widget->window()->windowHandle(), Qt::LeftButton, modifiers,
                    widget->mapTo(widget->window(), place));
  settle();
}

QPoint Driver::pixelOf(std::string_view name) {
  const Scene& scene = *workspace.viewer.scene();
  const Rect rect = rectOf(scene, boxesOfNode(scene.view, refOf(viewed(), name)).at(0));
  const Point pixel = workspace.viewer.camera().toPixel({rect.centre().x, rect.y + 10});
  return {static_cast<int>(std::lround(pixel.x)), static_cast<int>(std::lround(pixel.y))};
}

void Driver::clickNode(std::string_view name, Side pane, bool twice) {
  QWidget* target = this->pane(workspace.viewer.scene()->panes.size() == 1 ? kBefore : pane);
  clickAt(target, pixelOf(name));
  if (twice) QTest::mouseDClick(target, Qt::LeftButton, {}, pixelOf(name));
  settle();
}

void Driver::clickButton(const QString& accessibleName) {
  clickAt(widget(accessibleName), widget(accessibleName)->rect().center());
}

void Driver::clickRow(const QString& list, const std::string& text, Qt::KeyboardModifiers modifiers) {
  auto* view = find<QTreeView>(list);
  for (const QModelIndex& index : visibleIndices(*view)) {
    if (!holds(textOf(index), text)) continue;
    view->scrollTo(index);
    return clickAt(view->viewport(), view->visualRect(index).center(), modifiers);
  }
  throw std::runtime_error("no row holds " + text);
}

void Driver::clickLink(const QString& text) {
  auto* browser = find<QTextBrowser>("Inspector");
  for (QTextCursor at = browser->document()->find(text); !at.isNull(); at = browser->document()->find(text, at)) {
    if (!at.charFormat().isAnchor()) continue;
    at.setPosition(at.selectionStart());
    browser->setTextCursor(at);
    return clickAt(browser->viewport(), browser->cursorRect(at).center() + QPoint(3, 0));
  }
  throw std::runtime_error("no link holds " + text.toStdString());
}

void Driver::choose(const QString& comboBox, const std::string& text) {
  auto* box = find<QComboBox>(comboBox);
  const int index = box->findText(QString::fromStdString(text), Qt::MatchStartsWith);
  if (index < 0 || !box->isVisible()) throw std::runtime_error("nothing to choose starts with " + text);
  box->showPopup();
  box->view()->setCurrentIndex(box->model()->index(index, 0));
  QTest::keyClick(box->view(), Qt::Key_Enter);
  settle();
}

QWidget* Driver::widget(const QString& name) const {
  for (QWidget* child : window.findChildren<QWidget*>()) {
    if (child->accessibleName() == name) return child;
  }
  throw std::runtime_error("no widget is called " + name.toStdString());
}

Lines Driver::rows(const QString& list) const {
  Lines lines;
  std::ranges::transform(visibleIndices(*find<QTreeView>(list)), std::back_inserter(lines), textOf);
  return lines;
}

std::string Driver::currentRow(const QString& list) const { return textOf(find<QTreeView>(list)->currentIndex()); }

std::string Driver::inspector() const {
  return find<QTextBrowser>("Inspector")->toPlainText().simplified().toStdString();
}

std::string Driver::message() const {
  const auto* label = window.findChild<QLabel*>("message");
  return label->isVisible() ? label->text().toStdString() : "";
}

std::string Driver::text(const QString& label) const {
  return widget(label)->property("text").toString().toStdString();
}

std::string Driver::view() const {
  for (const char* id : {"summary", "map", "changes", "all"}) {
    if (const auto* action = window.findChild<QAction*>(id); action->isChecked()) return action->text().toStdString();
  }
  return "";
}

std::string Driver::summaryText() const { return widget("Summary page")->accessibleDescription().toStdString(); }

QList<QAbstractButton*> Driver::summaryLinks() const {
  QList<QAbstractButton*> links = widget("Summary page")->findChildren<QAbstractButton*>();
  links.removeIf([](const QAbstractButton* link) { return link->isHidden(); });
  return links;
}

std::string Driver::selected() const {
  const std::optional<NodeRef>& node = workspace.viewer.state().selection.node;
  return node ? viewed().node(*node).name.str() : "";
}

bool Driver::isDrawn(std::string_view name) const {
  return !boxesOfNode(workspace.viewer.scene()->view, refOf(viewed(), name)).empty();
}

}  // namespace opdiff::test
