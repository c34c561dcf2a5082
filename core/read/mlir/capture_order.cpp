#include "core/read/mlir/capture_order.h"

#include <algorithm>

namespace opdiff::mlir {

template <typename Term>
bool CaptureOrder::precedes(const Term& a, const Term& b) {
  for (std::size_t look = 0; look < kDepths.size(); ++look) {
    const bool isLast = look + 1 == kDepths.size();
    const Hash first = outline(a, kDepths[look], isLast);
    const Hash second = outline(b, kDepths[look], isLast);
    if (first != second) return first < second;
  }
  return false;
}

void CaptureOrder::sort(GraphId graph, const Region& region, Values& captured) {
  captured_[&region] = &captured;
  walked_.clear();
  ranks_.clear();
  if (std::ranges::count_if(captured, [](const Value* value) { return value->producer != nullptr; }) > 1) {
    for (const Block& block : region) {
      if (!block.operations.empty()) walkFrom(*block.operations.back(), graph);
    }
    std::vector<const Operation*> unused;
    for (const Block& block : region) {
      for (const Operation* operation : block.operations) {
        if (!walked_.contains(operation)) unused.push_back(operation);
      }
    }
    std::ranges::stable_sort(unused, [this](const Operation* a, const Operation* b) { return precedes(*a, *b); });
    for (const Operation* operation : unused) walkFrom(*operation, graph);
  }
  std::ranges::sort(captured, {}, [this](const Value* value) {
    const bool isResult = value->producer != nullptr;
    return std::pair(isResult, isResult ? ranks_[value] : std::size_t{value->node});
  });
}

void CaptureOrder::walkFrom(const Operation& root, GraphId graph) {
  pushOperands(root);
  while (!pending_.empty()) {
    const Value* value = pending_.back();
    pending_.pop_back();
    if (value->graph != graph) {
      ranks_.try_emplace(value, ranks_.size());
    } else if (value->producer != nullptr) {
      pushOperands(*value->producer);
    }
  }
}

void CaptureOrder::pushOperands(const Operation& operation) {
  if (!walked_.insert(&operation).second) return;
  const auto start = std::ssize(pending_);
  for (const Value* operand : operation.operands) pending_.push_back(&operand->definition());
  const auto isOrdered = [](const Value* value) { return !value->isControlToken(); };
  const auto first = pending_.begin() + start;
  const auto unordered = commutes(operation) ? first : std::find_if_not(first, pending_.end(), isOrdered);
  std::stable_sort(unordered, pending_.end(), [this](const Value* a, const Value* b) { return precedes(*a, *b); });
  for (const Region& region : operation.regions) {
    if (const auto found = captured_.find(&region); found != captured_.end()) {
      pending_.insert(pending_.end(), found->second->begin(), found->second->end());
    }
  }
  std::reverse(pending_.begin() + start, pending_.end());
}

Hash CaptureOrder::outline(const Value& value, int depth, bool withAttributes) {
  if (value.producer != nullptr) {
    return mixHash(outline(*value.producer, depth, withAttributes), static_cast<Hash>(value.port));
  }
  if (value.node == kNone) return 0;
  return mixHash(static_cast<Hash>(builder_.node(value.node).position),
                 builder_.graph(value.graph).kind == GraphKind::kRegion ? 1 : 2);
}

// Types and names stay out of it, since they depend on the encoding.
Hash CaptureOrder::outline(const Operation& operation, int depth, bool withAttributes) {
  if (const auto found = outlines_.find({&operation, depth, withAttributes}); found != outlines_.end()) {
    return found->second;
  }
  Hash hash = mixHash(hashBytes(operation.name->full), withAttributes ? attributesHash(operation) : 0);
  if (depth > 0) {
    hash = mixHash(hash, outlineOfOperands(operation, depth - 1, withAttributes));
    for (const Region& region : operation.regions) {
      if (region.empty() || region.back().operations.empty()) continue;
      hash = mixHash(hash, outlineOfOperands(*region.back().operations.back(), depth - 1, withAttributes));
    }
  }
  return outlines_[{&operation, depth, withAttributes}] = hash;
}

Hash CaptureOrder::outlineOfOperands(const Operation& operation, int depth, bool withAttributes) {
  const bool isOrdered = !commutes(operation);
  Hash hash = 0;
  Hash slot = 0;
  for (const Value* operand : operation.operands) {
    const Value& value = operand->definition();
    hash += mixHash(outline(value, depth, withAttributes), isOrdered && !value.isControlToken() ? ++slot : 0);
  }
  return hash;
}

// Only of those that no encoding withholds.
Hash CaptureOrder::attributesHash(const Operation& operation) {
  const IrType* type = operation.results.empty() ? nullptr : operation.results[0]->type;
  const bool isScalar = type != nullptr && type->count.value_or(1) == 1;
  Hash hash = 0;
  for (const Attribute& attribute : writer_.prototypeOf(operation).attributes) {
    if (attribute.facet == Facet::kMeaning ? attribute.key != "channel_type"
                                           : attribute.facet == Facet::kConstant && isScalar) {
      hash += mixHash(attribute.key.hash(), attribute.value.hash());
    }
  }
  return hash;
}

bool CaptureOrder::commutes(const Operation& operation) {
  const NodeId node = operation.results.empty() ? kNone : operation.results[0]->node;
  return node != kNone && builder_.node(node).commutative;
}

}  // namespace opdiff::mlir
