#include "core/read/tflite/signatures.h"

#include <absl/strings/str_join.h>

#include <algorithm>
#include <tuple>

#include "core/base/status.h"

namespace opdiff::tflite {

absl::StatusOr<std::vector<Interface>> interfacesOf(const ModelFile& file, ModuleBuilder& builder) {
  const std::vector<const schema::SignatureDef*> signatures = itemsOf(file.model().signature_defs());
  std::vector<Interface> interfaces(flatbuffers::VectorLength(file.model().subgraphs()));
  for (const schema::SignatureDef* signature : signatures) {
    OPDIFF_RETURN_IF_ERROR(
        file.at(file.model().subgraphs(), signature->subgraph_index(), "subgraph", signature).status());
    interfaces[signature->subgraph_index()].keys.emplace(bytesOf(signature->signature_key()));
  }
  for (const schema::SignatureDef* signature : signatures) {
    const schema::SubGraph& graph = *file.model().subgraphs()->Get(signature->subgraph_index());
    Interface& interface = interfaces[signature->subgraph_index()];
    const std::string prefix = interface.keys.size() > 1 ? std::string(bytesOf(signature->signature_key())) + "." : "";
    file.noteUnknownFields(signature, &tableNamed("SignatureDef"), "signature.", builder, interface.attributes);
    for (const auto& [list, names] :
         {std::pair(signature->inputs(), &interface.inputs), {signature->outputs(), &interface.outputs}}) {
      for (const schema::TensorMap* item : itemsOf(list)) {
        OPDIFF_RETURN_IF_ERROR(file.at(graph.tensors(), item->tensor_index(), "tensor", item).status());
        Allowance::spend(prefix.size());
        (*names)[item->tensor_index()].insert(prefix + std::string(bytesOf(item->name())));
        file.noteUnknownFields(item, &tableNamed("TensorMap"), "signature.tensor.", builder, interface.attributes);
      }
    }
  }
  for (Interface& interface : interfaces) {
    if (!interface.keys.empty())
      interface.attributes.push_back(
          builder.attribute("interface.entry", absl::StrJoin(interface.keys, ", "), Facet::kInterface));
  }
  return interfaces;
}

GraphId entryAmong(const std::vector<Interface>& interfaces) {
  const auto rank = [](const Interface& each) {
    return std::tuple(each.keys.empty(), !each.keys.contains("serving_default"),
                      each.keys.empty() ? std::string_view() : *each.keys.begin());
  };
  const auto first = std::ranges::min_element(interfaces, {}, rank);
  return static_cast<GraphId>(first - interfaces.begin());
}

}  // namespace opdiff::tflite
