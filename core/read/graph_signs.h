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

// Whether it has the form of a line with which a graph, or one of its outermost parts, begins. This and the next six
// take a line without white space around it.
bool mayBeginGraph(std::string_view line);
// An instruction or an op, which belongs in a body.
bool isStatement(std::string_view line);
// Whether it can stand between the bodies of a graph, though it would not begin one.
bool standsBetweenBodies(Syntax syntax, std::string_view line);
// Whether it may be the beginning of a word that begins a graph or one of its parts.
bool isCutKeyword(std::string_view line);
// Whether it starts with the brace that closes a body.
bool isCloser(std::string_view line);
// Whether it has the form of a line that follows soon after a graph's first.
bool readsAsGraph(std::string_view line);
// Whether nothing above it belongs to the same module. Aliases may stand before an MLIR module, unlike another's body.
bool beginsModule(std::string_view line, bool isAfterBody);

// Where the first marker of a graph stands, as in "compiled: HloModule step". 0 if there is none.
std::size_t markerIn(std::string_view line);

// Whether it starts with a time of day or a severity, which no line of a graph does.
bool isStamped(std::string_view line);
// Whether it is plain words, which neither belong to a graph nor say that lines were left out.
bool isProse(std::string_view line);

// Whether any of the line reads like a header, a node or a graph's setting, also in quotes.
bool mayHoldGraph(std::string_view line);

// Follows the brackets of a text, line by line, outside its strings and comments.
class Nesting {
 public:
  explicit Nesting(Syntax syntax) : syntax_(syntax) {}

  // Returns the offset behind the last bracket that it closes, or 0.
  std::size_t pass(std::string_view line);
  bool isOutermost() const { return depth_ == 0 && closer_.empty(); }

 private:
  Syntax syntax_;
  std::size_t depth_ = 0;
  // What ends the string or comment that is open.
  std::string_view closer_;
};

}  // namespace opdiff
