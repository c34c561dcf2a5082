#include "tests/core/view/view_support.h"

#include <absl/strings/str_replace.h>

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

std::string scannedTrainStep(int layers) {
  constexpr const char* kText = R"hlo(HloModule jit_step
cond {
  c = $STATE parameter(0)
  turn = s32[] get-tuple-element(c), index=0
  end = s32[] constant($LAYERS)
  ROOT more = pred[] compare(turn, end), direction=LT, $AT/jvp()/while/cond/lt"}
}
body {
  p = $STATE parameter(0)
  i = s32[] get-tuple-element(p), index=0
  h = f32[4,4] get-tuple-element(p), index=1
  one = s32[] constant(1)
  next = s32[] add(i, one), $AT/jvp()/while/body/add"}
  rows = f32[4,4] dynamic-slice(h, i, i), dynamic_slice_sizes={4,4}, $AT/jvp()/while/body/dynamic_slice"}
  scores = f32[4,4] dot(rows, h), $DIMS, $AT/jvp()/while/body/closed_call/attn/dot_general"}
  forward.copy = f32[4,4] copy(scores)
  up = f32[4,4] dot(forward.copy, h), $DIMS, $AT/jvp()/while/body/closed_call/mlp/dot_general"}
  act = f32[4,4] tanh(up), $AT/jvp()/while/body/closed_call/mlp/jit(tanh)/tanh"}
  ROOT state = $STATE tuple(next, act)
}
sum {
  a = f32[] parameter(0)
  b = f32[] parameter(1)
  ROOT s = f32[] add(a, b)
}
ENTRY main {
  w = f32[4,4] parameter(0), metadata={op_name="params['w']"}
  u = f32[4,4] parameter(1), metadata={op_name="params['u']"}
  rate = f32[4,4] parameter(2), metadata={op_name="state.rate"}
  t = f32[4,4] parameter(3), metadata={op_name="tokens"}
  x = f32[4,4] dot(t, w), $DIMS, $AT/jvp(embed)/dot_general"}
  zero = s32[] constant(0)
  start = $STATE tuple(zero, x)
  loop = $STATE while(start), condition=cond, body=body, $AT/jvp()/while"}
  y = f32[4,4] get-tuple-element(loop), index=1
  logits = f32[4,4] dot(y, u), $DIMS, $AT/jvp()/dot_general"}
  nothing = f32[] constant(0)
  loss = f32[] reduce(logits, nothing), dimensions={0,1}, to_apply=sum, $AT/jvp()/reduce_sum"}
  gradient = f32[4,4] dot(logits, y), $DIMS, $AT/transpose(jvp(head))/dot_general"}
  step = f32[4,4] multiply(gradient, rate), $AT/mul"}
  new = f32[4,4] subtract(u, step), $AT/sub"}
  ROOT result = (f32[], f32[4,4]) tuple(loss, new)
})hlo";
  return absl::StrReplaceAll(kText, {{"$STATE", "(s32[], f32[4,4])"},
                                     {"$LAYERS", std::to_string(layers)},
                                     {"$DIMS", "lhs_contracting_dims={1}, rhs_contracting_dims={0}"},
                                     {"$AT", "metadata={op_name=\"jit(step)"}});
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
