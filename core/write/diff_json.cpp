#include "core/write/diff_json.h"

#include <absl/strings/str_cat.h>
#include <absl/strings/str_format.h>

#include <algorithm>
#include <cmath>

#include "core/base/status.h"
#include "core/diff/externals.h"
#include "core/diff/tensor_changes.h"
#include "core/diff/totals.h"
#include "core/write/json_text.h"

namespace opdiff {
namespace {

constexpr std::size_t kPieceSize = 1 << 16;

class JsonWriter {
 public:
  JsonWriter(const Diff& diff, const DiffJsonOptions& options,
             const std::function<absl::Status(std::string_view)>& write)
      : diff_(diff), options_(options), write_(write) {}

  absl::Status run() {
    const Summary& summary = diff_.summary();
    absl::StrAppend(&out_, R"({"schema": 1, "verdict": )", jsonString(nameOf(diff_.verdict())), ",\n",
                    R"( "summary": {"same": )", summary.same, R"(, "changed": )", summary.changed, R"(, "removed": )",
                    summary.removed, R"(, "added": )", summary.added, "},\n");
    addIgnored();
    addWithheld();
    addExternals();
    addTotals();
    addGraphChanges();
    addRewrites();
    addTensors();
    out_ += R"( "nodes": [)";
    for (const Side side : kSides) OPDIFF_RETURN_IF_ERROR(addNodes(side));
    return write_(out_ + "]}\n");
  }

 private:
  // Goes before each member of a list or an object.
  void separate(std::string_view gap = " ") {
    const bool isFirst = !out_.empty() && (out_.back() == '[' || out_.back() == '{');
    if (!isFirst) out_ += ',';
    if (!isFirst || gap != " ") out_ += gap;
  }
  void startLine() { separate("\n  "); }

  void addIgnored() {
    out_ += R"( "ignored": {)";
    for (std::size_t i = 0; i < kAspectCount; ++i) {
      const auto aspect = static_cast<Aspect>(i);
      if (!AspectSet::noise().contains(aspect) && diff_.ignored(aspect) == 0) continue;
      separate();
      absl::StrAppend(&out_, jsonString(nameOf(aspect)), ": ", diff_.ignored(aspect));
    }
    absl::StrAppend(&out_, R"(}, "uncompared": )", diff_.uncompared(), ",\n");
  }

  void addWithheld() {
    out_ += R"( "withheld": [)";
    for (const Withheld& each : diff_.withheld()) {
      startLine();
      absl::StrAppendFormat(&out_, R"({"what": %s, "count": %d, "advice": %s, "before": %s, "after": %s})",
                            jsonString(each.gap.what), each.count, jsonString(each.gap.advice),
                            each.isIn[kBefore] ? "true" : "false", each.isIn[kAfter] ? "true" : "false");
    }
    out_ += "],\n";
  }

  void addExternals() {
    out_ += R"( "external": [)";
    for (const auto& [kind, name] : externalsOf(diff_)) {
      startLine();
      absl::StrAppend(&out_, R"({"kind": )", jsonString(nameOf(kind)), R"(, "name": )", jsonString(name), "}");
    }
    out_ += "],\n";
  }

  void addTensors() {
    out_ += R"( "tensors": [)";
    for (const TensorChange* change : rankedTensorChanges(diff_)) {
      // The difference between two doubles can overflow, and JSON has no infinity.
      const double largest = change->largestDifference.value_or(INFINITY);
      startLine();
      absl::StrAppendFormat(&out_,
                            R"({"kind": %s, "name": %s, "type": %s, "elements": %d, "changed": %d, )"
                            R"("largest_difference": %s, "new_nans": %d, "new_infinities": %d, "text": %s})",
                            jsonString(change->kind), jsonString(change->name), jsonString(change->type),
                            std::ranges::max(change->counts), change->changed,
                            std::isinf(largest) ? "null" : absl::StrFormat("%.17g", largest), change->newNans,
                            change->newInfinities, jsonString(tensorChangeText(*change)));
    }
    out_ += "],\n";
  }

  void addTotal(const Total& total) {
    separate();
    absl::StrAppend(&out_, jsonString(total.name), R"(: {"before": )", total.values[kBefore], R"(, "after": )",
                    total.values[kAfter], "}");
  }

  void addTotals() {
    const Totals totals = totalsOf(diff_.module(kBefore), diff_.module(kAfter));
    out_ += R"( "totals": {)";
    for (const Total& total :
         {totals.nodes, totals.fusions, totals.copies, totals.collectives, totals.bytes, totals.unsized}) {
      addTotal(total);
    }
    out_ += ",\n  \"ops\": {";
    for (const Total& op : totals.ops) addTotal(op);
    out_ += "}},\n";
  }

  // Leaves the object open.
  void beginChange(const Change& change) {
    absl::StrAppend(&out_, R"({"kind": )", jsonString(nameOf(change.kind)), R"(, "key": )", jsonString(change.key),
                    R"(, "before": )", jsonString(change.values[kBefore]), R"(, "after": )",
                    jsonString(change.values[kAfter]));
  }

  void addGraphChanges() {
    out_ += R"( "changes": [)";
    for (const GraphChange& entry : diff_.graphChanges()) {
      startLine();
      beginChange(entry.change);
      const auto name = [&](Side side) { return jsonString(diff_.module(side).graph(entry.graphs[side]).name.view()); };
      absl::StrAppend(&out_, R"(, "graphs": {"before": )", name(kBefore), R"(, "after": )", name(kAfter), "}}");
    }
    out_ += "],\n";
  }

  void addRewrites() {
    out_ += R"( "rewrites": [)";
    for (const Rewrite* rewrite : rankedRewrites(diff_, options_.ranking)) {
      startLine();
      absl::StrAppend(&out_, R"({"title": )", jsonString(rewrite->title), R"(, "count": )", rewrite->patches.size(),
                      R"(, "nodes": )", nodeCount(*rewrite));
      addTotal({"bytes", rewrite->bytes});
      out_ += '}';
    }
    out_ += "],\n";
  }

  // Pairs are listed with the side before.
  absl::Status addNodes(Side side) {
    for (NodeId node = 0; node < diff_.module(side).nodes().size(); ++node) {
      const NodeStatus status = diff_.status(side, node);
      if (side == kAfter ? status != NodeStatus::kAdded : status == NodeStatus::kSame && !options_.all) continue;
      if (!diff_.isListed(side, node)) continue;
      addNode(side, node, status);
      if (out_.size() < kPieceSize) continue;
      OPDIFF_RETURN_IF_ERROR(write_(out_));
      out_.clear();
    }
    return absl::OkStatus();
  }

  void addNode(Side side, NodeId node, NodeStatus status) {
    const Side other = otherSide(side);
    const NodeId partner = diff_.partner(side, node);
    startLine();
    out_.append(R"({"status": ")").append(nameOf(status)).append("\"");
    if (partner != kNone) out_.append(R"(, "matched_by": ")").append(diff_.matchedBy(side, node)).append("\"");
    if (diff_.module(side).node(node).synthetic && (partner == kNone || diff_.module(other).node(partner).synthetic)) {
      out_ += R"(, "synthetic": true)";
    }
    addPlace("before", kBefore, side == kBefore ? node : partner);
    addPlace("after", kAfter, side == kAfter ? node : partner);
    if (const NodeId counterpart = diff_.counterpart(side, node); counterpart != kNone) {
      addPlace(side == kBefore ? "merged_into" : "copy_of", other, counterpart);
    }
    out_ += R"(, "changes": [)";
    for (const Change& change : diff_.changes(side, node)) {
      separate();
      beginChange(change);
      out_ += '}';
    }
    out_ += "]}";
  }

  void addPlace(const char* key, Side side, NodeId id) {
    absl::StrAppend(&out_, ", \"", key, "\": ");
    if (id == kNone) {
      out_ += "null";
      return;
    }
    const Node& node = diff_.module(side).node(id);
    absl::StrAppend(&out_, R"({"graph": )", jsonString(diff_.module(side).graph(node.graph).name.view()),
                    R"(, "name": )", jsonString(node.name.view()), R"(, "op": )", jsonString(node.op.view()), "}");
  }

  const Diff& diff_;
  const DiffJsonOptions& options_;
  const std::function<absl::Status(std::string_view)>& write_;
  std::string out_;
};

}  // namespace

absl::Status writeDiffJson(const Diff& diff, const DiffJsonOptions& options,
                           const std::function<absl::Status(std::string_view)>& write) {
  return JsonWriter(diff, options, write).run();
}

}  // namespace opdiff
