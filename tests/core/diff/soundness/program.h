// A small tensor program that can be run, edited, and printed for each of the compilers.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

namespace opdiff::test::soundness {

// Defined once in a whole program, and used only in the function that defines it.
using Value = std::size_t;
using Values = std::vector<Value>;

struct ArrayType {
  // At most two, and at most six elements.
  std::vector<std::size_t> dimensions;
  bool isPredicate = false;
  // Printed as an integer, to number the rows of a vector.
  bool isIndex = false;

  bool operator==(const ArrayType&) const = default;
};

enum class Op : std::uint8_t {
  // Plain: pure, with one result and no callee.
  kAdd,
  kMultiply,
  kMaximum,
  kSubtract,
  kNegate,
  kCompare,  // `number` is a Direction
  kSelect,
  kConstant,  // the scalar `number`
  kReshape,
  kTranspose,
  kBroadcast,  // a vector runs along dimension `number`
  kSum,        // of a vector, and then of the initial value
  kReadRow,    // a vector of one element, from a vector and an index, which is clamped
  kWriteRow,   // from a vector, one of one element, and such an index
  kIdentity,   // `number` is an IdentitySpelling
  // The rest.
  kBarrier,
  kDraw,    // random numbers, others each time that it runs
  kRead,    // of the program's one scalar variable
  kWrite,   // to that variable; no result
  kLoop,    // calls the condition and the body
  kBranch,  // calls the true or the false side; the predicate is the last operand
  kCall,    // only its callee may have several callers
  kFusion,  // of plain nodes
};

// Bit 0 says "or equal", and bit 1 mirrors.
enum Direction : std::uint8_t { kLess, kLessOrEqual, kGreater, kGreaterOrEqual };
enum IdentitySpelling : std::uint8_t { kCopy, kConvert, kTupleElement };

struct Statement {
  Op op = Op::kConstant;
  Values operands;
  Values results;
  std::size_t number = 0;
  std::vector<std::size_t> callees;
};

struct Function {
  Values parameters;
  // In the order in which they run.
  std::vector<Statement> statements;
  Values results;
  bool isFused = false;
};

struct Program {
  // The first is the entry. There is no recursion.
  std::vector<Function> functions;
  // By value.
  std::vector<ArrayType> types;
  // Whether to print what an optimiser leaves: no unused tuple elements, and captures for pass-through slots.
  bool isTerse = false;

  Value newValue(ArrayType type);
};

// Those of a statement include its callees'.
struct Effects {
  bool draws = false;
  bool reads = false;
  bool writes = false;

  bool touchesVariable() const { return reads || writes; }
  bool any() const { return draws || touchesVariable(); }
};

inline bool isPlain(const Statement& statement) { return statement.op <= Op::kIdentity; }
Effects effectsOf(const Program& program, const Statement& statement);
Effects effectsOf(const Program& program, const Function& function);
std::size_t elementCount(const ArrayType& type);
// As an operand or as a result.
std::size_t useCount(const Function& function, Value value);
// Callees before their callers, so the entry is last.
std::vector<std::size_t> reachableFunctions(const Program& program);

}  // namespace opdiff::test::soundness
