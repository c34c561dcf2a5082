#include "core/translate/target.h"

#include "core/read/hlo/scanner.h"
#include "core/read/hlo/summary.h"
#include "core/read/mlir/mlir.h"
#include "core/read/mlir/terms.h"

namespace opdiff::translate {
namespace {

// As the MLIR reader spells this attribute.
std::optional<std::string> canonicalMlir(const std::string& text) {
  const std::string program = "%0 = \"a.b\"() {v = " + text + "} : () -> i1";
  const absl::StatusOr<Module> module = readMlirText({.name = "attribute", .bytes = program});
  if (!module.ok() || module->nodes().size() != 1 || module->attributes().size() != 1) return std::nullopt;
  const Attribute& attribute = module->attributes().front();
  return attribute.isKnown() && attribute.key == "v" ? std::optional(attribute.value.str()) : std::nullopt;
}

}  // namespace

Target::Target(const Module& hlo) {
  absl::flat_hash_set<Symbol> opcodes;
  for (const Node& node : hlo.nodes()) opcodes.insert(node.op);
  for (const Symbol opcode : opcodes) opcodes_.insert(opcode.str());
  absl::flat_hash_set<Symbol> seen;
  for (const Attribute& attribute : hlo.attributes()) addSpelling(attribute, seen);
  for (const Graph& graph : hlo.graphs()) {
    for (const Attribute& attribute : graph.attributes) addSpelling(attribute, seen);
  }
  for (GraphId id = 0; id < hlo.graphs().size(); ++id) {
    if (id != hlo.entry() && hlo.callers(id).empty()) uncalled_.insert(hlo.graph(id).stem.str());
  }
  for (const NodeId root : hlo.graph(hlo.entry()).roots) {
    const Type* type = hlo.typeOf({root});
    wrapsResult_ = type != nullptr && type->members.size() == 1;
  }
}

bool Target::hasUncalled(std::string_view function) const { return uncalled_.contains(hlo::stemOf(function)); }

void Target::addSpelling(const Attribute& attribute, absl::flat_hash_set<Symbol>& seen) {
  const bool isConfig = attribute.key == "backend_config" && !attribute.isJson;
  if (!isConfig && !attribute.key.view().starts_with("frontend_attributes.")) return;
  if (!attribute.isKnown() || !seen.insert(attribute.value).second) return;
  const std::string text = hlo::unquoted(attribute.value.view());
  const auto add = [&](const std::string& mlirText) {
    if (const auto canonical = canonicalMlir(mlirText)) spellings_.try_emplace(*canonical, text);
  };
  if (text.starts_with('{') || text.starts_with('#')) add(text);
  // The MLIR reader keeps only a hash of a long string.
  if (isConfig) add(mlir::quoted(text));
}

std::optional<std::string> Target::spellingOf(std::string_view canonical) const {
  const auto found = spellings_.find(std::string(canonical));
  return found == spellings_.end() ? std::nullopt : std::optional(found->second);
}

}  // namespace opdiff::translate
