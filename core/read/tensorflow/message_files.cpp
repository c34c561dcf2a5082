// Reads the files that are one TensorFlow message from end to end.
#include <string>
#include <utility>

#include "core/base/status.h"
#include "core/read/tensorflow/containers.h"
#include "core/read/tensorflow/entry.h"
#include "core/read/tensorflow/formats.h"
#include "core/read/tensorflow/graph_def_reader.h"

namespace opdiff::tf {

absl::StatusOr<Module> readGraphDef(const Source& source, Encoding encoding) {
  ModuleDraft draft(formatName("graphdef", encoding));
  OPDIFF_RETURN_IF_ERROR(GraphDefReader(source, encoding, draft).add(source.bytes, draft.nextTopLevel()).status());
  return std::move(draft.builder).finish();
}

absl::StatusOr<Module> readFunction(const Source& source, Encoding encoding) {
  ModuleDraft draft(formatName("function", encoding));
  OPDIFF_RETURN_IF_ERROR(GraphDefReader(source, encoding, draft).addFunction(source.bytes));
  return std::move(draft.builder).finish();
}

absl::StatusOr<Module> readLibrary(const Source& source, Encoding encoding) {
  ModuleDraft draft(formatName("functionlibrary", encoding));
  OPDIFF_RETURN_IF_ERROR(GraphDefReader(source, encoding, draft).addLibrary(source.bytes));
  draft.builder.setEntry(findOutermostFunction(draft, 0));
  return std::move(draft.builder).finish();
}

absl::StatusOr<Module> readMetaGraph(const Source& source, Encoding encoding) {
  ContainerReader reader(source, encoding, formatName("metagraph", encoding));
  reader.addMetaGraph(source.bytes, "");
  return std::move(reader).finish("this MetaGraphDef has no graph_def; it may be cut short", ModelLayout::kCheckpoint);
}

absl::StatusOr<Module> readSavedModel(const Source& source, Encoding encoding) {
  ContainerReader reader(source, encoding, formatName("savedmodel", encoding));
  reader.addSavedModel(source.bytes);
  return std::move(reader).finish("this SavedModel holds no graph; it may be cut short", ModelLayout::kSavedModel);
}

absl::StatusOr<Module> readRunMetadata(const Source& source, Encoding encoding) {
  ContainerReader reader(source, encoding, formatName("runmetadata", encoding));
  reader.addRunMetadata(source.bytes, "");
  return std::move(reader).finish("this RunMetadata holds no graph; run with RunOptions(output_partition_graphs=True)");
}

}  // namespace opdiff::tf
