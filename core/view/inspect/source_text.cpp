#include "core/view/inspect/source_text.h"

#include <algorithm>

#include "core/base/text.h"
#include "core/view/inspect/node_text.h"

namespace opdiff {
namespace {

// How many more brackets a line opens than it closes, outside strings.
int openedBy(std::string_view line) {
  int depth = 0;
  bool isInString = false;
  for (std::size_t i = 0; i < line.size(); ++i) {
    const char c = line[i];
    if (isInString && c == '\\') ++i;
    if (c == '"') isInString = !isInString;
    if (!isInString) depth += (c == '{' || c == '(' ? 1 : 0) - (c == '}' || c == ')' ? 1 : 0);
  }
  return depth;
}

}  // namespace

SourceText::SourceText(const Module& module, std::optional<std::string> text)
    : firstLines_(module.nodes().size(), kNone) {
  isGenerated_ = !text || std::ranges::none_of(module.nodes(), [](const Node& node) { return node.origin.line > 0; });
  if (isGenerated_) {
    generate(module);
  } else {
    text_ = *std::move(text);
  }
  for (std::size_t start = 0; start < text_.size();) {
    starts_.push_back(start);
    start = std::min(text_.find('\n', start), text_.size() - 1) + 1;
  }
  starts_.push_back(text_.size());
  findEnds();
  for (NodeId id = 0; id < module.nodes().size(); ++id) {
    const Node& node = module.node(id);
    // An embedded graph's lines are those of its own text, which this is not.
    const bool isHere = node.origin.line > 0 && node.origin.line <= lineCount() && !module.graph(node.graph).embedded;
    if (!isGenerated_ && isHere) firstLines_[id] = node.origin.line - 1;
    if (firstLines_[id] != kNone) byLine_.push_back(id);
  }
  std::ranges::stable_sort(byLine_, {},
                           [&](NodeId id) { return std::pair(firstLines_[id], !module.node(id).synthetic); });
}

void SourceText::findEnds() {
  ends_.assign(lineCount(), static_cast<std::uint32_t>(lineCount()));
  // The lines whose brackets are still open, each with the depth before it.
  std::vector<std::pair<std::uint32_t, std::int64_t>> open;
  std::int64_t depth = 0;
  for (std::uint32_t index = 0; index < lineCount(); ++index) {
    open.emplace_back(index, depth);
    if (!isGenerated_) depth += openedBy(line(index));
    for (; !open.empty() && open.back().second >= depth; open.pop_back()) ends_[open.back().first] = index + 1;
  }
}

void SourceText::generate(const Module& module) {
  std::uint32_t line = 0;
  for (const Graph& graph : module.graphs()) {
    text_ += "@" + printable(graph.name.view()) + " {\n";
    for (const NodeId id : graph.nodes) {
      text_ += "  " + nodeText(module, id) + "\n";
      firstLines_[id] = ++line;
    }
    text_ += "}\n\n";
    line += 3;
  }
}

std::string_view SourceText::text(LineRange lines) const {
  std::string_view part =
      std::string_view(text_).substr(starts_[lines.first], starts_[lines.end] - starts_[lines.first]);
  if (part.ends_with('\n')) part.remove_suffix(1);
  if (part.ends_with('\r')) part.remove_suffix(1);
  return part;
}

std::string_view SourceText::line(std::size_t index) const { return text({index, index + 1}); }

LineRange SourceText::linesOf(NodeId node) const {
  return firstLines_[node] == kNone ? LineRange() : LineRange{firstLines_[node], ends_[firstLines_[node]]};
}

NodeId SourceText::nodeAt(std::size_t line) const {
  const auto after = std::ranges::upper_bound(byLine_, line, {}, [&](NodeId id) { return firstLines_[id]; });
  return after != byLine_.begin() && line < linesOf(after[-1]).end ? after[-1] : kNone;
}

}  // namespace opdiff
