#include "tests/core/diff/soundness/interpreter.h"

#include <algorithm>
#include <array>
#include <cstdint>
#include <numeric>
#include <set>
#include <stdexcept>

#include "tests/core/diff/soundness/random.h"

namespace opdiff::test::soundness {
namespace {

using Word = std::uint64_t;
// Row-major, and zero past the last element.
using Array = std::array<Word, 6>;
using Arrays = std::vector<Array>;
// The results, and then what was written.
using Outcome = Arrays;

constexpr std::size_t kMostTrips = 5;
constexpr std::uint32_t kInputCount = 4;

bool isLess(Word left, Word right) { return static_cast<std::int64_t>(left) < static_cast<std::int64_t>(right); }

bool holds(std::size_t direction, Word left, Word right) {
  if (left == right) return direction == kLessOrEqual || direction == kGreaterOrEqual;
  return isLess(left, right) == (direction == kLess || direction == kLessOrEqual);
}

class Machine {
 public:
  // Draws count from 1, so an `oddDraw` of 0 is none.
  Machine(const Program& program, std::size_t oddDraw)
      : program_(program), values_(program.types.size()), oddDraw_(oddDraw) {}

  Outcome run(const Arrays& arguments) {
    Outcome outcome = call(0, arguments);
    outcome.insert(outcome.end(), writes_.begin(), writes_.end());
    return outcome;
  }

  std::size_t draws() const { return draws_; }

 private:
  Arrays load(const Values& values) const {
    Arrays arrays;
    arrays.reserve(values.size());
    for (const Value value : values) arrays.push_back(values_[value]);
    return arrays;
  }

  void store(const Values& values, const Arrays& arrays) {
    for (std::size_t index = 0; index < values.size(); ++index) values_[values[index]] = arrays.at(index);
  }

  Arrays call(std::size_t index, const Arrays& arguments) {
    const Function& function = program_.functions[index];
    store(function.parameters, arguments);
    for (const Statement& statement : function.statements) {
      if (isPlain(statement)) {
        Array& result = values_[statement.results[0]];
        const std::size_t count = elementCount(program_.types[statement.results[0]]);
        for (std::size_t place = 0; place < count; ++place) result[place] = element(statement, place);
      } else {
        store(statement.results, execute(statement, load(statement.operands)));
      }
    }
    return load(function.results);
  }

  Word element(const Statement& statement, std::size_t place) const {
    const auto at = [&](std::size_t operand) { return values_[statement.operands[operand]][place]; };
    switch (statement.op) {
      case Op::kAdd: return at(0) + at(1);
      case Op::kMultiply: return at(0) * at(1);
      case Op::kMaximum: return isLess(at(0), at(1)) ? at(1) : at(0);
      case Op::kSubtract: return at(0) - at(1);
      case Op::kNegate: return -at(0);
      case Op::kCompare: return holds(statement.number, at(0), at(1)) ? 1 : 0;
      case Op::kSelect: return at(0) != 0 ? at(1) : at(2);
      case Op::kConstant: return statement.number;
      case Op::kReshape:
      case Op::kIdentity: return at(0);
      case Op::kTranspose:
      case Op::kBroadcast: return values_[statement.operands[0]][sourceOf(statement, place)];
      case Op::kSum:
        return std::accumulate(values_[statement.operands[0]].begin(), values_[statement.operands[0]].end(), at(1));
      case Op::kReadRow: return values_[statement.operands[0]][rowOf(statement)];
      case Op::kWriteRow: return place == rowOf(statement) ? values_[statement.operands[1]][0] : at(0);
      default: throw std::logic_error("not a plain statement");
    }
  }

  std::size_t rowOf(const Statement& statement) const {
    const auto rows = static_cast<std::int64_t>(elementCount(program_.types[statement.operands[0]]));
    return std::clamp<std::int64_t>(static_cast<std::int64_t>(values_[statement.operands.back()][0]), 0, rows - 1);
  }

  // Where a transpose or a broadcast finds the element for this place.
  std::size_t sourceOf(const Statement& statement, std::size_t place) const {
    if (program_.types[statement.operands[0]].dimensions.empty()) return 0;
    const std::vector<std::size_t>& dimensions = program_.types[statement.results[0]].dimensions;
    const std::size_t row = place / dimensions[1];
    const std::size_t column = place % dimensions[1];
    if (statement.op == Op::kTranspose) return column * dimensions[0] + row;
    return statement.number == 0 ? row : column;
  }

  Array draw(const ArrayType& type) {
    const Word start = ++draws_ == oddDraw_ ? 1009 : 3;
    Array array{};
    for (std::size_t place = 0; place < elementCount(type); ++place) array[place] = start + 2 * place;
    return array;
  }

  Arrays execute(const Statement& statement, Arrays operands) {
    switch (statement.op) {
      case Op::kBarrier: return operands;
      case Op::kDraw: return {draw(program_.types[statement.results[0]])};
      case Op::kRead: return {writes_.empty() ? Array{11} : writes_.back()};
      case Op::kWrite: writes_.push_back(operands[0]); return {};
      case Op::kLoop:
        for (std::size_t trip = 0; trip < kMostTrips && call(statement.callees[0], operands)[0][0] != 0; ++trip) {
          operands = call(statement.callees[1], operands);
        }
        return operands;
      case Op::kBranch: return call(statement.callees[operands.back()[0] != 0 ? 0 : 1], operands);
      default: return call(statement.callees.at(0), operands);
    }
  }

  const Program& program_;
  // One frame serves all calls, as there is no recursion.
  Arrays values_;
  Arrays writes_;
  std::size_t oddDraw_;
  std::size_t draws_ = 0;
};

// Narrow ranges make comparisons tie, and wide ones keep unlike expressions apart.
Arrays argumentsFor(const Program& program, std::uint32_t input) {
  Random random(input);
  const Word reach = input % 2 == 0 ? 1000 : 2;
  Arrays arguments;
  for (const Value parameter : program.functions.front().parameters) {
    Array& array = arguments.emplace_back();
    for (std::size_t place = 0; place < elementCount(program.types[parameter]); ++place) {
      array[place] = random.below(2 * reach + 1) - reach;
    }
  }
  return arguments;
}

std::set<Outcome> outcomesOf(const Program& program, std::uint32_t input) {
  const Arrays arguments = argumentsFor(program, input);
  Machine even(program, 0);
  std::set<Outcome> outcomes{even.run(arguments)};
  for (std::size_t draw = 1; draw <= even.draws(); ++draw) outcomes.insert(Machine(program, draw).run(arguments));
  return outcomes;
}

}  // namespace

bool behaveAlike(const Program& left, const Program& right) {
  for (std::uint32_t input = 0; input < kInputCount; ++input) {
    if (outcomesOf(left, input) != outcomesOf(right, input)) return false;
  }
  return true;
}

}  // namespace opdiff::test::soundness
