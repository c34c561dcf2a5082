#include "core/diff/form/stacks.h"

#include <algorithm>
#include <utility>

#include "core/diff/form/bounds.h"
#include "core/graph/element_type.h"

namespace opdiff {

Law Stacks::lawOf(TermId id) const {
  return terms_[id].kind == TermKind::kOp ? module_.node(terms_[id].origin).law : Law::kNothing;
}

std::optional<std::int64_t> Stacks::rowCount(const Type* array, const Type* row) const {
  if (array == nullptr || row == nullptr || !labels_.hasFreeLayout(array) || !labels_.hasFreeLayout(row))
    return std::nullopt;
  std::optional<std::vector<std::int64_t>> dimensions = dimensionsOf(array);
  if (!dimensions || dimensions->empty()) return std::nullopt;
  // The window can then start only at 0 in the other dimensions, whatever their operands say.
  const std::int64_t rows = std::exchange(dimensions->front(), 1);
  return dimensions == dimensionsOf(row) ? std::optional(rows) : std::nullopt;
}

std::optional<Stacks::Line> Stacks::lineOf(TermValue value, TermId counter, int depth) const {
  const TermId id = terms_.resolved(value).term;
  if (id == counter) return Line{1, 0};
  if (terms_[id].kind != TermKind::kOp) return std::nullopt;
  if (const std::optional<std::int64_t> number = labels_.numberIn(module_, terms_[id].origin)) {
    // Integers wrap around alike in any grouping, and floats stop counting.
    const ElementType::Kind kind = findElementType(module_.typeOf({terms_[id].origin})->element.view())->kind;
    const bool isInteger = kind == ElementType::Kind::kSigned || kind == ElementType::Kind::kUnsigned;
    return isInteger && std::in_range<std::int32_t>(*number) ? std::optional(Line{0, *number}) : std::nullopt;
  }
  const Law law = lawOf(id);
  if ((law != Law::kSum && law != Law::kDifference) || terms_[id].useCount != 2 || depth == kDeepestRowNumber)
    return std::nullopt;
  const std::optional<Line> left = lineOf(terms_.operand(id, 0), counter, depth + 1);
  const std::optional<Line> right = lineOf(terms_.operand(id, 1), counter, depth + 1);
  if (!left || !right) return std::nullopt;
  const int sign = law == Law::kSum ? 1 : -1;
  return Line{left->slope + sign * right->slope, left->offset + sign * right->offset};
}

TermId Stacks::counterOf(TermId loop, std::int64_t turns) const {
  const TermId test = terms_.operand(loop, 0).term;
  if (unmirrored(lawOf(test)) != Law::kLess || terms_[test].useCount != 2) return kNone;
  const std::size_t lesser = isMirrored(lawOf(test)) ? 1 : 0;
  const TermId counter = terms_.operand(test, lesser).term;
  if (terms_[counter].kind != TermKind::kCarried || counter < loop) return kNone;
  // A bound that is worked out could wrap around, so it must be written as it is.
  const bool counts = lineOf(terms_.operand(test, 1 - lesser), counter, kDeepestRowNumber) == Line{0, turns} &&
                      lineOf(terms_.operand(counter, 0), counter) == Line{0, 0} &&
                      lineOf(terms_.operand(counter, 1), counter) == Line{1, 1};
  return counts ? counter : kNone;
}

bool Stacks::note(TermId exit) {
  if (terms_[exit].kind != TermKind::kExit || terms_.isReplaced(exit)) return false;
  const TermValue carried = terms_.operand(exit, 0);
  const TermId update = terms_.operand(carried.term, 1).term;
  if (lawOf(update) != Law::kDynamicUpdate || terms_[update].useCount < 3 || terms_.operand(update, 0) != carried ||
      terms_.uses(update).back().isConstraint())
    return false;
  const NodeId node = terms_[update].origin;
  const std::optional<std::int64_t> rows =
      rowCount(module_.typeOf({node}), module_.typeOf(module_.dataInputs(node)[1].source()));
  if (!rows || labels_.ofAnnotations(module_.attributes(node)) != 0) return false;
  const TermId loop = terms_.operand(exit, 1).term;
  const TermId counter = counterOf(loop, *rows);
  const std::optional<Line> row = counter == kNone ? std::nullopt : lineOf(terms_.operand(update, 2), counter);
  if (row != Line{1, 0} && row != Line{-1, *rows - 1}) return false;
  stacks_[exit] = {{loop, counter, *rows, *row}, terms_.operand(update, 1)};
  return true;
}

std::optional<TermValue> Stacks::read(NodeId slice, TermValue array, TermValue row) {
  TermId exit = terms_.resolved(array).term;
  TurnId outer = kNone;
  if (terms_[exit].kind == TermKind::kAtTurn) {
    outer = terms_[exit].number;
    exit = terms_.operand(exit, 0).term;
  }
  const auto found = stacks_.find(exit);
  if (found == stacks_.end() || steps_ > mostRowSteps(module_.nodes().size() + module_.edges().size()))
    return std::nullopt;
  const auto [sweep, written] = found->second;
  if (rowCount(module_.typeOf(module_.dataInputs(slice)[0].source()), module_.typeOf({slice})) != sweep.rows)
    return std::nullopt;
  return valueAt(written, turnOf({sweep, terms_.resolved(row), outer}));
}

Stacks::TurnId Stacks::turnOf(const Turn& turn) {
  const auto [found, isNew] = turnIds_.try_emplace(
      {turn.sweep.loop, turn.sweep.row.slope, turn.row.term, turn.row.port, turn.outer}, turns_.size());
  if (isNew) turns_.push_back(turn);
  return found->second;
}

Stacks::Visit Stacks::visitOf(TermId id, TurnId turn) const {
  // The end of a graph that captures nothing.
  if (terms_[id].kind == TermKind::kEnd && terms_[id].number == 0) return {id};
  while (turn != kNone && id < turns_[turn].sweep.loop) turn = turns_[turn].outer;
  return {id, turn};
}

std::optional<TermValue> Stacks::known(TermValue value, TurnId turn) const {
  value = terms_.resolved(value);
  const Visit visit = visitOf(value.term, turn);
  if (visit.turn == kNone) return value;
  const auto found = visited_.find({visit.term, visit.turn});
  return found == visited_.end() ? std::nullopt : std::optional(TermValue{found->second, value.port});
}

bool Stacks::distributes(Visit visit) const {
  const Term& term = terms_[visit.term];
  if (term.kind == TermKind::kAtTurn) {
    // It is a function of its row, if its own loop lies outside this one.
    return term.useCount == 2 && visitOf(terms_.operand(visit.term, 0).term, visit.turn).turn == kNone;
  }
  const bool isFunction = term.kind == TermKind::kOp || term.kind == TermKind::kView ||
                          term.kind == TermKind::kChoice || term.kind == TermKind::kTuple ||
                          term.kind == TermKind::kMember;
  return isFunction && !term.isDistinct && std::ranges::none_of(terms_.uses(visit.term), [this](const Use& use) {
           const Term& used = terms_[use.value.term];
           return use.isConstraint() || (used.kind == TermKind::kEnd && used.number > 0);
         });
}

bool Stacks::picksOwnRow(Visit visit) const {
  const Term& term = terms_[visit.term];
  std::optional<std::int64_t> rows;
  if (term.kind == TermKind::kAtTurn) rows = turns_[term.number].sweep.rows;
  if (lawOf(visit.term) == Law::kDynamicSlice && term.useCount > 1)
    rows = rowCount(module_.typeOf(module_.dataInputs(term.origin)[0].source()), module_.typeOf({term.origin}));
  const Sweep& sweep = turns_[visit.turn].sweep;
  return rows == sweep.rows && lineOf(terms_.operand(visit.term, 1), sweep.counter) == sweep.row;
}

TermValue Stacks::valueAt(TermValue value, TurnId turn) {
  std::vector<Visit> pending{visitOf(terms_.resolved(value).term, turn)};
  while (!pending.empty()) {
    const Visit visit = pending.back();
    const std::size_t waiting = pending.size();
    ++steps_;
    if (known({visit.term}, visit.turn)) {
      pending.pop_back();
    } else if (!distributes(visit)) {
      addAtTurn(visit);
    } else {
      steps_ += terms_[visit.term].useCount;
      for (const Use& use : terms_.uses(visit.term)) {
        if (!known(use.value, visit.turn)) pending.push_back(visitOf(terms_.resolved(use.value).term, visit.turn));
      }
      if (pending.size() == waiting) visited_.emplace(std::pair(visit.term, visit.turn), copyAt(visit));
    }
  }
  return *known(value, turn);
}

TermId Stacks::copyAt(Visit visit) {
  std::vector<Use> uses;
  bool isInvariant = true;
  for (const Use& use : terms_.uses(visit.term)) {
    uses.push_back({*known(use.value, visit.turn), use.role});
    isInvariant = isInvariant && uses.back().value == terms_.resolved(use.value);
  }
  if (isInvariant) return visit.term;
  if (picksOwnRow(visit)) uses[1].value = turns_[visit.turn].row;
  const Term term = terms_[visit.term];
  if (term.kind == TermKind::kAtTurn)
    return addAtTurn({uses[0].value.term, turnOf({turns_[term.number].sweep, uses[1].value})});
  const TermId copy = terms_.add(term, uses);
  if (term.origin != kNone && terms_.termOfNode[term.origin] == visit.term) terms_.termOfNode[term.origin] = copy;
  return copy;
}

TermId Stacks::addAtTurn(Visit visit) {
  const auto [found, isNew] = visited_.try_emplace({visit.term, visit.turn});
  if (!isNew) return found->second;
  std::vector<Use> uses{{{visit.term}}};
  auto label = static_cast<Hash>(TermKind::kAtTurn);
  for (TurnId turn = visit.turn; turn != kNone; turn = turns_[turn].outer) {
    const Sweep& sweep = turns_[turn].sweep;
    label = mixHash(mixHash(mixHash(label, terms_[sweep.counter].number), sweep.rows), sweep.row.slope);
    uses.push_back({turns_[turn].row, static_cast<std::uint32_t>(uses.size())});
  }
  return found->second = terms_.add(
             {.label = label, .origin = terms_[visit.term].origin, .number = visit.turn, .kind = TermKind::kAtTurn},
             uses);
}

}  // namespace opdiff
