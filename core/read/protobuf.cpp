#include "core/read/protobuf.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_format.h>
#include <absl/strings/str_split.h>
#include <google/protobuf/descriptor.h>
#include <google/protobuf/io/coded_stream.h>
#include <google/protobuf/io/tokenizer.h>
#include <google/protobuf/io/zero_copy_stream_impl_lite.h>
#include <google/protobuf/message.h>
#include <google/protobuf/stubs/common.h>
#include <google/protobuf/text_format.h>

#include <optional>

#include "core/base/status.h"
#include "core/base/text.h"
#include "core/read/proto_scanner.h"

// Protobuf 22 moved its logging and its string parameters to Abseil.
#define OPDIFF_OLD_PROTOBUF (GOOGLE_PROTOBUF_VERSION < 4022000)

namespace opdiff {
namespace {

namespace pb = google::protobuf;

absl::Status checkSize(const Source& source, std::string_view part) {
  return part.size() <= kMostMessageBytes ? absl::OkStatus() : messageTooLarge(source, source.offsetOf(part));
}

std::string tooDeep() { return "messages are nested deeper than the limit of " + withCommas(kMostNesting) + " levels"; }

// Hands out the bytes in blocks, and pretends that they have ended once a stop is requested.
class StoppableStream : public pb::io::ZeroCopyInputStream {
 public:
  StoppableStream(std::string_view bytes, const std::stop_token& stop)
      : blocks_(bytes.data(), static_cast<int>(bytes.size()), kBlockBytes), stop_(stop) {}

  bool Next(const void** data, int* size) override { return !stop_.stop_requested() && blocks_.Next(data, size); }
  void BackUp(int count) override { blocks_.BackUp(count); }
  bool Skip(int count) override { return blocks_.Skip(count); }
  std::int64_t ByteCount() const override { return blocks_.ByteCount(); }

 private:
  static constexpr int kBlockBytes = 1 << 20;

  pb::io::ArrayInputStream blocks_;
  const std::stop_token& stop_;
};

// The binary parser only says that it failed, so this walks the bytes again to find out where.
absl::Status locateDamage(const Source& source, std::string_view part, const pb::Descriptor* root) {
  struct Level {
    const pb::Descriptor* type;
    WireScanner scanner;
  };
  std::vector<Level> levels{{root, WireScanner(part)}};
  while (!levels.empty()) {
    const pb::Descriptor* type = levels.back().type;
    const std::string_view here = levels.back().scanner.rest();
    if (here.empty()) {
      levels.pop_back();
      continue;
    }
    const std::optional<WireField> field = levels.back().scanner.next();
    const std::size_t offset = source.offsetOf(here);
    if (field && field->cut && levels.size() == 1 && offset + here.size() == source.bytes.size()) {
      return source.errorAtByte(offset, absl::StrFormat("the file is cut short: it ends %s into the field that starts "
                                                        "here; copy or write it again",
                                                        counted(static_cast<std::int64_t>(here.size()), "byte")));
    }
    if (!field || field->cut) {
      return source.errorAtByte(offset, absl::StrFormat("the file is damaged: no field of %s fits here", type->name()));
    }
    const pb::FieldDescriptor* known = type->FindFieldByNumber(static_cast<int>(field->number));
    if (known == nullptr || known->message_type() == nullptr || field->type != WireType::kBytes) continue;
    if (levels.size() > kMostNesting) return source.errorAtByte(offset, tooDeep());
    levels.push_back({known->message_type(), WireScanner(field->body)});
  }
  return source.errorAtByte(source.offsetOf(part),
                            absl::StrFormat("the file is damaged: the %s that starts here holds a broken list of "
                                            "numbers or text that is not UTF-8",
                                            root->name()));
}

// Keeps the first error, since the later ones follow from it.
class TextErrors : public pb::io::ErrorCollector {
 public:
  struct Error {
    int line;
    int column;
    std::string what;
  };

  explicit TextErrors(std::vector<SkippedField>* skipped) : skipped_(skipped) {}

  const std::optional<Error>& first() const { return first_; }

#if OPDIFF_OLD_PROTOBUF
  void AddError(int line, int column, const std::string& what) override { keep(line, column, what); }
  void AddWarning(int line, int /*column*/, const std::string& what) override { noteSkipped(line, what); }
#else
  void RecordError(int line, int column, absl::string_view what) override { keep(line, column, toStd(what)); }
  void RecordWarning(int line, int /*column*/, absl::string_view what) override { noteSkipped(line, toStd(what)); }
#endif

 private:
  void keep(int line, int column, std::string_view what) {
    if (!first_) first_ = Error{line, column, std::string(what)};
  }

  void noteSkipped(int line, std::string_view what) {
    if (skipped_ == nullptr || what.find("has no field named") == std::string_view::npos) return;
    // The warning quotes the message's type, then the field.
    const std::vector<std::string> parts = absl::StrSplit(toAbsl(what), '"');
    if (parts.size() < 4) return;
    skipped_->push_back({parts[1].substr(parts[1].rfind('.') + 1), parts[3], static_cast<std::size_t>(line)});
  }

  std::vector<SkippedField>* skipped_;
  std::optional<Error> first_;
};

// Protobuf counts lines and columns from 0, with tab stops every eight columns.
std::size_t offsetIn(std::string_view text, int line, int column) {
  std::size_t at = 0;
  for (; line > 0; --line) {
    at = text.find('\n', at);
    if (at++ == std::string_view::npos) return text.size();
  }
  for (int reached = 0; reached < column && at < text.size() && text[at] != '\n'; ++at) {
    reached += text[at] == '\t' ? 8 - reached % 8 : 1;
  }
  return at;
}

std::optional<TextField> unclosedField(std::string_view text) {
  TextScanner scanner(text);
  std::optional<TextField> field = scanner.next();
  while (field && !field->cut) field = scanner.next();
  return field;
}

absl::Status explainTextError(const Source& source, std::string_view part, const TextErrors::Error& error) {
  const std::size_t offset = source.offsetOf(part) + offsetIn(part, error.line, error.column);
  if (error.what.find("too deep") != std::string::npos) return source.errorAt(offset, tooDeep());

  const bool inLastWord = source.bytes.find_first_of(" \n", offset) > source.bytes.find_last_not_of(" \t\r\n");
  if (const std::optional<TextField> open = inLastWord ? unclosedField(part) : std::nullopt) {
    const std::uint32_t line = LineCounter(source.bytes).lineAt(source.offsetOf(open->whole));
    return source.errorAt(offset, absl::StrFormat("the file ends inside the '%s' of line %d: it is cut short, or a "
                                                  "closing brace is missing",
                                                  open->name, line));
  }
  std::string what = error.what;
  if (what.ends_with('.')) what.pop_back();
  if (!what.empty()) what.front() = absl::ascii_tolower(what.front());
  return source.errorAt(offset, what);
}

}  // namespace

absl::Status messageTooLarge(const Source& source, std::size_t offset) {
  return source.errorAtByte(
      offset, "this message is larger than protobuf's limit of 2 GiB; write the graph without its large constants");
}

absl::Status parseBinaryProto(const Source& source, std::string_view part, pb::Message& message) {
  OPDIFF_RETURN_IF_ERROR(checkSize(source, part));
#if OPDIFF_OLD_PROTOBUF
  const pb::LogSilencer silencer;
#endif
  message.Clear();
  StoppableStream stream(part, source.stop);
  pb::io::CodedInputStream input(&stream);
  input.SetRecursionLimit(kMostNesting);
  const bool parsed = message.MergePartialFromCodedStream(&input) && input.ConsumedEntireMessage();
  OPDIFF_RETURN_IF_ERROR(source.checkStop());
  return parsed ? absl::OkStatus() : locateDamage(source, part, message.GetDescriptor());
}

absl::Status parseTextProto(const Source& source, std::string_view part, pb::Message& message,
                            std::vector<SkippedField>* skipped) {
  OPDIFF_RETURN_IF_ERROR(checkSize(source, part));
  TextErrors errors(skipped);
  pb::TextFormat::Parser parser;
  parser.RecordErrorsTo(&errors);
  parser.AllowUnknownField(true);
  parser.AllowPartialMessage(true);
  parser.SetRecursionLimit(kMostNesting);
  StoppableStream stream(part, source.stop);
  const bool parsed = parser.Parse(&stream, &message);
  OPDIFF_RETURN_IF_ERROR(source.checkStop());
  if (errors.first()) return explainTextError(source, part, *errors.first());
  return parsed ? absl::OkStatus() : source.errorAt(source.offsetOf(part), "this is not protobuf text");
}

}  // namespace opdiff
