#include "core/read/read_file.h"

#include <utility>

#include "core/base/status.h"
#include "core/read/file_bytes.h"
#include "core/read/foreign.h"
#include "core/read/formats.h"
#include "core/read/main_file.h"
#include "core/read/source.h"
#include "core/read/surroundings.h"
#include "core/read/text_encoding.h"

namespace opdiff {
namespace {

using SharedModule = std::shared_ptr<const Module>;

absl::StatusOr<SharedModule> unpackAndRead(std::string_view name, std::string bytes, const std::stop_token& stop) {
  OPDIFF_RETURN_IF_ERROR(unpack(name, bytes, stop));
  const Source source{std::string(name), bytes, stop};
  if (isText(bytes)) OPDIFF_RETURN_IF_ERROR(blankSurroundings(source, bytes));
  if (bytes.find_first_not_of(" \t\r\n") == std::string::npos) return source.error("the file is empty");

  const Format* format = findFormat(bytes);
  if (format == nullptr) return source.error(describeForeign(bytes));
  OPDIFF_ASSIGN_OR_RETURN(Module module, readInProportion(source, format->read));
  OPDIFF_RETURN_IF_ERROR(source.checkStop());
  return std::make_shared<const Module>(std::move(module));
}

}  // namespace

absl::StatusOr<SharedModule> readFile(const std::filesystem::path& path, const std::stop_token& stop) {
  const std::filesystem::path file = mainFileIn(path).value_or(path);
  return withinMemory(displayName(file), [&]() -> absl::StatusOr<SharedModule> {
    OPDIFF_ASSIGN_OR_RETURN(std::string bytes, loadFile(file, stop));
    return unpackAndRead(displayName(file), std::move(bytes), stop);
  });
}

absl::StatusOr<SharedModule> readBytes(std::string_view name, std::string bytes, const std::stop_token& stop) {
  return withinMemory(name, [&] { return unpackAndRead(name, std::move(bytes), stop); });
}

}  // namespace opdiff
