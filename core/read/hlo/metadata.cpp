#include "core/read/hlo/metadata.h"

#include <absl/strings/str_cat.h>

#include <ranges>
#include <utility>

#include "core/base/text.h"
#include "core/read/hlo/scanner.h"

namespace opdiff::hlo {
namespace {

// Python's own limit. It also ends the walk if damaged frames form a cycle.
constexpr std::size_t kMostFrames = 1000;
// In the attribute's text.
constexpr int kMostFramesSpelt = 32;

template <typename Row>
const Row* rowAt(const std::vector<Row>& table, std::int64_t id) {
  return id >= 1 && std::cmp_less_equal(id, table.size()) ? &table[id - 1] : nullptr;
}

std::string_view nameAt(const std::vector<std::string>& table, std::int64_t id) {
  const std::string* name = rowAt(table, id);
  return name == nullptr ? std::string_view("?") : *name;
}

}  // namespace

void MetadataWriter::setTables(StackFrameTables tables) {
  tables_ = std::move(tables);
  hasOpNames_ = false;
  // Some versions print every parent one too high, which shows in the first frame being its own parent.
  if (!tables_.frames.empty() && tables_.frames.front().parent == 1) {
    for (StackFrameTables::Frame& frame : tables_.frames) frame.parent = frame.parent > 0 ? frame.parent - 1 : 0;
  }
  stacks_.assign(tables_.frames.size(), {});
}

Metadata MetadataWriter::read(std::span<const MetadataField> fields) {
  Metadata metadata;
  auto& [origin, attributes, hasOpType] = metadata;
  std::string_view file;
  std::string_view line;
  std::string_view column;
  for (const auto& [key, value] : fields) {
    if (value.empty() || value == "0") continue;
    if (key == "source_file") {
      file = value;
    } else if (key == "source_line") {
      line = value;
    } else if (key == "stack_frame_id") {
      const Stack stack = stackAt(parseInteger(value).value_or(0));
      origin.frame = stack.frame;
      attributes.push_back(attributeOf("stack", stack.text, stack.text.empty() ? GapId::kOmitted : GapId::kGiven));
    } else {
      const Symbol text = builder_.intern(value);
      if (key == "op_name") origin.opName = text;
      if (key == "source_column") column = value;
      hasOpType |= key == "op_type";
      attributes.push_back(attributeOf(key, text));
    }
  }
  if (!origin.opName.empty()) origin.scope = builder_.scopeOf(origin.opName.view());
  if (!file.empty() || !line.empty()) {
    const Symbol source = builder_.intern(absl::StrCat(toAbsl(file), line.empty() ? "" : ":", toAbsl(line)));
    attributes.push_back(attributeOf("source", source));
    if (origin.frame == kNoFrame) {
      origin.frame = builder_.addFrame({.file = file,
                                        .line = static_cast<std::uint64_t>(parseInteger(line).value_or(0)),
                                        .column = static_cast<std::uint64_t>(parseInteger(column).value_or(0))});
    }
  }
  return metadata;
}

void MetadataWriter::attach(NodeId id, const Metadata& metadata) {
  Node& node = builder_.node(id);
  for (const Attribute& attribute : metadata.attributes) builder_.addAttribute(id, attribute);
  if (metadata.origin.frame != kNoFrame) node.origin.frame = metadata.origin.frame;
  if (metadata.origin.opName.empty()) return;
  node.origin.opName = metadata.origin.opName;
  node.origin.scope = metadata.origin.scope;
  hasOpNames_ = true;
  if (!metadata.hasOpType && node.opClass == OpClass::kParameter) parameterNames_[id] = node.origin.opName;
}

Symbol MetadataWriter::opNameOfParameter(NodeId node) const {
  const auto found = parameterNames_.find(node);
  return found == parameterNames_.end() ? Symbol() : found->second;
}

MetadataWriter::Stack MetadataWriter::stackAt(std::int64_t frame) {
  const StackFrameTables::Frame* row = rowAt(tables_.frames, frame);
  if (row == nullptr) return {};
  Stack& stack = stacks_[frame - 1];
  if (!stack.text.empty()) return stack;

  std::string text;
  for (int depth = 0; row != nullptr && depth < kMostFramesSpelt; ++depth, row = rowAt(tables_.frames, row->parent)) {
    const StackFrameTables::Location* place = rowAt(tables_.locations, row->location);
    if (place == nullptr) break;
    const std::string location = absl::StrCat(toAbsl(nameAt(tables_.files, place->file)), ":", place->line);
    absl::StrAppend(&text, depth == 0 ? "" : ", from ", location, ":", place->column, " in ",
                    toAbsl(nameAt(tables_.functions, place->function)));
  }
  stack.text = builder_.intern(text);
  stack.frame = frameAt(frame);
  return stack;
}

FrameId MetadataWriter::frameAt(std::int64_t frame) {
  std::vector<std::int64_t> pending;
  FrameId caller = kNoFrame;
  while (caller == kNoFrame && pending.size() < kMostFrames) {
    const StackFrameTables::Frame* row = rowAt(tables_.frames, frame);
    if (row == nullptr || rowAt(tables_.locations, row->location) == nullptr) break;
    caller = stacks_[frame - 1].frame;
    if (caller == kNoFrame) pending.push_back(std::exchange(frame, row->parent));
  }
  for (const std::int64_t id : pending | std::views::reverse) {
    const StackFrameTables::Location& place = tables_.locations[tables_.frames[id - 1].location - 1];
    caller = stacks_[id - 1].frame =
        builder_.addFrame({nameAt(tables_.files, place.file), nameAt(tables_.functions, place.function),
                           static_cast<std::uint64_t>(place.line), static_cast<std::uint64_t>(place.column)},
                          caller);
  }
  return caller;
}

Attribute MetadataWriter::attributeOf(std::string_view key, Symbol value, GapId gap) {
  auto found = keys_.find(key);
  if (found == keys_.end()) {
    found = keys_.emplace(builder_.keep(key).view(), builder_.intern(absl::StrCat("metadata.", toAbsl(key)))).first;
  }
  return {.key = found->second, .value = value, .facet = Facet::kMetadata, .gap = gap};
}

}  // namespace opdiff::hlo
