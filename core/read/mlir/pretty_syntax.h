// How the pretty forms of known ops spell their attributes.
#pragma once

#include <cstdint>
#include <string_view>

#include "core/read/mlir/ops.h"

namespace opdiff::mlir {

enum class Spelling : std::uint8_t {
  kAttribute,    // as anywhere else
  kConstant,     // with a type, which is also the result's
  kString,       // a symbol or a string, meaning a string
  kBracketed,    // [3] or <"name">, meaning what is inside
  kVerbatim,     // a bracketed group in the dialect's syntax
  kPair,         // [0] x [1], for lhs_KEY and rhs_KEY
  kRanges,       // [1:3, 4:8:2]
  kFloatFormat,  // e8m10
  kConvolution,  // [b, 0, f]x[0, i, o]->[b, 0, f]
  kWindow,       // {stride = [1], pad = [[0, 0]]}
  kKeyword,      // nothing follows, and the keyword is the value
  kSegment,      // nothing follows, and the second group of operands starts
  kRecord,       // <key = value, ...>
};

struct Clause {
  std::string_view key;
  Spelling spelling = Spelling::kAttribute;
};

// What follows `keyword` in the op's pretty form. Null if the keyword is the attribute's own name, or means nothing.
const Clause* findClause(const OpName& op, std::string_view keyword);

// The attribute that is the op's `index`th without a keyword. Null if it has no more.
const Clause* findPositional(const OpName& op, std::size_t index);

// Whether the tables cover the op's dialect, so that its punctuation says nothing more.
bool hasKnownSyntax(const OpName& op);

// A word that only leads to the next part of an op, perhaps on a new line: "do", "reducer".
bool isConnective(std::string_view word);

}  // namespace opdiff::mlir
