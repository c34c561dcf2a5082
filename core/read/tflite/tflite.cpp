#include "core/read/tflite/tflite.h"

#include <absl/container/flat_hash_set.h>
#include <absl/strings/str_format.h>

#include <algorithm>
#include <optional>
#include <string>
#include <utility>

#include "core/base/platform.h"
#include "core/base/status.h"
#include "core/base/text.h"
#include "core/read/file_bytes.h"
#include "core/read/file_in_hand.h"
#include "core/read/flatbuffer_verifier.h"
#include "core/read/formats.h"
#include "core/read/stored_tensor.h"
#include "core/read/string_constant.h"
#include "core/read/tensorflow/op_traits.h"
#include "core/read/tflite/ops.h"
#include "core/read/tflite/subgraph.h"

namespace opdiff::tflite {
namespace {

constexpr std::uint32_t kSchemaVersion = 3;
constexpr std::size_t kHeaderBytes = 8;
// A larger file is loaded this much at first, and twice as much each time until its flatbuffer is whole.
constexpr std::size_t kFirstLoad = 16 << 20;
constexpr std::uint64_t kLongestMetadataText = 256;

absl::Status damaged(const Source& source) {
  return source.error("this TensorFlow Lite model is cut short or damaged; copy or convert it again");
}

void addGraphs(const ModelFile& file, const std::vector<Interface>& interfaces, ModuleBuilder& builder) {
  absl::flat_hash_set<Symbol> taken;
  for (GraphId id = 0; id < interfaces.size(); ++id) {
    const schema::SubGraph& from = *file.model().subgraphs()->Get(id);
    std::string written(bytesOf(from.name()));
    if (written.empty()) written = interfaces[id].keys.empty() ? "main" : *interfaces[id].keys.begin();
    Graph graph{.name = builder.intern(written), .stem = builder.intern(tf::functionStem(written))};
    if (!taken.insert(graph.name).second) graph.name = builder.intern(absl::StrFormat("%s#%d", written, id));
    for (const std::string& key : interfaces[id].keys) graph.exportedNames.push_back(builder.intern(key));
    // An interpreter runs the first unless it is told a signature.
    if (id == 0 || !graph.exportedNames.empty()) graph.kind = GraphKind::kTopLevel;
    if (!graph.exportedNames.empty()) graph.title = graph.stem = graph.exportedNames.front();
    graph.attributes = interfaces[id].attributes;
    file.noteUnknownFields(&from, &tableNamed("SubGraph"), "subgraph.", builder, graph.attributes);
    builder.addGraph(std::move(graph));
  }
}

// Its text, if it is a few words that are padded with zeros, as a version is.
absl::StatusOr<std::string> metadataText(const StoredBytes& data, const Source& source) {
  if (data.size() > kLongestMetadataText) {
    OPDIFF_ASSIGN_OR_RETURN(const ConstantText text, describeStored(storedBinary(data), source));
    return text.value;
  }
  std::string bytes;
  OPDIFF_RETURN_IF_ERROR(data.read(0, data.size(), bytes));
  return stringText(bytes.substr(0, bytes.find_last_not_of('\0') + 1));
}

absl::StatusOr<std::vector<Attribute>> attributesOfModel(const ModelFile& file, ModuleBuilder& builder) {
  const schema::Model& model = file.model();
  std::vector<Attribute> attributes;
  file.noteUnknownFields(&model, &tableNamed("Model"), "model.", builder, attributes);
  if (const std::string_view text = bytesOf(model.description()); !text.empty())
    attributes.push_back(builder.attribute("description", stringText(text), Facet::kMetadata));
  for (const schema::Metadata* entry : itemsOf(model.metadata())) {
    const std::string name(bytesOf(entry->name()));
    OPDIFF_ASSIGN_OR_RETURN(const StoredBytes data, file.buffer(entry->buffer(), entry));
    OPDIFF_ASSIGN_OR_RETURN(const std::string text, metadataText(data, file.source()));
    attributes.push_back(builder.attribute("metadata." + name, text, Facet::kMetadata));
    // LiteRT for Microcontrollers keeps here the tables that its compressed weights are indices into.
    if (name == "COMPRESSION_METADATA")
      builder.addLostPart({"table", "the weights are compressed; compare the models from before their compression"});
  }
  return attributes;
}

absl::StatusOr<Module> readVerified(const ModelFile& file) {
  const schema::Model& model = file.model();
  if (model.version() != kSchemaVersion) {
    return file.errorAt(&model, absl::StrFormat("the model has version %d, and TensorFlow Lite reads only version %d",
                                                model.version(), kSchemaVersion));
  }
  if (flatbuffers::VectorLength(model.subgraphs()) == 0) return file.errorAt(&model, "the model has no subgraph");

  ModuleBuilder builder(kFamily, "tflite");
  OPDIFF_ASSIGN_OR_RETURN(const std::vector<Interface> interfaces, interfacesOf(file, builder));
  addGraphs(file, interfaces, builder);
  const GraphId entry = entryAmong(interfaces);
  builder.setEntry(entry);
  OPDIFF_ASSIGN_OR_RETURN(const std::vector<Attribute> attributes, attributesOfModel(file, builder));
  std::ranges::copy(attributes, std::back_inserter(builder.graph(entry).attributes));

  TensorReader tensors(file, builder);
  for (GraphId id = 0; id < interfaces.size(); ++id)
    OPDIFF_RETURN_IF_ERROR(readSubgraph(file, id, interfaces[id], tensors, builder));
  builder.spreadEffects(0);
  return std::move(builder).finish();
}

// The start of the file, as far as its flatbuffer reaches or somewhat further. No field says where that ends.
absl::StatusOr<std::string> loadFlatbuffer(const Source& source, const StoredBytes& whole) {
  const std::size_t most = std::min<std::uint64_t>(whole.size(), kMostFlatbufferBytes);
  std::string bytes;
  // Pages that are never filled take no memory, and growing would take a second copy.
  bytes.reserve(most);
  while (bytes.size() < most) {
    OPDIFF_RETURN_IF_ERROR(source.checkStop());
    OPDIFF_RETURN_IF_ERROR(
        whole.read(bytes.size(), std::min(std::max(bytes.size(), kFirstLoad), most - bytes.size()), bytes));
    if (holdsModel(bytes)) return bytes;
  }
  return damaged(source);
}

}  // namespace

bool looksLikeModel(std::string_view bytes) {
  return bytes.size() >= kHeaderBytes && schema::ModelBufferHasIdentifier(bytes.data());
}

absl::StatusOr<Module> readModel(const Source& source) {
  if (!holdsModel(source.bytes)) return damaged(source);
  return readVerified({source, std::nullopt});
}

bool isLargeModelFile(const std::filesystem::path& path) {
  const std::optional<FileFacts> facts = path == "-" ? std::nullopt : factsOf(path);
  std::string header;
  return facts && facts->isRegular && facts->size > kFirstLoad &&
         StoredBytes::ofFile(path.string(), path, facts->size).read(0, kHeaderBytes, header).ok() &&
         looksLikeModel(header);
}

absl::StatusOr<Module> streamModel(const std::filesystem::path& path, const std::stop_token& stop) {
  Source source{.name = displayName(path), .stop = stop};
  const StoredBytes whole = StoredBytes::ofFile(source.name, path, factsOf(path).value_or(FileFacts()).size);
  OPDIFF_ASSIGN_OR_RETURN(std::string bytes, loadFlatbuffer(source, whole));
  FileInHand start(std::move(bytes));
  source.bytes = start.bytes();
  absl::StatusOr<Module> module = readInProportion(source, whole.size(), [&] { return readVerified({source, whole}); });
  start.release();
  return module;
}

}  // namespace opdiff::tflite
