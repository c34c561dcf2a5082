#include "tests/core/diff/soundness/gradients.h"

#include <array>
#include <utility>

namespace opdiff::test::soundness {
namespace {

enum class Slip : std::uint8_t {
  kNothing,
  kEndsEarly,
  kEndsLate,
  kStartsLate,
  kSkipsRows,
  kWritesOneRow,
  kWritesOneStackBackwards,
  kReadsSelectorBackwards,
  kReadsFactorBackwards,
  kReadsOtherSlot,
  kStacksNextCarry,
  kForgetsEarlierRows,
  kSumsFromOne,
  kSumsTwoRows,
  kPadsWithOne,
};
constexpr auto kSlipCount = static_cast<std::size_t>(Slip::kPadsWithOne);

struct Recipe {
  std::size_t rows = 3;
  bool isReversed = false;
  // The rest, but for the slip, leave the results as they are.
  bool swapsSlots = false;
  bool stacksProduct = false;
  bool addsInBranch = false;
  bool sumsOneRow = false;
  Slip slip = Slip::kNothing;
};

// Writes one function.
class Writer {
 public:
  Writer(Program& program, const Values& like) : program_(program) {
    for (const Value value : like) function_.parameters.push_back(program.newValue(typeOf(value)));
  }

  Value operator[](std::size_t slot) const { return function_.parameters[slot]; }
  const Values& parameters() const { return function_.parameters; }
  ArrayType typeOf(Value value) const { return program_.types[value]; }

  Value emit(Op op, const Values& operands, const ArrayType& type, std::size_t number = 0) {
    function_.statements.push_back({op, operands, {program_.newValue(type)}, number});
    return function_.statements.back().results[0];
  }
  Value apply(Op op, Value left, Value right) { return emit(op, {left, right}, typeOf(left)); }
  Value number(std::size_t value) { return emit(Op::kConstant, {}, {}, value); }
  Value index(std::size_t value) { return emit(Op::kConstant, {}, {.isIndex = true}, value); }
  Value less(Value left, Value right) { return emit(Op::kCompare, {left, right}, {.isPredicate = true}, kLess); }
  Value shaped(Op op, const Values& operands, std::vector<std::size_t> dimensions) {
    return emit(op, operands, {std::move(dimensions), typeOf(operands[0]).isPredicate});
  }
  Value read(Value stack, Value row) { return shaped(Op::kReshape, {shaped(Op::kReadRow, {stack, row}, {1})}, {}); }
  Value write(Value stack, Value value, Value row) {
    return emit(Op::kWriteRow, {stack, shaped(Op::kReshape, {value}, {1}), row}, typeOf(stack));
  }
  Values run(Op op, const Values& operands, const std::vector<std::size_t>& callees) {
    Statement statement{.op = op, .operands = operands, .callees = callees};
    for (const Value like : program_.functions[callees[1]].results)
      statement.results.push_back(program_.newValue(typeOf(like)));
    function_.statements.push_back(statement);
    return statement.results;
  }

  Function returning(Values results) {
    function_.results = std::move(results);
    return function_;
  }
  std::size_t finish(Values results) {
    program_.functions.push_back(returning(std::move(results)));
    return program_.functions.size() - 1;
  }

 private:
  Program& program_;
  Function function_;
};

class GradientWriter {
 public:
  explicit GradientWriter(const Recipe& recipe) : recipe_(recipe) {}

  Program write() && {
    program_.functions.emplace_back();
    const Value scalar = program_.newValue({});
    Writer main(program_, {scalar, scalar, scalar});
    // Not zeros, so that it shows if a row is never written.
    const Value blank = main.shaped(Op::kBroadcast, {main[0]}, {recipe_.rows});
    const Value flags = main.shaped(Op::kBroadcast, {main.less(main[0], main[1])}, {recipe_.rows});
    Values slots{main.index(has(Slip::kStartsLate)), main[0], main[1], main[2], flags, blank, blank, blank};
    const std::size_t turns = recipe_.rows + has(Slip::kEndsLate) - has(Slip::kEndsEarly);
    slots = main.run(Op::kLoop, slots, {condition(slots, turns), forward(slots)});
    const Value value = slots[kCarry];
    slots[kCounter] = main.index(0);
    slots = main.run(Op::kLoop, slots, {condition(slots, recipe_.rows), backward(slots)});
    program_.functions.front() = main.returning({value, slots[kCarry]});
    return std::move(program_);
  }

 private:
  enum Slot : std::uint8_t { kCounter, kCarry, kBias, kWeight, kSelectors, kFirsts, kSeconds, kFactors };

  bool has(Slip slip) const { return recipe_.slip == slip; }

  Value rowOf(Writer& body, bool isBackwards) const {
    if (!isBackwards) return body[kCounter];
    return body.apply(Op::kSubtract, body.apply(Op::kSubtract, body.index(recipe_.rows), body[kCounter]),
                      body.index(1));
  }

  std::size_t condition(const Values& slots, std::size_t turns) {
    Writer test(program_, slots);
    return test.finish({test.less(test[kCounter], test.index(turns))});
  }

  std::size_t forwardArm(const Values& operands, Op op, bool swaps) {
    Writer arm(program_, operands);
    const Value first = arm.apply(op, arm[0], arm[1]);
    const Value second = arm.apply(Op::kSubtract, arm.apply(Op::kMultiply, first, first), arm[0]);
    return arm.finish(swaps ? Values{second, first} : Values{first, second});
  }

  std::size_t forward(const Values& slots) {
    Writer body(program_, slots);
    const Values operands{body[kCarry], body[kBias]};
    const Value selector = body.less(body[kCarry], body[kBias]);
    const Values residuals =
        body.run(Op::kBranch, {body[kCarry], body[kBias], selector},
                 {forwardArm(operands, Op::kAdd, recipe_.swapsSlots), forwardArm(operands, Op::kMultiply, false)});
    Values next = body.parameters();
    next[kCounter] = body.apply(Op::kAdd, body[kCounter], body.index(1 + has(Slip::kSkipsRows)));
    next[kCarry] =
        body.apply(Op::kSubtract, body.apply(Op::kMultiply, body[kWeight], body.emit(Op::kNegate, {body[kCarry]}, {})),
                   body[kBias]);
    Value factor = has(Slip::kStacksNextCarry) ? next[kCarry] : body[kCarry];
    if (recipe_.stacksProduct) factor = body.apply(Op::kMultiply, factor, body[kWeight]);
    const Value row = has(Slip::kWritesOneRow) ? body.index(0) : rowOf(body, recipe_.isReversed);
    next[kSelectors] = body.write(body[kSelectors], selector, row);
    next[kFirsts] = body.write(body[kFirsts], residuals[0],
                               has(Slip::kWritesOneStackBackwards) ? rowOf(body, !recipe_.isReversed) : row);
    next[kSeconds] = body.write(body[kSeconds], residuals[1], row);
    next[kFactors] = body.write(body[has(Slip::kForgetsEarlierRows) ? kFirsts : kFactors], factor, row);
    return body.finish(next);
  }

  // Each arm adds to the gradient in a slot of its own, or both in one.
  std::size_t backwardArm(const Values& operands, bool isFirst) {
    Writer arm(program_, operands);
    const bool swaps = isFirst && recipe_.swapsSlots != has(Slip::kReadsOtherSlot);
    const Value part =
        arm.apply(Op::kSubtract, arm.apply(Op::kMultiply, arm[swaps ? 1 : 0], arm[2]), arm[swaps ? 0 : 1]);
    if (recipe_.addsInBranch) return arm.finish({part, arm.number(0)});
    const Value padding = arm.number(has(Slip::kPadsWithOne));
    return arm.finish(isFirst ? Values{part, padding} : Values{padding, part});
  }

  std::size_t backward(const Values& slots) {
    Writer body(program_, slots);
    const Value row = rowOf(body, !recipe_.isReversed);
    const auto rowUnless = [&](Slip slip) { return has(slip) ? rowOf(body, recipe_.isReversed) : row; };
    const Values operands{body.read(body[kFirsts], row), body.read(body[kSeconds], row), body[kCarry]};
    const Value selector = body.read(body[kSelectors], rowUnless(Slip::kReadsSelectorBackwards));
    const Values parts = body.run(Op::kBranch, {operands[0], operands[1], operands[2], selector},
                                  {backwardArm(operands, true), backwardArm(operands, false)});
    Value gradient = recipe_.addsInBranch ? parts[0] : body.apply(Op::kAdd, parts[0], parts[1]);
    gradient = body.apply(Op::kMultiply, gradient, body.read(body[kFactors], rowUnless(Slip::kReadsFactorBackwards)));
    if (!recipe_.stacksProduct) gradient = body.apply(Op::kMultiply, gradient, body[kWeight]);
    if (recipe_.sumsOneRow) {
      const Value vector = body.shaped(Op::kBroadcast, {gradient}, {has(Slip::kSumsTwoRows) ? 2U : 1U});
      gradient = body.emit(Op::kSum, {vector, body.number(has(Slip::kSumsFromOne))}, {});
    }
    Values next = body.parameters();
    next[kCounter] = body.apply(Op::kAdd, body[kCounter], body.index(1));
    next[kCarry] = gradient;
    return body.finish(next);
  }

  Recipe recipe_;
  Program program_;
};

Sample gradientsWith(std::uint32_t seed, Slip slip) {
  Random random(seed);
  std::array<Recipe, 2> recipes;
  recipes.fill({.rows = 2 + random.below(3), .isReversed = random.oneIn(2), .slip = slip});
  if (random.oneIn(2)) recipes[0].slip = Slip::kNothing;
  for (Recipe& recipe : recipes) {
    for (bool* choice : {&recipe.swapsSlots, &recipe.stacksProduct, &recipe.addsInBranch, &recipe.sumsOneRow})
      *choice = random.oneIn(2);
  }
  Sample sample{GradientWriter(recipes[0]).write(),
                GradientWriter(recipes[1]).write(),
                {"a gradient with slip " + std::to_string(static_cast<int>(slip))}};
  sample.before.isTerse = sample.after.isTerse = random.oneIn(2);
  return sample;
}

}  // namespace

Sample refactoredGradient(std::uint32_t seed) { return gradientsWith(seed, Slip::kNothing); }

Sample brokenGradient(std::uint32_t seed) { return gradientsWith(seed, static_cast<Slip>(1 + seed % kSlipCount)); }

}  // namespace opdiff::test::soundness
