// How a checkpoint lays out and checks the bytes of one tensor or slice, and under which key it files a slice.
#pragma once

#include <absl/status/statusor.h>

#include <cstdint>
#include <string>
#include <vector>

#include "core/graph/tensor.h"
#include "core/read/source.h"
#include "core/read/stored_bytes.h"
#include "core/read/tensorflow/tensor_bundle.pb.h"

namespace opdiff::tf {

std::vector<std::int64_t> sizesOf(const BundleEntry& entry);

// In these, `bytes` are the entry's own.

// A variant, such as an iterator's state, reads as bytes.
absl::StatusOr<Tensor> entryElements(const BundleEntry& entry, const StoredBytes& bytes);
// What its `crc32c` should be.
absl::StatusOr<std::uint32_t> entryChecksum(const BundleEntry& entry, const StoredBytes& bytes, const Source& source);
// Of an entry of one string.
absl::StatusOr<std::string> entryString(const StoredBytes& bytes);

std::string sliceKey(const std::string& tensorKey, const BundleEntry::Slice& slice);

}  // namespace opdiff::tf
