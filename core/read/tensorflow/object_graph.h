// The Python objects that a TensorFlow 2 SavedModel restores: which function each method is, how it is called, and what
// it captures.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <tuple>
#include <utility>
#include <vector>

#include "core/graph/module_builder.h"
#include "core/read/tensorflow/containers.pb.h"

namespace opdiff::tf {

// In the words of a Type. The dimensions are empty if the rank is unknown.
struct DeclaredType {
  std::string element;
  std::string dimensions;

  std::string text() const { return element + dimensions; }
};

class ObjectGraph {
 public:
  struct Object {
    // The first of the shortest ways to it from the root: "encoder.variables.0". Empty if there is none.
    std::string path;
    // For a variable: its key in the checkpoint, what people call it, and "trainable" or the like.
    std::string checkpointKey;
    std::string variableName;
    std::string variableKind;
    DeclaredType variableType;
    // As `path` gives it where there is none.
    std::string quotedName;
    // For a constant: the node that holds its value.
    std::string constant;
    // For an asset: its index among the MetaGraph's.
    std::int64_t asset = -1;
  };
  struct Function {
    std::vector<std::string> paths;
    // Indices into objects(), for its last arguments. A damaged file may give any number.
    std::vector<std::size_t> captures;
    // What Python knows about it, as attributes: the names of its parameters, its defaults, how its results nest.
    std::map<std::string_view, std::string> calling;
  };

  ObjectGraph() = default;
  explicit ObjectGraph(const SavedObjectGraph& message);

  // Keras makes a list of its variables out of a set, so the checkpoint has them in another order on each run.
  bool hasUnorderedVariables() const { return hasUnorderedVariables_; }
  const std::vector<Object>& objects() const { return objects_; }
  // Null if no object is or holds this function of the library.
  const Function* find(const Graph& function) const;

  // By object: the keys that Python's loader fills it from.
  std::vector<std::vector<std::string>> loadedKeys(const TrackableObjectGraph& checkpoint) const;

  // Gives the functions their `exported_as` and how they are called, and `top` its `aliases`. The library of `top` must
  // be the last graphs of the builder.
  void attachTo(ModuleBuilder& builder, GraphId top) const;

 private:
  void findPaths(const SavedObjectGraph& graph);
  void addAlias(const std::string& parent, const std::string& name, const SavedObject& node, Object& object);
  void findSlotKeys(const SavedObjectGraph& graph);
  void describe(const SavedObject& node, Object& object);

  std::vector<Object> objects_;
  // By an object and its name for the child.
  std::map<std::pair<std::size_t, std::string>, std::size_t> children_;
  // By the optimiser, the variable and the slot's name.
  std::map<std::tuple<std::size_t, std::size_t, std::string>, std::size_t> slots_;
  // By their names in the library.
  std::map<std::string, Function, std::less<>> functions_;
  // The other paths to a method or an object: "predict = encoder.encode".
  std::vector<std::string> aliases_;
  bool hasUnorderedVariables_ = false;
};

// A function's name in its library. Those of a later MetaGraph have "#1" after it in the module.
std::string_view nameInLibrary(const Graph& function);

}  // namespace opdiff::tf
