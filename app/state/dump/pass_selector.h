// Which module and pass of the open dump the document shows. Until the user chooses, that is the module that matters
// most, whenever it turns up: its whole compilation or, of two runs, what is run in the end. Of two runs that agree in
// that module, it is the first in which they differ.
#pragma once

#include "app/state/dump/pass_summariser.h"

namespace opdiff {

class PassSelector : public QObject {
  Q_OBJECT

 public:
  PassSelector(Document& document, OpenDump& dump, PassSummariser& summariser, Messages& messages)
      : document_(document), dump_(dump), summariser_(summariser), messages_(messages) {}

  // These two need the dump to be open.
  const PassPosition& position() const { return at_; }
  const PassList& list() const { return dump_.lists()[at_.list]; }
  // Nothing unless that side of the document is a step of the chosen list.
  std::optional<RunStep> stepOn(Side side) const;

  // Whether the user has started to move about.
  bool isRowChosen() const { return isRowChosen_; }
  void chooseList(std::size_t index);
  void chooseRow(std::size_t row);
  // Of one run.
  void chooseWhole();
  // With `node` selected, if there is one.
  void choose(const PassPosition& position, std::optional<NamedNode> node = {});
  // Whether rows that changed nothing are listed and stepped through.
  bool showsUnchangedRows() const { return showsUnchangedRows_; }
  void setShowsUnchangedRows(bool shows);

  // While other graphs are being opened, it must open none that the user did not choose.
  void setSuspended(bool isSuspended);
  void followLists(const std::vector<PassList>& old);
  void followSummaries();
  void followDocument();
  // Finds the ends of a whole compilation.
  Job& job() { return job_; }

 Q_SIGNALS:
  // The lists or the position.
  void changed();

 private:
  // Its ends are a guess until they have been read.
  PassPosition wholeOf(std::size_t index) const;
  void startList(std::size_t index);
  void showChosen(const PassPosition& position, OnLoad onLoad, std::optional<NamedNode> node = {});
  void showAutomatically();
  void show(OnLoad onLoad, std::optional<NamedNode> node = {});
  void open(OnLoad onLoad, std::optional<NamedNode> node = {});

  Document& document_;
  OpenDump& dump_;
  PassSummariser& summariser_;
  Messages& messages_;
  PassPosition at_;
  // The steps that the document was last asked for.
  Sided<std::size_t> steps_{};
  bool isListChosen_ = false;
  bool isRowChosen_ = false;
  bool isSuspended_ = false;
  bool showsUnchangedRows_ = false;
  Job job_;
};

}  // namespace opdiff
