// A message in either encoding is a sequence of fields, each of which parses as a message by itself. So a GraphDef is
// cut into its top-level fields, and the nodes are parsed one at a time into one object: memory holds the file and the
// module but never the whole GraphDef, and protobuf's limit of 2 GiB applies to each field and not to the file.
#include "core/read/tensorflow/graph_def_reader.h"

#include <algorithm>
#include <optional>
#include <utility>

#include "core/base/status.h"
#include "core/read/proto_bulk.h"
#include "core/read/proto_scanner.h"
#include "core/read/tensorflow/gaps.h"
#include "core/read/tensorflow/graph_def.pb.h"
#include "core/read/unknown_field.h"

namespace opdiff::tf {
namespace {

// A variant is compared as the bytes that it is written in.
bool leadsToTensorContent(const google::protobuf::FieldDescriptor& field) {
  if (field.containing_type() != TensorProto::descriptor()) return field.message_type() != nullptr;
  return field.number() == TensorProto::kTensorContentFieldNumber;
}

}  // namespace

template <typename Scanner, typename IsNode>
absl::StatusOr<GraphDefReader::Fields> GraphDefReader::cutIntoFields(std::string_view part, IsNode isNode) const {
  Fields fields;
  Scanner scanner(part);
  while (const auto field = scanner.next()) {
    (isNode(*field) ? fields.nodes : fields.others).push_back(field->whole);
    OPDIFF_RETURN_IF_ERROR(source_.checkStop());
    OPDIFF_RETURN_IF_ERROR(checkNodeCount(source_, std::max(fields.nodes.size(), fields.others.size())));
  }
  if (!scanner.rest().empty()) fields.others.push_back(scanner.rest());
  return fields;
}

absl::StatusOr<GraphDefReader::Fields> GraphDefReader::cutIntoFields(std::string_view part) const {
  if (encoding_ == Encoding::kText) {
    return cutIntoFields<TextScanner>(part, [](const TextField& field) { return field.name == "node"; });
  }
  return cutIntoFields<WireScanner>(part,
                                    [](const WireField& field) { return field.isBytes(GraphDef::kNodeFieldNumber); });
}

absl::StatusOr<std::uint32_t> GraphDefReader::parse(std::string_view part, google::protobuf::Message& into) {
  if (encoding_ == Encoding::kText) return text_.parse(part, into);
  OPDIFF_RETURN_IF_ERROR(parseAroundBulk(source_, part, into, leadsToTensorContent));
  hasUnknownField_ =
      hasUnknownField_ || reportUnknownField(source_, part, *into.GetDescriptor(), unknownField(), draft_.builder);
  return 0;
}

absl::Status GraphDefReader::parseAllButNodes(const Fields& fields, GraphDef& header) {
  GraphDef piece;
  for (const std::string_view field : fields.others) {
    if (absl::Status status = parse(field, piece).status(); !status.ok()) {
      // A fault in a node can throw the cutting off, so it is reported in preference to what seems wrong after it.
      for (const std::string_view node : fields.nodes) {
        if (node.data() < field.data()) OPDIFF_RETURN_IF_ERROR(parse(node, piece).status());
      }
      return status;
    }
    if (piece.has_library() && !header.has_library()) header.mutable_library()->Swap(piece.mutable_library());
    header.MergeFrom(piece);
  }
  return absl::OkStatus();
}

std::vector<NodeLines> GraphDefReader::nodeLines(std::span<const std::string_view> parts,
                                                 std::initializer_list<std::string_view> pathToFunctions) {
  return encoding_ == Encoding::kText ? text_.functionLines(parts, pathToFunctions) : std::vector<NodeLines>();
}

absl::StatusOr<GraphId> GraphDefReader::add(std::string_view part, Graph top, std::span<const std::string_view> ops,
                                            const Boundary& boundary, const SaverChoices& saver) {
  OPDIFF_ASSIGN_OR_RETURN(const Fields fields, cutIntoFields(part));
  GraphDef header;
  OPDIFF_RETURN_IF_ERROR(parseAllButNodes(fields, header));

  std::size_t nodeCount = fields.nodes.size();
  for (const FunctionDef& function : header.library().function()) nodeCount += function.node_def_size();
  OPDIFF_RETURN_IF_ERROR(checkNodeCount(source_, nodeCount));
  draft_.builder.reserve(nodeCount);

  GraphConverter converter(source_, draft_, std::move(top), header);
  converter.setSaverChoices(saver);
  OpDef op;
  for (const std::string_view definition : ops) {
    OPDIFF_RETURN_IF_ERROR(parse(definition, op).status());
    converter.declareOp(op);
  }
  GraphDef piece;
  for (const std::string_view field : fields.nodes) {
    OPDIFF_ASSIGN_OR_RETURN(const std::uint32_t line, parse(field, piece));
    for (const NodeDef& node : piece.node()) OPDIFF_RETURN_IF_ERROR(converter.addNode(node, line));
  }
  // Nodes behind something that only the parser could get past.
  for (const NodeDef& node : header.node()) OPDIFF_RETURN_IF_ERROR(converter.addNode(node));
  converter.bind(boundary);
  OPDIFF_RETURN_IF_ERROR(converter.finish(nodeLines(fields.others, {"library", "function"})));
  return converter.top();
}

absl::Status GraphDefReader::addLibrary(std::string_view part) {
  GraphDef holder;
  OPDIFF_RETURN_IF_ERROR(parse(part, *holder.mutable_library()).status());
  return GraphConverter(source_, draft_, std::nullopt, holder).finish(nodeLines({&part, 1}, {"function"}));
}

absl::Status GraphDefReader::addFunction(std::string_view part) {
  GraphDef holder;
  OPDIFF_RETURN_IF_ERROR(parse(part, *holder.mutable_library()->add_function()).status());
  return GraphConverter(source_, draft_, std::nullopt, holder).finish(nodeLines({&part, 1}, {}));
}

}  // namespace opdiff::tf
