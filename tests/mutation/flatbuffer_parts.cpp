#include "tests/mutation/flatbuffer_parts.h"

#include <absl/strings/str_split.h>

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <utility>
#include <vector>

#include "tests/mutation/bytecode_parts.h"

namespace opdiff::test {
namespace {

class FlatbufferWalker {
 public:
  FlatbufferWalker(std::string_view file, const FlatbufferTables& tables, const Visit& visit)
      : file_(file), tables_(tables), visit_(visit), names_(file.size(), "unclaimed") {}

  // Drops each field, and the last item of each list, on its way.
  ByteNames run(const std::string& root, const std::string& name) && {
    walk(0, root, name);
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
    if (tables_.contains(type)) {
      walkTable(target, type, name);
      return 4;
    }
    const std::size_t count = take<std::uint32_t>(target);
    if (count > 0 && type != "module") overwrite<std::uint32_t>(target, count - 1, name + ".last");
    std::size_t item = target + 4;
    if (type == "module") {
      std::ranges::copy(bytecodeParts(file_.substr(item, count)), &names_.at(item));
    } else {
      const std::string itemType = type == "text" ? "1" : type.substr(1);
      for (std::size_t i = 0; i < count; ++i)
        item += walk(item, itemType, type.starts_with('#') ? name + "(" + std::to_string(i) + ")" : name);
    }
    return 4;
  }

  void walkTable(std::size_t table, const std::string& type, const std::string& name) {
    const std::size_t layout = table - take<std::int32_t>(table);
    const std::size_t slots = take<std::uint16_t>(layout) / 2 - 2;
    take<std::uint16_t>(layout + 2);
    const std::vector<std::string> fields = absl::StrSplit(tables_.at(type), ' ');
    std::size_t lastPlace = 0;
    for (std::size_t slot = 0; slot < slots; ++slot) {
      const std::vector<std::string> field = absl::StrSplit(fields.at(slot), ':');
      const std::string own = name + '.' + field[0];
      const std::size_t place = take<std::uint16_t>(layout + 4 + 2 * slot);
      if (place == 0) continue;
      const int tag = static_cast<unsigned char>(file_.at(table + std::exchange(lastPlace, place)));
      walk(table + place, field[1].starts_with('?') ? field[1].substr(1) + std::to_string(tag) : field[1], own);
      // An empty list is no value to drop.
      const bool isList = field[1].starts_with('[') || field[1].starts_with('#');
      if (isList && take<std::uint32_t>(table + place + take<std::uint32_t>(table + place)) == 0) continue;
      overwrite<std::uint16_t>(layout + 4 + 2 * slot, 0, own);
    }
  }

  std::string_view file_;
  const FlatbufferTables& tables_;
  const Visit& visit_;
  ByteNames names_;
};

}  // namespace

ByteNames flatbufferParts(std::string_view file, const FlatbufferTables& tables, const std::string& root,
                          const std::string& name, const Visit& visit) {
  return FlatbufferWalker(file, tables, visit).run(root, name);
}

}  // namespace opdiff::test
