// Opens a source location in the user's editor. Locations come from strangers' files, so no shell is involved, and
// only an existing file is ever named.
#pragma once

#include <absl/status/statusor.h>

#include <QtCore/QStringList>
#include <filesystem>
#include <string_view>
#include <vector>

namespace opdiff {

// The command of the first well-known editor that is installed, $VISUAL's before others. Empty if there is none.
QString guessEditor();

// The program and its arguments for a location such as "model.py:42". `command` may hold {file} and {line}; without
// the first, the file is added at its end. A relative path is looked for in `folders`.
absl::StatusOr<QStringList> editorArguments(const QString& command, std::string_view location,
                                            const std::vector<std::filesystem::path>& folders);

absl::Status openInEditor(const QString& command, std::string_view location,
                          const std::vector<std::filesystem::path>& folders);

}  // namespace opdiff
