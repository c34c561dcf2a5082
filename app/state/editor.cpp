#include "app/state/editor.h"

#include <QtCore/QFileInfo>
#include <QtCore/QProcess>
#include <QtCore/QRegularExpression>
#include <QtCore/QStandardPaths>
#include <span>

#include "core/base/status.h"

namespace opdiff {
namespace {

constexpr std::array kEditors{
    "code --goto {file}:{line}", "codium --goto {file}:{line}",  "zed {file}:{line}",
    "subl {file}:{line}",        "pycharm --line {line} {file}", "kate --line {line} {file}",
    "gedit +{line} {file}",      "gvim +{line} {file}",          "emacs +{line} {file}",
};

QString programOf(const QString& command) { return QProcess::splitCommand(command).value(0); }

}  // namespace

QString guessEditor() {
  const QString preferred = QFileInfo(programOf(qEnvironmentVariable("VISUAL"))).fileName();
  QString first;
  for (const char* command : kEditors) {
    if (QStandardPaths::findExecutable(programOf(command)).isEmpty()) continue;
    if (first.isEmpty() || programOf(command) == preferred) first = command;
  }
  return first;
}

absl::StatusOr<QStringList> editorArguments(const QString& command, std::string_view location,
                                            const std::vector<std::filesystem::path>& folders) {
  const QRegularExpressionMatch place =
      QRegularExpression(R"(\A(.*?)(?::(\d+)(?::\d+)?)?\z)")
          .match(QString::fromUtf8(location.data(), static_cast<qsizetype>(location.size())));
  const std::filesystem::path named = place.captured(1).toStdString();
  std::error_code ignored;
  const auto holdsIt = [&](const auto& folder) { return std::filesystem::is_regular_file(folder / named, ignored); };
  const auto folder = std::ranges::find_if(folders, holdsIt);
  if (folder == folders.end()) {
    return absl::NotFoundError(named.string() + " is not on this machine, or not where the graph says it is.");
  }
  // An absolute path cannot pass for a flag.
  const QString file = QString::fromStdString(std::filesystem::absolute(*folder / named, ignored).string());
  QStringList words = QProcess::splitCommand(command);
  if (words.isEmpty()) return absl::FailedPreconditionError("No editor is set. Choose File > Editor…");
  if (!command.contains("{file}")) words << "{file}";
  for (QString& word : std::span(words).subspan(1)) {
    word.replace("{line}", place.captured(2).isEmpty() ? "1" : place.captured(2)).replace("{file}", file);
  }
  return words;
}

absl::Status openInEditor(const QString& command, std::string_view location,
                          const std::vector<std::filesystem::path>& folders) {
  OPDIFF_ASSIGN_OR_RETURN(const QStringList words, editorArguments(command, location, folders));
  if (QProcess::startDetached(words.front(), words.mid(1))) return absl::OkStatus();
  return absl::NotFoundError("The editor " + words.front().toStdString() + " did not start. Choose File > Editor…");
}

}  // namespace opdiff
