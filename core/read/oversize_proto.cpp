#include "core/read/oversize_proto.h"

#include <algorithm>
#include <optional>
#include <string>

#include "core/base/status.h"
#include "core/read/hlo/hlo.h"
#include "core/read/profile/profiled_graph.h"
#include "core/read/proto_scanner.h"
#include "core/read/protobuf.h"
#include "core/read/stored_bytes.h"
#include "core/read/tensorflow/formats.h"

namespace opdiff {
namespace {

constexpr std::size_t kProbedBytes = 1 << 16;

// Empty if the file cannot be read.
std::string probe(const StoredBytes& file, std::uint64_t offset) {
  std::string bytes;
  return file.read(offset, std::min<std::uint64_t>(kProbedBytes, file.size() - offset), bytes).ok() ? bytes : "";
}

// Steps over the top-level fields while there is room for one that is too large.
absl::Status refuseOversizeField(const Source& source, const StoredBytes& file) {
  for (std::uint64_t offset = 0; offset + kMostMessageBytes < file.size();) {
    OPDIFF_RETURN_IF_ERROR(source.checkStop());
    const std::string bytes = probe(file, offset);
    WireScanner scanner(bytes);
    // The next field's tag and length may lie across the end, so a probe serves only while both surely fit.
    do {
      const std::optional<WireField> field = scanner.next();
      if (!field) return absl::OkStatus();
      const std::uint64_t body = field->type == WireType::kBytes ? field->value : field->body.size();
      if (body > file.size() - offset) return absl::OkStatus();
      const std::uint64_t size = field->whole.size() - field->body.size() + body;
      if (size > kMostMessageBytes) return messageTooLarge(source, offset);
      offset += size;
    } while (scanner.rest().size() >= 2 * kLongestVarint);
  }
  return absl::OkStatus();
}

}  // namespace

absl::Status refuseOversizeProto(const Source& source, const std::filesystem::path& path, std::uint64_t size) {
  if (size <= kMostMessageBytes) return absl::OkStatus();
  const StoredBytes file = StoredBytes::ofFile(source.name, path, size);
  const std::string start = probe(file, 0);
  if (looksLikeProfile(start)) return absl::OkStatus();
  // One that starts with its length instead has its arguments outside the message.
  if ((start.starts_with('\n') && looksLikeHloProto(start)) || looksLikeHloProtoText(start))
    return messageTooLarge(source, 0);
  return tf::looksLikeGraphDef(start, tf::Encoding::kBinary) ? refuseOversizeField(source, file) : absl::OkStatus();
}

}  // namespace opdiff
