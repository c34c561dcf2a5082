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

std::string variableKindOf(const SavedObject::Variable& variable) {
  std::vector<std::string> words{variable.trainable() ? "trainable" : "not trainable",
                                 enumText(variable.synchronization()), enumText(variable.aggregation()),
                                 variable.device()};
  std::erase(words, "");
  return absl::StrJoin(words, ", ");
}

// The keys of Function::calling. The first three only say what things are called and how they nest.
constexpr auto kCallingKeys =
    std::to_array<std::string_view>({"parameters", "keywords", "returns", "takes", "defaults", "jit_compile"});
constexpr std::size_t kInterfaceKeyCount = 3;

void describeCall(const FunctionSpec& spec, ObjectGraph::Function& function) {
  const StructuredValue& arguments = spec.fullargspec();
  function.calling["parameters"] = fieldsText(arguments, Words{"args", "varargs", "varkw", "kwonlyargs"});
  function.calling["defaults"] = fieldsText(arguments, Words{"defaults", "kwonlydefaults"});
  function.calling["jit_compile"] = enumText(spec.jit_compile());
}

}  // namespace

std::string_view nameInLibrary(const Graph& function) {
  return function.name.view().substr(0, function.name.view().find('#'));
}

ObjectGraph::ObjectGraph(const SavedObjectGraph& message) : objects_(message.nodes_size()) {
  if (!objects_.empty()) findPaths(message);
  std::ranges::sort(aliases_);
  findSlotKeys(message);
  for (int id = 0; id < message.nodes_size(); ++id) describe(message.nodes(id), objects_[id]);
  for (const SavedObjectGraph::TraceEntry& entry : message.concrete_functions()) {
    const SavedObjectGraph::Trace& trace = entry.value();
    Function& function = functions_[entry.key()];
    function.captures.assign(trace.bound_inputs().begin(), trace.bound_inputs().end());
    if (function.paths.empty()) continue;
    function.calling["returns"] = structureText(trace.output_signature(), /*withTypes=*/false);
    // A signature's inputs are compared as its roles and its keywords.
    if (function.paths.front().starts_with("signatures.")) continue;
    function.calling["takes"] = structureText(trace.canonicalized_input_signature());
  }
  for (auto& [name, function] : functions_) std::ranges::sort(function.paths);
}

void ObjectGraph::findPaths(const SavedObjectGraph& graph) {
  std::vector<std::size_t> queue{0};
  std::vector<bool> isQueued(objects_.size());
  isQueued[0] = true;
  for (std::size_t next = 0; next < queue.size(); ++next) {
    const std::size_t parent = queue[next];
    // A function's children only repeat its traces.
    if (graph.nodes(parent).has_function()) continue;
    const bool isUnordered = objects_[parent].path.substr(objects_[parent].path.rfind('.') + 1) == kUnorderedList;
    hasUnorderedVariables_ |= isUnordered;
    for (const SavedObject::Child& child : graph.nodes(parent).children()) {
      const auto id = static_cast<std::size_t>(child.node_id());
      if (id >= objects_.size()) continue;
      const std::string& name = child.local_name();
      children_[{parent, name}] = id;
      if (isQueued[id]) {
        if (!isUnordered) addAlias(objects_[parent].path, name, graph.nodes(id), objects_[id]);
        continue;
      }
      isQueued[id] = true;
      queue.push_back(id);
      if (!isUnordered) objects_[id].path = pathTo(objects_[parent].path, name);
      objects_[id].checkpointKey = pathTo(objects_[parent].checkpointKey, escapedInKey(name), "/");
    }
  }
}

void ObjectGraph::addAlias(const std::string& parent, const std::string& name, const SavedObject& node,
                           Object& object) {
  const std::string alias = pathTo(parent, name);
  if (node.has_function() || node.has_bare_concrete_function() || node.has_user_object()) {
    aliases_.push_back(alias + " = " + object.path);
  } else if (node.has_variable() && !parent.ends_with("variables") && !parent.ends_with("weights")) {
    // Keras's own lists only repeat the variables, and shift with every new layer.
    object.variableKind += ", also " + alias;
  }
}

// An optimiser's slots are no object's children.
void ObjectGraph::findSlotKeys(const SavedObjectGraph& graph) {
  for (std::size_t optimizer = 0; optimizer < objects_.size(); ++optimizer) {
    for (const SavedObject::Slot& slot : graph.nodes(optimizer).slot_variables()) {
      const auto original = static_cast<std::size_t>(slot.original_variable_node_id());
      const auto id = static_cast<std::size_t>(slot.slot_variable_node_id());
      if (original >= objects_.size() || id >= objects_.size()) continue;
      const std::string& name = slot.slot_name();
      slots_[{optimizer, original, name}] = id;
      if (!objects_[id].checkpointKey.empty()) continue;
      objects_[id].path = pathTo(objects_[original].path, name);
      objects_[id].checkpointKey =
          pathTo(objects_[original].checkpointKey + "/.OPTIMIZER_SLOT/" + objects_[optimizer].checkpointKey,
                 escapedInKey(name), "/");
    }
  }
}

void ObjectGraph::describe(const SavedObject& node, Object& object) {
  object.constant = node.constant().operation();
  if (node.has_asset()) object.asset = node.asset().asset_file_def_index();
  if (node.has_variable()) {
    const SavedObject::Variable& variable = node.variable();
    const std::string& name = variable.name();
    object.variableName = variableNameOf(name, object.path);
    object.variableKind.insert(0, variableKindOf(variable));
    object.variableType = {dataTypeName(variable.dtype()), dimensionsText(variable.shape())};
    object.checkpointKey += "/.ATTRIBUTES/VARIABLE_VALUE";
    object.quotedName = stringText(name);
    if (object.path.empty()) object.path = object.quotedName;
  }
  if (object.path.empty()) return;
  if (node.has_bare_concrete_function()) {
    const SavedObject::BareFunction& bare = node.bare_concrete_function();
    Function& function = functions_[bare.concrete_function_name()];
    function.paths.push_back(object.path);
    describeCall(bare.function_spec(), function);
    function.calling["keywords"] = absl::StrFormat("%s; %d by position", absl::StrJoin(bare.argument_keywords(), ", "),
                                                   bare.allowed_positional_arguments());
  }
  const SavedObject::Function& method = node.function();
  const auto& traces = method.concrete_functions();
  for (int i = 0; i < traces.size(); ++i) {
    Allowance::spend(object.path.size());
    functions_[traces[i]].paths.push_back(i == 0 ? object.path : absl::StrFormat("%s.trace_%d", object.path, i));
  }
  // The traces share it.
  if (!traces.empty()) describeCall(method.function_spec(), functions_[traces[0]]);
}

// The loader walks both graphs from their roots by the children's names, and binds each of the checkpoint's nodes once.
std::vector<std::vector<std::string>> ObjectGraph::loadedKeys(const TrackableObjectGraph& checkpoint) const {
  std::vector<std::vector<std::string>> keys(objects_.size());
  const auto& nodes = checkpoint.nodes();
  std::map<std::int64_t, std::size_t> bound;
  std::vector<std::int64_t> queue;
  const auto bind = [&](std::int64_t node, std::size_t object) {
    if (node >= 0 && node < nodes.size() && bound.try_emplace(node, object).second) queue.push_back(node);
  };
  if (!objects_.empty()) bind(0, 0);
  for (std::size_t next = 0; next < queue.size();) {
    const std::int64_t parent = queue[next++];
    for (const SavedObject::Child& child : nodes[parent].children()) {
      const auto found = children_.find({bound[parent], child.local_name()});
      if (found != children_.end()) bind(child.node_id(), found->second);
    }
  }
  for (const std::int64_t optimizer : std::exchange(queue, {})) {
    for (const SavedObject::Slot& slot : nodes[optimizer].slot_variables()) {
      const auto original = bound.find(slot.original_variable_node_id());
      if (original == bound.end()) continue;
      const auto found = slots_.find({bound[optimizer], original->second, slot.slot_name()});
      if (found != slots_.end()) bind(slot.slot_variable_node_id(), found->second);
    }
  }
  for (const auto& [node, object] : bound) {
    for (const TrackableObjectGraph::Value& value : nodes[node].attributes()) {
      const std::string& name = value.name();
      const std::string& key = value.checkpoint_key();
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
