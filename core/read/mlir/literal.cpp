#include "core/read/mlir/literal.h"

#include <charconv>
#include <vector>

#include "core/read/mlir/scanner.h"

namespace opdiff::mlir {
namespace {

bool appendBits(const ElementType& type, std::string_view text, std::string& bytes) {
  const bool isNegative = text.starts_with('-');
  text.remove_prefix(isNegative ? 1 : 0);
  const bool isHex = text.starts_with("0x");
  text.remove_prefix(isHex ? 2 : 0);
  std::uint64_t value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value, isHex ? 16 : 10);
  const int parts = type.kind == ElementType::Kind::kComplex ? 2 : 1;
  const int bits = type.bits / parts;
  if (error != std::errc() || end != text.data() + text.size() || (bits < 64 && value >> bits != 0)) return false;
  if (isNegative) value = 0 - value;
  for (std::size_t i = 0; i < type.size() / parts; ++i) bytes += static_cast<char>(value >> (8 * i));
  return true;
}

bool isPunctuation(char c) { return c == '[' || c == ']' || c == '(' || c == ')' || c == ','; }

const Attr* parseStrings(Terms& terms, const IrType* type, Scanner& scanner) {
  std::vector<const Attr*> strings;
  while (!scanner.atEnd()) {
    if (isPunctuation(scanner.peek())) {
      scanner.take(1);
    } else if (scanner.peek() == '"') {
      strings.push_back(terms.string(unescaped(scanner.stringBody())));
    } else {
      // Numbers of a width that has no ElementType are compared as they are spelled.
      strings.push_back(terms.string(std::string(scanner.number())));
    }
  }
  return scanner.failure() ? nullptr : terms.stringTensor(type, strings);
}

}  // namespace

bool appendLiteral(const ElementType& type, std::string_view text, std::string& bytes) {
  const bool isInteger = type.kind == ElementType::Kind::kSigned || type.kind == ElementType::Kind::kUnsigned;
  return isInteger || text.starts_with("0x") ? appendBits(type, text, bytes) : appendNumber(type, text, bytes);
}

const Attr* parseDense(Terms& terms, const IrType* type, std::string_view body) {
  Scanner scanner(body);
  if (type->number == nullptr) return parseStrings(terms, type, scanner);
  if (scanner.rest().starts_with("\"0x")) {
    const std::string_view digits = scanner.stringBody();
    const std::optional<std::string> bytes = scanner.failure() ? std::nullopt : bytesFromHex(digits.substr(2));
    return bytes && scanner.atEnd() ? terms.tensor(type, *bytes) : nullptr;
  }
  const bool isList = scanner.peek() == '[';
  std::string bytes;
  while (!scanner.atEnd()) {
    if (isPunctuation(scanner.peek())) {
      scanner.take(1);
    } else if (!appendLiteral(*type->number, scanner.peekWord().empty() ? scanner.number() : scanner.word(), bytes)) {
      return nullptr;
    }
  }
  const auto given = static_cast<std::int64_t>(bytes.size() / type->number->size());
  if (given != type->count && (isList || given != 1)) return nullptr;
  // A lone truth value must not pass for eight packed ones.
  if (type->number->kind == ElementType::Kind::kPred && bytes == "\1") bytes = "\xff";
  return terms.tensor(type, bytes);
}

}  // namespace opdiff::mlir
