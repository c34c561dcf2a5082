#include "core/view/module_choice.h"

#include <absl/strings/str_format.h>
#include <absl/strings/str_join.h>

#include "core/base/text.h"
#include "core/graph/extract.h"

namespace opdiff {

std::vector<std::string> moduleNames(const Module& file) {
  std::vector<std::string> names;
  for (const Graph& graph : file.graphs()) {
    if (graph.kind == GraphKind::kTopLevel && !graph.embedded) names.push_back(graph.name.str());
  }
  return names;
}

absl::StatusOr<std::shared_ptr<const Module>> pickModule(std::string_view fileName, std::shared_ptr<const Module> file,
                                                         std::string_view name) {
  constexpr std::size_t kLongestList = 400;
  if (name.empty()) return file;
  std::vector<std::string> holders = moduleNames(*file);
  std::erase_if(holders, [&](const std::string& whole) { return whole.find(name) == std::string::npos; });
  std::optional<GraphId> graph = file->findGraph(name);
  if (!graph && holders.size() == 1) graph = file->findGraph(holders.front());
  if (graph) {
    return std::make_shared<const Module>(extractModule(*file, *graph));
  }
  return absl::NotFoundError(
      printable(absl::StrFormat("%s: no module or function is called \"%s\"; its modules are %s", fileName, name,
                                shortened(absl::StrJoin(moduleNames(*file), ", "), kLongestList))));
}

}  // namespace opdiff
