#include "tests/core/diff/diff_support.h"

#include <algorithm>
#include <stdexcept>

#include "core/base/status.h"
#include "core/read/read_file.h"

namespace opdiff::test {
namespace {

std::string textOf(const Change& change) {
  return std::string(nameOf(change.kind)) + (change.key.empty() ? "" : " " + change.key) + ": " +
         change.values[kBefore] + " > " + change.values[kAfter];
}

}  // namespace

std::string hlo(std::string_view body, std::string_view callees, std::string_view header) {
  return "HloModule m" + std::string(header) + "\n" + std::string(callees) + "\nENTRY main {\n" + std::string(body) +
         "\n}\n";
}

std::string tfNode(const std::string& name, const std::string& op, std::initializer_list<std::string> inputs,
                   const std::string& more) {
  std::string text = "node { name: '" + name + "' op: '" + op + "' ";
  for (const std::string& input : inputs) text += "input: '" + input + "' ";
  const std::string typeKey = op == "Placeholder" || op == "Const" ? "dtype" : "T";
  return text + "attr { key: '" + typeKey + "' value { type: DT_FLOAT } } " + more + "}\n";
}

std::string replaced(std::string text, std::string_view from, std::string_view to) {
  return text.replace(text.find(from), from.size(), to);
}

absl::StatusOr<DiffPtr> tryDiff(const std::string& before, const std::string& after, const DiffOptions& options) {
  return diffModules({valueOf(readBytes("before", before)), valueOf(readBytes("after", after))}, options);
}

DiffPtr diffOf(const std::string& before, const std::string& after, const DiffOptions& options) {
  return valueOf(tryDiff(before, after, options));
}

DiffOptions ignoring(Aspect aspect) {
  DiffOptions options;
  options.ignored.insert(aspect);
  return options;
}

DiffOptions keeping(Aspect aspect) {
  DiffOptions options;
  options.ignored.erase(aspect);
  return options;
}

NodeId nodeNamed(const Diff& diff, Side side, std::string_view name) {
  for (NodeId node = 0; node < diff.module(side).nodes().size(); ++node) {
    if (diff.module(side).node(node).name == name) return node;
  }
  throw std::runtime_error("no node is named " + std::string(name));
}

std::string partnerOf(const Diff& diff, std::string_view name) {
  const NodeId partner = diff.partner(kBefore, nodeNamed(diff, kBefore, name));
  return partner == kNone ? "" : diff.module(kAfter).node(partner).name.str();
}

Lines flagged(const Diff& diff) {
  Lines lines;
  for (const Side side : kSides) {
    for (NodeId node = 0; node < diff.module(side).nodes().size(); ++node) {
      const NodeStatus status = diff.status(side, node);
      if (status == NodeStatus::kSame || (side == kBefore && status == NodeStatus::kChanged)) continue;
      std::string line = std::string(nameOf(status)) + " " + diff.module(side).node(node).name.str();
      for (const Change& change : diff.changes(side, node)) {
        const std::string kind = " " + std::string(nameOf(change.kind));
        if (!line.ends_with(kind)) line += kind;
      }
      lines.push_back(line);
    }
  }
  std::ranges::sort(lines);
  return lines;
}

Lines changesOf(const Diff& diff, std::string_view name) {
  Lines lines;
  for (const Change& change : diff.changes(kBefore, nodeNamed(diff, kBefore, name))) lines.push_back(textOf(change));
  return lines;
}

Lines graphChanges(const Diff& diff) {
  Lines lines;
  for (const GraphChange& entry : diff.graphChanges()) lines.push_back(textOf(entry.change));
  return lines;
}

Lines rewriteLines(const Diff& diff) {
  Lines lines;
  for (const Rewrite& rewrite : diff.rewrites()) {
    lines.push_back(std::to_string(rewrite.patches.size()) + " × " + rewrite.title);
  }
  return lines;
}

}  // namespace opdiff::test
