// Reads the pretty form of an op, whose syntax is private to that op and has no terminator.
//
// One reader serves every op. It takes values as operands, `key = value` as attributes, braces as a dictionary or a
// region, and what follows a colon as types. pretty_syntax.h gives known ops their real attribute names. Whatever is
// left is kept as the attribute "syntax", so that nothing written is lost. An op ends with its line, unless a bracket
// is open or the line break falls where no op can end or start.
#pragma once

#include <cstddef>
#include <optional>

#include "core/read/mlir/program.h"

namespace opdiff::mlir {

class TextParser;

// Starts after the op's name. `indent` is that of the op, if it starts a line.
void parsePrettyForm(TextParser& parser, Operation& operation, std::size_t resultCount,
                     std::optional<std::size_t> indent);

}  // namespace opdiff::mlir
