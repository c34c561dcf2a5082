// opdiff xla2graph [FILE]. Its flags, output and exit statuses are those of ProGraML's tool of that name.
#pragma once

#include <string>

#include "core/write/program_graph.h"

namespace opdiff {

inline constexpr int kXla2GraphFailed = 1;
inline constexpr int kXla2GraphBadInput = 4;

struct Xla2GraphCommand {
  std::string file = "-";
  ProtoEncoding encoding = ProtoEncoding::kText;
};

// Returns the exit status.
int run(const Xla2GraphCommand& command);

}  // namespace opdiff
