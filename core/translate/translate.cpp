#include "core/translate/translate.h"

#include <absl/container/flat_hash_map.h>

#include <algorithm>
#include <utility>

#include "core/read/hlo/assembler.h"
#include "core/translate/drafter.h"
#include "core/translate/exporter.h"
#include "core/translate/op_rules.h"

namespace opdiff {
namespace {

// MLIR that computes only in other dialects, as TensorFlow's does, has nothing in common with HLO.
bool isStableHlo(const Module& module) {
  if (module.family().name != "MLIR") return false;
  const auto computes = [](const Node& node) {
    return !node.synthetic && !node.isTerminator && node.opClass != OpClass::kCall;
  };
  const auto isTranslated = [&](const Node& node) { return computes(node) && translate::isHloDialect(node.op.view()); };
  return std::ranges::any_of(module.nodes(), isTranslated) || std::ranges::none_of(module.nodes(), computes);
}

bool translatesInto(const Module& module, const Module& other) {
  return other.family().name == hlo::kFamily.name && isStableHlo(module);
}

Translation translated(const std::shared_ptr<const Module>& written, const Module& other) {
  // Its names stay those of MLIR's values.
  hlo::Assembler assembler(
      ModuleBuilder::withTablesOf(*written, {hlo::kFamily.name, NameTrust::kNever, hlo::kFamily.costs}));
  for (const GapId lost : written->lostParts()) assembler.builder().addLostPart(written->gap(lost));
  translate::Draft draft(assembler.builder());
  translate::draftModule(*written, translate::Target(other), draft);
  translate::NodeMaps maps = translate::exportDraft(*written, draft, assembler);
  return {std::make_shared<const Module>(std::move(assembler).finish()), written, std::move(maps.written),
          std::move(maps.translated)};
}

// Two top-level graphs that are offered under the same names, the entry before if it will do. Else the entries.
Sided<GraphId> sharedEntries(const Module& before, const Module& after) {
  const auto nameOf = [](const Graph& graph) {
    return graph.kind == GraphKind::kTopLevel && !graph.exportedNames.empty() ? graph.exportedNames.front() : Symbol();
  };
  absl::flat_hash_map<Symbol, GraphId> offered;
  for (GraphId id = 0; id < after.graphs().size(); ++id) {
    if (const Symbol name = nameOf(after.graph(id)); !name.empty()) offered.try_emplace(name, id);
  }
  Sided<GraphId> entries{before.entry(), after.entry()};
  if (nameOf(before.graph(before.entry())) == nameOf(after.graph(after.entry()))) return entries;
  for (GraphId id = 0; id < before.graphs().size(); ++id) {
    const auto found = offered.find(nameOf(before.graph(id)));
    if (found != offered.end()) entries = {id, found->second};
    if (found != offered.end() && id == before.entry()) break;
  }
  return entries;
}

Translation enteredAt(std::shared_ptr<const Module> module, GraphId entry) {
  if (entry != module->entry()) {
    ModuleBuilder builder(module->copy());
    builder.setEntry(entry);
    module = std::make_shared<const Module>(std::move(builder).finish());
  }
  return {module, module};
}

}  // namespace

bool areComparable(const Module& one, const Module& other) {
  return one.family().name == other.family().name || translatesInto(one, other) || translatesInto(other, one);
}

Sided<Translation> inCommonTerms(const Sided<std::shared_ptr<const Module>>& modules) {
  const Sided<GraphId> entries = sharedEntries(*modules[kBefore], *modules[kAfter]);
  Sided<Translation> sides;
  for (const Side side : kSides) {
    const Module& other = *modules[otherSide(side)];
    sides[side] = translatesInto(*modules[side], other) ? translated(modules[side], other)
                                                        : enteredAt(modules[side], entries[side]);
  }
  return sides;
}

}  // namespace opdiff
