#include "core/translate/liveness.h"

#include <absl/container/flat_hash_set.h>

namespace opdiff::translate {
namespace {

void markLive(const Module& module, const Draft& draft, Liveness& live) {
  std::vector<Value> pending;
  const auto enter = [&](BlockId id) {
    if (live.blocks[id]) return;
    live.blocks[id] = true;
    const Block& block = draft.block(id);
    pending.insert(pending.end(), block.results.begin(), block.results.end());
    for (const Value value : block.instructions) {
      if (draft[value].isKept || draft[value].op == "parameter") pending.push_back(value);
    }
  };
  for (BlockId id = 0; id < draft.blockCount(); ++id) {
    if (module.graph(draft.block(id).written).kind != GraphKind::kRegion) enter(id);
  }
  while (!pending.empty()) {
    const Value value = pending.back();
    pending.pop_back();
    if (live.values[value]) continue;
    live.values[value] = true;
    pending.insert(pending.end(), draft[value].operands.begin(), draft[value].operands.end());
    for (const BlockId callee : draft[value].callees) enter(callee);
  }
  for (Value value = 0; value < draft.size(); ++value) {
    if (draft[value].isResult && live.values[draft[value].operands[0]]) live.values[value] = true;
  }
}

void joinCaptures(const Instruction& loop, Liveness& live) {
  std::vector<Value>& joined = live.captures[loop.callees[1]];
  const absl::flat_hash_set<Value> ofCondition(joined.begin(), joined.end());
  for (const Value value : live.captures[loop.callees[0]]) {
    if (!ofCondition.contains(value)) joined.push_back(value);
  }
  live.captures[loop.callees[0]] = joined;
}

// Those of the regions inside it are known.
void findCaptures(const Draft& draft, BlockId id, Liveness& live) {
  absl::flat_hash_set<Value> seen;
  const auto use = [&](const std::vector<Value>& values) {
    for (const Value value : values) {
      if (draft[value].block != id && !isCopied(draft[value]) && seen.insert(value).second)
        live.captures[id].push_back(value);
    }
  };
  for (const Value value : draft.block(id).instructions) {
    if (!live.values[value]) continue;
    use(draft[value].operands);
    if (draft[value].op == "while") joinCaptures(draft[value], live);
    for (const BlockId callee : draft[value].callees) use(live.captures[callee]);
  }
  use(draft.block(id).results);
}

}  // namespace

Liveness livenessOf(const Module& module, const Draft& draft) {
  Liveness live{std::vector<bool>(draft.size()), std::vector<bool>(draft.blockCount()),
                std::vector<std::vector<Value>>(draft.blockCount())};
  markLive(module, draft, live);
  for (auto id = static_cast<BlockId>(draft.blockCount()); id-- > 0;) {
    if (live.blocks[id]) findCaptures(draft, id, live);
  }
  return live;
}

}  // namespace opdiff::translate
