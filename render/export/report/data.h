// What the parts of a report's data share. resources/report/data.js gives the form of all of it.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <initializer_list>
#include <string>
#include <string_view>
#include <utility>

#include "core/base/text.h"
#include "core/write/json_writer.h"

namespace opdiff::report {

// A value as JsonWriter wrote it, or empty for one that is left out.
using Json = std::string;

inline Json scalar(const JsonScalar& value) { return JsonWriter(JsonWriter::Layout::kCompact).value(value).take(); }
inline Json text(std::string_view any) { return scalar(printable(any)); }
inline Json number(std::int64_t value) { return std::to_string(value); }
inline Json whole(double value) { return number(std::llround(value)); }
inline Json boolean(bool value) { return scalar(value); }

// Of `toJson(item)` for each item, but for those that give nothing.
template <typename Items, typename ToJson>
Json array(Items&& items, const ToJson& toJson) {
  JsonWriter json(JsonWriter::Layout::kCompact);
  json.array(std::forward<Items>(items), [&](const auto& item) {
    if (const Json value = toJson(item); !value.empty()) json.embed(value);
  });
  return json.take();
}

template <typename Items = std::initializer_list<Json>>
Json array(const Items& values) {
  return array(values, [](const Json& value) { return value; });
}

// Members with no value are left out.
inline Json object(std::initializer_list<std::pair<std::string_view, Json>> members) {
  JsonWriter json(JsonWriter::Layout::kCompact);
  json.beginObject();
  for (const auto& [key, value] : members) {
    if (!value.empty()) json.key(key).embed(value);
  }
  return json.end().take();
}

// Nothing in place of an empty array.
template <typename Items, typename ToJson>
Json arrayUnlessEmpty(const Items& items, const ToJson& toJson) {
  const bool hasValue = std::ranges::any_of(items, [&](const auto& item) { return !toJson(item).empty(); });
  return hasValue ? array(items, toJson) : Json();
}

}  // namespace opdiff::report
