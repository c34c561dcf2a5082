#include "tests/fuzz/properties.h"

#include <algorithm>
#include <map>
#include <nlohmann/json.hpp>
#include <random>
#include <stdexcept>
#include <string>

#include "core/base/hash.h"
#include "core/base/status.h"
#include "core/base/text.h"
#include "core/diff/diff.h"
#include "core/diff/pair_details.h"
#include "core/graph/extract.h"
#include "core/read/read_file.h"
#include "core/view/inspect/source_text.h"
#include "core/view/label.h"
#include "core/view/navigate/navigation.h"
#include "core/view/navigate/search.h"
#include "core/view/view.h"
#include "core/write/diff_json.h"
#include "core/write/diff_markdown.h"
#include "core/write/diff_text.h"
#include "core/write/info_report.h"
#include "tests/support/files.h"

namespace opdiff::fuzz {
namespace {

// Seeded by the input, so that a finding can be replayed.
class Dice {
 public:
  explicit Dice(std::string_view input) : engine_(hashBytes(input)) {}

  std::uint32_t below(std::size_t count) { return static_cast<std::uint32_t>(engine_() % count); }
  bool oneIn(std::size_t count) { return below(count) == 0; }

 private:
  std::mt19937_64 engine_;
};

// Drops a line or changes a byte.
std::string edited(std::string_view input, Dice& dice) {
  std::string copy(input);
  const std::size_t at = dice.below(copy.size());
  const std::size_t end = copy.find('\n', at);
  if (end != std::string::npos && dice.oneIn(2)) {
    const std::size_t start = input.substr(0, at).rfind('\n') + 1;
    return copy.erase(start, end + 1 - start);
  }
  copy[at] = static_cast<char>(copy[at] ^ (1 << dice.below(3)));
  return copy;
}

SharedModule sampleOf(const Family& family) {
  const auto read = [](std::string_view file) { return readFile(test::sourcePath(file)).value(); };
  static const std::map<std::string_view, SharedModule> kSamples{
      {"HLO", read("tests/data/hlo/collectives.before.txt")},
      {"MLIR", read("tests/data/mlir/scan_while.mlir")},
      {"TensorFlow", read("resources/samples/control.before.pbtxt")}};
  const auto found = kSamples.find(family.name);
  return found == kSamples.end() ? nullptr : found->second;
}

SharedModule relativeOf(const SharedModule& module, std::string_view input, const Reader& read, Dice& dice) {
  if (const absl::StatusOr<SharedModule> other = read(edited(input, dice));
      other.ok() && (*other)->family().name == module->family().name) {
    return *other;
  }
  if (SharedModule sample = sampleOf(module->family()); sample && dice.oneIn(2)) return sample;
  return std::make_shared<const Module>(extractModule(*module, dice.below(module->graphs().size())));
}

void checkModule(const Module& module) {
  require(module.entry() < module.graphs().size(), "a module has an entry");
  for (const std::string& warning : module.warnings()) require(printable(warning) == warning, "warnings are printable");
  for (const Edge& edge : module.edges()) {
    require(module.node(edge.producer).graph == module.node(edge.consumer).graph, "an edge stays in its graph");
  }
}

DiffOptions anyOptions(Dice& dice) {
  DiffOptions options{.identity = dice.oneIn(8)};
  if (dice.oneIn(4)) options.match = dice.oneIn(2) ? MatchMode::kNames : MatchMode::kStructure;
  if (dice.oneIn(4)) options.ignored = {};
  if (dice.oneIn(2)) options.ignored.insert(dice.oneIn(2) ? Aspect::kForm : Aspect::kRounding);
  return options;
}

// Ops that return count as one, since which of them a region ends with depends on the encoding. So do
// orderings, which may be mirrored, unless the op is the same for all directions.
std::map<std::string_view, int> countOps(const Module& module) {
  std::map<std::string_view, int> counts;
  for (const Node& node : module.nodes()) {
    const bool mayBeMirrored = isOrdering(node.law) && !node.op.view().ends_with("compare");
    if (!node.synthetic) ++counts[node.opClass == OpClass::kTuple || mayBeMirrored ? "" : node.op.view()];
  }
  return counts;
}

void checkDiff(const Diff& diff) {
  for (const Side side : kSides) {
    for (NodeId node = 0; node < diff.module(side).nodes().size(); ++node) {
      const NodeId partner = diff.partner(side, node);
      require(partner == kNone || diff.partner(otherSide(side), partner) == node, "partners are mutual");
    }
  }
  std::int64_t patched = 0;
  for (const Rewrite& rewrite : diff.rewrites()) patched += nodeCount(rewrite);
  const Summary& summary = diff.summary();
  if (diff.options().identity) return;
  require(patched == summary.changed + summary.removed + summary.added, "every change lies in one patch");
  if (diff.verdict() == Verdict::kDifferent || diff.ignored(Aspect::kForm) + diff.ignored(Aspect::kRounding) > 0)
    return;
  require(countOps(diff.module(kBefore)) == countOps(diff.module(kAfter)),
          "modules that are called the same have the same ops");
}

void checkReports(const ViewedModules& viewed, Dice& dice) {
  const Diff& diff = *viewed.diff;
  requirePrintable(diffText(diff, {.verbose = dice.oneIn(2)}));
  switch (dice.below(4)) {
    case 0: requirePrintable(diffMarkdown(diff, viewed.names, {})); break;
    case 1: requirePrintable(infoText(diff.module(kBefore))); break;
    case 2: requireJson(infoJson(diff.module(kBefore))); break;
    default:
      std::string json;
      const auto append = [&](std::string_view piece) { return json += piece, absl::OkStatus(); };
      require(writeDiffJson(diff, {.all = dice.oneIn(4)}, append).ok(), "the JSON report is written");
      requireJson(json);
  }
}

View checkedView(const ViewedModules& viewed, const ViewOptions& options) {
  View view = buildView(viewed, options);
  for (const Side side : kSides) {
    for (const ViewBox& box : view.boxes) {
      if (!includes(box.sides, side)) continue;
      const Label label = labelOf(view, box, side);
      requirePrintable(label.title + label.name + label.type);
      for (const std::string& note : label.notes) requirePrintable(note);
    }
    for (const ViewEdge& edge : view.edges) {
      require(edge.from < view.boxes.size() && edge.to < view.boxes.size(), "a link joins two boxes");
      if (edge.pair[side] != kNone) requirePrintable(portLabelOf(view, edge, side));
    }
  }
  return view;
}

// As a user would: looks at a graph, opens something in it, and finds and inspects a node.
void checkBrowsing(const ViewedModules& viewed, std::string_view input, Dice& dice) {
  const Module& module = viewed.module(kBefore);
  ViewOptions options{.graphs = viewed.entries(), .coverage = dice.oneIn(2) ? Coverage::kAll : Coverage::kChanges};
  const View view = checkedView(viewed, options);
  require(!listGraphs(viewed).empty(), "the entry is listed");
  if (viewed.diff) listChanges(viewed);
  if (module.nodes().empty()) return;

  const NodeRef node{kBefore, dice.below(module.nodes().size())};
  if (!view.boxes.empty() && dice.oneIn(2)) {
    for (const ViewBox& box : view.boxes) options.opened.insert(box.key);
  } else {
    options.graphs = viewed.graphsOf(kBefore, viewed.node(node).graph);
    options.focus = node;
    if (dice.oneIn(2)) options.hiddenOps = {module.node(dice.below(module.nodes().size())).op.str()};
  }
  checkedView(viewed, options);

  callPathTo(viewed, kBefore, viewed.node(node).graph);
  if (viewed.diff) pairDetails(*viewed.diff, viewed.pairOf(node));
  searchNodes(viewed, viewed.node(node).name.view()).IgnoreError();
  const SourceText source(module, dice.oneIn(2) ? std::optional<std::string>(input) : std::nullopt);
  source.text(source.linesOf(node.node));
}

}  // namespace

void require(bool holds, std::string_view property) {
  if (!holds) throw std::logic_error("this does not hold: " + std::string(property));
}

void requirePrintable(std::string_view text) {
  if (std::ranges::all_of(text, [](char c) { return (c >= ' ' && c <= '~') || c == '\n'; })) return;
  std::string line(text);
  std::erase(line, '\n');
  if (printable(line) != line) require(false, "text for people is printable: " + printable(text));
}

void requireJson(std::string_view text) { require(nlohmann::json::accept(text), "a JSON report is JSON"); }

bool checkReading(std::string_view input, const Reader& read) {
  const absl::StatusOr<SharedModule> module = read(input);
  if (!module.ok()) {
    require(messageOf(module.status()).starts_with(kFileName), "an error names its file");
    requirePrintable(messageOf(module.status()));
    return false;
  }
  checkModule(**module);
  const Verdict own = diffModules({*module, read(input).value()}, {.requiresConstants = false}).value()->verdict();
  require(own == Verdict::kIdentical, "a file is identical with itself, but for what it withholds");

  Dice dice(input);
  ViewedModules viewed{.modules = {*module, relativeOf(*module, input, read, dice)}, .names = {"before", "after"}};
  viewed.diff = diffModules(viewed.modules, anyOptions(dice)).value();
  checkDiff(*viewed.diff);
  checkReports(viewed, dice);
  checkBrowsing(dice.oneIn(4) ? ViewedModules{.modules = {*module}} : viewed, input, dice);
  return true;
}

}  // namespace opdiff::fuzz
