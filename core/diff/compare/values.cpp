#include "core/diff/compare/values.h"

#include <algorithm>

#include "core/diff/alignment.h"
#include "core/diff/compare/json_leaves.h"
#include "core/diff/compare/known_parts.h"

namespace opdiff {
namespace {

using TypeList = std::span<const Type* const>;

// Two types to compare, either of which may be missing.
struct TypeSlot {
  Sided<const Type*> types;
  std::string port;
  std::string path;

  Change change() const {
    const auto text = [this](Side side) { return types[side] ? types[side]->text.str() : std::string(); };
    const std::string key = path.empty() ? port : port + "{" + path + "}";
    return {.kind = ChangeKind::kType, .key = key, .values = {text(kBefore), text(kAfter)}, .types = types};
  }
};

// Calls `visit(types, index)` for each place where the lists differ. Equally long lists are compared by position, since
// aligning them would explain a retyped member as one dropped and one inserted.
template <typename Visit>
void forEachUnequalType(Sided<TypeList> lists, Visit visit) {
  if (lists[kBefore].size() == lists[kAfter].size()) {
    for (std::uint32_t i = 0; i < lists[kBefore].size(); ++i) {
      if (lists[kBefore][i]->text != lists[kAfter][i]->text) visit({lists[kBefore][i], lists[kAfter][i]}, i);
    }
    return;
  }
  Sided<std::vector<Hash>> texts;
  for (const Side side : kSides) {
    for (const Type* type : lists[side]) texts[side].push_back(type->text.hash());
  }
  for (const Mismatch& at : alignedMismatches(texts)) {
    const auto pick = [&](Side side) { return at[side] == kNone ? nullptr : lists[side][at[side]]; };
    visit({pick(kBefore), pick(kAfter)}, at[kAfter] == kNone ? at[kBefore] : at[kAfter]);
  }
}

void compareArrays(const Rules& rules, const TypeSlot& slot, Findings& findings) {
  const Type& before = *slot.types[kBefore];
  const Type& after = *slot.types[kAfter];
  const auto differs = [&](Symbol Type::* part) {
    return !(before.*part).empty() && !(after.*part).empty() && before.*part != after.*part;
  };
  if (differs(&Type::element) || differs(&Type::dimensions)) {
    findings.changes.push_back(slot.change());
  } else if (differs(&Type::layout)) {
    recordDifference(rules, Aspect::kLayout, findings, [&] { return slot.change(); });
  } else if (before.element == after.element && before.dimensions == after.dimensions && before.shape != after.shape) {
    recordDifference(rules, Aspect::kNames, findings, [&] { return slot.change(); });
  } else {
    ++findings.uncompared;
  }
}

// Returns whether the members are still to be compared.
bool compareOutermost(const Rules& rules, const TypeSlot& slot, Findings& findings) {
  const auto [before, after] = slot.types;
  if (before && after && (before->isUnknown() || after->isUnknown())) {
    ++findings.uncompared;
  } else if (!before || !after || before->isTuple != after->isTuple) {
    findings.changes.push_back(slot.change());
  } else if (before->isTuple) {
    return true;
  } else {
    compareArrays(rules, slot, findings);
  }
  return false;
}

void compareSlots(const Rules& rules, std::vector<TypeSlot> slots, Findings& findings) {
  for (std::size_t i = 0; i < slots.size(); ++i) {
    const TypeSlot slot = std::move(slots[i]);
    if (!compareOutermost(rules, slot, findings)) continue;
    const Sided<TypeList> members{slot.types[kBefore]->members, slot.types[kAfter]->members};
    forEachUnequalType(members, [&](Sided<const Type*> unequal, std::uint32_t index) {
      slots.push_back({unequal, slot.port, slot.path + (slot.path.empty() ? "" : ",") + std::to_string(index)});
    });
  }
}

// Returns false if the values cannot be told apart member by member.
bool compareJson(const Rules& rules, Sided<const Attribute*> attributes, Findings& findings) {
  Sided<std::string_view> texts;
  for (const Side side : kSides) {
    if (attributes[side] && !attributes[side]->isJson) return false;
    if (attributes[side]) texts[side] = attributes[side]->value.view();
  }
  std::vector<Change> differences = differingJsonLeaves(eitherOf(attributes).key.view(), texts);
  for (Change& difference : differences) {
    if (rules.ignoresPath(difference.key)) {
      findings.ignored.insert(Aspect::kAttr);
    } else {
      findings.changes.push_back(std::move(difference));
    }
  }
  return !differences.empty();
}

// A setting that neither encoding holds is not worth a mention, but a value that a file withholds is.
void countUnknown(Sided<const Attribute*> attributes, Findings& findings) {
  const auto isKnown = [](const Attribute* attribute) { return attribute && attribute->isKnown(); };
  const bool isWithheld =
      std::ranges::any_of(attributes, [](const Attribute* each) { return each && each->isWithheld(); });
  findings.uncompared += isWithheld || std::ranges::any_of(attributes, isKnown) ? 1 : 0;
  if (isWithheld) findings.withheld.push_back(attributes);
}

Change changeOf(ChangeKind kind, Sided<const Attribute*> attributes) {
  const auto text = [&](Side side) { return attributes[side] ? attributes[side]->value.str() : ""; };
  const Attribute& latest = attributes[kAfter] ? *attributes[kAfter] : *attributes[kBefore];
  return {kind, latest.key.str(), {text(kBefore), text(kAfter)}, latest.facet, attributes};
}

}  // namespace

std::string typesText(TypeList types) {
  std::string text;
  for (const Type* type : types) text.append(text.empty() ? "" : ", ").append(type->text.view());
  return text;
}

void compareTypes(const Rules& rules, Sided<TypeList> types, Findings& findings) {
  if (types[kBefore].empty() != types[kAfter].empty()) {
    ++findings.uncompared;
    return;
  }
  const bool hasPorts = types[kBefore].size() > 1 || types[kAfter].size() > 1;
  std::vector<TypeSlot> slots;
  forEachUnequalType(types, [&](Sided<const Type*> unequal, std::uint32_t port) {
    slots.push_back({unequal, hasPorts ? std::to_string(port) : ""});
  });
  compareSlots(rules, std::move(slots), findings);
}

void compareTypesAt(const Rules& rules, Sided<TypeList> types, std::span<const Mismatch> places, bool areMembers,
                    Findings& findings) {
  std::vector<TypeSlot> slots;
  for (const Mismatch& at : places) {
    const auto pick = [&](Side side) { return at[side] == kNone ? nullptr : types[side][at[side]]; };
    if (pick(kBefore) && pick(kAfter) && pick(kBefore)->text == pick(kAfter)->text) continue;
    const std::string index = std::to_string(at[kAfter] == kNone ? at[kBefore] : at[kAfter]);
    slots.push_back({{pick(kBefore), pick(kAfter)}, areMembers ? "" : index, areMembers ? index : ""});
  }
  compareSlots(rules, std::move(slots), findings);
}

void compareDevices(const Rules& rules, Sided<Symbol> devices, Findings& findings) {
  if (devices[kBefore] == devices[kAfter]) return;
  recordDifference(rules, Aspect::kDevice, findings,
                   [&] { return Change{ChangeKind::kDevice, "", {devices[kBefore].str(), devices[kAfter].str()}}; });
}

void compareAttribute(const Rules& rules, Sided<const Module*> modules, Sided<const Attribute*> attributes, bool sameOp,
                      Findings& findings) {
  const auto [before, after] = attributes;
  const Attribute& either = eitherOf(attributes);
  // A reader may class one key by its value, and what counts on one side counts.
  const Attribute& other = after ? *after : *before;
  if ((before && !before->isKnown()) || (after && !after->isKnown())) {
    if (rules.excuse(either) && rules.excuse(other)) return;
    // Whichever version of the framework loads both files reads the same default into each.
    const auto isUnsaid = [sameOp](const Attribute* each) {
      return each ? each->isDefault && each->isWithheld() : sameOp;
    };
    if (std::ranges::all_of(attributes, isUnsaid)) return;
    if (!knownPartsDiffer(modules, attributes)) return countUnknown(attributes, findings);
  }
  if (before && after ? before->value == after->value : sameOp && either.isDefault) return;
  if (either.facet == Facet::kInterface && !(before && after)) {
    // A file without debug data records no names.
    return recordDifference(rules, Aspect::kMetadata, findings,
                            [&] { return changeOf(ChangeKind::kMetadata, attributes); });
  }
  if (const std::optional<Aspect> excuse = rules.excuse(either); excuse && rules.excuse(other)) {
    findings.ignored.insert(*excuse);
    return;
  }
  const bool isMetadata = either.facet == Facet::kMetadata && other.facet == Facet::kMetadata;
  if (!isMetadata && compareJson(rules, attributes, findings)) return;
  findings.changes.push_back(changeOf(isMetadata ? ChangeKind::kMetadata : ChangeKind::kAttr, attributes));
}

}  // namespace opdiff
