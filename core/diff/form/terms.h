// A program as one graph of terms, without the borders that its author happened to draw.
//
// Calls are inlined, and tuples and identities are seen through. A loop or a branch has no body of its own: each value
// that a loop carries is a term that refers to its first and to its next value, and each result of a branch is a choice
// among values. So slots have no order, what nothing uses is not reached, and an invariant is the same term inside its
// loop and outside. This follows the program expression graphs of Tate, Stepp, Tatlock and Lerner (POPL 2009).
//
// What must not move or merge says so: it refers to its *frame*, it is *distinct*, and an effect refers to the effects
// that it has to follow.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "core/diff/diff.h"
#include "core/diff/form/views.h"

namespace opdiff {

using TermId = std::uint32_t;

// One result of a term.
struct TermValue {
  TermId term = kNone;
  std::int32_t port = 0;

  bool operator==(const TermValue&) const = default;
};

struct Use {
  // Any other role is an operand's place.
  static constexpr std::uint32_t kUnordered = kNone - 1;
  static constexpr std::uint32_t kDeclared = kNone - 2;  // a parameter of the graph that the user ends
  // The rest give no value.
  static constexpr std::uint32_t kFrame = kNone - 3;
  static constexpr std::uint32_t kFollows = kNone - 4;   // a write that comes before the user
  static constexpr std::uint32_t kPrecedes = kNone - 5;  // a write that comes after the user, which is a read

  TermValue value;
  std::uint32_t role = 0;

  bool isConstraint() const { return role >= kPrecedes && role <= kFrame; }
};

// Loops and the callees that stay closed are told apart by their *level*: how many of them lie around.
enum class TermKind : std::uint8_t {
  kInput,    // a parameter at the level `number`, or a placeholder or variable
  kOp,       // the operands, then the end of each callee. A seeded draw is the `number`th from one node.
  kTuple,    // the members
  kMember,   // member `number` of a tuple that was not seen packed
  kView,     // one operand, rearranged as TermGraph::views[number] says
  kBarrier,  // one of a barrier's values, and then the set of them all
  kNamed,    // one value, which can be fetched or fed under a name
  kSet,      // values in no order
  kCarried,  // in the loop at the level `number`: the first value, then the next
  kExit,     // a carried value when its loop ends
  kAtTurn,   // a term of a loop, as it was in the turn that wrote a row; then that row, and those of loops around
  kChoice,   // the selector, then a value from each branch
  kFrame,    // part `number` of a loop, a branch or a call, with the value that decides whether it runs
  kEnd,      // of a graph at the level `number`: its results, parameters and effects
};

struct Term {
  // Equal for terms that do the same with their uses, on either side.
  Hash label = 0;
  // The node that it comes from, and the call that this was inlined for. Either may be kNone.
  NodeId origin = kNone;
  NodeId caller = kNone;
  // Of an end.
  GraphId graph = kNone;
  std::uint32_t number = 0;
  TermKind kind = TermKind::kOp;
  // kSum or kProduct if it may be regrouped.
  Law law = Law::kNothing;
  // A sum of values of its own type, with nothing else to it, so that it may be dropped or moved into a branch.
  bool isBareSum = false;
  // A constant whose elements are all 0.
  bool isZero = false;
  // Another term that looks the same is still another.
  bool isDistinct = false;
  // It has been merged with a duplicate, or a duplicate with it.
  bool hasDuplicate = false;
  // What has taken its place, if anything has.
  TermValue replacement;
  std::uint32_t firstUse = 0;
  std::uint32_t useCount = 0;
};

// For each carried value, in the order of their terms: whether it stays as it began.
using Invariants = std::vector<bool>;

// A term's operands come before it, but for a carried value's next one, a loop's condition and what regrouping adds.
class TermGraph {
 public:
  std::size_t size() const { return terms_.size(); }
  std::size_t useCount() const { return uses_.size(); }
  Term& operator[](TermId id) { return terms_[id]; }
  const Term& operator[](TermId id) const { return terms_[id]; }

  void reserve(std::size_t count) {
    terms_.reserve(count);
    uses_.reserve(2 * count);
  }
  TermId add(const Term& term, std::span<const Use> uses) {
    terms_.push_back(term);
    setUses(static_cast<TermId>(size() - 1), uses);
    return static_cast<TermId>(size() - 1);
  }
  // `uses` must not lie in this graph.
  void setUses(TermId id, std::span<const Use> uses) {
    terms_[id].firstUse = static_cast<std::uint32_t>(uses_.size());
    terms_[id].useCount = static_cast<std::uint32_t>(uses.size());
    uses_.insert(uses_.end(), uses.begin(), uses.end());
  }

  // As they were given, so each is still to be resolved. Valid until uses are next set.
  std::span<Use> uses(TermId id) { return std::span(uses_).subspan(terms_[id].firstUse, terms_[id].useCount); }
  std::span<const Use> uses(TermId id) const {
    return std::span(uses_).subspan(terms_[id].firstUse, terms_[id].useCount);
  }
  // Follows replacements. That of a term with several results is another such term.
  TermValue resolved(TermValue value) const {
    while (isReplaced(value.term))
      value = {terms_[value.term].replacement.term, value.port + terms_[value.term].replacement.port};
    return value;
  }
  TermValue operand(TermId id, std::size_t index) const { return resolved(uses(id)[index].value); }
  bool isReplaced(TermId id) const { return terms_[id].replacement.term != kNone; }

  // Those that `top` leads to, each before its uses unless an earlier one has it too.
  std::vector<TermId> live() const;

  // The set of the ends of all graphs that can be run from outside.
  TermId top = kNone;
  ViewTable views;
  // Following residuals may give other terms: see unfold.h.
  bool mayHaveResiduals = false;
  Invariants invariants;

  // By node: its last term, or else kNone, and then the kind of form that took its place.
  std::vector<TermId> termOfNode;
  std::vector<Form> formOfNode;

 private:
  std::vector<Term> terms_;
  std::vector<Use> uses_;
};

}  // namespace opdiff
