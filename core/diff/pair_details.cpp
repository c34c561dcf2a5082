#include "core/diff/pair_details.h"

#include "core/diff/compare/values.h"
#include "core/diff/tensor_changes.h"

namespace opdiff {
namespace {

DetailState stateOf(const Findings& findings) {
  if (!findings.changes.empty()) return DetailState::kDiffers;
  if (!findings.ignored.empty()) return DetailState::kIgnored;
  return findings.uncompared > 0 ? DetailState::kUnknown : DetailState::kSame;
}

DetailRow attributeRow(const Rules& rules, Sided<const Module*> modules, Sided<const Attribute*> attributes,
                       bool sameOp) {
  Findings findings;
  compareAttribute(rules, modules, attributes, sameOp, findings);
  DetailRow row{.key = eitherOf(attributes).key.str(), .state = stateOf(findings), .attributes = attributes};
  for (const Side side : kSides) {
    if (!attributes[side]) continue;
    row.values[side] = attributes[side]->value.str();
    if (!attributes[side]->isKnown()) row.state = DetailState::kUnknown;
  }
  return row;
}

}  // namespace

std::vector<DetailRow> nodeDetails(const Module& module, Side side, NodeId id) {
  std::vector<DetailRow> rows;
  const auto add = [&](std::string key, std::string value) -> DetailRow& {
    rows.push_back({std::move(key)});
    rows.back().values[side] = std::move(value);
    return rows.back();
  };
  add("op", module.node(id).op.str()).isOpOrType = true;
  if (!module.types(id).empty()) add("type", typesText(module.types(id))).isOpOrType = true;
  if (!module.node(id).device.empty()) add("device", module.node(id).device.str());
  for (const Attribute& attribute : module.attributes(id)) {
    DetailRow& row = add(attribute.key.str(), attribute.value.str());
    row.attributes[side] = &attribute;
    if (!attribute.isKnown()) row.state = DetailState::kUnknown;
  }
  return rows;
}

std::vector<DetailRow> pairDetails(const Diff& diff, NodePair pair) {
  for (const Side side : kSides) {
    if (pair[otherSide(side)] == kNone) return nodeDetails(diff.module(side), side, pair[side]);
  }
  // The options made this diff, so their patterns compile.
  const Rules rules = Rules::from(diff.options()).value_or(Rules());
  const Module& before = diff.module(kBefore);
  const Module& after = diff.module(kAfter);
  const Sided<const Node*> nodes{&before.node(pair[kBefore]), &after.node(pair[kAfter])};
  const bool sameOp = nodes[kBefore]->op == nodes[kAfter]->op;
  const DetailState opState = sameOp ? DetailState::kSame : DetailState::kDiffers;
  std::vector<DetailRow> rows;
  rows.push_back({"op", {nodes[kBefore]->op.str(), nodes[kAfter]->op.str()}, opState, /*isOpOrType=*/true});

  const Sided<std::span<const Type* const>> types{before.types(pair[kBefore]), after.types(pair[kAfter])};
  if (!types[kBefore].empty() || !types[kAfter].empty()) {
    Findings findings;
    compareTypes(rules, types, findings);
    rows.push_back(
        {"type", {typesText(types[kBefore]), typesText(types[kAfter])}, stateOf(findings), /*isOpOrType=*/true});
  }
  const Sided<Symbol> devices{nodes[kBefore]->device, nodes[kAfter]->device};
  if (!devices[kBefore].empty() || !devices[kAfter].empty()) {
    Findings findings;
    compareDevices(rules, devices, findings);
    rows.push_back({"device", {devices[kBefore].str(), devices[kAfter].str()}, stateOf(findings)});
  }
  forEachAttribute({before.attributes(pair[kBefore]), after.attributes(pair[kAfter])},
                   [&](Sided<const Attribute*> attributes) {
                     for (const Change& change : diff.changes(kBefore, pair[kBefore])) {
                       if (change.tensor == nullptr || change.attributes != attributes) continue;
                       const std::string text = elementsText(*change.tensor);
                       rows.push_back({std::string(change.tensor->kind), {text, text}, DetailState::kDiffers});
                     }
                     rows.push_back(attributeRow(rules, {&before, &after}, attributes, sameOp));
                   });
  return rows;
}

}  // namespace opdiff
