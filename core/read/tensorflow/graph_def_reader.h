// Adds the GraphDefs that stand in one file to a module, each straight from its bytes.
//
//   GraphDefReader reader(source, Encoding::kText, draft);
//   OPDIFF_ASSIGN_OR_RETURN(const GraphId main, reader.add(source.bytes, draft.nextTopLevel()));
#pragma once

#include <absl/status/statusor.h>

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "core/read/source.h"
#include "core/read/tensorflow/formats.h"
#include "core/read/tensorflow/graph_converter.h"
#include "core/read/tensorflow/module_draft.h"
#include "core/read/tensorflow/text_fields.h"

namespace opdiff::tf {

// Every `part` is a view into source.bytes that holds a message's fields.
class GraphDefReader {
 public:
  GraphDefReader(const Source& source, Encoding encoding, ModuleDraft& draft)
      : source_(source), encoding_(encoding), draft_(draft), text_(source, &draft.builder) {}

  // `ops` are OpDefs, for ops that the table lacks. The library's functions follow the returned graph.
  absl::StatusOr<GraphId> add(std::string_view part, Graph top, std::span<const std::string_view> ops = {},
                              const Boundary& boundary = {}, const SaverChoices& saver = {});

  // These add no top-level graph.
  absl::Status addLibrary(std::string_view part);
  absl::Status addFunction(std::string_view part);

 private:
  struct Fields {
    std::vector<std::string_view> nodes;
    // The library, the versions, and whatever could not be cut into fields, which the parser will then report.
    std::vector<std::string_view> others;
  };

  template <typename Scanner, typename IsNode>
  absl::StatusOr<Fields> cutIntoFields(std::string_view part, IsNode isNode) const;
  absl::StatusOr<Fields> cutIntoFields(std::string_view part) const;
  // Returns the line that the part starts on, or 0.
  absl::StatusOr<std::uint32_t> parse(std::string_view part, google::protobuf::Message& into);
  absl::Status parseAllButNodes(const Fields& fields, GraphDef& header);
  std::vector<NodeLines> nodeLines(std::span<const std::string_view> parts,
                                   std::initializer_list<std::string_view> pathToFunctions);

  const Source& source_;
  Encoding encoding_;
  ModuleDraft& draft_;
  TextFieldParser text_;
  // Of a binary file. One is enough to report.
  bool hasUnknownField_ = false;
};

}  // namespace opdiff::tf
