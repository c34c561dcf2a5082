#include "core/translate/function_attributes.h"

#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>
#include <re2/re2.h>

#include <algorithm>
#include <utility>

#include "core/base/text.h"
#include "core/graph/exported_names.h"
#include "core/read/hlo/interface.h"
#include "core/translate/custom_call.h"
#include "core/translate/exporter.h"

namespace opdiff::translate {
namespace {

constexpr std::string_view kMeshPrefix = "mesh @";

bool isMesh(const Attribute& attribute) {
  const std::string_view key = attribute.key.view();
  return key.starts_with(kMeshPrefix) && key.find(' ', kMeshPrefix.size()) == std::string_view::npos &&
         attribute.isKnown();
}

// These tell JAX how to call the program, and never reach XLA. A default layout is the backend's choice.
void takeConventions(Fields& fields) {
  fields.takeIf("jax.token", "true");
  fields.takeIf("mhlo.layout_mode", "\"default\"");
  fields.takeIf("mhlo.memory_kind", "\"device\"");
}

}  // namespace

Meshes meshesOf(const Graph& entry) {
  Meshes meshes;
  for (const Attribute& attribute : entry.attributes) {
    if (isMesh(attribute)) meshes.add(attribute.key.view().substr(kMeshPrefix.size()), attribute.value.view());
  }
  return meshes;
}

FunctionAttributes::FunctionAttributes(const Context& context, GraphId function)
    : context_(context),
      function_(function),
      isEntry_(context.module.graph(function).kind == GraphKind::kTopLevel),
      results_(context.module.results(function).size()) {
  const std::span<const ValueRef> results = context.module.results(function);
  const Type* only = results.size() == 1 ? context.module.typeOf(results[0]) : nullptr;
  returnsTuple_ =
      results.size() != 1 || (isEntry_ && context.target.wrapsResult() && only != nullptr && !only->isTuple);
  static const RE2 kOfResult(R"(result (\d+) (.*))");
  for (Attribute attribute : context.module.graph(function).attributes) {
    std::size_t index = 0;
    std::string key;
    if (attribute.facet != Facet::kInterface && RE2::FullMatch(attribute.key.str(), kOfResult, &index, &key) &&
        index < results_.size()) {
      attribute.key = context.draft.builder().intern(key);
      results_[index].add(attribute);
    } else if (!isMesh(attribute) || function != context.module.entry()) {
      // An export's own settings are no part of its module.
      if (!attribute.key.view().starts_with("export.") || attribute.isWithheld()) fields_.add(attribute);
    }
  }
}

void FunctionAttributes::takeArgument(OpTranslation& argument) {
  Fields& fields = argument.fields;
  takeConventions(fields);
  if (const std::optional<std::string_view> name = fields.peek("interface.name"); name && isEntry_) {
    fields.add(context_.draft.builder().attribute("interface.identifier", hlo::identifierOfArgument(*name),
                                                  Facet::kInterface));
  }
  if (!isEntry_) return;
  const std::string parameter = absl::StrCat("(", context_.module.node(argument.node).position, ",{})");
  if (const std::optional<std::int64_t> result = fields.takeNumber("tf.aliasing_output")) {
    aliases_.push_back(absl::StrCat(returnsTuple_ || *result != 0 ? listText({*result}) : "{}", ":", parameter));
  }
  if (fields.takeIf("jax.buffer_donor", "true")) donors_.push_back(parameter);
  if (fields.takeIf("mhlo.is_same_data_across_replicas", "true")) argument.set("parameter_replication", "{true}");
}

void FunctionAttributes::finish() && {
  Block& block = context_.draft.block(context_.draft.place.block);
  block.returnsTuple = returnsTuple_;
  finishResults(block);
  if (isEntry_) block.header = takeHeader(block);
  // HLO has one entry, and any other function is there for its callers.
  fields_.take(kPublicName);
  context_.takeRest(fields_, "a function or a module", block.verbatim);
}

void FunctionAttributes::finishResults(Block& block) {
  Draft& draft = context_.draft;
  std::vector<std::string> shardings(block.results.size());
  for (std::size_t i = 0; i < std::min(results_.size(), block.results.size()); ++i) {
    Fields& fields = results_[i];
    takeConventions(fields);
    const std::optional<std::string_view> ofShardy = fields.peek("sdy.sharding");
    Fields rest = fields;
    Annotations annotations;
    context_.takeAnnotations(rest, 1, annotations);
    if (annotations.shardings.size() == 1 && annotations.frontend.size() == (ofShardy ? 1 : 0)) {
      fields = rest;
      shardings[i] = annotations.shardings[0];
      const TextFields frontend{
          {"xla.sdy.sharding", context_.spelt(absl::StrCat("[", toAbsl(ofShardy.value_or("")), "]"))}};
      Value& result = block.results[i];
      if (ofShardy) result = draft.add(shardyMarker("FuncResultSharding", draft[result].type, {result}, frontend));
    }
    for (Attribute attribute : fields.takeRest()) {
      attribute.key = draft.builder().intern(absl::StrCat("result ", i, " ", attribute.key.str()));
      fields_.add(attribute);
    }
  }
  if (std::ranges::all_of(shardings, &std::string::empty)) return;
  for (std::size_t i = 0; i < shardings.size(); ++i) {
    // XLA reshapes each result into the layout that suits its sharding, and then returns it as it was.
    Instruction unused{
        .op = "reshape", .type = draft[block.results[i]].type, .operands = {block.results[i]}, .isKept = true};
    if (!shardings[i].empty()) unused.annotations.shardings = {shardings[i]};
    if (isEntry_ && returnsTuple_) draft.add(std::move(unused));
    block.resultShardings.push_back(shardings[i].empty() ? "{replicated}" : shardings[i]);
  }
}

hlo::ModuleHeader FunctionAttributes::takeHeader(Block& block) {
  hlo::ModuleHeader header{.name = fields_.takeString("module_name").value_or(""), .form = hlo::Form::kTranslation};
  for (const auto& [key, hloKey] :
       {std::pair("mhlo.num_partitions", hlo::kPartitionCount), {"mhlo.num_replicas", hlo::kReplicaCount}}) {
    if (const auto count = fields_.takeNumber(key)) header.attributes.emplace_back(hloKey, std::to_string(*count));
  }
  header.attributes.emplace_back("input_output_alias", "{" + absl::StrJoin(aliases_, ",") + "}");
  header.attributes.emplace_back("buffer_donor", "{" + absl::StrJoin(donors_, ",") + "}");
  // Whether shapes are fixed shows in the types.
  fields_.take("jax.uses_shape_polymorphism");

  Annotations annotations;
  Fields rest = fields_;
  context_.takeAnnotations(rest, 1, annotations);
  if (annotations.shardings.empty()) fields_ = rest;
  if (!context_.meshes.empty() && function_ == context_.module.entry())
    annotations.frontend.emplace_back("xla.sdy.meshes", context_.spelt(context_.meshes.text()));
  header.attributes.emplace_back("frontend_attributes", frontendText(annotations.frontend));
  block.verbatim.push_back(
      context_.draft.builder().attribute("entry_computation_layout", "", Facet::kLayout, GapId::kOmitted));
  return header;
}

}  // namespace opdiff::translate
