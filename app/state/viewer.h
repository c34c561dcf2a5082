// Keeps a scene in step with the document and the view state, and carries out what the user does to them.
// Widgets talk to this and to the Document, never to each other.
#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <vector>

#include "app/cli/picture_commands.h"
#include "app/state/camera.h"
#include "app/state/document.h"
#include "app/state/view_state.h"
#include "render/scene/draw_pane.h"

namespace opdiff {

class LayoutWorker;

class Viewer : public QObject {
  Q_OBJECT

 public:
  // `document` must outlive it.
  explicit Viewer(Document& document);
  ~Viewer() override;

  const Contents& contents() const { return document_.contents(); }
  const ViewState& state() const { return state_; }
  // Null before the first is ready. While another is being built it is the old one, perhaps of older contents.
  const std::shared_ptr<const Scene>& scene() const { return scene_; }
  // Whether the scene is of the document's contents, so that its nodes may be acted on.
  bool isCurrent() const;
  Camera& camera() { return camera_; }
  Job& layoutJob() { return layoutJob_; }
  Job& exportJob() { return exportJob_; }
  // With the selection, for the window.
  DrawOptions drawOptions() const;

  // Opens the command line's files as its flags say.
  void openRequest(const PictureFlags& flags);
  // Changes the state, and rebuilds the scene if that takes another one.
  void edit(const std::function<void(ViewState&)>& change);
  void cancelLayout();

  // Selects a box of the scene, as one side has it, or with kNone nothing.
  void select(BoxId box, Side side);
  // The first box that shows the selection, or kNone.
  BoxId selectedBox() const { return selectedBoxes_.empty() ? kNone : selectedBoxes_.front(); }
  // Selects a node and brings it into view, changing graph and opening folds as needed.
  void goTo(NodeRef node);
  void goTo(BoxId box, Side side);
  // To the next (+1) or previous (-1) change, going round at the ends.
  void stepChange(int step);
  // The selection's index in contents().changes.
  std::optional<std::size_t> changeIndex() const;

  void showGraphs(const Sided<GraphId>& graphs);
  // Shows the graph that a box calls; with several, the one with the most changes or else the largest.
  void enterCallee(BoxId box, Side side);
  // Shows only the selected node's neighbourhood; asked again, one that reaches an edge further.
  void focusOnSelection();
  bool canGoBack() const { return !history_.empty(); }
  void goBack();
  // Opens a fold, or opens or closes a caller. It stays at its place on the screen.
  void toggle(BoxId box);
  // Closes the fold or caller that a box came out of.
  void closeAround(BoxId box);

  void exportTo(const std::filesystem::path& path);

 Q_SIGNALS:
  void stateChanged();
  void sceneChanged();
  void failed(const QString& message);
  void exported(const QString& path);

 private:
  // What the camera does once the next scene is ready.
  using Arrival = std::function<void()>;

  void adoptContents();
  void apply(ViewState state, Arrival arrival);
  void rebuild(Arrival arrival);
  void findSelectedBoxes();
  void frameScene();
  void showSelection();
  // Keeps the top of whatever shows `key` where it now is on the screen.
  Arrival holdInPlace(BoxKey key);

  Document& document_;
  ViewState state_;
  // The state that the scene was built for.
  ViewState shown_;
  std::vector<ViewState> history_;
  std::optional<PictureFlags> request_;
  std::shared_ptr<const Scene> scene_;
  std::vector<BoxId> selectedBoxes_;
  Camera camera_;
  std::shared_ptr<LayoutWorker> worker_;
  Job layoutJob_;
  Job exportJob_;
};

}  // namespace opdiff
