// What a location says of a node's origin: its op's name, and its source stack.
#pragma once

#include <string_view>
#include <vector>

#include "core/graph/module_builder.h"
#include "core/read/mlir/program.h"

namespace opdiff::mlir {

// The name that it gives to an op or an argument, or else empty. `location` may be null.
std::string_view nameGivenBy(const Location* location);

class OriginWriter {
 public:
  explicit OriginWriter(ModuleBuilder& builder) : builder_(builder) {}

  // Sets the node's origin, and adds the "location.KEY" attributes.
  void attach(NodeId node, const Location& location);

 private:
  struct Place {
    Symbol name;
    ScopeId scope = kRootScope;
    Symbol source;
    FrameId frame = kNoFrame;
  };

  Place placeOf(const Location& location);
  FrameId stackOf(const Location* location, FrameId caller, bool isInCall, int& budget);

  ModuleBuilder& builder_;
  std::vector<Place> places_;
  const Symbol nameKey_ = builder_.intern("location.name");
  const Symbol sourceKey_ = builder_.intern("location.source");
};

}  // namespace opdiff::mlir
