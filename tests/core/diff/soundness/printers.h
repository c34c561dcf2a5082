// A program as each compiler would write it, with f32 for its integers.
// `random` decides the names and the order of the lines, and nothing else.
#pragma once

#include <string>

#include "tests/core/diff/soundness/program.h"
#include "tests/core/diff/soundness/random.h"

namespace opdiff::test::soundness {

// Reads and writes are custom calls with side effects, ordered by control predecessors.
std::string hloText(const Program& program, Random& random);
// Reads and writes are custom calls with side effects, ordered by their lines. A fusion is a call.
std::string mlirText(const Program& program, Random& random);
// The variable is a resource, ordered by control inputs. A fusion is a call, and a barrier an IdentityN. The program
// may have no kSum and no rows.
std::string graphDefText(const Program& program, Random& random);

}  // namespace opdiff::test::soundness
