// Arrays that a loop fills with a row in each turn, as a scan does with its outputs and its residuals.
//
// A row of one is the value that the loop wrote there. Where that was `a * b`, the row is the product of `a` and `b` as
// they were in that turn, and so on down to the carried values. It then makes no difference which values were stacked,
// or in what slots. This is how Tate et al. distribute `eval` over an op.
#pragma once

#include <absl/container/flat_hash_map.h>

#include <cstdint>
#include <optional>
#include <tuple>
#include <vector>

#include "core/diff/form/labels.h"
#include "core/diff/form/terms.h"

namespace opdiff {

class Stacks {
 public:
  Stacks(const Module& module, const TermLabels& labels, TermGraph& terms)
      : module_(module), labels_(labels), terms_(terms) {}

  // Whether the term is the exit of a stack: a counted loop, which has just been closed, writes each of its rows once.
  bool note(TermId exit);
  // What a dynamic slice gives, if it takes one row of a stack that was noted. Adds the terms for that, within
  // the bounds.
  std::optional<TermValue> read(NodeId slice, TermValue array, TermValue row);

 private:
  using TurnId = std::uint32_t;

  // `slope` times a loop's counter, plus `offset`.
  struct Line {
    std::int64_t slope = 0;
    std::int64_t offset = 0;

    bool operator==(const Line&) const = default;
  };
  // How a loop goes through the rows.
  struct Sweep {
    // The loop's frame, which comes before all terms that depend on the loop.
    TermId loop = kNone;
    TermId counter = kNone;
    std::int64_t rows = 0;
    Line row;
  };
  struct Stack {
    Sweep sweep;
    TermValue written;
  };
  // The turn that wrote `row`, clamped to the rows that there are.
  struct Turn {
    Sweep sweep;
    TermValue row;
    // Of the loop around, if the stack was itself read from a stack.
    TurnId outer = kNone;
  };
  struct Visit {
    TermId term = kNone;
    TurnId turn = kNone;
  };

  // Recognising stacks
  Law lawOf(TermId id) const;
  // The array's number of rows, if `row` is the type of one.
  std::optional<std::int64_t> rowCount(const Type* array, const Type* row) const;
  std::optional<Line> lineOf(TermValue value, TermId counter, int depth = 0) const;
  // kNone unless the loop counts from 0 up to `turns`.
  TermId counterOf(TermId loop, std::int64_t turns) const;

  // Reading them
  TurnId turnOf(const Turn& turn);
  // The term with the innermost of these turns that it may depend on, if any.
  Visit visitOf(TermId id, TurnId turn) const;
  // Nothing if the term is still to be visited.
  std::optional<TermValue> known(TermValue value, TurnId turn) const;
  // Whether it is a function of its uses, whatever the turn.
  bool distributes(Visit visit) const;
  // Whether its second use picks the very row that the turn writes, out of as many.
  bool picksOwnRow(Visit visit) const;
  TermValue valueAt(TermValue value, TurnId turn);
  TermId copyAt(Visit visit);
  TermId addAtTurn(Visit visit);

  const Module& module_;
  const TermLabels& labels_;
  TermGraph& terms_;
  // By exit.
  absl::flat_hash_map<TermId, Stack> stacks_;
  // A kAtTurn term's number is its place here.
  std::vector<Turn> turns_;
  absl::flat_hash_map<std::tuple<TermId, std::int64_t, TermId, std::int32_t, TurnId>, TurnId> turnIds_;
  absl::flat_hash_map<std::pair<TermId, TurnId>, TermId> visited_;
  std::size_t steps_ = 0;
};

}  // namespace opdiff
