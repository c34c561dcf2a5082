// How the reports on dumps name a step.
#pragma once

#include <string>

#include "core/base/text.h"
#include "core/dump/timeline.h"
#include "core/write/json_writer.h"

namespace opdiff {

inline constexpr std::size_t kLongestPass = 56;

inline std::string titleOf(const Step& step) { return shortened(step.title(), kLongestPass); }

// What tells a step from others of its pass.
inline std::string placeOf(const Step& step) { return step.number.empty() ? step.pipeline : step.number; }

// These two leave their objects open.
inline JsonWriter beginDocument() {
  JsonWriter json(JsonWriter::Layout::kIndented);
  json.beginObject({{"schema", 1}});
  return json;
}

inline JsonWriter& beginStep(const Step& step, JsonWriter& json) {
  json.beginObject({{"file", step.file}, {"pass", step.pass}, {"phase", step.phase}, {"pipeline", step.pipeline}});
  return json.members({{"within", step.within}, {"follows_gap", step.followsGap}});
}

}  // namespace opdiff
