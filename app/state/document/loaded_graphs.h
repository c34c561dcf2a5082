// What the window has open, and how that is made from its sources.
#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "app/state/document/graph_source.h"
#include "core/diff/causes.h"
#include "core/diff/groups.h"
#include "core/diff/totals.h"
#include "core/translate/translate.h"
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

// A node from an earlier reading of its file. Its name finds it if the file has been rewritten since.
struct NamedNode {
  NodeRef ref;
  std::string name;
};

struct LoadedGraphs {
  Sided<Input> inputs;
  DiffOptions options;
  // With its outline.
  ViewedModules viewed;
  bool opensOnSummary = false;
  // From the nodes of `viewed` to those of the inputs.
  Sided<Translation> translations;
  std::vector<GraphEntry> graphs;
  std::vector<NodeRef> changes;
  Sided<std::vector<PatchRef>> patches;
  std::vector<ChangeGroup> groups;
  // Those from which much of the change follows.
  std::vector<Start> starts;
  // A single graph stands on both sides.
  Totals totals;
  // The readers' warnings, and why the sides are not compared if they are not.
  std::vector<std::string> warnings;
  // From the graphs before these, if the user is to keep their place.
  std::optional<NodeMapping> mapping;
  // A node to go to.
  std::optional<NodeRef> destination;

  // The entries or, if nothing changed there, the module of the file that changed the most.
  Sided<GraphId> firstGraphs() const;
  // Where a node or its partner is in `changes`.
  std::optional<std::size_t> changeIndexOf(std::optional<NodeRef> node) const;
};

// Fills in all but the first two and the last two fields. Fails only if a file cannot be read, or with kCancelled:
// two graphs that cannot be compared still open, since the user is often halfway through replacing both.
absl::Status loadGraphs(LoadedGraphs& loaded, const std::function<void()>& onComparing, const std::stop_token& stop);

// Nothing if it is gone.
std::optional<NodeRef> findAgain(const ViewedModules& viewed, const NamedNode& named);

// Whether a file that was rewritten looks as if only its beginning has been.
bool seemsHalfWritten(const Module& old, const Module& now);

}  // namespace opdiff
