// The JSON library reports tokens, and a stack of open brackets says which field of which message each one fills.
#include "core/read/proto_json.h"

#include <absl/container/flat_hash_set.h>
#include <absl/strings/escaping.h>
#include <absl/strings/numbers.h>
#include <absl/strings/str_format.h>
#include <google/protobuf/descriptor.h>
#include <google/protobuf/message.h>

#include <algorithm>
#include <istream>
#include <nlohmann/json.hpp>
#include <streambuf>
#include <string>
#include <utility>
#include <vector>

#include "core/base/text.h"
#include "core/read/string_constant.h"

namespace opdiff {
namespace {

namespace pb = google::protobuf;
using pb::FieldDescriptor;

// Tells how far the parser has read, which it does not say itself.
class Cursor : public std::streambuf {
 public:
  explicit Cursor(std::string_view text) {
    char* begin = const_cast<char*>(text.data());
    setg(begin, begin, begin + text.size());
  }

  std::size_t lastRead() const { return gptr() == eback() ? 0 : gptr() - eback() - 1; }
  // Whether the parser asked for more than there is.
  bool isExhausted() const { return isExhausted_; }

 private:
  int_type underflow() override {
    isExhausted_ = true;
    return traits_type::eof();
  }

  bool isExhausted_ = false;
};

// Where a value goes. Nowhere if `field` is null.
struct Slot {
  pb::Message* message = nullptr;
  const FieldDescriptor* field = nullptr;

  template <typename Value>
  using Setter = void (pb::Reflection::*)(pb::Message*, const FieldDescriptor*, Value) const;

  template <typename Value>
  void store(Value value, Setter<Value> set, Setter<Value> add) const {
    (message->GetReflection()->*(field->is_repeated() ? add : set))(message, field, std::move(value));
  }

  template <typename Value>
  bool storeParsed(bool (*parse)(absl::string_view, Value*), const std::string& text, Setter<Value> set,
                   Setter<Value> add) const {
    Value value{};
    if (!parse(text, &value)) return false;
    store(value, set, add);
    return true;
  }

  void storeString(std::string value) const {
    if (field->is_repeated()) {
      message->GetReflection()->AddString(message, field, std::move(value));
    } else {
      message->GetReflection()->SetString(message, field, std::move(value));
    }
  }

  pb::Message* openMessage() const {
    const pb::Reflection* reflection = message->GetReflection();
    return field->is_repeated() ? reflection->AddMessage(message, field) : reflection->MutableMessage(message, field);
  }

  // The schema declares a map as a list of these.
  bool isMap() const {
    const pb::Descriptor* entry = field->message_type();
    return entry != nullptr && entry->field_count() == 2 && entry->field(0)->name() == "key";
  }
};

// An open bracket.
struct Level {
  enum Kind : std::uint8_t { kMessage, kMap, kList, kBytes, kSkipped };

  Kind kind = kSkipped;
  // For a message, itself. For the others, the field that they are the value of.
  Slot own;
  // For the value that comes next.
  Slot next;
};

// The methods in snake_case are the JSON library's interface. Each returns whether to go on.
class JsonParser final : public nlohmann::json_sax<nlohmann::json> {
 public:
  JsonParser(const Source& source, pb::Message& root, const JsonDialect& dialect)
      : source_(source), root_(root), dialect_(dialect), cursor_(source.bytes), lines_(source.bytes) {}

  absl::StatusOr<JsonFacts> run() && {
    std::istream input(&cursor_);
    nlohmann::json::sax_parse(input, this);
    if (!status_.ok()) return status_;
    if (!facts_.isWrapped && !rootWarnings_.empty()) {
      facts_.warnings.insert(facts_.warnings.end(), rootWarnings_.begin(), rootWarnings_.end());
      facts_.hasUnknownField = true;
    }
    return std::move(facts_);
  }

  bool null() override { return true; }
  bool boolean(bool value) override { return scalar(value ? "true" : "false", false); }
  bool number_integer(std::int64_t value) override { return scalar(std::to_string(value), false); }
  bool number_unsigned(std::uint64_t value) override { return scalar(std::to_string(value), false); }
  bool number_float(double /*value*/, const std::string& text) override {
    // A whole number may have been through a float.
    return scalar(text.ends_with(".0") ? text.substr(0, text.size() - 2) : text, false);
  }
  bool string(std::string& value) override { return scalar(value, true); }
  bool binary(binary_t& /*value*/) override { return true; }

  bool start_object(std::size_t /*size*/) override {
    if (levels_.empty() || std::exchange(atWrappedKey_, false)) return open({Level::kMessage, {&root_}});
    const Slot slot = levels_.back().next;
    if (slot.field == nullptr) return open({});
    const bool isItem = levels_.back().kind == Level::kList;
    if (slot.isMap() && !isItem) return open({Level::kMap, slot});
    if (slot.field->message_type() == nullptr || (slot.field->is_repeated() && !isItem))
      return misfit(slot, "an object");
    if (slot.field->message_type()->name() == "Unread") return open({});
    pb::Message* message = slot.openMessage();
    if (message->GetDescriptor() == dialect_.node) facts_.nodeLines[message] = line();
    return open({Level::kMessage, {message}});
  }

  bool key(std::string& name) override {
    Level& level = levels_.back();
    if (level.kind == Level::kMessage) level.next = findSlot(*level.own.message, name);
    if (level.kind != Level::kMap) return true;
    pb::Message* entry = level.own.openMessage();
    level.next = {entry, entry->GetDescriptor()->field(1)};
    return store({entry, entry->GetDescriptor()->field(0)}, name, true);
  }

  bool start_array(std::size_t /*size*/) override {
    const Slot slot = levels_.empty() ? Slot() : levels_.back().next;
    if (slot.field == nullptr) return open({});
    const Level::Kind outer = levels_.back().kind;
    if (slot.field->is_repeated() && outer != Level::kList && outer != Level::kBytes) {
      return open({Level::kList, slot, slot});
    }
    if (slot.field->type() != FieldDescriptor::TYPE_BYTES || outer == Level::kBytes) return misfit(slot, "a list");
    return open({Level::kBytes, slot, slot});
  }

  bool end_object() override { return close(); }
  bool end_array() override { return close(); }

  bool parse_error(std::size_t /*position*/, const std::string& /*token*/,
                   const nlohmann::json::exception& error) override {
    const std::string_view what = error.what();
    if (!levels_.empty() && cursor_.isExhausted()) {
      return fail("the file ends inside the JSON: it is cut short, or a bracket is missing");
    }
    // The library starts with its own name for the error and for the place.
    const std::size_t dash = what.find(" - ");
    return fail("this is not valid JSON: " +
                std::string(dash == std::string_view::npos ? what : what.substr(dash + 3)));
  }

 private:
  std::uint32_t line() { return lines_.lineAt(cursor_.lastRead()); }

  bool fail(std::string_view what) {
    status_ = source_.errorAt(cursor_.lastRead(), what);
    return false;
  }

  bool misfit(Slot slot, std::string_view found) {
    return fail(absl::StrFormat("'%s' holds %s%s, not %s", slot.field->json_name(),
                                slot.field->is_repeated() ? "a list of " : "", slot.field->type_name(), found));
  }

  void warnOnce(const std::string& about, std::string_view what) {
    if (!warnedAbout_.insert(about).second) return;
    // Whether the outermost keys are the message's is known only at the end.
    (levels_.size() == 1 ? rootWarnings_ : facts_.warnings).push_back(absl::StrFormat("line %d: %s", line(), what));
  }

  bool open(Level level) {
    atWrappedKey_ = false;
    if (levels_.size() >= kMostNesting) {
      return fail("the JSON is nested deeper than the limit of " + withCommas(kMostNesting) + " levels");
    }
    levels_.push_back(level);
    status_ = source_.checkStop();
    return status_.ok();
  }

  bool close() {
    if (levels_.back().kind == Level::kBytes) levels_.back().own.storeString(std::exchange(bytes_, {}));
    levels_.pop_back();
    return true;
  }

  static Slot slotOf(pb::Message& message, const std::string& name) {
    const FieldDescriptor* field = message.GetDescriptor()->FindFieldByCamelcaseName(name);
    return {&message, field != nullptr ? field : message.GetDescriptor()->FindFieldByName(name)};
  }

  Slot findSlot(pb::Message& message, const std::string& name) {
    const bool mayBeWrapper = levels_.size() == 1 && dialect_.wrapper != nullptr;
    atWrappedKey_ = mayBeWrapper && name == dialect_.wrappedKey;
    if (atWrappedKey_) {
      facts_.isWrapped = true;
      return {};
    }
    const Slot slot = slotOf(message, name);
    const bool isInWrapper =
        dialect_.wrapper != nullptr && message.GetDescriptor()->containing_type() == dialect_.wrapper->GetDescriptor();
    if (slot.field != nullptr || isInWrapper) return slot;
    warnOnce(name, absl::StrFormat("the unknown field '%s' is skipped and not compared", name));
    if (levels_.size() > 1) facts_.hasUnknownField = true;
    return mayBeWrapper ? slotOf(*dialect_.wrapper, name) : slot;
  }

  bool scalar(const std::string& text, bool isQuoted) {
    if (levels_.empty() || levels_.back().next.field == nullptr) return true;
    const Level& level = levels_.back();
    if (level.kind != Level::kBytes) return store(level.next, text, isQuoted);
    int byte = 0;
    if (!absl::SimpleAtoi(text, &byte)) return misfit(level.own, stringText(text));
    bytes_.push_back(static_cast<char>(byte));
    return true;
  }

  // Numbers may be quoted, so every value comes as text.
  bool store(Slot slot, const std::string& text, bool isQuoted) {
    return convert(slot, text, isQuoted) || misfit(slot, isQuoted ? stringText(text) : text);
  }

  bool convert(Slot slot, const std::string& text, bool isQuoted) {
    using R = pb::Reflection;
    switch (slot.field->cpp_type()) {
      case FieldDescriptor::CPPTYPE_INT32:
        return slot.storeParsed<std::int32_t>(absl::SimpleAtoi, text, &R::SetInt32, &R::AddInt32);
      case FieldDescriptor::CPPTYPE_INT64:
        return slot.storeParsed<std::int64_t>(absl::SimpleAtoi, text, &R::SetInt64, &R::AddInt64);
      case FieldDescriptor::CPPTYPE_UINT32:
        return slot.storeParsed<std::uint32_t>(absl::SimpleAtoi, text, &R::SetUInt32, &R::AddUInt32);
      case FieldDescriptor::CPPTYPE_UINT64:
        return slot.storeParsed<std::uint64_t>(absl::SimpleAtoi, text, &R::SetUInt64, &R::AddUInt64);
      case FieldDescriptor::CPPTYPE_FLOAT:
        return slot.storeParsed<float>(absl::SimpleAtof, text, &R::SetFloat, &R::AddFloat);
      case FieldDescriptor::CPPTYPE_DOUBLE:
        return slot.storeParsed<double>(absl::SimpleAtod, text, &R::SetDouble, &R::AddDouble);
      case FieldDescriptor::CPPTYPE_BOOL:
        return slot.storeParsed<bool>(absl::SimpleAtob, text, &R::SetBool, &R::AddBool);
      case FieldDescriptor::CPPTYPE_ENUM: return convertEnumerator(slot, text);
      case FieldDescriptor::CPPTYPE_STRING: return isQuoted && convertString(slot, text);
      default: return false;
    }
  }

  static bool convertString(Slot slot, const std::string& text) {
    std::string value;
    if (slot.field->type() != FieldDescriptor::TYPE_BYTES) {
      value = text;
    } else if (!absl::Base64Unescape(text, &value) && !absl::WebSafeBase64Unescape(text, &value)) {
      return false;
    }
    slot.storeString(std::move(value));
    return true;
  }

  bool convertEnumerator(Slot slot, const std::string& text) {
    int number = 0;
    if (const pb::EnumValueDescriptor* known = slot.field->enum_type()->FindValueByName(text)) {
      number = known->number();
    } else if (!absl::SimpleAtoi(text, &number)) {
      if (dialect_.unknownEnumerator == nullptr) return false;
      warnOnce(text, dialect_.enumeratorWarning(text));
      number = dialect_.unknownEnumerator(text);
    }
    slot.store<int>(number, &pb::Reflection::SetEnumValue, &pb::Reflection::AddEnumValue);
    return true;
  }

  const Source& source_;
  pb::Message& root_;
  const JsonDialect& dialect_;
  JsonFacts facts_;
  Cursor cursor_;
  LineCounter lines_;
  std::vector<Level> levels_;
  bool atWrappedKey_ = false;
  // Of the open kBytes level.
  std::string bytes_;
  absl::flat_hash_set<std::string> warnedAbout_;
  std::vector<std::string> rootWarnings_;
  absl::Status status_;
};

}  // namespace

absl::StatusOr<JsonFacts> parseJsonProto(const Source& source, pb::Message& message, const JsonDialect& dialect) {
  return JsonParser(source, message, dialect).run();
}

std::string_view firstJsonKey(std::string_view text) {
  for (const char opening : {'{', '"'}) {
    text.remove_prefix(std::min(text.find_first_not_of(" \t\r\n"), text.size()));
    if (!text.starts_with(opening)) return {};
    text.remove_prefix(1);
  }
  return text.substr(0, text.find('"'));
}

}  // namespace opdiff
