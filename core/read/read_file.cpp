#include "core/read/read_file.h"

#include <utility>

#include "core/base/status.h"
#include "core/read/file_bytes.h"
#include "core/read/find_graphs.h"
#include "core/read/main_file.h"
#include "core/read/model_folder.h"
#include "core/read/source.h"

namespace opdiff {
namespace {

using SharedModule = std::shared_ptr<const Module>;

absl::StatusOr<SharedModule> unpackAndRead(std::string_view name, std::string bytes, const std::stop_token& stop,
                                           std::unique_ptr<ModelFolder> folder = nullptr) {
  OPDIFF_RETURN_IF_ERROR(unpack(name, bytes, stop, &folder));
  const Source source{std::string(name), bytes, stop, folder.get()};
  OPDIFF_ASSIGN_OR_RETURN(Module module, findAndReadGraphs(source));
  OPDIFF_RETURN_IF_ERROR(source.checkStop());
  return std::make_shared<const Module>(std::move(module));
}

}  // namespace

absl::StatusOr<SharedModule> readFile(const std::filesystem::path& path, const std::stop_token& stop) {
  const std::filesystem::path file = mainFileIn(path).value_or(path);
  return withinMemory(displayName(file), [&]() -> absl::StatusOr<SharedModule> {
    OPDIFF_ASSIGN_OR_RETURN(std::string bytes, loadFile(file, stop));
    std::error_code ignored;
    const bool hasFolder = file != "-" && std::filesystem::is_regular_file(file, ignored);
    return unpackAndRead(displayName(file), std::move(bytes), stop,
                         hasFolder ? std::make_unique<ModelFolder>(file) : nullptr);
  });
}

absl::StatusOr<SharedModule> readBytes(std::string_view name, std::string bytes, const std::stop_token& stop) {
  return withinMemory(name, [&] { return unpackAndRead(name, std::move(bytes), stop); });
}

}  // namespace opdiff
