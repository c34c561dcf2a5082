#include "core/graph/module_builder.h"
#include "tests/support/catch.h"

namespace opdiff {
namespace {

TEST_CASE("symbols of different tables compare by text and outlive growth") {
  SymbolTable one;
  SymbolTable two;
  const Symbol add = one.intern("add");
  for (int i = 0; i < 20000; ++i) one.intern("name" + std::to_string(i));
  CHECK(add.view().data() == one.intern("add").view().data());
  CHECK(add == two.intern("add"));
  CHECK(add != two.intern("sub"));
  CHECK(one.intern("") == Symbol());
}

TEST_CASE("a kept symbol equals the interned one") {
  SymbolTable table;
  const Symbol kept = table.keep("%12");
  CHECK(kept == table.intern("%12"));
  CHECK(kept.hash() == hashBytes("%12"));
  CHECK(kept != table.keep("%13"));
  CHECK(table.keep("").empty());
}

TEST_CASE("values that come after a higher key follow the earlier ones of their own") {
  using Lists = std::vector<std::vector<int>>;
  GroupedBuilder<int> builder;
  int next = 0;
  for (const std::uint32_t key : {0, 1, 1, 3, 1, 5, 2, 3, 5, 1}) builder.add(key, next++);
  const Grouped<int> grouped = std::move(builder).finish(7);
  Lists lists;
  for (std::size_t key = 0; key < 7; ++key) lists.emplace_back(grouped[key].begin(), grouped[key].end());
  CHECK(lists == Lists{{0}, {1, 2, 4, 9}, {6}, {3, 7}, {}, {5, 8}, {}});
}

TEST_CASE("a tuple type is spelled and sized from its members") {
  ModuleBuilder builder({"test"}, "test");
  const Type* matrix = builder.arrayType("f32", "[2,3]", "{1,0}", 24);
  const Type* tuple = builder.tupleType(std::array{matrix, builder.arrayType("s32", "[]", "", 4)});
  CHECK(tuple->text.str() == "(f32[2,3]{1,0}, s32[])");
  CHECK(tuple->shape.str() == "(f32[2,3], s32[])");
  CHECK(tuple->bytes == 28);
  CHECK(matrix == builder.arrayType("f32", "[2,3]", "{1,0}", 24));
  CHECK_FALSE(builder.tupleType(std::array{matrix, builder.arrayType("f32", "", "", {})})->bytes.has_value());
}

TEST_CASE("parts added in any order end up on their nodes") {
  ModuleBuilder builder({"test"}, "test");
  const GraphId main = builder.addGraph({.name = builder.intern("main")});
  const NodeId user = builder.addNode({.name = builder.intern("user"), .graph = main});
  const NodeId second = builder.addNode({.graph = main, .position = 1, .opClass = OpClass::kParameter});
  const NodeId first = builder.addNode({.graph = main, .position = 0, .opClass = OpClass::kParameter});
  builder.addControlInput(user, first);
  builder.addInput(user, second, 2);
  builder.addInput(user, first);
  builder.addAttribute(user, {builder.intern("b"), builder.intern("2")});
  builder.addAttribute(user, {builder.intern("a"), builder.intern("1")});
  const Module module = std::move(builder).finish();

  CHECK(module.graph(main).parameters == std::vector{first, second});
  REQUIRE(module.dataInputs(user).size() == 2);
  CHECK(module.dataInputs(user)[0].port == 2);
  CHECK(module.dataInputs(user)[1].slot == 1);
  REQUIRE(module.controlInputs(user).size() == 1);
  CHECK(module.controlInputs(user)[0].producer == first);
  CHECK(module.outputs(first).size() == 2);
  CHECK(module.attributes(user)[0].key.str() == "a");
  CHECK(module.findAttribute(user, "b")->value.str() == "2");
  CHECK(module.findAttribute(user, "c") == nullptr);
}

}  // namespace
}  // namespace opdiff
