#include "core/read/formats.h"

#include <absl/strings/str_format.h>

#include <algorithm>
#include <vector>

#include "core/base/allowance.h"
#include "core/read/foreign.h"
#include "core/read/hlo/hlo.h"
#include "core/read/mlir/mlir.h"
#include "core/read/onnx/onnx.h"
#include "core/read/profile/profiled_graph.h"
#include "core/read/tensorflow/formats.h"
#include "core/read/tflite/tflite.h"

namespace opdiff {
namespace {

template <auto looksLike, auto read>
Format inEitherEncoding(std::string_view name) {
  using enum tf::Encoding;
  return {name, [](std::string_view bytes) { return looksLike(bytes, kBinary) || looksLike(bytes, kText); },
          [](const Source& source) { return read(source, looksLike(source.bytes, kBinary) ? kBinary : kText); }};
}

}  // namespace

std::span<const Format> formats() {
  // The formats with the surest signs come first.
  static const std::vector<Format> kFormats{
      {"MLIR bytecode", looksLikeMlirBytecode, readMlirBytecode},
      {"TensorFlow Lite", tflite::looksLikeModel, tflite::readModel, false, /*hasWeights=*/true},
      {"JAX export", looksLikeJaxExport, readJaxExport},
      {"profile", looksLikeProfile, readProfiledGraph},
      {"ONNX", onnx::looksLikeBinary, onnx::readBinary, false, /*hasWeights=*/true},
      {"ONNX text", onnx::looksLikeText, onnx::readText, /*makesUpNames=*/true, /*hasWeights=*/true},
      {"ONNX JSON", onnx::looksLikeJson, onnx::readJson, false, /*hasWeights=*/true},
      {"binary HLO proto", looksLikeHloProto, readHloProto},
      {"text HLO proto", looksLikeHloProtoText, readHloProtoText},
      {"event file", tf::looksLikeEventFile, tf::readEventFile},
      inEitherEncoding<tf::looksLikeGraphDef, tf::readGraphDef>("GraphDef"),
      inEitherEncoding<tf::looksLikeSavedModel, tf::readSavedModel>("SavedModel"),
      inEitherEncoding<tf::looksLikeMetaGraph, tf::readMetaGraph>("MetaGraphDef"),
      inEitherEncoding<tf::looksLikeRunMetadata, tf::readRunMetadata>("RunMetadata"),
      inEitherEncoding<tf::looksLikeFunction, tf::readFunction>("FunctionDef"),
      inEitherEncoding<tf::looksLikeLibrary, tf::readLibrary>("FunctionDefLibrary"),
      inEitherEncoding<tf::looksLikeFederated, tf::readFederated>("federated Computation"),
      {"JSON GraphDef", tf::looksLikeJsonGraph, tf::readJsonGraph},
      {"MLIR text", looksLikeMlirText, readMlirText, /*makesUpNames=*/true},
      {"HLO text", [](std::string_view bytes) { return looksLikeHloText(bytes) && !startsAsLazyIr(bytes); },
       readHloText},
  };
  return kFormats;
}

const Format* findFormat(std::string_view bytes) {
  const std::span<const Format> all = formats();
  const auto found = std::ranges::find_if(all, [bytes](const Format& format) { return format.looksLike(bytes); });
  return found == all.end() ? nullptr : &*found;
}

absl::StatusOr<Module> readInProportion(const Source& source, FormatReader read) {
  return readInProportion(source, source.bytes.size(), [&] { return read(source); });
}

absl::StatusOr<Module> readInProportion(const Source& source, std::uint64_t fileSize,
                                        const std::function<absl::StatusOr<Module>()>& read) {
  constexpr std::size_t kFreeMiB = 16;
  constexpr std::size_t kMostGrowth = 256;
  try {
    const Allowance allowance((kFreeMiB << 20) + kMostGrowth * fileSize);
    return read();
  } catch (const Allowance::Exceeded&) {
    return source.error(absl::StrFormat("the graphs expand past the limit of %d MiB plus %d times the file's size",
                                        kFreeMiB, kMostGrowth));
  }
}

}  // namespace opdiff
