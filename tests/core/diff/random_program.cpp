#include "tests/core/diff/random_program.h"

#include <algorithm>
#include <array>
#include <numeric>

namespace opdiff::test {
namespace {

constexpr std::array kUnaryOps{"sine", "tanh", "negate"};
constexpr std::array kBinaryOps{"add", "multiply", "subtract"};
constexpr std::size_t kLayerSize = 8;

// Unlike std::shuffle, this gives the same order with every standard library.
std::vector<std::size_t> permutation(std::size_t size, std::uint32_t seed) {
  std::vector<std::size_t> order(size);
  std::iota(order.begin(), order.end(), 0);
  std::mt19937 random(seed);
  for (std::size_t i = size; i > 1; --i) std::swap(order[i - 1], order[random() % i]);
  return order;
}

}  // namespace

RandomProgram::RandomProgram(std::uint32_t seed) : random_(seed) {
  for (int i = 0; i < 2; ++i) computations_.push_back(makeComputation(1, 1));
  computations_.push_back(makeComputation(3, 4 + below(12)));
}

// Its operands are distances back, of at most `reach`; a distance of 0 stands for the shared constant.
RandomProgram::Instruction RandomProgram::makeInstruction(std::size_t reach) {
  const std::size_t kind = below(8);
  if (kind == 0 && !computations_.empty()) return {"call", {1 + below(reach)}, below(computations_.size())};
  if (kind < 4) return {kUnaryOps[below(kUnaryOps.size())], {1 + below(reach)}};
  return {kBinaryOps[below(kBinaryOps.size())], {1, below(reach + 1)}};
}

RandomProgram::Computation RandomProgram::makeComputation(std::size_t parameters, std::size_t layers) {
  Computation computation{{"constant", {}, 1}};
  for (std::size_t i = 0; i < parameters; ++i) computation.push_back({"parameter", {}, i});
  Computation layer;
  for (std::size_t i = 0; i < kLayerSize; ++i) layer.push_back(makeInstruction(parameters + 1));
  for (std::size_t i = 0; i < layers * kLayerSize; ++i) {
    Instruction next = below(20) == 0 ? makeInstruction(parameters + 1) : layer[i % kLayerSize];
    for (std::size_t& operand : next.operands) operand = operand == 0 ? 0 : computation.size() - operand;
    computation.push_back(next);
  }
  return computation;
}

void RandomProgram::edit() {
  Computation& computation = computations_[below(4) == 0 ? 0 : computations_.size() - 1];
  const std::size_t at = computation.size() - 1 - below(computation.size() - 4);
  Instruction& target = computation[at];
  const std::size_t kind = below(4);
  if (kind == 0) {
    ++computation.front().number;
  } else if (kind == 1 && target.op != "call") {
    target.op = target.operands.size() == 1 ? "cosine" : "divide";
  } else if (kind == 2 && target.operands.back() != 0) {
    target.operands.back() = 0;
  } else {
    const std::size_t source = target.operands.front();
    for (Instruction& instruction : computation) {
      for (std::size_t& operand : instruction.operands) operand += operand >= at;
    }
    target.operands.front() = at;
    computation.insert(computation.begin() + static_cast<std::ptrdiff_t>(at), {"abs", {source}});
  }
}

std::string RandomProgram::text(std::uint32_t naming, std::uint32_t ordering) const {
  const auto graphName = [&](std::size_t index) { return "f" + std::to_string(naming + index); };
  std::string text = "HloModule random\n";
  std::size_t firstName = 0;
  for (std::size_t index = 0; index < computations_.size(); ++index) {
    const Computation& computation = computations_[index];
    const std::vector<std::size_t> numbers = permutation(computation.size(), naming);
    const auto name = [&](std::size_t at) { return "n" + std::to_string(firstName + numbers[at]); };

    // Operands must come first, so the order is by depth, and shuffled within one depth.
    std::vector<std::size_t> depths;
    for (const Instruction& instruction : computation) {
      std::size_t depth = 0;
      for (const std::size_t operand : instruction.operands) depth = std::max(depth, depths[operand] + 1);
      depths.push_back(depth);
    }
    std::vector<std::size_t> order = permutation(computation.size(), ordering);
    std::ranges::stable_sort(order, {}, [&](std::size_t at) { return depths[at]; });

    text += (index + 1 == computations_.size() ? "ENTRY " : "") + graphName(index) + " {\n";
    for (const std::size_t at : order) {
      const auto& [op, operands, number] = computation[at];
      std::string arguments = operands.empty() ? std::to_string(number) : name(operands.front());
      if (operands.size() == 2) arguments += ", " + name(operands.back());
      text.append(at + 1 == computation.size() ? "ROOT " : "").append(name(at)).append(" = f32[] ").append(op);
      text.append("(").append(arguments).append(op == "call" ? "), to_apply=" + graphName(number) : ")").append("\n");
    }
    text += "}\n";
    firstName += computation.size();
  }
  return text;
}

}  // namespace opdiff::test
