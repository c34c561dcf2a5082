#include "core/read/read_file.h"

#include <utility>

#include "core/base/status.h"
#include "core/base/text.h"
#include "core/graph/module_builder.h"
#include "core/read/file_bytes.h"
#include "core/read/file_in_hand.h"
#include "core/read/find_graphs.h"
#include "core/read/main_file.h"
#include "core/read/model_folder.h"
#include "core/read/profile/profiled_graph.h"
#include "core/read/source.h"
#include "core/read/tflite/tflite.h"

namespace opdiff {
namespace {

using SharedModule = std::shared_ptr<const Module>;

absl::StatusOr<SharedModule> readShared(std::string name, std::string bytes, const std::stop_token& stop,
                                        const ModelFolder* folder) {
  FileInHand file(std::move(bytes));
  const Source source{std::move(name), file.bytes(), stop, folder};
  OPDIFF_ASSIGN_OR_RETURN(Module module, findAndReadGraphs(source));
  OPDIFF_RETURN_IF_ERROR(source.checkStop());
  file.release();
  if (source.folder != nullptr && !source.folder->graphsOutside().empty()) {
    ModuleBuilder builder(std::move(module));
    for (const std::filesystem::path& other : source.folder->graphsOutside())
      builder.addLostPart(
          {"file", printable(other.string()) + " lies in the archive beside the model; unpack it, and name one"});
    module = std::move(builder).finish();
  }
  return std::make_shared<const Module>(std::move(module));
}

// A profile may be far larger than the memory.
absl::StatusOr<SharedModule> streamProfile(const std::filesystem::path& file, const std::stop_token& stop) {
  OPDIFF_ASSIGN_OR_RETURN(const Profile profile, readProfileFile(file, stop));
  OPDIFF_ASSIGN_OR_RETURN(Module module, graphOfProfile({.name = displayName(file), .stop = stop}, profile));
  return std::make_shared<const Module>(std::move(module));
}

}  // namespace

absl::StatusOr<SharedModule> readFile(const std::filesystem::path& path, const std::stop_token& stop) {
  const std::filesystem::path file = mainFileIn(path).value_or(path);
  return withinMemory(displayName(file), [&]() -> absl::StatusOr<SharedModule> {
    if (isProfileFile(file)) return streamProfile(file, stop);
    if (tflite::isLargeModelFile(file)) {
      OPDIFF_ASSIGN_OR_RETURN(Module module, tflite::streamModel(file, stop));
      return std::make_shared<const Module>(std::move(module));
    }
    std::unique_ptr<ModelFolder> folder;
    OPDIFF_ASSIGN_OR_RETURN(std::string bytes, loadUnpacked(file, stop, &folder));
    return readShared(displayName(file), std::move(bytes), stop, folder.get());
  });
}

absl::StatusOr<SharedModule> readBytes(std::string_view name, std::string bytes, const std::stop_token& stop) {
  return withinMemory(name, [&]() -> absl::StatusOr<SharedModule> {
    std::unique_ptr<ModelFolder> folder;
    OPDIFF_RETURN_IF_ERROR(unpack(name, bytes, stop, &folder));
    return readShared(std::string(name), std::move(bytes), stop, folder.get());
  });
}

}  // namespace opdiff
