// Writes JSON front to back, since a report can be too large to build as a tree first.
//
//   JsonWriter json;
//   json.beginObject({{"op", "add"}}).key("sizes").array(sizes).end().take();  // {"op": "add", "sizes": [2, 3]}
#pragma once

#include <algorithm>
#include <concepts>
#include <cstdint>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

namespace opdiff {

// Null, a truth value, a number, or a string that it only borrows. Bytes that are not UTF-8 become U+FFFD.
struct JsonScalar {
  JsonScalar() : literal("null") {}
  JsonScalar(bool value) : literal(value ? "true" : "false") {}
  JsonScalar(std::integral auto number) : literal(std::to_string(number)) {}
  JsonScalar(const std::convertible_to<std::string_view> auto& string) : text(string) {}
  // With that many significant digits. JSON has no infinity, which becomes null.
  JsonScalar(double number, int digits);
  JsonScalar(double number) = delete;

  std::string literal;  // empty for a string
  std::string_view text;
};

class JsonWriter {
 public:
  // With no white space; with a space after each comma and colon, and a line end at the end; or also with a line for
  // each member.
  enum class Layout : std::uint8_t { kCompact, kSpaced, kIndented };
  using Members = std::initializer_list<std::pair<std::string_view, JsonScalar>>;

  explicit JsonWriter(Layout layout = Layout::kSpaced) : layout_(layout) {}

  // The next member starts a line.
  JsonWriter& line(std::size_t indent);
  JsonWriter& key(std::string_view name);
  JsonWriter& value(const JsonScalar& scalar) {
    return scalar.literal.empty() ? quote(scalar.text) : embed(scalar.literal);
  }
  // A value that another writer has written.
  JsonWriter& embed(std::string_view json) { return separate().put(json); }
  JsonWriter& members(Members list);
  JsonWriter& beginObject(Members first = {}) { return begin("{", '}').members(first); }
  JsonWriter& beginArray() { return begin("[", ']'); }
  JsonWriter& end();

  JsonWriter& object(Members list) { return beginObject(list).end(); }
  JsonWriter& array(auto&& items, const auto& writeItem) {
    beginArray();
    for (const auto& item : items) writeItem(item);
    return end();
  }
  JsonWriter& array(const auto& scalars) {
    return array(scalars, [this](const auto& item) { value(item); });
  }

  // Of what was written since the last `take`.
  std::size_t size() const { return size_; }
  std::string take() { return buffer_.substr(0, std::exchange(size_, 0)); }

 private:
  JsonWriter& begin(std::string_view opener, char closer);
  JsonWriter& separate();
  JsonWriter& quote(std::string_view text);
  // Unlike a string's own append this is inlined, which counts for a million nodes.
  JsonWriter& put(std::string_view text) {
    if (size_ + text.size() > buffer_.size()) buffer_.resize(std::max(size_ + text.size(), 2 * size_));
    size_ += text.copy(&buffer_[size_], text.size());
    return *this;
  }

  Layout layout_;
  std::string buffer_;
  std::size_t size_ = 0;
  std::string closers_;
  std::optional<std::size_t> indent_;  // of the next member, if it starts a line
  bool isFirst_ = true;
  bool followsKey_ = false;
};

}  // namespace opdiff
