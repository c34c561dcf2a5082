// The Python objects that a TensorFlow 2 SavedModel restores: which function each method is, and what it captures.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "core/graph/module_builder.h"
#include "core/read/tensorflow/interface.h"
#include "core/read/tensorflow/raw_message.h"

namespace opdiff::tf {

class ObjectGraph {
 public:
  // Of a SavedObjectGraph.
  explicit ObjectGraph(const RawMessage& message);

  // Keras makes a list of its variables out of a set, so the checkpoint has them in another order on each run.
  bool hasUnorderedVariables() const { return hasUnorderedVariables_; }

  // Gives the functions their `exported_as` and `captures`, `top` its `not_trainable`, and each captured constant a
  // role. The library of `top` must be the last graphs of the builder.
  void attachTo(ModuleBuilder& builder, GraphId top, Interface& interface) const;

 private:
  struct Object {
    // The first of the shortest ways to it from the root: "encoder.variables.0". Empty if there is none.
    std::string path;
    // The node that holds its value, if it is a constant.
    std::string constant;
  };
  struct Function {
    std::vector<std::string> paths;
    // Indices into `objects_`.
    std::vector<std::size_t> captures;
  };

  void findPaths(const std::vector<RawMessage>& nodes);
  void describe(const RawMessage& node, Object& object);
  std::vector<std::string> capturesOf(const Function& function, Interface& interface) const;

  std::vector<Object> objects_;
  // By their names in the library.
  std::map<std::string, Function, std::less<>> functions_;
  std::vector<std::string> notTrainable_;
  bool hasUnorderedVariables_ = false;
};

}  // namespace opdiff::tf
