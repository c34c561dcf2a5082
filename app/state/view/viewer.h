// Holds the view state, and keeps a scene and the camera in step with it and with the document.
#pragma once

#include "app/cli/picture_commands.h"
#include "app/state/document/document.h"
#include "app/state/view/camera_moves.h"
#include "core/view/outline/outline.h"
#include "render/scene/draw_pane.h"

namespace opdiff {

class LayoutWorker;

using ViewEdit = std::function<void(ViewState&)>;

class Viewer : public QObject {
  Q_OBJECT

 public:
  Viewer(const Document& document, Messages& messages);

  const LoadedGraphs& loaded() const { return document_.loaded(); }
  const ViewedModules& viewed() const { return loaded().viewed; }
  const ViewState& state() const { return state_; }
  // The view options with everything that is open told by its key.
  ViewOptions optionsByKey() const;
  // Null before the first is ready. While another is being built it is the old one, perhaps of other graphs.
  const std::shared_ptr<const Scene>& scene() const { return scene_; }
  // Whether the scene is of the loaded graphs, so that its nodes may be acted on; and whether of the state too.
  bool isCurrent() const;
  bool isUpToDate() const { return isCurrent() && !job_.isBusy(); }
  // The scene is then the map, and is not on show.
  bool showsSummary() const { return state_.view.coverage == Coverage::kSummary && !viewed().isEmpty(); }
  // The first box that shows the selection, or kNone.
  BoxId selectedBox() const { return highlights_.selected.empty() ? kNone : highlights_.selected.front(); }
  std::optional<PartId> selectedPart() const;
  DrawOptions drawOptions(const Theme& theme) const;
  Camera& camera() { return camera_; }
  Job& job() { return job_; }

  // The camera makes the first move when a new scene is ready, or the second at once if none is needed.
  void apply(ViewState state, CameraMove afterLayout = frameScene, const CameraMove& atOnce = {});
  // Frames all of the instance that `state` selects. Where it would be too small to read, it gets a picture of its own.
  void applyInstance(ViewState state, PatchRef patch);
  // Tells how many pixels the panes share.
  void setRoomGauge(std::function<Point()> gauge) { roomGauge_ = std::move(gauge); }
  // Changes how the graph is shown. What is in the middle of the panes stays there.
  void edit(const ViewEdit& edit);
  // Selects a box of the scene as one side has it, or else an edge, or with neither nothing.
  void select(BoxId box, Side side, ViewEdgeId edge = kNone);
  void cancelLayout();
  // For newly loaded graphs. Unless they come with a mapping they start afresh, as `flags` say if there are any.
  void followDocument(const std::optional<PictureFlags>& flags);
  // Of the loaded graphs, which a tint waits for.
  void followCosts(SidedCosts costs);

 Q_SIGNALS:
  void stateChanged();
  void sceneChanged();

 private:
  void startAs(const std::optional<PictureFlags>& flags);
  void carryOver(const NodeMapping& mapping);
  template <typename Work, typename Finish>
  void startLayout(Work work, Finish finish);
  void layOut(std::function<void(std::shared_ptr<const Scene>)> finish);
  void rebuild(CameraMove move);
  void fitInstance(const std::shared_ptr<const Scene>& inPlace, PatchRef patch);
  void adopt(std::shared_ptr<const Scene> scene, const CameraMove& move);
  void retint();
  void setScene(std::shared_ptr<const Scene> scene);
  void findHighlights() { highlights_ = isCurrent() ? highlightsOf(scene_->view, state_) : Highlights(); }

  const Document& document_;
  Messages& messages_;
  ViewState state_;
  // The state that the scene was built for.
  ViewState shown_;
  std::shared_ptr<const Scene> scene_;
  // The modules that `state_` speaks of are the scene's.
  bool isStateOfScene_ = false;
  SidedCosts costs_;
  Highlights highlights_;
  Camera camera_;
  std::function<Point()> roomGauge_ = [] { return kSlideRoom; };
  std::shared_ptr<LayoutWorker> worker_;
  Job job_;
};

}  // namespace opdiff
