#include "core/read/proto_bulk.h"

#include <google/protobuf/descriptor.h>
#include <google/protobuf/message.h>

#include <optional>
#include <string>
#include <utility>

#include "core/read/file_in_hand.h"
#include "core/read/proto_scanner.h"

namespace opdiff {
namespace {

using google::protobuf::FieldDescriptor;

void putVarint(std::uint64_t value, std::string& bytes) {
  for (; value >= 0x80; value >>= 7) bytes += static_cast<char>(value | 0x80);
  bytes += static_cast<char>(value);
}

bool liesAsInMemory(const FieldDescriptor& field, std::size_t size) {
  switch (field.type()) {
    case FieldDescriptor::TYPE_BYTES: return true;
    case FieldDescriptor::TYPE_FLOAT: return field.is_repeated() && size % sizeof(float) == 0;
    case FieldDescriptor::TYPE_DOUBLE: return field.is_repeated() && size % sizeof(double) == 0;
    default: return false;
  }
}

// The parts of a repeated field are joined when it is parsed, and a stand-in must stay alone.
bool isOnlyPart(std::string_view message, const FieldDescriptor& field) {
  if (!field.is_repeated() || field.type() == FieldDescriptor::TYPE_BYTES) return true;
  int count = 0;
  WireScanner scanner(message);
  while (const std::optional<WireField> each = scanner.next())
    count += std::cmp_equal(each->number, field.number()) ? 1 : 0;
  return count == 1;
}

// Nothing if the message holds no bulk. Damage is passed on as it is.
std::optional<std::string> withStandIns(std::string_view message, const google::protobuf::Descriptor& type,
                                        LeadsToBulk leadsToBulk, int depth) {
  if (depth == kMostNesting) return std::nullopt;
  std::string slim;
  std::string_view uncopied = message;
  WireScanner scanner(message);
  while (const std::optional<WireField> field = scanner.next()) {
    if (field->body.size() < kLeastBulkBytes || field->cut) continue;
    const FieldDescriptor* known = type.FindFieldByNumber(static_cast<int>(field->number));
    if (known == nullptr || !leadsToBulk(*known)) continue;
    std::optional<std::string> body;
    if (known->message_type() != nullptr) {
      body = withStandIns(field->body, *known->message_type(), leadsToBulk, depth + 1);
    } else if (liesAsInMemory(*known, field->body.size()) && isOnlyPart(message, *known)) {
      body = FileInHand::standInFor(field->body);
    }
    if (!body) continue;
    slim += uncopied.substr(0, uncopied.size() - scanner.rest().size() - field->whole.size());
    putVarint(field->number << 3U | static_cast<std::uint32_t>(WireType::kBytes), slim);
    putVarint(body->size(), slim);
    slim += *body;
    uncopied = scanner.rest();
  }
  if (slim.empty()) return std::nullopt;
  slim += uncopied;
  return slim;
}

}  // namespace

absl::Status parseAroundBulk(const Source& source, std::string_view part, google::protobuf::Message& message,
                             LeadsToBulk leadsToBulk) {
  if (FileInHand::holdsBulk(part) && part.size() <= kMostMessageBytes) {
    const std::optional<std::string> slim = withStandIns(part, *message.GetDescriptor(), leadsToBulk, 0);
    if (slim && parseBinaryProto({source.name, *slim, source.stop}, *slim, message).ok()) return absl::OkStatus();
  }
  // Also after a failure, so that the error points into the file.
  return parseBinaryProto(source, part, message);
}

}  // namespace opdiff
