// Turns a Program into graphs.
//
// A function is a graph, and so is each region, as a callee of its owner. A module's entry function is its top-level
// graph and carries the module's attributes. Operations outside functions share a graph called "module".
#pragma once

#include <absl/status/statusor.h>

#include <optional>
#include <string_view>

#include "core/graph/module_builder.h"
#include "core/read/mlir/program.h"
#include "core/read/source.h"

namespace opdiff::mlir {

// Returns the first module's entry. With `embeddedPrefix`, the graphs are embedded and their names start with it.
absl::StatusOr<GraphId> lower(const Source& source, Program& program, ModuleBuilder& builder,
                              std::optional<std::string_view> embeddedPrefix = std::nullopt);

}  // namespace opdiff::mlir
