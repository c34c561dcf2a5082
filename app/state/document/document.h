// The graphs that are open and their comparison. They load in the background, and a failure leaves them as they were.
#pragma once

#include "app/state/document/loaded_graphs.h"
#include "app/state/job.h"
#include "app/state/messages.h"

namespace opdiff {

enum class Place : std::uint8_t {
  kFresh,
  kKept,  // the selection, folds and camera carry over
};

class Document : public QObject {
  Q_OBJECT

 public:
  // `messages` must outlive it.
  explicit Document(Messages& messages);

  const Contents& contents() const { return contents_; }
  // What was last asked for, which is ahead of the contents while they load.
  const DiffOptions& options() const { return options_; }
  Job& job() { return job_; }

  // Replaces both sides. A single graph is the before side.
  void open(Sided<Input> inputs, Place place = Place::kFresh, std::optional<Destination> destination = {});
  // Replaces one side of a pair. A single graph takes the other side.
  void openOnSide(Side side, std::shared_ptr<const GraphSource> source);
  // Shows one module of a side's file, or with an empty name all. For a single file, the after side is that file too.
  void pickModule(Side side, const std::string& name);
  void swapSides();
  void reload();
  // Reads again the files that have changed. One that seems half-written is only offered.
  void followFiles();
  void setOptions(const DiffOptions& options);
  void cancel();
  void close();

 Q_SIGNALS:
  // Whoever holds ids of the old contents must let go of them now.
  void aboutToChange();
  void changed();
  void failed();

 private:
  struct Request {
    Sided<Input> inputs;
    Place place = Place::kFresh;
    std::optional<Destination> destination;
    // The user did not ask for it.
    bool isUnasked = false;
  };

  void load(Request request);
  void adopt(Contents contents, bool isUnasked);
  // `offered` has the inputs as far as they could be read.
  void fail(const absl::Status& error, Sided<Input> offered, bool isUnasked);

  Messages& messages_;
  Contents contents_;
  Request wanted_;
  DiffOptions options_;
  Job job_;
};

}  // namespace opdiff
