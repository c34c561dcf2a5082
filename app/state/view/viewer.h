// Keeps a scene in step with the document and the view state, and keeps the user's place as either changes.
#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "app/cli/picture_commands.h"
#include "app/state/document/document.h"
#include "app/state/history.h"
#include "app/state/view/camera.h"
#include "app/state/view/scene_search.h"
#include "app/state/view/view_state.h"
#include "render/scene/draw_pane.h"

namespace opdiff {

class LayoutWorker;

class Viewer : public QObject {
  Q_OBJECT

 public:
  using Change = std::function<void(ViewState&)>;

  // Both must outlive it.
  Viewer(Document& document, Messages& messages);
  ~Viewer() override;

  const Contents& contents() const { return document_.contents(); }
  const ViewedModules& viewed() const { return contents().viewed; }
  const ViewState& state() const { return state_; }
  // Null before the first is ready. While another is being built it is the old one, perhaps of older contents.
  const std::shared_ptr<const Scene>& scene() const { return scene_; }
  // Whether the scene is of the document's contents, so that its nodes may be acted on.
  bool isCurrent() const;
  Camera& camera() { return camera_; }
  Job& job() { return job_; }
  // With the selection, for the window.
  DrawOptions drawOptions(const Theme& theme) const;

  // The next contents are shown as these flags say.
  void expect(const PictureFlags& flags);
  // Changes how the graph is shown. What is in the middle of the panes stays there.
  void edit(const Change& change);
  // Goes somewhere else, from where goBack returns.
  void travel(const Change& change);
  void cancelLayout();

  // Selects a box of the scene, as one side has it, or with kNone nothing.
  void select(BoxId box, Side side);
  void selectLink(LinkId link, Side side);
  // The first box that shows the selection, or kNone.
  BoxId selectedBox() const { return selectedBoxes_.empty() ? kNone : selectedBoxes_.front(); }
  // Selects a node and brings it into view, changing graph and opening folds as needed.
  void goTo(NodeRef node);
  void goTo(BoxId box, Side side);
  // Selects a patch's result, and frames the whole patch.
  void goTo(PatchRef patch);
  // Moves the selection along an edge, or sideways.
  void stepSelection(Heading direction);
  // To the next (+1) or previous (-1) change, going round at the ends.
  void stepChange(int step);
  // The selection's index in contents().changes.
  std::optional<std::size_t> changeIndex() const;

  // Shows the graph that a box calls; with several, the one with the most changes or else the largest.
  void enterCallee(BoxId box, Side side);
  // Shows the caller at this index of the call path.
  void returnTo(std::size_t caller);
  bool canGoBack() const { return history_.next(History::kBack) != nullptr; }
  bool canGoForward() const { return history_.next(History::kForward) != nullptr; }
  void goBack() { revisit(History::kBack); }
  void goForward() { revisit(History::kForward); }
  // Makes the trip that returns to the present contents, and to that node in them.
  using TripMaker = std::function<History::Trip(std::optional<Destination>)>;
  // Forgets the trips made so far.
  void setTripMaker(TripMaker maker);
  // Other contents are about to be opened, from where goBack returns. Needs a trip maker.
  void rememberContents() { history_.add(tripHere()); }
  // Opens a fold, or opens or closes a caller. It stays at its place on the screen.
  void toggle(BoxId box);
  // Closes the fold or caller that a box came out of.
  void closeAround(BoxId box);
  // The view options with everything that is open told by its key.
  ViewOptions settledOptions() const;

 Q_SIGNALS:
  void stateChanged();
  void sceneChanged();

 private:
  // What the camera does once the next scene is ready.
  using Arrival = std::function<void()>;

  void adoptContents();
  void carryOver(const NodeMapping& mapping);
  void apply(ViewState state, Arrival arrival);
  void rebuild(Arrival arrival);
  void setScene(std::shared_ptr<const Scene> scene);
  void remember();
  History::Look lookHere() const;
  History::Trip tripHere() const;
  void revisit(History::Way way);
  bool isSettled() const { return isCurrent() && !job_.isBusy(); }
  // Does what goTo does, but leaves the history alone.
  void show(NodeRef node);
  void findSelectedBoxes();
  void frameScene();
  void showSelection();
  // The callers whose frames are around a box of the scene, outermost first.
  std::vector<NodeRef> framesAround(BoxId box) const;
  // Keeps the top of whatever shows `key` where it now is on the screen.
  Arrival holdInPlace(BoxKey key);
  // Keeps the selection, or else the middlemost node, where it now is. `next` says what becomes of that node.
  Arrival holdPlace(const std::function<std::optional<NodeRef>(NodeRef)>& next);

  Document& document_;
  Messages& messages_;
  ViewState state_;
  // The state that the scene was built for.
  ViewState shown_;
  History history_;
  TripMaker makeTrip_;
  std::optional<PictureFlags> expected_;
  std::shared_ptr<const Scene> scene_;
  // The modules that `state_` speaks of are the scene's.
  bool isStateOfScene_ = false;
  std::vector<BoxId> selectedBoxes_;
  std::vector<BoxId> markedBoxes_;
  LinkId selectedLink_ = kNone;
  // Where the last step along an edge started.
  BoxId cameFrom_ = kNone;
  Camera camera_;
  std::shared_ptr<LayoutWorker> worker_;
  Job job_;
};

}  // namespace opdiff
