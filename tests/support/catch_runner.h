#pragma once

namespace opdiff::test {

// Runs the test cases that the arguments select, and returns the exit status.
int runCatch(int argc, char** argv);

}  // namespace opdiff::test
