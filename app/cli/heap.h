// Sets up memory for a command that reads graphs, works briefly and ends.
#pragma once

namespace opdiff {

// Starts the heaps of the first few threads with runs of huge pages that are never handed back, so that each stage
// reuses what the one before has freed. Page faults otherwise take a third of the time. Pages that are never touched
// cost nothing. Only a hint, and only for glibc. Call it before starting any thread.
void prepareHeap();

}  // namespace opdiff
