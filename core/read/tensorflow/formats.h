// The kinds of file in which TensorFlow keeps graphs.
//
// Nearly all are protobuf messages without a magic number, and many would parse as one another, so each is told by the
// shape of its first few fields. Each GraphDef of a file is a top-level graph.
#pragma once

#include <absl/status/statusor.h>

#include <cstdint>
#include <string>
#include <string_view>

#include "core/graph/module.h"
#include "core/read/source.h"

namespace opdiff::tf {

enum class Encoding : std::uint8_t { kBinary, kText };

// For Module::format: "graphdef-text".
inline std::string formatName(std::string_view message, Encoding encoding) {
  return std::string(message) + (encoding == Encoding::kText ? "-text" : "-binary");
}

// A GraphDef with its function library.
bool looksLikeGraphDef(std::string_view bytes, Encoding encoding);
absl::StatusOr<Module> readGraphDef(const Source& source, Encoding encoding);

// A FunctionDef or a FunctionDefLibrary by itself. The module has no top-level graph.
bool looksLikeFunction(std::string_view bytes, Encoding encoding);
absl::StatusOr<Module> readFunction(const Source& source, Encoding encoding);
bool looksLikeLibrary(std::string_view bytes, Encoding encoding);
absl::StatusOr<Module> readLibrary(const Source& source, Encoding encoding);

// The entry of a TensorFlow 2 export is the function that holds the model.
bool looksLikeMetaGraph(std::string_view bytes, Encoding encoding);
absl::StatusOr<Module> readMetaGraph(const Source& source, Encoding encoding);
bool looksLikeSavedModel(std::string_view bytes, Encoding encoding);
absl::StatusOr<Module> readSavedModel(const Source& source, Encoding encoding);

bool looksLikeRunMetadata(std::string_view bytes, Encoding encoding);
absl::StatusOr<Module> readRunMetadata(const Source& source, Encoding encoding);

// A TensorFlow Federated Computation: the expression is the top-level graph, and each GraphDef a callee.
bool looksLikeFederated(std::string_view bytes, Encoding encoding);
absl::StatusOr<Module> readFederated(const Source& source, Encoding encoding);

// What TensorBoard reads. Damage ends the reading with a warning, or with an error if no graph came before it.
bool looksLikeEventFile(std::string_view bytes);
absl::StatusOr<Module> readEventFile(const Source& source);

// A GraphDef in protobuf's JSON form, or a TensorFlow.js graph model.
bool looksLikeJsonGraph(std::string_view bytes);
absl::StatusOr<Module> readJsonGraph(const Source& source);

}  // namespace opdiff::tf
