// The parts of a result that each take a buffer, and how much of one.
#pragma once

#include <absl/container/node_hash_map.h>

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "core/graph/module.h"

namespace opdiff {

// Numbers the parts of a type in the order of its text. A tuple is a part too, before its members, since it has a table
// of their addresses: (a, (b, c)) has the parts (a, (b, c)), a, (b, c), b and c.
class TypeParts {
 public:
  std::uint32_t count(const Type& type) { return type.isTuple ? listOf(type).parts.size() : 1; }
  const Type& part(const Type& type, std::uint32_t number) { return number == 0 ? type : *listOf(type).parts[number]; }
  // The number of a member's first part. The tuple must have that member.
  std::uint32_t startOf(const Type& tuple, std::size_t member) { return listOf(tuple).starts[member]; }
  // The part that a path of members leads to, if there is one.
  std::optional<std::uint32_t> find(const Type& type, std::span<const std::int64_t> path);

 private:
  struct List {
    std::vector<const Type*> parts;
    std::vector<std::uint32_t> starts;
  };

  const List& listOf(const Type& tuple);

  absl::node_hash_map<const Type*, List> lists_;
};

// The type of a node with one result. It is unknown for any other.
const Type& resultType(const Module& module, NodeId node);

// The memory space that the layout names: 5 for {1,0:S(5)}, and 0 if it names none.
std::int64_t spaceOf(const Type& type);

// The size of one part's buffer, with its tiles filled up and its elements packed as the layout says.
std::optional<std::int64_t> bufferBytes(const Type& part);

// As a TPU's arrays are.
bool isTiled(const Type& part);
// Whether every compiler gives it a buffer of Type::bytes.
bool hasPlainSize(const Type& part);

}  // namespace opdiff
