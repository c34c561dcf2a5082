// A file's operations as MLIR nests them: what both readers produce, and what lowering.h turns into graphs.
// It holds views into the file's bytes.
#pragma once

#include <absl/container/flat_hash_map.h>
#include <absl/container/flat_hash_set.h>
#include <absl/container/inlined_vector.h>
#include <absl/types/span.h>

#include <cstdint>
#include <deque>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/base/text_map.h"
#include "core/read/mlir/ops.h"
#include "core/read/mlir/pool.h"
#include "core/read/mlir/terms.h"

namespace opdiff::mlir {

// One link of a location. Aliases may make the links a cycle.
struct Location {
  std::string_view name;
  std::string_view file;
  std::uint64_t line = 0;
  std::uint64_t column = 0;
  // The names further in are those of functions.
  bool isCallSite = false;
  // Set by lowering: where it keeps what it made of this location.
  mutable std::uint32_t lowered = kNone;
  // Likewise, the stack that it is when nothing calls it.
  mutable FrameId stack = kNone;
  // A name's child, a call site's callee, an alias's target, or the first of those fused.
  const Location* inner = nullptr;
  // The last of those fused.
  const Location* last = nullptr;
  // A call site's.
  const Location* caller = nullptr;
};

struct Operation;

struct Value {
  // Null if the file does not give it.
  const IrType* type = nullptr;
  // "%5"; empty in bytecode.
  std::string_view name;
  // Set if it only stands for another: it was used before its definition, or is a cast that connects dialects.
  Value* sameAs = nullptr;
  const Location* location = nullptr;
  // Of an argument that text declares.
  std::uint32_t line = 0;
  // Set by lowering.
  GraphId graph = kNone;
  NodeId node = kNone;
  std::int32_t port = 0;
  // Null for an argument.
  const Operation* producer = nullptr;

  // Follows `sameAs`.
  const Value& definition() const;
  bool isControlToken() const {
    return type != nullptr && type->kind == IrType::Kind::kOpaque &&
           (type->text == "!tf_executor.control" || type->text == "!tf_type.control");
  }
};

struct Block {
  std::vector<Value*> arguments;
  std::vector<Operation*> operations;
};

using Region = std::vector<Block>;

struct Operation {
  explicit Operation(const OpName* opName) : name(opName) {}

  const OpName* name = nullptr;
  absl::InlinedVector<Value*, 2> operands;
  absl::InlinedVector<Value*, 1> results;
  // Properties too. From Program::share.
  std::span<const Field> attributes;
  std::vector<Region> regions;

  const Location* location = nullptr;
  std::uint32_t line = 0;

  const Attr* find(std::string_view key) const { return findField(attributes, key); }
  // Attr::contents, or empty if it lacks the attribute.
  std::string_view textOf(std::string_view key) const {
    const Attr* attr = find(key);
    return attr == nullptr ? std::string_view() : attr->contents;
  }
  // Of its first region; null if there is none.
  const Block* body() const { return regions.empty() || regions[0].empty() ? nullptr : regions[0].data(); }
};

// A whole file, or what lies between two separators of a split file or a pass log.
struct Section {
  // The pass that its header names.
  std::string_view title;
  Block block;
};

class Program {
 public:
  Terms terms;
  std::vector<Section> sections;
  std::vector<std::string> warnings;
  // Of the file, which no attribute or type stands for.
  std::vector<Lack> lostParts;
  // Of the few operations that have any: blocks of the enclosing region, by index.
  absl::flat_hash_map<const Operation*, std::vector<std::uint32_t>> successors;

  const OpName* opName(std::string_view full);
  // A lasting copy, the same one for every list with these keys and objects.
  std::span<const Field> share(std::span<const Field> fields);
  Operation* newOperation(const OpName* name) { return operations_.add(name); }
  Value* newValue(const Value& value = {}) { return values_.add(value); }
  Location* newLocation(const Location& location = {}) { return locations_.add(location); }
  std::size_t operationCount() const { return operations_.size(); }
  std::size_t valueCount() const { return values_.size(); }

 private:
  std::deque<std::vector<Field>> fieldLists_;
  absl::flat_hash_set<absl::Span<const Field>> sharedFields_;
  std::deque<OpName> names_;
  TextMap<const OpName*> opNames_;
  Pool<Operation> operations_;
  Pool<Value> values_;
  Pool<Location> locations_;
};

inline constexpr std::string_view kTooDeep = "the nesting is deeper than the limit of 1,000 levels";
inline constexpr std::string_view kTooManyNodes = "the file holds more than the limit of 10,000,000 nodes";

}  // namespace opdiff::mlir
