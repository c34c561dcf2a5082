#include "core/diff/form/regroup.h"

#include <absl/container/flat_hash_map.h>

#include <algorithm>
#include <ranges>
#include <tuple>

#include "core/diff/form/bounds.h"
#include "core/diff/form/simplify.h"

namespace opdiff {
namespace {

class Spreader {
 public:
  Spreader(TermGraph& terms, std::size_t largestShared)
      : terms_(terms),
        largestShared_(largestShared),
        users_(terms.size()),
        sizes_(terms.size()),
        isInner_(terms.size()) {}

  void run() {
    const std::vector<TermId> live = innerFirst();
    for (const TermId id : live) {
      for (const Use& use : terms_.uses(id)) {
        const TermId operand = terms_.resolved(use.value).term;
        ++users_[operand];
        isInner_[operand] = areOfOneGroup(id, operand);
        if (terms_[id].law != Law::kNothing && !use.isConstraint())
          sizes_[id] = std::min(sizes_[id] + (isInner_[operand] ? sizes_[operand] : 1), largestShared_ + 1);
      }
    }
    // Users first, so that each finds its operands as they were.
    for (const TermId id : std::views::reverse(live)) {
      if (terms_[id].law != Law::kNothing && !(isInner_[id] && users_[id] == 1)) spreadInto(id);
    }
  }

 private:
  // The live terms, each after its operands of the same group.
  std::vector<TermId> innerFirst() const {
    std::vector<TermId> order;
    std::vector<std::uint32_t> usesSeen(terms_.size());
    std::vector<TermId> path;
    for (const TermId start : terms_.live()) {
      if (usesSeen[start] == 0) path.push_back(start);
      while (!path.empty()) {
        const TermId id = path.back();
        const std::uint32_t next = usesSeen[id]++;
        if (terms_[id].law == Law::kNothing || next == terms_[id].useCount) {
          order.push_back(id);
          path.pop_back();
        } else if (const TermId operand = terms_.operand(id, next).term;
                   usesSeen[operand] == 0 && areOfOneGroup(id, operand)) {
          path.push_back(operand);
        }
      }
    }
    return order;
  }

  TermId frameOf(TermId id) const {
    const std::span<const Use> uses = terms_.uses(id);
    return !uses.empty() && uses.back().isConstraint() ? terms_.resolved(uses.back().value).term : kNone;
  }

  bool areOfOneGroup(TermId outer, TermId inner) const {
    return terms_[outer].law != Law::kNothing && terms_[inner].law == terms_[outer].law &&
           terms_[inner].label == terms_[outer].label && frameOf(inner) == frameOf(outer);
  }

  void spreadInto(TermId id) {
    std::vector<Use> pending(terms_.uses(id).rbegin(), terms_.uses(id).rend());
    std::vector<Use> flat;
    while (!pending.empty()) {
      const Use use = pending.back();
      pending.pop_back();
      const TermId operand = terms_.resolved(use.value).term;
      if (!areOfOneGroup(id, operand) || (users_[operand] > 1 && sizes_[operand] > largestShared_)) {
        flat.push_back(use);
        continue;
      }
      const std::span<const Use> inner = terms_.uses(operand);
      std::copy_if(inner.rbegin(), inner.rend(), std::back_inserter(pending),
                   [](const Use& each) { return !each.isConstraint(); });
    }
    terms_.setUses(id, flat);
  }

  TermGraph& terms_;
  std::size_t largestShared_;
  // By term.
  std::vector<std::uint32_t> users_;
  std::vector<std::size_t> sizes_;
  // Its last user is of its group.
  std::vector<bool> isInner_;
};

void setAddends(TermGraph& terms, TermId sum, std::span<const Use> addends) {
  if (addends.size() == 1) {
    terms[sum].replacement = terms.resolved(addends[0].value);
  } else if (addends.size() < terms[sum].useCount) {
    terms.setUses(sum, addends);
  }
}

void dropZeros(TermGraph& terms, TermId sum) {
  std::vector<Use> addends;
  for (const Use& use : terms.uses(sum)) {
    TermId source = terms.resolved(use.value).term;
    if (terms[source].kind == TermKind::kView) source = terms.operand(source, 0).term;
    if (!terms[source].isZero) addends.push_back(use);
  }
  if (addends.empty()) addends.push_back(terms.uses(sum)[0]);
  setAddends(terms, sum, addends);
}

// The choice among the sums of the arms of `choices`, which have one selector.
TermValue choiceOfSums(TermGraph& terms, TermId sum, std::span<const Use> choices) {
  const Term like = terms[sum];
  const Term first = terms[choices[0].value.term];
  std::vector<Use> arms{{terms.operand(choices[0].value.term, 0)}};
  for (std::uint32_t arm = 1; arm < first.useCount; ++arm) {
    std::vector<Use> addends;
    for (const Use& choice : choices) addends.push_back({terms.operand(choice.value.term, arm), Use::kUnordered});
    arms.push_back({{terms.add(like, addends)}, arm});
  }
  return {terms.add(first, arms)};
}

// Returns whether there were any to join.
bool joinChoices(TermGraph& terms, TermId sum) {
  absl::flat_hash_map<std::tuple<TermId, std::int32_t, Hash>, std::size_t> places;
  std::vector<std::vector<Use>> groups;
  for (const Use& use : terms.uses(sum)) {
    const TermValue value = terms.resolved(use.value);
    std::size_t place = groups.size();
    if (terms[value.term].kind == TermKind::kChoice) {
      const TermValue selector = terms.operand(value.term, 0);
      place = places.try_emplace({selector.term, selector.port, terms[value.term].label}, place).first->second;
    }
    if (place == groups.size()) groups.emplace_back();
    groups[place].push_back({value, use.role});
  }
  if (groups.size() == terms[sum].useCount) return false;
  std::vector<Use> addends;
  addends.reserve(groups.size());
  for (const std::vector<Use>& group : groups)
    addends.push_back(group.size() == 1 ? group[0] : Use{choiceOfSums(terms, sum, group), Use::kUnordered});
  setAddends(terms, sum, addends);
  return true;
}

}  // namespace

void regroup(const TermLabels& labels, TermGraph& terms, std::size_t largestShared) {
  const std::size_t largest = mostJoinedSize(terms.size() + terms.useCount());
  // Each round goes one branch deeper.
  bool hasJoined = true;
  for (int round = 0; hasJoined && round < kMostProofRounds; ++round) {
    for (TermId id = 0; id < terms.size(); ++id) {
      if (terms[id].isBareSum && !terms.isReplaced(id)) dropZeros(terms, id);
      simplifyTerm(labels, terms, id);
    }
    Spreader(terms, largestShared).run();
    hasJoined = false;
    for (const TermId id : terms.live()) {
      if (terms[id].isBareSum && terms.size() + terms.useCount() < largest) hasJoined |= joinChoices(terms, id);
    }
  }
}

}  // namespace opdiff
