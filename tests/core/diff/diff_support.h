// Diffs of inline graphs, and their results as text that a test can compare exactly.
#pragma once

#include <initializer_list>
#include <memory>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "core/base/status.h"
#include "core/diff/diff.h"

namespace opdiff::test {

using Lines = std::vector<std::string>;
using DiffPtr = std::shared_ptr<const Diff>;

// Throws its error if it has no value.
template <typename Value>
Value valueOf(absl::StatusOr<Value> result) {
  if (!result.ok()) throw std::runtime_error(messageOf(result.status()));
  return *std::move(result);
}

// An HLO module with these instructions in its entry. `header` follows the module's name.
std::string hlo(std::string_view body, std::string_view callees = "", std::string_view header = "");

// One node of a text GraphDef with T = float. `more` goes inside it.
std::string tfNode(const std::string& name, const std::string& op, std::initializer_list<std::string> inputs = {},
                   const std::string& more = "");

// `text` with the first `from` made `to`. Throws if it has none.
std::string replaced(std::string text, std::string_view from, std::string_view to);

// These throw if a text cannot be read; diffOf also if the comparison fails.
absl::StatusOr<DiffPtr> tryDiff(const std::string& before, const std::string& after, const DiffOptions& options = {});
DiffPtr diffOf(const std::string& before, const std::string& after, const DiffOptions& options = {});

DiffOptions ignoring(Aspect aspect);
DiffOptions keeping(Aspect aspect);

// The first node with this name. Throws if there is none.
NodeId nodeNamed(const Diff& diff, Side side, std::string_view name);
// The name of the partner of a node before, or "".
std::string partnerOf(const Diff& diff, std::string_view name);

// Sorted: "added x", "changed y op attr", "removed z". A pair goes by its name after.
Lines flagged(const Diff& diff);
// Of the node before: "attr dimensions: {0} > {1}".
Lines changesOf(const Diff& diff, std::string_view name);
Lines graphChanges(const Diff& diff);
// In order: "2 × title".
Lines rewriteLines(const Diff& diff);

}  // namespace opdiff::test
