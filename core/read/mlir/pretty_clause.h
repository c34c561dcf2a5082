// Reads the value of one attribute of a pretty form.
#pragma once

#include "core/read/mlir/pretty_syntax.h"
#include "core/read/mlir/program.h"

namespace opdiff::mlir {

class TextParser;

// Adds the attribute, or the several that the clause stands for.
void parseClause(TextParser& parser, const OpName& op, const Clause& clause);

}  // namespace opdiff::mlir
