#include "core/read/mlir/bytecode/jax_export.h"

#include <absl/strings/str_join.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <string>
#include <utility>

#include "core/base/allowance.h"
#include "core/read/flatbuffer_verifier.h"
#include "core/read/mlir/bytecode/container.h"
#include "core/read/mlir/bytecode/jax_export_generated.h"
#include "core/read/mlir/ops.h"
#include "core/read/source.h"

namespace opdiff::mlir {
namespace {

namespace fb = flatbuffers;
using Attrs = std::vector<const Attr*>;
template <typename Item>
using OffsetList = fb::Vector<fb::Offset<Item>>;

// By number. Files from before memory spaces and axis types have 0 for them.
constexpr std::string_view kElementTypes =
    "pred s8 s16 s32 s64 u8 u16 u32 u64 f16 f32 f64 c64 c128 bf16 s4 u4 f8e4m3b11fnuz f8e4m3fn f8e4m3fnuz f8e5m2 "
    "f8e5m2fnuz float0 f8e4m3 f8e3m4 f8e8m0fnu f4e2m1fn key<fry> key<rbg> key<urbg>";
constexpr std::string_view kMemorySpaces = "device device host any";
constexpr std::string_view kAxisTypes = "auto auto explicit manual";
constexpr std::string_view kCheckKinds = "platform custom_call shape_assertions";

constexpr auto kKeys = std::to_array<std::string_view>(
    {"export.platforms", "export.in_tree", "export.out_tree", "export.in_avals", "export.out_avals",
     "export.in_shardings", "export.out_shardings", "export.in_shardings_hlo", "export.out_shardings_hlo",
     "export.nr_devices", "export.ordered_effects", "export.unordered_effects", "export.disabled_safety_checks",
     "export.calling_convention_version", "export.module_kept_var_idx", "export.uses_global_constants",
     "export.vjp_order"});

// Of a string or a vector of bytes, which may be absent. A file can refer to one any number of times, so each use pays.
template <typename Bytes>
std::string_view charactersOf(const Bytes* bytes) {
  if (bytes == nullptr) return {};
  Allowance::spend(sizeof(fb::uoffset_t) + bytes->size());
  return {reinterpret_cast<const char*>(bytes->Data()), bytes->size()};
}

template <typename Numbers>
std::vector<std::int64_t> numbersOf(const Numbers* numbers) {
  if (numbers == nullptr) return {};
  return {numbers->data(), numbers->data() + numbers->size()};
}

template <typename Item>
std::vector<const Item*> itemsOf(const OffsetList<Item>* list) {
  std::vector<const Item*> items(fb::VectorLength(list));
  for (fb::uoffset_t i = 0; i < items.size(); ++i) items[i] = list->Get(i);
  return items;
}

// Reads one function of an export that has been verified, but for its lists of strings.
class FunctionReader {
 public:
  FunctionReader(const fb::Verifier& verifier, Terms& terms) : verifier_(verifier), terms_(terms) {}

  std::optional<ExportedFunction> read(const jax::Exported& from, std::size_t vjpOrder) && {
    noteNewerFields(&from);
    meshes_ = each(from.distinct_meshes());
    const Attrs avals = each(from.distinct_avals());
    Attrs distinct{terms_.word("None")};
    for (const auto* item : itemsOf(from.distinct_shardings())) distinct.push_back(sharding(*item, nullptr));
    const Shardings in = shardings(from.in_shardings(), picked(from.in_sharding_indices(), distinct));
    const Shardings out = shardings(from.out_shardings(), picked(from.out_sharding_indices(), distinct));

    const std::array<const Attr*, kKeys.size()> values{
        terms_.list(eachString(from.platforms())),
        terms_.word(treeText(*from.in_tree())),
        terms_.word(treeText(*from.out_tree())),
        reconciled(picked(from.in_aval_indices(), avals), each(from.in_avals())),
        reconciled(picked(from.out_aval_indices(), avals), each(from.out_avals())),
        in.named,
        out.named,
        in.hlo,
        out.hlo,
        terms_.word(std::to_string(from.device_count() != 0 ? from.device_count() : from.short_device_count())),
        terms_.list(each(from.ordered_effects())),
        set(each(from.unordered_effects())),
        set(each(from.disabled_checks())),
        terms_.word(std::to_string(from.calling_convention())),
        terms_.integers(numbersOf(from.kept_arguments())),
        terms_.word(from.uses_global_constants() != 0 ? "true" : "false"),
        terms_.word(std::to_string(vjpOrder))};

    ExportedFunction function{charactersOf(from.bytecode())};
    if (isDamaged_ || !function.bytecode.starts_with(kBytecodeMagic)) return std::nullopt;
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

  // A vtable says where each of its table's fields lies, also those that the schema lacks.
  template <typename Known>
  void noteNewerFields(const Known* known) {
    const auto* table = reinterpret_cast<const fb::Table*>(known);
    const std::size_t end = fb::ReadScalar<fb::voffset_t>(table->GetVTable());
    Allowance::spend(end);  // any number of tables can share a long one
    for (std::size_t slot = fb::FieldIndexToOffset(Known::MiniReflectTypeTable()->num_elems); slot < end; slot += 2) {
      hasNewerFields_ = hasNewerFields_ || table->CheckField(slot);
    }
  }

  template <typename Item>
  Attrs each(const OffsetList<Item>* list) {
    Attrs attrs;
    for (const Item* item : itemsOf(list)) attrs.push_back(attrOf(item));
    return attrs;
  }

  std::vector<std::string> stringsAt(const fb::Vector<std::uint32_t>* offsets) {
    const auto* list = reinterpret_cast<const OffsetList<fb::String>*>(offsets);
    std::vector<std::string> strings;
    for (fb::uoffset_t i = 0; !isDamaged_ && i < fb::VectorLength(list); ++i) {
      isDamaged_ = !verifier_.VerifyString(list->Get(i));
      if (!isDamaged_) strings.emplace_back(charactersOf(list->Get(i)));
    }
    return strings;
  }

  Attrs eachString(const fb::Vector<std::uint32_t>* offsets) {
    Attrs attrs;
    for (const std::string& text : stringsAt(offsets)) attrs.push_back(terms_.string(text));
    return attrs;
  }

  const Attr* at(const Attrs& items, std::int64_t index) {
    if (index < std::ssize(items)) return items[index];
    isDamaged_ = true;
    return terms_.word("");
  }

  Attrs picked(const fb::Vector<std::uint32_t>* indices, const Attrs& distinct) {
    Attrs items;
    for (const std::int64_t index : numbersOf(indices)) items.push_back(at(distinct, index));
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

  const Attr* attrOf(const fb::String* text) { return terms_.string(std::string(charactersOf(text))); }

  const Attr* attrOf(const jax::Effect* effect) {
    noteNewerFields(effect);
    return attrOf(effect->type_name());
  }

  const Attr* attrOf(const jax::DisabledCheck* check) {
    noteNewerFields(check);
    const std::string kind = enumerator(kCheckKinds, check->kind());
    const std::string_view target = charactersOf(check->target());
    return terms_.word(target.empty() ? kind : kind + " " + mlir::quoted(target));
  }

  // f32[b,8]
  const Attr* attrOf(const jax::Aval* aval) {
    noteNewerFields(aval);
    std::string text = enumerator(kElementTypes, aval->element_type());
    text += "[" + absl::StrJoin(stringsAt(aval->shape()), ",") + "]";
    const std::string space = enumerator(kMemorySpaces, aval->memory_space());
    if (space != "device") text += " in " + space;
    return terms_.word(aval->kind() == 0 ? text : text + " of kind " + std::to_string(aval->kind()));
  }

  const Attr* attrOf(const jax::Mesh* mesh) {
    noteNewerFields(mesh);
    Attrs types;
    for (const auto type : numbersOf(mesh->axis_types())) types.push_back(terms_.word(enumerator(kAxisTypes, type)));
    return terms_.structure("mesh", {{"names", terms_.list(eachString(mesh->axis_names()))},
                                     {"sizes", terms_.integers(numbersOf(mesh->axis_sizes()))},
                                     {"types", terms_.list(types)}});
  }

  const Attr* attrOf(const jax::Partition* partition) {
    noteNewerFields(partition);
    return terms_.list(eachString(partition->axes()));
  }

  // Without a mesh of its own, it has one of the export's.
  const Attr* sharding(const jax::NamedSharding& named, const jax::Mesh* own) {
    noteNewerFields(&named);
    std::vector<Field> fields{{"mesh", own != nullptr ? attrOf(own) : at(meshes_, named.mesh_index())}};
    if (const jax::PartitionSpec* spec = named.spec()) {
      noteNewerFields(spec);
      fields.insert(fields.end(), {{"spec", terms_.list(each(spec->partitions()))},
                                   {"reduced", set(eachString(spec->reduced()))},
                                   {"unreduced", set(eachString(spec->unreduced()))}});
    }
    if (named.memory_kind() != nullptr) fields.push_back({"memory_kind", attrOf(named.memory_kind())});
    return terms_.structure("sharding", std::move(fields));
  }

  // A form that the file lacks follows from the other.
  Shardings shardings(const OffsetList<jax::Sharding>* spelled, const Attrs& indexed) {
    const Attr* none = terms_.word("None");
    Attrs named;
    Attrs hlo;
    bool lacksNamed = false;
    for (const jax::Sharding* item : itemsOf(spelled)) {
      noteNewerFields(item);
      named.push_back(item->named() != nullptr ? sharding(*item->named(), item->named()->mesh()) : none);
      hlo.push_back(item->hlo() != nullptr ? terms_.string(std::string(charactersOf(item->hlo()))) : none);
      lacksNamed = lacksNamed || (item->hlo() != nullptr && item->named() == nullptr);
    }
    const auto isGiven = [none](const Attr* item) { return item->text != none->text; };
    if (hlo.empty()) hlo.assign(indexed.size(), none);
    const bool lacksHlo =
        std::ranges::none_of(hlo, isGiven) && std::ranges::any_of(indexed.empty() ? named : indexed, isGiven);
    return {lacksNamed && indexed.empty() ? terms_.unknown(Lack::kUnheld) : reconciled(indexed, named),
            lacksHlo ? terms_.unknown(Lack::kUnheld) : terms_.list(hlo)};
  }

  // As JAX prints one: ((*, {"bias": *}), {})
  std::string treeText(const jax::Tree& tree) {
    using enum jax::TreeKind;
    noteNewerFields(&tree);
    hasNewerFields_ = hasNewerFields_ || tree.kind() > Custom;
    if (tree.kind() == Leaf) return "*";
    if (tree.kind() == NoValue) return "None";
    std::string text;
    if (tree.kind() >= Custom) {
      text.append(charactersOf(tree.custom_name())).append("<" + mlir::quoted(charactersOf(tree.custom_data())) + ">");
    }
    const std::string_view brackets = tree.kind() == List ? "[]" : tree.kind() == Dictionary ? "{}" : "()";
    const std::vector<std::string> names = stringsAt(tree.child_names());
    text += brackets[0];
    for (fb::uoffset_t i = 0; i < fb::VectorLength(tree.children()); ++i) {
      if (i > 0) text += ", ";
      if (i < names.size()) text += mlir::quoted(names[i]) + ": ";
      text += treeText(*tree.children()->Get(i));
    }
    return text + brackets[1];
  }

  const fb::Verifier& verifier_;
  Terms& terms_;
  Attrs meshes_;
  bool hasNewerFields_ = false;
  bool isDamaged_ = false;
};

}  // namespace

bool isExport(std::string_view bytes) {
  constexpr auto kBytecode = jax::Exported::VT_BYTECODE;
  fb::Verifier verifier = verifierOf(bytes);
  const auto* root = verifier.VerifyOffset(0) == 0 ? nullptr : fb::GetRoot<fb::Table>(bytes.data());
  if (root == nullptr || !root->VerifyTableStart(verifier) || !root->VerifyOffsetRequired(verifier, kBytecode)) {
    return false;
  }
  const std::size_t start = root->GetPointer<const char*>(kBytecode) - bytes.data() + sizeof(fb::uoffset_t);
  return start < bytes.size() && bytes.substr(start).starts_with(kBytecodeMagic);
}

std::optional<std::vector<ExportedFunction>> readExport(std::string_view bytes, Terms& terms) {
  fb::Verifier verifier = verifierOf(bytes);
  if (!jax::VerifyExportedBuffer(verifier)) return std::nullopt;
  std::vector<const jax::Exported*> tables{jax::GetExported(bytes.data())};
  while (tables.back()->vjp() != nullptr) tables.push_back(tables.back()->vjp());
  std::vector<ExportedFunction> functions;
  for (const jax::Exported* table : tables) {
    std::optional<ExportedFunction> function =
        FunctionReader(verifier, terms).read(*table, tables.size() - 1 - functions.size());
    if (!function) return std::nullopt;
    functions.push_back(*std::move(function));
  }
  return functions;
}

std::vector<Field> unheldExportAttributes(Terms& terms) {
  std::vector<Field> fields;
  fields.reserve(kKeys.size());
  for (const std::string_view key : kKeys) fields.push_back({key, terms.unknown(Lack::kUnheld)});
  return fields;
}

}  // namespace opdiff::mlir
