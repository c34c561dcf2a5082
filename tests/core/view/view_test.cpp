#include "core/base/ranking.h"
#include "core/view/label.h"
#include "core/view/navigate/navigation.h"
#include "core/view/outline/repeats.h"
#include "tests/core/view/view_support.h"
#include "tests/support/catch.h"

namespace opdiff::test {
namespace {

std::string leaf(const std::string& name, const std::string& op = "Placeholder") {
  return "node { name: '" + name + "' op: '" + op + "' attr { key: 'dtype' value { type: DT_FLOAT } } }\n";
}

// x feeds a and b, which meet in c; d and e follow.
std::string diamond() {
  return leaf("x") + tfNode("a", "Abs", {"x"}) + tfNode("b", "Neg", {"x"}) + tfNode("c", "Sub", {"a", "b"}) +
         tfNode("d", "Exp", {"c"}) + tfNode("e", "Log", {"d", "^a"});
}

std::string withFusion(const std::string& op) {
  return hlo("x = f32[4] parameter(0)\n f = f32[4] fusion(x), kind=kLoop, calls=fused\n ROOT n = f32[4] negate(f)",
             "fused {\n p = f32[4] parameter(0)\n ROOT r = f32[4] " + op + "(p)\n}\n");
}

const ViewBox& boxFor(const View& view, std::string_view name) {
  return view.boxes.at(view.boxOf(refOf(view.viewed, name)));
}

TEST_CASE("partners share a box, and what one side lacks has a box of that side") {
  const View view = viewOf(modulesOf(leaf("x") + tfNode("a", "Abs", {"x"}) + tfNode("b", "Neg", {"a"}),
                                     leaf("x") + tfNode("b", "Exp", {"x"})));
  CHECK(boxNames(view, BoxKind::kNode) == Lines{"a", "b", "x"});
  CHECK(edgeNames(view) == Lines{"a > b", "x > a", "x > b"});
  CHECK(boxFor(view, "a").sides == maskOf(kBefore));
  CHECK(boxFor(view, "a").status == NodeStatus::kRemoved);
  CHECK(boxFor(view, "b").sides == kBothSides);
  CHECK(labelOf(view, boxFor(view, "b"), kBefore).title == "Neg");
  CHECK(labelOf(view, boxFor(view, "b"), kAfter).title == "Exp");
}

TEST_CASE("a constant is a chip on each of its users, and is counted once") {
  const View view = viewOf(
      modulesOf(leaf("x") + leaf("k", "Const") + tfNode("a", "Mul", {"x", "k"}) + tfNode("b", "Sub", {"a", "k"})));
  CHECK(boxNames(view, BoxKind::kChip) == Lines{"k", "k"});
  CHECK(edgeNames(view) == Lines{"a > b", "x > a"});
  CHECK(heldNodes(view, kBefore) == 4);
}

TEST_CASE("control edges can be left out") {
  const ViewedModules viewed = modulesOf(diamond());
  CHECK(edgeNames(viewOf(viewed)) == Lines{"a > c", "a ^ e", "b > c", "c > d", "d > e", "x > a", "x > b"});
  CHECK(edgeNames(viewOf(viewed, {.controlEdges = false})) ==
        Lines{"a > c", "b > c", "c > d", "d > e", "x > a", "x > b"});
}

TEST_CASE("a large diff shows its change with its neighbours, and counts the rest") {
  const ViewedModules viewed = modulesOf(chainOfBlocks(200), chainOfBlocks(200, 120));
  const View view = viewOf(viewed);
  CHECK(boxNames(view, BoxKind::kNode) ==
        Lines{"block0/mul", "block120/act", "block120/add", "block121/add", "block121/mul"});
  CHECK(view.boxOf(refOf(viewed, "in")) != kNone);
  CHECK(boxNames(view, BoxKind::kFold) == Lines{"block0 … block120 (360)", "block121 … block199 (235)"});
  CHECK(heldNodes(view, kAfter) == 601);

  const View all = viewOf(viewed, {.coverage = Coverage::kAll});
  CHECK(all.folds.empty());
  CHECK(heldNodes(all, kAfter) == 601);
}

TEST_CASE("opening any fold keeps every node counted once") {
  const ViewedModules viewed = modulesOf(chainOfBlocks(200));
  ViewOptions options;
  for (int round = 0; round < 8; ++round) {
    const View view = viewOf(viewed, options);
    CHECK(heldNodes(view, kBefore) == 601);
    for (const ViewBox& box : view.boxes) options.opened.insert(box.kind == BoxKind::kFold ? box.key : 0);
  }
  const View opened = viewOf(viewed, options);
  CHECK(std::ranges::count(opened.boxes, BoxKind::kNode, &ViewBox::kind) == 600);
}

TEST_CASE("an opening opens just the folds that hide its node") {
  const ViewedModules viewed = modulesOf(chainOfBlocks(200));
  const NodeRef node = refOf(viewed, "block77/add");
  CHECK(viewOf(viewed).boxOf(node) == kNone);
  const View view = viewOf(viewed, {.openings = {{node}}});
  CHECK(view.boxOf(node) != kNone);
  CHECK(view.boxes.size() < 60);
  const View again = viewOf(viewed, {.dissolved = {view.dissolvedKeys.begin(), view.dissolvedKeys.end()}});
  CHECK(boxNames(again, BoxKind::kFold) == boxNames(view, BoxKind::kFold));
}

TEST_CASE("a focus reaches as far as its radius, in the direction asked") {
  const ViewedModules viewed = modulesOf(chainOfBlocks(20));
  const auto shown = [&](int radius, FocusDirection direction) {
    return boxNames(viewOf(viewed, {.focus = refOf(viewed, "block5/add"), .radius = radius, .direction = direction}),
                    BoxKind::kNode);
  };
  CHECK(shown(0, FocusDirection::kBothWays) == Lines{"block5/add"});
  CHECK(shown(1, FocusDirection::kBothWays) == Lines{"block4/act", "block5/act", "block5/add", "block5/mul"});
  CHECK(shown(2, FocusDirection::kInputs) == Lines{"block4/act", "block4/add", "block5/add", "block5/mul"});
  CHECK(shown(2, FocusDirection::kUsers) == Lines{"block5/act", "block5/add", "block6/add", "block6/mul"});
  CHECK(radiusHolding(viewed.module(kBefore), refOf(viewed, "block5/add").node, FocusDirection::kUsers, 4) == 2);
}

TEST_CASE("the paths between two nodes are the same whichever is named first") {
  const ViewedModules viewed = modulesOf(chainOfBlocks(20));
  const NodeRef top = refOf(viewed, "block3/act");
  const NodeRef bottom = refOf(viewed, "block4/act");
  const Lines between{"block3/act", "block4/act", "block4/add", "block4/mul"};
  CHECK(boxNames(viewOf(viewed, {.focus = top, .pathEnd = bottom}), BoxKind::kNode) == between);
  CHECK(boxNames(viewOf(viewed, {.focus = bottom, .pathEnd = top}), BoxKind::kNode) == between);

  const ViewedModules forked = modulesOf(diamond());
  CHECK(areJoined(forked, refOf(forked, "e"), refOf(forked, "b")));
  CHECK_FALSE(areJoined(forked, refOf(forked, "a"), refOf(forked, "b")));
}

TEST_CASE("a hidden op leaves the paths through it, and is counted") {
  const ViewedModules viewed = modulesOf(diamond());
  const View view = viewOf(viewed, {.hiddenOps = {"Sub", "Exp"}});
  CHECK(edgeNames(view) == Lines{"a ^ e", "a … e", "b … e", "x > a", "x > b"});
  CHECK(view.hiddenNodes[kBefore] == 2);
  CHECK(edgeNames(viewOf(viewed, {.hiddenOps = {"Abs", "Neg"}})) == Lines{"c > d", "d > e", "x ^ e", "x … c"});
  CHECK(viewOf(viewed, {.openings = {{refOf(viewed, "c")}}, .hiddenOps = {"Sub"}}).hiddenNodes[kBefore] == 0);
}

TEST_CASE("a cycle of hidden ops stays in the picture") {
  const View view = viewOf(modulesOf(leaf("x") + tfNode("a", "Sub", {"x", "b"}) + tfNode("b", "Sub", {"a", "a"})),
                           {.hiddenOps = {"Sub"}});
  CHECK(boxNames(view, BoxKind::kNode) == Lines{"a", "b", "x"});
}

TEST_CASE("a callee opens in place when it holds changes, and closes on request") {
  const ViewedModules viewed = modulesOf(withFusion("tanh"), withFusion("sine"));
  const View view = viewOf(viewed, {.coverage = Coverage::kChanges});
  REQUIRE(view.levels.size() == 2);
  CHECK(view.levels[1].parent == view.boxOf(refOf(viewed, "f")));
  CHECK(boxFor(view, "r").level == 1);

  const View closed = viewOf(viewed, {.coverage = Coverage::kChanges, .closed = {boxFor(view, "f").key}});
  CHECK(closed.levels.size() == 1);
  CHECK(labelOf(closed, boxFor(closed, "f"), kAfter).notes.back() == "1 change inside");
  CHECK(callPathTo(viewed, kAfter, viewed.node(refOf(viewed, "r")).graph) == std::vector{refOf(viewed, "f")});
}

TEST_CASE("changes are listed from top to bottom, whatever the file's order") {
  const ViewedModules viewed =
      modulesOf(tfNode("c", "Abs", {"b"}) + tfNode("b", "Abs", {"a"}) + tfNode("a", "Abs", {"x"}) + leaf("x"),
                tfNode("c", "Neg", {"a"}) + tfNode("a", "Neg", {"x"}) + leaf("x"));
  CHECK(listChanges(viewed) == std::vector{refOf(viewed, "a"), refOf(viewed, "b"), refOf(viewed, "c")});
}

TEST_CASE("every change is listed once when an entry's body became a callee") {
  const std::string body = "x = f32[4] parameter(0)\n a = f32[4] tanh(x)\n ROOT b = f32[4] negate(a)";
  Sided<std::string> texts{
      hlo(body), hlo("p = f32[4] parameter(0)\n ROOT c = f32[4] call(p), to_apply=f", "f {\n" + body + "\n}\n")};
  if (GENERATE(false, true)) std::swap(texts[kBefore], texts[kAfter]);
  const ViewedModules viewed = modulesOf(texts[kBefore], texts[kAfter], {.match = MatchMode::kNames});
  const Summary& summary = viewed.diff->summary();
  CHECK(std::ssize(listChanges(viewed)) == summary.changed + summary.removed + summary.added);
  CHECK(listGraphs(viewed).size() == 2);
}

TEST_CASE("a box leaves out a name that its reader took from the op") {
  const auto nameOnBox = [](const std::string& text, std::string_view name) {
    const ViewedModules viewed = modulesOf(text);
    const View view = viewOf(viewed);
    return labelOf(view, view.boxes.at(view.boxOf(refOf(viewed, name))), kBefore).name;
  };
  CHECK(nameOnBox("func.func @main() {\n return\n}", "return").empty());
  CHECK(nameOnBox(tfNode("Step", "my.Step"), "Step") == "Step");
}

TEST_CASE("a name that is not there gets the nearest ones") {
  const ViewedModules viewed = modulesOf(chainOfBlocks(2));
  CHECK(viewed.findNode("mul", viewed.entries()).status().message() ==
        "no node is called \"mul\"; try block0/mul, block1/mul");
}

TEST_CASE("ranks follow the edges, and a cycle is broken at the one of lowest priority") {
  const std::vector<RankedEdge> edges{{0, 1}, {1, 2, EdgePriority::kLow}, {2, 0}};
  CHECK(rankVertices(3, edges) == std::vector<std::int32_t>{1, 2, 0});
}

TEST_CASE("repeated blocks are found with their period") {
  const std::vector<Hash> sequence{9, 8, 1, 2, 3, 1, 2, 3, 1, 2, 3, 1, 2, 3, 7};
  CHECK(findRepeats(sequence, 4) == std::vector<Repetition>{{2, 3, 4}});
  CHECK(findRepeats(std::vector<Hash>{1, 2, 3, 4, 5}, 2).empty());
}

}  // namespace
}  // namespace opdiff::test
