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

void restoreAttributes(Terms& terms, std::vector<Field>& attributes) {
  // Every property is written, and one that StableHLO leaves out may be the none type. A name with a dialect in it
  // is no property's.
  std::erase_if(attributes, [](const Field& field) {
    return field.value->text == "none" && field.key.find('.') == std::string_view::npos;
  });

  for (auto& [key, value] : attributes) {
    if (key == "callee" || key == "called_computations" || key == "decomposition") value = asSymbols(terms, value);
  }
  // A collective keeps its channel's id but not its type, which only send and recv act on.
  const Attr* channel = findField(attributes, "channel_id");
  if (channel != nullptr && channel->plain() != "0" && findField(attributes, "channel_type") == nullptr) {
    attributes.push_back({"channel_type", terms.unknown(Lack::kUnheld)});
  }
}

void restoreReturns(Program& program, Operation& operation) {
  if (operation.regions.empty() || operation.name->full != "func.func") return;
  for (const Block& block : operation.regions[0]) {
    if (!block.operations.empty() && block.operations.back()->name->full == "stablehlo.return") {
      block.operations.back()->name = program.opName("func.return");
    }
  }
}

bool bypassCast(Operation& operation) {
  if (operation.name->full != "builtin.unrealized_conversion_cast" || operation.operands.size() != 1 ||
      operation.results.size() != 1 || !operation.attributes.empty() || !operation.regions.empty()) {
    return false;
  }
  const IrType* from = operation.operands[0]->type;
  if (from != nullptr && from->text != operation.results[0]->type->text) return false;
  operation.results[0]->sameAs = operation.operands[0];
  return true;
}

}  // namespace opdiff::mlir
