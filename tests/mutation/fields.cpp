// The mutators of protobuf and JSON. Each encoding only says how a message is cut into fields and put together again.
#include <absl/strings/ascii.h>
#include <absl/strings/escaping.h>
#include <absl/strings/str_format.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstring>
#include <map>
#include <optional>
#include <set>
#include <utility>
#include <vector>

#include "core/base/text.h"
#include "core/read/tensorflow/record_checksum.h"
#include "tests/mutation/field_names.h"
#include "tests/mutation/lexer.h"
#include "tests/mutation/mutation.h"

namespace opdiff::test {
namespace {

enum class Kind : std::uint8_t { kToken, kVarint, kFixed, kBytes };

struct Field {
  std::string name;
  Kind kind = Kind::kToken;
  // Views into the file. `whole` is what goes when it is dropped.
  std::string_view whole;
  std::string_view value;
  std::string_view tag;
  bool isMessage = false;
  std::vector<Field> members;
};

std::optional<std::uint64_t> takeNumber(std::string_view& bytes) {
  std::uint64_t number = 0;
  for (int shift = 0; shift < 64 && !bytes.empty(); shift += 7) {
    const auto byte = static_cast<std::uint8_t>(bytes.front());
    bytes.remove_prefix(1);
    number |= std::uint64_t{byte & 0x7fU} << shift;
    if (byte < 0x80) return number;
  }
  return std::nullopt;
}

std::string varint(std::uint64_t number) {
  std::string bytes;
  for (; number >= 0x80; number >>= 7) bytes += static_cast<char>(number | 0x80);
  return bytes + static_cast<char>(number);
}

bool isPrintable(std::string_view bytes) { return std::ranges::all_of(bytes, absl::ascii_isprint); }

Kind kindOf(std::uint64_t wire) { return wire == 0 ? Kind::kVarint : wire == 2 ? Kind::kBytes : Kind::kFixed; }

// For a packed list.
std::set<std::string> withEachNumberChanged(std::string_view numbers) {
  std::set<std::string> all;
  for (std::string_view rest = numbers; !rest.empty(); takeNumber(rest)) {
    all.insert(spliced(numbers, rest.substr(0, 1), std::string{static_cast<char>(rest.front() ^ 1)}));
  }
  return all;
}

std::set<std::string> withEachFlagSet(std::string_view flags) {
  std::set<std::string> all;
  for (std::size_t at = 0; at < flags.size(); ++at) all.insert(spliced(flags, flags.substr(at, 1), "\1"));
  return all;
}

// Nothing unless all the bytes are fields. Bytes that only look like a message get mutated as one, which does as well.
std::optional<std::vector<Field>> cutBinary(std::string_view bytes, const std::string& type) {
  constexpr std::uint64_t kMostFields = 1000;
  std::vector<Field> fields;
  while (!bytes.empty()) {
    const std::string_view start = bytes;
    const std::uint64_t tag = takeNumber(bytes).value_or(0);
    const std::uint64_t wire = tag % 8;
    if (tag < 8 || tag / 8 > kMostFields || (wire > 2 && wire != 5)) return std::nullopt;
    const FieldName name = nameOfField(type, tag / 8);
    Field field{.name = name.name, .tag = start.substr(0, start.size() - bytes.size())};
    field.kind = kindOf(wire);
    std::uint64_t size = wire == 1 ? 8 : 4;
    if (field.kind != Kind::kFixed) {
      std::string_view after = bytes;
      const std::optional<std::uint64_t> number = takeNumber(after);
      if (!number) return std::nullopt;
      size = field.kind == Kind::kBytes ? *number : bytes.size() - after.size();
      if (field.kind == Kind::kBytes) bytes = after;
    }
    if (size > bytes.size()) return std::nullopt;
    field.value = bytes.substr(0, size);
    field.whole = spanning(start, field.value);
    bytes.remove_prefix(size);
    if (field.kind == Kind::kBytes && !isPrintable(field.value) && !field.name.ends_with("_ids")) {
      std::optional<std::vector<Field>> members = cutBinary(field.value, name.type);
      field.isMessage = members.has_value();
      if (members) field.members = *std::move(members);
    }
    fields.push_back(std::move(field));
  }
  return fields;
}

std::string_view unquoted(std::string_view token) {
  return token.starts_with('"') ? token.substr(1, token.size() - 2) : token;
}

// Serves protobuf's text and JSON, which differ in quotes and commas.
class TextCutter {
 public:
  explicit TextCutter(std::string_view text) : tokens_(lex(text)) {}

  std::vector<Field> cutMembers() {
    std::vector<Field> fields;
    while (at_ < tokens_.size() && tokens_[at_] != "}") {
      const std::size_t first = at_;
      const std::string name(unquoted(tokens_[at_++]));
      skip(":");
      if (!skip("[")) {
        fields.push_back(cutValue(name, first));
        continue;
      }
      while (!skip("]")) fields.push_back(cutValue(name, at_));
      skip(",");
    }
    return fields;
  }

  bool skip(std::string_view sign) {
    const bool isThere = at_ < tokens_.size() && tokens_[at_] == sign;
    at_ += isThere ? 1 : 0;
    return isThere;
  }

 private:
  Field cutValue(const std::string& name, std::size_t first) {
    Field field{.name = name, .value = tokens_.at(at_++)};
    field.isMessage = field.value == "{";
    if (field.isMessage) {
      field.members = cutMembers();
      skip("}");
    }
    // One comma goes with it.
    if (!skip(",") && first > 0 && tokens_[first - 1] == ",") --first;
    field.whole = spanning(tokens_[first], tokens_[at_ - 1]);
    return field;
  }

  std::vector<std::string_view> tokens_;
  std::size_t at_ = 0;
};

// Its scalars, without the key of a map's entry.
std::string textOf(const Field& field) {
  if (field.isMessage) {
    std::string text;
    for (const Field& member : field.members) {
      if (member.name == "key" || text.size() > 80) continue;
      const std::string inner = textOf(member);
      text += (text.empty() || inner.empty() ? "" : " ") + inner;
    }
    return text;
  }
  if (field.value == "true" || field.value == "false") return field.value == "true" ? "1" : "0";
  if (field.kind == Kind::kToken) return std::string(unquoted(field.value).substr(0, 80));
  std::string_view bytes = field.value;
  if (field.kind == Kind::kVarint) {
    const auto number = static_cast<std::int64_t>(takeNumber(bytes).value_or(0));
    // The high half of one of XLA's ids only repeats the computation's.
    return std::to_string(field.name.ends_with("id") ? static_cast<std::uint32_t>(number) : number);
  }
  return absl::CEscape(toAbsl(bytes.substr(0, 80)));
}

// "attr.T" for an entry of a map, and "node(MatMul)" for what has an op or the like.
std::string stepTo(const Field& field) {
  constexpr auto kTelling = std::to_array<std::string_view>({"op", "opcode", "local_name", "tag"});
  // Only their contents tell these two from others of their kind.
  if (field.name == "bare_concrete_function" && field.whole.find("signature_wrapper") == std::string_view::npos)
    return "repeated_trace";
  if (field.name == "node" && field.whole.find(".ATTRIBUTES/VARIABLE_VALUE") != std::string_view::npos)
    return "checkpoint_objects";
  for (const Field& member : field.members) {
    if (member.name == "key") return field.name + '.' + textOf(member);
    if (!member.isMessage && std::ranges::count(kTelling, member.name) > 0)
      return field.name + '(' + textOf(member) + ')';
  }
  return field.name;
}

class FieldMutator {
 public:
  FieldMutator(std::string_view file, Random& random, const Visit& visit)
      : file_(file), random_(random), visit_(visit) {}

  void run(const std::vector<Field>& fields, const std::string& path = "") {
    gather(fields, "");
    mutate(fields, "", path);
  }

 private:
  void gather(const std::vector<Field>& fields, const std::string& kind) {
    for (const Field& field : fields) {
      const std::string own = kind + '.' + field.name;
      if (field.isMessage) gather(field.members, own);
      if (!field.isMessage) values_[{own, field.kind}].push_back(field.value);
    }
  }

  void mutate(const std::vector<Field>& fields, const std::string& kind, const std::string& path) {
    for (const Field& field : fields) {
      const std::string own = kind + '.' + field.name;
      const Mutation drop{.edit = Edit::kDrop, .field = path + stepTo(field), .value = textOf(field)};
      // Dropping a message that holds one message only drops that one.
      if (field.members.size() != 1 || !field.members[0].isMessage) emit(drop, field.whole, "");
      // Python's None has no parts.
      if (field.name == "values" && drop.value.empty()) continue;
      if (field.isMessage) {
        enclosing_.push_back(&field);
        mutate(field.members, own, path + stepTo(field) + '.');
        enclosing_.pop_back();
        continue;
      }
      if (mutateWithinString(field, path + field.name + '.')) continue;
      std::set<std::string> others = variants(field);
      const std::vector<std::string_view>& pool = values_[{own, field.kind}];
      // An entry with another's key is as good as dropped.
      if (field.name != "key" && (field.kind != Kind::kBytes || isPrintable(field.value)))
        others.emplace(pool[random_() % pool.size()]);
      others.erase(std::string(field.value));
      for (const std::string& other : others) {
        Mutation change = drop;
        change.detail = textOf({.name = field.name, .kind = field.kind, .value = other});
        if (field.kind == Kind::kVarint && change.detail == drop.value) continue;
        // In protobuf, a number that is zero is as good as dropped.
        const bool mayBeUnset = field.kind == Kind::kVarint || field.name == "elem_type";
        if (!mayBeUnset || change.detail != "0") change.edit = Edit::kChange;
        emit(std::move(change), field.whole, withValue(field, field.value, other));
      }
    }
  }

  // False unless it is a string of a text format that holds a binary message.
  bool mutateWithinString(const Field& field, const std::string& path) {
    if (field.kind != Kind::kToken || field.name != "s") return false;
    const bool isJson = field.whole.find("\"s\"") != std::string_view::npos;
    const absl::string_view text = toAbsl(unquoted(field.value));
    std::string bytes;
    if (!(isJson ? absl::Base64Unescape(text, &bytes) : absl::CUnescape(text, &bytes))) return false;
    const std::optional<std::vector<Field>> members = isPrintable(bytes) ? std::nullopt : cutBinary(bytes, "Config");
    if (!members) return false;
    const Visit inner = [&](const Mutation& mutation) {
      const std::string other = isJson ? absl::Base64Escape(mutation.file) : absl::CEscape(mutation.file);
      emit(mutation, field.value, '"' + other + '"');
    };
    FieldMutator(bytes, random_, inner).run(*members, path);
    return true;
  }

  std::set<std::string> variants(const Field& field) {
    // Misspelled, it might be its neighbour's.
    if (field.name == "key" && field.kind == Kind::kBytes) return {std::string(field.value) + 'x'};
    if (field.name == "key" && field.value.starts_with('"')) return {"\"x" + std::string(field.value.substr(1))};
    // Every negative size is an unknown one.
    if (field.kind == Kind::kVarint && textOf(field).starts_with('-')) return {varint(1)};
    // Clearing one would not tell, for a dimension without a bound is dynamic in any case.
    if (field.name == "is_dynamic_dimension") return withEachFlagSet(field.value);
    if (field.kind == Kind::kToken) {
      const std::vector<std::string> all = variantsOf(field.value, random_);
      return {all.begin(), all.end()};
    }
    if (field.kind == Kind::kBytes && isPrintable(field.value)) return {misspelled(field.value, random_)};
    if (field.name.ends_with("_ids")) return withEachNumberChanged(field.value);
    constexpr std::size_t kMostBytes = 8;
    const std::size_t count = field.kind == Kind::kBytes ? std::min(field.value.size(), kMostBytes) : 1;
    std::set<std::string> all;
    for (std::size_t i = 0; i < count; ++i) {
      std::string other(field.value);
      other[field.value.size() > kMostBytes && field.kind == Kind::kBytes ? random_() % other.size() : i] ^= 1;
      all.insert(std::move(other));
    }
    return all;
  }

  // The whole field, with a part of its value replaced.
  static std::string withValue(const Field& field, std::string_view part, std::string_view replacement) {
    if (field.kind != Kind::kBytes) return spliced(field.whole, part, replacement);
    const std::string value = spliced(field.value, part, replacement);
    return std::string(field.tag) + varint(value.size()) + value;
  }

  void emit(Mutation mutation, std::string_view part, std::string replacement) {
    for (auto outer = enclosing_.rbegin(); outer != enclosing_.rend() && (*outer)->kind == Kind::kBytes; ++outer) {
      replacement = withValue(**outer, part, replacement);
      part = (*outer)->whole;
    }
    mutation.file = spliced(file_, part, replacement);
    visit_(mutation);
  }

  std::string_view file_;
  Random& random_;
  const Visit& visit_;
  std::map<std::pair<std::string, Kind>, std::vector<std::string_view>> values_;
  std::vector<const Field*> enclosing_;
};

// JSON spells a field in camel case. The keys of `attr` are no fields.
void spellAsProtobuf(std::vector<Field>& fields, bool areKeys) {
  for (Field& field : fields) {
    std::string name;
    for (const char c : field.name) {
      name += !areKeys && absl::ascii_isupper(c) ? std::string{'_', absl::ascii_tolower(c)} : std::string{c};
    }
    field.name = name;
    spellAsProtobuf(field.members, name == "attr");
  }
}

template <typename Number>
std::string bytesOf(Number number) {
  return {reinterpret_cast<const char*>(&number), sizeof(number)};
}

}  // namespace

Mutator binaryProto(std::string type) {
  return [type = std::move(type)](std::string_view file, Random& random, const Visit& visit) {
    FieldMutator(file, random, visit).run(cutBinary(file, type).value());
  };
}

void textProto(std::string_view file, Random& random, const Visit& visit) {
  FieldMutator(file, random, visit).run(TextCutter(file).cutMembers());
}

void json(std::string_view file, Random& random, const Visit& visit) {
  TextCutter cutter(file);
  cutter.skip("{");
  std::vector<Field> fields = cutter.cutMembers();
  spellAsProtobuf(fields, false);
  FieldMutator(file, random, visit).run(fields);
}

void eventFile(std::string_view file, Random& random, const Visit& visit) {
  constexpr std::size_t kHeader = 12;
  constexpr std::size_t kFooter = 4;
  for (std::string_view rest = file; !rest.empty();) {
    std::uint64_t size = 0;
    std::memcpy(&size, rest.data(), sizeof(size));
    const std::string_view record = rest.substr(0, kHeader + size + kFooter);
    rest.remove_prefix(record.size());
    binaryProto("Event")(record.substr(kHeader, size), random, [&](Mutation event) {
      const std::string length = bytesOf<std::uint64_t>(event.file.size());
      event.file =
          spliced(file, record,
                  length + bytesOf(tf::recordChecksum(length)) + event.file + bytesOf(tf::recordChecksum(event.file)));
      visit(event);
    });
    for (const std::string_view framing : {record.substr(0, kHeader), record.substr(kHeader + size)}) {
      everyByte()(framing, random, [&](Mutation flip) {
        flip.file = spliced(file, framing, flip.file);
        visit(flip);
      });
    }
  }
}

Mutator everyByte(std::function<ByteNames(std::string_view file)> describe, std::string masks) {
  return [describe = std::move(describe), masks = std::move(masks)](std::string_view file, Random& random,
                                                                    const Visit& visit) {
    const ByteNames names = describe ? describe(file) : ByteNames(file.size(), "data");
    for (std::size_t at = 0; at < file.size(); ++at) {
      if (names.at(at).empty()) continue;
      const auto flipped = [&](int bit) {
        return spliced(file, file.substr(at, 1), std::string{static_cast<char>(file[at] ^ bit)});
      };
      const int mask = masks.empty() ? 0xff : static_cast<unsigned char>(masks.at(at));
      int bit = 0;
      while (bit == 0 || (mask != 0 && (mask & bit) == 0)) bit = 1 << (random() % 8);
      Mutation mutation{.field = names[at], .value = absl::StrFormat("%d^%d", at, bit), .file = flipped(bit)};
      for (int other = 1; mask == 0 && other <= 0x80; other *= 2) mutation.otherTries.push_back(flipped(other));
      visit(mutation);
    }
  };
}

}  // namespace opdiff::test
