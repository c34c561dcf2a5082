#include "core/dump/scan/file_kind.h"

#include <re2/re2.h>

#include <fstream>
#include <system_error>
#include <utility>

#include "core/dump/scan/companions.h"
#include "core/dump/scan/framed_log.h"
#include "core/dump/scan/pass_log.h"
#include "core/dump/scan/stage.h"
#include "core/read/archive_reader.h"
#include "core/read/file_bytes.h"
#include "core/read/formats.h"
#include "core/read/main_file.h"
#include "core/read/profile/profile.h"
#include "core/read/proto_scanner.h"
#include "core/read/text_encoding.h"

namespace opdiff {
namespace {

namespace fs = std::filesystem;

// How far into a file that is named directly the first header of a pass log may be.
constexpr std::size_t kLongestLogPreamble = 4 << 20;

std::string plainHead(const std::string& name, std::string head) {
  return isCompressed(head) ? ArchiveReader::ofBytes(name, head).head(kHeadBytes) : std::move(head);
}

}  // namespace

bool hasGraphExtension(const std::string& name) {
  static const RE2 kExtension(std::string(R"(.*\.(?:hlo|pb|pbtxt|mlir|mlirbc|)") + kModelExtensions +
                              R"()(?:\.gz|\.bz2|\.xz|\.zst)?)");
  return RE2::FullMatch(name, kExtension);
}

FileKind kindOf(const std::string& name, std::string head) {
  static const RE2 kText(R"(.*\.(?:log|txt|out|err)(?:\.gz|\.bz2|\.xz|\.zst)?)");
  // A TPU writes thousands of these about each op's LLO, whose lines pass for HLO.
  static const RE2 kLlo(R"(\d{10,}-.+-\d{2,}-.+\.txt(?:\.\w+)?)");
  if (isArchiveName(name)) return FileKind::kArchive;
  if (isCompanionFile(name)) return FileKind::kCompanion;
  head = plainHead(name, std::move(head));
  if (isProfileName(name) || looksLikeProfile(head)) return FileKind::kProfile;
  normaliseEncoding(head);
  if (isSideFile(name))
    return isProtoFile(name) || head.starts_with("HloModule ") ? FileKind::kGraph : FileKind::kOther;
  if (countSections(head) > 0) return FileKind::kLog;
  if (RE2::FullMatch(name, kLlo) && !holdsGraph(head)) return FileKind::kOther;
  if (findFormat(head) != nullptr) return FileKind::kGraph;
  if (hasGraphExtension(name)) return holdsPartOfGraph(head) ? FileKind::kGraph : FileKind::kDoubtful;
  return RE2::FullMatch(name, kText) ? FileKind::kText : FileKind::kOther;
}

FileKind kindOfText(const std::string& name, std::string bytes) {
  if (isCompressed(bytes)) bytes = ArchiveReader::ofBytes(name, bytes).head(kMostFileBytes);
  normaliseEncoding(bytes);
  if (countSections(bytes) > 0) return FileKind::kLog;
  // Text that was not converted may hold graphs, and reading it says what to do.
  const bool isUnconverted = hasUtf16Mark(bytes) || startsAsUtf16(bytes);
  return isUnconverted || holdsPartOfGraph(bytes) ? FileKind::kGraph : FileKind::kOther;
}

std::string headOf(const fs::path& file) {
  std::ifstream stream(file, std::ios::binary);
  std::string head(kHeadBytes, '\0');
  head.resize(stream.read(head.data(), kHeadBytes).gcount());
  return head;
}

bool startsAsModel(const std::string& name, std::string head) {
  head = plainHead(name, std::move(head));
  normaliseEncoding(head);
  const Format* format = findFormat(head);
  return format != nullptr && format->hasWeights;
}

std::string moduleNameIn(const std::string& name, std::string head) {
  static const RE2 kHeader(R"(^HloModule ([\w.-]+))", RE2::Latin1);
  head = plainHead(name, std::move(head));
  // An HloProto starts with its module, and that with its name.
  if (const std::optional<WireField> module = WireScanner(head).next(); module && module->isBytes(1)) {
    const std::optional<WireField> own = WireScanner(module->body).next();
    if (own && own->isBytes(1)) return std::string(own->body);
  }
  std::string printed;
  RE2::PartialMatch(head, kHeader, &printed);
  return printed;
}

bool isProfileName(const std::string& name) {
  static const RE2 kName(R"(.*\.xplane\.pb(?:\.gz|\.bz2|\.xz|\.zst)?)");
  return RE2::FullMatch(name, kName);
}

bool isTakenForProfile(const fs::path& file) {
  std::error_code ignored;
  return file != "-" && fs::is_regular_file(file, ignored) && (isProfileName(file.filename()) || isProfileFile(file));
}

bool startsWithStepStats(const std::string& name, std::string head) {
  head = plainHead(name, std::move(head));
  // The first fields lead through the statistics and one device's to that device's name.
  std::string_view body = head;
  for (int depth = 0; depth < 3; ++depth) {
    const std::optional<WireField> field = WireScanner(body).next();
    body = field && field->isBytes(1) ? field->body : "";
  }
  if (body.starts_with('/')) return true;
  normaliseEncoding(head);
  const std::optional<TextField> first = TextScanner(head).next();
  return first && first->isBlock && first->name == "step_stats";
}

bool isHidden(const fs::path& name) { return (name.native().starts_with('.') && name != "..") || name == "__MACOSX"; }

bool isArchiveName(const std::string& name) {
  static const RE2 kArchive(R"(.*\.(?:zip|tgz|txz|tar(?:\.\w+)?))");
  return RE2::FullMatch(name, kArchive);
}

std::string innerArchiveWarning(const std::string& shown) {
  return shown + ": an archive inside a dump is not opened; unpack it, or move it away";
}

bool isSideFile(const std::string& name) {
  // Kernels are MLIR and a fusion may be dumped as HLO, yet neither is a step.
  static const RE2 kOfModule(R"((?:\d+\.)?module_\d{4,}\..+\..+|(?:topology|fingerprint|keras_metadata)\.pb)");
  static const RE2 kUnknownStage(R"(.*\.(?:before|after)_\w+)");
  return RE2::FullMatch(name, kOfModule) && !RE2::FullMatch(withoutEncoding(name).value_or(""), kUnknownStage);
}

bool mayBeModule(const std::string& name) {
  static const RE2 kExtension(R"(.*\.(?:txt|hlo|hlo\.pb)(?:\.gz|\.bz2|\.xz|\.zst)?)");
  return RE2::FullMatch(name, kExtension) && name.find("_optimizations-") == std::string::npos;
}

bool isArchiveOrPassLog(const fs::path& file) {
  ArchiveReader reader = ArchiveReader::ofFile(file);
  const absl::StatusOr<std::optional<ArchiveMember>> member = reader.next();
  if (reader.isArchive()) return true;
  if (!member.ok() || !*member) return false;

  std::string text;
  if (!reader.readUpTo(kHeadBytes, text).ok()) return false;
  if (countSections(text) == 0 && findFormat(text) != nullptr) return false;
  for (std::size_t size = kLongestLogPreamble; size <= kMostFileBytes; size *= 2) {
    if (!reader.readUpTo(size, text).ok()) return false;
    const int headers = countSections(text);
    if (headers != 1 || text.size() < size) return headers > 1;
  }
  return false;
}

bool isSavedModelFile(const fs::path& file) {
  return file.filename() == "saved_model.pb" || file.filename() == "saved_model.pbtxt";
}

}  // namespace opdiff
