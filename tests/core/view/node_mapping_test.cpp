#include "core/view/navigate/node_mapping.h"

#include "tests/core/view/view_support.h"
#include "tests/support/catch.h"

namespace opdiff::test {
namespace {

std::string step(const std::string& body) { return hlo("x = f32[4] parameter(0)\n" + body); }

TEST_CASE("a node is followed into the next pass, through its new name") {
  const ViewedModules first =
      modulesOf(step("a = f32[4] tanh(x)\n gone = f32[4] copy(a)\n ROOT r = f32[4] negate(gone)"),
                step("b = f32[4] tanh(x)\n ROOT r = f32[4] negate(b)"));
  ViewedModules second = modulesOf(step("ROOT r = f32[4] negate(x)"));
  second.modules = {first.modules[kAfter], second.modules[kBefore]};
  second.diff = *diffModules(second.modules, {});
  const NodeMapping mapping(first, second);
  CHECK(mapping.nextOf(refOf(first, "a")) == refOf(second, "before:b"));
  CHECK(mapping.nextOf(refOf(first, "gone")) == std::nullopt);
  CHECK(mapping.nextOf(first.entries()) == second.entries());
  CHECK(NodeMapping(second, first).nextOf(refOf(second, "r")) == refOf(first, "r"));
}

TEST_CASE("open folds stay open in a rewritten file") {
  const ViewedModules old = modulesOf(chainOfBlocks(200));
  ViewOptions options{.graphs = old.entries(), .openings = {{refOf(old, "block77/add")}}};
  const View before = buildView(old, options);
  describeOpenBoxes(before, options);

  // A node ahead of the others changes every id, and so every key.
  const ViewedModules now = modulesOf(tfNode("first", "Neg", {"block199/act"}) + chainOfBlocks(200));
  const View after = buildView(now, carriedOver(options, NodeMapping(old, now), now));
  CHECK(after.boxOf(refOf(now, "block77/add")) != kNone);
  CHECK(after.boxOf(refOf(now, "block150/add")) == kNone);
}

}  // namespace
}  // namespace opdiff::test
