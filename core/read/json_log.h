// A log that is kept as JSON: a container's or a cloud service's records, or a saved notebook.
#pragma once

#include <string>
#include <string_view>

namespace opdiff {

// Whether it is JSON from end to end, or has records among its lines that hold a graph, and is in none of the graph
// formats.
bool isJsonLog(std::string_view text);

// The strings under each key that anywhere has a string with several lines or with part of a graph. Each starts on the
// line that it has in `json`, unless earlier ones have more lines than that. Plain lines between records stay.
std::string textOfJsonLog(std::string_view json);

}  // namespace opdiff
