// Picks single fields out of a protobuf message, binary or text, and leaves the rest unparsed. A container is mostly
// things of no use here around a few GraphDefs, which stay views into the file and so keep their places in it.
//
//   RawFile file(source, Encoding::kText);
//   const RawMessage info = RawMessage(file, source.bytes).child({"meta_info_def", 1});
//   const std::vector<std::string> tags = info.strings({"tags", 4});
//   OPDIFF_RETURN_IF_ERROR(file.status());
//
// As with a stream, a failure gives empty values and is remembered, so that it needs checking only once.
#pragma once

#include <absl/status/status.h>

#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "core/read/proto_scanner.h"
#include "core/read/source.h"

namespace opdiff::tf {

enum class Encoding : std::uint8_t { kBinary, kText };

// For Module::format: "graphdef-text".
inline std::string formatName(std::string_view message, Encoding encoding) {
  return std::string(message) + (encoding == Encoding::kText ? "-text" : "-binary");
}

// What the two encodings call one field.
struct Field {
  std::string_view name;
  std::uint32_t number = 0;
};

class RawFile {
 public:
  RawFile(const Source& source, Encoding encoding) : source_(source), encoding_(encoding) {}

  const Source& source() const { return source_; }
  bool isText() const { return encoding_ == Encoding::kText; }
  // The first failure.
  const absl::Status& status() const { return status_; }
  void fail(absl::Status status) { status_.Update(std::move(status)); }
  // `place` is a view into the file.
  void fail(std::string_view place, std::string_view what);

 private:
  const Source& source_;
  Encoding encoding_;
  absl::Status status_;
};

// An absent field reads as empty or 0. Of a singular field that is repeated, the last counts.
class RawMessage {
 public:
  // `body` is a view into the file: a message's fields without its brackets.
  RawMessage(RawFile& file, std::string_view body);

  RawFile& file() const { return *file_; }
  std::string_view body() const { return body_; }

  bool has(Field field) const;
  // Messages as they are written. In a binary file, also strings.
  std::vector<std::string_view> bodies(Field field) const;
  std::string_view bodyOf(Field field) const;
  RawMessage child(Field field) const { return {*file_, bodyOf(field)}; }
  std::vector<RawMessage> children(Field field) const;

  std::vector<std::string> strings(Field field) const;
  std::string string(Field field) const;
  // Also reads truth values, and data types by name.
  std::vector<std::int64_t> integers(Field field) const;
  std::int64_t integer(Field field) const;
  // The little-endian bytes of a list of floats, which have `size` 4, or of doubles.
  std::string floatBytes(Field field, std::size_t size) const;

 private:
  struct Entry {
    Field field;
    std::string_view body;
    WireType type = WireType::kBytes;
    std::uint64_t varint = 0;
  };

  void cutBinary();
  void cutText();
  bool matches(const Entry& entry, Field field) const;
  // The items of a text field, whether it is repeated or written as a list.
  std::vector<std::string_view> words(Field field) const;

  RawFile* file_;
  std::string_view body_;
  std::vector<Entry> entries_;
};

}  // namespace opdiff::tf
