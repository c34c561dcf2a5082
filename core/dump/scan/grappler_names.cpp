// A graph that Grappler dumps has no name. It gets that of the function in another graph's library that has the same
// nodes. Otherwise it is called after the scope that most of its own nodes lie in, or else after its largest callee.
#include <re2/re2.h>

#include <algorithm>
#include <map>

#include "core/base/hash.h"
#include "core/dump/scan/timelines.h"
#include "core/dump/step_reader.h"
#include "core/read/hlo/interface.h"

namespace opdiff {
namespace {

struct NameClues {
  Hash body = 0;
  std::string scope;
  std::string callee;
};

// In any order, and without the nodes that a function's arguments and results become.
Hash hashOfNodeNames(const Module& module, GraphId graph) {
  Hash sum = 0;
  for (const NodeId id : module.graph(graph).nodes) {
    const Node& node = module.node(id);
    if (!node.synthetic && node.op.view() != "_Arg" && node.op.view() != "_Retval") sum += node.name.hash();
  }
  return sum;
}

// Empty unless it holds more than `least`.
std::string commonestName(const std::map<std::string_view, std::size_t>& counts, std::size_t least) {
  const auto most = std::ranges::max_element(counts, {}, [](const auto& entry) { return entry.second; });
  return most == counts.end() || most->second <= least ? "" : std::string(most->first);
}

NameClues cluesIn(const Module& module) {
  static const RE2 kLowered(R"(^(?:Func|while|cond)(?:_\d+)?/)");
  std::map<std::string_view, std::size_t> callees;
  std::map<std::string_view, std::size_t> scopes;
  std::size_t own = 0;
  for (const NodeId id : module.graph(module.entry()).nodes) {
    const Node& node = module.node(id);
    // The branches and bodies of control flow are no functions of the user's.
    const auto countCallee = [&](std::string_view name, std::size_t nodes) {
      if (name.starts_with("__inference_")) callees[name] += nodes;
    };
    for (const Callee& callee : module.callees(id)) {
      if (callee.graph != kNone)
        countCallee(module.graph(callee.graph).name.view(), module.graph(callee.graph).nodes.size());
    }
    if (const Attribute* inlinedFrom = module.findAttribute(id, "original_func_names")) {
      countCallee(inlinedFrom->value.view(), 1);
    } else if (node.op.view() != "_Arg" && !RE2::PartialMatch(node.name.str(), kLowered)) {
      ++own;
      if (const std::size_t slash = node.name.view().find('/'); slash != std::string_view::npos)
        ++scopes[node.name.view().substr(0, slash)];
    }
  }
  return {hashOfNodeNames(module, module.entry()), commonestName(scopes, own / 2), commonestName(callees, 0)};
}

std::vector<std::string> functionNamesOf(const std::vector<Timeline*>& timelines, const std::stop_token& stop) {
  std::vector<NameClues> clues(timelines.size());
  std::map<Hash, std::string> library;
  for (std::size_t i = 0; i < timelines.size(); ++i) {
    const std::shared_ptr<const Module> module = readStep(timelines[i]->steps.front(), stop).value_or(nullptr);
    if (!module) continue;
    clues[i] = cluesIn(*module);
    for (GraphId graph = 0; graph < module->graphs().size(); ++graph) {
      if (graph != module->entry())
        library.try_emplace(hashOfNodeNames(*module, graph), module->graph(graph).name.str());
    }
  }
  library.erase(0);
  std::vector<std::string> names;
  for (const NameClues& clue : clues) {
    if (const auto found = library.find(clue.body); found != library.end()) {
      names.push_back(hlo::shownModuleName(found->second));
    } else if (!clue.scope.empty()) {
      names.push_back(clue.scope);
    } else {
      names.push_back(clue.callee.empty() ? "unnamed graph" : "caller of " + hlo::shownModuleName(clue.callee));
    }
  }
  return names;
}

}  // namespace

void nameGrapplerTimelines(std::span<Timeline> timelines, std::span<const Timeline> earlier,
                           const std::stop_token& stop) {
  std::vector<Timeline*> own;
  UniqueNames taken;
  for (Timeline& timeline : timelines) {
    if (timeline.stem == kGrapplerStem) {
      own.push_back(&timeline);
    } else {
      taken.claim(timeline.name);
    }
  }
  const auto earlierOf = [&](const Timeline* timeline) {
    return std::ranges::find_if(earlier, [&](const Timeline& old) {
      return old.id == timeline->id && old.steps.front().stored == timeline->steps.front().stored;
    });
  };
  if (std::ranges::all_of(own, [&](const Timeline* timeline) { return earlierOf(timeline) != earlier.end(); })) {
    for (Timeline* timeline : own) timeline->name = taken.claim(earlierOf(timeline)->name);
    return;
  }
  const std::vector<std::string> names = functionNamesOf(own, stop);
  for (std::size_t i = 0; i < own.size(); ++i) own[i]->name = taken.claim(names[i]);
}

}  // namespace opdiff
