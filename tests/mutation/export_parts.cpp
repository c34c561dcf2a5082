// A FlatBuffer does not say what its fields hold, so they are listed here. A byte that none of them leads to is
// "unclaimed", and is flipped like a value. Offsets are no fields, and are left to the fuzzers.
#include <absl/strings/str_split.h>

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <map>
#include <string>
#include <vector>

#include "tests/mutation/bytecode_parts.h"

namespace opdiff::test {
namespace {

// By slot, as NAME:TYPE. A type is a number's size, a table, "text", "module", or "[" and the type of a list's items.
const std::map<std::string, std::string> kTables{
    {"Exported",
     "serialization_version:2 function_name:text in_tree:Tree in_avals:[Aval out_tree:Tree out_avals:[Aval "
     "nr_devices_short:2 in_shardings:[Sharding out_shardings:[Sharding platforms:[text ordered_effects:[Effect "
     "unordered_effects:[Effect disabled_checks:[Check module:module calling_convention_version:2 "
     "module_kept_var_idx:[2 uses_global_constants:1 vjp:Exported nr_devices:4"},
    {"Tree", "kind:1 children:[Tree children_names:[text custom_name:text custom_auxdata:[1"},
    {"Aval", "kind:1 shape:[text dtype:1 memory_space:1"},
    {"Sharding", "kind:1 hlo_sharding_proto:[1 named_sharding:Named"},
    {"Named", "mesh:Mesh spec:Spec memory_kind:text"},
    {"Mesh", "axis_sizes:[4 axis_names:[text axis_types:[1"},
    {"Spec", "partitions:[Axes reduced:[text unreduced:[text"},
    {"Axes", "axes:[text"},
    {"Effect", "type_name:text"},
    {"Check", "kind:1 custom_call_target:text"},
};

class ExportWalker {
 public:
  ExportWalker(std::string_view file, const Visit& visit)
      : file_(file), visit_(visit), names_(file.size(), "unclaimed") {}

  // Drops each field, and the last item of each list, on its way.
  ByteNames run() && {
    walk(0, "Exported", "export");
    for (std::size_t at = 0; at < file_.size(); ++at) {
      if (names_[at] == "unclaimed" && file_[at] == 0) names_[at].clear();
    }
    return std::move(names_);
  }

 private:
  template <typename Number>
  Number take(std::size_t at) {
    Number number = 0;
    std::memcpy(&number, &file_.at(at), sizeof(number));
    std::fill_n(&names_.at(at), sizeof(number), "");
    return number;
  }

  template <typename Number>
  void overwrite(std::size_t at, Number number, const std::string& field) const {
    Mutation mutation{.edit = Edit::kDrop, .field = field, .file = std::string(file_)};
    std::memcpy(&mutation.file.at(at), &number, sizeof(number));
    visit_(mutation);
  }

  // Returns the size of what stands at `at`: a number, or the offset of anything else.
  std::size_t walk(std::size_t at, const std::string& type, const std::string& name) {
    if (type.size() == 1) return std::fill_n(&names_.at(at), std::stoi(type), name) - &names_[at];
    const std::size_t target = at + take<std::uint32_t>(at);
    if (kTables.contains(type)) {
      walkTable(target, type, name);
      return 4;
    }
    const std::size_t count = take<std::uint32_t>(target);
    if (count > 0 && type != "module") overwrite<std::uint32_t>(target, count - 1, name + ".last");
    std::size_t item = target + 4;
    if (type == "module") {
      std::ranges::copy(bytecodeParts(file_.substr(item, count)), &names_.at(item));
    } else {
      for (std::size_t i = 0; i < count; ++i) item += walk(item, type == "text" ? "1" : type.substr(1), name);
    }
    return 4;
  }

  void walkTable(std::size_t table, const std::string& type, const std::string& name) {
    const std::size_t layout = table - take<std::int32_t>(table);
    const std::size_t slots = take<std::uint16_t>(layout) / 2 - 2;
    take<std::uint16_t>(layout + 2);
    const std::vector<std::string> fields = absl::StrSplit(kTables.at(type), ' ');
    for (std::size_t slot = 0; slot < slots; ++slot) {
      const std::vector<std::string> field = absl::StrSplit(fields.at(slot), ':');
      const std::string own = name + '.' + field[0];
      const std::size_t place = take<std::uint16_t>(layout + 4 + 2 * slot);
      if (place == 0) continue;
      walk(table + place, field[1], own);
      // An empty list is no value to drop.
      const bool isList = field[1].starts_with('[');
      if (isList && take<std::uint32_t>(table + place + take<std::uint32_t>(table + place)) == 0) continue;
      overwrite<std::uint16_t>(layout + 4 + 2 * slot, 0, own);
    }
  }

  std::string_view file_;
  const Visit& visit_;
  ByteNames names_;
};

}  // namespace

ByteNames exportParts(std::string_view file, const Visit& visit) { return ExportWalker(file, visit).run(); }

}  // namespace opdiff::test
