#include "core/read/tensorflow/object_graph.h"

#include <absl/container/flat_hash_map.h>
#include <absl/strings/str_format.h>

#include <algorithm>
#include <string_view>
#include <utility>

#include "core/base/allowance.h"
#include "core/graph/exported_names.h"
#include "core/read/tensorflow/value_text.h"

namespace opdiff::tf {
namespace {

constexpr Field kFunction{"function", 6};
constexpr Field kVariable{"variable", 7};
constexpr Field kBareFunction{"bare_concrete_function", 8};
constexpr std::string_view kUnorderedList = "_all_variables";

// A long path ends in a hash, or a chain of objects would take quadratic memory.
std::string pathTo(const std::string& parent, const std::string& name) {
  constexpr std::size_t kLongestPath = 200;
  const std::string path = parent.empty() ? name : parent + "." + name;
  return path.size() > kLongestPath ? stringText(path) : path;
}

}  // namespace

ObjectGraph::ObjectGraph(const RawMessage& message) {
  const std::vector<RawMessage> nodes = message.children({"nodes", 1});
  objects_.resize(nodes.size());
  if (!nodes.empty()) findPaths(nodes);
  for (std::size_t id = 0; id < nodes.size(); ++id) describe(nodes[id], objects_[id]);
  for (const RawMessage& entry : message.children({"concrete_functions", 2})) {
    const std::vector<std::int64_t> bound = entry.child({"value", 2}).integers({"bound_inputs", 2});
    functions_[entry.string({"key", 1})].captures.assign(bound.begin(), bound.end());
  }
  for (auto& [name, function] : functions_) std::ranges::sort(function.paths);
  std::ranges::sort(notTrainable_);
}

void ObjectGraph::findPaths(const std::vector<RawMessage>& nodes) {
  std::vector<std::size_t> queue{0};
  std::vector<bool> isQueued(nodes.size());
  isQueued[0] = true;
  for (std::size_t next = 0; next < queue.size(); ++next) {
    const std::size_t parent = queue[next];
    // A function's children only repeat its traces.
    if (nodes[parent].has(kFunction)) continue;
    const bool isUnordered = objects_[parent].path == kUnorderedList;
    hasUnorderedVariables_ |= isUnordered;
    for (const RawMessage& child : nodes[parent].children({"children", 1})) {
      const auto id = static_cast<std::size_t>(child.integer({"node_id", 1}));
      if (id >= nodes.size() || isQueued[id]) continue;
      isQueued[id] = true;
      queue.push_back(id);
      if (!isUnordered) objects_[id].path = pathTo(objects_[parent].path, child.string({"local_name", 2}));
    }
  }
}

void ObjectGraph::describe(const RawMessage& node, Object& object) {
  object.constant = node.child({"constant", 9}).string({"operation", 1});
  if (node.has(kVariable)) {
    const RawMessage variable = node.child(kVariable);
    if (object.path.empty()) object.path = stringText(variable.string({"name", 6}));
    if (variable.integer({"trainable", 3}) == 0) notTrainable_.push_back(object.path);
  }
  if (object.path.empty()) return;
  if (node.has(kBareFunction)) {
    functions_[node.child(kBareFunction).string({"concrete_function_name", 1})].paths.push_back(object.path);
  }
  const std::vector<std::string> traces = node.child(kFunction).strings({"concrete_functions", 1});
  for (std::size_t i = 0; i < traces.size(); ++i) {
    Allowance::spend(object.path.size());
    functions_[traces[i]].paths.push_back(i == 0 ? object.path : absl::StrFormat("%s.trace_%d", object.path, i));
  }
}

std::vector<std::string> ObjectGraph::capturesOf(const Function& function, Interface& interface) const {
  std::vector<std::string> captures;
  for (const std::size_t id : function.captures) {
    const bool exists = id < objects_.size();
    if (exists && !objects_[id].constant.empty() && !function.paths.empty()) {
      interface.addRole(objects_[id].constant,
                        absl::StrFormat("capture %d of %s", captures.size(), function.paths.front()));
    }
    captures.push_back(exists && !objects_[id].path.empty() ? objects_[id].path : "(unnamed)");
    Allowance::spend(sizeof(std::string) + captures.back().size());
  }
  return captures;
}

void ObjectGraph::attachTo(ModuleBuilder& builder, GraphId top, Interface& interface) const {
  builder.graph(top).attributes.push_back(containerAttribute(builder, "not_trainable", notTrainable_));
  absl::flat_hash_map<Symbol, int> stemCounts;
  for (GraphId id = top + 1; id < builder.graphCount(); ++id) ++stemCounts[builder.graph(id).stem];

  std::map<std::string, Function, std::less<>> unclaimed = functions_;
  for (GraphId id = top + 1; id < builder.graphCount(); ++id) {
    Graph& graph = builder.graph(id);
    if (graph.embedded) continue;
    Function function;
    // A later MetaGraph's functions have "#1" after their names.
    const std::string_view name = graph.name.view().substr(0, graph.name.view().find('#'));
    if (const auto found = unclaimed.find(name); found != unclaimed.end()) function = std::exchange(found->second, {});
    graph.attributes.push_back(containerAttribute(builder, kExportedAs, function.paths));
    graph.attributes.push_back(containerAttribute(builder, "captures", capturesOf(function, interface)));
    // A method may have no caller to tell it from others with its stem, and the library's order differs between runs.
    if (stemCounts[graph.stem] > 1 && !function.paths.empty()) {
      graph.stem = builder.intern(graph.stem.str() + " as " + function.paths.front());
    }
  }
}

}  // namespace opdiff::tf
