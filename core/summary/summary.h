// What a model is and what chiefly changed, as plain values. The window, the pictures and the HTML report all show it.
//
//   const ModelSummary summary = summarize(viewed, {.costs = costs, .comparison = &comparison});
//   print(summary.headline);
//
// All its text is printable, and it points into nothing. Lists are bounded, with the most telling first, so a page
// shows as many as it has room for.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "core/cost/metric.h"
#include "core/view/outline/outline.h"
#include "core/view/viewed_modules.h"
#include "core/write/partition_text.h"

namespace opdiff {

struct CostComparison;

// Where a click leads.
struct SummaryLink {
  enum class Kind : std::uint8_t {
    kNowhere,
    kNode,     // `node`, of the viewed modules
    kRewrite,  // `index` in Diff::rewrites, and its `patch`
    kGroup,    // `index` in changeGroupsOf
    kChanges,  // the list of all rewrites; for one graph, the graph
    kPart,     // `index` is a PartId
    kMap,
    kFinding,      // `index` in CostComparison::findings; `node`, if it has one, is of the costed modules
    kSourceLine,   // `location`, on the side of `node`; that is of the viewed modules, and may be kNone
    kMetric,       // the costs by `metric`
    kLiveBuffers,  // those at the peak, on the side of `node`
    kDivergence,   // the step at which two runs part
  };

  Kind kind = Kind::kNowhere;
  NodeRef node;
  std::uint32_t index = 0;
  std::uint32_t patch = 0;
  Metric metric = Metric::kMemory;
  // "/src/model.py:48", as the file has it, so not printable.
  std::string location;

  bool leadsSomewhere() const { return kind != Kind::kNowhere; }
  bool operator==(const SummaryLink&) const = default;
};

// Whether something is welcome. Its words say so too.
enum class Tone : std::uint8_t { kNeutral, kGain, kLoss, kDoubt };

struct SummaryTile {
  // "Memory per device", "22.2 → 95.5 MiB", "+330%", "exact". The last two may be empty.
  std::string title;
  std::string value;
  std::string change;
  std::string quality;
  Tone tone = Tone::kNeutral;
  SummaryLink link;
};

// A finding, a group of rewrites, an input, a heavy part.
struct SummaryRow {
  // "+73.3 MiB", "53 ×". May be empty.
  std::string amount;
  std::string title;
  // "model.py:48", which `source` opens. May be empty.
  std::string line;
  // "lands in attn (51.0 MiB)". May be empty.
  std::string detail;
  Tone tone = Tone::kNeutral;
  SummaryLink link;
  SummaryLink source;
};

struct SummarySection {
  std::string title;
  // Never empty.
  std::vector<SummaryRow> rows;
  // "all 31", and where that leads. May be empty.
  std::string more;
  SummaryLink link;
};

// The live bytes over one side's schedule.
struct MemoryCurve {
  // At even steps, each the most in its stretch. Empty for a side that has no curve.
  std::vector<std::int64_t> bytes;
  // "after: 95.5 MiB"
  std::string caption;
  SummaryLink link;
};

struct MemoryChart {
  struct Stretch {
    std::string title;
    // Shares of the latest side's schedule, from 0 to 1.
    double from = 0;
    double to = 0;
  };

  Sided<MemoryCurve> curves;
  // In order. May be empty.
  std::vector<Stretch> stretches;
};

// One side of one instance of a rewrite, in a few boxes.
struct Sketch {
  struct Box {
    std::string op;
    // What changed, or else its type. May be empty.
    std::string note;
    NodeStatus status = NodeStatus::kSame;
    // From the top. Partners share a row, and a row holds one box.
    int row = 0;
    // It only shows where the rewrite's values come from or go, so a page that lacks room leaves it out.
    bool isContext = false;
    SummaryLink link;
  };
  // Between indices in `boxes`, always downwards.
  struct Arrow {
    std::size_t from = 0;
    std::size_t to = 0;

    bool operator==(const Arrow&) const = default;
  };

  std::vector<Box> boxes;
  std::vector<Arrow> arrows;
};

struct RewriteCard {
  // "53 × Conv2D + BiasAdd → _FusedConv2D"
  std::string title;
  // Where the instance lies, and what the rewrite costs. May be empty.
  std::string remark;
  Sided<Sketch> sketches;
  SummaryLink link;
};

// A box of the map, or a frame around those after it that lie deeper.
struct MapEntry {
  std::string title;
  // "212 nodes · 7 dots"
  std::string detail;
  // "+51.0 MiB", "64 changes", "same", "34% of FLOPs". May be empty.
  std::string mark;
  // From 0 to 100: how much of the change, or of one graph's cost, lies here.
  int heat = 0;
  int depth = 0;
  bool isFrame = false;
  // No step runs it.
  bool standsAside = false;
  // Data flows into it from the sibling above.
  bool followsSibling = false;
  SummaryLink link;
};

// From top to bottom, as the data flows.
using MapStrip = std::vector<MapEntry>;

struct ModelSummary {
  // What the model is and what chiefly changed, in one sentence.
  std::string headline;
  // To what it tells of.
  SummaryLink link;
  // What it is made of: "53 convolutions in 16 blocks · 25.6 M parameters · input f32[1,224,224,3]".
  std::string makeup;
  // "before.pb → after.pb"
  std::string files;
  // "different: 269 changed, 1,382 removed, 0 added". Empty for one graph.
  std::string verdict;
  Tone verdictTone = Tone::kNeutral;
  // "The runs part at cse". Empty unless whoever has compared two runs pass by pass fills it in.
  std::string divergence;
  // What a diff's report says of the same costs. Nothing if none were compared.
  std::optional<std::vector<LabelledLine>> costLines;
  std::vector<SummaryTile> tiles;
  std::vector<SummarySection> sections;
  std::optional<MemoryChart> memory;
  std::vector<RewriteCard> cards;
  // "all 31, in 5 groups", which leads to the changes. Empty if there are no cards.
  std::string allRewrites;
  // "Map, by FLOPs"
  std::string mapTitle;
  // The same map in ever more entries. There is at least one.
  std::vector<MapStrip> maps;
  // The costed modules have the nodes of the viewed ones, so a finding's node is one of those.
  bool costsAreOfViewed = false;
};

// What is known of the programs' costs. In a dump they are those of the last steps, whichever steps are viewed.
struct SummaryCosts {
  // A single program is the before side. Both are null while nothing is known.
  SidedCosts costs;
  // Of `costs`, or null.
  const CostComparison* comparison = nullptr;
};

// In time linear in the modules' size, on any thread. It makes the outline if `viewed` lacks one.
ModelSummary summarize(const ViewedModules& viewed, const SummaryCosts& costs = {});

// Headed by the title, unless that is empty. Its own headline then leads the line below.
ModelSummary titled(ModelSummary summary, const std::string& title);

// Whether the input cannot be shown whole and legibly, so that its first screen is the summary. It needs no layout.
bool opensOnSummary(const ViewedModules& viewed);

}  // namespace opdiff
