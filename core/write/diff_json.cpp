#include "core/write/diff_json.h"

#include <algorithm>
#include <cmath>

#include "core/base/status.h"
#include "core/diff/causes.h"
#include "core/diff/externals.h"
#include "core/diff/groups.h"
#include "core/diff/tensor_changes.h"
#include "core/diff/totals.h"
#include "core/write/cost_report.h"
#include "core/write/json_writer.h"
#include "core/write/provenance_json.h"
#include "core/write/quantisation_report.h"

namespace opdiff {
namespace {

constexpr std::size_t kPieceSize = 1 << 16;

void writeSided(std::string_view key, const auto& values, JsonWriter& json) {
  json.key(key).object({{"before", values[kBefore]}, {"after", values[kAfter]}});
}

// Leaves the object open.
JsonWriter& beginChange(const Change& change, JsonWriter& json) {
  const auto& [before, after] = change.values;
  return json.beginObject({{"kind", nameOf(change.kind)}, {"key", change.key}, {"before", before}, {"after", after}});
}

void writeUncompared(const Diff& diff, JsonWriter& json) {
  json.line(1).key("ignored").beginObject();
  for (std::size_t i = 0; i < kAspectCount; ++i) {
    const auto aspect = static_cast<Aspect>(i);
    if (AspectSet::noise().contains(aspect) || diff.ignored(aspect) > 0)
      json.key(nameOf(aspect)).value(diff.ignored(aspect));
  }
  json.end().key("uncompared").value(diff.uncompared());
  json.line(1).key("withheld").array(diff.withheld(), [&](const Withheld& each) {
    json.line(2).beginObject({{"what", each.gap.what}, {"count", each.count}, {"advice", each.gap.advice}});
    json.members({{"before", each.isIn[kBefore]}, {"after", each.isIn[kAfter]}}).end();
  });
  json.line(1).key("external").array(externalsOf(diff), [&](const ExternalName& each) {
    json.line(2).object({{"kind", nameOf(each.kind)}, {"name", each.name}});
  });
}

void writeTotals(const Totals& totals, JsonWriter& json) {
  json.line(1).key("totals").beginObject();
  for (const Total& total :
       {totals.nodes, totals.fusions, totals.copies, totals.collectives, totals.bytes, totals.unsized}) {
    writeSided(total.name, total.values, json);
  }
  json.line(2).key("ops").beginObject();
  for (const Total& op : totals.ops) writeSided(op.name, op.values, json);
  json.end().end();
}

void writeFindings(const Diff& diff, const DiffJsonOptions& options, JsonWriter& json) {
  json.line(1).key("changes").array(diff.graphChanges(), [&](const GraphChange& entry) {
    const auto name = [&](Side side) { return diff.module(side).graph(entry.graphs[side]).name.view(); };
    writeSided("graphs", std::array{name(kBefore), name(kAfter)}, beginChange(entry.change, json.line(2)));
    json.end();
  });
  const EditLines lines(diff);
  json.line(1)
      .key("rewrites")
      .array(orderRewrites(diff, options.order, options.costs), [&](const RankedRewrite& ranked) {
        const Rewrite* each = ranked.rewrite;
        json.line(2).beginObject(
            {{"title", each->title}, {"count", each->patches.size()}, {"nodes", nodeCount(*each)}});
        writeSided("bytes", resultBytesOf(diff, *each), json);
        writeProvenance(lines.of(each->patches.front()), json).end();
      });
  json.line(1).key("starts").array(startsOf(diff, lines), [&](const Start& start) {
    json.line(2).beginObject({{"title", start.rewrite->title}, {"followers", start.followers}});
    json.key("nodes").array(start.nodes, [&](NodePair pair) {
      const Side side = latestSide(pair);
      json.value(diff.module(side).node(pair[side]).name.view());
    });
    writeProvenance(start.provenance, json).end();
  });
  json.line(1).key("groups").array(changeGroupsOf(diff), [&](const ChangeGroup& group) {
    json.line(2).object({{"title", group.title}, {"count", group.count}, {"detail", group.detail}});
  });
  json.line(1).key("tensors").array(rankedTensorChanges(diff), [&](const TensorChange* change) {
    json.line(2).object({{"kind", change->kind},
                         {"name", change->name},
                         {"type", change->type},
                         {"elements", std::ranges::max(change->counts)},
                         {"changed", change->changed},
                         {"largest_difference", JsonScalar(change->largestDifference.value_or(INFINITY), 17)},
                         {"new_nans", change->newNans},
                         {"new_infinities", change->newInfinities},
                         {"text", tensorChangeText(*change)}});
  });
}

JsonWriter& writePlace(const Module& module, NodeId id, JsonWriter& json) {
  if (id == kNone) return json.value({});
  const Node& node = module.node(id);
  const std::string_view graph = module.graph(node.graph).name.view();
  json.beginObject({{"graph", graph}, {"name", node.name.view()}, {"op", node.op.view()}});
  return writeProvenance(provenanceOf(module, id), json).end();
}

void writeNode(const Diff& diff, Side side, NodeId node, JsonWriter& json) {
  const Module& other = diff.module(otherSide(side));
  const NodeId partner = diff.partner(side, node);
  json.line(2).beginObject({{"status", nameOf(diff.status(side, node))}});
  if (const auto evidence = diff.matchedBy(side, node)) json.key("matched_by").value(nameOf(*evidence));
  if (diff.module(side).node(node).synthetic && (partner == kNone || other.node(partner).synthetic))
    json.key("synthetic").value(true);
  writePlace(diff.module(kBefore), side == kBefore ? node : partner, json.key("before"));
  writePlace(diff.module(kAfter), side == kAfter ? node : partner, json.key("after"));
  if (const NodeId counterpart = diff.counterpart(side, node); counterpart != kNone)
    writePlace(other, counterpart, json.key(side == kBefore ? "merged_into" : "copy_of"));
  json.key("changes").array(diff.changes(side, node), [&](const Change& change) { beginChange(change, json).end(); });
  json.end();
}

}  // namespace

absl::Status writeDiffJson(const Diff& diff, const DiffJsonOptions& options,
                           const std::function<absl::Status(std::string_view)>& write) {
  JsonWriter json;
  const auto [same, changed, removed, added] = diff.summary();
  json.beginObject({{"schema", 1}, {"verdict", nameOf(diff.verdict())}, {"computes", nameOf(diff.computes())}});
  json.line(1).key("differs_in").array(diff.forms(), [&](Form form) { json.value(nameOf(form)); });
  json.line(1).key("summary").object({{"same", same}, {"changed", changed}, {"removed", removed}, {"added", added}});
  writeUncompared(diff, json);
  writeTotals(totalsOf(diff.module(kBefore), diff.module(kAfter)), json);
  json.line(1).key("cost");
  if (options.costs == nullptr) {
    json.value({});
  } else {
    writeComparison(*options.costs, json.beginObject());
    json.end();
  }
  if (const QuantisationStory* story = quantisationOf(diff))
    writeQuantisation(*story, json.line(1).key("quantisation"));
  writeFindings(diff, options, json);
  json.line(1).key("nodes").beginArray();
  for (const Side side : kSides) {
    for (NodeId node = 0; node < diff.module(side).nodes().size(); ++node) {
      const NodeStatus status = diff.status(side, node);
      // Pairs are listed with the side before.
      if (side == kAfter ? status != NodeStatus::kAdded : status == NodeStatus::kSame && !options.all) continue;
      if (diff.isListed(side, node)) writeNode(diff, side, node, json);
      if (json.size() >= kPieceSize) OPDIFF_RETURN_IF_ERROR(write(json.take()));
    }
  }
  return write(json.end().end().take());
}

}  // namespace opdiff
