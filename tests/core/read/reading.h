// Reading files in tests, and looking into the result.
#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "core/graph/module.h"

namespace opdiff::test {

using Texts = std::vector<std::string>;

// Both throw if the reading fails. `file` is relative to tests/data.
std::shared_ptr<const Module> readData(std::string_view file);
std::shared_ptr<const Module> readContents(std::string contents);

// The bytes of a file, unpacked.
std::string dataBytes(std::string_view file);

// The error for a file named "f" with these contents, or "read" if there is none.
std::string readingError(std::string contents);
// Its first line.
std::string readingCause(std::string contents);

// Throws if there is none.
const Graph& graphNamed(const Module& module, std::string_view name);
// The first node of that name in the graph. Throws if there is none.
NodeId nodeNamed(const Module& module, std::string_view name, std::string_view graph = "main");

// "producer:port" or "^producer". An unknown port is "?".
Texts inputsOf(const Module& module, NodeId node);
Texts typesOf(const Module& module, NodeId node);
// "key=value"
Texts attributesOf(const Module& module, NodeId node);
Texts warningsOf(const Module& module);
Texts topLevelNames(const Module& module);
// "role=graph"
Texts calleesOf(const Module& module, NodeId node);
// Of the graph's nodes, synthetic ones included.
Texts opsOf(const Module& module, std::string_view graph);

// A line for each node, with all that an encoding must not change.
Texts outlineOf(const Module& module);

}  // namespace opdiff::test
