#include "core/read/hlo/unknown_fields.h"

#include <absl/strings/str_format.h>
#include <absl/strings/str_join.h>
#include <google/protobuf/unknown_field_set.h>

#include <algorithm>
#include <array>
#include <optional>
#include <set>
#include <utility>

#include "core/base/hash.h"
#include "core/base/text.h"
#include "core/base/text_map.h"
#include "core/read/hlo/proto_values.h"
#include "core/read/hlo/scanner.h"
#include "core/read/proto_scanner.h"

namespace opdiff::hlo {
namespace {

namespace pb = google::protobuf;

enum class Content : std::uint8_t { kEmpty, kZero, kSet };

Content contentOf(const pb::UnknownField& field) {
  const auto ofNumber = [](std::uint64_t number) { return number == 0 ? Content::kZero : Content::kSet; };
  switch (field.type()) {
    case pb::UnknownField::TYPE_VARINT: return ofNumber(field.varint());
    case pb::UnknownField::TYPE_FIXED32: return ofNumber(field.fixed32());
    case pb::UnknownField::TYPE_FIXED64: return ofNumber(field.fixed64());
    case pb::UnknownField::TYPE_LENGTH_DELIMITED:
      return field.length_delimited().empty() ? Content::kEmpty : Content::kSet;
    case pb::UnknownField::TYPE_GROUP: break;
  }
  return Content::kSet;
}

Content contentOf(const TextField& field) {
  const std::string value = compacted(field.body);
  if (field.isBlock) return value.empty() && !field.cut ? Content::kEmpty : Content::kSet;
  if (value == "''" || value == R"("")") return Content::kEmpty;
  return value == "0" || value == "0.0" || value == "false" ? Content::kZero : Content::kSet;
}

// The parser tells only a field's line, so every field of its name that starts there counts.
Content contentOf(std::string_view name, std::string_view fromLine) {
  // Searching a longer line for each of its fields would take quadratic time.
  constexpr std::size_t kLongestLine = 4096;
  const std::size_t end = std::min(fromLine.substr(0, kLongestLine + 1).find('\n'), fromLine.size());
  if (end > kLongestLine) return Content::kSet;
  const std::string_view line = fromLine.substr(0, end);
  std::optional<Content> most;
  for (std::size_t at = line.find(name); at != std::string_view::npos; at = line.find(name, at + name.size())) {
    TextScanner scanner(fromLine.substr(at, kLongestLine));
    const std::optional<TextField> field = scanner.next();
    if (!field || field->name != name) continue;
    // A list is printed as a run of fields, and its items count whatever they are.
    if (const std::optional<TextField> next = scanner.next(); next && next->name == name) return Content::kSet;
    most = std::max(most.value_or(Content::kEmpty), contentOf(*field));
  }
  return most.value_or(Content::kSet);
}

// By the names of the message and the field.
using Contents = std::map<std::pair<std::string_view, std::string_view>, Content>;

// A field that is set in one place counts in all, since a zero elsewhere may be an item of a list.
Contents mostContents(const std::vector<SkippedField>& skipped, std::string_view text) {
  Contents contents;
  std::size_t line = 0;
  for (const SkippedField& field : skipped) {
    for (; line < field.lineInPart; ++line) text.remove_prefix(text.find('\n') + 1);
    Content& most = contents[{field.message, field.name}];
    if (most != Content::kSet) most = std::max(most, contentOf(field.name, text));
  }
  return contents;
}

std::string unknownKey(std::string_view within) {
  return std::string(within).append(within.empty() ? "" : ".").append("unknown_fields");
}

PrintedAttributes::value_type hashAttribute(const std::string& key, Hash hash) {
  return {key, absl::StrFormat("hash %016x", hash)};
}

constexpr std::string_view kWithoutMeaning = "-";

// By the message's name, the attribute that it is always a part of.
constexpr auto kOwningKeys = std::to_array<NameRow<std::string_view>>({
    {"Snapshot Wrapper Ignored Metadata StackFrames Location Frame", kWithoutMeaning},
    {"Sharding NamedSharding DimensionSharding", "sharding"},
    {"Layout Tile Split", "layout"},
});

// Each field counts with the number of instructions that start above it, which tells whose it is. If it does not start
// its line, the hash is of the whole text, which can only show too many differences.
Hash hashOf(const std::vector<SkippedField>& fields, std::string_view text, const InstructionLines& instructions) {
  if (instructions.empty()) return hashBytes(text);
  std::vector<std::size_t> starts;
  for (const auto& [instruction, start] : instructions) starts.push_back(start);
  std::ranges::sort(starts);
  Hash hash = 0;
  std::string_view rest = text;
  std::size_t line = 0;
  for (const SkippedField& field : fields) {
    if (line == field.lineInPart && hash != 0) return hashBytes(text);
    for (; line < field.lineInPart; ++line) rest.remove_prefix(rest.find('\n') + 1);
    const std::optional<TextField> first = TextScanner(rest).next();
    if (!first || first->name != field.name) return hashBytes(text);
    const auto owner = static_cast<Hash>(std::ranges::upper_bound(starts, line) - starts.begin());
    hash = mixHash(mixHash(hash, owner), hashBytes(compacted(first->whole)));
  }
  return hash;
}

}  // namespace

void UnknownFields::add(const pb::Message& message, std::string_view key, const IsRead& isRead) {
  const pb::UnknownFieldSet& unknown = message.GetReflection()->GetUnknownFields(message);
  if (unknown.empty()) return;
  std::map<int, int> counts;
  for (int i = 0; i < unknown.field_count(); ++i) ++counts[unknown.field(i).number()];
  pb::UnknownFieldSet kept;
  for (int i = 0; i < unknown.field_count(); ++i) {
    const pb::UnknownField& field = unknown.field(i);
    if (isRead && isRead(field)) continue;
    // The items of a list count whatever they are.
    const Content content = counts[field.number()] > 1 ? Content::kSet : contentOf(field);
    if (content == Content::kSet) kept.AddField(field);
    if (content == Content::kZero) numbersOfZeros_.push_back(field.number());
  }
  if (kept.empty()) return;
  std::string bytes;
  std::ignore = kept.SerializeToString(&bytes);  // fails only past 2 GiB, which the parser refuses
  Hash& hash = hashes_[unknownKey(key)];
  for (const int step : path_) hash = mixHash(hash, static_cast<Hash>(step));
  hash = mixHash(hash, hashBytes(bytes));
}

void UnknownFields::addOwn(const pb::Message& message, const IsRead& isRead) { add(message, "", isRead); }

// Recurses along the nesting of messages, which the parser limits.
void UnknownFields::addWithin(const pb::Message& message, const pb::FieldDescriptor& field, std::string_view key) {
  if (field.message_type() == nullptr || field.message_type() == proto::Ignored::descriptor()) return;
  const pb::Reflection& reflection = *message.GetReflection();
  const int count = field.is_repeated() ? reflection.FieldSize(message, &field) : 1;
  for (int i = 0; i < count; ++i) {
    const pb::Message& part = field.is_repeated() ? reflection.GetRepeatedMessage(message, &field, i)
                                                  : reflection.GetMessage(message, &field);
    path_.insert(path_.end(), {field.number(), i});
    add(part, key);
    for (const pb::FieldDescriptor* inner : presentFields(part)) addWithin(part, *inner, key);
    path_.resize(path_.size() - 2);
  }
}

void UnknownFields::addWithin(const proto::Shape& shape) {
  add(shape, "shape");
  add(shape.layout(), "layout");
  for (const proto::Tile& tile : shape.layout().tiles()) add(tile, "layout");
  for (const proto::Split& split : shape.layout().split_configs()) add(split, "layout");
  for (int i = 0; i < shape.tuple_shapes_size(); ++i) {
    path_.push_back(i);
    addWithin(shape.tuple_shapes(i));
    path_.pop_back();
  }
}

void UnknownFields::appendTo(PrintedAttributes& printed) const {
  for (const auto& [key, hash] : hashes_) printed.push_back(hashAttribute(key, hash));
  if (!numbersOfZeros_.empty()) printed.emplace_back("unknown_zeros", "{" + absl::StrJoin(numbersOfZeros_, ",") + "}");
}

PrintedAttributes accountForSkipped(const std::vector<SkippedField>& skipped, std::string_view text,
                                    const InstructionLines& lines, ModuleBuilder& builder) {
  std::map<std::string, std::vector<SkippedField>> byKey;
  std::set<std::pair<std::string_view, Content>> told;
  const Contents contents = mostContents(skipped, text);
  for (const SkippedField& field : skipped) {
    const std::string_view* owner = findByName<kOwningKeys>(field.message);
    if (owner != nullptr && *owner == kWithoutMeaning) continue;
    const Content content = contents.at({field.message, field.name});
    if (content == Content::kSet) byKey[unknownKey(owner == nullptr ? "" : *owner)].push_back(field);
    if (content == Content::kEmpty || !told.emplace(field.name, content).second) continue;
    builder.warn(absl::StrFormat("line %d: the field '%s' is unknown; %s", field.lineInPart + 1, field.name,
                                 content == Content::kSet ? "it is compared, but not shown"
                                                          : "it is at its default, and taken to change nothing"));
  }
  PrintedAttributes printed;
  for (const auto& [key, fields] : byKey) printed.push_back(hashAttribute(key, hashOf(fields, text, lines)));
  return printed;
}

}  // namespace opdiff::hlo
