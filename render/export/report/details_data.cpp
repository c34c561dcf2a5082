#include "render/export/report/details_data.h"

#include <array>
#include <ranges>

#include "core/base/utf8.h"
#include "core/view/inspect/value_marks.h"
#include "core/view/inspect/variable_change.h"

namespace opdiff::report {
namespace {

constexpr std::size_t kLongestValue = 2000;
// Of a long stretch that two long values share, this much is kept beside a difference.
constexpr std::size_t kContext = 60;
// Every node of a patch would list all the others, so the nodes of a larger one leave that to its result.
constexpr std::size_t kLargestPatchRepeated = 50;
constexpr const char* kLeftOut = "left out";
// By DetailState.
constexpr std::array kStateWords{"same", "differs", "ignored", "unknown"};

std::size_t characterStart(std::string_view value, std::size_t at) {
  while (at > 0 && at < value.size() && continuesCharacter(value[at])) --at;
  return at;
}

// Keeps about `head` and `tail` bytes, and says how many are left out.
std::string cut(std::string_view value, std::size_t head, std::size_t tail) {
  if (value.size() <= head + tail + kContext) return std::string(value);
  const std::size_t from = characterStart(value, head);
  const std::size_t to = characterStart(value, value.size() - tail);
  return std::string(value.substr(0, from)) + " … " + counted(static_cast<std::int64_t>(to - from), "byte") + " … " +
         std::string(value.substr(to));
}

// Texts that are shared and differing by turns, a shared one first.
Json partsOf(std::span<const ValuePart> parts, std::string_view value) {
  std::vector<Json> texts;
  if (!parts.empty() && parts.front().differs) texts.push_back(text(""));
  std::size_t length = 0;
  for (const ValuePart& part : parts) {
    if (length > kLongestValue && !part.differs) {
      texts.push_back(text(cut(value.substr(part.text.data() - value.data()), 0, 0)));
      break;
    }
    const bool isKept = part.differs || value.size() <= 4 * kContext;
    const std::string kept = isKept ? cut(part.text, kLongestValue, 0) : cut(part.text, kContext, kContext);
    length += kept.size();
    texts.push_back(text(kept));
  }
  return array(texts);
}

}  // namespace

Json tableOf(std::span<const DetailRow> rows, SideMask sides) {
  return array(rows, [&](const DetailRow& row) {
    const Json key = text(row.key);
    const Json state = text(kStateWords[static_cast<int>(row.state)]);
    const auto& [before, after] = row.values;
    if (sides != kBothSides || before == after)
      return array({key, state, text(cut(row.values[latestSide(sides)], kLongestValue, 0))});
    const Sided<std::vector<ValuePart>> parts = markDifferences({before, after});
    return array({key, state, array({partsOf(parts[kBefore], before), partsOf(parts[kAfter], after)})});
  });
}

DetailsWriter::DetailsWriter(const Holdings& holdings, const Atlas& atlas)
    : holdings_(holdings), viewed_(holdings.viewed()), atlas_(atlas) {}

Json DetailsWriter::block(std::int64_t index) const {
  return array(holdings_.nodes().subspan(index * kNodesPerBlock) | std::views::take(kNodesPerBlock),
               [&](NodeRef node) { return detailsOf(node); });
}

Json DetailsWriter::farEndOf(Side side, const Edge& edge, NodeId node) const {
  const bool isChanged = viewed_.diff && viewed_.diff->isEdgeChanged(side, viewed_.module(side).idOf(edge));
  const std::string port = edge.portName.empty() && edge.port > 0 ? std::to_string(edge.port) : edge.portName.str();
  return object({{"node", holdings_.numberOf({side, node})},
                 {"port", unlessEmpty(text(port))},
                 {"isControl", edge.isControl() ? boolean(true) : Json()},
                 {"isChanged", isChanged ? boolean(true) : Json()}});
}

// A change of wiring names the nodes at the far ends, and metadata names those that a node was made of or placed with.
void DetailsWriter::dropRowsOnOtherNodes(NodeRef ref, NodeRows& rows) const {
  rows.ignored.clear();
  if (!viewed_.diff) return;
  const NodePair pair = viewed_.pairOf(ref);
  const bool holdsProducers = std::ranges::all_of(kSides, [&](Side side) {
    return pair[side] == kNone || std::ranges::all_of(viewed_.module(side).inputs(pair[side]), [&](const Edge& edge) {
             return holdings_.holds({side, edge.producer});
           });
  });
  for (const Change& change : viewed_.diff->changes(ref.side, ref.node)) {
    if (change.kind <= ChangeKind::kDevice || change.kind == ChangeKind::kNames ||
        (change.isRewiring() && holdsProducers))
      continue;
    for (DetailRow& row : rows.shown) {
      if (row.state == DetailState::kDiffers && row.values == change.values) row.values = {kLeftOut, kLeftOut};
    }
  }
}

Json DetailsWriter::propertiesOf(NodeRef ref) const {
  const NodePair pair = holdings_.pairOf(ref);
  if (latestOf(pair) != ref) return {};
  NodeRows rows = rowsOfNode(viewed_, ref);
  if (holdings_.isExcerpt()) dropRowsOnOtherNodes(ref, rows);
  return object({{"shown", tableOf(rows.shown, sidesOf(pair))},
                 {"defaults", unlessEmpty(tableOf(rows.defaults, sidesOf(pair)))},
                 {"ignored", unlessEmpty(tableOf(rows.ignored, sidesOf(pair)))},
                 {"reason", viewed_.diff ? unlessEmpty(text(reasonOfMatch(*viewed_.diff, ref))) : Json()}});
}

Json DetailsWriter::detailsOf(NodeRef ref) const {
  const Module& module = viewed_.module(ref.side);
  const Diff* diff = viewed_.diff.get();
  const auto input = [&](const Edge& edge) { return farEndOf(ref.side, edge, edge.producer); };
  const auto user = [&](EdgeId id) { return farEndOf(ref.side, module.edge(id), module.edge(id).consumer); };
  const auto callee = [&](const Callee& any) {
    const std::uint32_t graph = atlas_.indexOf(ref.side, any.graph);
    return graph == kNone ? Json() : array({text(any.role.view()), number(graph)});
  };
  const NodeId counterpart = diff != nullptr ? diff->counterpart(ref.side, ref.node) : kNone;
  const std::int64_t inside = viewed_.changesInside(ref);
  const std::optional<VariableChange> change = variableChangeAt(viewed_, ref);
  Json patch;
  Json makings;
  if (const PatchRef at = holdings_.patchOf(ref); at.rewrite != kNone) {
    patch = array({number(at.rewrite), number(at.patch)});
    const std::vector<NodePair>& nodes = *holdings_.rewrites()[at.rewrite].patches[at.patch];
    if (nodes.size() <= kLargestPatchRepeated || nodes.front() == viewed_.pairOf(ref))
      makings =
          unlessEmpty(array(makingsOf(viewed_, ref, nodes), [&](NodeRef any) { return holdings_.numberIfHeld(any); }));
  }
  const Origin& origin = module.node(ref.node).origin;
  const std::string_view scope = module.scope(ref.node).path.view();
  const bool isScopeInName = module.node(ref.node).name.view().starts_with(scope);
  return object({{"properties", propertiesOf(ref)},
                 {"inputs", unlessEmpty(array(module.inputs(ref.node), input))},
                 {"users", unlessEmpty(array(module.outputs(ref.node), user))},
                 {"callees", unlessEmpty(array(module.callees(ref.node), callee))},
                 {"counterpart", holdings_.numberIfHeld({otherSide(ref.side), counterpart})},
                 {"changedVariable", change ? holdings_.numberIfHeld(change->variable) : Json()},
                 {"changesInside", inside > 0 ? number(inside) : Json()},
                 {"patch", patch},
                 {"makings", makings},
                 {"scope", isScopeInName ? Json() : text(scope)},
                 {"location", unlessEmpty(text(origin.location.view()))},
                 {"line", origin.line > 0 ? number(origin.line) : Json()}});
}

}  // namespace opdiff::report
