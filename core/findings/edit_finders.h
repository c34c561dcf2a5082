// The stages of findEdits, in their order. Each passes over what an earlier one has explained.
#pragma once

#include "core/diff/edit_lines.h"
#include "core/findings/edits.h"

namespace opdiff {

// The site on the node's stack that a diff's report would put the change down to.
SiteId editedSiteOf(const Diff& diff, const EditLines& lines, Sites& sites, NodePair pair);

// Lines that compute something else, more often, or under another checkpoint.
void addOpEdits(const Sites& sites, const SiteTable& table, Edits& edits);
// Lines whose ops stay, with another sharding or other attributes.
void addSettingEdits(const Diff& diff, const EditLines& lines, Sites& sites, const SiteTable& table, Edits& edits);
// The lines and arguments where new types start, and their followers.
void addTypeEdits(const Diff& diff, const EditLines& lines, Sites& sites, const SiteTable& table, Edits& edits);
// For programs whose forward passes are the same, as when a custom gradient was edited.
void addGradientEdits(const SiteTable& table, Edits& edits);
// For programs that differ only in what the others pass over: a constant, a reshape, a cast with no sequel.
void addFirstRewrite(const Diff& diff, const EditLines& lines, Sites& sites, Edits& edits);

}  // namespace opdiff
