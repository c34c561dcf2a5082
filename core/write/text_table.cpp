#include "core/write/text_table.h"

#include <algorithm>

#include "core/base/text.h"
#include "core/base/utf8.h"

namespace opdiff {

void TextTable::addRow(const std::vector<std::string>& cells) {
  Row& row = rows_.emplace_back();
  for (const std::string& cell : cells) row.cells.push_back(printable(cell));
}

void TextTable::addNote(std::size_t column, std::string_view text) {
  rows_.push_back({std::vector<std::string>(column), printable(text)});
}

std::string TextTable::text() const {
  std::vector<std::size_t> widths(alignments_.size());
  for (const Row& row : rows_) {
    for (std::size_t i = 0; i < row.cells.size(); ++i) widths[i] = std::max(widths[i], characterCount(row.cells[i]));
  }
  std::string text;
  for (const Row& row : rows_) {
    std::string line;
    for (std::size_t i = 0; i < row.cells.size(); ++i) {
      if (widths[i] == 0) continue;
      const std::string padding(widths[i] - characterCount(row.cells[i]), ' ');
      line += "  " + (alignments_[i] == 'r' ? padding + row.cells[i] : row.cells[i] + padding);
    }
    line += "  " + row.note;
    text.append(line, 0, line.find_last_not_of(' ') + 1).append("\n");
  }
  return text;
}

}  // namespace opdiff
