#include "core/read/tensorflow/interface.h"

#include <absl/strings/str_format.h>
#include <absl/strings/str_join.h>

#include <algorithm>
#include <utility>

#include "core/base/allowance.h"
#include "core/base/text.h"
#include "core/graph/exported_names.h"
#include "core/read/tensorflow/value_text.h"

namespace opdiff::tf {

Attribute containerAttribute(ModuleBuilder& builder, std::string_view key, const std::vector<std::string>& items) {
  return {.key = builder.intern(key),
          .value = builder.intern(items.empty() ? kEmptyList : absl::StrJoin(items, toAbsl(kListSeparator))),
          .isDefault = true};
}

std::string_view nodeOfTensor(std::string_view tensor) { return tensor.substr(0, tensor.rfind(':')); }

void Interface::addSignature(std::string_view name, const Signature& signature) {
  const std::string owner = stringText(name);
  signatures_.push_back(signature.method.empty() ? owner : owner + " by " + stringText(signature.method));
  for (const auto& [key, tensor] : signature.inputs) {
    addRole(tensor, absl::StrFormat("input %s of %s", stringText(key), owner));
  }
  for (const auto& [key, tensor] : signature.outputs) {
    addRole(tensor, absl::StrFormat("output %s of %s", stringText(key), owner));
  }
}

void Interface::addRole(std::string_view tensor, std::string role) {
  Allowance::spend(tensor.size() + role.size());
  const std::string_view node = nodeOfTensor(tensor);
  const std::string_view port = tensor.substr(node.size());
  if (!port.empty() && port != ":0") role.append(" at port ").append(port.substr(1));
  rolesByNode_[std::string(node)].push_back(std::move(role));
}

void Interface::attachTo(ModuleBuilder& builder, GraphId graph) && {
  const Attribute noRoles = containerAttribute(builder, "roles", {});
  for (const NodeId id : builder.graph(graph).nodes) {
    const auto found = rolesByNode_.find(builder.node(id).name.view());
    if (found == rolesByNode_.end()) {
      builder.addAttribute(id, noRoles);
      continue;
    }
    std::ranges::sort(found->second);
    builder.addAttribute(id, containerAttribute(builder, "roles", found->second));
    rolesByNode_.erase(found);
  }

  std::vector<std::string> unfilled;
  for (const auto& [node, roles] : rolesByNode_) unfilled.insert(unfilled.end(), roles.begin(), roles.end());
  std::ranges::sort(unfilled);
  std::vector<Attribute>& attributes = builder.graph(graph).attributes;
  attributes.push_back(containerAttribute(builder, "signatures", signatures_));
  attributes.push_back(containerAttribute(builder, "roles_without_node", unfilled));
}

}  // namespace opdiff::tf
