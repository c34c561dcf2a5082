// What the fields of binary messages are called, so that one list of harmless fields serves every encoding. A field
// that is not named here is mutated all the same, and goes by its number.
#pragma once

#include <cstdint>
#include <string>

namespace opdiff::test {

struct FieldName {
  std::string name;
  // Of its message, if that has named fields.
  std::string type;
};

FieldName nameOfField(const std::string& type, std::uint64_t number);

}  // namespace opdiff::test
