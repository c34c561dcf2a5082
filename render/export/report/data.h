// What the parts of a report's data share. resources/report/data.js gives the form of all of it.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <string>
#include <string_view>
#include <utility>

#include "core/base/text.h"
#include "core/write/json_text.h"

namespace opdiff::report {

// A value in JSON.
using Json = std::string;

inline Json text(std::string_view any) { return jsonString(printable(any)); }
inline Json number(std::int64_t value) { return std::to_string(value); }
inline Json boolean(bool value) { return value ? "true" : "false"; }

// Of `toJson(item)` for each item, but for those that give nothing.
template <typename Items, typename ToJson>
Json array(Items&& items, const ToJson& toJson) {
  Json json = "[";
  for (const auto& item : std::forward<Items>(items)) {
    if (const Json value = toJson(item); !value.empty()) json.append(json.size() > 1 ? "," : "").append(value);
  }
  return json += ']';
}

template <typename Items = std::initializer_list<Json>>
Json array(const Items& values) {
  return array(values, [](const Json& value) { return value; });
}

// Members with no value are left out.
inline Json object(std::initializer_list<std::pair<std::string_view, Json>> members) {
  Json json = "{";
  for (const auto& [key, value] : members) {
    if (!value.empty()) json.append(json.size() > 1 ? ",\"" : "\"").append(key).append("\":").append(value);
  }
  return json += '}';
}

// Nothing in place of an empty array or text.
inline Json unlessEmpty(Json value) { return value.size() > 2 ? std::move(value) : Json(); }

}  // namespace opdiff::report
