#include "core/read/hlo/shape_parser.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_split.h>
#include <absl/strings/strip.h>

#include <string>
#include <vector>

#include "core/base/text.h"
#include "core/graph/element_type.h"

namespace opdiff::hlo {
namespace {

constexpr std::string_view kBuffer = "b";

// Takes the layout that follows a shape's dimensions, but not the body that follows a signature.
std::string_view takeLayout(Scanner& scanner, bool mayStandApart) {
  const std::size_t start = scanner.offset();
  const bool adjacent = scanner.adjacent() == '{';
  if ((adjacent || mayStandApart) && scanner.take('{')) {
    const char first = scanner.peek();
    scanner.rewind(start);
    if (absl::ascii_isdigit(first) || first == ':' || (adjacent && first == '}')) return scanner.group();
  }
  scanner.rewind(start);
  return {};
}

// A bounded dimension counts at its bound, as its buffer does.
std::optional<std::int64_t> bytesOf(std::string_view element, std::string_view dimensions) {
  if (element == "token") return 0;
  std::vector<std::int64_t> sizes;
  for (const auto size : absl::StrSplit(toAbsl(dimensions), absl::ByAnyChar("[,]"), absl::SkipEmpty())) {
    sizes.push_back(parseInteger(toStd(absl::StripPrefix(size, "<="))).value_or(-1));
  }
  return arrayBytes(element, sizes);
}

}  // namespace

bool atShape(Scanner& scanner) {
  const char first = scanner.peek();
  if (first == '(' || first == '%') return first == '(';
  const std::size_t start = scanner.offset();
  const std::string_view word = scanner.name();
  const bool found = !word.empty() && scanner.peek() == (word == kBuffer ? '(' : '[');
  scanner.rewind(start);
  return found;
}

const Type* ShapeParser::parse(Scanner& scanner, int depth, bool layoutMayStandApart) {
  if (scanner.tooDeep(depth)) return unknown();
  if (scanner.peek() == '(') return parseTuple(scanner, depth);
  if (const Type* known = takeKnown(scanner)) return known;

  const std::size_t start = scanner.offset();
  const std::string_view element = scanner.expectName("a shape such as f32[8,16]");
  if (element == kBuffer && scanner.peek() == '(') {
    const Type* held = parseTuple(scanner, depth);
    // The layout stands apart, so that it is compared and ignored as any other.
    const std::string_view layout = held->members.size() == 1 ? held->members.front()->layout.view() : "";
    const Symbol inner = layout.empty() ? held->text : held->shape;
    return builder_.arrayType(std::string(kBuffer).append(inner.view()), "", layout, held->bytes);
  }
  if (scanner.peek() != '[') scanner.failExpecting("'[' and the shape's dimensions");
  const std::string_view dimensions = scanner.group();
  if (!dimensions.ends_with(']')) scanner.failExpecting("']'");
  const std::string_view layout = takeLayout(scanner, layoutMayStandApart);
  if (scanner.failure()) return unknown();

  const Type*& type = arrays_[scanner.since(start)];
  if (type == nullptr) type = makeArray(element, compacted(dimensions), compacted(layout));
  return type;
}

const Type* ShapeParser::takeKnown(Scanner& scanner) {
  constexpr std::size_t kLongestUsualShape = 128;
  const std::string_view rest = scanner.rest().substr(0, kLongestUsualShape);
  const std::size_t bracket = rest.find(']');
  if (bracket == std::string_view::npos || bracket + 2 >= rest.size()) return nullptr;
  const bool hasLayout = rest[bracket + 1] == '{';
  const std::size_t last = hasLayout ? rest.find('}', bracket) : bracket;
  const auto found = last == std::string_view::npos ? arrays_.end() : arrays_.find(rest.substr(0, last + 1));
  if (found == arrays_.end()) return nullptr;
  const std::size_t start = scanner.offset();
  scanner.skip(last + 1);
  const bool mayHaveLayoutApart = !hasLayout && scanner.peek() == '{';
  scanner.rewind(mayHaveLayoutApart ? start : start + last + 1);
  return mayHaveLayoutApart ? nullptr : found->second;
}

const Type* ShapeParser::parseTuple(Scanner& scanner, int depth) {
  scanner.expect('(');
  std::vector<const Type*> members;
  if (scanner.peek() != ')') {
    do {
      members.push_back(parse(scanner, depth + 1, true));
    } while (scanner.take(','));
  }
  scanner.expect(')');
  return scanner.failure() ? unknown() : builder_.tupleType(members);
}

const Type* ShapeParser::makeArray(std::string_view element, std::string_view dimensions, std::string_view layout) {
  // XLA does not print a scalar's plain layout, but it is known: it differs from {:S(1)}.
  if (dimensions == "[]" && layout.empty()) layout = "{}";
  return builder_.arrayType(element, dimensions, layout, bytesOf(element, dimensions));
}

}  // namespace opdiff::hlo
