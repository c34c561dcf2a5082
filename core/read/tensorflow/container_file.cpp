// A message that holds an excerpt, at any depth, is cut into its fields, and protobuf parses those that hold none. No
// such message may hold its own type, so the schema bounds the recursion here.
#include "core/read/tensorflow/container_file.h"

#include <absl/strings/str_format.h>

#include <memory>
#include <string>

#include "core/base/text.h"
#include "core/read/proto_scanner.h"

namespace opdiff::tf {
namespace {

namespace pb = google::protobuf;

constexpr std::string_view kNoField = "the file is damaged: no field fits here";

const pb::FieldDescriptor* lookUp(const WireField& field, const pb::Descriptor& type) {
  return type.FindFieldByNumber(static_cast<int>(field.number));
}

const pb::FieldDescriptor* lookUp(const TextField& field, const pb::Descriptor& type) {
  return type.FindFieldByName(std::string(field.name));
}

std::string describeCut(const WireField& field, bool isOutermost) {
  if (!isOutermost) return "the file is damaged: this field is longer than the message around it";
  return "the file is cut short: it ends " + counted(std::ssize(field.whole), "byte") +
         " into the field that starts here; copy or write it again";
}

std::string describeCut(const TextField& field, bool /*isOutermost*/) {
  return absl::StrFormat("the file ends inside this '%s': it is cut short, or a closing brace is missing", field.name);
}

}  // namespace

void ContainerFile::fail(std::string_view place, std::string_view what) {
  if (!status_.ok()) return;
  const std::size_t offset = source_.offsetOf(place);
  status_ = isText() ? source_.errorAt(offset, what) : source_.errorAtByte(offset, what);
}

std::optional<std::string_view> ContainerFile::contentOf(const Excerpt& any) {
  if (!isText()) return bytesOf(parse<BinaryAny>(any).value());
  // [type.googleapis.com/package.Message] { ... }
  const std::string_view text = bytesOf(any);
  const std::size_t opening = text.find_first_of("{<");
  const std::size_t closing = text.find_last_of("}>");
  if (closing == std::string_view::npos || closing < opening || text[text.find_first_not_of(" \t\r\n")] != '[') {
    return std::nullopt;
  }
  return text.substr(opening + 1, closing - opening - 1);
}

void ContainerFile::read(std::string_view body, const pb::Descriptor& type, pb::Message& into) {
  fail(source_.checkStop());
  if (!status_.ok()) return;
  if (&type == excerptType_) {
    static_cast<Excerpt&>(into).set_offset(source_.offsetOf(body));
    static_cast<Excerpt&>(into).set_size(body.size());
  } else if (!holdsExcerpt(&type)) {
    fail(isText() ? text_.parse(body, into).status() : parseBinaryProto(source_, body, into));
  } else if (isText()) {
    readEachField<TextScanner>(body, type, into);
  } else {
    readEachField<WireScanner>(body, type, into);
  }
}

template <typename Scanner>
void ContainerFile::readEachField(std::string_view body, const pb::Descriptor& type, pb::Message& into) {
  const pb::Reflection& fields = *into.GetReflection();
  Scanner scanner(body);
  for (auto field = scanner.next(); field && status_.ok(); field = scanner.next()) {
    if (field->cut) return fail(field->whole, describeCut(*field, body.size() == source_.bytes.size()));
    const pb::FieldDescriptor* known = lookUp(*field, type);
    if (known == nullptr) continue;
    const pb::Descriptor* inner = known->message_type();
    // Protobuf would merge the two, and an excerpt can stand for only one.
    if (inner == excerptType_ && !known->is_repeated() && fields.HasField(into, known)) {
      return fail(field->whole, "this field is given twice, as when files are joined; write the file again");
    }
    if (inner != nullptr) {
      read(field->body, *inner,
           known->is_repeated() ? *fields.AddMessage(&into, known) : *fields.MutableMessage(&into, known));
    } else if (isText()) {
      const std::unique_ptr<pb::Message> piece(into.New());  // since the text parser clears a message
      fail(text_.parse(field->whole, *piece).status());
      into.MergeFrom(*piece);
    } else if (!into.MergeFromString(std::string(field->whole))) {
      fail(field->whole, kNoField);
    }
  }
  if (scanner.rest().empty()) return;
  fail(scanner.rest(), isText() ? "expected a field, as in 'name: value' or 'name {'" : kNoField);
}

bool ContainerFile::holdsExcerpt(const pb::Descriptor* type) {
  const auto [known, isNew] = holdsExcerpt_.try_emplace(type, type == excerptType_);
  if (!isNew || type == nullptr) return known->second;
  for (int i = 0; i < type->field_count(); ++i) {
    if (holdsExcerpt(type->field(i)->message_type())) holdsExcerpt_[type] = true;
  }
  return holdsExcerpt_[type];
}

}  // namespace opdiff::tf
