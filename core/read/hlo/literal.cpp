#include "core/read/hlo/literal.h"

#include <optional>
#include <string>
#include <vector>

#include "core/base/text.h"

namespace opdiff::hlo {
namespace {

constexpr std::size_t kPreviewWidth = 24;

// Braces only group the elements, which are in row-major order whatever the layout.
std::optional<Literal> parseArray(Scanner& scanner, const ElementType& element) {
  std::string bytes;
  int depth = 0;
  do {
    if (scanner.take('{') || scanner.take('(')) {
      ++depth;
    } else if (scanner.take('}') || scanner.take(')')) {
      --depth;
    } else if (!scanner.take(',') && !appendNumber(element, scanner.value(), bytes)) {
      return std::nullopt;
    }
  } while (depth > 0);
  if (bytes.size() % element.size() != 0) return std::nullopt;
  return Literal{constantText(element, static_cast<std::int64_t>(bytes.size() / element.size()), bytes)};
}

std::optional<Literal> parseValue(Scanner& scanner, const Type& type, ShapeParser& shapes) {
  if (!type.isTuple) {
    if (scanner.peek() != '(' && atShape(scanner)) shapes.parseBeforeLiteral(scanner);
    const ElementType* element = findElementType(type.element.view());
    return element == nullptr ? std::nullopt : parseArray(scanner, *element);
  }
  scanner.expect('(');
  std::vector<Literal> members;
  for (const Type* memberType : type.members) {
    if (!members.empty()) scanner.expect(',');
    std::optional<Literal> member = parseValue(scanner, *memberType, shapes);
    if (!member) return std::nullopt;
    members.push_back(*std::move(member));
  }
  scanner.expect(')');
  return tupleLiteral(members);
}

// Recurses along the brackets, whose depth the scanner has limited.
const Type* takeTypedValue(Scanner& scanner, ShapeParser& shapes, ModuleBuilder& builder) {
  if (!scanner.take('(')) {
    const Type* type = shapes.parseBeforeLiteral(scanner);
    scanner.value();
    return type;
  }
  std::vector<const Type*> members;
  while (!scanner.atEnd() && scanner.peek() != ')' && (members.empty() || scanner.take(','))) {
    members.push_back(takeTypedValue(scanner, shapes, builder));
  }
  scanner.expect(')');
  return builder.tupleType(members);
}

}  // namespace

const Type* typeOfTupleLiteral(std::string_view text, ShapeParser& shapes, ModuleBuilder& builder) {
  Scanner scanner(text);
  const Type* type = takeTypedValue(scanner, shapes, builder);
  return scanner.atEnd() && !scanner.failure() ? type : shapes.unknown();
}

Literal elidedLiteral() { return {.text = {"{...}", "{…}"}, .known = false}; }

Literal tupleLiteral(std::span<const Literal> members) {
  std::string value;
  for (const Literal& member : members) {
    if (!member.known) return elidedLiteral();
    value += (value.empty() ? "" : ", ") + member.text.value;
  }
  value = "(" + value + ")";
  return {{value, shortened(value, kPreviewWidth)}};
}

Literal withShape(const Type& type, Literal literal) {
  if (!type.dimensions.empty()) literal.text.value.insert(0, type.shape.str() + " ");
  return literal;
}

Literal parseLiteral(std::string_view text, const Type& type, ShapeParser& shapes) {
  Scanner scanner(text);
  std::optional<Literal> literal = parseValue(scanner, type, shapes);
  if (literal && scanner.atEnd() && !scanner.failure()) return *std::move(literal);
  const std::string written = compacted(text);
  if (written.find("...") != std::string::npos) return elidedLiteral();
  return {{written, shortened(written, kPreviewWidth)}};
}

}  // namespace opdiff::hlo
