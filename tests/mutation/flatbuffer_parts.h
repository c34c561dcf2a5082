// A FlatBuffer does not say what its fields hold, so a test lists them. A byte that none of them leads to is
// "unclaimed", and is flipped like a value. Offsets are no fields, and are left to the fuzzers.
#pragma once

#include <map>
#include <string>
#include <string_view>

#include "tests/mutation/mutation.h"

namespace opdiff::test {

// Each table's fields by slot, as NAME:TYPE. A type is a number's size, a table, "text", "module", or "[" and the type
// of a list's items. "?Options" is a union, which is the table "Options5" if the slot before it holds 5.
// "#" in place of "[" numbers the items in the paths: "buffers(3).data".
using FlatbufferTables = std::map<std::string, std::string>;

// Names each byte by its field's path, which starts with `name`. Hands `visit` the file without each field.
ByteNames flatbufferParts(std::string_view file, const FlatbufferTables& tables, const std::string& root,
                          const std::string& name, const Visit& visit);

}  // namespace opdiff::test
