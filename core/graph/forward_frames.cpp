#include "core/graph/forward_frames.h"

#include <absl/container/flat_hash_set.h>

#include <algorithm>
#include <array>

namespace opdiff {
namespace {

constexpr std::size_t kMostOperandsSized = 8;
constexpr int kMostCallersTried = 64;

bool isRematerialised(const Scope& scope) { return scope.name == "checkpoint" || scope.name == "rematted_computation"; }

// Equal for "jit(f)/jvp(a)/mlp" and "jit(f)/transpose(jvp(a))/checkpoint/mlp".
Hash hashOfForwardScope(const Scope& scope, Hash ofParent) {
  std::string_view name = scope.name;
  for (bool isWrapped = true; isWrapped && name.ends_with(')');) {
    isWrapped = name.starts_with("transpose(") || name.starts_with("jvp(");
    if (isWrapped) name = name.substr(name.find('(') + 1, name.size() - name.find('(') - 2);
  }
  return name.empty() || isRematerialised(scope) ? ofParent : mixHash(ofParent, hashBytes(name));
}

FrameId commonStack(const FrameTree& frames, FrameId one, FrameId other) {
  while (one != other) {
    FrameId& inner = one > other ? one : other;
    inner = frames[inner].caller;
  }
  return one;
}

class ForwardFinder {
 public:
  explicit ForwardFinder(const Module& module) : module_(module), frames_(module.frames()) {
    const ScopeTree& scopes = module.scopes();
    for (ScopeId id = 0; id < scopes.size(); ++id) {
      const bool isRoot = id == kRootScope;
      scopeKeys_.push_back(isRoot ? 0 : hashOfForwardScope(scopes[id], scopeKeys_[scopes[id].parent]));
      isUnderCheckpoint_.push_back(!isRoot && (isRematerialised(scopes[id]) || isUnderCheckpoint_[scopes[id].parent]));
    }
  }

  std::vector<std::pair<NodeId, FrameId>> run() && {
    std::vector<NodeId> seekers;
    for (NodeId id = 0; id < module_.nodes().size(); ++id) {
      const Origin& origin = module_.node(id).origin;
      if (origin.frame == kNoFrame || !isUnderCheckpoint_[origin.scope]) continue;
      seekers.push_back(id);
      calls_.insert(module_.frame(id).place);
    }
    for (NodeId id = 0; !seekers.empty() && id < module_.nodes().size(); ++id) index(id);
    std::vector<std::pair<NodeId, FrameId>> found;
    for (const NodeId id : seekers) {
      for (const Hash key : keysOf(id)) {
        const auto stack = stacks_.find(mixHash(key, module_.frame(id).place));
        if (stack == stacks_.end()) continue;
        if (liesUnder(stack->second, module_.frame(id).place)) found.emplace_back(id, stack->second);
        break;
      }
    }
    return found;
  }

 private:
  // The finest first. A gradient's op mostly has the name of its forward op, and the same sizes in another order.
  std::array<Hash, 3> keysOf(NodeId id) const {
    const Origin& origin = module_.node(id).origin;
    const Hash scope = scopeKeys_[origin.scope];
    const Hash name = mixHash(scope, hashBytes(module_.scope(id).relativeName(origin.opName.view())));
    const auto sizeOf = [this](ValueRef value) {
      const Type* type = module_.typeOf(value);
      return mixHash(0, type == nullptr ? 0 : static_cast<Hash>(type->bytes.value_or(0)));
    };
    Hash sizes = sizeOf({id});
    const std::span<const Edge> inputs = module_.dataInputs(id);
    for (const Edge& edge : inputs.first(std::min(inputs.size(), kMostOperandsSized))) sizes += sizeOf(edge.source());
    return {mixHash(mixHash(name, module_.node(id).op.hash()), sizes), name, scope};
  }

  template <typename Visit>
  void forEachCaller(FrameId id, Visit visit) const {
    for (int depth = 0; depth < kMostCallersTried && (id = frames_[id].caller) != kNoFrame; ++depth)
      visit(frames_[id].place);
  }

  bool liesUnder(FrameId stack, Hash call) const {
    bool isUnder = false;
    forEachCaller(stack, [&](Hash place) { isUnder |= place == call; });
    return isUnder;
  }

  void index(NodeId id) {
    const FrameId own = module_.node(id).origin.frame;
    forEachCaller(own, [&](Hash place) {
      if (!calls_.contains(place)) return;
      for (const Hash key : keysOf(id)) {
        FrameId& stack = stacks_.try_emplace(mixHash(key, place), own).first->second;
        stack = commonStack(frames_, stack, own);
      }
    });
  }

  const Module& module_;
  const FrameTree& frames_;
  // By scope.
  std::vector<Hash> scopeKeys_;
  std::vector<bool> isUnderCheckpoint_;
  // The places of the checkpoints' calls.
  absl::flat_hash_set<Hash> calls_;
  // By a key and such a place.
  absl::flat_hash_map<Hash, FrameId> stacks_;
};

}  // namespace

std::vector<std::pair<NodeId, FrameId>> findForwardFrames(const Module& module) {
  for (ScopeId id = 0; !module.frames().empty() && id < module.scopes().size(); ++id) {
    if (isRematerialised(module.scopes()[id])) return ForwardFinder(module).run();
  }
  return {};
}

}  // namespace opdiff
