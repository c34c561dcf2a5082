#include "app/state/document/loaded_graphs.h"

#include <future>

#include "app/state/view/picture_request.h"
#include "core/base/status.h"
#include "core/dump/compiler_options.h"
#include "core/graph/module_choice.h"
#include "core/read/shared_weights.h"
#include "core/summary/summary.h"
#include "core/write/start_text.h"

namespace opdiff {
namespace {

absl::Status readInput(Input& input, const std::stop_token& stop) {
  if (!input.source || input.module) return absl::OkStatus();
  if (!input.file) {
    input.stamp = stampOf(*input.source);
    OPDIFF_ASSIGN_OR_RETURN(input.file, input.source->read(stop));
  }
  OPDIFF_ASSIGN_OR_RETURN(input.module, pickModule(input.source->name, input.file, input.pick));
  return absl::OkStatus();
}

absl::Status readBoth(LoadedGraphs& loaded, const std::stop_token& stop) {
  auto after = std::async(std::launch::async, [&] { return readInput(loaded.inputs[kAfter], stop); });
  OPDIFF_RETURN_IF_ERROR(readInput(loaded.inputs[kBefore], stop));
  OPDIFF_RETURN_IF_ERROR(after.get());
  Sided<std::string> names;
  for (const Side side : kSides) {
    const Input& input = loaded.inputs[side];
    if (!input.source) continue;
    loaded.viewed.modules[side] = input.module;
    names[side] = input.source->name;
  }
  loaded.translations = {};
  if (loaded.viewed.isPair()) {
    loaded.translations = inCommonTerms(loaded.viewed.modules);
    loaded.viewed.modules = withCompilerOptions(
        modulesOf(loaded.translations),
        {loaded.inputs[kBefore].source->optionFiles(), loaded.inputs[kAfter].source->optionFiles()});
  }
  const bool isStep = loaded.inputs[kBefore].source->step.has_value();
  loaded.viewed.names = isStep ? names : captionNames(names);
  for (const Side side : kSides) {
    if (!loaded.inputs[side].source) continue;
    const std::string prefix = loaded.viewed.names[side] + ": ";
    for (const std::string& warning : loaded.inputs[side].file->warnings()) loaded.warnings.push_back(prefix + warning);
  }
  if (loaded.viewed.isPair()) {
    if (const auto warning = sharedWeightsWarning(*loaded.inputs[kBefore].file, *loaded.inputs[kAfter].file))
      loaded.warnings.push_back(*warning);
  }
  return absl::OkStatus();
}

void compareSides(LoadedGraphs& loaded, const std::stop_token& stop) {
  DiffOptions& options = loaded.options;
  absl::StatusOr<std::shared_ptr<const Diff>> diff = diffModules(loaded.viewed.modules, options, stop);
  if (absl::IsInvalidArgument(diff.status()) && !(options.pinned.empty() && options.broken.empty())) {
    // The pairs may name nodes that the files no longer have.
    DiffOptions unpinned = options.withoutPairs();
    const std::string why = messageOf(diff.status());
    diff = diffModules(loaded.viewed.modules, unpinned, stop);
    if (diff.ok()) loaded.warnings.insert(loaded.warnings.begin(), "The pairs set by hand were dropped: " + why);
    if (diff.ok()) options = std::move(unpinned);
  }
  if (diff.ok()) {
    loaded.viewed.diff = *diff;
  } else {
    loaded.warnings.insert(loaded.warnings.begin(), "Shown without colours: " + messageOf(diff.status()));
  }
}

}  // namespace

Sided<GraphId> LoadedGraphs::firstGraphs() const {
  const auto changesIn = [&](const GraphEntry& entry) {
    std::int64_t count = 0;
    for (const Side side : kSides) {
      if (entry.graphs[side] == kNone) continue;
      const Graph& graph = viewed.module(side).graph(entry.graphs[side]);
      if (entry.graphs == viewed.entries() || (graph.kind == GraphKind::kTopLevel && !graph.embedded))
        count += viewed.changesInGraph(side, entry.graphs[side]);
    }
    return count;
  };
  // The entries are listed first, and so win a tie.
  return changesIn(graphs.front()) > 0 ? viewed.entries() : std::ranges::max_element(graphs, {}, changesIn)->graphs;
}

std::optional<std::size_t> LoadedGraphs::changeIndexOf(std::optional<NodeRef> node) const {
  const auto found = node ? std::ranges::find(changes, latestOf(viewed.pairOf(*node))) : changes.end();
  return found == changes.end() ? std::nullopt : std::optional<std::size_t>(found - changes.begin());
}

absl::Status loadGraphs(LoadedGraphs& loaded, const std::function<void()>& onComparing, const std::stop_token& stop) {
  OPDIFF_RETURN_IF_ERROR(readBoth(loaded, stop));
  const ViewedModules& viewed = loaded.viewed;
  if (viewed.isPair()) {
    onComparing();
    compareSides(loaded, stop);
  }
  if (stop.stop_requested()) return absl::CancelledError("loading was cancelled");
  auto outline = std::async(std::launch::async, [&] { return std::make_shared<const Outline>(viewed); });
  auto changes = std::async(std::launch::async, [&] { return listChanges(viewed); });
  // Proved here, so that the window does not wait when it asks.
  if (viewed.diff) {
    viewed.diff->computes();
    loaded.groups = changeGroupsOf(*viewed.diff);
    loaded.starts = tellingStartsOf(*viewed.diff, EditLines(*viewed.diff));
  }
  loaded.graphs = listGraphs(viewed);
  loaded.patches = indexPatches(viewed);
  loaded.totals = totalsOf(viewed.module(kBefore), viewed.module(viewed.isPair() ? kAfter : kBefore));
  loaded.changes = changes.get();
  loaded.viewed.outline = outline.get();
  loaded.opensOnSummary = opensOnSummary(viewed);
  return absl::OkStatus();
}

std::optional<NodeRef> findAgain(const ViewedModules& viewed, const NamedNode& named) {
  const auto [side, id] = named.ref;
  if (!viewed.modules[side]) return std::nullopt;
  const std::span<const Node> nodes = viewed.module(side).nodes();
  if (id < nodes.size() && nodes[id].name == named.name) return named.ref;
  const auto found = std::ranges::find_if(nodes, [&](const Node& node) { return node.name == named.name; });
  return found == nodes.end() ? std::nullopt : std::optional(NodeRef{side, static_cast<NodeId>(found - nodes.begin())});
}

bool seemsHalfWritten(const Module& old, const Module& now) {
  if (now.warnings().size() > old.warnings().size()) return true;
  // Some formats have no end mark, so a file that is cut between two nodes reads well.
  const auto [inOld, inNew] = std::ranges::mismatch(old.nodes(), now.nodes(), {}, &Node::name, &Node::name);
  return inNew == now.nodes().end() && inOld != old.nodes().end();
}

}  // namespace opdiff
