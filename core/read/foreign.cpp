#include "core/read/foreign.h"

#include <absl/strings/str_format.h>
#include <absl/strings/str_join.h>

#include <algorithm>
#include <array>
#include <initializer_list>
#include <optional>
#include <vector>

#include "core/base/text.h"
#include "core/read/archive.h"
#include "core/read/file_bytes.h"
#include "core/read/formats.h"
#include "core/read/main_file.h"
#include "core/read/onnx/onnx.h"
#include "core/read/tensorflow/sorted_table.h"
#include "core/read/text_encoding.h"

namespace opdiff {
namespace {

using Bytes = std::string_view;
using Words = std::initializer_list<std::string_view>;

constexpr std::size_t kSignatureBytes = 4096;

bool startsWith(Bytes bytes, Words starts) {
  bytes.remove_prefix(std::min(bytes.find_first_not_of(" \t\r\n"), bytes.size()));
  return std::ranges::any_of(starts, [bytes](Bytes start) { return bytes.starts_with(start); });
}

bool mentions(Bytes bytes, Words words) {
  const Bytes head = bytes.substr(0, kSignatureBytes);
  return std::ranges::any_of(words, [head](Bytes word) { return head.find(word) != Bytes::npos; });
}

struct Kind {
  std::string_view name;
  std::string_view advice;
  bool (*matches)(Bytes);
};

constexpr Bytes kUnsupported = "a format that opdiff does not read";
constexpr Bytes kNotAGraph = "not a graph; open a TensorFlow graph, or an HLO or StableHLO module";
constexpr Bytes kUnpack = "not a graph; unpack it and open a graph file from inside";
constexpr Bytes kSideFile = "not a module; open the .txt or .hlo.pb module that XLA wrote beside it";
constexpr Bytes kGiveModel =
    "compared with its graph; give the .meta file beside it, or the SavedModel's folder if it lies in one. "
    "With neither, restore it and save a SavedModel";

constexpr std::array kKinds{
    Kind{"a checkpoint's index", kGiveModel, [](Bytes b) { return b.ends_with(tf::kSortedTableEnd); }},
    Kind{"a list of checkpoints", "not a graph; give one of the .meta files beside it",
         [](Bytes b) { return b.starts_with("model_checkpoint_path:"); }},
    Kind{"a PNG picture", kNotAGraph, [](Bytes b) { return b.starts_with("\x89PNG"); }},
    Kind{"a JPEG picture", kNotAGraph, [](Bytes b) { return b.starts_with("\xff\xd8\xff"); }},
    Kind{"a PDF document", kNotAGraph, [](Bytes b) { return b.starts_with("%PDF"); }},
    Kind{"a packed file inside an archive", kUnpack, [](Bytes b) { return isArchive(b) || isCompressed(b); }},
    Kind{"compiled machine code", kSideFile, [](Bytes b) { return b.starts_with("\177ELF"); }},
    Kind{"an HDF5 file", kUnsupported, [](Bytes b) { return b.starts_with("\x89HDF"); }},
    Kind{"a Git LFS pointer", "not a graph; run 'git lfs pull' to get the file itself",
         [](Bytes b) { return b.starts_with("version https://git-lfs"); }},
    Kind{"an ONNX Runtime model (.ort)",
         "not read; give the .onnx file that it was converted from, or have the session's optimized_model_filepath end "
         "in .onnx",
         [](Bytes b) { return b.size() >= 8 && b.substr(4, 4) == "ORTM"; }},
    Kind{"ONNX's textual syntax (.onnxtxt)",
         "not read, since it rounds weights; give the .onnx file, or convert it with onnx.save(onnx.load(FILE), "
         "'model.onnx')",
         onnx::looksLikeTextualSyntax},
    Kind{"UTF-16 text with an invalid character", "not read; copy it again, or save it as UTF-8", hasUtf16Mark},
    Kind{"UTF-16 text without a byte order mark", "not read; save it as UTF-8, or as UTF-16 with the mark",
         startsAsUtf16},
    Kind{"XLA's buffer assignment", kSideFile, [](Bytes b) { return startsWith(b, {"BufferAssignment:"}); }},
    Kind{"XLA's memory report", kSideFile, [](Bytes b) { return startsWith(b, {"Total bytes", "Memory Space:"}); }},
    Kind{"XLA's debug options", kSideFile, [](Bytes b) { return startsWith(b, {"xla_"}); }},
    Kind{"PyTorch/XLA's lazy IR",
         "not read; to get HLO, run with XLA_SAVE_TENSORS_FMT=hlo, or call _get_xla_tensors_hlo",
         [](Bytes b) { return startsAsLazyIr(b) || b.find("\nIR {") != Bytes::npos; }},
    Kind{"LLVM IR", kSideFile, [](Bytes b) { return startsWith(b, {"; ModuleID", "source_filename"}); }},
    Kind{"a Graphviz drawing", "not a graph file; open the module that it was drawn from",
         [](Bytes b) { return startsWith(b, {"digraph", "strict digraph"}); }},
    Kind{"a web page or a drawing", kNotAGraph,
         [](Bytes b) { return startsWith(b, {"<!", "<html", "<?xml", "<svg"}); }},
    Kind{"a profiler's trace for a viewer", "a copy without the HLO; open the .xplane.pb beside it",
         [](Bytes b) { return startsWith(b, {"{"}) && mentions(b, {"\"traceEvents\""}); }},
    Kind{"JSON", kUnsupported, [](Bytes b) { return startsWith(b, {"{"}) && mentions(b, {"\":"}); }},
};

}  // namespace

bool startsAsLazyIr(std::string_view bytes) { return startsWith(bytes, {"IR {"}) && mentions(bytes, {"::"}); }

std::string describeForeign(const Source& source) {
  // Only its name tells, and its bytes may look like anything.
  if (const std::string name = std::filesystem::path(source.name).extension().string();
      name.starts_with(".data-") && name.find("-of-") != std::string::npos) {
    return absl::StrFormat("this looks like a checkpoint's data, which is %s", kGiveModel);
  }
  for (const Kind& kind : kKinds) {
    if (kind.matches(source.bytes)) return absl::StrFormat("this looks like %s, which is %s", kind.name, kind.advice);
  }
  std::vector<std::string> tried;
  for (const Format& format : formats()) tried.emplace_back(format.name);
  return "the format is not recognised; tried " + absl::StrJoin(tried, ", ");
}

std::optional<std::string> describeModelPart(const std::filesystem::path& folder) {
  std::error_code error;
  const std::filesystem::path name = std::filesystem::canonical(folder, error).filename();
  if (name != "variables" && name != "assets" && name != "assets.extra") return std::nullopt;
  const std::filesystem::path parent = (folder / "../").lexically_normal();
  const std::optional<std::filesystem::path> graph = mainFileIn(parent);
  if (!graph || graph->stem() != "saved_model") return std::nullopt;
  return printable(folder.string() + ": this is a part of a SavedModel; give its parent folder, " + parent.string());
}

}  // namespace opdiff
