#include "core/read/source_text.h"

#include <utility>

#include "core/base/status.h"
#include "core/read/file_bytes.h"
#include "core/read/main_file.h"
#include "core/read/text_encoding.h"
#include "core/read/tflite/tflite.h"

namespace opdiff {
namespace {

using Text = absl::StatusOr<std::optional<std::string>>;

Text ifText(std::string bytes) { return isText(bytes) ? std::optional(std::move(bytes)) : std::nullopt; }

}  // namespace

Text readSourceText(const std::filesystem::path& path, const std::stop_token& stop) {
  const std::filesystem::path file = mainFileIn(path).value_or(path);
  return withinMemory(displayName(file), [&]() -> Text {
    if (tflite::isLargeModelFile(file)) return std::nullopt;
    OPDIFF_ASSIGN_OR_RETURN(std::string bytes, loadUnpacked(file, stop));
    return ifText(std::move(bytes));
  });
}

Text sourceTextOfBytes(std::string_view name, std::string bytes, const std::stop_token& stop) {
  return withinMemory(name, [&]() -> Text {
    OPDIFF_RETURN_IF_ERROR(unpack(name, bytes, stop));
    return ifText(std::move(bytes));
  });
}

}  // namespace opdiff
