#include "core/read/work/xla_ops.h"

#include <algorithm>
#include <array>
#include <bit>

#include "core/base/text_map.h"
#include "core/read/work/fusion_border.h"

namespace opdiff::work {
namespace {

std::int64_t lessOne(std::int64_t count) { return std::max<std::int64_t>(count - 1, 0); }
std::int64_t bitsOf(std::int64_t number) {
  return static_cast<std::int64_t>(std::bit_width(static_cast<std::uint64_t>(number)));
}

std::int64_t windowElements(Tally& op, const Integers& window) {
  return std::ranges::all_of(window, [](std::int64_t size) { return size > 0; }) ? product(window) : op.unknown();
}

// A window of 2n - 1 along one axis of size n, padded to keep that size, is a reduction and a broadcast. Gives n.
std::optional<std::int64_t> wholeAxisOf(Tally& op, const Integers& window, const Integers& padding) {
  const auto isLong = [](std::int64_t size) { return size != 1; };
  if (padding.size() != 2 * window.size() || std::ranges::count_if(window, isLong) != 1) return std::nullopt;
  if (op.results().size() != 1 || op.result()->isTuple) return std::nullopt;
  const auto axis = std::ranges::find_if(window, isLong) - window.begin();
  const std::int64_t margin = window[axis] / 2;
  Integers wanted(padding.size());
  wanted[2 * axis] = wanted[2 * axis + 1] = margin;
  const bool fits = window[axis] % 2 == 1 && padding == wanted && op.at(op.sizes(op.result()), axis) == margin + 1;
  return fits ? std::optional(margin + 1) : std::nullopt;
}

// It writes a pointer for each member.
void countTuple(Tally& op) { op.work.bytesAccessed = kPointerBytes * static_cast<std::int64_t>(op.operandCount()); }

void countUpdate(Tally& op) {
  const std::int64_t update = op.bytes(op.operand(1));
  op.work.bytesAccessed = sum({update, update, op.operandCount() > 2 ? op.bytes(op.operand(2)) : 0});
}

// Its operands are some arrays, the indices, and an update for each array.
void countScatter(Tally& op) {
  const std::size_t indices = op.operandCount() / 2;
  op.work.bytesAccessed = op.bytes(op.operand(indices));
  for (std::size_t slot = indices + 1; slot < op.operandCount(); ++slot)
    op.work.bytesAccessed = sum({op.work.bytesAccessed, product({3, op.bytes(op.operand(slot))})});
  op.work.applications[0] = op.elements(op.operand(indices + 1));
}

void countReduce(Tally& op) {
  op.accessAll();
  const std::int64_t folded = op.elements(op.operand(0)) - op.elements(op.firstResult());
  op.work.applications[0] = op.work.isUnknown ? 0 : std::max<std::int64_t>(folded, 0);
}

void countMap(Tally& op) {
  op.accessAll();
  op.work.applications[0] = op.elements(op.result());
}

void countSort(Tally& op) {
  op.accessAll();
  const std::int64_t count = op.elements(op.operand(0));
  op.work.flops = product({count, bitsOf(lessOne(count))});
}

void countFft(Tally& op) {
  op.accessAll();
  // A product of complex numbers is four multiply-adds.
  op.work.flops = product({8, op.elements(op.operand(0))});
  const Integers lengths = op.integers("fft_length");
  if (lengths.empty()) op.work.flops = op.unknown();
  for (const std::int64_t length : lengths)
    op.work.flops = length < 0 ? op.unknown() : product({op.work.flops, lessOne(bitsOf(length))});
}

std::int64_t matrixOrder(Tally& op) {
  const Integers sizes = op.sizes(op.operand(0));
  return op.at(sizes, std::ssize(sizes) - 1);
}

// These two touch only a triangle of their matrix.
void countCholesky(Tally& op) {
  op.work.bytesAccessed = op.bytes(op.operand(0));
  op.work.flops = product({matrixOrder(op), op.elements(op.operand(0))}) / 3;
}

void countTriangularSolve(Tally& op) {
  op.work.bytesAccessed = sum({op.bytes(op.operand(0)) / 2, op.bytes(op.operand(1)), op.bytes(op.result())});
  op.work.flops = product({2, matrixOrder(op), op.elements(op.operand(1))});
}

std::int64_t resultElements(Tally& op) {
  std::int64_t total = 0;
  for (const Type* type : op.results()) total = sum({total, op.elements(type)});
  return total;
}

void countRandom(Tally& op) {
  op.accessAll();
  op.work.transcendentals = resultElements(op);
}

void countInfeed(Tally& op) { op.work.bytesAccessed = op.resultBytes(); }
void countOutfeed(Tally& op) { op.work.bytesAccessed = op.operandBytes(); }

void countTransfer(Tally& op) {
  op.accessAll();
  if (op.text("is_host_transfer") == "true") return;
  if (op.node().law == Law::kSends) {
    op.work.collectiveBytes = op.operandBytes();
  } else {
    // HLO's result is a tuple of the data and the transfer's state.
    op.work.collectiveBytes = op.results().size() == 1 ? op.bytes(op.firstResult()) : op.resultBytes();
  }
}

// Its other operands are the buffer that it fills, and offsets.
void countRaggedAllToAll(Tally& op) {
  op.accessAll();
  op.work.collectiveBytes = std::max(op.bytes(op.operand(0)), op.resultBytes());
}

void countFusion(Tally& op) {
  countCall(op);
  countFusionBorder(op);
}

constexpr OpHabits kElementwise{.isElementwise = true};
constexpr OpHabits kInPlace{.updatesInPlace = true};
constexpr OpHabits kPassesOperand{.passesOperand = true};

constexpr auto kXlaRules = std::to_array<NameRow<OpRule>>({
    {"abs add and bitcast-convert ceil clamp compare complex convert count-leading-zeros divide floor imag is-finite "
     "maximum minimum mulhi multiply negate not or popcnt real reduce-precision remainder round-nearest-afz "
     "round-nearest-even select shift-left shift-right-arithmetic shift-right-logical sign stochastic-convert subtract "
     "xor",
     {countEach<1>, kElementwise}},
    {"acos acosh asin asinh atan2 atanh cbrt cosh cosine erf exponential exponential-minus-one log log-plus-one "
     "logistic power rsqrt sine sinh sqrt tan tanh",
     {countEach<0, 1>, kElementwise}},
    {"after-all bitcast conditional constant get-tuple-element parameter while", {countNothing}},
    {"add-dependency domain", {countNothing, kPassesOperand}},
    {"set-dimension-size", {countMove, kPassesOperand}},
    {"broadcast concatenate copy dynamic-reshape get-dimension-size iota opt-barrier pad partition-id replica-id "
     "reshape reverse rng-get-and-update-state transpose",
     {countMove}},
    // XLA has no figure for these.
    {"batch-norm-grad batch-norm-inference batch-norm-training topk", {countUnknownArithmetic}},
    {"call", {countCall}},
    {"fusion", {countFusion}},
    {"tuple", {countTuple}},
    {"dynamic-slice gather slice", {countSlice}},
    {"dynamic-update-slice", {countUpdate, kInPlace}},
    {"scatter", {countScatter, kInPlace}},
    {"reduce", {countReduce}},
    {"map", {countMap, kElementwise}},
    {"sort", {countSort}},
    {"fft", {countFft}},
    {"cholesky", {countCholesky}},
    {"triangular-solve", {countTriangularSolve}},
    {"rng rng-bit-generator", {countRandom}},
    {"infeed", {countInfeed}},
    {"outfeed", {countOutfeed}},
    {"all-gather all-to-all collective-broadcast collective-permute reduce-scatter", {countCollective}},
    {"all-reduce cross-replica-sum", {countAllReduce}},
    {"ragged-all-to-all", {countRaggedAllToAll}},
    {"recv send", {countTransfer}},
});

}  // namespace

OpWork workBy(const OpRule* rule, const Module& module, NodeId node) {
  if (rule == nullptr) return {.isUnknown = true};
  Tally op(module, node);
  rule->count(op);
  return op.work;
}

const OpRule* findXlaRule(std::string_view opcode) { return findByName<kXlaRules>(opcode); }

void countNothing(Tally& /*op*/) {}

void countMove(Tally& op) { op.accessAll(); }

void countUnknownArithmetic(Tally& op) {
  op.accessAll();
  op.unknown();
}

void countPerElement(Tally& op, std::int64_t flops, std::int64_t transcendentals) {
  op.accessAll();
  const std::int64_t count = op.elements(op.result());
  op.work.flops = product({count, flops});
  op.work.transcendentals = product({count, transcendentals});
}

void countCall(Tally& op) {
  const std::span<const Callee> callees = op.module().callees(op.id());
  if (callees.empty()) {
    op.unknown();
  } else if (callees.front().binding == Binding::kOpaque) {
    op.work.applications[0] = 1;
    op.work.appliesProgram = true;
  }
}

void countSlice(Tally& op) {
  const std::int64_t taken = op.bytes(op.result());
  op.work.bytesAccessed = sum({taken, taken, op.operandCount() > 1 ? op.bytes(op.operand(1)) : 0});
}

void countCollective(Tally& op) {
  op.accessAll();
  op.work.collectiveBytes = std::max(op.operandBytes(), op.resultBytes());
}

// As if between two devices.
void countAllReduce(Tally& op) {
  countCollective(op);
  op.work.flops = resultElements(op);
}

std::int64_t dotFlops(Tally& op, const Integers& contracted) {
  const Integers sizes = op.sizes(op.operand(0));
  return product(sizes) == 0 ? 0 : product({2, op.elements(op.firstResult()), op.extent(sizes, contracted)});
}

std::int64_t raggedDotFlops(Tally& op, const Integers& bound) {
  const Integers sizes = op.sizes(op.operand(1));
  const std::int64_t columns = product(sizes) / std::max<std::int64_t>(op.extent(sizes, bound), 1);
  return op.work.isUnknown ? 0 : product({2, op.elements(op.operand(0)), columns});
}

void countReduceWindow(Tally& op, const Integers& window, const Integers& padding) {
  op.accessAll();
  const std::int64_t outputs = op.elements(op.firstResult());
  const std::int64_t size = windowElements(op, window);
  const std::optional<std::int64_t> whole = size == 0 ? std::nullopt : wholeAxisOf(op, window, padding);
  op.work.applications[0] = whole ? sum({outputs / *whole, *whole - 1}) : product({outputs, lessOne(size)});
}

void countSelectAndScatter(Tally& op, const Integers& window) {
  op.accessAll();
  const std::int64_t sources = op.elements(op.operand(1));
  op.work.applications = {product({sources, lessOne(windowElements(op, window))}), sources};
}

}  // namespace opdiff::work
