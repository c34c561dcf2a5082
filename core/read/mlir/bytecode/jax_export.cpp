#include "core/read/mlir/bytecode/jax_export.h"

#include <array>
#include <cstdint>
#include <string>

#include "core/read/mlir/bytecode/container.h"
#include "core/read/source.h"

namespace opdiff::mlir {
namespace {

constexpr int kOffsetBytes = 4;
constexpr int kSlotBytes = 2;
constexpr std::int64_t kLongestVtable = 256;

// Little-endian; 0 outside the bytes.
std::int64_t numberAt(std::string_view bytes, std::int64_t at, int size) {
  if (at < 0 || at + size > std::ssize(bytes)) return 0;
  std::int64_t value = 0;
  while (size-- > 0) value = value << 8 | static_cast<std::uint8_t>(bytes[at + size]);
  return value;
}

enum ExportField : std::uint8_t { kInTree = 2, kOutTree = 4, kPlatforms = 9, kKeptArguments = 15, kVjp = 17 };
enum TreeField : std::uint8_t { kKind, kChildren, kChildNames, kCustomName, kCustomData };
enum TreeKind : std::uint8_t { kLeaf, kNoValue, kTuple, kList, kDictionary };

constexpr auto kExportKeys = std::to_array<std::string_view>(
    {"export.platforms", "export.in_tree", "export.out_tree", "export.module_kept_var_idx", "export.vjp_order"});

// Places are offsets into the file, and 0 stands for a field that is not there.
class ExportReader {
 public:
  ExportReader(std::string_view bytes, Terms& terms) : bytes_(bytes), terms_(terms), budget_(std::ssize(bytes)) {}

  std::optional<std::vector<Field>> read() && {
    const std::int64_t root = number(0, kOffsetBytes);
    std::vector<const Attr*> platforms;
    for (const std::int64_t item : items(root, kPlatforms, kOffsetBytes)) {
      platforms.push_back(terms_.string(std::string(string(follow(item)))));
    }
    Shape kept;
    for (const std::int64_t item : items(root, kKeptArguments, kSlotBytes)) kept.push_back(number(item, kSlotBytes));
    const int order = vjpOrder(root);
    const std::array<const Attr*, kExportKeys.size()> values{terms_.list(platforms), tree(root, kInTree),
                                                             tree(root, kOutTree), terms_.integers(kept),
                                                             terms_.word(std::to_string(order))};
    if (isDamaged_) return std::nullopt;

    std::vector<Field> fields;
    fields.reserve(values.size() + 1);
    for (std::size_t i = 0; i < values.size(); ++i) fields.push_back({kExportKeys[i], values[i]});
    if (order > 0) fields.push_back({"export.vjp", terms_.unknown()});
    return fields;
  }

 private:
  // Parts may be shared, so all that is read together may be no longer than the file.
  bool claim(std::int64_t at, std::int64_t size) {
    budget_ -= size;
    isDamaged_ = isDamaged_ || budget_ < 0 || at + size > std::ssize(bytes_);
    return !isDamaged_;
  }

  std::int64_t number(std::int64_t at, int size) {
    isDamaged_ = isDamaged_ || at < 0 || at + size > std::ssize(bytes_);
    return isDamaged_ ? 0 : numberAt(bytes_, at, size);
  }

  std::int64_t follow(std::int64_t at) { return at == 0 ? 0 : at + number(at, kOffsetBytes); }

  std::int64_t field(std::int64_t table, int index) {
    const std::int64_t vtable = table - static_cast<std::int32_t>(number(table, kOffsetBytes));
    const std::int64_t slot = std::int64_t{index + 2} * kSlotBytes;
    const std::int64_t offset = slot < number(vtable, kSlotBytes) ? number(vtable + slot, kSlotBytes) : 0;
    return offset == 0 ? 0 : table + offset;
  }

  std::string_view string(std::int64_t at) {
    const std::int64_t length = at == 0 ? 0 : number(at, kOffsetBytes);
    return length > 0 && claim(at + kOffsetBytes, length) ? bytes_.substr(at + kOffsetBytes, length) : "";
  }

  // Where the elements of a vector lie.
  std::vector<std::int64_t> items(std::int64_t table, int index, int size) {
    const std::int64_t at = follow(field(table, index));
    const std::int64_t count = at == 0 ? 0 : number(at, kOffsetBytes);
    std::vector<std::int64_t> places(claim(at + kOffsetBytes, count * size) ? count : 0);
    for (std::int64_t i = 0; i < std::ssize(places); ++i) places[i] = at + kOffsetBytes + i * size;
    return places;
  }

  int vjpOrder(std::int64_t table) {
    int order = 0;
    for (; order < kMostNesting; ++order) {
      table = follow(field(table, kVjp));
      if (table == 0) break;
    }
    return order;
  }

  // As JAX prints one: ((*, {"bias": *}), {})
  const Attr* tree(std::int64_t root, ExportField which) {
    std::string text;
    appendTree(follow(field(root, which)), 0, text);
    return terms_.word(std::move(text));
  }

  void appendTree(std::int64_t table, int depth, std::string& text) {
    isDamaged_ = isDamaged_ || depth > kMostNesting;
    if (table == 0 || isDamaged_) return;
    const std::int64_t kindAt = field(table, kKind);
    const std::int64_t kind = kindAt == 0 ? 0 : number(kindAt, 1);
    if (kind == kLeaf || kind == kNoValue) {
      text += kind == kLeaf ? "*" : "None";
      return;
    }
    if (kind > kDictionary) {
      text += string(follow(field(table, kCustomName)));
      text += "<" + mlir::quoted(string(follow(field(table, kCustomData)))) + ">";
    }
    const std::string_view brackets = kind == kList ? "[]" : kind == kDictionary ? "{}" : "()";
    const std::vector<std::int64_t> children = items(table, kChildren, kOffsetBytes);
    const std::vector<std::int64_t> names = items(table, kChildNames, kOffsetBytes);
    text += brackets[0];
    for (std::size_t i = 0; i < children.size(); ++i) {
      if (i > 0) text += ", ";
      if (i < names.size()) text += mlir::quoted(string(follow(names[i]))) + ": ";
      appendTree(follow(children[i]), depth + 1, text);
    }
    text += brackets[1];
  }

  std::string_view bytes_;
  Terms& terms_;
  std::int64_t budget_;
  bool isDamaged_ = false;
};

}  // namespace

std::optional<ExportedModule> findExportedModule(std::string_view bytes) {
  const std::int64_t table = numberAt(bytes, 0, kOffsetBytes);
  const std::int64_t vtable = table - static_cast<std::int32_t>(numberAt(bytes, table, kOffsetBytes));
  const std::int64_t vtableSize = numberAt(bytes, vtable, kSlotBytes);
  if (vtable == table || vtableSize > kLongestVtable) return std::nullopt;
  // The first two slots are sizes. Each other one is where a field lies in the table.
  for (std::int64_t slot = 2 * kSlotBytes; slot < vtableSize; slot += kSlotBytes) {
    const std::int64_t field = table + numberAt(bytes, vtable + slot, kSlotBytes);
    const std::int64_t vector = field + numberAt(bytes, field, kOffsetBytes);
    const auto length = static_cast<std::size_t>(numberAt(bytes, vector, kOffsetBytes));
    if (field == table || length == 0) continue;
    const std::string_view contents = bytes.substr(vector + kOffsetBytes, length);
    if (contents.starts_with(kBytecodeMagic)) return ExportedModule{contents, contents.size() < length};
  }
  return std::nullopt;
}

std::optional<std::vector<Field>> exportAttributes(std::string_view bytes, Terms& terms) {
  return ExportReader(bytes, terms).read();
}

std::vector<Field> unheldExportAttributes(Terms& terms) {
  std::vector<Field> fields;
  fields.reserve(kExportKeys.size());
  for (const std::string_view key : kExportKeys) fields.push_back({key, terms.unheld()});
  return fields;
}

}  // namespace opdiff::mlir
