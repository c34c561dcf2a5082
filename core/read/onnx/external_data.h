// The files that a model names for its weights. Only those inside its folder are opened.
#pragma once

#include <absl/status/statusor.h>

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "core/read/stored_bytes.h"

namespace opdiff {
class ModelFolder;
}

namespace opdiff::onnx {

class TensorProto;

// An error says why the bytes cannot be had and what to do, and serves as a Gap's advice.
class ExternalFiles {
 public:
  // `folder` is null for a model from a pipe or from memory.
  explicit ExternalFiles(const ModelFolder* folder) : folder_(folder) {}

  absl::StatusOr<StoredBytes> open(const std::string& location);
  // Of a tensor whose data is external. `size` is what its type and shape call for, if that is known.
  absl::StatusOr<StoredBytes> bytesOf(const TensorProto& tensor, std::optional<std::uint64_t> size);
  // For Module::filesRead.
  std::vector<std::string> pathsRead() const;

 private:
  const ModelFolder* folder_;
  std::map<std::string, absl::StatusOr<StoredBytes>> files_;
};

}  // namespace opdiff::onnx
