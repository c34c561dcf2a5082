// One node's sizes and attributes as a rule asks for them, and the work that the rule adds up.
//
// Whatever the file lacks or garbles reads as 0 and marks the work as unknown, so a rule need not check each step:
//
//   op.work.flops = product({2, op.elements(op.result()), op.at(op.sizes(op.operand(0)), axis)});
#pragma once

#include <absl/container/inlined_vector.h>

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <optional>
#include <span>
#include <string_view>

#include "core/graph/cost_rules.h"

namespace opdiff::work {

class ShapeInference;

using Integers = absl::InlinedVector<std::int64_t, 8>;

inline constexpr std::int64_t kPointerBytes = 8;

// These saturate. No number may be negative.
std::int64_t product(std::span<const std::int64_t> factors);
std::int64_t sum(std::initializer_list<std::int64_t> terms);
inline std::int64_t product(std::initializer_list<std::int64_t> factors) {
  return product(std::span(factors.begin(), factors.size()));
}

// Every integer in a text, whatever parts them. Nothing if one is too large.
std::optional<Integers> integersIn(std::string_view text);
// What follows `key`, up to one of the characters in `ends`. Nothing if the key is not there.
std::optional<std::string_view> textAfter(std::string_view text, std::string_view key, std::string_view ends);

class Tally {
 public:
  // Without `inferred`, it has only the file's shapes.
  Tally(const Module& module, NodeId node, const ShapeInference* inferred = nullptr);

  const Module& module() const { return module_; }
  NodeId id() const { return id_; }
  const Node& node() const { return module_.node(id_); }

  // Types are null where they are unknown.
  const Type* typeOf(ValueRef value) const;
  std::size_t operandCount() const { return operands_.size(); }
  const Type* operand(std::size_t slot) const;
  std::span<const Type* const> results() const { return results_; }
  const Type* result() const { return results_.empty() ? nullptr : results_.front(); }
  // The first array among its results, however they are packed.
  const Type* firstResult() const { return member(result(), 0); }
  // For an op that starts another, whose own result is a tuple of the other's operands, results and state.
  void unwrapResult();
  // The type itself if it is no tuple.
  static const Type* member(const Type* type, std::size_t index);

  // A bounded dimension counts at its bound.
  Integers sizes(const Type* type);
  // Of a tuple, those of its members.
  std::int64_t elements(const Type* type);
  // Of all the arrays in it.
  std::int64_t bytes(const Type* type);
  std::int64_t operandBytes();
  std::int64_t resultBytes();

  // Empty if it has no such attribute.
  std::string_view text(std::string_view key);
  // A garbled list reads as -1, which is neither an axis nor a size.
  Integers integers(std::string_view key);
  Integers parsed(std::string_view text);
  std::int64_t at(const Integers& list, std::int64_t index);
  // The product of the sizes along these axes.
  std::int64_t extent(const Integers& sizes, const Integers& axes);

  // It writes each result and reads each operand, once. Of a tuple it reads only the pointers, as XLA has it.
  void accessAll();
  // Returns 0.
  std::int64_t unknown();

  OpWork work;

 private:
  const Module& module_;
  const ShapeInference* inferred_;
  NodeId id_;
  std::span<const Edge> operands_;
  std::span<const Type* const> results_;
};

using Rule = void (*)(Tally& op);

}  // namespace opdiff::work
