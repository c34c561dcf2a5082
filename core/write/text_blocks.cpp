#include "core/write/text_blocks.h"

#include <absl/strings/str_join.h>

#include <algorithm>
#include <span>
#include <utility>

#include "core/base/text.h"
#include "core/write/text_table.h"

namespace opdiff {

std::string figureCell(Metric metric, const std::optional<Figure>& figure) {
  return figure ? figureText(metric, *figure) : "";
}

std::string listText(const std::string& heading, std::string alignments,
                     const std::vector<std::vector<std::string>>& lines, const DumpTextOptions& options) {
  if (lines.empty()) return "";
  TextTable table(std::move(alignments));
  const std::size_t shown = options.all ? lines.size() : std::min(lines.size(), kMostOneLiners);
  for (const std::vector<std::string>& line : std::span(lines).first(shown)) table.addRow(line);
  if (shown < lines.size())
    table.addNote(0, "… and " + withCommas(static_cast<std::int64_t>(lines.size() - shown)) + " more");
  return heading + "\n" + table.text();
}

std::string joinBlocks(std::vector<std::string> blocks) {
  std::erase(blocks, "");
  return absl::StrJoin(blocks, "\n");
}

}  // namespace opdiff
