// The files that are open and their comparison. They load in the background, and a failure leaves them as they were.
#pragma once

#include <filesystem>
#include <memory>
#include <vector>

#include "app/state/job.h"
#include "core/view/navigation.h"

namespace opdiff {

// One side's source.
struct Input {
  // A file, "-", or a bundled sample's ":/..." path. Empty for no graph.
  std::filesystem::path path;
  // Null until it has been read.
  std::shared_ptr<const Module> module;
};

struct Contents {
  Sided<Input> inputs;
  DiffOptions options;
  Subject subject;
  std::vector<GraphEntry> graphs;
  std::vector<NodeRef> changes;
  // The readers' warnings, and why the sides are not compared if they are not.
  std::vector<std::string> warnings;
};

class Document : public QObject {
  Q_OBJECT

 public:
  const Contents& contents() const { return contents_; }
  // What was last asked for, which is ahead of the contents while they load.
  const DiffOptions& options() const { return options_; }
  Job& job() { return job_; }

  // Replaces both sides. `after` is empty for a single graph.
  void open(const std::filesystem::path& before, const std::filesystem::path& after = {});
  // Opens one file, or two in the order that their names and times suggest.
  void openUnordered(const std::vector<std::filesystem::path>& files);
  // Replaces one side of a pair. A single graph takes the other side.
  void openOnSide(Side side, const std::filesystem::path& file);
  void swapSides();
  void reload();
  void setOptions(const DiffOptions& options);
  void cancel();
  // See `failed`.
  void acceptOffer();

 Q_SIGNALS:
  void changed();
  // If the files were a dump's side files, `offer` words what acceptOffer() does: it opens their modules instead.
  void failed(const QString& message, const QString& offer);

 private:
  void load(Sided<Input> inputs);
  void fail(const absl::Status& error);

  Contents contents_;
  Sided<Input> wanted_;
  DiffOptions options_;
  Sided<Input> offered_;
  Job job_;
};

}  // namespace opdiff
