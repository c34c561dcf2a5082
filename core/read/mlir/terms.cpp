#include "core/read/mlir/terms.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_format.h>

#include <algorithm>

#include "core/base/allowance.h"
#include "core/base/hash.h"
#include "core/base/text.h"
#include "core/read/constant.h"

namespace opdiff::mlir {
namespace {

// Aliases let a few bytes name a term of any size, so every text is bounded.
constexpr std::size_t kLongestText = 4096;
constexpr std::size_t kPreviewLength = 120;
constexpr std::int64_t kMostListed = 1024;
constexpr std::size_t kMostParts = 1024;

void bound(std::string& text) {
  if (text.size() > kLongestText) {
    // Assigning might keep the long text's memory.
    absl::StrFormat("%s hash %016x", shortened(text, kPreviewLength), hashBytes(text)).swap(text);
  }
  Allowance::spend(text.size());
}

bool isDigits(std::string_view text) { return !text.empty() && std::ranges::all_of(text, absl::ascii_isdigit); }

std::string numberName(std::string_view spelling) {
  if (spelling == "i1") return "pred";
  if (spelling.starts_with('i') && isDigits(spelling.substr(1))) return "s" + std::string(spelling.substr(1));
  if (spelling.starts_with("ui")) return "u" + std::string(spelling.substr(2));
  return absl::AsciiStrToLower(toAbsl(spelling));
}

const ElementType* storageOf(const std::string& name) {
  if (name == "index") return findElementType("s64");
  return findElementType(name.starts_with("si") ? "s" + name.substr(2) : name);
}

// Null unless `extra` is StableHLO's upper bounds for that many dimensions.
const Attr* boundsIn(const Attr& extra, std::size_t rank) {
  const Attr* bounds = extra.kind == Attr::Kind::kStruct ? findField(extra.fields, "bounds") : nullptr;
  return bounds != nullptr && bounds->fields.size() == rank ? bounds : nullptr;
}

std::string dimensionsText(const Shape& shape, const Attr* bounds) {
  std::string text = "[";
  for (std::size_t i = 0; i < shape.size(); ++i) {
    if (i > 0) text += ',';
    if (shape[i] != kDynamic) {
      text += std::to_string(shape[i]);
    } else if (bounds != nullptr && bounds->fields[i].value->text != "?") {
      text.append("<=").append(bounds->fields[i].value->text);
    } else {
      text += '?';
    }
  }
  return text += ']';
}

// Bytecode writes it, and text does not.
std::string identityLayout(std::size_t rank) {
  std::string indices;
  for (std::size_t i = 0; i < rank; ++i) indices.append(i > 0 ? ", d" : "d").append(std::to_string(i));
  return "affine_map<(" + indices + ")->(" + indices + ")>";
}

// `whole` is the type that they are parts of.
std::string typeList(std::span<const IrType* const> types, IrType& whole) {
  std::string text = "(";
  for (const IrType* type : types) {
    text.append(text.size() > 1 ? ", " : "").append(type->text);
    Allowance::require(text.size());
    whole.depth = std::max(whole.depth, type->depth + 1);
    whole.known = whole.known && type->known;
  }
  return text += ')';
}

// As printers do, a record leaves out its fields that are 0 or empty.
bool isShown(const Attr& holder, const Attr& member) {
  return holder.kind != Attr::Kind::kStruct || (member.plain() != "0" && member.plain() != "[]");
}

// `name` is that of the kind, or of the record.
Attr holding(Attr::Kind kind, std::string_view name, std::vector<Field> fields) {
  Attr attr{.kind = kind, .fields = std::move(fields), .frame = hashBytes(name)};
  if (kind != Attr::Kind::kList) std::ranges::stable_sort(attr.fields, {}, &Field::key);
  std::size_t textSize = 0;
  for (const Field& field : attr.fields) {
    Allowance::require(textSize += field.key.size() + field.value->text.size());
    if (attr.known) attr.lack = field.value->lack;
    attr.known = attr.known && field.value->known;
    attr.mentionsSymbol = attr.mentionsSymbol || field.value->mentionsSymbol;
    attr.depth = std::max(attr.depth, field.value->depth + 1);
    if (isShown(attr, *field.value)) attr.frame = mixHash(attr.frame, field.key.empty() ? 0 : hashBytes(field.key));
  }
  return attr;
}

// Nothing if the bytes are not a bit for each element.
std::optional<std::string> unpackedBits(std::string_view bytes, std::int64_t count) {
  if (std::ssize(bytes) == count || std::ssize(bytes) != count / 8 + (count % 8 != 0 ? 1 : 0)) return std::nullopt;
  std::string unpacked(count, '\0');
  for (std::int64_t i = 0; i < count; ++i) unpacked[i] = static_cast<char>(bytes[i / 8] >> (i % 8) & 1);
  return unpacked;
}

std::string nestedLists(const ElementType& type, const Shape& shape, std::int64_t count, std::string_view bytes) {
  if (count == 0) return "[]";
  std::string text(shape.size(), '[');
  for (std::int64_t i = 0; i < count; ++i) {
    std::size_t finished = 0;
    for (std::int64_t rest = i; i > 0 && rest % shape[shape.size() - 1 - finished] == 0; ++finished) {
      rest /= shape[shape.size() - 1 - finished];
    }
    if (i > 0) text.append(finished, ']').append(", ").append(finished, '[');
    text += elementText(type, bytes.substr(bytes.size() == type.size() ? 0 : i * type.size()));
  }
  return text.append(shape.size(), ']');
}

bool isWordPart(char c) { return absl::ascii_isalnum(c) || c == '_' || c == '"' || c == '?'; }

}  // namespace

// Recurses only as deep as terms nest, which the parsers limit.
void Attr::listParts(bool isPlain, std::vector<AttributePart>& parts) const {
  using enum AttributePart::Known;
  Allowance::spend(sizeof(AttributePart) + fields.size());
  const std::size_t own = parts.size();
  parts.push_back({.known = known        ? kWholly
                            : frame != 0 ? kPartly
                                         : kNot,
                   .whole = hashBytes(isPlain ? plain() : text),
                   .frame = frame});
  for (const Field& field : fields) {
    if (parts.size() == kMostParts) break;
    if (isShown(*this, *field.value))
      field.value->listParts(kind == Kind::kList ? isPlain : kind == Kind::kStruct, parts);
  }
  parts[own].extent = static_cast<std::uint32_t>(parts.size() - own);
}

const IrType* Terms::add(IrType type) {
  bound(type.text);
  bound(type.dimensions);
  Allowance::spend(type.element.size());
  return types_.add(std::move(type));
}

const Attr* Terms::add(Attr attr) {
  bound(attr.text);
  bound(attr.untyped);
  Allowance::spend(attr.contents.size() + attr.fields.size() * sizeof(Field));
  return attrs_.add(std::move(attr));
}

const IrType* Terms::unknownType() { return add(IrType{.known = false, .text = "?"}); }

const IrType* Terms::named(std::string_view spelling) {
  if (spelling == "none") return opaqueType("none");
  const std::string name = numberName(spelling);
  return add(IrType{.kind = IrType::Kind::kNumber, .text = name, .number = storageOf(name)});
}

const IrType* Terms::complex(const IrType* part) {
  if (part->text == "f32") return named("c64");
  return part->text == "f64" ? named("c128") : opaqueType("complex<" + part->text + ">");
}

const IrType* Terms::token() { return shaped("", opaqueType("token"), Shape()); }

const IrType* Terms::opaqueType(std::string text) {
  const std::string_view name = std::string_view(text).substr(0, text.find('<'));
  const bool isReference = name.ends_with(".resource") || name.ends_with(".ptr") || name.ends_with("ref");
  return add(IrType{.kind = IrType::Kind::kOpaque, .isReference = isReference, .text = std::move(text)});
}

const IrType* Terms::shaped(std::string_view container, const IrType* element, const std::optional<Shape>& shape,
                            std::span<const Attr* const> extras) {
  IrType type{.kind = IrType::Kind::kShaped,
              .known = element->known,
              .isReference = container == "memref" || element->isReference,
              .depth = element->depth + 1};
  if (element->kind != IrType::Kind::kUnknown) type.element = element->text;
  if (element->kind == IrType::Kind::kNumber) type.number = element->number;
  const Attr* bounds = shape && extras.size() == 1 ? boundsIn(*extras[0], shape->size()) : nullptr;
  type.dimensions = shape ? dimensionsText(*shape, bounds) : "[*]";
  if (shape) {
    type.shape = *shape;
    type.count = elementCount(*shape);
  }
  if (!container.empty()) type.dimensions.append(" ").append(container);
  for (const Attr* extra : bounds != nullptr ? extras.first(0) : extras) {
    if (!extra->known) return unknownType();
    if (container == "memref" && extra->text == identityLayout(type.shape.size())) continue;
    type.dimensions.append(" ").append(extra->text);
    Allowance::require(type.dimensions.size());
    type.depth = std::max(type.depth, extra->depth + 1);
  }
  type.text = element->text + type.dimensions;
  return add(std::move(type));
}

const IrType* Terms::tuple(std::vector<const IrType*> members) {
  IrType type{.kind = IrType::Kind::kTuple, .members = std::move(members)};
  type.text = typeList(type.members, type);
  // The model spells out a tuple's members, so one too long to spell goes by its hash.
  if (type.text.size() > kLongestText && type.depth > 2) type.kind = IrType::Kind::kOpaque;
  return add(std::move(type));
}

const IrType* Terms::future(std::span<const IrType* const> members) {
  IrType type{.kind = IrType::Kind::kOpaque};
  type.text = "future" + typeList(members, type);
  return add(std::move(type));
}

const IrType* Terms::function(std::span<const IrType* const> inputs, std::vector<const IrType*> results) {
  IrType type{.kind = IrType::Kind::kFunction, .members = std::move(results)};
  type.text = typeList(inputs, type);
  type.text += " -> " + typeList(type.members, type);
  return add(std::move(type));
}

const Attr* Terms::unknown(Lack lack) {
  return add(Attr{.known = false, .lack = lack, .text = lack == Lack::kUnheld ? "" : "?"});
}

const Attr* Terms::word(std::string text) { return add(Attr{.text = std::move(text)}); }

const Attr* Terms::number(std::string value, const IrType* type) {
  if (type->text == "s64" || type->text == "pred") return word(std::move(value));
  std::string text = value + " : " + type->text;
  return add(Attr{.text = std::move(text), .untyped = std::move(value)});
}

const Attr* Terms::string(std::string contents) {
  std::string text = mlir::quoted(contents);
  return add(Attr{.kind = Attr::Kind::kString, .text = std::move(text), .contents = std::move(contents)});
}

const Attr* Terms::symbol(std::string name) {
  std::string text = "@" + name;
  return add(
      Attr{.kind = Attr::Kind::kSymbol, .mentionsSymbol = true, .text = std::move(text), .contents = std::move(name)});
}

const Attr* Terms::list(std::span<const Attr* const> items) {
  std::vector<Field> fields;
  fields.reserve(items.size());
  for (const Attr* item : items) fields.push_back({{}, item});
  Attr attr = holding(Attr::Kind::kList, "list", std::move(fields));
  const auto joined = [items](auto textOf) {
    std::string text = "[";
    for (std::size_t i = 0; i < items.size(); ++i) text.append(i > 0 ? ", " : "").append(textOf(*items[i]));
    return text += ']';
  };
  attr.text = joined([](const Attr& item) { return std::string_view(item.text); });
  if (std::ranges::any_of(items, [](const Attr* item) { return !item->untyped.empty(); })) {
    attr.untyped = joined([](const Attr& item) { return item.plain(); });
  }
  return add(std::move(attr));
}

const Attr* Terms::integers(std::span<const std::int64_t> values) {
  std::vector<const Attr*> items;
  items.reserve(values.size());
  for (const std::int64_t value : values) items.push_back(word(value == kDynamic ? "?" : std::to_string(value)));
  return list(items);
}

const Attr* Terms::dictionary(std::vector<Field> fields) {
  Attr attr = holding(Attr::Kind::kDictionary, "dictionary", std::move(fields));
  attr.text = "{";
  for (const auto& [key, value] : attr.fields) {
    attr.text.append(attr.text.size() > 1 ? ", " : "");
    const bool isName = std::ranges::all_of(key, [](char c) { return absl::ascii_isalnum(c) || c == '_' || c == '.'; });
    attr.text.append(isName ? std::string(key) : mlir::quoted(key)).append(" = ").append(value->text);
  }
  attr.text += '}';
  return add(std::move(attr));
}

const Attr* Terms::structure(std::string_view name, std::vector<Field> fields) {
  Attr attr = holding(Attr::Kind::kStruct, name, std::move(fields));
  std::string body;
  for (const auto& [key, value] : attr.fields) {
    if (!isShown(attr, *value)) continue;
    body.append(body.empty() ? "" : ", ").append(key).append(" = ").append(value->plain());
  }
  attr.text = std::string(name) + "<" + body + ">";
  return add(std::move(attr));
}

const Attr* Terms::tensor(const IrType* type, std::string_view bytes) {
  if (type->number == nullptr || !type->count) return nullptr;
  const ElementType& element = *type->number;
  const std::int64_t count = *type->count;
  const std::optional<std::string> bits =
      element.kind == ElementType::Kind::kPred ? unpackedBits(bytes, count) : std::nullopt;
  if (bits) bytes = *bits;
  const bool isWhole = bytes.size() % element.size() == 0 && bytes.size() / element.size() == std::uint64_t(count);
  if (!isWhole && bytes.size() != element.size()) return nullptr;

  ConstantText constant = constantText(element, count, bytes);
  Attr attr{.kind = Attr::Kind::kTensor,
            .text = constant.value + " : " + type->text,
            .contents = std::move(constant.preview),
            .type = type,
            .elements = std::move(constant.tensor)};
  const bool isIntegral = element.kind != ElementType::Kind::kFloat && element.kind != ElementType::Kind::kComplex;
  if (isIntegral && count <= kMostListed) attr.untyped = nestedLists(element, type->shape, count, bytes);
  return add(std::move(attr));
}

const Attr* Terms::stringTensor(const IrType* type, std::span<const Attr* const> strings) {
  const auto differ = [](const Attr* a, const Attr* b) { return a->contents != b->contents; };
  const bool isSplat = !strings.empty() && std::ranges::adjacent_find(strings, differ) == strings.end();
  const std::string& value = (isSplat ? strings[0] : list(strings))->text;
  return add(Attr{
      .kind = Attr::Kind::kTensor, .text = value + " : " + type->text, .contents = shortened(value, 24), .type = type});
}

const Attr* Terms::array(const IrType* element, std::string_view bytes) {
  if (element->number == nullptr || bytes.size() % element->number->size() != 0) return nullptr;
  const auto count = static_cast<std::int64_t>(bytes.size() / element->number->size());
  return number(nestedLists(*element->number, {count}, count, bytes), element);
}

std::string tidied(std::string_view text) {
  // Between words, but not in a shape such as 4x?x8.
  const auto needsSpace = [](char left, char right) {
    return isWordPart(left) && isWordPart(right) && (left != 'x' || right != '?') && (left != '?' || right != 'x');
  };
  std::string tidy;
  bool isInString = false;
  bool sawSpace = false;
  char last = 0;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const char c = text[i];
    if (!isInString && absl::ascii_isspace(c)) {
      sawSpace = true;
      continue;
    }
    if (!isInString && (last == ',' || (sawSpace && needsSpace(last, c)))) tidy += ' ';
    last = c;
    sawSpace = false;
    tidy += c;
    if (isInString && c == '\\' && i + 1 < text.size()) tidy += text[++i];
    if (c == '"') isInString = !isInString;
  }
  return tidy;
}

std::string quoted(std::string_view contents) {
  std::string text = "\"";
  for (const char c : contents) {
    if (c == '"' || c == '\\') {
      text.append(1, '\\').append(1, c);
    } else if (absl::ascii_isprint(c)) {
      text += c;
    } else {
      absl::StrAppendFormat(&text, "\\%02X", static_cast<unsigned char>(c));
    }
  }
  return text += '"';
}

const Attr* findField(std::span<const Field> fields, std::string_view key) {
  const auto found = std::ranges::find(fields, key, &Field::key);
  return found == fields.end() ? nullptr : found->value;
}

const Attr* itemOf(const Attr* list, std::size_t index) {
  return list != nullptr && index < list->fields.size() ? list->fields[index].value : nullptr;
}

std::vector<Field> fieldsOf(const Attr& dictionary) {
  return dictionary.kind == Attr::Kind::kDictionary ? dictionary.fields
                                                    : std::vector<Field>{{"attributes", &dictionary}};
}

}  // namespace opdiff::mlir
