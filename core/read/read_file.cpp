#include "core/read/read_file.h"

#include <new>
#include <optional>
#include <utility>

#include "core/base/status.h"
#include "core/read/file_bytes.h"
#include "core/read/foreign.h"
#include "core/read/formats.h"
#include "core/read/source.h"
#include "core/read/surroundings.h"
#include "core/read/text_encoding.h"

namespace opdiff {
namespace {

using SharedModule = std::shared_ptr<const Module>;

absl::StatusOr<SharedModule> unpackAndRead(std::string_view name, std::string bytes, const std::stop_token& stop) {
  Source source{std::string(name), bytes, stop};
  if (isCompressed(bytes)) {
    OPDIFF_ASSIGN_OR_RETURN(bytes, decompress(source));
  }
  normaliseEncoding(bytes);
  if (std::optional<std::string> value = unquotePython(bytes)) bytes = *std::move(value);
  source.bytes = bytes;
  if (isText(bytes)) OPDIFF_RETURN_IF_ERROR(blankSurroundings(source, bytes));
  if (bytes.find_first_not_of(" \t\r\n") == std::string::npos) return source.error("the file is empty");

  const Format* format = findFormat(bytes);
  if (format == nullptr) return source.error(describeForeign(bytes));
  OPDIFF_ASSIGN_OR_RETURN(Module module, format->read(source));
  OPDIFF_RETURN_IF_ERROR(source.checkStop());
  return std::make_shared<const Module>(std::move(module));
}

absl::Status outOfMemory(std::string_view name) {
  return Source{std::string(name)}.error("there is not enough memory to read the file");
}

}  // namespace

absl::StatusOr<SharedModule> readFile(const std::filesystem::path& path, const std::stop_token& stop) {
  try {
    const std::filesystem::path file = savedModelIn(path).value_or(path);
    OPDIFF_ASSIGN_OR_RETURN(std::string bytes, loadFile(file, stop));
    return unpackAndRead(displayName(file), std::move(bytes), stop);
  } catch (const std::bad_alloc&) {
    return outOfMemory(displayName(path));
  }
}

absl::StatusOr<SharedModule> readBytes(std::string_view name, std::string bytes, const std::stop_token& stop) {
  try {
    return unpackAndRead(name, std::move(bytes), stop);
  } catch (const std::bad_alloc&) {
    return outOfMemory(name);
  }
}

}  // namespace opdiff
