// Parses the top-level fields of a text GraphDef one at a time, and says on which lines its nodes stand.
#pragma once

#include <absl/container/flat_hash_set.h>
#include <absl/status/statusor.h>

#include <cstdint>
#include <initializer_list>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/graph/module_builder.h"
#include "core/read/protobuf.h"
#include "core/read/source.h"
#include "core/read/tensorflow/graph_converter.h"

namespace opdiff::tf {

// Field names and types from a newer TensorFlow are not refused. If there is a `builder`, each gets one warning there,
// and a field is a lost part.
class TextFieldParser {
 public:
  TextFieldParser(const Source& source, ModuleBuilder* builder)
      : source_(source), builder_(builder), lines_(source.bytes) {}

  // Returns the line that the field starts on.
  absl::StatusOr<std::uint32_t> parse(std::string_view field, google::protobuf::Message& into);

  // For each function that the field names of `path` lead to from `parts`.
  std::vector<NodeLines> functionLines(std::span<const std::string_view> parts,
                                       std::initializer_list<std::string_view> path);

 private:
  std::string numberUnknownTypes(std::string_view field, std::uint32_t line);
  // Whether it is the first time.
  bool warnOnce(const std::string& about, std::size_t line, std::string_view what);

  const Source& source_;
  ModuleBuilder* builder_;
  LineCounter lines_;
  absl::flat_hash_set<std::string> warnedAbout_;
};

}  // namespace opdiff::tf
