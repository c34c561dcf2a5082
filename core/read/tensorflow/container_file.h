// Parses the messages of containers.proto from a file, binary or text. A field that is declared as an Excerpt is not
// parsed or copied, so a GraphDef stays a view into the file, and keeps its lines and offsets.
//
//   ContainerFile file(source, Encoding::kText);
//   const auto metaGraph = file.parse<MetaGraphDef>(source.bytes);
//   const std::string_view graphDef = file.bytesOf(metaGraph.graph_def());
//   OPDIFF_RETURN_IF_ERROR(file.status());
//
// As with a stream, a failure is remembered and later messages are empty, so that it needs checking only once.
#pragma once

#include <absl/container/flat_hash_map.h>

#include <optional>
#include <string_view>
#include <utility>

#include "core/read/tensorflow/containers.pb.h"
#include "core/read/tensorflow/formats.h"
#include "core/read/tensorflow/text_fields.h"

namespace opdiff::tf {

class ContainerFile {
 public:
  ContainerFile(const Source& source, Encoding encoding) : source_(source), encoding_(encoding) {}

  const Source& source() const { return source_; }
  bool isText() const { return encoding_ == Encoding::kText; }
  // The first failure.
  const absl::Status& status() const { return status_; }
  void fail(absl::Status status) { status_.Update(std::move(status)); }
  // `place` is a view into the file.
  void fail(std::string_view place, std::string_view what);

  // `body` is a view into the file: a message's fields without its brackets.
  template <typename Message>
  Message parse(std::string_view body) {
    Message message;
    read(body, *Message::descriptor(), message);
    return message;
  }
  template <typename Message>
  Message parse(const Excerpt& excerpt) {
    return parse<Message>(bytesOf(excerpt));
  }
  std::string_view bytesOf(const Excerpt& excerpt) const {
    return source_.bytes.substr(excerpt.offset(), excerpt.size());
  }

  // The message in an Any. Nothing if a text file has it in quotes, which parse<Any> reads.
  std::optional<std::string_view> contentOf(const Excerpt& any);

 private:
  void read(std::string_view body, const google::protobuf::Descriptor& type, google::protobuf::Message& into);
  template <typename Scanner>
  void readEachField(std::string_view body, const google::protobuf::Descriptor& type, google::protobuf::Message& into);
  bool holdsExcerpt(const google::protobuf::Descriptor* type);

  const Source& source_;
  Encoding encoding_;
  TextFieldParser text_{source_, nullptr};
  const google::protobuf::Descriptor* excerptType_ = Excerpt::descriptor();
  absl::flat_hash_map<const google::protobuf::Descriptor*, bool> holdsExcerpt_;
  absl::Status status_;
};

}  // namespace opdiff::tf
