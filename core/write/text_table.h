// Text in columns, for a terminal.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace opdiff {

class TextTable {
 public:
  // A letter for each column: 'l' or 'r', for the side that its cells are flush with.
  explicit TextTable(std::string alignments) : alignments_(std::move(alignments)) {}

  // Cells are made printable. A row may have fewer cells than there are columns.
  void addRow(const std::vector<std::string>& cells);
  // Text that starts at `column` and widens none.
  void addNote(std::size_t column, std::string_view text);

  // Indented, with two spaces between columns. A column with no text takes no room.
  std::string text() const;

 private:
  struct Row {
    std::vector<std::string> cells;
    std::string note;
  };

  std::string alignments_;
  std::vector<Row> rows_;
};

}  // namespace opdiff
