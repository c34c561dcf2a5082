// Parses a protobuf message from JSON. Protobuf's own parser would not say where a fault is, and refuses what
// TensorFlow.js writes: a wrapper around the graph, and bytes as lists of numbers.
#pragma once

#include <absl/container/flat_hash_map.h>
#include <absl/status/statusor.h>

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "core/read/source.h"

namespace google::protobuf {
class Descriptor;
class Message;
}  // namespace google::protobuf

namespace opdiff {

struct JsonDialect {
  // The messages whose lines are wanted.
  const google::protobuf::Descriptor* node = nullptr;
  // If there is a `wrapper`, the message may stand under this key, and the wrapper gets what it has fields for.
  std::string_view wrappedKey;
  google::protobuf::Message* wrapper = nullptr;
  // The number and the warning for an enumerator that the schema lacks. Without them, it is an error.
  int (*unknownEnumerator)(const std::string& name) = nullptr;
  std::string (*enumeratorWarning)(const std::string& name) = nullptr;
};

struct JsonFacts {
  // The line on which each node starts, by its address.
  absl::flat_hash_map<const void*, std::uint32_t> nodeLines;
  bool isWrapped = false;
  // The message has a key that the schema lacks.
  bool hasUnknownField = false;
  // One for each unknown key and enumerator.
  std::vector<std::string> warnings;
};

// Keys may be in camelCase or snake_case. A message called Unread is skipped.
absl::StatusOr<JsonFacts> parseJsonProto(const Source& source, google::protobuf::Message& message,
                                         const JsonDialect& dialect);

// Empty unless the text starts as a JSON object.
std::string_view firstJsonKey(std::string_view text);

}  // namespace opdiff
