#include "core/read/formats.h"

#include <algorithm>
#include <vector>

#include "core/read/hlo/hlo.h"
#include "core/read/mlir/mlir.h"
#include "core/read/tensorflow/graph_def.h"

namespace opdiff {

std::span<const Format> formats() {
  // The formats with the surest signs come first.
  static const std::vector<Format> kFormats{
      {"MLIR bytecode", looksLikeMlirBytecode, readMlirBytecode},
      {"JAX export", looksLikeJaxExport, readJaxExport},
      {"binary HLO proto", looksLikeHloProto, readHloProto},
      {"text HLO proto", looksLikeHloProtoText, readHloProtoText},
      {"binary GraphDef", looksLikeBinaryGraphDef, readBinaryGraphDef},
      {"text GraphDef", looksLikeTextGraphDef, readTextGraphDef},
      {"MLIR text", looksLikeMlirText, readMlirText},
      {"HLO text", looksLikeHloText, readHloText},
  };
  return kFormats;
}

const Format* findFormat(std::string_view bytes) {
  const std::span<const Format> all = formats();
  const auto found = std::ranges::find_if(all, [bytes](const Format& format) { return format.looksLike(bytes); });
  return found == all.end() ? nullptr : &*found;
}

}  // namespace opdiff
