#include "core/view/label.h"

#include <absl/strings/str_format.h>
#include <absl/strings/str_join.h>
#include <absl/strings/str_replace.h>

#include <algorithm>
#include <set>

#include "core/base/text.h"
#include "core/base/utf8.h"
#include "core/cost/memory/type_parts.h"
#include "core/diff/plumbing.h"
#include "core/diff/tensor_changes.h"
#include "core/graph/authored_name.h"
#include "core/graph/cost_rules.h"
#include "core/graph/provenance.h"
#include "core/graph/wrappers.h"
#include "core/view/box_names.h"
#include "core/view/chips.h"
#include "core/view/inspect/variable_change.h"

namespace opdiff {
namespace {

constexpr std::size_t kLongestText = 200;
constexpr std::size_t kLongestTypes = 30;
constexpr std::size_t kLongestChipValue = 14;
constexpr std::size_t kLongestOrigin = 32;
constexpr std::size_t kLeastRoomForScope = 18;
constexpr std::size_t kMostChangeNotes = 2;
constexpr std::size_t kOpsPerLine = 4;

std::string bounded(std::string_view text) { return printable(shortened(text, kLongestText)); }

// Names differ at their ends, so a long one keeps that.
std::string boundedName(std::string_view name) {
  if (name.size() <= kLongestText) return printable(name);
  std::size_t start = name.size() - kLongestText;
  while (start < name.size() && continuesCharacter(name[start])) ++start;
  return "…" + printable(name.substr(start));
}

// Without its quantisation, which would make each box twice as wide.
std::string briefShapeOf(const Type& type) {
  return type.quantisation == nullptr ? type.shape.str()
                                      : std::string(type.storedElement()).append(type.dimensions.view());
}

bool hasChange(const ViewedModules& viewed, NodeRef ref, ChangeKind kind) {
  return viewed.diff && viewed.diff->findChange(ref.side, ref.node, kind) != nullptr;
}

// A result that declares only its element type would read as a scalar. In the model, its input's shape would make each
// change of that shape count twice.
std::span<const Type* const> withInputShape(const Module& module, NodeId id) {
  const std::span<const Type* const> own = module.types(id);
  const std::span<const Edge> inputs = module.dataInputs(id);
  if (module.node(id).opClass != OpClass::kResult || own.size() != 1 || inputs.size() != 1) return own;
  const std::span<const Type* const> given = module.types(inputs[0].producer);
  const auto port = static_cast<std::size_t>(inputs[0].port);
  const bool saysMore = port < given.size() && own[0]->dimensions.empty() && given[port]->element == own[0]->element;
  return saysMore ? given.subspan(port, 1) : own;
}

// The layout and the quantisation are shown only where they are what changed.
std::string typeLine(const ViewedModules& viewed, NodeRef ref) {
  const std::span<const Type* const> types = viewed.module(ref.side).types(ref.node);
  if (types.size() == 1 && hasChange(viewed, ref, ChangeKind::kType)) {
    const Side other = otherSide(ref.side);
    const std::span<const Type* const> others = viewed.module(other).types(viewed.pairOf(ref)[other]);
    if (others.size() == 1 && briefShapeOf(*others[0]) == briefShapeOf(*types[0]))
      return bounded(types[0]->text.view());
  }
  return describeTypes(withInputShape(viewed.module(ref.side), ref.node));
}

std::string moveNote(const View& view, NodeRef ref) {
  const Side other = otherSide(ref.side);
  const GraphId graph = view.viewed.node({other, view.viewed.pairOf(ref)[other]}).graph;
  const auto drawsIt = [&](const Level& level) { return level.graphs[other] == graph; };
  const bool mayName = !view.isExcerpt || std::ranges::any_of(view.levels, drawsIt);
  return (ref.side == kBefore ? "into " : "from ") +
         (mayName ? bounded(view.viewed.module(other).graph(graph).shownName().view()) : "another graph");
}

void addChangeNotes(const ViewedModules& viewed, NodeRef ref, std::vector<std::string>& notes) {
  // Another op brings other attributes, which then say nothing new.
  if (!viewed.diff || hasChange(viewed, ref, ChangeKind::kOp)) return;
  std::size_t count = 0;
  for (const Change& change : viewed.diff->changes(ref.side, ref.node)) {
    if (change.kind != ChangeKind::kAttr && change.kind != ChangeKind::kDevice) continue;
    const std::string& value = change.values[ref.side];
    if (viewed.node(ref).detail == value && !value.empty()) continue;
    if (++count > kMostChangeNotes) continue;
    if (const TensorChange* tensor = change.tensor) {
      if (ref.side == kAfter) notes.push_back(elementsText(*tensor));
      continue;
    }
    const std::string key = change.label();
    notes.push_back(
        bounded(value.empty() ? "no " + key : absl::StrFormat("%s = %s", key, shortened(value, kLongestText))));
  }
  if (count > kMostChangeNotes) notes.push_back("and " + counted(count - kMostChangeNotes, "more attribute"));
}

// A level of a scope that is too long first loses the transformations around its author's name.
std::string scopeWithin(std::string_view level, std::size_t room) {
  if (characterCount(level) <= room) return std::string(level);
  const std::string_view authored = authoredPartOf(level);
  const std::string_view pass =
      !authored.empty() && level.find("transpose(") != std::string_view::npos ? ", backward" : "";
  return NameCutter().cut(boundedName(authored.empty() ? level : authored), room - pass.size()).append(pass);
}

// "attention · model.py:11", for an op whose name is only a number or is made up by a compiler.
std::string originLine(const Module& module, NodeId id) {
  const Node& node = module.node(id);
  if (isPlumbing(node) || (!node.isNameless && module.family().names == NameTrust::kStable)) return {};
  const FrameId frame = ownFrame(module, id);
  const std::string location(frame == kNoFrame ? "" : withoutFolders(module.frames()[frame].location.view()));
  // The outermost scope is that of the whole program.
  const bool hasScope = module.scope(id).depth > 1 || !module.callers(node.graph).empty();
  const std::size_t room = kLongestOrigin - std::min(characterCount(location), kLongestOrigin - kLeastRoomForScope);
  const std::string scope = hasScope ? scopeWithin(module.scope(id).name, room) : "";
  return bounded(scope + (scope.empty() || location.empty() ? "" : " · ") + location);
}

// "S(1)", "S(5) host", "pinned_host". A tuple has those of its own members.
std::string memoryText(const Module& module, NodeId id) {
  constexpr std::int64_t kHostSpace = 5;
  constexpr std::size_t kLongestKind = 20;
  std::set<std::int64_t> spaces;
  for (const Type* type : module.types(id)) {
    if (type->text == type->shape) continue;
    for (const Type* part : type->isTuple ? std::span(type->members) : std::span(&type, 1))
      spaces.insert(spaceOf(*part));
  }
  spaces.erase(0);
  if (spaces.empty()) return printable(shortened(placementOf(module, id).memory, kLongestKind));
  const auto name = [](std::string* text, std::int64_t space) {
    absl::StrAppendFormat(text, "S(%d)%s", space, space == kHostSpace ? " host" : "");
  };
  return shortened(absl::StrJoin(spaces, ", ", name), kLongestKind);
}

Label nodeLabel(const View& view, const ViewBox& box, NodeRef ref) {
  const ViewedModules& viewed = view.viewed;
  const Module& module = viewed.module(ref.side);
  const Node& node = module.node(ref.node);
  Label label{bounded(node.op.empty() ? "(no op)" : node.op.view()),
              boundedName(view.names->shorten(box, ownNameOf(module, ref.node))), typeLine(viewed, ref)};
  if (node.isNamedAfterOp) label.name.clear();
  label.memory = memoryText(module, ref.node);
  label.origin = originLine(module, ref.node);
  if (!node.detail.empty()) label.notes.push_back(bounded(node.detail.view()));
  if (const std::span<const Edge> inputs = module.dataInputs(ref.node);
      inputs.size() > 1 && isWrapper(module, ref.node) && codingOf(module, ref.node, 0).quantisation) {
    const Node& scale = module.node(inputs[1].producer);
    if (scale.opClass == OpClass::kConstant && !scale.detail.empty())
      label.notes.push_back("scale " + bounded(scale.detail.view()));
  }
  std::size_t nodesInside = 0;
  for (const Callee& callee : module.callees(ref.node)) {
    const Graph& graph = module.graph(callee.graph);
    if (graph.shorthand.empty()) nodesInside += countWrittenNodes(module, callee.graph);
    if (!graph.shorthand.empty() && graph.shorthand != node.detail)
      label.notes.push_back(bounded(graph.shorthand.view()));
  }
  if (hasChange(viewed, ref, ChangeKind::kMoved)) label.notes.push_back(moveNote(view, ref));
  addChangeNotes(viewed, ref, label.notes);
  if (box.standsForChangedVariable && ref.side == kAfter) {
    if (const std::optional<VariableChange> change = variableChangeAt(viewed, ref))
      label.notes.push_back(bounded(change->text));
  }
  if (box.isOpen) return label;
  if (const std::int64_t changes = viewed.changesInside(ref); changes > 0) {
    label.notes.push_back(counted(changes, "change") + " inside");
  } else if (nodesInside > 0) {
    label.notes.push_back(counted(nodesInside, "node") + " inside");
  }
  return label;
}

// " 3×3×64", of the first array on the way from a chip's leaf, which may be only a handle, to its host.
std::string dimensionsOfChip(const Module& module, NodeId tail) {
  std::string_view dimensions = "[]";
  for (NodeId id = tail;; id = module.dataInputs(id).front().producer) {
    if (const Type* type = module.typeOf({id}); type != nullptr && type->isShaped() && type->element != "resource")
      dimensions = type->dimensions.view();
    if (module.dataInputs(id).empty()) break;
  }
  if (dimensions == "[]") return {};
  return " " + bounded(absl::StrReplaceAll(toAbsl(dimensions), {{"[", ""}, {"]", ""}, {",", "×"}}));
}

// What the program's author would call a constant or a parameter.
std::string leafName(const View& view, const ViewBox& chip, NodeRef leaf) {
  const Module& module = view.viewed.module(leaf.side);
  const Node& node = module.node(leaf.node);
  if (const std::string_view weight = weightNameOf(module, leaf.node); !weight.empty()) {
    // The rest of its name is that of the op that reads it, so its layer's name says more.
    const Scope& layer = module.scopes()[module.scopes()[module.scope(leaf.node).parent].parent];
    return std::string(layer.name.empty() ? weight : layer.name);
  }
  if (node.opClass == OpClass::kParameter) {
    if (node.isNameless && !node.detail.empty()) return node.detail.str();
    // A compiler spells "params['w']" as "params__w__.1".
    if (module.family().names != NameTrust::kStable && module.callers(node.graph).empty() &&
        !node.origin.opName.empty())
      return node.origin.opName.str();
  }
  const Scope& hostScope = module.scope(view.boxes[chip.host].nodes[leaf.side]);
  return view.names->shorten(chip, hostScope.relativeName(node.name.view()));
}

// A chip is known by the leaf that its chain starts with: by its value, or else by its name and, for a weight, its
// shape.
Label chipLabel(const View& view, const ViewBox& box, Side side) {
  const Module& module = view.viewed.module(side);
  const NodeRef tail{side, box.nodes[side]};
  const NodeId leaf = leafOfChip(module, tail.node);
  const Node& node = module.node(leaf);
  const bool isConstant = node.opClass == OpClass::kConstant;
  const bool isTraced = !weightNameOf(module, leaf).empty();
  // A wrapped weight is told as it is stored.
  const NodeRef typed = isWrapper(module, tail.node) ? NodeRef{side, leaf} : tail;
  const bool isRetyped = hasChange(view.viewed, typed, ChangeKind::kType);
  Label label{.memory = memoryText(module, leaf)};
  std::string end;
  if (node.captured != kNone && !node.detail.empty()) {
    label.title = boundedName(node.detail.view());
  } else if (!isConstant || isTraced || node.detail.empty() || node.detail.view().size() > kLongestChipValue) {
    label.title = boundedName(leafName(view, box, {side, leaf}));
    if (!isRetyped && (isConstant || isTraced || module.callers(node.graph).empty()))
      end = dimensionsOfChip(module, tail.node);
  } else if (node.isNameless || module.family().names != NameTrust::kStable) {
    label.title = bounded(node.detail.view());
  } else {
    label.title = boundedName(module.scope(leaf).relativeName(node.name.view()));
    end = " = " + bounded(node.detail.view());
  }
  if (isRetyped) end += ": " + typeLine(view.viewed, typed);
  label.title += end;
  label.spared = end.size();
  if (const std::optional<VariableChange> change = variableChangeAt(view.viewed, tail); change && side == kAfter)
    label.notes.push_back(change->shortText);
  return label;
}

std::string countsOf(const View& view, const ViewBox& box, Side side) {
  const Fold& fold = view.folds[box.fold];
  // A part says that beside its title.
  const bool isUnchanged = view.viewed.diff && fold.changes[side] == 0 && fold.part == kNone;
  std::string counts = box.holds[side] > 0 ? counted(box.holds[side], isUnchanged ? "unchanged node" : "node")
                                           : counted(std::ssize(fold.nodes[side]), "value");
  return fold.changes[side] > 0 ? counts + " · " + counted(fold.changes[side], "change") : counts;
}

// A map has room for two lines, and for a third where most of the changes lie.
Label partLabel(const View& view, const ViewBox& box, Side side) {
  const Fold& fold = view.folds[box.fold];
  const Outline& outline = *view.viewed.outline;
  const Part& part = outline.part(fold.part);
  const std::string& gist = side == kBefore ? part.contentsBefore : part.contents;
  const bool tellsShapes = part.kind == PartKind::kInputs && !gist.empty() && fold.changes[side] == 0;
  Label label{.title = bounded(fold.title), .notes = {tellsShapes ? gist : countsOf(view, box, side)}};
  if (!tellsShapes && !gist.empty()) label.notes.back() += " · " + gist;
  if (!fold.rewrites.empty() && 2 * part.changes >= outline.part(kWholeModel).changes)
    label.notes.push_back(withCommas(fold.rewrites.front().count) + " × " + bounded(fold.rewrites.front().title));
  return label;
}

Label foldLabel(const View& view, const ViewBox& box, Side side) {
  const Fold& fold = view.folds[box.fold];
  if (box.isOpen) return {bounded(fold.title)};
  if (fold.part != kNone) return partLabel(view, box, side);
  Label label{bounded(fold.title), countsOf(view, box, side)};
  if (!fold.gist.empty()) label.notes.push_back(fold.gist);
  if (!fold.rewrites.empty() && !view.isIsolation) {
    for (const Fold::Tally& rewrite : fold.rewrites)
      label.notes.push_back(withCommas(rewrite.count) + " × " + bounded(rewrite.title));
    return label;
  }
  // A graph that is only being read gets more of its ops named than the unchanged part of a diff does.
  const std::size_t lines = view.viewed.diff ? 1 : 2;
  for (std::size_t i = 0; i < std::min(fold.ops[side].size(), lines * kOpsPerLine); ++i) {
    const std::string op = withCommas(fold.ops[side][i].count) + " " + bounded(fold.ops[side][i].title);
    if (i % kOpsPerLine == 0) {
      label.notes.push_back(op);
    } else {
      label.notes.back() += ", " + op;
    }
  }
  return label;
}

}  // namespace

std::string describeTypes(std::span<const Type* const> types) {
  if (types.size() == 1 && !types[0]->isTuple) return types[0]->isUnknown() ? "" : bounded(briefShapeOf(*types[0]));
  const bool isTuple = types.size() == 1;
  if (isTuple) types = types[0]->members;
  std::string text;
  if (types.size() > 1 &&
      std::ranges::all_of(types, [&](const Type* type) { return type->shape == types[0]->shape; })) {
    text = absl::StrFormat("%d × %s", types.size(), bounded(types[0]->shape.view()));
    types = {};
  }
  for (std::size_t i = 0; i < types.size(); ++i) {
    if (i > 0) text += ", ";
    if (i > 0 && text.size() + types[i]->shape.view().size() > kLongestTypes - (i + 1 < types.size() ? 8 : 0)) {
      text += absl::StrFormat("%s more", withCommas(types.size() - i));
      break;
    }
    text += bounded(types[i]->shape.view());
  }
  return isTuple ? "(" + text + ")" : text;
}

Label labelOf(const View& view, const ViewBox& box, Side side) {
  const NodeRef ref{side, box.nodes[side]};
  switch (box.kind) {
    case BoxKind::kChip: return chipLabel(view, box, side);
    case BoxKind::kPort: return {std::to_string(view.viewed.node(ref).position)};
    case BoxKind::kFold: return foldLabel(view, box, side);
    case BoxKind::kNode: break;
  }
  return nodeLabel(view, box, ref);
}

std::string shortNameOf(const View& view, const ViewBox& box, Side side) {
  if (box.kind == BoxKind::kFold) return bounded(view.folds[box.fold].title);
  return boundedName(view.viewed.node({side, box.nodes[side]}).name.view());
}

std::string destinationOf(const View& view, const ViewBox& box, Side side) {
  if (box.kind == BoxKind::kFold) return shortNameOf(view, box, side);
  if (box.kind == BoxKind::kChip) return chipLabel(view, box, side).title;
  const Module& module = view.viewed.module(side);
  const Node& node = module.node(box.nodes[side]);
  const std::string name = boundedName(view.names->shorten(box, ownNameOf(module, box.nodes[side])));
  return node.isNameless ? bounded(node.op.view()) + " " + name : name;
}

std::string portLabelOf(const View& view, const ViewEdge& viewEdge, Side side, bool evenZero) {
  // In a longer row of numbers, a missing 0 would look like a fault.
  constexpr std::uint32_t kMostPortsWithoutZero = 4;
  constexpr std::size_t kLongestPortName = 40;
  if (view.boxes[viewEdge.from].kind == BoxKind::kFold) return {};
  if (viewEdge.isBridged) return std::string(kBridgeLabel);
  if (viewEdge.control) return {};
  evenZero |= view.boxes[viewEdge.from].ports > kMostPortsWithoutZero;
  const Edge& edge = view.viewed.module(side).edge(viewEdge.pair[side]);
  if (edge.port == Edge::kUnknownPort) return printable(shortened(edge.portName.view(), kLongestPortName));
  return edge.port != 0 || evenZero ? std::to_string(edge.port) : "";
}

}  // namespace opdiff
