// The part of TermParser that reads types.
#include <absl/strings/ascii.h>
#include <absl/strings/numbers.h>

#include <algorithm>

#include "core/base/text.h"
#include "core/read/mlir/term_parser.h"
#include "core/read/source.h"

namespace opdiff::mlir {
namespace {

bool isContainer(std::string_view word) {
  return word == "tensor" || word == "memref" || word == "vector" || word == "tuple" || word == "complex";
}

bool isScalarName(std::string_view word) {
  if (word == "index" || word == "none" || word == "bf16" || word == "tf32") return true;
  if (word.size() > 1 && word[0] == 'f') return absl::ascii_isdigit(word[1]);
  if (word.starts_with("si") || word.starts_with("ui")) word.remove_prefix(1);
  return word.size() > 1 && word[0] == 'i' && std::ranges::all_of(word.substr(1), absl::ascii_isdigit);
}

// The text up to the first '>' if no bracket opens before it but the first, so that it is one whole type. Else empty.
std::string_view flatSpelling(std::string_view text) {
  const std::string_view spelling = text.substr(0, text.substr(0, 80).find('>') + 1);
  return spelling.starts_with("tensor<") && spelling.find('<', 7) == std::string_view::npos &&
                 !spelling.ends_with("->") && spelling.find(',') == std::string_view::npos
             ? spelling
             : std::string_view();
}

// A quantised type's scales are printed in many ways, and a zero point of 0 may be left out.
std::string withCanonicalScales(std::string_view body) {
  std::string text;
  while (!body.empty()) {
    const bool startsItem = !text.empty() && (text.back() == ' ' || text.back() == '{');
    const std::string_view item = body.substr(0, startsItem ? body.find_first_of(":,{}>") : 0);
    const FloatFormat& format = findElementType("f64")->format;
    if (const std::optional<std::uint64_t> bits = item.empty() ? std::nullopt : parseFloat(format, item)) {
      text += floatText(format, *bits);
      body.remove_prefix(item.size());
      if (body.starts_with(":0") && body.size() > 2 && !absl::ascii_isalnum(body[2])) body.remove_prefix(2);
    } else {
      text += body.front();
      body.remove_prefix(1);
    }
  }
  return text;
}

}  // namespace

bool startsType(const Scanner& scanner) {
  const std::string_view word = scanner.peekWord();
  return scanner.peek() == '!' || isScalarName(word) || (isContainer(word) && scanner.peekAfter(word.size()) == '<');
}

const IrType* TermParser::type() {
  const std::string_view spelling = flatSpelling(scanner_.rest());
  if (const auto found = types_.find(spelling); !spelling.empty() && found != types_.end()) {
    scanner_.take(spelling.size());
    return found->second;
  }
  const Scanner::Nesting nesting(scanner_);
  const std::size_t start = scanner_.offset();
  const IrType* parsed = uncachedType();
  if (parsed->depth > kMostNesting) scanner_.failAt(start, kTooDeep);
  if (!spelling.empty() && scanner_.since(start) == spelling) types_[spelling] = parsed;
  return parsed;
}

std::vector<const IrType*> TermParser::resultTypes() {
  return scanner_.peek() == '(' ? typeList('(', ')') : std::vector{type()};
}

std::vector<const IrType*> TermParser::typeList(char opening, char closing) {
  std::vector<const IrType*> types;
  for (bool more = scanner_.open(opening, closing); more; more = scanner_.more(closing)) types.push_back(type());
  return types;
}

const IrType* TermParser::uncachedType() {
  if (scanner_.peek() == '!') return dialectType();
  if (scanner_.peek() == '(') {
    const std::vector<const IrType*> inputs = typeList('(', ')');
    scanner_.expect("->");
    return terms_.function(inputs, resultTypes());
  }
  if (!atType()) {
    scanner_.failExpecting("a type");
    return terms_.unknownType();
  }
  const std::string_view word = scanner_.word();
  if (word == "tuple") return terms_.tuple(typeList('<', '>'));
  if (word == "complex") {
    scanner_.expect('<');
    const IrType* part = type();
    scanner_.expect('>');
    return terms_.complex(part);
  }
  if (isContainer(word)) return shapedType(word == "tensor" ? "" : word);
  const auto [found, isNew] = types_.try_emplace(word);
  if (isNew) found->second = terms_.named(word);
  return found->second;
}

const IrType* TermParser::shapedType(std::string_view container) {
  // Scalable dimensions, as in vector<[4]xf32>, have no canonical form here.
  if (container == "vector" &&
      scanner_.rest().substr(0, scanner_.rest().find('>')).find('[') != std::string_view::npos) {
    return terms_.opaqueType("vector" + opaqueGroup());
  }
  scanner_.expect('<');
  std::optional<Shape> shape;
  if (scanner_.accept('*')) {
    scanner_.expect('x');
  } else {
    shape.emplace();
  }
  while (shape && (scanner_.peek() == '?' || absl::ascii_isdigit(scanner_.peek()))) {
    std::int64_t size = kDynamic;
    const std::string_view digits = scanner_.rest().substr(0, scanner_.rest().find_first_not_of("0123456789"));
    if (!digits.empty() && !absl::SimpleAtoi(toAbsl(digits), &size)) scanner_.fail("this dimension is too large");
    scanner_.take(std::max<std::size_t>(digits.size(), 1));
    scanner_.expect('x');
    shape->push_back(size);
  }
  const IrType* element = type();
  std::vector<const Attr*> extras;
  while (scanner_.more('>')) extras.push_back(attribute());
  return terms_.shaped(container, element, shape, extras);
}

const IrType* TermParser::dialectType() {
  const std::size_t start = scanner_.offset();
  const std::string_view name = scanner_.name();
  if (scanner_.peek() == '<' && scanner_.gap().empty()) {
    if (name == "!stablehlo.future") return terms_.future(typeList('<', '>'));
    const std::string body = opaqueGroup();
    return terms_.opaqueType(std::string(name) + (name == "!quant.uniform" ? withCanonicalScales(body) : body));
  }
  if (const auto found = typeAliases_.find(name); found != typeAliases_.end()) return found->second;
  if (name.find('.') == std::string_view::npos) scanner_.failAt(start, "this type alias is not defined above");
  const auto [found, isNew] = types_.try_emplace(name);
  if (isNew) {
    found->second =
        name == "!stablehlo.token" || name == "!mhlo.token" ? terms_.token() : terms_.opaqueType(std::string(name));
  }
  return found->second;
}

}  // namespace opdiff::mlir
