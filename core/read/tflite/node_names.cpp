#include "core/read/tflite/node_names.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_format.h>
#include <re2/re2.h>

#include <array>

namespace opdiff::tflite {
namespace {

// The converter numbers what it makes itself, and the results of a call.
bool isCounter(std::string_view name) {
  static const RE2 kCounter(R"((?:tfl|tf|arith|std|vhlo|stablehlo)\.\w*|(?:Stateful)?PartitionedCall[_\d]*:\d+)");
  return name.empty() || RE2::FullMatch({name.data(), name.size()}, kCounter);
}

// Empty for any but the weights and the bias of a layer.
std::string_view roleOfSlot(std::string_view op, std::size_t slot) {
  static constexpr auto kBiasSlots = std::to_array<NameRow<std::size_t>>(
      {{"CONV_2D CONV_3D DEPTHWISE_CONV_2D FULLY_CONNECTED", 2}, {"CONV_3D_TRANSPOSE TRANSPOSE_CONV", 3}});
  const std::size_t* bias = findByName<kBiasSlots>(op);
  if (bias != nullptr && (slot == 1 || slot == *bias)) return slot == 1 ? "weights" : "bias";
  return {};
}

// Its result has the name of the value that it converts, which is another node's in the float model.
bool onlyConverts(std::string_view op) { return op == "QUANTIZE" || op == "DEQUANTIZE" || op == "DENSIFY"; }

}  // namespace

void NodeNames::announce(std::string_view op, std::string_view written) {
  if (!onlyConverts(op)) ++operators_[firstOriginOf(written)];
}

void NodeNames::nameOperator(std::string_view written, Node& node) {
  const std::string_view origin = firstOriginOf(written);
  const bool converts = onlyConverts(node.op.view());
  const std::string op = absl::AsciiStrToLower(toAbsl(node.op.view()));
  std::string name(origin.empty() ? std::string_view(op) : origin);
  if (converts && !isCounter(origin)) name += "/" + op;
  node.name = unique(name);
  node.isNamedAfterOp = origin.empty();
  node.isNameless = converts || isCounter(origin) || operators_[origin] > 1;
  if (!isCounter(origin)) node.origin = {.opName = builder_.intern(origin), .scope = builder_.scopeOf(origin)};
}

Symbol NodeNames::nameOfLeaf(std::string_view written, const Node* user, std::size_t slot) {
  const std::string_view origin = firstOriginOf(written);
  const bool isOwn = !isCounter(origin) && !operators_.contains(origin);
  if (user == nullptr) return unique(isOwn ? origin : "constant");
  // The converter calls a layer's weights after some op that used to read them.
  const std::string role(roleOfSlot(user->op.view(), slot));
  if (isOwn && (role.empty() || user->origin.opName.empty())) return unique(origin);
  return unique(user->name.str() + "/" + (role.empty() ? "input " + std::to_string(slot) : role));
}

Symbol NodeNames::unique(std::string_view wanted) {
  const Symbol plain = builder_.intern(wanted);
  Symbol name = plain;
  while (!requests_.try_emplace(name, 1).second)
    name = builder_.intern(absl::StrFormat("%s#%d", wanted, ++requests_[plain]));
  return name;
}

}  // namespace opdiff::tflite
