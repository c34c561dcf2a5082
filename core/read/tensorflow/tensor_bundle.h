// A checkpoint as TensorFlow has written them since 1.0: PREFIX.index, and the tensors' bytes in PREFIX.data-*.
//
//   OPDIFF_ASSIGN_OR_RETURN(const TensorBundle bundle, TensorBundle::open(folder, "variables/variables"));
//   const absl::StatusOr<ConstantText> kernel = bundle.read(key, "dense/kernel", source);
#pragma once

#include <absl/status/statusor.h>

#include <map>
#include <string>
#include <vector>

#include "core/read/constant.h"
#include "core/read/model_folder.h"
#include "core/read/source.h"

namespace opdiff::tf {

class BundleEntry;

// Every error reads as advice on a withheld weight.
class TensorBundle {
 public:
  // `folder` must outlive it.
  static absl::StatusOr<TensorBundle> open(const ModelFolder& folder, const std::string& prefix);

  // Sorted.
  std::vector<std::string> keys() const;
  // `name` is what reports call it. How it is sliced does not show. Fails unless its bytes have their checksum.
  absl::StatusOr<ConstantText> read(const std::string& key, const std::string& name, const Source& source) const;
  // The same for an entry of one string. Empty if there is no such key.
  absl::StatusOr<std::string> readString(const std::string& key, const Source& source) const;

 private:
  TensorBundle(const ModelFolder& folder, std::string prefix) : folder_(&folder), prefix_(std::move(prefix)) {}

  absl::Status damagedIndex() const;
  absl::StatusOr<BundleEntry> entryAt(const std::string& key) const;
  absl::StatusOr<StoredBytes> verifiedBytes(const BundleEntry& entry, const Source& source) const;
  absl::StatusOr<Tensor> elementsOf(const BundleEntry& entry, const Source& source) const;
  absl::StatusOr<Tensor> assemble(const std::string& key, const BundleEntry& whole, const Source& source) const;

  const ModelFolder* folder_;
  std::string prefix_;
  int shardCount_ = 0;
  // Serialized BundleEntry messages, of tensors and of their slices.
  std::map<std::string, std::string> entries_;
};

}  // namespace opdiff::tf
