#include "app/state/document/loaded_graphs.h"

#include <future>

#include "app/state/view/picture_request.h"
#include "core/base/status.h"
#include "core/dump/compiler_options.h"
#include "core/view/navigate/module_choice.h"

namespace opdiff {
namespace {

absl::Status readInput(Input& input, const std::stop_token& stop) {
  if (!input.source || input.module) return absl::OkStatus();
  if (!input.file) {
    input.stamp = stampOf(*input.source);
    OPDIFF_ASSIGN_OR_RETURN(input.file, input.source->read(stop));
  }
  OPDIFF_ASSIGN_OR_RETURN(input.module, pickModule(input.source->name(), input.file, input.pick));
  return absl::OkStatus();
}

absl::Status readBoth(Contents& contents, const std::stop_token& stop) {
  auto after = std::async(std::launch::async, [&] { return readInput(contents.inputs[kAfter], stop); });
  OPDIFF_RETURN_IF_ERROR(readInput(contents.inputs[kBefore], stop));
  OPDIFF_RETURN_IF_ERROR(after.get());
  Sided<std::string> names;
  for (const Side side : kSides) {
    const Input& input = contents.inputs[side];
    if (!input.source) continue;
    contents.viewed.modules[side] = input.module;
    names[side] = input.source->name();
  }
  if (contents.viewed.isPair()) {
    contents.viewed.modules = withCompilerOptions(
        contents.viewed.modules,
        {contents.inputs[kBefore].source->optionFile(), contents.inputs[kAfter].source->optionFile()});
  }
  const bool isStep = contents.inputs[kBefore].source->step() != nullptr;
  contents.viewed.names = isStep ? names : captionNames(names);
  for (const Side side : kSides) {
    if (!contents.inputs[side].source) continue;
    const std::string prefix = contents.viewed.names[side] + ": ";
    for (const std::string& warning : contents.inputs[side].file->warnings())
      contents.warnings.push_back(prefix + warning);
  }
  return absl::OkStatus();
}

void compareSides(Contents& contents, const std::stop_token& stop) {
  DiffOptions& options = contents.options;
  absl::StatusOr<std::shared_ptr<const Diff>> diff = diffModules(contents.viewed.modules, options, stop);
  if (absl::IsInvalidArgument(diff.status()) && !(options.pinned.empty() && options.broken.empty())) {
    // The pairs may name nodes that the files no longer have.
    DiffOptions unpinned = options.withoutPairs();
    const std::string why = messageOf(diff.status());
    diff = diffModules(contents.viewed.modules, unpinned, stop);
    if (diff.ok()) contents.warnings.insert(contents.warnings.begin(), "The pairs set by hand were dropped: " + why);
    if (diff.ok()) options = std::move(unpinned);
  }
  if (diff.ok()) {
    contents.viewed.diff = *diff;
  } else {
    contents.warnings.insert(contents.warnings.begin(), "Shown without colours: " + messageOf(diff.status()));
  }
}

}  // namespace

absl::Status loadContents(Contents& contents, const std::function<void()>& onComparing, const std::stop_token& stop) {
  OPDIFF_RETURN_IF_ERROR(readBoth(contents, stop));
  const ViewedModules& viewed = contents.viewed;
  if (viewed.isPair()) {
    onComparing();
    compareSides(contents, stop);
  }
  if (stop.stop_requested()) return absl::CancelledError("loading was cancelled");
  auto changes = std::async(std::launch::async, [&] { return listChanges(viewed); });
  contents.graphs = listGraphs(viewed);
  contents.patches = indexPatches(viewed);
  contents.totals = totalsOf(viewed.module(kBefore), viewed.module(viewed.isPair() ? kAfter : kBefore));
  contents.changes = changes.get();
  return absl::OkStatus();
}

std::optional<NodeRef> findDestination(const ViewedModules& viewed, const Destination& destination) {
  const auto [side, id] = destination.node;
  if (!viewed.modules[side]) return std::nullopt;
  const std::span<const Node> nodes = viewed.module(side).nodes();
  if (id < nodes.size() && nodes[id].name == destination.name) return destination.node;
  const auto found = std::ranges::find_if(nodes, [&](const Node& node) { return node.name == destination.name; });
  return found == nodes.end() ? std::nullopt : std::optional(NodeRef{side, static_cast<NodeId>(found - nodes.begin())});
}

bool seemsHalfWritten(const Module& old, const Module& now) {
  if (now.warnings().size() > old.warnings().size()) return true;
  // Some formats have no end mark, so a file that is cut between two nodes reads well.
  const auto [inOld, inNew] = std::ranges::mismatch(old.nodes(), now.nodes(), {}, &Node::name, &Node::name);
  return inNew == now.nodes().end() && inOld != old.nodes().end();
}

}  // namespace opdiff
