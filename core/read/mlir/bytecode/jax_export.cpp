#include "core/read/mlir/bytecode/jax_export.h"

#include <absl/strings/str_join.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <string>
#include <utility>

#include "core/read/mlir/bytecode/container.h"
#include "core/read/mlir/bytecode/flat_buffer.h"
#include "core/read/mlir/ops.h"
#include "core/read/source.h"

namespace opdiff::mlir {
namespace {

using Place = FlatBuffer::Place;
using Attrs = std::vector<const Attr*>;

// The fields of each table, up to version 12 of the format. The last enumerator is their number.
enum ExportField : std::uint8_t {
  kFormatVersion,
  kFunctionName,
  kInTree,
  kInAvals,
  kOutTree,
  kOutAvals,
  kShortDeviceCount,
  kInShardings,
  kOutShardings,
  kPlatforms,
  kOrderedEffects,
  kUnorderedEffects,
  kDisabledChecks,
  kModule,
  kCallingConvention,
  kKeptArguments,
  kUsesGlobalConstants,
  kVjp,
  kDeviceCount,
  kDistinctAvals,
  kDistinctMeshes,
  kDistinctShardings,
  kInAvalIndices,
  kOutAvalIndices,
  kInShardingIndices,
  kOutShardingIndices,
  kJaxVersion,
  kExportFields,
};
enum TreeField : std::uint8_t { kTreeKind, kChildren, kChildNames, kCustomName, kCustomData, kTreeFields };
enum AvalField : std::uint8_t { kAvalKind, kShape, kElementType, kMemorySpace, kAvalFields };
enum ShardingField : std::uint8_t { kShardingKind, kHloSharding, kNamedSharding, kShardingFields };
enum NamedShardingField : std::uint8_t { kOwnMesh, kSpec, kMemoryKind, kMeshIndex, kNamedShardingFields };
enum MeshField : std::uint8_t { kAxisSizes, kAxisNames, kAxisTypes, kTracingDevice, kMeshFields };
enum SpecField : std::uint8_t { kPartitions, kReduced, kUnreduced, kSpecFields };
enum CheckField : std::uint8_t { kCheckKind, kCheckTarget, kCheckFields };
// Of an effect, and of the axes that split one dimension.
enum LoneField : std::uint8_t { kOnlyField, kLoneFields };

enum TreeKind : std::uint8_t { kLeaf, kNoValue, kTuple, kList, kDictionary, kCustom };

// By number. Files from before memory spaces and axis types have 0 for them.
constexpr std::string_view kElementTypes =
    "pred s8 s16 s32 s64 u8 u16 u32 u64 f16 f32 f64 c64 c128 bf16 s4 u4 f8e4m3b11fnuz f8e4m3fn f8e4m3fnuz f8e5m2 "
    "f8e5m2fnuz float0 f8e4m3 f8e3m4 f8e8m0fnu f4e2m1fn key<fry> key<rbg> key<urbg>";
constexpr std::string_view kMemorySpaces = "device device host any";
constexpr std::string_view kAxisTypeNames = "auto auto explicit manual";
constexpr std::string_view kCheckKinds = "platform custom_call shape_assertions";

constexpr auto kKeys = std::to_array<std::string_view>(
    {"export.platforms", "export.in_tree", "export.out_tree", "export.in_avals", "export.out_avals",
     "export.in_shardings", "export.out_shardings", "export.in_shardings_hlo", "export.out_shardings_hlo",
     "export.nr_devices", "export.ordered_effects", "export.unordered_effects", "export.disabled_safety_checks",
     "export.calling_convention_version", "export.module_kept_var_idx", "export.uses_global_constants",
     "export.vjp_order"});

// Reads one function of an export.
class FunctionReader {
 public:
  FunctionReader(FlatBuffer& buffer, Terms& terms, Place table) : buffer_(buffer), terms_(terms), table_(table) {}

  ExportedFunction read(std::size_t vjpOrder) && {
    expectFields(table_, kExportFields);
    meshes_ = each(table_, kDistinctMeshes, &FunctionReader::mesh);
    const Attrs avals = each(table_, kDistinctAvals, &FunctionReader::aval);
    Attrs distinctShardings = each(table_, kDistinctShardings, &FunctionReader::indexedSharding);
    distinctShardings.insert(distinctShardings.begin(), terms_.word("None"));
    const Shardings in = shardings(kInShardings, picked(kInShardingIndices, distinctShardings));
    const Shardings out = shardings(kOutShardings, picked(kOutShardingIndices, distinctShardings));
    const std::int64_t devices = buffer_.number(table_, kDeviceCount, 4);

    const std::array<const Attr*, kKeys.size()> values{
        terms_.list(each(table_, kPlatforms, &FunctionReader::string)),
        tree(kInTree),
        tree(kOutTree),
        reconciled(picked(kInAvalIndices, avals), each(table_, kInAvals, &FunctionReader::aval)),
        reconciled(picked(kOutAvalIndices, avals), each(table_, kOutAvals, &FunctionReader::aval)),
        in.named,
        out.named,
        in.hlo,
        out.hlo,
        terms_.word(std::to_string(devices != 0 ? devices : buffer_.number(table_, kShortDeviceCount, 2))),
        terms_.list(each(table_, kOrderedEffects, &FunctionReader::effect)),
        set(each(table_, kUnorderedEffects, &FunctionReader::effect)),
        set(each(table_, kDisabledChecks, &FunctionReader::check)),
        terms_.word(std::to_string(buffer_.number(table_, kCallingConvention, 2))),
        terms_.integers(buffer_.numbers(table_, kKeptArguments, 2)),
        terms_.word(buffer_.number(table_, kUsesGlobalConstants, 1) != 0 ? "true" : "false"),
        terms_.word(std::to_string(vjpOrder))};

    ExportedFunction function{buffer_.string(table_, kModule)};
    if (!function.bytecode.starts_with(kBytecodeMagic)) buffer_.reportDamage();
    for (std::size_t i = 0; i < values.size(); ++i) function.attributes.push_back({kKeys[i], values[i]});
    if (hasNewerFields_) function.attributes.push_back({"export.newer_fields", terms_.unknown(Lack::kExportField)});
    return function;
  }

 private:
  // Releases write one form, the other or both.
  struct Shardings {
    const Attr* named;
    const Attr* hlo;
  };

  void expectFields(Place table, int count) { hasNewerFields_ = buffer_.fieldCount(table) > count || hasNewerFields_; }

  Attrs each(Place table, int field, const Attr* (FunctionReader::*readItem)(Place)) {
    Attrs items;
    for (const Place item : buffer_.targets(table, field)) items.push_back((this->*readItem)(item));
    return items;
  }

  const Attr* at(const Attrs& items, std::int64_t index) {
    if (index < std::ssize(items)) return items[index];
    buffer_.reportDamage();
    return terms_.word("");
  }

  Attrs picked(ExportField indices, const Attrs& distinct) {
    Attrs items;
    for (const std::int64_t index : buffer_.numbers(table_, indices, 4)) items.push_back(at(distinct, index));
    return items;
  }

  // Newer JAX reads a list through indices, and also spells it out for older JAX.
  const Attr* reconciled(const Attrs& indexed, const Attrs& spelled) {
    const Attr* first = terms_.list(indexed.empty() ? spelled : indexed);
    const Attr* second = indexed.empty() || spelled.empty() ? first : terms_.list(spelled);
    return first->text == second->text ? first : terms_.word(first->text + ", but for older JAX " + second->text);
  }

  const Attr* set(Attrs items) {
    std::ranges::sort(items, {}, &Attr::text);
    return terms_.list(items);
  }

  const Attr* string(Place at) { return terms_.string(std::string(buffer_.stringAt(at))); }

  const Attr* effect(Place table) {
    expectFields(table, kLoneFields);
    return string(buffer_.target(table, kOnlyField));
  }

  const Attr* check(Place table) {
    expectFields(table, kCheckFields);
    const std::string kind = enumerator(kCheckKinds, buffer_.number(table, kCheckKind, 1));
    const std::string_view target = buffer_.string(table, kCheckTarget);
    return terms_.word(target.empty() ? kind : kind + " " + mlir::quoted(target));
  }

  // f32[b,8]
  const Attr* aval(Place table) {
    expectFields(table, kAvalFields);
    std::vector<std::string> sizes;
    for (const Place size : buffer_.targets(table, kShape)) sizes.emplace_back(buffer_.stringAt(size));
    std::string text = enumerator(kElementTypes, buffer_.number(table, kElementType, 1));
    text += "[" + absl::StrJoin(sizes, ",") + "]";
    const std::string space = enumerator(kMemorySpaces, buffer_.number(table, kMemorySpace, 1));
    if (space != "device") text += " in " + space;
    const std::int64_t kind = buffer_.number(table, kAvalKind, 1);
    return terms_.word(kind == 0 ? text : text + " of kind " + std::to_string(kind));
  }

  // Without the kind of device that it was traced on: the module is lowered already.
  const Attr* mesh(Place table) {
    expectFields(table, kMeshFields);
    Attrs types;
    for (const std::int64_t type : buffer_.numbers(table, kAxisTypes, 1)) {
      types.push_back(terms_.word(enumerator(kAxisTypeNames, type)));
    }
    return terms_.structure("mesh", {{"names", terms_.list(each(table, kAxisNames, &FunctionReader::string))},
                                     {"sizes", terms_.integers(buffer_.numbers(table, kAxisSizes, 4))},
                                     {"types", terms_.list(types)}});
  }

  const Attr* partition(Place table) {
    expectFields(table, kLoneFields);
    return terms_.list(each(table, kOnlyField, &FunctionReader::string));
  }

  const Attr* indexedSharding(Place table) {
    return namedSharding(table, at(meshes_, buffer_.number(table, kMeshIndex, 4)));
  }

  const Attr* spelledSharding(Place table) {
    const Place own = buffer_.target(table, kOwnMesh);
    return own != 0 ? namedSharding(table, mesh(own)) : indexedSharding(table);
  }

  const Attr* namedSharding(Place table, const Attr* itsMesh) {
    expectFields(table, kNamedShardingFields);
    const Place spec = buffer_.target(table, kSpec);
    expectFields(spec, kSpecFields);
    std::vector<Field> fields{{"mesh", itsMesh},
                              {"spec", terms_.list(each(spec, kPartitions, &FunctionReader::partition))},
                              {"reduced", set(each(spec, kReduced, &FunctionReader::string))},
                              {"unreduced", set(each(spec, kUnreduced, &FunctionReader::string))}};
    if (const Place kind = buffer_.target(table, kMemoryKind)) fields.push_back({"memory_kind", string(kind)});
    return terms_.structure("sharding", std::move(fields));
  }

  // A form that the file lacks follows from the other.
  Shardings shardings(ExportField field, const Attrs& indexed) {
    const Attr* none = terms_.word("None");
    Attrs named;
    Attrs hlo;
    bool lacksNamed = false;
    for (const Place table : buffer_.targets(table_, field)) {
      expectFields(table, kShardingFields);
      const Place asNamed = buffer_.target(table, kNamedSharding);
      const Place asHlo = buffer_.target(table, kHloSharding);
      named.push_back(asNamed != 0 ? spelledSharding(asNamed) : none);
      hlo.push_back(asHlo != 0 ? string(asHlo) : none);
      lacksNamed = lacksNamed || (asHlo != 0 && asNamed == 0);
    }
    const auto isGiven = [none](const Attr* item) { return item->text != none->text; };
    if (hlo.empty()) hlo.assign(indexed.size(), none);
    const bool lacksHlo =
        std::ranges::none_of(hlo, isGiven) && std::ranges::any_of(indexed.empty() ? named : indexed, isGiven);
    return {lacksNamed && indexed.empty() ? terms_.unknown(Lack::kUnheld) : reconciled(indexed, named),
            lacksHlo ? terms_.unknown(Lack::kUnheld) : terms_.list(hlo)};
  }

  // As JAX prints one: ((*, {"bias": *}), {})
  const Attr* tree(ExportField which) {
    std::string text;
    appendTree(buffer_.target(table_, which), 0, text);
    return terms_.word(std::move(text));
  }

  void appendTree(Place table, int depth, std::string& text) {
    if (table == 0 || depth > kMostNesting) buffer_.reportDamage();
    if (buffer_.isDamaged()) return;
    expectFields(table, kTreeFields);
    const std::int64_t kind = buffer_.number(table, kTreeKind, 1);
    hasNewerFields_ = hasNewerFields_ || kind > kCustom;
    if (kind == kLeaf || kind == kNoValue) {
      text += kind == kLeaf ? "*" : "None";
      return;
    }
    if (kind >= kCustom) {
      text += buffer_.string(table, kCustomName);
      text += "<" + mlir::quoted(buffer_.string(table, kCustomData)) + ">";
    }
    const std::string_view brackets = kind == kList ? "[]" : kind == kDictionary ? "{}" : "()";
    const std::vector<Place> children = buffer_.targets(table, kChildren);
    const std::vector<Place> names = buffer_.targets(table, kChildNames);
    text += brackets[0];
    for (std::size_t i = 0; i < children.size(); ++i) {
      if (i > 0) text += ", ";
      if (i < names.size()) text += mlir::quoted(buffer_.stringAt(names[i])) + ": ";
      appendTree(children[i], depth + 1, text);
    }
    text += brackets[1];
  }

  FlatBuffer& buffer_;
  Terms& terms_;
  const Place table_;
  Attrs meshes_;
  bool hasNewerFields_ = false;
};

}  // namespace

bool isExport(std::string_view bytes) {
  FlatBuffer buffer(bytes);
  const Place root = buffer.root();
  const Place module = buffer.fieldCount(root) > kModule ? buffer.target(root, kModule) : 0;
  return module != 0 && buffer.numberAt(module, FlatBuffer::kOffsetBytes) > 0 &&
         bytes.substr(module + FlatBuffer::kOffsetBytes).starts_with(kBytecodeMagic);
}

std::optional<std::vector<ExportedFunction>> readExport(std::string_view bytes, Terms& terms) {
  FlatBuffer buffer(bytes);
  std::vector<Place> tables;
  for (Place table = buffer.root(); table != 0; table = buffer.target(table, kVjp)) {
    if (std::ssize(tables) > kMostNesting) return std::nullopt;
    tables.push_back(table);
  }
  std::vector<ExportedFunction> functions;
  functions.reserve(tables.size());
  for (std::size_t i = 0; i < tables.size(); ++i) {
    functions.push_back(FunctionReader(buffer, terms, tables[i]).read(tables.size() - 1 - i));
  }
  return buffer.isDamaged() || functions.empty() ? std::nullopt : std::optional(std::move(functions));
}

std::vector<Field> unheldExportAttributes(Terms& terms) {
  std::vector<Field> fields;
  fields.reserve(kKeys.size());
  for (const std::string_view key : kKeys) fields.push_back({key, terms.unknown(Lack::kUnheld)});
  return fields;
}

}  // namespace opdiff::mlir
