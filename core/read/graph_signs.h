// What single lines of a log or a pasted text show of a graph, in any text format.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>

namespace opdiff {

enum class Syntax : std::uint8_t { kHlo, kMlir, kTextProto, kJson };

// Of the text format that `text` starts in.
std::optional<Syntax> syntaxOf(std::string_view text);

// Whether it has the form of a line with which a graph, or one of its outermost parts, begins. This and the next three
// take a line without white space around it.
bool mayBeginGraph(std::string_view line);
// An instruction or an op, which belongs in a body.
bool isStatement(std::string_view line);
// Whether it can stand between the bodies of a graph, though it would not begin one.
bool standsBetweenBodies(Syntax syntax, std::string_view line);
// Whether it may be the beginning of a word that begins a graph or one of its parts.
bool isCutKeyword(std::string_view line);

// Where a header stands after a label, as in "compiled: HloModule step". 0 if none does.
std::size_t labelLength(std::string_view line);

// Whether any of the line reads like a header, a node or a graph's setting, also in quotes.
bool mayHoldGraph(std::string_view line);

// Follows the brackets of a text, line by line, outside its strings and comments.
class Nesting {
 public:
  explicit Nesting(Syntax syntax) : syntax_(syntax) {}

  void pass(std::string_view line);
  bool isOutermost() const { return depth_ == 0 && closer_.empty(); }

 private:
  Syntax syntax_;
  std::size_t depth_ = 0;
  // What ends the string or comment that is open.
  std::string_view closer_;
};

}  // namespace opdiff
