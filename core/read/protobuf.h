// Parses protobuf messages so that a failure says where it is. Nothing is logged, and nesting stops at kMostNesting.
//
//   HloProto proto;
//   OPDIFF_RETURN_IF_ERROR(parseBinaryProto(source, source.bytes, proto));
//
// `part` is a view into source.bytes. It may hold just some fields of a larger message. `message` is cleared first.
// To tell formats apart without parsing, see proto_scanner.h.
#pragma once

#include <absl/status/status.h>

#include <cstddef>
#include <limits>
#include <string>
#include <string_view>
#include <vector>

#include "core/read/source.h"

namespace google::protobuf {
class Message;
}

namespace opdiff {

inline constexpr std::size_t kMostMessageBytes = std::numeric_limits<int>::max();
// For a message over that, which starts at `offset`.
absl::Status messageTooLarge(const Source& source, std::size_t offset);

absl::Status parseBinaryProto(const Source& source, std::string_view part, google::protobuf::Message& message);

// A field of a text message that the schema does not have.
struct SkippedField {
  std::string message;  // without its package: "NodeDef"
  std::string name;
  std::size_t lineInPart = 0;  // from 0
};

// Unknown fields are skipped, and appended to `skipped` if it is given.
absl::Status parseTextProto(const Source& source, std::string_view part, google::protobuf::Message& message,
                            std::vector<SkippedField>* skipped = nullptr);

}  // namespace opdiff
