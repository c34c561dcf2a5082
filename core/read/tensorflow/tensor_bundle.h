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
  // Goes through its bytes once. `name` is what reports call it. One that is stored in slices reads as those, one after
  // the other.
  absl::StatusOr<ConstantText> read(const std::string& key, const std::string& name, const Source& source) const;
  // For an entry of one string that is not compared: fails if it is there and does not have its checksum.
  absl::Status verifyString(const std::string& key) const;

 private:
  TensorBundle(const ModelFolder& folder, std::string prefix) : folder_(&folder), prefix_(std::move(prefix)) {}

  absl::Status damagedIndex() const;
  absl::StatusOr<StoredBytes> bytesOf(const BundleEntry& entry) const;
  absl::StatusOr<StoredBytes> joinSlices(const std::string& key) const;

  const ModelFolder* folder_;
  std::string prefix_;
  int shardCount_ = 0;
  // Serialized BundleEntry messages.
  std::map<std::string, std::string> entries_;
  // Those of its slices, by a tensor's key.
  std::multimap<std::string, std::string> slices_;
};

}  // namespace opdiff::tf
