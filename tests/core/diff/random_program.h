// Seeded random programs with repeated layers, shared constants, dead code and calls, for property tests.
#pragma once

#include <cstddef>
#include <cstdint>
#include <random>
#include <string>
#include <vector>

namespace opdiff::test {

class RandomProgram {
 public:
  explicit RandomProgram(std::uint32_t seed);

  // Changes one op, constant or operand, or inserts one node.
  void edit();

  // As HLO text. `naming` decides the names and `ordering` the order of the lines.
  std::string text(std::uint32_t naming, std::uint32_t ordering) const;

 private:
  struct Instruction {
    std::string op;
    std::vector<std::size_t> operands;
    // A parameter's number, a constant's value or a callee's index.
    std::size_t number = 0;
  };
  // The last instruction is the root.
  using Computation = std::vector<Instruction>;

  std::size_t below(std::size_t limit) { return random_() % limit; }
  Computation makeComputation(std::size_t parameters, std::size_t layers);
  Instruction makeInstruction(std::size_t reach);

  std::mt19937 random_;
  // The last is the entry.
  std::vector<Computation> computations_;
};

}  // namespace opdiff::test
