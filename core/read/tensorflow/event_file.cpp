// An event file is a list of records: a length of 8 bytes, its checksum, an Event of that length, and its checksum.
#include <absl/container/flat_hash_map.h>
#include <absl/strings/str_format.h>

#include <cstdint>
#include <cstring>
#include <string>
#include <utility>

#include "core/read/tensorflow/containers.h"
#include "core/read/tensorflow/formats.h"
#include "core/read/tensorflow/record_checksum.h"

namespace opdiff::tf {
namespace {

using Length = std::uint64_t;
using Checksum = std::uint32_t;

constexpr std::size_t kHeaderBytes = sizeof(Length) + sizeof(Checksum);

template <typename Number>
Number numberAt(std::string_view bytes, std::size_t offset) {
  Number number = 0;
  std::memcpy(&number, bytes.data() + offset, sizeof(Number));
  return number;
}

// Whether the first `size` bytes are followed by their checksum.
bool isIntact(std::string_view bytes, std::size_t size) {
  return recordChecksum(bytes.substr(0, size)) == numberAt<Checksum>(bytes, size);
}

// The plugin of each summary so far, by its tag.
using Plugins = absl::flat_hash_map<std::string, std::string>;

void addSummary(const Event::Summary& summary, const std::string& atStep, Plugins& plugins, ContainerReader& reader) {
  for (const Event::Value& value : summary.value()) {
    const std::string& plugin = value.metadata().plugin_data().plugin_name();
    const std::string& tag = value.tag();
    // A writer may name the plugin only in the first summary with a tag.
    if (!plugin.empty()) plugins[tag] = plugin;
    const auto known = plugins.find(tag);
    if (known == plugins.end()) continue;

    const bool isGraphDef = known->second == "graphs";
    const bool isRunMetadata = known->second == "graph_run_metadata" || known->second == "graph_run_metadata_graph" ||
                               known->second == "graph_tagged_run_metadata";
    const auto& contents = value.tensor().string_val();
    if (known->second == "graph_keras_model") {
      reader.builder().addLostPart({"Keras model",
                                    "the log describes it in Keras's own JSON, which is not read; log "
                                    "only the graph, with tf.summary.graph or tf.summary.trace_export"});
    } else if ((isGraphDef || isRunMetadata) && contents.empty()) {
      reader.builder().addLostPart(
          {"summary", "it should hold a graph as a list of strings, and does not; log the graph again"});
    }
    for (const Excerpt& content : contents) {
      if (isGraphDef) reader.addGraphDef(reader.file().bytesOf(content), tag + atStep);
      if (isRunMetadata) reader.addRunMetadata(reader.file().bytesOf(content), tag + atStep);
    }
  }
}

void addEvent(std::string_view body, int index, Plugins& plugins, ContainerReader& reader) {
  ContainerFile& file = reader.file();
  const auto event = file.parse<Event>(body);
  const std::string atStep = event.step() == 0 ? "" : absl::StrFormat(" at step %d", event.step());
  const std::string place = absl::StrFormat("event %d%s", index, atStep);
  for (const Excerpt& graphDef : event.graph_def()) reader.addGraphDef(file.bytesOf(graphDef), place);
  for (const Excerpt& metaGraph : event.meta_graph_def()) reader.addMetaGraph(file.bytesOf(metaGraph), place);
  for (const Event::TaggedRunMetadata& tagged : event.tagged_run_metadata()) {
    reader.addRunMetadata(file.bytesOf(tagged.run_metadata()), tagged.tag() + atStep);
  }
  addSummary(event.summary(), atStep, plugins, reader);
}

}  // namespace

bool looksLikeEventFile(std::string_view bytes) {
  // Data sets are kept in such records too. An event starts with its time, a double in field 1.
  constexpr char kTimeTag = '\x09';
  return bytes.size() > kHeaderBytes && bytes[kHeaderBytes] == kTimeTag && isIntact(bytes, sizeof(Length));
}

absl::StatusOr<Module> readEventFile(const Source& source) {
  ContainerReader reader(source, Encoding::kBinary, "events", ContainerReader::Repeats::kSkip);
  std::string firstDamage;
  const auto report = [&](std::string_view record, std::string_view what) {
    const std::string message = absl::StrFormat("byte %d: %s", source.offsetOf(record), what);
    if (firstDamage.empty()) firstDamage = message;
    reader.builder().warn(message);
    reader.builder().addLostPart({"event",
                                  "it is damaged or cut short, and may have held a graph; copy the event file again "
                                  "once its writer has closed it"});
  };
  Plugins plugins;

  std::string_view rest = source.bytes;
  for (int index = 0; !rest.empty() && reader.file().status().ok(); ++index) {
    if (rest.size() >= kHeaderBytes && !isIntact(rest, sizeof(Length))) {
      report(rest, "the length of this event is damaged, so the rest of the file cannot be read");
      break;
    }
    constexpr std::size_t kFramingBytes = kHeaderBytes + sizeof(Checksum);
    if (rest.size() < kFramingBytes || numberAt<Length>(rest, 0) > rest.size() - kFramingBytes) {
      report(rest, "the file ends inside this event: it is cut short, or still being written");
      break;
    }
    const auto length = numberAt<Length>(rest, 0);
    if (isIntact(rest.substr(kHeaderBytes), length)) {
      addEvent(rest.substr(kHeaderBytes, length), index, plugins, reader);
    } else {
      report(rest, "this event fails its checksum and is skipped");
    }
    rest.remove_prefix(kFramingBytes + length);
  }
  return std::move(reader).finish(firstDamage.empty()
                                      ? "this event file holds no graph; write one with tf.summary.graph"
                                      : firstDamage + "; the intact events hold no graph");
}

}  // namespace opdiff::tf
