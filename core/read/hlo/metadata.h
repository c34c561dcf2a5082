// Where instructions came from: their metadata, and the module's stack frames that it points into.
#pragma once

#include <absl/container/flat_hash_map.h>
#include <absl/container/inlined_vector.h>

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/base/text_map.h"
#include "core/graph/module_builder.h"

namespace opdiff::hlo {

// Ids count from 1, and 0 means none.
struct StackFrameTables {
  struct Location {
    std::int64_t file = 0;
    std::int64_t function = 0;
    std::int64_t line = 0;
    std::int64_t column = 0;
  };
  struct Frame {
    std::int64_t location = 0;
    std::int64_t parent = 0;
  };

  std::vector<std::string> files;
  std::vector<std::string> functions;
  std::vector<Location> locations;
  std::vector<Frame> frames;
};

// One field of OpMetadata, under its name in the proto. A string is without its quotes and escapes.
struct MetadataField {
  std::string_view key;
  std::string_view value;
};

// What the fields come to, for any instruction of one module.
struct Metadata {
  Origin origin;
  // "metadata.KEY", with frame ids replaced by what they mean.
  absl::InlinedVector<Attribute, 3> attributes;
  bool hasOpType = false;
};

class MetadataWriter {
 public:
  explicit MetadataWriter(ModuleBuilder& builder) : builder_(builder) {}

  // Starts a module.
  void setTables(StackFrameTables tables);

  Metadata read(std::span<const MetadataField> fields);
  void attach(NodeId id, const Metadata& metadata);

  // Whether any instruction of the module has had an op_name.
  bool hasOpNames() const { return hasOpNames_; }
  // Empty if the parameter has none, or it is that of a framework's op.
  Symbol opNameOfParameter(NodeId node) const;

 private:
  struct Stack {
    FrameId frame = kNoFrame;
    Symbol text;
  };

  Stack stackAt(std::int64_t frame);
  FrameId frameAt(std::int64_t frame);
  Attribute attributeOf(std::string_view key, Symbol value, GapId gap = GapId::kGiven);

  ModuleBuilder& builder_;
  StackFrameTables tables_;
  // By frame, filled in on first use.
  std::vector<Stack> stacks_;
  // "metadata.KEY" by KEY.
  TextMap<Symbol> keys_;
  absl::flat_hash_map<NodeId, Symbol> parameterNames_;
  bool hasOpNames_ = false;
};

}  // namespace opdiff::hlo
