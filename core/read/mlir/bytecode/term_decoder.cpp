#include "core/read/mlir/bytecode/term_decoder.h"

#include <absl/strings/str_join.h>

#include <algorithm>

#include "core/base/allowance.h"
#include "core/read/mlir/bytecode/shardy.h"
#include "core/read/mlir/term_parser.h"
#include "core/read/source.h"

namespace opdiff::mlir {
namespace {

enum LocationCode : std::uint8_t {
  kCallSite = 10,
  kFileLine = 11,
  kFused = 12,
  kFusedWithMetadata = 13,
  kNamed = 14,
  kFileRange = 22,
};

constexpr std::uint64_t kBuiltinString = 2;
// Up to here, MHLO encodes its attributes as StableHLO does.
constexpr std::uint64_t kLastSharedHloCode = 12;
// Only the innermost links of a location are shown.
constexpr int kDeepestLocation = 200;

std::string doubleText(ByteReader& reader) {
  return floatText(findElementType("f64")->format, static_cast<std::uint64_t>(reader.signedVarint()));
}

// Tries each row for the entry's code, until one accounts for all its bytes.
template <typename Form, typename Decode>
auto decodeByTable(const Container::Entry& entry, std::span<const Code<Form>> rows, Decode decode) {
  ByteReader start(entry.bytes);
  const std::uint64_t code = start.varint();
  decltype(decode(start, rows[0])) term = nullptr;
  for (const Code<Form>& row : rows) {
    if (term != nullptr || row.code != code || row.dialect != entry.dialect) continue;
    ByteReader reader = start;
    term = decode(reader, row);
    if (reader.failure() || !reader.atEnd()) term = nullptr;
  }
  return term;
}

template <typename Term>
const Term* parseText(const Container::Entry& entry, Program& program, const Term* (TermParser::*parse)()) {
  Scanner scanner(entry.bytes.substr(0, entry.bytes.size() - 1));
  TermParser parser(scanner, program);
  const Term* term = (parser.*parse)();
  return scanner.atEnd() && !scanner.failure() ? term : nullptr;
}

}  // namespace

TermDecoder::TermDecoder(const Container& container, Program& program)
    : container_(container),
      program_(program),
      terms_(program.terms),
      attributes_{"attribute", container.attributes, &TermDecoder::decodeAttribute, terms_.unknown(Lack::kAttribute)},
      types_{"type", container.types, &TermDecoder::decodeType, terms_.unknownType()},
      locations_(container.attributes.size()) {}

template <typename Term>
const Term* TermDecoder::termAt(ByteReader& reader, std::uint64_t index, Table<Term>& table) {
  if (reader.at(table.decoded, index) == nullptr && !reader.failure() && !isTooDeep_) {
    const Container::Entry& entry = table.entries[index];
    // An entry that holds itself ends here too.
    isTooDeep_ = ++depth_ > kMostNesting;
    const std::size_t usesBefore = unknownUses_;
    const Term* decoded = (this->*table.decode)(entry);
    --depth_;
    if (decoded == nullptr) warnSkipped(describe(entry, table.kind));
    // A term that keeps only the text of its parts would hide that one of them is unknown.
    const bool hidesUnknown = decoded != nullptr && decoded->known && unknownUses_ > usesBefore;
    table.decoded[index] = decoded != nullptr && !hidesUnknown ? decoded : table.unknown;
    isTooDeep_ = isTooDeep_ || table.decoded[index]->depth > kMostNesting;
  }
  if (isTooDeep_) reader.fail(kTooDeep);
  const Term* term = reader.failure() ? table.unknown : table.decoded[index];
  if (!term->known) ++unknownUses_;
  return term;
}

const Attr* TermDecoder::attributeAt(ByteReader& reader, std::uint64_t index) {
  return termAt(reader, index, attributes_);
}

const IrType* TermDecoder::typeAt(ByteReader& reader, std::uint64_t index) { return termAt(reader, index, types_); }

std::vector<const Attr*> TermDecoder::attributes(ByteReader& reader) {
  std::vector<const Attr*> items(reader.count());
  for (const Attr*& item : items) item = attribute(reader);
  return items;
}

std::vector<const IrType*> TermDecoder::types(ByteReader& reader) {
  std::vector<const IrType*> items(reader.count());
  for (const IrType*& item : items) item = type(reader);
  return items;
}

Shape TermDecoder::integers(ByteReader& reader) {
  Shape items(reader.count());
  for (std::int64_t& item : items) item = reader.signedVarint();
  return items;
}

void TermDecoder::warnSkipped(const std::string& what) {
  if (skipped_.insert(what).second) program_.warnings.push_back(what + " cannot be decoded, and will not be compared");
}

std::string TermDecoder::describe(const Container::Entry& entry, std::string_view kind) const {
  const std::string which = entry.isEncoded ? " with code " + std::to_string(ByteReader(entry.bytes).varint()) : "";
  return "the " + std::string(entry.dialect) + " " + std::string(kind) + which;
}

const Attr* TermDecoder::decodeAttribute(const Container::Entry& entry) {
  if (!entry.isEncoded) return parseText(entry, program_, &TermParser::attribute);
  if (entry.dialect == "sdy") return decodeShardyAttribute(*this, terms_, entry.bytes);
  Container::Entry listed = entry;
  if (entry.dialect == "mhlo" && ByteReader(entry.bytes).varint() <= kLastSharedHloCode) listed.dialect = "stablehlo";
  return decodeByTable(listed, attributeCodes(),
                       [this](ByteReader& reader, const auto& code) { return attributeIn(reader, code); });
}

const Attr* TermDecoder::attributeIn(ByteReader& reader, const Code<AttributeForm>& code) {
  using enum AttributeForm;
  switch (code.form) {
    case kList: return terms_.list(attributes(reader));
    case kDictionary: return dictionary(reader);
    case kString: return terms_.string(std::string(string(reader)));
    case kTypedString: {
      const std::string text = mlir::quoted(string(reader));
      return terms_.word(text + " : " + type(reader)->text);
    }
    case kSymbol: return terms_.symbol(attribute(reader)->contents);
    case kNestedSymbol: {
      std::string name = attribute(reader)->contents;
      for (const Attr* part : attributes(reader)) Allowance::require(name.append("::" + part->text).size());
      return terms_.symbol(std::move(name));
    }
    case kType: return terms_.word(type(reader)->text);
    case kUnit: return terms_.word("true");
    case kNumber: return number(reader);
    case kLocation: reader.bytes(reader.rest().size()); return terms_.word("loc");
    case kSubAxis: {
      const std::string preSize = "(" + std::to_string(reader.signedVarint()) + ")";
      return terms_.word(preSize + std::to_string(reader.signedVarint()));
    }
    case kEnumerator: {
      std::string_view words = code.words;
      for (std::uint64_t i = reader.varint(); i > 0 && !words.empty(); --i) takeWord(words);
      return words.empty() ? nullptr : terms_.word(std::string(takeWord(words)));
    }
    case kRecord: return record(reader, code.words);
    default: return tensor(reader, code.form);
  }
}

const Attr* TermDecoder::dictionary(ByteReader& reader) {
  std::vector<Field> fields(reader.count());
  for (Field& field : fields) {
    field.key = attribute(reader)->contents;
    field.value = attribute(reader);
  }
  // MLIR writes them sorted, so a repeated key follows itself.
  const bool repeatsKey = std::ranges::adjacent_find(fields, {}, &Field::key) != fields.end();
  return repeatsKey ? nullptr : terms_.dictionary(std::move(fields));
}

const Attr* TermDecoder::number(ByteReader& reader) {
  const IrType* numberType = type(reader);
  const ElementType* element = numberType->number;
  if (numberType->kind != IrType::Kind::kNumber || element == nullptr || element->kind == ElementType::Kind::kComplex) {
    return nullptr;
  }
  const std::uint64_t bits = element->bits <= 8 ? reader.byte() : static_cast<std::uint64_t>(reader.signedVarint());
  std::string bytes;
  for (std::size_t i = 0; i < element->size(); ++i) bytes += static_cast<char>(bits >> (8 * i));
  return terms_.number(elementText(*element, bytes), numberType);
}

const Attr* TermDecoder::tensor(ByteReader& reader, AttributeForm form) {
  const IrType* held = type(reader);
  if (form == AttributeForm::kResource) {
    const std::string_view data = reader.at(container_.resources, reader.varint());
    return data.empty() ? terms_.unknown(Lack::kResourceData) : terms_.tensor(held, data);
  }
  if (form == AttributeForm::kStringTensor) {
    std::vector<const Attr*> strings(reader.varint() != 0 ? 1 : reader.checkedCount(held->count.value_or(0)));
    for (const Attr*& item : strings) item = terms_.string(std::string(string(reader)));
    return terms_.stringTensor(held, strings);
  }
  if (form == AttributeForm::kTensor) return terms_.tensor(held, reader.blob());
  const std::uint64_t count = reader.varint();
  const std::string_view data = reader.blob();
  return held->number != nullptr && count != data.size() / held->number->size() ? nullptr : terms_.array(held, data);
}

const Attr* TermDecoder::record(ByteReader& reader, std::string_view words) {
  const std::string_view name = takeWord(words);
  std::vector<Field> fields;
  while (!words.empty()) {
    const std::string_view field = takeWord(words);
    if (const Attr* value = recordField(reader, field[0])) fields.push_back({field.substr(2), value});
  }
  return terms_.structure(name, std::move(fields));
}

const Attr* TermDecoder::recordField(ByteReader& reader, char kind) {
  switch (kind) {
    case 'I': return terms_.word(std::to_string(reader.signedVarint()));
    case 'L': return terms_.integers(integers(reader));
    case 'F': return terms_.word(doubleText(reader));
    case 'B': return terms_.word(reader.byte() != 0 ? "true" : "false");
    case 'T': return terms_.word(type(reader)->text);
    case 'S': return terms_.string(std::string(string(reader)));
    case 'M': return terms_.list(attributes(reader));
    case 'R': {  // VHLO writes a reference as a string
      const Attr* value = attribute(reader);
      return value->kind == Attr::Kind::kString ? terms_.symbol(value->contents) : value;
    }
    // Three ways to say whether an attribute follows.
    case 'P': return reader.byte() != 0 ? attribute(reader) : nullptr;
    case 'V': return reader.varint() != 0 ? attribute(reader) : nullptr;
    case 'O': {
      const auto [index, isThere] = reader.flagged();
      return isThere ? attributeAt(reader, index) : nullptr;
    }
    default: return attribute(reader);
  }
}

const IrType* TermDecoder::decodeType(const Container::Entry& entry) {
  if (!entry.isEncoded) return parseText(entry, program_, &TermParser::type);
  return decodeByTable(entry, typeCodes(),
                       [this](ByteReader& reader, const auto& code) { return typeIn(reader, code); });
}

const IrType* TermDecoder::typeIn(ByteReader& reader, const Code<TypeForm>& code) {
  switch (code.form) {
    case TypeForm::kNamed: return terms_.named(code.words);
    case TypeForm::kOpaque: return terms_.opaqueType(std::string(code.words));
    case TypeForm::kInteger: {
      const std::uint64_t packed = reader.varint();
      const std::string_view prefix = (packed & 3) == 0 ? "i" : (packed & 3) == 1 ? "si" : "ui";
      return terms_.named(std::string(prefix) + std::to_string(packed >> 2));
    }
    case TypeForm::kToken: return terms_.token();
    case TypeForm::kComplex: return terms_.complex(type(reader));
    case TypeForm::kFunction: {
      const std::vector<const IrType*> inputs = types(reader);
      return terms_.function(inputs, types(reader));
    }
    case TypeForm::kTuple: return terms_.tuple(types(reader));
    case TypeForm::kFuture: return terms_.future(types(reader));
    case TypeForm::kShaped: return shapedType(reader, code.words);
    default: return quantizedType(reader, code.form == TypeForm::kQuantizedPerAxis);
  }
}

const IrType* TermDecoder::shapedType(ByteReader& reader, std::string_view words) {
  const std::string_view container = takeWord(words);
  std::optional<Shape> shape;
  const IrType* element = types_.unknown;
  // Text has a memref's layout before its memory space.
  std::vector<const Attr*> extras;
  for (const char field : words) {
    if (field == 'S') shape = integers(reader);
    if (field == 'E') element = type(reader);
    if (field == 'A') extras.insert(extras.begin(), attribute(reader));
  }
  return terms_.shaped(container == "-" ? "" : container, element, shape, extras);
}

const IrType* TermDecoder::quantizedType(ByteReader& reader, bool isPerAxis) {
  const bool isSigned = (reader.varint() & 1) != 0;
  const ElementType* storage = type(reader)->number;
  std::string expressed = type(reader)->text;
  std::vector<std::string> scales;
  Shape zeroPoints;
  if (isPerAxis) {
    expressed += ":" + std::to_string(reader.varint());
  } else {
    scales = {doubleText(reader)};
    zeroPoints = {reader.signedVarint()};
  }
  const std::int64_t least = reader.signedVarint();
  const std::int64_t most = reader.signedVarint();
  if (isPerAxis) {
    scales.resize(reader.count());
    for (std::string& scale : scales) scale = doubleText(reader);
    zeroPoints = integers(reader);
  }
  if (storage == nullptr || storage->bits > 32 || scales.size() != zeroPoints.size()) return nullptr;

  for (std::size_t i = 0; i < scales.size(); ++i) {
    if (zeroPoints[i] != 0) scales[i] += ":" + std::to_string(zeroPoints[i]);
  }
  std::string text = std::string("!quant.uniform<") + (isSigned ? "i" : "u") + std::to_string(storage->bits);
  const std::int64_t span = std::int64_t{1} << storage->bits;
  if (least != (isSigned ? -span / 2 : 0) || most != least + span - 1) {
    text += "<" + std::to_string(least) + ":" + std::to_string(most) + ">";
  }
  const std::string joined = absl::StrJoin(scales, ", ");
  return terms_.opaqueType(text + ":" + expressed + ", " + (isPerAxis ? "{" + joined + "}" : joined) + ">");
}

// Most of a file's attributes are the names in its locations, which need no canonical text.
std::string_view TermDecoder::stringAttribute(ByteReader& reader) {
  const std::uint64_t index = reader.varint();
  const Container::Entry entry = reader.at(container_.attributes, index);
  ByteReader fields(entry.bytes);
  const bool isPlain = entry.isEncoded && entry.dialect == "builtin" && fields.varint() == kBuiltinString;
  return isPlain ? string(fields) : attributeAt(reader, index)->contents;
}

const Location* TermDecoder::locationAt(ByteReader& reader, std::uint64_t index, int depth) {
  const Location* known = reader.at(locations_, index);
  if (reader.failure() || depth > kDeepestLocation) return nullptr;
  if (known != nullptr) return known;
  const Container::Entry& entry = container_.attributes[index];
  if (!entry.isEncoded || entry.dialect != "builtin") return nullptr;
  Location* location = program_.newLocation();
  locations_[index] = location;

  ByteReader fields(entry.bytes);
  const auto inner = [&] { return locationAt(fields, fields.varint(), depth + 1); };
  switch (const std::uint64_t code = fields.varint()) {
    case kCallSite: *location = {.isCallSite = true, .inner = inner(), .caller = inner()}; break;
    case kNamed: *location = {.name = stringAttribute(fields), .inner = inner()}; break;
    case kFileLine:
    case kFileRange: {
      location->file = stringAttribute(fields);
      const std::uint64_t numbers = code == kFileLine ? 2 : fields.varint();
      if (numbers > 0) location->line = fields.varint();
      if (numbers > 1) location->column = fields.varint();
      break;
    }
    case kFused:
    case kFusedWithMetadata:
      for (std::size_t i = 0, count = fields.count(); i < count; ++i)
        (i == 0 ? location->inner : location->last) = inner();
      break;
    default: break;
  }
  return location;
}

}  // namespace opdiff::mlir
