#include "core/read/mlir/bytecode/vhlo.h"

#include <algorithm>

namespace opdiff::mlir {
namespace {

// VHLO writes a reference to a function as a string.
const Attr* asSymbols(Terms& terms, const Attr* value) {
  const auto asSymbol = [&](const Attr* item) {
    return item->kind == Attr::Kind::kString ? terms.symbol(item->contents) : item;
  };
  if (value->fields.empty()) return asSymbol(value);
  std::vector<const Attr*> items;
  items.reserve(value->fields.size());
  for (const Field& field : value->fields) items.push_back(asSymbol(field.value));
  return terms.list(items);
}

}  // namespace

std::string stableHloName(std::string_view vhloOp) {
  const std::string mnemonic(vhloOp.substr(0, vhloOp.rfind("_v")));
  return (mnemonic == "func" || mnemonic == "call" ? "func." : "stablehlo.") + mnemonic;
}

void restoreFromVhlo(Program& program, Operation& operation) {
  // Every property is written, and one that StableHLO leaves out may be the none type. A name with a dialect in it
  // is no property's.
  const auto absent = std::ranges::remove_if(operation.attributes, [](const Field& field) {
    return field.value->text == "none" && field.key.find('.') == std::string_view::npos;
  });
  operation.attributes.erase(absent.begin(), absent.end());
  for (auto& [key, value] : operation.attributes) {
    if (key == "callee" || key == "called_computations" || key == "decomposition")
      value = asSymbols(program.terms, value);
  }
  // A collective keeps its channel's id but not its type.
  const Attr* channel = operation.find("channel_id");
  if (channel != nullptr && channel->plain() != "0" && operation.find("channel_type") == nullptr) {
    operation.attributes.push_back({"channel_type", program.terms.unknown()});
  }
  if (operation.name->full != "func.func" || operation.regions.empty()) return;
  for (const Block& block : operation.regions[0]) {
    if (!block.operations.empty() && block.operations.back()->name->full == "stablehlo.return") {
      block.operations.back()->name = program.opName("func.return");
    }
  }
}

bool bypassCast(Operation& operation) {
  if (operation.name->full != "builtin.unrealized_conversion_cast" || operation.operands.size() != 1 ||
      operation.results.size() != 1) {
    return false;
  }
  operation.results[0]->sameAs = operation.operands[0];
  return true;
}

}  // namespace opdiff::mlir
