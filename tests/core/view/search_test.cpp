#include "core/view/navigate/search.h"

#include "core/base/status.h"
#include "core/graph/extract.h"
#include "core/graph/module_builder.h"
#include "core/view/navigate/navigation.h"
#include "tests/core/view/view_support.h"
#include "tests/support/catch.h"

namespace opdiff::test {
namespace {

Lines found(std::string_view query) {
  static const ViewedModules viewed =
      modulesOf(hlo("x = f32[4,8] parameter(0)\n add.10 = f32[4,8] add(x, x)\n add.1 = f32[4,8] add(add.10, x)\n"
                    "old = f32[4,8] copy(add.1)\n ROOT t = f32[8,4] transpose(old), dimensions={1,0}"),
                hlo("x = f32[4,8] parameter(0)\n add.10 = f32[4,8] add(x, x)\n add.1 = f32[4,8] add(add.10, x)\n"
                    "half = bf16[4,8] convert(add.1)\n ROOT t = bf16[8,4] transpose(half), dimensions={1,0}"),
                {.match = MatchMode::kNames});
  const absl::StatusOr<std::vector<NodeRef>> nodes = searchNodes(viewed, query);
  if (!nodes.ok()) return {messageOf(nodes.status())};
  Lines names;
  for (const NodeRef node : *nodes) names.push_back(viewed.node(node).name.str());
  return names;
}

TEST_CASE("a word finds names and ops, a pair once and an exact name first") {
  CHECK(found("ADD") == Lines{"add.10", "add.1"});
  CHECK(found("%add.1") == Lines{"add.1", "add.10"});
  CHECK(found("copy") == Lines{"old"});
  CHECK(found("  ").empty());
}

TEST_CASE("a word finds a kernel's name, a source line and an op name") {
  CHECK(found("add_1") == Lines{"add.1", "add.10"});
  const ViewedModules viewed = modulesOf(hlo(R"hlo(x = f32[4] parameter(0)
      s = f32[4] sine(x), metadata={op_name="jit(f)/jvp(mlp)/sin" source_file="/src/m.py" source_line=28}
      ROOT t = f32[4] sine(s), metadata={op_name="jit(f)/head/sin" source_file="/src/m.py" source_line=280})hlo"));
  for (const std::string_view query : {"m.py:28", "jvp(mlp)/s", "mlp/sin", "op:sine -m.py:280"}) {
    const std::vector<NodeRef> nodes = valueOf(searchNodes(viewed, query));
    REQUIRE(nodes.size() == 1);
    CHECK(viewed.node(nodes.front()).name == "s");
  }
}

TEST_CASE("a graph goes by its title, and is found by that and by its name") {
  ModuleBuilder builder(extractModule(modulesOf(tfNode("a", "Source")).module(kBefore), 0));
  builder.graph(0).title = builder.intern("serving_default");
  const ViewedModules viewed{{std::make_shared<const Module>(std::move(builder).finish())}};
  CHECK(listGraphs(viewed).front().name == "serving_default");
  CHECK(listGraphs(viewed).front().writtenName == "main");
  for (const std::string name : {"serving_default", "main"}) {
    CHECK(valueOf(viewed.findGraphs(name)) == viewed.entries());
    CHECK(valueOf(searchNodes(viewed, "graph:" + name)).size() == 1);
  }
}

TEST_CASE("fields narrow a search, and every word must hold") {
  CHECK(found("op:co") == Lines{"half", "old"});
  CHECK(found(queryForOp("copy")) == Lines{"old"});
  CHECK(found("op:=cop").empty());
  CHECK(found("type:bf16") == Lines{"half", "t"});
  CHECK(found("type:f32[8,4]") == Lines{"t"});
  CHECK(found("attr:dimensions") == Lines{"t"});
  CHECK(found("attr:dimensions={1,0}") == Lines{"t"});
  CHECK(found("attr:dimensions={0,1}").empty());
  CHECK(found("status:removed") == Lines{"old"});
  CHECK(found("type:bf16 status:ch") == Lines{"t"});
  CHECK(found("type:bf16 -op:transpose") == Lines{"half"});
  CHECK(found("graph:nothing").empty());
}

TEST_CASE("patterns work while they are being typed, and a bad one says why") {
  CHECK(found(R"(/^add\.\d$/)") == Lines{"add.1"});
  CHECK(found("/^(half|old)") == Lines{"half", "old"});
  CHECK(found("op:/y$/ status:removed") == Lines{"old"});
  CHECK(found("/(a") == Lines{"not a pattern: missing ): (a"});
  CHECK(found("status:new") == Lines{"a status is same, changed, removed or added"});
}

TEST_CASE("a word finds a custom call's target, but not a constant's value") {
  const ViewedModules viewed =
      modulesOf(hlo("c = f32[] constant(77)\n ROOT r = f32[] custom-call(c), custom_call_target=\"TopK\""));
  CHECK(searchNodes(viewed, "topk").value() == std::vector{refOf(viewed, "r")});
  CHECK(searchNodes(viewed, "op:topk").value().empty());
  CHECK(searchNodes(viewed, "77").value().empty());
}

TEST_CASE("a graph's count of changes includes the nodes that left it") {
  const std::string fused = "f {\n p = f32[] parameter(0)\n a = f32[] sine(p)\n ROOT b = f32[] tanh(a)\n}\n";
  const ViewedModules viewed =
      modulesOf(hlo("x = f32[] parameter(0)\n a = f32[] sine(x)\n ROOT b = f32[] tanh(a)"),
                hlo("x = f32[] parameter(0)\n ROOT r = f32[] fusion(x), kind=kLoop, calls=f", fused));
  CHECK(listGraphs(viewed).front().changes == 3);
}

}  // namespace
}  // namespace opdiff::test
