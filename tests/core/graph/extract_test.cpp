#include "core/graph/extract.h"

#include <algorithm>

#include "tests/core/read/reading.h"
#include "tests/support/catch.h"

namespace opdiff::test {
namespace {

constexpr const char* kCalls = R"(
  node { name: "outside" op: "unused" }
  library {
    function { signature { name: "unused" } node_def { name: "lost" op: "NoOp" } }
    function { signature { name: "inner" } node_def { name: "again" op: "outer" } }
    function {
      signature { name: "outer" input_arg { name: "x" type: DT_FLOAT } output_arg { name: "y" type: DT_FLOAT } }
      node_def { name: "call" op: "inner" }
      node_def { name: "odd" op: "Odd" input: "x" input: "^call" attr { key: "n" value { i: 3 } } }
      ret { key: "y" value: "odd:rest:1" }
    }
  })";

Texts sorted(Texts texts) {
  std::ranges::sort(texts);
  return texts;
}

TEST_CASE("an extracted graph keeps what it calls, and outlives its module") {
  auto whole = readContents(kCalls);
  const Module part = extractModule(*whole, whole->findGraph("outer").value());
  whole.reset();

  CHECK(outlineOf(part) ==
        Texts{"again outer f32", "x _Arg f32", "call inner", "odd Odd x:0 ^call n=3", "y _Retval odd:? f32"});
  REQUIRE(part.graphs().size() == 2);
  const Graph& entry = part.graph(part.entry());
  CHECK(entry.name.str() == "outer");
  CHECK(entry.kind == GraphKind::kTopLevel);
  CHECK(entry.parameters == std::vector{nodeNamed(part, "x", "outer")});
  REQUIRE(entry.roots == std::vector{nodeNamed(part, "y", "outer")});
  CHECK(part.inputs(entry.roots[0])[0].portName.str() == "rest:1");
  CHECK(part.callees(nodeNamed(part, "again", "inner"))[0].graph == part.entry());
}

TEST_CASE("extracting the entry of a real module loses nothing") {
  const auto whole = readData(GENERATE("hlo/while_swap.after.txt", "tf/while_function.pbtxt"));
  const Module part = extractModule(*whole, whole->entry());
  CHECK(sorted(outlineOf(part)) == sorted(outlineOf(*whole)));
  CHECK(part.graphs().size() == whole->graphs().size());
  CHECK(part.graph(part.entry()).attributes.size() == whole->graph(whole->entry()).attributes.size());
  CHECK(part.family().name == whole->family().name);
}

}  // namespace
}  // namespace opdiff::test
