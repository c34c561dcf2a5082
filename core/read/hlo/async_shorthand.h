// Text may write an async-start whose computation holds one op as that op with a suffix, reduce-scatter-start, and
// leave the computation out. Protos and dumps spell it out, and so does this, so that all three agree.
#pragma once

#include <string_view>
#include <vector>

#include "core/read/hlo/assembler.h"

namespace opdiff::hlo {

// "reduce-scatter" for a reduce-scatter-start of this type. Empty if it is no start in shorthand.
std::string_view wrappedOpcode(std::string_view opcode, const Type& type);

// A quick test for whether continuingOpcode() may change it.
inline bool endsLikeShorthand(std::string_view opcode) {
  return opcode.ends_with("-done") || opcode.ends_with("-update");
}

// "async-done" or "async-update" if the opcode is shorthand for it, else the opcode.
std::string_view continuingOpcode(std::string_view opcode, std::string_view ofFirstOperand);

// Makes the computation of one start. The views that it is given must outlive it.
class AsyncShorthand {
 public:
  // `opcode` is what wrappedOpcode() gave for the start.
  AsyncShorthand(Assembler& assembler, NodeId start, std::string_view opcode);

  NodeId wrapped() const { return wrapped_; }

  // Whether the attribute may be the start's, and so is one for addAttribute(). Others are the wrapped op's.
  bool takes(std::string_view key) const;
  void addAttribute(std::string_view key, std::string_view text);

  GraphId finish() &&;

 private:
  Assembler& assembler_;
  NodeId start_;
  GraphId graph_ = kNone;
  NodeId wrapped_ = kNone;
  std::vector<Input> inputs_;
  // The last text of each key so far.
  TextMap<std::string_view> ofStart_;
  bool hasOwnFrontendAttributes_ = false;
};

}  // namespace opdiff::hlo
