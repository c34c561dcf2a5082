// What a container says about how its graph is used: the tensors of its signatures, and the members of its collections.
// It becomes an attribute of the nodes themselves, so that a comparison follows them and not their names.
#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "core/graph/module_builder.h"

namespace opdiff::tf {

// A list that a bare GraphDef has no place for. It is marked as a default, so that it is compared only where both
// files state it; a container must therefore state it even where it is empty.
Attribute containerAttribute(ModuleBuilder& builder, std::string_view key, const std::vector<std::string>& items,
                             Facet facet = Facet::kMeaning);

// "a" for "a:1".
std::string_view nodeOfTensor(std::string_view tensor);

struct Signature {
  // Tensor names by the keys that callers use.
  using Tensors = std::map<std::string, std::string>;

  Tensors inputs;
  Tensors outputs;
  // The values of the inputs that may be left out, by their keys.
  std::map<std::string, std::string> defaults;
  std::string method;
};

class Interface {
 public:
  void addSignature(std::string_view name, const Signature& signature);
  // `tensor` is "node" or "node:port".
  void addRole(std::string_view tensor, std::string role);

  // Gives each node of the graph its `roles`, and the graph its `signatures` and the roles that name no node. What a
  // node is to the signatures, whatever their keys, is its `serves`.
  void attachTo(ModuleBuilder& builder, GraphId graph) &&;

 private:
  struct Roles {
    std::vector<std::string> all;
    // One for each of them that a signature gives.
    std::vector<std::string> served;
  };

  void addServed(std::string_view tensor, std::string role, std::string served);

  std::vector<std::string> signatures_;
  std::map<std::string, Roles, std::less<>> rolesByNode_;
};

}  // namespace opdiff::tf
