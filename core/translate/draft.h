// A program between the two forms. Its instructions have HLO's opcodes and attributes, but as in MLIR a block uses the
// values around it, and takes and gives any number of values. exporter.h makes computations of the blocks.
#pragma once

#include <cstdint>
#include <deque>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/graph/dimensions.h"
#include "core/graph/module_builder.h"
#include "core/read/hlo/module_settings.h"
#include "core/translate/fields.h"

namespace opdiff::translate {

// The index of an instruction. That of an operand is lower than its user's.
using Value = std::uint32_t;
using BlockId = std::uint32_t;

// What an op may have besides the attributes of its kind.
struct Annotations {
  // One for each result, as HLO writes it.
  std::vector<std::string> shardings;
  TextFields frontend;
  // These go into the module as they are: interface names, and what is withheld.
  std::vector<Attribute> verbatim;

  bool empty() const { return shardings.empty() && frontend.empty() && verbatim.empty(); }
};

struct Instruction {
  std::string op;
  const Type* type = nullptr;
  std::vector<Value> operands;
  // As XLA prints them.
  TextFields attributes;
  Annotations annotations;
  // In the order of hlo::calleeRole's places.
  std::vector<BlockId> callees;
  // A constant's, in row-major order; only one if all are alike. Null if they are withheld or too many to fold.
  std::shared_ptr<const std::string> elements;
  // A constant's value, if `elements` is null.
  Attribute literal;
  // The written constant that a folded one only repeats, or kNone.
  NodeId repeated = kNone;
  // Draft::add sets these three.
  NodeId written = kNone;
  BlockId block = kNone;
  bool isUsed = false;
  // It stays though nothing uses it.
  bool isKept = false;
  // It takes one result out of the tuple of an op that has several, and stays as long as that op does.
  bool isResult = false;

  std::string_view attribute(std::string_view key) const;
  Numbers numbers(std::string_view key) const { return numbersIn(attribute(key)); }
};

struct Block {
  GraphId written = kNone;
  std::vector<Value> arguments;
  // The arguments too.
  std::vector<Value> instructions;
  std::vector<Value> results;
  // One for each result, or none.
  std::vector<std::string> resultShardings;
  // The written node that returns the results.
  NodeId terminator = kNone;
  // Those of the graph, like Annotations::verbatim.
  std::vector<Attribute> verbatim;
  // For an entry.
  std::optional<hlo::ModuleHeader> header;
  // It returns a tuple even if it has one result.
  bool returnsTuple = false;
  // It holds an instruction that is kept, so its owner is kept too.
  bool isKept = false;
};

class Draft {
 public:
  // Where instructions are being added, and for which written node.
  struct Place {
    BlockId block = kNone;
    NodeId written = kNone;
  };

  explicit Draft(ModuleBuilder& builder) : builder_(builder) {}

  ModuleBuilder& builder() const { return builder_; }
  // References stay valid.
  const Instruction& operator[](Value value) const { return instructions_[value]; }
  std::size_t size() const { return instructions_.size(); }
  Block& block(BlockId id) { return blocks_[id]; }
  const Block& block(BlockId id) const { return blocks_[id]; }
  std::size_t blockCount() const { return blocks_.size(); }

  BlockId addBlock(GraphId written);
  // As it is; simplify.h folds it first.
  Value add(Instruction instruction);
  const Type* arrayType(std::string_view element, const Numbers& dimensions) const;
  const Type* tupleTypeOf(const std::vector<Value>& values) const;

  // `attribute`, as it stands in a module that cannot translate it. `owner` is an op's name, or "a function".
  Attribute untranslated(Attribute attribute, std::string_view owner) const;
  // Whether this many more elements may be computed. It bounds the work of folding.
  bool mayCompute(std::int64_t count);

  Place place;
  // By written node: its first result, or kNone.
  std::vector<Value> valuesOfNodes;

 private:
  ModuleBuilder& builder_;
  std::deque<Instruction> instructions_;
  std::deque<Block> blocks_;
  std::int64_t computed_ = 0;
};

}  // namespace opdiff::translate
