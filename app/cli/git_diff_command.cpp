#include "app/cli/git_diff_command.h"

#include "app/cli/console.h"
#include "app/cli/diff_command.h"
#include "app/cli/inputs.h"
#include "core/base/platform.h"
#include "core/base/status.h"
#include "core/base/text.h"
#include "core/diff/diff.h"
#include "core/read/file_bytes.h"
#include "core/read/read_file.h"
#include "core/translate/translate.h"
#include "core/write/diff_text.h"
#include "core/write/info_report.h"

namespace opdiff {
namespace {

enum GitArgument : std::uint8_t { kPath, kOldFile, kOldHash, kOldMode, kNewFile, kNewHash, kNewMode, kNewPath };

constexpr std::size_t kUnmergedCount = 1;
constexpr std::size_t kUsualCount = 7;
// With a new path, and with git's message about it if there is one.
constexpr std::size_t kMostCount = 9;
constexpr const char* kDifftoolHelper = "git-difftool--helper";

// Messages say `name`, since `file` is mostly a temporary one. Null for a missing side.
absl::StatusOr<std::shared_ptr<const Module>> readVersion(const std::string& name, const std::string& file) {
  if (file == kGitNoFile) return nullptr;
  // With a folder in front, a file called "-" is not standard input.
  OPDIFF_ASSIGN_OR_RETURN(std::string bytes, loadFile(std::filesystem::path(".") / file));
  OPDIFF_ASSIGN_OR_RETURN(std::shared_ptr<const Module> module, readBytes(name, std::move(bytes)));
  reportWarnings(name, *module);
  return module;
}

absl::StatusOr<std::string> reportOn(const GitDiffCommand& command, const Sided<std::string>& names) {
  if (command.arguments.size() == kUnmergedCount) return absl::InvalidArgumentError("the file is unmerged");
  OPDIFF_ASSIGN_OR_RETURN(const auto before, readVersion(names[kBefore], command.arguments[kOldFile]));
  OPDIFF_ASSIGN_OR_RETURN(const auto after, readVersion(names[kAfter], command.arguments[kNewFile]));
  if (!before && !after) return absl::InvalidArgumentError("neither side has a file");
  if (!before) return "new file, " + infoText(*after);
  if (!after) return "deleted file, " + infoText(*before);
  OPDIFF_ASSIGN_OR_RETURN(const auto diff, diffModules(modulesOf(inCommonTerms({before, after})), command.options));
  return diffText(*diff, {command.verbose, wantsColor()});
}

}  // namespace

absl::StatusOr<int> run(const GitDiffCommand& command) {
  const std::vector<std::string>& arguments = command.arguments;
  if (arguments.size() != kUnmergedCount && (arguments.size() < kUsualCount || arguments.size() > kMostCount)) {
    return absl::InvalidArgumentError("git-diff is for git to call; to compare two files, use opdiff diff");
  }
  // git difftool works through an external diff of its own, which a driver takes precedence over.
  if (Variables variables = currentVariables(); variables["GIT_EXTERNAL_DIFF"] == kDifftoolHelper) {
    Arguments helper{kDifftoolHelper};
    helper.insert(helper.end(), arguments.begin(), arguments.end());
    if (int status = kExitOk; !runAndWait(helper, variables, status)) return status;
  }
  const Sided<std::string> names{"a/" + arguments[kPath],
                                 "b/" + arguments[arguments.size() > kUsualCount ? kNewPath : kPath]};
  std::string out = "opdiff " + printable(names[kBefore]) + " " + printable(names[kAfter]) + "\n";
  if (const absl::StatusOr<std::string> report = reportOn(command, names); report.ok()) {
    out += *report;
  } else {
    const std::string message = messageOf(report.status());
    out += "not compared: " + printable(message.substr(0, message.find('\n'))) + "\n";
  }
  OPDIFF_RETURN_IF_ERROR(writeOutput(out));
  return kExitOk;
}

}  // namespace opdiff
