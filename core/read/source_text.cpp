#include "core/read/source_text.h"

#include <utility>

#include "core/base/status.h"
#include "core/read/file_bytes.h"
#include "core/read/main_file.h"
#include "core/read/text_encoding.h"

namespace opdiff {

using Text = absl::StatusOr<std::optional<std::string>>;

Text readSourceText(const std::filesystem::path& path, const std::stop_token& stop) {
  const std::filesystem::path file = mainFileIn(path).value_or(path);
  return withinMemory(displayName(file), [&]() -> Text {
    OPDIFF_ASSIGN_OR_RETURN(std::string bytes, loadFile(file, stop));
    return sourceTextOfBytes(displayName(file), std::move(bytes), stop);
  });
}

Text sourceTextOfBytes(std::string_view name, std::string bytes, const std::stop_token& stop) {
  return withinMemory(name, [&]() -> Text {
    OPDIFF_RETURN_IF_ERROR(unpack(name, bytes, stop));
    if (!isText(bytes)) return std::nullopt;
    return std::move(bytes);
  });
}

}  // namespace opdiff
