// The part of TermParser that reads locations and the definitions of aliases.
#include <absl/strings/ascii.h>
#include <absl/strings/numbers.h>

#include <utility>

#include "core/base/text.h"
#include "core/read/mlir/term_parser.h"
#include "core/read/source.h"

namespace opdiff::mlir {

const Location* TermParser::optionalLocation() {
  if (!atLocation()) return nullptr;
  scanner_.word();
  scanner_.take(1);
  const Location* parsed = location();
  scanner_.expect(')');
  return parsed;
}

const Location* TermParser::location() {
  const Scanner::Nesting nesting(scanner_);
  if (scanner_.peek() == '#') {
    LocationAlias& alias = locationAliases_.findOrAdd(scanner_.name());
    if (alias.link == nullptr) {
      alias.link = program_.newLocation();
      ++undefinedLocations_;
    }
    return alias.link;
  }
  if (scanner_.acceptWord("unknown")) return program_.newLocation();
  if (scanner_.acceptWord("fused")) return fusedLocation();
  if (scanner_.acceptWord("callsite")) {
    scanner_.expect('(');
    const Location* callee = location();
    if (!scanner_.acceptWord("at")) scanner_.failExpecting("'at'");
    const Location* caller = location();
    scanner_.expect(')');
    return program_.newLocation({.isCallSite = true, .inner = callee, .caller = caller});
  }
  if (scanner_.peek() != '"') scanner_.failExpecting("a location");
  Location* parsed = program_.newLocation({.name = stringView()});
  if (scanner_.accept('(')) {
    parsed->inner = location();
    scanner_.expect(')');
  } else if (scanner_.accept(':')) {
    std::swap(parsed->name, parsed->file);
    if (!absl::SimpleAtoi(toAbsl(scanner_.number()), &parsed->line)) parsed->line = 0;
    if (scanner_.accept(':') && !absl::SimpleAtoi(toAbsl(scanner_.number()), &parsed->column)) parsed->column = 0;
    // The end of a range.
    while (scanner_.accept(':') || scanner_.acceptWord("to")) {
      if (scanner_.peek() != ':') scanner_.number();
    }
  }
  return parsed;
}

const Location* TermParser::fusedLocation() {
  if (scanner_.peek() == '<') scanner_.group();
  Location* fused = program_.newLocation();
  for (bool more = scanner_.open('[', ']'); more; more = scanner_.more(']')) {
    (fused->inner == nullptr ? fused->inner : fused->last) = location();
  }
  return fused;
}

std::string_view TermParser::stringView() {
  const std::string_view body = scanner_.stringBody();
  return body.find('\\') == std::string_view::npos ? body : terms_.keep(unescaped(body));
}

void TermParser::aliasDefinition() {
  const std::size_t start = scanner_.offset();
  const std::string_view name = scanner_.name();
  scanner_.expect('=');
  if (name.starts_with('!')) {
    scanner_.acceptWord("type");
    const IrType* target = type();
    typeAliases_[name] = target;
  } else if (const Location* target = optionalLocation()) {
    LocationAlias& alias = locationAliases_.findOrAdd(name);
    // Modules that were printed one after another reuse the names.
    if (alias.link == nullptr || alias.isDefined) {
      alias.link = program_.newLocation();
    } else {
      --undefinedLocations_;
    }
    alias.link->inner = target;
    alias.isDefined = true;
  } else {
    const Attr* value = attribute();
    if (value->depth > kMostNesting) scanner_.failAt(start, kTooDeep);
    attributeAliases_[name] = value;
  }
}

bool TermParser::endSection() {
  const std::int64_t missing = std::exchange(undefinedLocations_, 0);
  if (missing > 0) {
    program_.warnings.push_back("the file does not define " + counted(missing, "location") +
                                "; its end may be missing");
  }
  if (!typeAliases_.empty()) types_.clear();
  typeAliases_.clear();
  attributeAliases_.clear();
  locationAliases_.clear();
  distinctNumbers_.clear();
  forgetResources();
  return missing == 0;
}

void TermParser::forgetResources() {
  resources_.reset();
  resourceHashes_.clear();
}

}  // namespace opdiff::mlir
