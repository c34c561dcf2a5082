#include "app/state/command_text.h"

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/str_format.h>
#include <absl/strings/str_replace.h>

#include <algorithm>

namespace opdiff {
namespace {

class CommandWords {
 public:
  std::vector<std::string> words;

  // A value that starts with a dash would pass for a flag.
  void add(const std::string& flag, std::string_view value) {
    if (value.starts_with('-')) return words.push_back(flag + "=" + std::string(value));
    words.insert(words.end(), {flag, std::string(value)});
  }
  template <typename Enum>
  void addUnlessFirst(const std::string& flag, Enum value, std::span<const char* const> names) {
    if (value != Enum{}) add(flag, names[static_cast<std::size_t>(value)]);
  }
};

void addDiffOptions(const DiffOptions& options, CommandWords& arguments) {
  if (!options.requiresConstants) arguments.words.emplace_back("--no-require-constants");
  if (options.identity) {
    arguments.words.emplace_back("--identity");
    return;
  }
  arguments.addUnlessFirst("--match", options.match, kMatchWords);
  for (std::size_t i = 0; i < kAspectCount; ++i) {
    const auto aspect = static_cast<Aspect>(i);
    const bool isIgnored = options.ignored.contains(aspect);
    if (isIgnored != AspectSet::noise().contains(aspect))
      arguments.add(isIgnored ? "--ignore" : "--keep", nameOf(aspect));
  }
  for (const std::string& pattern : options.ignoredAttributes)
    arguments.add("--ignore", std::string(kPatternPrefix) + pattern);
  for (const auto& [before, after] : options.pinned) arguments.add("--pair", absl::StrFormat("%s=%s", before, after));
  for (const auto& [before, after] : options.broken) arguments.add("--unpair", absl::StrFormat("%s=%s", before, after));
}

void addView(const LoadedGraphs& loaded, const ViewState& state, CommandWords& arguments) {
  const ViewedModules& viewed = loaded.viewed;
  const ViewOptions& view = state.view;
  const auto addNode = [&](const char* flag, NodeRef node) {
    const auto isClear = [&](const std::string& name) {
      const absl::StatusOr<NodeRef> found = viewed.findNode(name, view.graphs);
      return found.ok() && viewed.pairOf(*found) == viewed.pairOf(node);
    };
    std::string name = viewed.node(node).name.str();
    if (!isClear(name)) name = pairName(viewed, node);
    arguments.add(flag, isClear(name) ? name : std::string(kBeforePrefix) + name);
  };
  const bool selectsInCallee =
      state.selection.node && viewed.node(*state.selection.node).graph != view.graphs[state.selection.node->side];
  // Unless it is told which graph, the window opens on the summary or on a module that changed.
  const bool opensElsewhere = view.graphs != loaded.firstGraphs() ||
                              (loaded.opensOnSummary && view.coverage == Coverage::kAuto && !state.selection.node);
  if (sidesOf(view.graphs) != 0 && view.coverage != Coverage::kSummary &&
      (view.graphs != viewed.entries() || selectsInCallee || opensElsewhere)) {
    const Side side = latestSide(sidesOf(view.graphs));
    const std::string prefix(side == kBefore && viewed.isPair() ? kBeforePrefix : "");
    arguments.add("--graph", prefix + viewed.module(side).graph(view.graphs[side]).name.str());
  }
  arguments.addUnlessFirst("--view", view.coverage, kCoverageWords);
  if (view.focus) addNode("--focus", *view.focus);
  if (view.pathEnd) {
    addNode("--path-to", *view.pathEnd);
  } else if (view.focus) {
    if (view.radius != kUsualRadius) arguments.add("--radius", std::to_string(view.radius));
    arguments.addUnlessFirst("--reach", view.direction, kDirectionWords);
  }
  if (state.selection.node && state.selection.node != view.focus) addNode("--select", *state.selection.node);
  for (const std::string& op : view.hiddenOps) arguments.add("--hide", op);
  for (const BoxKey key : view.opened) arguments.add("--open", absl::StrFormat("%x", key));
  for (const BoxKey key : view.closed) arguments.add("--close", absl::StrFormat("%x", key));
  for (const BoxKey key : view.dissolved) arguments.add("--dissolve", absl::StrFormat("%x", key));
  arguments.addUnlessFirst("--layout", state.arrangement, kArrangementWords);
  if (view.tint) arguments.add("--tint", nameOf(*view.tint));
  arguments.addUnlessFirst("--color-by", view.coloring, kColoringWords);
  if (view.edgeShapes) arguments.words.emplace_back("--edge-shapes");
  if (!view.controlEdges) arguments.words.emplace_back("--no-control-edges");
  if (!state.showsPorts) arguments.words.emplace_back("--no-ports");
}

}  // namespace

absl::StatusOr<std::vector<std::string>> argumentsFor(const LoadedGraphs& loaded, const ViewState& state,
                                                      Palette palette) {
  CommandWords arguments;
  for (const Input& input : loaded.inputs) {
    if (!input.source) continue;
    if (input.source->path.empty()) {
      return absl::FailedPreconditionError(
          input.source->name +
          " is not a file of its own, so no command can name it. Save or unpack it, and open that.");
    }
    std::error_code ignored;
    arguments.words.push_back(std::filesystem::absolute(input.source->path, ignored).lexically_normal().string());
  }
  for (const Side side : kSides) {
    const std::string& pick = loaded.inputs[side].pick;
    if (!pick.empty()) arguments.add(side == kBefore ? "--before-module" : "--after-module", pick);
  }
  addDiffOptions(loaded.options, arguments);
  addView(loaded, state, arguments);
  arguments.addUnlessFirst("--palette", palette, kPaletteWords);
  return arguments.words;
}

std::string shellText(const std::vector<std::string>& words) {
  const auto isPlain = [](char c) { return absl::ascii_isalnum(c) || absl::StrContains("_-./:=+,@%", c); };
  std::string text;
  for (const std::string& word : words) {
    if (!text.empty()) text += ' ';
    const bool needsQuotes = word.empty() || !std::ranges::all_of(word, isPlain);
    text += needsQuotes ? "'" + absl::StrReplaceAll(word, {{"'", "'\\''"}}) + "'" : word;
  }
  return text;
}

std::string pairName(const ViewedModules& viewed, NodeRef ref) {
  const Module& module = viewed.module(ref.side);
  const Node& node = viewed.node(ref);
  const bool isUnique = std::ranges::count(module.nodes(), node.name, &Node::name) == 1;
  return isUnique ? node.name.str() : module.graph(node.graph).name.str() + ":" + node.name.str();
}

}  // namespace opdiff
