#include "core/read/tensorflow/object_graph.h"

#include <absl/container/flat_hash_map.h>
#include <absl/container/flat_hash_set.h>
#include <absl/strings/ascii.h>
#include <absl/strings/str_format.h>
#include <absl/strings/str_join.h>
#include <absl/strings/str_replace.h>

#include <algorithm>
#include <array>
#include <utility>

#include "core/base/allowance.h"
#include "core/graph/exported_names.h"
#include "core/read/tensorflow/data_type.h"
#include "core/read/tensorflow/interface.h"
#include "core/read/tensorflow/structured_value.h"
#include "core/read/tensorflow/value_text.h"

namespace opdiff::tf {
namespace {

using Words = std::initializer_list<std::string_view>;

constexpr Field kFunction{"function", 6};
constexpr Field kVariable{"variable", 7};
constexpr Field kBareFunction{"bare_concrete_function", 8};
constexpr std::string_view kUnorderedList = "_all_variables";

// A long path ends in a hash, or a chain of objects would take quadratic memory.
std::string pathTo(const std::string& parent, const std::string& name, std::string_view separator = ".") {
  constexpr std::size_t kLongestPath = 400;
  const std::string path = parent.empty() ? name : absl::StrFormat("%s%s%s", parent, separator, name);
  return path.size() > kLongestPath ? stringText(path) : path;
}

// A checkpoint's key is the path with slashes, and keeps dots and slashes out of its parts.
std::string escapedInKey(const std::string& name) { return absl::StrReplaceAll(name, {{".", ".."}, {"/", ".S"}}); }

// A name with a scope is a layer's own. Any other is mostly "Variable", and says less than an attribute's name.
std::string variableNameOf(const std::string& name, const std::string& path) {
  const bool isListed = !path.empty() && absl::ascii_isdigit(path.back()) && name != "Variable";
  return !name.empty() && (path.empty() || isListed || name.find('/') != std::string::npos) ? name : path;
}

std::string variableKindOf(const RawMessage& variable) {
  const Words synchronizations{"VARIABLE_SYNCHRONIZATION_AUTO", "VARIABLE_SYNCHRONIZATION_NONE",
                               "VARIABLE_SYNCHRONIZATION_ON_WRITE", "VARIABLE_SYNCHRONIZATION_ON_READ"};
  const Words aggregations{"VARIABLE_AGGREGATION_NONE", "VARIABLE_AGGREGATION_SUM", "VARIABLE_AGGREGATION_MEAN",
                           "VARIABLE_AGGREGATION_ONLY_FIRST_REPLICA"};
  std::vector<std::string> words{variable.integer({"trainable", 3}) != 0 ? "trainable" : "not trainable",
                                 enumText(variable, {"synchronization", 4}, synchronizations),
                                 enumText(variable, {"aggregation", 5}, aggregations), variable.string({"device", 7})};
  std::erase(words, "");
  return absl::StrJoin(words, ", ");
}

// The keys of Function::calling. The first three only say what things are called and how they nest.
constexpr auto kCallingKeys =
    std::to_array<std::string_view>({"parameters", "keywords", "returns", "takes", "defaults", "jit_compile"});
constexpr std::size_t kInterfaceKeyCount = 3;

void describeCall(const RawMessage& functionSpec, ObjectGraph::Function& function) {
  const RawMessage arguments = functionSpec.child({"fullargspec", 1});
  function.calling["parameters"] = fieldsText(arguments, Words{"args", "varargs", "varkw", "kwonlyargs"});
  function.calling["defaults"] = fieldsText(arguments, Words{"defaults", "kwonlydefaults"});
  function.calling["jit_compile"] = enumText(functionSpec, {"jit_compile", 6}, Words{"DEFAULT", "ON", "OFF"});
}

}  // namespace

DeclaredType declaredType(std::int64_t dataType, const RawMessage& shape) {
  DeclaredType type{.element = dataTypeName(static_cast<int>(dataType))};
  if (shape.integer({"unknown_rank", 3}) != 0) return type;
  const auto addSize = [](std::string* text, const RawMessage& dimension) {
    const std::int64_t size = dimension.integer({"size", 1});
    *text += size < 0 ? "?" : std::to_string(size);
  };
  type.dimensions = "[" + absl::StrJoin(shape.children({"dim", 2}), ",", addSize) + "]";
  return type;
}

std::string_view nameInLibrary(const Graph& function) {
  return function.name.view().substr(0, function.name.view().find('#'));
}

ObjectGraph::ObjectGraph(const RawMessage& message) {
  const std::vector<RawMessage> nodes = message.children({"nodes", 1});
  objects_.resize(nodes.size());
  if (!nodes.empty()) findPaths(nodes);
  std::ranges::sort(aliases_);
  findSlotKeys(nodes);
  for (std::size_t id = 0; id < nodes.size(); ++id) describe(nodes[id], objects_[id]);
  for (const RawMessage& entry : message.children({"concrete_functions", 2})) {
    const RawMessage trace = entry.child({"value", 2});
    const std::vector<std::int64_t> bound = trace.integers({"bound_inputs", 2});
    Function& function = functions_[entry.string({"key", 1})];
    function.captures.assign(bound.begin(), bound.end());
    if (function.paths.empty()) continue;
    function.calling["returns"] = structureText(trace.child({"output_signature", 4}), /*withTypes=*/false);
    // A signature's inputs are compared as its roles and its keywords.
    if (function.paths.front().starts_with("signatures.")) continue;
    function.calling["takes"] = structureText(trace.child({"canonicalized_input_signature", 3}));
  }
  for (auto& [name, function] : functions_) std::ranges::sort(function.paths);
}

void ObjectGraph::findPaths(const std::vector<RawMessage>& nodes) {
  std::vector<std::size_t> queue{0};
  std::vector<bool> isQueued(nodes.size());
  isQueued[0] = true;
  for (std::size_t next = 0; next < queue.size(); ++next) {
    const std::size_t parent = queue[next];
    // A function's children only repeat its traces.
    if (nodes[parent].has(kFunction)) continue;
    const bool isUnordered = objects_[parent].path.substr(objects_[parent].path.rfind('.') + 1) == kUnorderedList;
    hasUnorderedVariables_ |= isUnordered;
    for (const RawMessage& child : nodes[parent].children({"children", 1})) {
      const auto id = static_cast<std::size_t>(child.integer({"node_id", 1}));
      if (id >= nodes.size()) continue;
      const std::string name = child.string({"local_name", 2});
      children_[{parent, name}] = id;
      if (isQueued[id]) {
        if (!isUnordered) addAlias(objects_[parent].path, name, nodes[id], objects_[id]);
        continue;
      }
      isQueued[id] = true;
      queue.push_back(id);
      if (!isUnordered) objects_[id].path = pathTo(objects_[parent].path, name);
      objects_[id].checkpointKey = pathTo(objects_[parent].checkpointKey, escapedInKey(name), "/");
    }
  }
}

void ObjectGraph::addAlias(const std::string& parent, const std::string& name, const RawMessage& node, Object& object) {
  const std::string alias = pathTo(parent, name);
  if (node.has(kFunction) || node.has(kBareFunction) || node.has({"user_object", 4})) {
    aliases_.push_back(alias + " = " + object.path);
  } else if (node.has(kVariable) && !parent.ends_with("variables") && !parent.ends_with("weights")) {
    // Keras's own lists only repeat the variables, and shift with every new layer.
    object.variableKind += ", also " + alias;
  }
}

// An optimiser's slots are no object's children.
void ObjectGraph::findSlotKeys(const std::vector<RawMessage>& nodes) {
  for (std::size_t optimizer = 0; optimizer < nodes.size(); ++optimizer) {
    for (const RawMessage& slot : nodes[optimizer].children({"slot_variables", 3})) {
      const auto original = static_cast<std::size_t>(slot.integer({"original_variable_node_id", 1}));
      const auto id = static_cast<std::size_t>(slot.integer({"slot_variable_node_id", 3}));
      if (original >= nodes.size() || id >= nodes.size()) continue;
      const std::string name = slot.string({"slot_name", 2});
      slots_[{optimizer, original, name}] = id;
      if (!objects_[id].checkpointKey.empty()) continue;
      objects_[id].path = pathTo(objects_[original].path, name);
      objects_[id].checkpointKey =
          pathTo(objects_[original].checkpointKey + "/.OPTIMIZER_SLOT/" + objects_[optimizer].checkpointKey,
                 escapedInKey(name), "/");
    }
  }
}

void ObjectGraph::describe(const RawMessage& node, Object& object) {
  object.constant = node.child({"constant", 9}).string({"operation", 1});
  if (const Field asset{"asset", 5}; node.has(asset)) {
    object.asset = node.child(asset).integer({"asset_file_def_index", 1});
  }
  if (node.has(kVariable)) {
    const RawMessage variable = node.child(kVariable);
    const std::string name = variable.string({"name", 6});
    object.variableName = variableNameOf(name, object.path);
    object.variableKind.insert(0, variableKindOf(variable));
    object.variableType = declaredType(variable.integer({"dtype", 1}), variable.child({"shape", 2}));
    object.checkpointKey += "/.ATTRIBUTES/VARIABLE_VALUE";
    object.quotedName = stringText(name);
    if (object.path.empty()) object.path = object.quotedName;
  }
  if (object.path.empty()) return;
  if (node.has(kBareFunction)) {
    const RawMessage bare = node.child(kBareFunction);
    Function& function = functions_[bare.string({"concrete_function_name", 1})];
    function.paths.push_back(object.path);
    describeCall(bare.child({"function_spec", 4}), function);
    function.calling["keywords"] =
        absl::StrFormat("%s; %d by position", absl::StrJoin(bare.strings({"argument_keywords", 2}), ", "),
                        bare.integer({"allowed_positional_arguments", 3}));
  }
  const RawMessage method = node.child(kFunction);
  const std::vector<std::string> traces = method.strings({"concrete_functions", 1});
  for (std::size_t i = 0; i < traces.size(); ++i) {
    Allowance::spend(object.path.size());
    functions_[traces[i]].paths.push_back(i == 0 ? object.path : absl::StrFormat("%s.trace_%d", object.path, i));
  }
  // The traces share it.
  if (!traces.empty()) describeCall(method.child({"function_spec", 2}), functions_[traces.front()]);
}

// The loader walks both graphs from their roots by the children's names, and binds each of the checkpoint's nodes once.
std::vector<std::vector<std::string>> ObjectGraph::loadedKeys(const RawMessage& checkpoint) const {
  std::vector<std::vector<std::string>> keys(objects_.size());
  const std::vector<RawMessage> nodes = checkpoint.children({"nodes", 1});
  std::map<std::int64_t, std::size_t> bound;
  std::vector<std::int64_t> queue;
  const auto bind = [&](std::int64_t node, std::size_t object) {
    if (node >= 0 && node < std::ssize(nodes) && bound.try_emplace(node, object).second) queue.push_back(node);
  };
  if (!objects_.empty()) bind(0, 0);
  for (std::size_t next = 0; next < queue.size();) {
    const std::int64_t parent = queue[next++];
    for (const RawMessage& child : nodes[parent].children({"children", 1})) {
      const auto found = children_.find({bound[parent], child.string({"local_name", 2})});
      if (found != children_.end()) bind(child.integer({"node_id", 1}), found->second);
    }
  }
  for (const std::int64_t optimizer : std::exchange(queue, {})) {
    for (const RawMessage& slot : nodes[optimizer].children({"slot_variables", 3})) {
      const auto original = bound.find(slot.integer({"original_variable_node_id", 1}));
      if (original == bound.end()) continue;
      const auto found = slots_.find({bound[optimizer], original->second, slot.string({"slot_name", 2})});
      if (found != slots_.end()) bind(slot.integer({"slot_variable_node_id", 3}), found->second);
    }
  }
  for (const auto& [node, object] : bound) {
    for (const RawMessage& value : nodes[node].children({"attributes", 2})) {
      const std::string name = value.string({"name", 1});
      const std::string key = value.string({"checkpoint_key", 3});
      const bool isVariable = !objects_[object].variableKind.empty();
      keys[object].push_back(isVariable && name != "VARIABLE_VALUE" ? key + " as " + stringText(name) : key);
    }
  }
  return keys;
}

const ObjectGraph::Function* ObjectGraph::find(const Graph& function) const {
  const auto found = functions_.find(nameInLibrary(function));
  return function.embedded || found == functions_.end() ? nullptr : &found->second;
}

void ObjectGraph::attachTo(ModuleBuilder& builder, GraphId top) const {
  builder.graph(top).attributes.push_back(containerAttribute(builder, "aliases", aliases_));
  absl::flat_hash_map<Symbol, int> stemCounts;
  for (GraphId id = top + 1; id < builder.graphCount(); ++id) ++stemCounts[builder.graph(id).stem];

  const Function unexported;
  absl::flat_hash_set<const Function*> claimed;
  for (GraphId id = top + 1; id < builder.graphCount(); ++id) {
    Graph& graph = builder.graph(id);
    if (graph.embedded) continue;
    const Function* found = find(graph);
    const Function& function = found != nullptr && claimed.insert(found).second ? *found : unexported;
    graph.attributes.push_back(containerAttribute(builder, kExportedAs, function.paths, Facet::kInterface));
    for (std::size_t i = 0; i < kCallingKeys.size() && !function.paths.empty(); ++i) {
      const auto text = function.calling.find(kCallingKeys[i]);
      const bool isEmpty = text == function.calling.end() || text->second.empty();
      graph.attributes.push_back(containerAttribute(builder, kCallingKeys[i],
                                                    isEmpty ? std::vector<std::string>() : std::vector{text->second},
                                                    i < kInterfaceKeyCount ? Facet::kInterface : Facet::kMeaning));
    }
    if (function.paths.empty()) continue;
    for (const std::string& path : function.paths) graph.exportedNames.push_back(builder.intern(path));
    graph.title = graph.exportedNames.front();
    // A method may have no caller to tell it from others with its stem, and the library's order differs between runs.
    if (stemCounts[graph.stem] > 1) graph.stem = builder.intern(graph.stem.str() + " as " + function.paths.front());
  }
}

}  // namespace opdiff::tf
