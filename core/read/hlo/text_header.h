// The part of a module's text that comes before its computations.
#pragma once

#include "core/read/hlo/assembler.h"
#include "core/read/hlo/metadata.h"
#include "core/read/hlo/scanner.h"
#include "core/read/hlo/shape_parser.h"

namespace opdiff::hlo {

// What follows the word HloModule: the name and the attributes.
ModuleHeader parseHeader(Scanner& scanner, ShapeParser& shapes);

// FileNames, FunctionNames, FileLocations and StackFrames, as many of them as stand here.
StackFrameTables parseStackFrameTables(Scanner& scanner);

}  // namespace opdiff::hlo
