// Where an op in pretty form ends. MLIR's parser knows from each op's grammar; without that, what follows must tell.
#pragma once

#include "core/read/mlir/scanner.h"

namespace opdiff::mlir {

// Whether the next tokens begin an op with results, a generic op, a block, an alias or the resources, none of which can
// go on another op. White space plays no part.
bool startsStatement(Scanner ahead);

// `"name"(operands) : (types) -> results`, with at least one result.
bool startsCallWithResults(Scanner ahead);

// Whether the next word is an op's name: it has a dialect, or is one of those that are printed without.
bool startsWithOpName(const Scanner& scanner);

// At '{': tells `{key = ...}` and `{flag}` from a region, which may hold as little as `{ dialect.yield }`.
bool startsDictionary(Scanner ahead, bool isOfKnownOp);
// At '{' that starts no dictionary: tells a region from an op's own braces, as in `{0, 1}` or `{%a : f32}`.
bool startsRegion(Scanner ahead);

}  // namespace opdiff::mlir
