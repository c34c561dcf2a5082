#include "core/translate/simplify.h"

#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>

#include <algorithm>
#include <array>
#include <numeric>
#include <utility>

#include "core/base/text_map.h"
#include "core/graph/element_type.h"
#include "core/translate/constants.h"

namespace opdiff::translate {
namespace {

using Result = std::optional<Value>;

Numbers firstNumbers(std::size_t count) {
  Numbers numbers(count);
  std::iota(numbers.begin(), numbers.end(), 0);
  return numbers;
}

// Whether they are distinct dimensions of an array of this rank.
bool areAxes(Numbers axes, std::size_t rank) {
  std::ranges::sort(axes);
  return std::ranges::adjacent_find(axes) == axes.end() &&
         (axes.empty() || (axes.front() >= 0 && std::cmp_less(axes.back(), rank)));
}

bool isIntegral(const Type& type) {
  const ElementType* element = findElementType(type.element.view());
  return element != nullptr && element->kind != ElementType::Kind::kFloat &&
         element->kind != ElementType::Kind::kComplex;
}

// `from[i]` for each i of `indices`.
Numbers picked(const Numbers& from, Numbers indices) {
  for (std::int64_t& index : indices) index = from[index];
  return indices;
}

Numbers inverse(const Numbers& permutation) {
  Numbers result(permutation.size());
  for (std::int64_t i = 0; i < std::ssize(permutation); ++i) result[permutation[i]] = i;
  return result;
}

// The rules for one instruction, whose operands are simplified already. Its type and its operands' have fixed
// dimensions. A rule gives nothing if it does not apply, as to any op that is not valid.
class Simplifier {
 public:
  Simplifier(const Module& module, Draft& draft, const Instruction& op)
      : module_(module), draft_(draft), op_(op), sizes_(*dimensionsOf(*op.type)) {}

  Result add() { return withNeutral(0); }
  Result subtract() {
    if (op_.operands[0] == op_.operands[1] && isIntegral(*op_.type)) return splat("0");
    return isSplatOf(operand(1), 0) ? same(op_.operands[0]) : std::nullopt;
  }
  Result multiply() {
    const bool hasZero = isSplatOf(operand(0), 0) || isSplatOf(operand(1), 0);
    return hasZero && isIntegral(*op_.type) ? splat("0") : withNeutral(1);
  }
  Result logicalAnd() { return withMask(/*isAnd=*/true); }
  Result logicalOr() { return withMask(/*isAnd=*/false); }

  Result compare() {
    const std::string_view direction = op_.attribute("direction");
    const bool isOfTruths = operand(0).type->element == "pred" && (direction == "EQ" || direction == "NE");
    if (const Result kept = isOfTruths ? withNeutral(direction == "EQ" ? 1 : 0) : std::nullopt) return kept;
    if (op_.operands[0] != op_.operands[1] || !isIntegral(*operand(0).type)) return std::nullopt;
    return splat(direction == "EQ" || direction == "LE" || direction == "GE" ? "1" : "0");
  }

  Result select() {
    const auto& in = op_.operands;
    if (in[1] == in[2] || isSplatOf(operand(0), 1)) return same(in[1]);
    if (isSplatOf(operand(0), 0)) return same(in[2]);
    // Simplifying the result again could go down a chain of negations.
    const auto swapped = [&](Value condition) { return draft_.add({"select", op_.type, {condition, in[2], in[1]}}); };
    if (const Instruction* negation = made(in[0], "not")) return swapped(negation->operands[0]);
    const Instruction* spread = made(in[0], "broadcast");
    const Instruction* negation = spread == nullptr ? nullptr : made(spread->operands[0], "not");
    if (negation == nullptr) return std::nullopt;
    return swapped(put({"broadcast", spread->type, negation->operands, spread->attributes}));
  }

  Result convert() { return same(op_.operands[0]); }

  Result reshape() {
    if (const Result kept = same(op_.operands[0])) return kept;
    const Instruction* inner = made(op_.operands[0], "reshape");
    return inner == nullptr ? std::nullopt : Result(with("reshape", inner->operands));
  }

  Result broadcast() {
    const Numbers axes = op_.numbers("dimensions");
    const Numbers from = sizesOf(op_.operands[0]);
    if (axes.size() != from.size() || !areAxes(axes, sizes_.size())) return std::nullopt;
    const Instruction* inner = made(op_.operands[0], "broadcast");
    if (inner != nullptr && areAxes(inner->numbers("dimensions"), axes.size()))
      return along("broadcast", inner->operands[0], picked(axes, inner->numbers("dimensions")));
    if (elementCount(from) != elementCount(sizes_) || picked(sizes_, axes) != from) return std::nullopt;
    if (std::ranges::is_sorted(axes)) return with("reshape", op_.operands);
    return axes.size() == sizes_.size() ? Result(along("transpose", op_.operands[0], inverse(axes))) : std::nullopt;
  }

  Result transpose() {
    const Numbers order = op_.numbers("dimensions");
    const Numbers from = sizesOf(op_.operands[0]);
    if (order.size() != from.size() || !areAxes(order, from.size()) || picked(from, order) != sizes_)
      return std::nullopt;
    if (std::ranges::is_sorted(order)) return same(op_.operands[0]);
    if (const Instruction* inner = made(op_.operands[0], "transpose")) {
      const Numbers first = inner->numbers("dimensions");
      if (first.size() == order.size()) return along("transpose", inner->operands[0], picked(first, order));
    }
    Numbers moved = order;
    std::erase_if(moved, [&](std::int64_t axis) { return from[axis] == 1; });
    return std::ranges::is_sorted(moved) ? Result(with("reshape", op_.operands)) : std::nullopt;
  }

  Result iota() {
    const Numbers axis = op_.numbers("iota_dimension");
    if (axis.size() != 1 || !areAxes(axis, sizes_.size())) return std::nullopt;
    if (sizes_[axis[0]] == 1) return splat("0");
    if (sizes_.size() == 1) return std::nullopt;
    const Type* row = draft_.arrayType(op_.type->element.view(), picked(sizes_, axis));
    return along("broadcast", put({"iota", row, {}, {{"iota_dimension", "0"}}}), axis);
  }

  Result slice() {
    const Numbers bounds = op_.numbers("slice");
    const Numbers from = sizesOf(op_.operands[0]);
    if (bounds.size() != 3 * from.size() || from.size() != sizes_.size()) return std::nullopt;
    for (std::size_t i = 0; i < from.size(); ++i) {
      if (bounds[3 * i] < 0 || bounds[3 * i + 1] > from[i] || bounds[3 * i + 2] != 1) return std::nullopt;
      if (bounds[3 * i + 1] < bounds[3 * i] || bounds[3 * i + 1] - bounds[3 * i] != sizes_[i]) return std::nullopt;
    }
    if (from == sizes_) return same(op_.operands[0]);
    const Instruction& whole = operand(0);
    return whole.op == "concatenate" && whole.annotations.empty() ? sliceOfParts(whole, bounds) : std::nullopt;
  }

  Result dynamicSlice() {
    const Numbers from = sizesOf(op_.operands[0]);
    if (op_.operands.size() != from.size() + 1 || op_.numbers("dynamic_slice_sizes") != sizes_) return std::nullopt;
    if (isSplat(operand(0)) && elementCount(sizes_) > 0 && operand(0).type->element == op_.type->element)
      return draft_.add(constantOf(op_.type, *operand(0).elements));
    Numbers bounds;
    for (std::size_t i = 0; i < from.size(); ++i) {
      const std::optional<Numbers> start = integersOf(operand(i + 1));
      if (!start || start->size() != 1 || from.size() != sizes_.size() || sizes_[i] > from[i]) return std::nullopt;
      const std::int64_t clamped = std::clamp<std::int64_t>(start->front(), 0, from[i] - sizes_[i]);
      bounds.insert(bounds.end(), {clamped, clamped + sizes_[i], 1});
    }
    return put({"slice", op_.type, {op_.operands[0]}, {{"slice", sliceText(bounds)}}});
  }

  Result dynamicUpdateSlice() {
    if (op_.operands.size() < 2) return std::nullopt;
    if (elementCount(sizesOf(op_.operands[1])) == 0) return same(op_.operands[0]);
    const auto isZero = [this](Value start) { return isSplatOf(draft_[start], 0); };
    return std::all_of(op_.operands.begin() + 2, op_.operands.end(), isZero) ? same(op_.operands[1]) : std::nullopt;
  }

  Result concatenate() {
    // A chain of them would take quadratic time.
    constexpr std::size_t kMostParts = 256;
    const Numbers axis = op_.numbers("dimensions");
    if (axis.size() != 1 || !areAxes(axis, sizes_.size())) return std::nullopt;
    if (op_.operands.size() == 1) return same(op_.operands[0]);
    std::vector<Value> parts;
    for (const Value part : op_.operands) {
      const Instruction& inner = draft_[part];
      if (inner.op == op_.op && inner.attributes == op_.attributes && inner.annotations.empty() &&
          inner.operands.size() < kMostParts && isLastUse(part)) {
        parts.insert(parts.end(), inner.operands.begin(), inner.operands.end());
      } else if (const Numbers sizes = sizesOf(part); sizes.size() != sizes_.size() || sizes[axis[0]] > 0) {
        parts.push_back(part);
        joinSplats(parts, axis[0]);
      }
    }
    return parts.empty() || parts == op_.operands ? std::nullopt
                                                  : Result(put({op_.op, op_.type, parts, op_.attributes}));
  }

  Result pad() {
    const auto isZero = [](std::int64_t amount) { return amount == 0; };
    if (std::ranges::all_of(op_.numbers("padding"), isZero)) return same(op_.operands[0]);
    return elementCount(sizesOf(op_.operands[0])) == 0 ? Result(along("broadcast", op_.operands[1], {})) : std::nullopt;
  }

  Result reduce() {
    if (op_.numbers("dimensions").empty()) return same(op_.operands[0]);
    return elementCount(sizesOf(op_.operands[0])) == 0 ? Result(along("broadcast", op_.operands[1], {})) : std::nullopt;
  }

  Result part() {
    const Instruction& whole = operand(0);
    if (whole.op != "complex" || whole.operands.size() != 2 || !whole.annotations.empty()) return std::nullopt;
    return same(whole.operands[op_.op == "real" ? 0 : 1]);
  }

  Result complex() {
    const Instruction* real = made(op_.operands[0], "real");
    const Instruction* imaginary = made(op_.operands[1], "imag");
    if (real == nullptr || imaginary == nullptr || real->operands != imaginary->operands) return std::nullopt;
    return same(real->operands[0]);
  }

  // With one constant start, it is a slice.
  Result gather() {
    const std::optional<Numbers> starts = integersOf(operand(1));
    const Numbers from = sizesOf(op_.operands[0]);
    const Numbers axes = op_.numbers("start_index_map");
    const Numbers sizes = op_.numbers("slice_sizes");
    if (!starts || sizesOf(op_.operands[1]).size() > 1 || op_.attribute("index_vector_dim") != "0" ||
        starts->size() != axes.size() || sizes.size() != from.size() || !areAxes(axes, from.size()) ||
        !op_.attribute("operand_batching_dims").empty() || !op_.attribute("start_indices_batching_dims").empty() ||
        op_.numbers("offset_dims") != firstNumbers(sizes_.size())) {
      return std::nullopt;
    }
    const Numbers collapsed = op_.numbers("collapsed_slice_dims");
    Numbers bounds;
    Numbers kept;
    for (std::int64_t i = 0; i < std::ssize(from); ++i) {
      if (sizes[i] < 0 || sizes[i] > from[i]) return std::nullopt;
      const auto given = std::ranges::find(axes, i);
      const std::int64_t start = given == axes.end() ? 0 : (*starts)[given - axes.begin()];
      const std::int64_t clamped = std::clamp<std::int64_t>(start, 0, from[i] - sizes[i]);
      bounds.insert(bounds.end(), {clamped, clamped + sizes[i], 1});
      if (sizes[i] != 1 || std::ranges::count(collapsed, i) == 0) kept.push_back(sizes[i]);
    }
    if (kept != sizes_) return std::nullopt;
    const Type* type = draft_.arrayType(op_.type->element.view(), sizes);
    return with("reshape", {put({"slice", type, {op_.operands[0]}, {{"slice", sliceText(bounds)}}})});
  }

 private:
  const Instruction& operand(std::size_t index) const { return draft_[op_.operands[index]]; }
  Numbers sizesOf(Value value) const { return dimensionsOf(*draft_[value].type).value_or(Numbers()); }

  // Null unless it is this op of one operand, and nothing is lost by looking through it.
  const Instruction* made(Value value, std::string_view op) const {
    const Instruction& maker = draft_[value];
    return maker.op == op && maker.operands.size() == 1 && maker.annotations.empty() ? &maker : nullptr;
  }

  // Makes one of the last two parts of a concatenation, if they repeat the same element.
  void joinSplats(std::vector<Value>& parts, std::int64_t axis) {
    if (parts.size() < 2) return;
    const Instruction& first = draft_[parts[parts.size() - 2]];
    const Instruction& last = draft_[parts.back()];
    if (!isSplat(first) || !isSplat(last) || first.type->element != last.type->element ||
        *first.elements != *last.elements)
      return;
    Numbers sizes = sizesOf(parts.back());
    const Numbers earlier = sizesOf(parts[parts.size() - 2]);
    if (sizes.size() != sizes_.size() || earlier.size() != sizes.size() || earlier[axis] > sizes_[axis] - sizes[axis])
      return;
    sizes[axis] += earlier[axis];
    if (!elementCount(sizes)) return;
    parts.pop_back();
    parts.back() = draft_.add(constantOf(draft_.arrayType(last.type->element.view(), sizes), *last.elements));
  }

  // Whether this is its only user. The slices of a concatenation that came before may have gone round it.
  bool isLastUse(Value value) const {
    const auto isAhead = [this](EdgeId edge) { return module_.edge(edge).consumer >= draft_.place.written; };
    // They are ordered by consumer.
    const std::span<const EdgeId> uses = module_.outputs(draft_[value].written);
    return !draft_[value].isUsed && (uses.size() < 2 || !isAhead(uses[uses.size() - 2]));
  }

  Result same(Value value) const { return draft_[value].type->shape == op_.type->shape ? Result(value) : std::nullopt; }
  Value put(Instruction instruction) { return addSimplified(module_, draft_, std::move(instruction)); }
  Value with(const char* op, std::vector<Value> operands) { return put({op, op_.type, std::move(operands)}); }
  Value along(const char* op, Value from, const Numbers& axes) {
    return put({op, op_.type, {from}, {{"dimensions", listText(axes)}}});
  }

  Result splat(std::string_view number) {
    std::optional<Instruction> constant = splatOf(op_.type, number);
    return constant ? Result(draft_.add(*std::move(constant))) : std::nullopt;
  }

  Result withNeutral(double neutral) const {
    if (isSplatOf(operand(1), neutral)) return same(op_.operands[0]);
    return isSplatOf(operand(0), neutral) ? same(op_.operands[1]) : std::nullopt;
  }

  Result withMask(bool isAnd) const {
    for (const std::size_t side : {0, 1}) {
      if (!isSplat(operand(side))) continue;
      const ElementType& element = *findElementType(operand(side).type->element.view());
      const auto isFull = [&](char byte) { return (~byte & ((1 << std::min(element.bits, 8)) - 1)) == 0; };
      const bool isZero = isSplatOf(operand(side), 0);
      if (isZero || element.kind == ElementType::Kind::kPred || std::ranges::all_of(*operand(side).elements, isFull))
        return same(op_.operands[isZero == isAnd ? side : 1 - side]);
    }
    return std::nullopt;
  }

  static std::string sliceText(const Numbers& bounds) {
    std::string text = "{";
    for (std::size_t i = 0; i < bounds.size(); i += 3) {
      absl::StrAppend(&text, i > 0 ? ",[" : "[", bounds[i], ":", bounds[i + 1], ":", bounds[i + 2], "]");
    }
    return text + "}";
  }

  // Leaves out the parts of a concatenation that a slice does not reach.
  Result sliceOfParts(const Instruction& whole, Numbers bounds) {
    const Numbers axes = whole.numbers("dimensions");
    if (axes.size() != 1 || !areAxes(axes, sizes_.size())) return std::nullopt;
    const std::int64_t axis = axes[0];
    std::vector<Value> parts;
    Numbers sizes = sizesOf(op_.operands[0]);
    const std::int64_t total = std::exchange(sizes[axis], 0);
    std::int64_t start = 0;
    std::int64_t skipped = 0;
    for (const Value part : whole.operands) {
      const Numbers own = sizesOf(part);
      if (own.size() != sizes.size() || own[axis] > total - start) return std::nullopt;
      if (start + own[axis] <= bounds[3 * axis]) {
        skipped += own[axis];
      } else if (start < bounds[3 * axis + 1]) {
        parts.push_back(part);
        sizes[axis] += own[axis];
      }
      start += own[axis];
    }
    if (parts.empty() || parts.size() == whole.operands.size()) return std::nullopt;
    bounds[3 * axis] -= skipped;
    bounds[3 * axis + 1] -= skipped;
    const Value fewer = put({whole.op, draft_.arrayType(op_.type->element.view(), sizes), parts, whole.attributes});
    // Simplifying it again could go down a chain of concatenations.
    if (sizes == sizes_) return same(fewer);
    Instruction rest{"slice", op_.type, {fewer}, {{"slice", sliceText(bounds)}}};
    return draft_.add(evaluated(draft_, rest).value_or(rest));
  }

  const Module& module_;
  Draft& draft_;
  const Instruction& op_;
  Numbers sizes_;
};

struct Simplification {
  // -1 for one or more.
  int arity = 0;
  Result (Simplifier::*rule)() = nullptr;
};

constexpr auto kSimplifications = std::to_array<NameRow<Simplification>>({
    {"add", {2, &Simplifier::add}},
    {"subtract", {2, &Simplifier::subtract}},
    {"multiply", {2, &Simplifier::multiply}},
    {"and", {2, &Simplifier::logicalAnd}},
    {"or", {2, &Simplifier::logicalOr}},
    {"compare", {2, &Simplifier::compare}},
    {"select", {3, &Simplifier::select}},
    {"convert", {1, &Simplifier::convert}},
    {"reshape", {1, &Simplifier::reshape}},
    {"broadcast", {1, &Simplifier::broadcast}},
    {"transpose", {1, &Simplifier::transpose}},
    {"iota", {0, &Simplifier::iota}},
    {"slice", {1, &Simplifier::slice}},
    {"dynamic-slice", {-1, &Simplifier::dynamicSlice}},
    {"dynamic-update-slice", {-1, &Simplifier::dynamicUpdateSlice}},
    {"concatenate", {-1, &Simplifier::concatenate}},
    {"pad", {2, &Simplifier::pad}},
    {"reduce", {2, &Simplifier::reduce}},
    {"real imag", {1, &Simplifier::part}},
    {"complex", {2, &Simplifier::complex}},
    {"gather", {2, &Simplifier::gather}},
});

Result memberOfTuple(const Draft& draft, const Instruction& element) {
  const Numbers index = element.numbers("index");
  if (element.operands.size() != 1 || index.size() != 1) return std::nullopt;
  const Instruction& tuple = draft[element.operands[0]];
  if (tuple.op != "tuple" || !tuple.annotations.empty() || !areAxes(index, tuple.operands.size())) return std::nullopt;
  const Value member = tuple.operands[index[0]];
  return draft[member].type->shape == element.type->shape ? Result(member) : std::nullopt;
}

Result simplified(const Module& module, Draft& draft, const Instruction& instruction) {
  if (!instruction.annotations.empty()) return std::nullopt;
  if (instruction.op == "get-tuple-element") return memberOfTuple(draft, instruction);
  if (std::optional<Instruction> constant = evaluated(draft, instruction)) return draft.add(*std::move(constant));
  const Simplification* found = findByName<kSimplifications>(instruction.op);
  if (found == nullptr) return std::nullopt;
  const auto isFixed = [&](Value operand) { return dimensionsOf(*draft[operand].type).has_value(); };
  const auto count = std::ssize(instruction.operands);
  if (found->arity < 0 ? count == 0 : count != found->arity) return std::nullopt;
  if (!dimensionsOf(*instruction.type) || !std::ranges::all_of(instruction.operands, isFixed)) return std::nullopt;
  return (Simplifier(module, draft, instruction).*found->rule)();
}

}  // namespace

Value addSimplified(const Module& module, Draft& draft, Instruction instruction) {
  const Result simpler = simplified(module, draft, instruction);
  return simpler ? *simpler : draft.add(std::move(instruction));
}

}  // namespace opdiff::translate
