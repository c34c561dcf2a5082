// One written op on its way into a draft. A rule takes the attributes that it knows, and add() withholds the others.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "core/translate/draft.h"
#include "core/translate/shardings.h"
#include "core/translate/target.h"

namespace opdiff::translate {

// What all ops of a module share.
struct Context {
  const Module& module;
  const Target& target;
  Draft& draft;
  Meshes meshes;

  // The text that the other side has for this MLIR attribute, or else its canonical text.
  std::string spelt(std::string_view canonical) const;
  // Takes the shardings and the frontend attributes of an op with this many results, or of an argument.
  void takeAnnotations(Fields& fields, std::size_t resultCount, Annotations& annotations) const;
  // Takes all that is left. Metadata is dropped, interface names are kept, and any other is withheld.
  void takeRest(Fields& fields, std::string_view owner, std::vector<Attribute>& verbatim) const;
};

struct OpTranslation {
  const Context& context;
  NodeId node = kNone;
  Fields fields;
  // The instruction that does the op's work. It starts with the op's operands, callees and type, which is a tuple
  // unless the op has one result.
  Instruction made;

  Draft& draft() const { return context.draft; }
  const Type& operandType(std::size_t index) const { return *draft()[made.operands[index]].type; }
  void set(std::string key, std::string text) { made.attributes.emplace_back(std::move(key), std::move(text)); }
  // Adds `made`. Call it once.
  Value add();
  // Adds another instruction that the op needs.
  Value addHelper(Instruction instruction) const;
  // Leaves out the operands from this index on. As in XLA, those that are constants stay in the computation.
  void dropOperands(std::size_t first);
  // Takes a member out of a tuple, as XLA does for each result of an op.
  Value addResult(Value tuple, std::size_t index) const;
};

}  // namespace opdiff::translate
