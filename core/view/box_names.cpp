#include "core/view/box_names.h"

#include <optional>

#include "core/graph/cost_rules.h"
#include "core/view/chips.h"

namespace opdiff {
namespace {

// A shorter scope costs a box less than looking it up costs the reader.
constexpr std::size_t kShortestSharedScope = 8;
// No box cuts a name that is shorter.
constexpr std::size_t kShortestCutName = 16;

bool liesInScope(std::string_view name, std::string_view path) {
  return !path.empty() && name.size() > path.size() + 1 && name.starts_with(path) && name[path.size()] == '/';
}

// The innermost scope that some nodes' names all lie in.
class CommonScope {
 public:
  void add(const Module& module, NodeId id) {
    const Scope* scope = &module.scope(id);
    // A compiler's names do not spell out their scopes.
    if (!liesInScope(module.node(id).name.view(), scope->path.view())) return;
    const auto holdsAll = [&](std::string_view path) { return !path_ || *path_ == path || liesInScope(*path_, path); };
    while (scope->depth > 0 && !holdsAll(scope->path.view())) scope = &module.scopes()[scope->parent];
    path_ = scope->path.view();
  }

  std::string_view path() const { return path_.value_or(""); }

 private:
  std::optional<std::string_view> path_;
};

// That of all the nodes of an open fold, which its title stands for.
std::string_view scopeOfFrame(const View& view, const Level& level) {
  const ViewBox& frame = view.boxes[level.parent];
  if (frame.kind != BoxKind::kFold || level.holdsParts) return {};
  CommonScope scope;
  for (const NodePair& pair : view.folds[frame.fold].members) {
    const NodeRef ref = latestOf(pair);
    if (view.viewed.node(ref).graph == level.graphs[ref.side]) scope.add(view.viewed.module(ref.side), ref.node);
  }
  return scope.path();
}

}  // namespace

BoxNames::BoxNames(const View& view) : framed_(view.levels.size()) {
  CommonScope shared;
  std::size_t named = 0;
  for (const ViewBox& box : view.boxes) {
    if (box.kind != BoxKind::kNode && box.kind != BoxKind::kChip) continue;
    const Side side = latestSide(box.sides);
    const Module& module = view.viewed.module(side);
    const NodeId id = box.kind == BoxKind::kChip ? leafOfChip(module, box.nodes[side]) : box.nodes[side];
    if (const std::string_view name = ownNameOf(module, id); name.size() >= kShortestCutName) cutter_.addSibling(name);
    if (box.kind == BoxKind::kChip) continue;
    named += module.scope(id).depth > 0 ? 1 : 0;
    for (const Side any : kSides) {
      if (includes(box.sides, any)) shared.add(view.viewed.module(any), box.nodes[any]);
    }
  }
  for (std::size_t level = 1; level < view.levels.size(); ++level)
    framed_[level] = scopeOfFrame(view, view.levels[level]);
  if (named > 1 && shared.path().size() >= kShortestSharedScope) shared_ = shared.path();
}

std::string BoxNames::shorten(const ViewBox& box, std::string_view name) const {
  const std::string& framed = framed_[box.level];
  if (liesInScope(name, framed) && framed.size() >= shared_.size()) return std::string(name.substr(framed.size() + 1));
  return liesInScope(name, shared_) ? std::string("…").append(name.substr(shared_.size())) : std::string(name);
}

std::string_view ownNameOf(const Module& module, NodeId id) {
  const Node& node = module.node(id);
  if (node.captured != kNone) return module.node(node.captured).name.view();
  const std::string_view name = weightNameOf(module, id);
  return name.empty() ? node.name.view() : name;
}

}  // namespace opdiff
