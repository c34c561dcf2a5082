// What the window has open, and how that is made from its sources.
#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "app/state/document/graph_source.h"
#include "core/diff/totals.h"
#include "core/view/navigate/navigation.h"
#include "core/view/navigate/node_mapping.h"

namespace opdiff {

struct Input {
  // Null for no graph.
  std::shared_ptr<const GraphSource> source;
  // The one module to take from the file; empty for all that it holds.
  std::string pick;
  // Null until it has been read.
  std::shared_ptr<const Module> file;
  // The part of `file` that was picked. Null until then.
  std::shared_ptr<const Module> module;
  // As the file was just before it was read.
  std::optional<FileStamp> stamp;

  // So that it is read again.
  Input unread() const { return {source, pick}; }
};

// A node that was found in an earlier reading of its file.
struct Destination {
  NodeRef node;
  std::string name;
};

struct Contents {
  Sided<Input> inputs;
  DiffOptions options;
  ViewedModules viewed;
  std::vector<GraphEntry> graphs;
  std::vector<NodeRef> changes;
  Sided<std::vector<PatchRef>> patches;
  // A single graph stands on both sides.
  Totals totals;
  // The readers' warnings, and why the sides are not compared if they are not.
  std::vector<std::string> warnings;
  // From the contents before these, if the user is to keep their place.
  std::optional<NodeMapping> mapping;
  // A node to go to.
  std::optional<NodeRef> destination;
};

// Fills in all but the first two and the last two fields. Fails only if a file cannot be read, or with kCancelled:
// two graphs that cannot be compared still open, since the user is often halfway through replacing both.
absl::Status loadContents(Contents& contents, const std::function<void()>& onComparing, const std::stop_token& stop);

// Where the node is now, since the file may have been rewritten. Nothing if it is gone.
std::optional<NodeRef> findDestination(const ViewedModules& viewed, const Destination& destination);

// Whether a file that was rewritten looks as if only its beginning has been.
bool seemsHalfWritten(const Module& old, const Module& now);

}  // namespace opdiff
