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
  CHECK(countOf(diff->withheld()) == 1);
}

TEST_CASE("the members around an elided one are compared") {
  const auto dictionary = [](const std::string& value) {
    return withAttribute("{a = 1, b = " + value + ", c = 2, d = [" + value + ", \"x\"]}");
  };
  const std::string before = dictionary(kElided);
  const std::string after = dictionary(GENERATE(kElided, kGiven));
  CHECK(flagged(*diffOf(before, after)).empty());
  CHECK(countOf(diffOf(before, after)->withheld()) == 1);
  CHECK(flagged(*diffOf(before, replaced(after, "a = 1", "a = 3"))) == Lines{"changed %0 attr"});
  CHECK(flagged(*diffOf(before, replaced(after, "c = 2", "c = 3"))) == Lines{"changed %0 attr"});
  CHECK(flagged(*diffOf(replaced(after, "\"x\"", "\"y\""), before)) == Lines{"changed %0 attr"});
}

TEST_CASE("an elided member stands for exactly one, under its own key") {
  const auto verdict = [](const std::string& before, const std::string& after) {
    return diffOf(withAttribute(replaced(before, "X", kElided)), withAttribute(after))->verdict();
  };
  CHECK(verdict("[X, 3]", "[[1, 2], 3]") == Verdict::kInconclusive);
  CHECK(verdict("[X, 3]", "[1, 2, 3]") == Verdict::kDifferent);
  CHECK(verdict("[X]", "[]") == Verdict::kDifferent);
  CHECK(verdict("[X]", "3") == Verdict::kDifferent);
  CHECK(verdict("{a = X}", "{b = 1}") == Verdict::kDifferent);
  CHECK(verdict("[X, 1, 2]", "[0, 1, " + kElided + "]") == Verdict::kInconclusive);
  CHECK(verdict("[X, 1, 2]", "[0, 7, " + kElided + "]") == Verdict::kDifferent);
  // A question mark that the file gives is a value like any other.
  CHECK(verdict(R"(["why?", X])", R"(["why!", 1])") == Verdict::kDifferent);
}

TEST_CASE("a long value with an elided member is no change") {
  const std::string padding = "\"" + std::string(5000, 'p') + "\"";
  const DiffPtr diff =
      diffOf(withAttribute("[" + padding + ", " + kElided + "]"), withAttribute("[" + padding + ", " + kGiven + "]"));
  CHECK(flagged(*diff).empty());
  CHECK(countOf(diff->withheld()) == 1);
}

TEST_CASE("what bytecode does not decode is counted even against itself") {
  // An arith.cmpf, whose properties are not known, and an argument of a scalable vector type.
  const std::string bytes = dataBytes("mlir/undecoded.mlirbc");
  CHECK(countOf(diffOf(bytes, bytes)->withheld()) == 2);
  const std::string portable = dataBytes("mlir/sharded.vhlo-1.13.7.mlirbc");
  CHECK(diffOf(portable, portable)->uncompared() == 0);
}

TEST_CASE("a resource inside a dialect's attribute is compared by its contents") {
  const std::string bare = withAttribute("#x.blob<dense_resource<w> : tensor<1xi8>>");
  const std::string text = bare + "{-# dialect_resources: {builtin: {w: \"0x0100000007\"}} #-}";
  CHECK(flagged(*diffOf(text, replaced(text, "07", "08"))) == Lines{"changed %0 attr"});
  CHECK(diffOf(text, replaced(replaced(text, "<w>", "<v>"), "w: ", "v: "))->verdict() == Verdict::kIdentical);
  CHECK(countOf(diffOf(text, bare)->withheld()) == 1);
}

// "what: advice" of the one thing that keeps a file from being called the same as itself.
std::string gapIn(const std::string& contents) {
  const DiffPtr diff = diffOf(contents, contents);
  CHECK(diff->verdict() == Verdict::kInconclusive);
  REQUIRE(diff->withheld().size() == 1);
  return diff->withheld()[0].gap.what + ": " + diff->withheld()[0].gap.advice;
}

TEST_CASE("each thing that MLIR text withholds has its own advice") {
  const std::string whole = withAttribute(kGiven);
  const std::string header = "// -----// IR Dump After CSE (cse) //----- //\n";
  CHECK(gapIn(withAttribute(kElided)).starts_with("constant: MLIR's printer elided"));
  CHECK(gapIn(withAttribute(R"(opaque<"_", "0xDEADBEEF"> : tensor<2xf32>)")).starts_with("constant: MLIR's printer"));
  CHECK(gapIn(withAttribute("dense_resource<w> : tensor<2xf32>")).starts_with("constant: the file lacks the data"));
  CHECK(gapIn(header + whole + header).starts_with("log section: "));
  CHECK(gapIn(header + header + whole).starts_with("log section: "));
  CHECK(gapIn(header + whole + header + whole + " loc(#loc1)").starts_with("part: the file ends before"));
  CHECK(gapIn(replaced(whole, "(%a) {", "(%b) {")).starts_with("value: it is used but not defined"));
  CHECK(gapIn(whole + R"({-# dialect_resources: {x: {w: "0x0100000007"}} #-})").starts_with("dialect resource: "));
  CHECK(diffOf(whole, whole + "// -----\n")->verdict() == Verdict::kIdentical);
  CHECK(diffOf(whole, whole + R"({-# external_resources: {mlir_reproducer: {pipeline: "cse"}} #-})")->verdict() ==
        Verdict::kIdentical);
}

TEST_CASE("each of several modules has its own resources") {
  const auto module = [](const std::string& byte) {
    return "module {\n" + withAttribute("dense_resource<w> : tensor<1xi8>") +
           "}\n{-# dialect_resources: {builtin: {w: \"0x01000000" + byte + "\"}} #-}\n";
  };
  CHECK(flagged(*diffOf(module("07") + module("08"), module("07") + module("09"))) == Lines{"changed %0 attr"});
}

}  // namespace
}  // namespace opdiff::test
