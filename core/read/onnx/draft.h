// What all parts of the reader share while a model becomes a Module.
#pragma once

#include <absl/container/flat_hash_map.h>

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <tuple>
#include <utility>
#include <vector>

#include "core/graph/module_builder.h"
#include "core/read/onnx/external_data.h"
#include "core/read/onnx/onnx.pb.h"
#include "core/read/source.h"

namespace opdiff::onnx {

template <typename Message>
using List = google::protobuf::RepeatedPtrField<Message>;
using Nodes = List<NodeProto>;

// A domain, a name and an overload.
using OpKey = std::tuple<std::string_view, std::string_view, std::string_view>;

struct LocalFunction {
  GraphId graph = kNone;
  // The attributes that it declares with a value.
  std::vector<Attribute> defaults;
};

struct Draft {
  Draft(const Source& file, ModuleBuilder empty) : source(file), builder(std::move(empty)), files(file.folder) {}

  // Under the name, with a number if another graph has it.
  GraphId addGraph(const std::string& name, GraphKind kind) {
    std::string unique = name;
    for (int& count = graphNames[name]; ++count > 1 && graphNames.contains(unique);)
      unique = name + "#" + std::to_string(count);
    graphNames.try_emplace(unique, 1);
    return builder.addGraph(
        {.name = builder.intern(unique), .stem = builder.intern(name), .kind = kind, .isDataflow = true});
  }

  const Source& source;
  ModuleBuilder builder;
  ExternalFiles files;
  std::int64_t irVersion = 0;
  std::map<OpKey, LocalFunction> functions;
  // By a NodeProto's address. Empty if the file has no lines.
  absl::flat_hash_map<const void*, std::uint32_t> nodeLines;
  std::map<std::string, int> graphNames;
  // Gaps are numbered as they are met.
  GapId lastWarnedGap = GapId::kOmitted;
};

}  // namespace opdiff::onnx
