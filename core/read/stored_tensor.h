// Tensors that lie beside a graph file. Each is read once for its text, in blocks, and again only if it differs.
//
//   OPDIFF_ASSIGN_OR_RETURN(Tensor tensor, storedNumbers(bytes, *findElementType("f32"), 216));
//   builder.addAttribute(node, storedAttribute(builder, "value", "weight", describeStored(std::move(tensor), source)));
#pragma once

#include <absl/status/statusor.h>

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>

#include "core/graph/module_builder.h"
#include "core/graph/tensor.h"
#include "core/read/constant.h"
#include "core/read/source.h"
#include "core/read/stored_bytes.h"

namespace opdiff {

// A part of the file in hand, or a copy of other bytes. `name` is for errors.
StoredBytes keptBytes(const std::string& name, std::string_view part);

// Fails unless the bytes are exactly `count` elements.
absl::StatusOr<Tensor> storedNumbers(const StoredBytes& bytes, const ElementType& type, std::int64_t count);

// Of 2 or 4 bits each. The first element of a byte lies in its lowest bits.
Tensor packedNumbers(const StoredBytes& data, const ElementType& type, std::int64_t count);

// For what has no elements that opdiff knows.
Tensor storedBinary(const StoredBytes& bytes);

// Its elements are its lines, or its bytes if it has a zero near its start.
absl::StatusOr<Tensor> storedFile(const StoredBytes& bytes, const Source& source);

// `next(cursor)` gives the hash of the next string. Each reading starts with a copy of `start`.
template <typename Cursor, typename Next>
Tensor storedStrings(std::int64_t count, Cursor start, Next next) {
  const auto open = [start = std::move(start), next = std::move(next)]() -> TensorCursor {
    return [cursor = start, next](std::size_t wanted, std::string& hashes) mutable {
      for (hashes.clear(); hashes.size() < wanted * sizeof(Hash);) {
        const absl::StatusOr<Hash> hash = std::invoke(next, cursor);
        if (!hash.ok()) return hash.status();
        hashes.append(reinterpret_cast<const char*>(&*hash), sizeof(Hash));
      }
      return absl::OkStatus();
    };
  };
  return {.count = count, .open = open};
}

// The tensor's type, then for numbers what constantText gives for them.
absl::StatusOr<ConstantText> describeStored(Tensor tensor, const Source& source);

// A constant attribute. If the value could not be had, it is withheld as one `kind`, with the error as its advice.
Attribute storedAttribute(ModuleBuilder& builder, std::string_view key, std::string_view kind,
                          const absl::StatusOr<ConstantText>& value);

}  // namespace opdiff
