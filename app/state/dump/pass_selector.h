// The dump that is open, or the two: their modules and passes, and which of them the document shows.
// Figures are filled in and new files picked up in the background.
#pragma once

#include <QtCore/QTimer>

#include "app/state/document/document.h"
#include "app/state/dump/pass_list.h"

namespace opdiff {

class Passes : public QObject {
  Q_OBJECT

 public:
  // Each run is a folder, an archive, a log or several files.
  using Runs = std::vector<std::vector<std::filesystem::path>>;

  // Where a node of the document comes from.
  struct Whereabouts {
    Side run = kAfter;
    std::size_t step = 0;
  };

  // Both must outlive it.
  Passes(Document& document, Messages& messages);

  // One run, or before and after. What is open stays so if they cannot be listed.
  void open(const Runs& runs);
  void close();
  // Other graphs are being opened, so it must not open any of its own unasked.
  void holdStill();
  // Of two runs.
  void swapRuns();
  Job& job() { return listJob_; }
  Job& figuresJob() { return figuresJob_; }
  void setFollowsFiles(bool follows) { followsFiles_ = follows; }

  bool isOpen() const { return !lists_.empty(); }
  const Runs& runs() const { return runs_; }
  const std::vector<PassList>& lists() const { return lists_; }
  // These need it to be open.
  std::size_t listIndex() const { return list_; }
  const PassList& list() const { return lists_[list_]; }
  std::size_t row() const { return row_; }
  // Of two runs: what could hide a difference in the chosen list, and whether that makes it inconclusive.
  std::vector<Withheld> withheld() const;
  bool isInconclusive() const {
    return options_.requiresConstants && !list().divergence && list().changedOptions.empty() && !withheld().empty();
  }
  // The row that others are compared with, if not each with the one before.
  std::optional<std::size_t> base() const { return base_; }
  // Nothing unless that side of the document is a step of the chosen list.
  std::optional<Whereabouts> whereaboutsOf(Side side) const;

  void chooseList(std::size_t index);
  void chooseRow(std::size_t row);
  // Shows the pass that wrote a step, with one of that step's nodes selected.
  void goTo(std::size_t list, Whereabouts where, NodeId node, const std::string& name);
  // Shows a pass of a single run, with a node that it removed selected.
  void goToRemoved(std::size_t row, NodeId node, const std::string& name);
  // Shows again what is shown now, unless the dump no longer has it. Needs it to be open.
  std::function<void()> wayBack(std::optional<Destination> destination);
  void setBase(std::optional<std::size_t> row);
  // The next (+1) or previous (-1) row that is not quiet; kNoStep if there is none.
  std::size_t neighbour(int step) const;

  // Whether rows that changed nothing are listed and stepped through.
  bool showsQuietRows() const { return showsQuietRows_; }
  void setShowsQuietRows(bool shows);

 Q_SIGNALS:
  // The lists, the chosen one, the row or the base.
  void changed();
  void figuresChanged();
  // By goTo or goToRemoved.
  void aboutToJump();
  // What wayBack gave must no longer be called.
  void runsChanged();

 private:
  struct Listed {
    std::vector<Dump> dumps;
    std::vector<PassList> lists;
  };

  static absl::StatusOr<Listed> listAll(std::vector<Dump> dumps, const std::stop_token& stop);
  void poll();
  void adoptGrowth(Listed listed);
  void startList(std::size_t index);
  void show(Place place, std::optional<Destination> destination = {});
  // Keeps the user's place if the document is of this list, and does nothing while other graphs are being opened.
  void showUnasked();
  void summarise();
  void addFigures(PassFigures figures);
  void finishFigures(const absl::StatusOr<RunsOutcome>& result);
  void followDocument();

  Document& document_;
  Messages& messages_;
  Runs runs_;
  std::vector<Dump> dumps_;
  std::vector<PassList> lists_;
  std::size_t list_ = 0;
  std::size_t row_ = 0;
  std::optional<std::size_t> base_;
  // Until the user chooses a row, the first one of interest is shown as soon as it is known.
  bool isRowChosen_ = false;
  // Until the user chooses a module, the largest is shown, whenever it turns up.
  bool isListChosen_ = false;
  bool showsQuietRows_ = false;
  bool followsFiles_ = true;
  // What the figures were made with.
  DiffOptions options_;
  bool isHeld_ = false;
  // The steps that the document was last asked for.
  Sided<std::size_t> steps_{};
  std::shared_ptr<StepCache> cache_;
  QTimer pollTimer_;
  Job listJob_;
  Job pollJob_;
  Job figuresJob_;
};

}  // namespace opdiff
