#include "core/findings/edits.h"

#include "core/findings/edit_finders.h"
#include "core/graph/interface.h"

namespace opdiff {

EditId Edits::add(Edit edit) {
  auto id = static_cast<EditId>(list_.size());
  if (edit.kind == Edit::Kind::kMove && firstOf(edit.kind) != kNone) {
    // What one loses another gains, so they only add up together.
    id = firstOf(edit.kind);
    list_[id].title = "code moved";
  } else if (edit.sites.size() == 1) {
    // Scopes of one name may hold quite different code.
    const Site& site = (*sites_)[edit.sites.front()];
    id = byLine_.try_emplace({site.line, edit.kind, site.number == 0 ? edit.title : ""}, id).first->second;
  }
  for (const SiteId site : edit.sites) bySite_[site].push_back(id);
  firsts_.try_emplace(edit.kind, id);
  if (id == list_.size()) {
    list_.push_back(std::move(edit));
  } else {
    list_[id].sites.insert(list_[id].sites.end(), edit.sites.begin(), edit.sites.end());
  }
  return id;
}

std::span<const EditId> Edits::at(SiteId site) const {
  const auto found = bySite_.find(site);
  return found == bySite_.end() ? std::span<const EditId>() : found->second;
}

EditId Edits::firstOf(Edit::Kind kind) const {
  const auto found = firsts_.find(kind);
  return found == firsts_.end() ? kNone : found->second;
}

SiteId editedSiteOf(const Diff& diff, const EditLines& lines, Sites& sites, NodePair pair) {
  const Side side = latestSide(pair);
  const Module& module = diff.module(side);
  const SiteId own = sites.of(side, module, pair[side]);
  const Provenance provenance = lines.of({&pair, 1});
  // A constant's line may be that of the op that reads it.
  const bool isRead = module.node(pair[side]).opClass == OpClass::kConstant && !module.outputs(pair[side]).empty();
  const SiteId reader = isRead ? sites.of(side, module, module.edge(module.outputs(pair[side]).front()).consumer) : own;
  for (const SiteId innermost : {own, reader}) {
    for (SiteId site = innermost; site != kRootSite && !provenance.stack.empty(); site = sites[site].parent) {
      if (sites.location(side, site) == provenance.location()) return site;
    }
  }
  return own;
}

void addFirstRewrite(const Diff& diff, const EditLines& lines, Sites& sites, Edits& edits) {
  for (const Rewrite& rewrite : diff.rewrites()) {
    const NodePair first = rewrite.patches.front().front();
    const Module& module = diff.module(latestSide(first));
    if (isArgument(module, first[latestSide(first)])) continue;
    edits.add({Edit::Kind::kOps, rewrite.title, {editedSiteOf(diff, lines, sites, first)}});
    return;
  }
}

Edits findEdits(const Diff& diff, Sites& sites, const SiteTable& table) {
  Edits edits(sites);
  if (diff.verdict() != Verdict::kDifferent) return edits;
  addOpEdits(sites, table, edits);
  const EditLines lines(diff);
  addSettingEdits(diff, lines, sites, table, edits);
  addTypeEdits(diff, lines, sites, table, edits);
  if (!edits.empty() || table.isOptimised || diff.computes() != Computes::kUnknown) return edits;
  addGradientEdits(table, edits);
  if (edits.empty()) addFirstRewrite(diff, lines, sites, edits);
  return edits;
}

}  // namespace opdiff
