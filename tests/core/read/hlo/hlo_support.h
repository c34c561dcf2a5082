// Reading HLO in tests, and its nodes as plain text to assert on.
#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "core/graph/module.h"

namespace opdiff::test {

using Lines = std::vector<std::string>;

class Hlo {
 public:
  // Both throw if the reading fails.
  explicit Hlo(std::string bytes);
  // A file in tests/data/hlo.
  static Hlo file(std::string_view name);

  const Module& module() const { return *module_; }
  const Graph& entry() const { return module_->graph(module_->entry()); }
  const Graph& graph(std::string_view name) const { return module_->graph(module_->findGraph(name).value()); }
  // The first of that name.
  NodeId id(std::string_view name) const;
  const Node& node(std::string_view name) const { return module_->node(id(name)); }
  const Type& type(std::string_view name) const { return *module_->types(id(name)).front(); }

  // "key=value", or "key?" if the value is unknown. Without defaults.
  Lines attributes(std::string_view name) const;
  // Producers' names, with "^" before a control input.
  Lines inputs(std::string_view name) const { return inputsOf(id(name)); }
  // "role: graph"
  Lines callees(std::string_view name) const { return calleesOf(id(name)); }
  Lines warnings() const { return {module_->warnings().begin(), module_->warnings().end()}; }
  // All that a module says apart from its encoding, sorted.
  Lines contents() const;

 private:
  Lines inputsOf(NodeId node) const;
  Lines calleesOf(NodeId node) const;

  std::shared_ptr<const Module> module_;
};

// The first line of the error that reading a file named "m" gives.
std::string hloError(std::string bytes);

}  // namespace opdiff::test
