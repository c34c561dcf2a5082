// A message in either encoding is a sequence of fields, each of which parses as a message by itself. So a file is cut
// into its top-level fields, and the nodes are parsed one at a time into one object: memory holds the file and the
// module but never the whole GraphDef, and protobuf's limit of 2 GiB applies to each field and not to the file.
#include "core/read/tensorflow/graph_def.h"

#include <algorithm>
#include <functional>
#include <optional>
#include <utility>
#include <vector>

#include "core/base/status.h"
#include "core/graph/module_builder.h"
#include "core/read/proto_scanner.h"
#include "core/read/protobuf.h"
#include "core/read/tensorflow/graph_converter.h"
#include "core/read/tensorflow/graph_def.pb.h"
#include "core/read/tensorflow/text_fields.h"

namespace opdiff {
namespace {

using tf::GraphDef;

// Views into the file.
struct Fields {
  std::vector<std::string_view> nodes;
  // The library, the versions, and whatever could not be cut into fields, which the parser will then report.
  std::vector<std::string_view> others;
};

template <typename Scanner, typename IsNode>
absl::StatusOr<Fields> cutIntoFields(const Source& source, IsNode isNode) {
  Fields fields;
  Scanner scanner(source.bytes);
  while (const auto field = scanner.next()) {
    (isNode(*field) ? fields.nodes : fields.others).push_back(field->whole);
    OPDIFF_RETURN_IF_ERROR(source.checkStop());
    OPDIFF_RETURN_IF_ERROR(tf::checkNodeCount(source, std::max(fields.nodes.size(), fields.others.size())));
  }
  if (!scanner.rest().empty()) fields.others.push_back(scanner.rest());
  return fields;
}

// Parses one field, and returns the line that it starts on or 0.
using ParseField = std::function<absl::StatusOr<std::uint32_t>(std::string_view field, GraphDef& into)>;

// A fault in a node can throw the cutting off, so it is reported in preference to what seems wrong after it.
absl::Status earliestError(const Fields& fields, const ParseField& parse, std::string_view failed, absl::Status error) {
  GraphDef piece;
  for (const std::string_view node : fields.nodes) {
    if (node.data() > failed.data()) break;
    OPDIFF_RETURN_IF_ERROR(parse(node, piece).status());
  }
  return error;
}

absl::Status convert(const Source& source, const Fields& fields, const ParseField& parse,
                     std::span<const tf::NodeLines> functionLines, ModuleBuilder& builder) {
  GraphDef header;
  GraphDef piece;
  for (const std::string_view field : fields.others) {
    if (absl::Status status = parse(field, piece).status(); !status.ok()) {
      return earliestError(fields, parse, field, std::move(status));
    }
    if (piece.has_library() && !header.has_library()) header.mutable_library()->Swap(piece.mutable_library());
    header.MergeFrom(piece);
  }

  std::size_t nodeCount = fields.nodes.size();
  for (const tf::FunctionDef& function : header.library().function()) nodeCount += function.node_def_size();
  OPDIFF_RETURN_IF_ERROR(tf::checkNodeCount(source, nodeCount));
  builder.reserve(nodeCount);

  tf::GraphConverter converter(source, builder, {.name = builder.intern("main")}, header);
  for (const std::string_view field : fields.nodes) {
    OPDIFF_ASSIGN_OR_RETURN(const std::uint32_t line, parse(field, piece));
    for (const tf::NodeDef& node : piece.node()) OPDIFF_RETURN_IF_ERROR(converter.addNode(node, line));
  }
  // Nodes behind something that only the parser could get past.
  for (const tf::NodeDef& node : header.node()) OPDIFF_RETURN_IF_ERROR(converter.addNode(node));
  return converter.finish(functionLines);
}

}  // namespace

absl::StatusOr<Module> readBinaryGraphDef(const Source& source) {
  const auto isNode = [](const WireField& field) { return field.isBytes(GraphDef::kNodeFieldNumber); };
  OPDIFF_ASSIGN_OR_RETURN(const Fields fields, cutIntoFields<WireScanner>(source, isNode));
  const auto parse = [&source](std::string_view field, GraphDef& into) -> absl::StatusOr<std::uint32_t> {
    OPDIFF_RETURN_IF_ERROR(parseBinaryProto(source, field, into));
    return 0;
  };
  ModuleBuilder builder(tf::kFamily, "graphdef-binary");
  OPDIFF_RETURN_IF_ERROR(convert(source, fields, parse, {}, builder));
  return std::move(builder).finish();
}

absl::StatusOr<Module> readTextGraphDef(const Source& source) {
  const auto isNode = [](const TextField& field) { return field.name == "node"; };
  OPDIFF_ASSIGN_OR_RETURN(const Fields fields, cutIntoFields<TextScanner>(source, isNode));
  ModuleBuilder builder(tf::kFamily, "graphdef-text");
  tf::TextFieldParser parser(source, builder);
  const auto parse = std::bind_front(&tf::TextFieldParser::parse, &parser);
  OPDIFF_RETURN_IF_ERROR(convert(source, fields, parse, parser.functionLines(fields.others), builder));
  return std::move(builder).finish();
}

}  // namespace opdiff
