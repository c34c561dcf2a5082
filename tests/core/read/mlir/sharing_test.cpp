// The readers do their work once for ops that are alike, and index names by their numbers. Neither may show.
#include <string>

#include "tests/core/read/reading.h"
#include "tests/support/catch.h"

namespace opdiff::test {
namespace {

TEST_CASE("ops that share their attributes keep their own types, keys and locations") {
  const auto module = readContents(R"(#list = [1]
    func.func @main() {
      %0 = "x.y"() {a = #list} : () -> tensor<2xf32> loc("p/first")
      %1 = "x.y"() {a = #list} : () -> tensor<3xf32>
      %2 = "x.y"() {b = #list} : () -> tensor<2xf32>
      %3 = "x.z"() {a = #list} : () -> tensor<2xf32>
      %4 = "x.y"() {a = #list} : () -> tensor<2xf32> loc("q/last")
    })");
  const auto node = [&](const char* name) { return module->node(nodeNamed(*module, name)); };
  CHECK(node("%1").identity.str() == "f32[3]");
  CHECK(attributesOf(*module, nodeNamed(*module, "%2")) == Texts{"b=[1]"});
  CHECK(node("%3").op.str() == "x.z");
  CHECK(node("%3").origin.scope == kRootScope);
  CHECK(module->scope(nodeNamed(*module, "%4")).path.str() == "q");
  CHECK(node("%4").origin.line == 7);
}

TEST_CASE("equal calls in two modules go each to their own module's function") {
  const auto module = readContents(R"(#callee = [@f]
    module @a {
      func.func @main() { "func.call"() {callee = #callee} : () -> () }
      func.func @f() { return }
    }
    module @b {
      func.func @main() { "func.call"() {callee = #callee} : () -> () }
      func.func @f() { return }
    })");
  CHECK(calleesOf(*module, nodeNamed(*module, "call")) == Texts{"callee 0=f"});
  CHECK(calleesOf(*module, nodeNamed(*module, "call", "main (b)")) == Texts{"callee 0=f (b)"});
}

TEST_CASE("a value is found by its name, whatever its number") {
  const auto definition = [](const std::string& name) { return name + " = \"x.y\"() : () -> f32\n"; };
  // %900 comes long before the numbers around it.
  std::string body = definition("%900") + definition("%07") + definition("%4294967296") + definition("%7x");
  for (int i = 0; i < 1000; ++i) body += i == 900 ? "" : definition("%" + std::to_string(i));
  const auto module = readContents("func.func @main() {\n" + body + "x.use %900, %07, %7, %7x, %4294967296, %0\n}");
  CHECK(inputsOf(*module, nodeNamed(*module, "use")) ==
        Texts{"%900:0", "%07:0", "%7:0", "%7x:0", "%4294967296:0", "%0:0"});
  CHECK(readingCause("func.func @main() {\n" + body + definition("%900") + "}") == "f:1005:1: %900 is defined twice");
}

}  // namespace
}  // namespace opdiff::test
