// The graphs that are open and their comparison. They load in the background, and a failure leaves them as they were.
#pragma once

#include "app/state/document/loaded_graphs.h"
#include "app/state/job.h"
#include "app/state/messages.h"

namespace opdiff {

enum class OnLoad : std::uint8_t {
  kResetView,
  kShowSummary,  // the same, but on the summary however small they are
  kKeepView,     // the selection, the folds and the camera carry over
};

class Document : public QObject {
  Q_OBJECT

 public:
  explicit Document(Messages& messages) : messages_(messages) {}

  const LoadedGraphs& loaded() const { return loaded_; }
  // What was last asked for, which is ahead of the graphs while they load.
  const DiffOptions& options() const { return options_; }
  Job& job() { return job_; }

  // Replaces both sides. A single graph is the before side.
  void open(Sided<Input> inputs, OnLoad onLoad = OnLoad::kResetView, std::optional<NamedNode> destination = {});
  // Replaces one side of a pair. A single graph takes the other side.
  void openOnSide(Side side, std::shared_ptr<const GraphSource> source);
  // Shows one module of a side's file, or with an empty name all. For a single file, the after side is that file too.
  void pickModule(Side side, const std::string& name);
  void swapSides();
  void reload();
  // Reads again the files that have changed. One that seems half-written is only offered. Call it a few times a
  // second while idle: dumps often lie on network file systems, which send no notice of a change.
  void followFiles();
  void setOptions(const DiffOptions& options);
  void cancel();
  void close();
  // Posts these, if there are any, ahead of the graphs' own warnings.
  void warn(std::vector<std::string> warnings) const;

 Q_SIGNALS:
  // Whoever holds ids of the old graphs must let go of them now.
  void aboutToChange();
  void changed();
  void failed();

 private:
  using Stamps = Sided<std::optional<FileStamp>>;
  struct Request {
    Sided<Input> inputs;
    OnLoad onLoad = OnLoad::kResetView;
    std::optional<NamedNode> destination;
    // The user did not ask for it.
    bool isAutomatic = false;
  };

  void load(Request request);
  void adopt(LoadedGraphs loaded, bool isAutomatic);
  // `offered` has the inputs as far as they could be read.
  void fail(const absl::Status& error, Sided<Input> offered, bool isAutomatic);

  Messages& messages_;
  LoadedGraphs loaded_;
  Request wanted_;
  DiffOptions options_;
  Stamps lastSeen_;
  // A version that could not be read is not tried again.
  std::optional<Stamps> lastTried_;
  Job job_;
};

}  // namespace opdiff
