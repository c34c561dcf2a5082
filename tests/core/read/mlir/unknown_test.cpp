// Values that a file withholds, or that cannot be decoded.
#include <string>

#include "tests/core/diff/diff_support.h"
#include "tests/core/read/reading.h"
#include "tests/support/catch.h"

namespace opdiff::test {
namespace {

const std::string kElided = "dense_resource<__elided__> : tensor<2xf32>";
const std::string kGiven = "dense<[1.0, 2.0]> : tensor<2xf32>";

std::string withAttribute(const std::string& value) {
  return "func.func @main(%a: f32) {\n%0 = \"x.y\"(%a) {k = " + value + "} : (f32) -> f32\nreturn %0 : f32\n}\n";
}

TEST_CASE("an elided value counts as an uncompared constant on any op") {
  const DiffPtr diff = diffOf(withAttribute(kElided), withAttribute(GENERATE(kElided, kGiven)));
  CHECK(flagged(*diff).empty());
  CHECK(diff->uncomparedConstants() == 1);
}

TEST_CASE("the members around an elided one are compared") {
  const auto dictionary = [](const std::string& value) {
    return withAttribute("{a = 1, b = " + value + ", c = 2, d = [" + value + ", \"x\"]}");
  };
  const std::string before = dictionary(kElided);
  const std::string after = dictionary(GENERATE(kElided, kGiven));
  CHECK(flagged(*diffOf(before, after)).empty());
  CHECK(diffOf(before, after)->uncomparedConstants() == 1);
  CHECK(flagged(*diffOf(before, replaced(after, "a = 1", "a = 3"))) == Lines{"changed %0 attr"});
  CHECK(flagged(*diffOf(before, replaced(after, "c = 2", "c = 3"))) == Lines{"changed %0 attr"});
  CHECK(flagged(*diffOf(replaced(after, "\"x\"", "\"y\""), before)) == Lines{"changed %0 attr"});
}

TEST_CASE("a long value with an elided member is no change") {
  const std::string padding = "\"" + std::string(5000, 'p') + "\"";
  const DiffPtr diff =
      diffOf(withAttribute("[" + padding + ", " + kElided + "]"), withAttribute("[" + padding + ", " + kGiven + "]"));
  CHECK(flagged(*diff).empty());
  CHECK(diff->uncomparedConstants() == 1);
}

TEST_CASE("what bytecode does not decode is counted even against itself") {
  // An arith.cmpf, whose properties are not known, and an argument of a scalable vector type.
  const std::string bytes = dataBytes("mlir/undecoded.mlirbc");
  CHECK(diffOf(bytes, bytes)->uncomparedConstants() == 2);
  const std::string portable = dataBytes("mlir/sharded.vhlo-1.13.7.mlirbc");
  CHECK(diffOf(portable, portable)->uncompared() == 0);
}

TEST_CASE("a resource inside a dialect's attribute is compared by its contents") {
  const std::string bare = withAttribute("#x.blob<dense_resource<w> : tensor<1xi8>>");
  const std::string text = bare + "{-# dialect_resources: {builtin: {w: \"0x0100000007\"}} #-}";
  CHECK(flagged(*diffOf(text, replaced(text, "07", "08"))) == Lines{"changed %0 attr"});
  CHECK(diffOf(text, replaced(replaced(text, "<w>", "<v>"), "w: ", "v: "))->verdict() == Verdict::kIdentical);
  CHECK(diffOf(text, bare)->uncomparedConstants() == 1);
}

}  // namespace
}  // namespace opdiff::test
