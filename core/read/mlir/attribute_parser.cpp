// The part of TermParser that reads attributes.
#include <absl/strings/ascii.h>
#include <absl/strings/numbers.h>
#include <absl/strings/str_format.h>

#include <algorithm>
#include <array>

#include "core/base/allowance.h"
#include "core/base/text.h"
#include "core/read/mlir/literal.h"
#include "core/read/mlir/term_parser.h"
#include "core/read/source.h"

namespace opdiff::mlir {
namespace {

// Between a group's brackets.
std::string_view inside(std::string_view group) { return group.size() < 2 ? "" : group.substr(1, group.size() - 2); }

// After the word that starts it.
std::string afterWord(std::string_view text) {
  Scanner scanner(text);
  scanner.word();
  return std::string(scanner.rest());
}

bool startsWithKey(std::string_view text) {
  Scanner scanner(text);
  return !scanner.word().empty() && scanner.peek() == '=';
}

// After any other word, a space ends the attribute.
bool takesGroup(std::string_view word) {
  constexpr auto kWords = std::to_array<std::string_view>(
      {"affine_map", "affine_set", "array", "dense", "dense_resource", "distinct", "opaque", "sparse", "strided"});
  return std::ranges::count(kWords, word) > 0;
}

// The whole of a list that holds only integers and enumerators; else empty.
std::string_view flatList(std::string_view text) {
  for (std::size_t i = 1; i < text.size(); ++i) {
    if (text[i] == ']') return text.substr(0, i + 1);
    if (!absl::ascii_isalnum(text[i]) && text[i] != ',' && text[i] != ' ' && text[i] != '-') break;
  }
  return {};
}

// From the next block of resources on. Empty if a split file's separator or a pass log's header comes first.
std::string_view fromResources(std::string_view text) {
  for (std::size_t at = text.find_first_of("/{"); at != kNowhere; at = text.find_first_of("/{", at + 1)) {
    const std::string_view rest = text.substr(at);
    if (rest.starts_with("{-#")) return rest;
    if (rest.starts_with("// -----") || rest.starts_with("// *** IR Dump")) break;
  }
  return {};
}

// The three tensors of a convolution, with the letters and the names of their two dimensions that are not spatial.
struct ConvolutionPart {
  std::string_view before;
  std::string_view letters;
  std::array<std::string_view, 2> keys;
  std::string_view spatialKey;
};

constexpr auto kConvolutionParts = std::to_array<ConvolutionPart>({
    {"", "bf", {"input_batch_dimension", "input_feature_dimension"}, "input_spatial_dimensions"},
    {"x", "io", {"kernel_input_feature_dimension", "kernel_output_feature_dimension"}, "kernel_spatial_dimensions"},
    {"->", "bf", {"output_batch_dimension", "output_feature_dimension"}, "output_spatial_dimensions"},
});

}  // namespace

const Attr* TermParser::attribute() { return anyAttribute(true); }

const Attr* TermParser::untypedAttribute(const IrType* implied) {
  impliedType_ = implied;
  const Attr* value = anyAttribute(false);
  impliedType_ = nullptr;
  return value;
}

const Attr* TermParser::anyAttribute(bool mayHaveType) {
  const Scanner::Nesting nesting(scanner_);
  const char first = scanner_.peek();
  if (first == '[') return listAttribute();
  if (first == '{') return terms_.dictionary(dictionary());
  if (first == '#') return dialectAttribute();
  if (first == '-' || absl::ascii_isdigit(first)) return numberAttribute(mayHaveType);
  if (scanner_.accept('?')) return terms_.word("?");
  if (scanner_.accept('@')) {
    std::string name = symbolName();
    while (scanner_.peek() == ':' && scanner_.peekAfter(1) == ':') {
      for (const char c : {':', ':', '@'}) scanner_.expect(c);
      name += "::@" + symbolName();
    }
    return terms_.symbol(std::move(name));
  }
  if (first == '"') {
    const Attr* string = terms_.string(unescaped(scanner_.stringBody()));
    return mayHaveType && scanner_.accept(':') ? terms_.word(string->text + " : " + type()->text) : string;
  }
  if (first == '(' || atType()) return terms_.word(type()->text);
  return keywordAttribute();
}

std::string TermParser::symbolName() {
  if (scanner_.peek() == '"') return unescaped(scanner_.stringBody());
  if (scanner_.peekWord().empty()) scanner_.failExpecting("a symbol's name");
  return std::string(scanner_.word());
}

const Attr* TermParser::listAttribute() {
  const std::string_view spelling = flatList(scanner_.rest());
  if (const auto found = lists_.find(spelling); found != lists_.end()) {
    scanner_.take(spelling.size());
    return found->second;
  }
  std::vector<const Attr*> items;
  for (bool more = scanner_.open('[', ']'); more; more = scanner_.more(']')) items.push_back(attribute());
  const Attr* list = terms_.list(items);
  if (!spelling.empty()) lists_[spelling] = list;
  return list;
}

std::vector<Field> TermParser::dictionary() {
  std::vector<Field> fields;
  for (bool more = scanner_.open('{', '}'); more; more = scanner_.more('}')) {
    if (scanner_.peek() != '"' && scanner_.peekWord().empty()) scanner_.failExpecting("an attribute's name");
    const std::string_view key = scanner_.peek() == '"' ? stringView() : scanner_.word();
    // A unit attribute reads as true, which is how VHLO writes it.
    fields.push_back({key, scanner_.accept('=') ? attribute() : terms_.word("true")});
  }
  return fields;
}

const Attr* TermParser::numberAttribute(bool mayHaveType) {
  const std::size_t start = scanner_.offset();
  const std::string text(scanner_.number());
  const bool isFloat = text.find('x') == kNowhere && text.find_first_of(".eE") != kNowhere;
  const bool hasType = mayHaveType && scanner_.accept(':');
  if (!hasType && !isFloat && !text.starts_with('0') && !text.starts_with("-0")) return terms_.word(text);
  if (!hasType && text == "0") return terms_.word("0");
  lastAttributeType_ = hasType ? type() : terms_.named(isFloat ? "f64" : "i64");
  const ElementType* number = lastAttributeType_->number;
  if (number == nullptr) return terms_.number(text, lastAttributeType_);
  std::string bytes;
  if (!appendLiteral(*number, text, bytes) || bytes.size() != number->size()) {
    scanner_.failAt(start, "this number does not fit its type");
    return terms_.unknown(Lack::kAttribute);
  }
  return terms_.number(elementText(*number, bytes), lastAttributeType_);
}

const Attr* TermParser::keywordAttribute() {
  if (scanner_.peekWord().empty()) {
    scanner_.failExpecting("an attribute");
    return terms_.unknown(Lack::kAttribute);
  }
  if (optionalLocation() != nullptr) return terms_.word("loc");
  std::string text(scanner_.word());
  if (text == "unit") return terms_.word("true");
  const bool hasGroup = scanner_.peek() == '<' || scanner_.peek() == '[';
  if (!hasGroup || (!scanner_.gap().empty() && !takesGroup(text))) return terms_.word(std::move(text));
  if (text == "dense") return denseAttribute();
  if (text == "dense_resource") return resourceAttribute();
  if (text == "array") return arrayAttribute();
  if (text == "distinct") {
    text += std::to_string(distinctNumbers_.try_emplace(scanner_.group(), distinctNumbers_.size()).first->second);
  }
  const bool isTyped = text == "sparse" || text == "opaque";
  text += opaqueGroup();
  if (isTyped) text += " : " + trailingType()->text;
  const bool isElided = text.starts_with("opaque<\"elided") || text.starts_with("opaque<\"_\", \"0xDEADBEEF\">");
  return isElided ? terms_.unknown(Lack::kElided) : foreignAttribute(text);
}

const IrType* TermParser::trailingType() {
  if (impliedType_ != nullptr && scanner_.peek() != ':') return lastAttributeType_ = impliedType_;
  scanner_.expect(':');
  return lastAttributeType_ = type();
}

const Attr* TermParser::denseAttribute() {
  const std::size_t start = scanner_.offset();
  const std::string_view body = inside(scanner_.group());
  const Attr* tensor = parseDense(terms_, trailingType(), body);
  if (tensor != nullptr) return tensor;
  scanner_.failAt(start, "these elements do not fit the type " + lastAttributeType_->text);
  return terms_.unknown(Lack::kAttribute);
}

const Attr* TermParser::resourceAttribute() {
  scanner_.expect('<');
  const std::string_view name = scanner_.stringOrWord();
  scanner_.expect('>');
  const IrType* type = trailingType();
  if (name == "__elided__") return terms_.unknown(Lack::kElided);
  const std::optional<std::string> bytes = resourceBytes(name);
  if (const Attr* tensor = bytes ? terms_.tensor(type, *bytes) : nullptr) return tensor;
  program_.warnings.push_back("the resource " + std::string(name) + " is missing or damaged, so its value is unknown");
  return terms_.unknown(Lack::kResourceData);
}

std::optional<std::string> TermParser::resourceBytes(std::string_view name) {
  if (!resources_) findResources();
  // The first four bytes are the alignment.
  constexpr std::size_t kPrefix = std::string_view("0x04000000").size();
  const auto found = resources_->find(name);
  if (found == resources_->end() || found->second.size() < kPrefix) return std::nullopt;
  return bytesFromHex(found->second.substr(kPrefix));
}

// A resource's name says nothing of its contents, so their hash takes its place.
const Attr* TermParser::foreignAttribute(std::string_view text) {
  constexpr std::string_view kLead = "dense_resource<";
  std::string resolved;
  for (std::size_t at = text.find(kLead); at != kNowhere; at = text.find(kLead)) {
    resolved += text.substr(0, at + kLead.size());
    Scanner rest(text.substr(at + kLead.size()));
    const std::string_view name = rest.stringOrWord();
    const auto [hash, isNew] = resourceHashes_.try_emplace(std::string(name));
    if (const std::optional<std::string> bytes = isNew ? resourceBytes(name) : std::nullopt)
      hash->second = hashBytes(*bytes);
    if (!hash->second) return terms_.unknown(name == "__elided__" ? Lack::kElided : Lack::kResourceData);
    absl::StrAppendFormat(&resolved, "hash %016x", *hash->second);
    text = rest.rest();
  }
  return terms_.word(resolved.append(text));
}

void TermParser::findResources() {
  resources_.emplace();
  Scanner block(fromResources(scanner_.rest()));
  while (!block.atEnd() && !block.accept("#-}")) {
    const std::string_view key = block.stringOrWord();
    if (key.empty()) {
      block.take(1);
    } else if (block.accept(':') && block.peek() == '"') {
      resources_->emplace(key, block.stringBody());
    }
  }
}

const Attr* TermParser::arrayAttribute() {
  scanner_.expect('<');
  const IrType* element = type();
  std::string bytes;
  for (bool more = scanner_.accept(':'); more; more = scanner_.accept(',')) {
    const std::size_t start = scanner_.offset();
    const std::string_view text = scanner_.peekWord().empty() ? scanner_.number() : scanner_.word();
    if (element->number == nullptr || !appendLiteral(*element->number, text, bytes)) {
      scanner_.failAt(start, "this number does not fit its type");
    }
  }
  scanner_.expect('>');
  const Attr* array = terms_.array(element, bytes);
  return array != nullptr ? array : terms_.word("[] : " + element->text);
}

const Attr* TermParser::dialectAttribute() {
  const std::size_t start = scanner_.offset();
  const std::string_view name = scanner_.name();
  if (scanner_.peek() != '<' || !scanner_.gap().empty()) {
    if (const auto found = attributeAliases_.find(name); found != attributeAliases_.end()) return found->second;
    if (name.starts_with("#loc")) return terms_.word("loc");
    if (name.find('.') == kNowhere) scanner_.failAt(start, "this attribute alias is not defined above");
    return terms_.word(std::string(name));
  }
  const std::string_view dialect = name.substr(0, name.find('.'));
  const std::string_view mnemonic = name.substr(std::min(dialect.size() + 1, name.size()));
  if (dialect == "#stablehlo" || dialect == "#mhlo" || dialect == "#chlo") return hloAttribute(mnemonic);
  if (name == "#tf_type.func" && scanner_.peekAfter(1) == '@') return functionReference();
  const std::string body = opaqueGroup();
  if (dialect != "#sdy") return foreignAttribute(std::string(name) + body);
  // Shardy's attributes read as its pretty ops print them, without their names.
  if (mnemonic.empty()) return terms_.word(afterWord(inside(body)));
  return terms_.word(mnemonic == "sharding_per_value" ? std::string(inside(body)) : body);
}

const Attr* TermParser::hloAttribute(std::string_view name) {
  const std::string_view body = Scanner(scanner_.rest().substr(1)).rest();
  if (name == "conv") {
    if (body.starts_with("raw") || startsWithKey(body)) return structure(name);
    scanner_.expect('<');
    const Attr* dimensions = convolutionDimensions();
    scanner_.expect('>');
    return dimensions;
  }
  if (name == "bounds") {
    std::vector<const Attr*> bounds;
    for (bool more = scanner_.open('<', '>'); more; more = scanner_.more('>')) bounds.push_back(attribute());
    return terms_.structure("type_extensions", {{"bounds", terms_.list(bounds)}});
  }
  if (body.starts_with('>') || startsWithKey(body)) return structure(name);
  const std::string group = opaqueGroup();
  if (name.empty()) return terms_.word(afterWord(group.starts_with("<\"") ? inside(inside(group)) : inside(group)));
  return foreignAttribute(name == "result_accuracy_mode" ? std::string(inside(group)) : std::string(name) + group);
}

// `<@name, {attributes}>`
const Attr* TermParser::functionReference() {
  scanner_.expect('<');
  const Attr* function = attribute();
  scanner_.expect(',');
  const Attr* attributes = attribute();
  scanner_.expect('>');
  return terms_.structure("func", {{"name", function}, {"attributes", attributes}});
}

// Members are mostly printed without the name of their kind.
const Attr* TermParser::structureMember(std::string_view key) {
  const Scanner::Nesting nesting(scanner_);
  if (scanner_.peek() == '<') return terms_.word(opaqueGroup());
  if (key == "sub_axis_info" && scanner_.peek() == '(') {
    const std::string preSize = opaqueGroup();
    return terms_.word(preSize + std::string(scanner_.number()));
  }
  if (key != "axes" || scanner_.peek() != '[') return attribute();
  std::vector<const Attr*> axes;
  for (bool more = scanner_.open('[', ']'); more; more = scanner_.more(']')) {
    axes.push_back(scanner_.peek() == '<' ? structure("mesh_axis") : attribute());
  }
  return terms_.list(axes);
}

const Attr* TermParser::structure(std::string_view name) {
  std::vector<Field> fields;
  for (bool more = scanner_.open('<', '>'); more && !scanner_.accept('>'); more = scanner_.more('>')) {
    scanner_.acceptWord("raw");
    const std::string_view key = scanner_.word();
    const bool isFlag = !key.empty() && (scanner_.peek() == ',' || scanner_.peek() == '>');
    if (!isFlag) scanner_.expect('=');
    fields.push_back({key, isFlag ? terms_.word("true") : structureMember(key)});
  }
  return terms_.structure(name, std::move(fields));
}

const Attr* TermParser::convolutionDimensions() {
  std::vector<Field> fields;
  for (const ConvolutionPart& part : kConvolutionParts) {
    scanner_.expect(part.before);
    std::vector<std::pair<std::int64_t, std::int64_t>> spatial;
    std::int64_t place = 0;
    for (bool more = scanner_.open('[', ']'); more; more = scanner_.more(']'), ++place) {
      std::int64_t number = 0;
      if (const std::size_t letter = part.letters.find(scanner_.peek()); letter != kNowhere) {
        scanner_.take(1);
        fields.push_back({part.keys[letter], terms_.word(std::to_string(place))});
      } else if (!scanner_.accept('?') && absl::SimpleAtoi(toAbsl(scanner_.number()), &number)) {
        spatial.emplace_back(number, place);
      }
    }
    std::ranges::sort(spatial);
    Shape places;
    for (const auto& dimension : spatial) places.push_back(dimension.second);
    fields.push_back({part.spatialKey, terms_.integers(places)});
  }
  return terms_.structure("conv", std::move(fields));
}

std::string TermParser::opaqueGroup() {
  const std::string_view group = scanner_.group();
  if (group.find_first_of("#!/") == kNowhere) return tidied(group);
  std::string text;
  for (Scanner inner(group); !inner.atEnd(); text += inner.gap().empty() ? "" : " ") {
    const std::size_t start = inner.offset();
    if (inner.peek() == '"') {
      inner.stringBody();
    } else if ((inner.peek() == '#' || inner.peek() == '!') &&
               (absl::ascii_isalpha(inner.peek(1)) || inner.peek(1) == '_')) {
      inner.name();
    } else {
      inner.take(1);
    }
    const std::string_view token = inner.since(start);
    if (const auto attr = attributeAliases_.find(token); attr != attributeAliases_.end()) {
      text += attr->second->text;
    } else if (const auto type = typeAliases_.find(token); type != typeAliases_.end()) {
      text += type->second->text;
    } else {
      text += token;
    }
    Allowance::require(text.size());
  }
  return tidied(text);
}

}  // namespace opdiff::mlir
