#include "core/read/find_graphs.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_format.h>

#include <algorithm>
#include <optional>
#include <ranges>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "core/base/status.h"
#include "core/base/text.h"
#include "core/graph/module_builder.h"
#include "core/read/foreign.h"
#include "core/read/formats.h"
#include "core/read/json_log.h"
#include "core/read/log_lines.h"
#include "core/read/log_sifter.h"
#include "core/read/onnx/onnx.h"
#include "core/read/text_encoding.h"

namespace opdiff {
namespace {

std::string_view trimmed(std::string_view text) { return toStd(absl::StripAsciiWhitespace(toAbsl(text))); }

Module withLosses(Module module, const std::vector<SiftedLog::Passage>& lost) {
  if (lost.empty()) return module;
  ModuleBuilder builder(std::move(module));
  for (const auto& [first, last] : lost) {
    const std::string place =
        first == last ? absl::StrFormat("line %d", first) : absl::StrFormat("lines %d-%d", first, last);
    builder.warn(place + ": this looks like part of a graph, but could not be read with the rest");
    builder.addLostPart({"passage",
                         "it looks like part of a graph, but could not be read with the rest; save each graph whole, "
                         "in a file of its own"});
  }
  return std::move(builder).finish();
}

absl::StatusOr<Module> readPlain(const Source& source) {
  if (trimmed(source.bytes).empty()) return source.error("the file is empty");
  const Format* format = findFormat(source.bytes);
  if (format == nullptr) return source.error(describeForeign(source));
  return readInProportion(source, format->read);
}

// If it does not, a lenient reader could take the chatter for one more op or field.
bool endsAsGraph(std::string_view text) {
  text = trimmed(text);
  const std::string_view last = trimmed(text.substr(text.rfind('\n') + 1));
  return last.ends_with('}') || last.starts_with('#') || last.starts_with("//");
}

bool sameButForSpace(std::string_view one, std::string_view other) {
  const auto visible = std::views::filter([](char c) { return !absl::ascii_isspace(c); });
  return std::ranges::equal(one | visible, other | visible);
}

// A reader may take the dots for a name, and fail only further on.
absl::StatusOr<Module> blamingEllipsis(const Source& source, absl::StatusOr<Module> read) {
  if (!absl::IsInvalidArgument(read.status())) return read;
  for (const std::string_view line : splitLines(source.bytes)) {
    if (const std::string_view text = trimmed(line); text == "..." || text == "…") {
      return source.errorAt(source.offsetOf(text), "lines of the graph were left out here; copy all of it");
    }
  }
  return read;
}

absl::StatusOr<Module> readText(const Source& source) {
  // Most files hold a graph and nothing else, and need not be searched.
  std::optional<absl::StatusOr<Module>> plain;
  if (endsAsGraph(source.bytes)) {
    plain = readPlain(source);
    if (plain->ok()) return *std::move(plain);
  }
  OPDIFF_ASSIGN_OR_RETURN(const std::optional<SiftedLog> sifted, siftLog(source));
  if (!sifted) return plain ? *std::move(plain) : readPlain(source);
  if (sameButForSpace(sifted->text, source.bytes)) {
    return blamingEllipsis(source, plain ? *std::move(plain) : readPlain(source));
  }

  Source graphs = source;
  graphs.bytes = sifted->text;
  graphs.lineNumbers = sifted->lineNumbers;
  const bool isAllLost = trimmed(graphs.bytes).empty() && !sifted->lost.empty();
  absl::StatusOr<Module> read =
      isAllLost
          ? source.error(absl::StrFormat(
                "line %d looks like part of a graph, but no whole one was found; save the graph in a file of its own",
                sifted->lost.front().firstLine))
          : blamingEllipsis(graphs, readPlain(graphs));
  if (!plain && (!read.ok() || !sifted->lost.empty())) {
    if (absl::StatusOr<Module> whole = readPlain(source); whole.ok()) return whole;
  }
  OPDIFF_ASSIGN_OR_RETURN(Module module, std::move(read));
  return withLosses(std::move(module), sifted->lost);
}

}  // namespace

absl::StatusOr<Module> findAndReadGraphs(const Source& source) {
  // Lines of the second would pass for protobuf text in a log.
  if (!isText(source.bytes) || onnx::looksLikeTextualSyntax(source.bytes)) return readPlain(source);
  if (!isJsonLog(source.bytes)) return readText(source);
  const std::string text = textOfJsonLog(source.bytes);
  Source log = source;
  log.bytes = text;
  OPDIFF_ASSIGN_OR_RETURN(const std::optional<SiftedLog> sifted, siftLog(log));
  return sifted ? readText(log) : readPlain(source);
}

}  // namespace opdiff
