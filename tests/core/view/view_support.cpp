#include "tests/core/view/view_support.h"

#include <algorithm>
#include <random>

#include "core/read/read_file.h"
#include "core/view/label.h"

namespace opdiff::test {
namespace {

std::string nameOf(const View& view, BoxId id) {
  return shortNameOf(view, view.boxes[id], latestSide(view.boxes[id].sides));
}

}  // namespace

ViewedModules modulesOf(const std::string& before, const std::string& after, const DiffOptions& options) {
  ViewedModules viewed{{valueOf(readBytes("a", before))}, {"a"}};
  if (after.empty()) return viewed;
  viewed.modules[kAfter] = valueOf(readBytes("b", after));
  viewed.names[kAfter] = "b";
  viewed.diff = valueOf(diffModules(viewed.modules, options));
  return viewed;
}

std::string chainOfBlocks(int blocks, int edited) {
  std::string text = "node { name: 'in' op: 'Placeholder' attr { key: 'dtype' value { type: DT_FLOAT } } }\n";
  std::string last = "in";
  for (int block = 0; block < blocks; ++block) {
    const std::string scope = "block" + std::to_string(block) + "/";
    text += tfNode(scope + "mul", "Mul", {last, last});
    text += tfNode(scope + "add", "AddV2", {scope + "mul", last});
    text += tfNode(scope + "act", block == edited ? "Tanh" : "Relu", {scope + "add"});
    last = scope + "act";
  }
  return text;
}

std::string tangledModel(int layers, unsigned seed, bool isEdited) {
  std::mt19937 random(seed);
  const auto name = [](std::size_t layer, const char* part) { return "layer" + std::to_string(layer) + "/" + part; };
  std::string text = tfNode(name(0, "step"), "Source") + tfNode(name(0, "w"), "Const") +
                     tfNode(name(0, "read"), "Identity", {name(0, "w")});
  std::string waits;
  for (int layer = 1; layer < layers; ++layer) {
    const bool edits = isEdited && layer % 35 == 0;
    const std::string earlier = name(random() % layer, "step");
    const std::string port = ":" + std::to_string(random() % 3);
    const std::string shared = name(random() % layer, "read");
    text += random() % 3 == 0 ? tfNode(name(layer, "w"), "Const", {"^" + earlier}) : tfNode(name(layer, "w"), "Const");
    text += tfNode(name(layer, "read"), "Identity", {name(layer, "w")});
    text += tfNode(name(layer, "gate"), "Gate", {name(layer - 1, "step") + port, "^" + earlier});
    text += tfNode(name(layer, "step"), edits ? "Edited" : "Step",
                   {name(layer, "gate"), name(layer, "read"), edits ? earlier : shared});
    if (edits) text += tfNode(name(layer, "extra"), "Step", {name(layer, "read"), "^" + shared});
    waits += " input: '^" + name(layer, "read") + "'";
  }
  return text + tfNode("done", "NoOp", {}, waits);
}

NodeRef refOf(const ViewedModules& viewed, std::string_view name) {
  return valueOf(viewed.findNode(name, viewed.entries()));
}

View viewOf(const ViewedModules& viewed, ViewOptions options) {
  if (sidesOf(options.graphs) == 0) options.graphs = viewed.entries();
  return buildView(viewed, options);
}

Lines boxNames(const View& view, BoxKind kind) {
  Lines names;
  for (BoxId id = 0; id < view.boxes.size(); ++id) {
    const ViewBox& box = view.boxes[id];
    if (box.kind != kind) continue;
    names.push_back(nameOf(view, id) +
                    (kind == BoxKind::kFold ? " (" + std::to_string(box.holds[latestSide(box.sides)]) + ")" : ""));
  }
  std::ranges::sort(names);
  return names;
}

Lines edgeNames(const View& view) {
  Lines names;
  for (const ViewEdge& edge : view.edges) {
    names.push_back(nameOf(view, edge.from) +
                    (edge.control     ? " ^ "
                     : edge.isBridged ? " … "
                                      : " > ") +
                    nameOf(view, edge.to));
  }
  std::ranges::sort(names);
  return names;
}

int heldNodes(const View& view, Side side) {
  int held = 0;
  for (const ViewBox& box : view.boxes) held += box.level == 0 ? box.holds[side] : 0;
  return held;
}

}  // namespace opdiff::test
