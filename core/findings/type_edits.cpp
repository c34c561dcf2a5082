#include <algorithm>
#include <map>
#include <set>

#include "core/base/commonest.h"
#include "core/diff/causes.h"
#include "core/findings/arguments.h"
#include "core/findings/edit_finders.h"
#include "core/graph/element_type.h"
#include "core/graph/interface.h"

namespace opdiff {
namespace {

class TypeEditFinder {
 public:
  TypeEditFinder(const Diff& diff, const EditLines& lines, Sites& sites, const SiteTable& table, Edits& edits)
      : diff_(diff), after_(diff.module(kAfter)), lines_(lines), sites_(sites), table_(table), edits_(edits) {}

  void run() && {
    for (NodeId node = 0; node < after_.nodes().size(); ++node) {
      if (const Change* change = diff_.findChange(kAfter, node, ChangeKind::kType)) addRetyped(node, *change);
    }
    EditId arguments = kNone;
    if (std::string title = argumentChangeText({&diff_.module(kBefore), &after_}); !title.empty())
      arguments = edits_.add({Edit::Kind::kArguments, std::move(title)});
    for (const auto& [start, flow] : flows_) {
      const EditId edit = start == kNone ? arguments : editOf(earliestOf(start, flow), flow);
      if (edit == kNone) continue;
      if (start == kNone) edits_[edit].widening = wideningOf(flow);
      for (const SiteId site : flow.sites) edits_.followers.try_emplace(site, edit);
    }
  }

 private:
  // What follows from the changes of type that start at one site.
  struct Flow {
    std::vector<SiteId> sites;
    bool resizesProduct = false;

    // The bytes that changed from one element type to another, and from one shape to another.
    std::map<std::pair<std::string_view, std::string_view>, std::int64_t> elements;
    std::map<std::pair<std::string_view, std::string_view>, std::int64_t> shapes;
  };

  // Two nodes may be paired only because both were left over, so the site itself must have changed.
  void addRetyped(NodeId node, const Change& change) {
    const NodePair pair{diff_.partner(kAfter, node), node};
    const auto [old, now] = change.types;
    if (old == nullptr || now == nullptr || old->shape == now->shape || now->isTuple || !isAuthored(after_, node))
      return;
    const SiteId site = sites_.of(kAfter, after_, node);
    if (site >= table_.ops.size() || site != sites_.of(kBefore, diff_.module(kBefore), pair[kBefore])) return;
    const std::string_view primitive = sites_.nameOf(after_, node);
    const auto& [before, after] = table_.ops[site];
    const bool hasChanged =
        !before.shapes.contains({primitive, now->shape}) || !after.shapes.contains({primitive, old->shape});
    if (!sites_.contextOf(after_, node).isForward() || !hasChanged || !before.forward.contains(primitive)) return;

    const NodePair cause = causes_.follows(pair) ? causes_.causeOf(pair) : pair;
    const auto [start, isNew] = starts_.try_emplace(cause, kNone);
    if (isNew && !isArgument(diff_.module(latestSide(cause)), cause[latestSide(cause)]))
      start->second = editedSiteOf(diff_, lines_, sites_, cause);
    Flow& flow = flows_[start->second];
    flow.sites.push_back(site);
    flow.resizesProduct = flow.resizesProduct || (isProduct(after_, node) && old->bytes != now->bytes);
    if (old->element != now->element) {
      flow.elements[{old->element.view(), now->element.view()}] +=
          std::max<std::int64_t>(now->bytes.value_or(1), 1) >> 8 | 1;
    } else {
      flow.shapes[{old->dimensions.view(), now->dimensions.view()}] += cause == pair ? 1 << 20 : 1;
    }
  }

  static double wideningOf(const Flow& flow) {
    if (flow.elements.empty()) return 1;
    const auto [from, to] = commonestFirst(flow.elements).front().first;
    const ElementType* old = findElementType(from);
    const ElementType* now = findElementType(to);
    return old == nullptr || now == nullptr ? 1 : static_cast<double>(now->bits) / old->bits;
  }

  // A type cannot start in a loop and reach a line before that loop. The matcher may take its cast for another.
  SiteId earliestOf(SiteId start, const Flow& flow) const {
    if (start >= table_.ops.size()) return start;
    const std::int64_t runs = table_.ops[start][kAfter].runs;
    for (const SiteId site : flow.sites) {
      if (table_.ops[site][kAfter].runs < runs && sites_.isEarlier(site, start)) start = site;
    }
    return start;
  }

  // In an optimised module the op that starts a new shape may be gone, and the first one left may lie in a helper. This
  // is the outermost call around it that the shape fills for the most part.
  SiteId callAround(const Flow& flow) const {
    const std::set<SiteId> reshaped(flow.sites.begin(), flow.sites.end());
    SiteId start = *reshaped.begin();
    for (const SiteId site : reshaped) start = sites_.isEarlier(site, start) ? site : start;
    std::map<SiteId, std::int64_t> sizes;
    for (const SiteId site : reshaped) {
      for (SiteId outer = site; outer != kRootSite; outer = sites_[outer].parent)
        sizes[outer] += sizeOf(table_.ops[site][kAfter].forward);
    }
    const auto isFilled = [&](SiteId site) {
      return site != kRootSite && 2 * sizes[site] > sizeOf(table_.ops[site][kAfter].inside);
    };
    while (isFilled(sites_[start].parent) &&
           table_.ops[sites_[start].parent][kAfter].inside != table_.ops[kRootSite][kAfter].inside)
      start = sites_[start].parent;
    return start;
  }

  EditId editOf(SiteId start, const Flow& flow) {
    if (flow.elements.empty()) {
      // Whoever moves code into a loop or rewrites a call also hands it other shapes.
      for (SiteId site = start; site != kRootSite; site = sites_[site].parent) {
        for (const EditId edit : edits_.at(site)) {
          if (site == start || edits_[edit].kind != Edit::Kind::kRemat) return edit;
        }
      }
      if (const EditId loop = edits_.firstOf(Edit::Kind::kLoop); sites_.isFlat() && loop != kNone) return loop;
      // A compiler reshapes as it sees fit, and a partitioner resizes.
      if (table_.isOptimised && (!flow.resizesProduct || hasCollectives_)) return kNone;
      const auto [from, to] = commonestFirst(flow.shapes).front().first;
      return edits_.add({Edit::Kind::kTypes,
                         "shape " + std::string(from) + " → " + std::string(to),
                         {table_.isOptimised ? callAround(flow) : start}});
    }
    const auto [from, to] = commonestFirst(flow.elements).front().first;
    const double widening = wideningOf(flow);
    const std::string title = std::string(from) +
                              (widening > 1   ? " promoted to "
                               : widening < 1 ? " narrowed to "
                                              : " → ") +
                              std::string(to);
    const EditId known = edits_.at(start).empty() ? kNone : edits_.at(start).front();
    if (known != kNone && edits_[known].kind == Edit::Kind::kTypes) return known;
    if (known == kNone || edits_[known].kind != Edit::Kind::kOps)
      return edits_.add({Edit::Kind::kTypes, title, {start}, widening});
    Edit& edit = edits_[known];
    edit = {Edit::Kind::kTypes, title + " (" + edit.title + ")", edit.sites, widening};
    return known;
  }

  const Diff& diff_;
  const Module& after_;
  const EditLines& lines_;
  Sites& sites_;
  const SiteTable& table_;
  Edits& edits_;
  bool hasCollectives_ = std::ranges::count(after_.nodes(), OpClass::kCollective, &Node::opClass) > 0;
  Causes causes_{diff_};
  // By cause. kNone stands for the program's arguments.
  absl::flat_hash_map<NodePair, SiteId> starts_;
  std::map<SiteId, Flow> flows_;
};

}  // namespace

void addTypeEdits(const Diff& diff, const EditLines& lines, Sites& sites, const SiteTable& table, Edits& edits) {
  TypeEditFinder(diff, lines, sites, table, edits).run();
}

}  // namespace opdiff
