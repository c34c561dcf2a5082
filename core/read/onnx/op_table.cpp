#include "core/read/onnx/op_table.h"

#include <absl/strings/numbers.h>
#include <absl/strings/str_split.h>

#include <ranges>

#include "core/base/text.h"
#include "core/base/text_map.h"
#include "core/read/onnx/attribute_text.h"

namespace opdiff::onnx {
namespace {

constexpr char kTableText[] =
#include "core/read/onnx/op_table.inc"
    ;

enum Column : std::uint8_t { kOp, kSince, kCommutes, kInputs, kDefaults, kColumnCount };

// Each op's lines.
const TextMap<std::vector<absl::string_view>>& rowsByOp() {
  static const auto kRows = [] {
    TextMap<std::vector<absl::string_view>> rows;
    for (const absl::string_view line : absl::StrSplit(kTableText, '\n', absl::SkipEmpty())) {
      if (line.front() != '#') rows[toStd(line.substr(0, line.find('\t')))].push_back(line);
    }
    return rows;
  }();
  return kRows;
}

DefaultValue parseDefault(std::string_view item) {
  using enum DefaultValue::Kind;
  const std::string_view key = item.substr(0, item.find('='));
  const std::string_view value = item.substr(key.size() + 1);
  if (value == "reversed") return {.key = key, .kind = kReversed};
  if (value.ends_with("...")) return {.key = key, .kind = kRepeated, .number = value.front() - '0'};
  if (value.starts_with('@')) return {.key = key, .kind = kKernel, .number = value.back() - '0'};
  float number = 0;
  const bool isFloat = value.find_first_of(".e") != std::string_view::npos && absl::SimpleAtof(toAbsl(value), &number);
  return {.key = key, .text = isFloat ? floatAttributeText(number) : std::string(value)};
}

}  // namespace

std::optional<OpSchema> findSchema(std::string_view op, std::int64_t opset) {
  const auto rows = rowsByOp().find(op);
  if (rows == rowsByOp().end()) return std::nullopt;
  for (const auto& row : rows->second | std::views::reverse) {
    std::vector<absl::string_view> columns = absl::StrSplit(row, '\t');
    columns.resize(kColumnCount);
    if (std::int64_t since = 0; !absl::SimpleAtoi(columns[kSince], &since) || since > opset) continue;
    OpSchema schema{.commutes = !columns[kCommutes].empty()};
    for (const absl::string_view input : absl::StrSplit(columns[kInputs], ' ', absl::SkipEmpty()))
      schema.inputs.push_back(toStd(input));
    for (const absl::string_view item : absl::StrSplit(columns[kDefaults], ' ', absl::SkipEmpty()))
      schema.defaults.push_back(parseDefault(toStd(item)));
    return schema;
  }
  return std::nullopt;
}

}  // namespace opdiff::onnx
