// Parses a GraphDef from JSON. Protobuf's own JSON parser would not say where a fault is, and refuses what
// TensorFlow.js writes: a wrapper around the graph, and bytes as lists of numbers.
#pragma once

#include <absl/container/flat_hash_map.h>
#include <absl/status/statusor.h>

#include <cstdint>
#include <string>
#include <vector>

#include "core/read/source.h"

namespace opdiff::tf {

class GraphDef;
class WebModel;

struct JsonFacts {
  // The line on which each NodeDef starts, by its address.
  absl::flat_hash_map<const void*, std::uint32_t> nodeLines;
  // The graph stood under "modelTopology".
  bool isTensorFlowJs = false;
  // The graph has a key that the schema lacks.
  bool hasUnknownField = false;
  // One for each unknown key and data type.
  std::vector<std::string> warnings;
};

// Keys may be in camelCase or snake_case. Of what stands beside the graph, `webModel` gets the parts that it has
// fields for.
absl::StatusOr<JsonFacts> parseJsonGraph(const Source& source, GraphDef& graphDef, WebModel& webModel);

}  // namespace opdiff::tf
