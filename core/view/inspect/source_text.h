// A file's text by lines, linked with its module's nodes both ways.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/graph/module.h"

namespace opdiff {

// Lines count from 0, and `end` is past the last.
struct LineRange {
  std::size_t first = 0;
  std::size_t end = 0;

  bool isEmpty() const { return first == end; }
  friend bool operator==(const LineRange&, const LineRange&) = default;
};

class SourceText {
 public:
  // `text` is what the module was read from. Without it, or if its nodes have no lines, they are written out instead.
  SourceText(const Module& module, std::optional<std::string> text);

  // The text is ours and not the file's.
  bool isGenerated() const { return isGenerated_; }
  std::size_t lineCount() const { return starts_.size() - 1; }

  // Without its line end.
  std::string_view line(std::size_t index) const;
  std::string_view text(LineRange lines) const;

  // From the node's first line to where its brackets close. Empty for a node that the text does not hold.
  LineRange linesOf(NodeId node) const;
  // The innermost node written on a line, or kNone.
  NodeId nodeAt(std::size_t line) const;

 private:
  void generate(const Module& module);
  void findEnds();

  std::string text_;
  bool isGenerated_ = false;
  // Ends with the text's size.
  std::vector<std::size_t> starts_;

  // By line: the one after that on which its brackets close.
  std::vector<std::uint32_t> ends_;
  // By node; kNone if it has none.
  std::vector<std::uint32_t> firstLines_;
  // Those that have a line, ordered by it.
  std::vector<NodeId> byLine_;
};

}  // namespace opdiff
