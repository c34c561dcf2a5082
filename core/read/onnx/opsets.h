// Says what a node's op is, by the opsets that its model or its function imports.
#pragma once

#include <absl/container/node_hash_map.h>

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/read/onnx/draft.h"
#include "core/read/onnx/op_table.h"
#include "core/read/onnx/op_traits.h"

namespace opdiff::onnx {

// Empty for the default domain, which has two spellings.
inline std::string_view domainOf(std::string_view written) { return written == "ai.onnx" ? "" : written; }
// "Conv", "com.microsoft.FusedConv"
std::string qualifiedName(std::string_view domain, std::string_view name);

struct Op {
  Symbol name;
  OpTraits traits{.purity = Purity::kWrites};
  // Empty for a local function and for an op that the table lacks.
  std::optional<OpSchema> schema;
  // The schema's fixed ones, or the function's.
  std::vector<Attribute> defaults;
  GraphId function = kNone;
};

class Opsets {
 public:
  using Versions = std::map<std::string_view, std::int64_t>;

  // A function's imports fall back on its `model`'s.
  Opsets(const List<OperatorSetIdProto>& imports, const Opsets* model, Draft& draft);

  // The reference lasts as long as this.
  const Op& opOf(const NodeProto& node);

  // 0 if the domain is not imported.
  std::int64_t versionOf(std::string_view domain) const;
  // Of the domains whose ops were asked for, local functions aside.
  const Versions& used() const { return used_; }

 private:
  Op makeOp(const OpKey& key);

  Draft& draft_;
  const Opsets* model_;
  Versions imported_;
  Versions used_;
  absl::node_hash_map<OpKey, Op> ops_;
};

}  // namespace opdiff::onnx
