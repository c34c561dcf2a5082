// The dump that is open, or the two, with a list of passes for each module. Folders are listed in the background.
#pragma once

#include "app/state/document/document.h"
#include "app/state/dump/pass_list.h"

namespace opdiff {

class OpenDump : public QObject {
  Q_OBJECT

 public:
  // Each run is a folder, an archive, a log or several files.
  using Runs = std::vector<std::vector<std::filesystem::path>>;

  OpenDump(Document& document, Messages& messages) : document_(document), messages_(messages) {}

  // One run, or before and after. What is open stays so if they cannot be listed.
  void open(const Runs& runs);
  // Picks up the files that have been written since, unless it is already at that.
  void rescan();
  // Stops either.
  void cancel();
  void close();
  // Of two runs. Every list keeps its index and its rows, and loses its summaries.
  void swapRuns();
  Job& job() { return openJob_; }

  bool isOpen() const { return !lists_.empty(); }
  const Runs& runs() const { return runs_; }
  // One for each run.
  const std::vector<Dump>& dumps() const { return dumps_; }
  const std::vector<PassList>& lists() const { return lists_; }
  // For filling in their summaries.
  std::span<PassList> editLists() { return lists_; }
  // Through which the document reads the steps.
  const std::shared_ptr<StepCache>& cache() const { return cache_; }
  // What the document must open to show a position.
  Sided<Input> inputsOf(const PassPosition& position) const;

 Q_SIGNALS:
  // It was opened, listed anew or closed. `old` is empty for the first.
  void listsReplaced(const std::vector<opdiff::PassList>& old);

 private:
  struct Listed {
    std::vector<Dump> dumps;
    std::vector<PassList> lists;
  };

  // Gives no lists if the timelines are those of `old`.
  static absl::StatusOr<Listed> listRuns(const Runs& runs, const std::vector<Dump>& old, const std::stop_token& stop);
  void adopt(Listed listed);

  Document& document_;
  Messages& messages_;
  Runs runs_;
  std::vector<Dump> dumps_;
  std::vector<PassList> lists_;
  std::shared_ptr<StepCache> cache_;
  Job openJob_;
  Job rescanJob_;
};

}  // namespace opdiff
