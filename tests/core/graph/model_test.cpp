// What the model says in one way for every format.
#include "core/graph/module_builder.h"
#include "tests/core/read/reading.h"
#include "tests/support/catch.h"

namespace opdiff::test {
namespace {

// "node:port", with "{member}" for a part of a tuple.
Texts resultsOf(const std::string& contents, std::string_view graph = "main") {
  const auto module = readContents(contents);
  Texts texts;
  for (const ValueRef& value : module->results(module->findGraph(graph).value())) {
    texts.push_back(value.node == kNone ? "none"
                                        : module->node(value.node).name.str() + ":" + std::to_string(value.port));
    if (value.member != ValueRef::kWhole) texts.back() += "{" + std::to_string(value.member) + "}";
  }
  return texts;
}

TEST_CASE("a graph's results are values by position, in every format") {
  const std::string hlo =
      "HloModule m\nENTRY main {\n a = f32[] parameter(0)\n p = (f32[], s32[]) parameter(1)\n ROOT ";
  CHECK(resultsOf(hlo + "n = f32[] negate(a)\n}") == Texts{"n:0"});
  CHECK(resultsOf(hlo + "t = ((f32[], s32[]), f32[]) tuple(p, a)\n}") == Texts{"p:0", "a:0"});
  CHECK(resultsOf(hlo + "c = (f32[], s32[]) copy(p)\n}") == Texts{"c:0{0}", "c:0{1}"});
  CHECK(resultsOf(R"(func.func @main(%a: f32) -> (f32, f32) {
      %0:2 = "x.y"(%a) : (f32) -> (f32, f32)
      return %0#1, %a : f32, f32
    })") == Texts{"%0:1", "%a:0"});
  CHECK(resultsOf(R"(node { name: "call" op: "f" } library { function {
      signature { name: "f" input_arg { name: "x" type: DT_FLOAT }
                  output_arg { name: "lost" type: DT_FLOAT } output_arg { name: "y" type: DT_FLOAT } }
      ret { key: "y" value: "x" } } })",
                  "f") == Texts{"none", "x:0"});
}

// From the outermost.
Texts scopesAround(ScopeTree& tree, SymbolTable& symbols, std::string_view name) {
  Texts names;
  for (ScopeId id = tree.scopeOf(symbols, name); id != kRootScope; id = tree[id].parent) {
    REQUIRE(tree[id].parent < id);
    names.emplace(names.begin(), tree[id].name);
  }
  return names;
}

TEST_CASE("a name is split at the slashes outside its brackets") {
  SymbolTable symbols;
  ScopeTree tree;
  const auto around = [&](std::string_view name) { return scopesAround(tree, symbols, name); };
  CHECK(around("a/b/add") == Texts{"a", "b"});
  CHECK(around("a/b/c/add") == Texts{"a", "b", "c"});
  CHECK(around("a/b/c") == Texts{"a", "b"});
  CHECK(around("a/b/mul;c/d/add") == Texts{"a", "b"});
  CHECK(around("a/bc/add") == Texts{"a", "bc"});
  CHECK(around("add").empty());
  CHECK(tree.size() == 5);
  CHECK(around("jit(a/b)").empty());
  CHECK(around("transpose(jvp(a/b))/while[x=c/d;e]/body/dot[y=f/g]") ==
        Texts{"transpose(jvp(a/b))", "while[x=c/d;e]", "body"});
  CHECK(around("a/cut[short/here") == Texts{"a"});
  CHECK(tree[tree.ancestorAt(tree.scopeOf(symbols, "a/b/c/add"), 2)].path == "a/b");

  std::string deep;
  for (int i = 0; i < 1000; ++i) deep += "s/";
  CHECK(around(deep + "add").size() == 64);
  CHECK(tree[tree.scopeOf(symbols, deep + "add")].path.str() + "/" == deep);
}

TEST_CASE("a revised copy keeps its ids, and outlives a module that it leaves as it was") {
  auto original = readContents(R"(HloModule m
    ENTRY main {
      k = f32[20] constant({...}), metadata={op_name="a/k"}
      ROOT n = f32[20] negate(k), control-predecessors={k}
    })");
  const Texts outline = outlineOf(*original);
  const auto give = [](ModuleBuilder& builder, NodeId node, const Gap& gap, Attribute& attribute) {
    if (node != kNone) attribute = {attribute.key, builder.intern("a " + gap.what)};
  };
  const Module revised = ModuleBuilder(original->copy(), {.onWithheld = give}).finish();
  const Module plain = ModuleBuilder(original->copy()).finish();
  CHECK(original->findAttribute(0, "literal")->isWithheld());
  original.reset();
  CHECK(outlineOf(plain) == outline);
  CHECK(revised.findAttribute(0, "literal")->value == "a constant");
  CHECK(revised.scope(0).path == "a");
  CHECK(inputsOf(revised, 1) == Texts{"k:0", "^k"});
}

}  // namespace
}  // namespace opdiff::test
