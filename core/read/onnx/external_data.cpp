#include "core/read/onnx/external_data.h"

#include <absl/strings/numbers.h>

#include <algorithm>
#include <filesystem>

#include "core/base/status.h"
#include "core/read/model_folder.h"
#include "core/read/onnx/onnx.pb.h"

namespace opdiff::onnx {

absl::StatusOr<StoredBytes> ExternalFiles::open(const std::string& location) {
  if (location.empty() || location.find('\0') != std::string::npos)
    return absl::DataLossError("its external data names no file; export the model again");
  if (folder_ == nullptr)
    return absl::NotFoundError(location + " lies beside the model, and a pipe has no folder; give the model's path");
  const auto [found, isNew] = files_.try_emplace(location);
  if (isNew) found->second = folder_->open(location);
  return found->second;
}

absl::StatusOr<StoredBytes> ExternalFiles::bytesOf(const TensorProto& tensor, std::optional<std::uint64_t> size) {
  std::string location;
  std::uint64_t offset = 0;
  std::uint64_t length = 0;
  for (const Entry& entry : tensor.external_data()) {
    if (entry.key() == "location") location = entry.value();
    std::uint64_t* number = entry.key() == "offset" ? &offset : entry.key() == "length" ? &length : nullptr;
    if (number != nullptr && !entry.value().empty() && !absl::SimpleAtoi(entry.value(), number))
      return absl::DataLossError("the " + entry.key() + " of its external data is no size; export the model again");
  }
  OPDIFF_ASSIGN_OR_RETURN(const StoredBytes file, open(location));
  if (length == 0) length = size.value_or(file.size() - std::min(offset, file.size()));
  absl::StatusOr<StoredBytes> part = file.part(offset, length);
  if (part.ok()) return part;
  return absl::DataLossError(location + " ends before the data that the model places in it; copy both again");
}

std::vector<std::string> ExternalFiles::pathsRead() const {
  std::vector<std::string> paths;
  const std::optional<std::filesystem::path> model = folder_ == nullptr ? std::nullopt : folder_->graphFileOnDisk();
  if (!model || files_.empty()) return paths;
  const auto add = [&paths](const std::filesystem::path& path) {
    std::error_code error;
    const std::filesystem::path real = std::filesystem::canonical(path, error);
    paths.push_back((error ? path : real).string());
  };
  add(*model);
  for (const auto& [location, file] : files_) {
    if (file.ok()) add(model->parent_path() / location);
  }
  return paths;
}

}  // namespace opdiff::onnx
