// The commands by which opdiff stands in for other tools, or serves git. Each fills `command` as it is parsed.
#pragma once

#include <string>

#include "app/cli/git_diff_command.h"
#include "app/cli/picture_commands.h"
#include "app/cli/xla2graph_command.h"

namespace CLI {
class App;
class Option;
}  // namespace CLI

namespace opdiff {

// The flags of tf_op_graph's graphdef2pydot.
struct PydotFlags {
  std::string first;
  std::string second;
  std::string output = "default_pydot.png";

  // Returns --graph0, which the others need.
  CLI::Option* addTo(CLI::App& app);
  ExportCommand toCommand(PictureFlags picture) const;
};

CLI::App* addCommand(CLI::App& parent, Xla2GraphCommand& command);
CLI::App* addCommand(CLI::App& parent, GitDiffCommand& command);

}  // namespace opdiff
