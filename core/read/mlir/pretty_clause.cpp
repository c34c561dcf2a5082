#include "core/read/mlir/pretty_clause.h"

#include <array>

#include "core/read/mlir/text_parser.h"

namespace opdiff::mlir {
namespace {

void parsePair(TextParser& parser, Operation& operation, std::string_view key) {
  const bool isBatching = key == "batching_dimensions";
  operation.attributes.push_back(
      {isBatching ? "lhs_batching_dimensions" : "lhs_contracting_dimensions", parser.terms().untypedAttribute()});
  parser.scanner().expect('x');
  operation.attributes.push_back(
      {isBatching ? "rhs_batching_dimensions" : "rhs_contracting_dimensions", parser.terms().untypedAttribute()});
}

void parseRanges(TextParser& parser, Operation& operation) {
  constexpr auto kKeys = std::to_array<std::string_view>({"start_indices", "limit_indices", "strides"});
  Scanner& scanner = parser.scanner();
  std::array<std::string, kKeys.size()> lists;
  for (bool more = scanner.open('[', ']'); more; more = scanner.more(']')) {
    const std::string_view comma = lists[0].empty() ? "" : ", ";
    lists[0].append(comma).append(scanner.number());
    scanner.expect(':');
    lists[1].append(comma).append(scanner.number());
    lists[2].append(comma).append(scanner.accept(':') ? scanner.number() : "1");
  }
  for (std::size_t i = 0; i < kKeys.size(); ++i) {
    operation.attributes.push_back({kKeys[i], parser.program().terms.word("[" + lists[i] + "]")});
  }
}

void parseFloatFormat(TextParser& parser, Operation& operation) {
  for (const auto& [letter, key] : {std::pair('e', "exponent_bits"), std::pair('m', "mantissa_bits")}) {
    parser.scanner().expect(letter);
    operation.attributes.push_back({key, parser.program().terms.word(std::string(parser.scanner().number()))});
  }
}

void parseWindow(TextParser& parser, Operation& operation) {
  Terms& terms = parser.program().terms;
  for (auto [key, value] : parser.terms().dictionary()) {
    if (const Clause* clause = findClause(*operation.name, key)) key = clause->key;
    if (key == "window_reversal") {
      // Older printers write 0 and 1.
      std::vector<const Attr*> flags;
      flags.reserve(value->fields.size());
      for (const Field& flag : value->fields) {
        flags.push_back(terms.word(flag.value->text == "0" || flag.value->text == "false" ? "false" : "true"));
      }
      value = terms.list(flags);
    }
    operation.attributes.push_back({key, value});
  }
}

const Attr* parseValue(TextParser& parser, Spelling spelling) {
  Scanner& scanner = parser.scanner();
  TermParser& terms = parser.terms();
  switch (spelling) {
    case Spelling::kConstant: return terms.attribute();
    case Spelling::kConvolution: return terms.convolutionDimensions();
    case Spelling::kRecord: return terms.structure("");
    case Spelling::kVerbatim: return parser.program().terms.word(terms.opaqueGroup());
    case Spelling::kString: scanner.accept('@'); return parser.program().terms.string(terms.symbolName());
    case Spelling::kBracketed: {
      const bool isSquare = scanner.peek() == '[';
      scanner.expect(isSquare ? '[' : '<');
      const Attr* value = terms.attribute();
      scanner.expect(isSquare ? ']' : '>');
      return value;
    }
    default: return terms.untypedAttribute();
  }
}

}  // namespace

void parseClause(TextParser& parser, Operation& operation, const Clause& clause) {
  switch (clause.spelling) {
    case Spelling::kPair: return parsePair(parser, operation, clause.key);
    case Spelling::kRanges: return parseRanges(parser, operation);
    case Spelling::kFloatFormat: return parseFloatFormat(parser, operation);
    case Spelling::kWindow: return parseWindow(parser, operation);
    default: operation.attributes.push_back({clause.key, parseValue(parser, clause.spelling)});
  }
}

}  // namespace opdiff::mlir
