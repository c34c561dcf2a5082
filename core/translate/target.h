// What the HLO on the other side settles, where versions of XLA export one program in several ways. No choice here
// alters what the translation means.
#pragma once

#include <absl/container/flat_hash_map.h>
#include <absl/container/flat_hash_set.h>

#include <optional>
#include <string>
#include <string_view>

#include "core/graph/module.h"

namespace opdiff::translate {

class Target {
 public:
  explicit Target(const Module& hlo);

  bool uses(std::string_view opcode) const { return opcodes_.contains(std::string(opcode)); }
  // Whether nothing calls one of its computations that is named after this function.
  bool hasUncalled(std::string_view function) const;
  // Whether its entry returns a tuple of one value.
  bool wrapsResult() const { return wrapsResult_; }
  // HLO keeps some MLIR attributes as the text that MLIR printed. This is the text in it that reads as `canonical`.
  std::optional<std::string> spellingOf(std::string_view canonical) const;

 private:
  void addSpelling(const Attribute& attribute, absl::flat_hash_set<Symbol>& seen);

  absl::flat_hash_set<std::string> opcodes_;
  // Their stems.
  absl::flat_hash_set<std::string> uncalled_;
  absl::flat_hash_map<std::string, std::string> spellings_;
  bool wrapsResult_ = false;
};

}  // namespace opdiff::translate
