#include "core/read/json_log.h"

#include <absl/container/flat_hash_set.h>

#include <algorithm>
#include <cstdint>
#include <nlohmann/json.hpp>
#include <vector>

#include "core/read/formats.h"
#include "core/read/graph_signs.h"
#include "core/read/log_lines.h"
#include "core/read/source.h"

namespace opdiff {
namespace {

struct JsonString {
  // The last before it, which for the items of a list is the list's.
  std::string_view key;
  std::string value;
  std::uint32_t line = 0;
  // It is a whole line that is no JSON.
  bool isPlain = false;
};

// A JSON GraphDef on one line is a graph, and no record of a log.
bool isRecord(std::string_view line) { return line.starts_with("{\"") && findFormat(line) == nullptr; }

bool isAllJson(std::string_view text) {
  const std::size_t first = text.find_first_not_of("[ \t\r\n");
  if (first == std::string_view::npos || text[first] != '{') return false;
  const auto isObject = [](std::string_view line) { return line.size() < 2 || line.starts_with("{\""); };
  return std::ranges::all_of(splitLines(text), isObject) || nlohmann::json::accept(text);
}

// A parser would give no lines, and would refuse a file of several records or one that is cut short.
std::vector<JsonString> stringsIn(std::string_view json) {
  std::vector<JsonString> strings;
  LineCounter lines(json);
  std::string_view key;
  for (std::size_t start = json.find('"'); start != std::string_view::npos;) {
    std::size_t end = start + 1;
    while (end < json.size() && json[end] != '"' && json[end] != '\n') end += json[end] == '\\' ? 2 : 1;
    const std::string_view literal = json.substr(start, end + 1 - start);
    const std::size_t next = json.find_first_not_of(' ', end + 1);
    if (next != std::string_view::npos && json[next] == ':') {
      key = literal;
    } else {
      // What is damaged stays as it is, for the reader to refuse or to report.
      const auto value = nlohmann::json::parse(literal, nullptr, /*allow_exceptions=*/false);
      strings.push_back(
          {key, value.is_string() ? value.get<std::string>() : std::string(literal), lines.lineAt(start)});
    }
    start = json.find('"', end + 1);
  }
  return strings;
}

std::vector<JsonString> stringsAmongLines(std::string_view text) {
  std::vector<JsonString> strings;
  std::uint32_t number = 0;
  for (const std::string_view line : splitLines(text)) {
    ++number;
    if (!isRecord(line)) {
      strings.push_back({.value = std::string(line), .line = number, .isPlain = true});
      continue;
    }
    for (JsonString& string : stringsIn(line)) {
      string.line = number;
      strings.push_back(std::move(string));
    }
  }
  return strings;
}

}  // namespace

bool isJsonLog(std::string_view text) {
  if (findFormat(text) != nullptr) return false;
  const auto holdsGraph = [](std::string_view line) {
    const auto isOfGraph = [](const JsonString& string) { return mayHoldGraph(string.value); };
    return isRecord(line) && std::ranges::any_of(stringsIn(line), isOfGraph);
  };
  return isAllJson(text) || std::ranges::any_of(splitLines(text), holdsGraph);
}

std::string textOfJsonLog(std::string_view json) {
  const std::vector<JsonString> strings = isAllJson(json) ? stringsIn(json) : stringsAmongLines(json);
  absl::flat_hash_set<std::string_view> keys;
  for (const JsonString& string : strings) {
    if (string.value.find('\n') != std::string::npos || mayHoldGraph(string.value)) keys.insert(string.key);
  }
  std::string text;
  std::size_t line = 1;
  for (const JsonString& string : strings) {
    if (!string.isPlain && !keys.contains(string.key)) continue;
    for (; line < string.line; ++line) text += '\n';
    const auto start = std::ssize(text);
    text.append(string.value).append(string.value.ends_with('\n') ? "" : "\n");
    line += static_cast<std::size_t>(std::count(text.begin() + start, text.end(), '\n'));
  }
  return text;
}

}  // namespace opdiff
