// What the inspector says, as a plain value. The window and the report only render it. Its text is the user's own, so
// they must make it printable.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "core/view/navigate/navigation.h"

namespace opdiff {

struct GraphRef {
  Side side = kBefore;
  GraphId graph = kNone;
};

struct SourceRef {
  std::string location;  // "/src/model.py:42"
};

struct TextSpan {
  enum class Style : std::uint8_t { kPlain, kFaint, kStrong, kItalic, kLineBreak };

  std::string text;
  Style style = Style::kPlain;
  // Where a click on it leads.
  std::variant<std::monostate, NodeRef, GraphRef, PatchRef, SourceRef> target;
};

using RichText = std::vector<TextSpan>;

// A value in parts that are plain and marked by turns: "f32[8,", "16", "]". None on a side that lacks it.
using MarkedValue = std::vector<std::string>;

struct PageRow {
  std::string key;
  // One for both sides, or one for each. None for a JSON object, whose members follow one deeper.
  std::vector<MarkedValue> values;
  // The values differ, and that counts.
  bool isChange = false;
  int depth = 0;
};

struct PageTable {
  std::vector<PageRow> rows;
  // May be empty.
  std::string title;
  // Set if the rows stay hidden until the title is clicked. Such a table has the same id on every page.
  std::string collapsedId;
};

struct PageItem {
  // A short word or number in a column of its own. May be empty.
  std::string lead;
  // Stands before the text, as a link with its op.
  std::optional<NodeRef> node;
  RichText text;
};

struct PageList {
  std::string title;
  std::vector<PageItem> items;
  // How many more there are.
  std::size_t unlisted = 0;
};

// From top to bottom. No table or list is empty.
struct Page {
  RichText title;
  std::vector<RichText> subtitles;
  std::vector<PageTable> tables;
  std::vector<PageList> lists;
};

}  // namespace opdiff
