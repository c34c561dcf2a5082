#include "core/translate/op_translation.h"

#include <algorithm>
#include <utility>

#include "core/translate/simplify.h"

namespace opdiff::translate {
namespace {

void takeHloSharding(Fields& fields, std::size_t resultCount, Annotations& annotations) {
  const std::string text = stringIn(fields.peek("mhlo.sharding").value_or("")).value_or("");
  // It may also be a serialised proto.
  if (!text.starts_with('{') || !text.ends_with('}')) return;
  fields.take("mhlo.sharding");
  if (resultCount == 1 || !text.starts_with("{{"))
    return annotations.shardings.assign(std::max<std::size_t>(resultCount, 1), text);
  int depth = 0;
  for (const char c : std::string_view(text).substr(1, text.size() - 2)) {
    if (c == '{' && depth++ == 0) annotations.shardings.emplace_back();
    if (depth > 0) annotations.shardings.back() += c;
    if (c == '}') --depth;
  }
}

void takeShardySharding(const Context& context, Fields& fields, Annotations& annotations) {
  const std::optional<std::string_view> text = fields.peek("sdy.sharding");
  if (!text || !annotations.shardings.empty()) return;
  const auto values = text->starts_with('[') ? itemsIn(*text) : std::vector{*text};
  if (!values) return;
  std::vector<std::string> shardings;
  for (const std::string_view value : *values) {
    std::optional<std::string> sharding = context.meshes.hloSharding(value);
    if (!sharding) return;
    shardings.push_back(*std::move(sharding));
  }
  annotations.shardings = std::move(shardings);
  annotations.frontend.emplace_back("xla.sdy.sharding", context.spelt(*fields.take("sdy.sharding")));
}

void takeFrontendAttributes(Fields& fields, Annotations& annotations) {
  std::optional<TextFields> members = membersIn(fields.peek("mhlo.frontend_attributes").value_or(""));
  if (!members) return;
  for (auto& [key, value] : *members) {
    if (value == "true" || value == "false") continue;
    std::optional<std::string> contents = stringIn(value);
    if (!contents) return;
    value = *std::move(contents);
  }
  fields.take("mhlo.frontend_attributes");
  annotations.frontend.insert(annotations.frontend.end(), members->begin(), members->end());
}

bool isHloType(const Type& type) {
  if (type.isTuple) return std::ranges::all_of(type.members, [](const Type* member) { return isHloType(*member); });
  return !type.element.empty() && type.isShaped() &&
         type.dimensions.view().find_first_not_of("[]0123456789,<=?") == std::string_view::npos;
}

}  // namespace

std::string Context::spelt(std::string_view canonical) const {
  return target.spellingOf(canonical).value_or(stringIn(canonical).value_or(std::string(canonical)));
}

void Context::takeAnnotations(Fields& fields, std::size_t resultCount, Annotations& annotations) const {
  takeHloSharding(fields, resultCount, annotations);
  takeShardySharding(*this, fields, annotations);
  takeFrontendAttributes(fields, annotations);
  if (const auto rule = fields.take("sdy.sharding_rule"))
    annotations.frontend.emplace_back("xla.sdy.sharding_rule", spelt(*rule));
}

void Context::takeRest(Fields& fields, std::string_view owner, std::vector<Attribute>& verbatim) const {
  for (const Attribute& attribute : fields.takeRest()) {
    if (attribute.facet == Facet::kMetadata || attribute.gap == GapId::kOmitted) continue;
    verbatim.push_back(attribute.facet == Facet::kInterface ? attribute : draft.untranslated(attribute, owner));
  }
}

Value OpTranslation::add() {
  const std::string_view owner = context.module.node(node).op.view();
  // An unknown type would match any other.
  if (!isHloType(*made.type)) fields.add(draft().builder().attribute("type", made.type->text.view()));
  // XLA would spread a sharding over the parameters and the roots of their computations.
  if (made.op != "while" && made.op != "conditional")
    context.takeAnnotations(fields, context.module.types(node).size(), made.annotations);
  takeFrontendAttributes(fields, made.annotations);
  context.takeRest(fields, owner, made.annotations.verbatim);
  return addHelper(std::move(made));
}

Value OpTranslation::addHelper(Instruction instruction) const {
  return addSimplified(context.module, draft(), std::move(instruction));
}

void OpTranslation::dropOperands(std::size_t first) {
  for (; made.operands.size() > first; made.operands.pop_back()) {
    Instruction unused = draft()[made.operands.back()];
    unused.isKept = true;
    if (unused.elements) draft().add(std::move(unused));
  }
}

Value OpTranslation::addResult(Value tuple, std::size_t index) const {
  const Instruction& whole = draft()[tuple];
  Instruction result{.op = "get-tuple-element",
                     .type = whole.type->members[index],
                     .operands = {tuple},
                     .attributes = {{"index", std::to_string(index)}},
                     .isResult = true};
  if (index < whole.annotations.shardings.size()) result.annotations.shardings = {whole.annotations.shardings[index]};
  if (!whole.attribute("custom_call_target").starts_with("\"xla.sdy."))
    result.annotations.frontend = whole.annotations.frontend;
  return draft().add(std::move(result));
}

}  // namespace opdiff::translate
