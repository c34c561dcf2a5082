#include "core/read/constant.h"

#include <initializer_list>

#include "tests/support/catch.h"

namespace opdiff {
namespace {

std::string bytesOf(std::string_view type, std::initializer_list<std::string_view> numbers) {
  std::string bytes;
  for (const std::string_view number : numbers) REQUIRE(appendNumber(*findElementType(type), number, bytes));
  return bytes;
}

ConstantText textOf(std::string_view type, std::int64_t count, std::initializer_list<std::string_view> numbers) {
  return constantText(*findElementType(type), count, bytesOf(type, numbers));
}

TEST_CASE("a small constant is written in full") {
  CHECK(textOf("f32", 1, {"0.100000001"}).value == "0.1");
  CHECK(textOf("f64", 4, {"5e-1", "-inf", "nan", "-0"}).value == "{0.5, -inf, nan, -0}");
  CHECK(textOf("c64", 2, {"1", "2", "0", "-3"}).value == "{(1, 2), (0, -3)}");
  CHECK(textOf("pred", 2, {"1", "false"}).value == "{true, false}");
  CHECK(textOf("s4", 2, {"-8", "7"}).value == "{-8, 7}");
  CHECK(textOf("u64", 1, {"18446744073709551615"}).value == "18446744073709551615");
  CHECK(textOf("f32", 0, {}).value == "{}");
}

TEST_CASE("a splat equals its list, and is never expanded") {
  CHECK(textOf("s32", 3, {"7", "7", "7"}).value == "all 7");
  CHECK(textOf("s32", std::int64_t{1} << 60, {"7"}).value == "all 7");
  CHECK(textOf("f32", 3, {}).value == "all 0");
  CHECK(textOf("s32", 4, {"1", "2"}).value == "{1, 2, 2, 2}");
  CHECK(textOf("s32", 100, {"1", "2"}).value == textOf("s32", 100, {"1", "2", "2"}).value);
}

TEST_CASE("a large constant keeps a hash of every element") {
  const ElementType& u8 = *findElementType("u8");
  std::string bytes(5000, '\1');
  bytes[4321] = 2;
  const ConstantText text = constantText(u8, 5000, bytes);
  CHECK(text.value.starts_with("{1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, …} 5,000 values, hash "));
  CHECK(text.preview == "{1, 1, 1, 1, 1, 1, …}");
  bytes[4000] = 2;
  CHECK(constantText(u8, 5000, bytes).value != text.value);
}

TEST_CASE("narrow floats round to the nearest value, and ties to the even one") {
  CHECK(bytesOf("f16", {"1", "-65504", "65520", "6e-8"}) == std::string("\x00\x3c\xff\xfb\x00\x7c\x01\x00", 8));
  CHECK(bytesOf("bf16", {"257", "259"}) == "\x80\x43\x82\x43");
  CHECK(bytesOf("f8e4m3fn", {"448", "nan"}) == "\x7e\x7f");
  CHECK(bytesOf("f8e4m3fnuz", {"240", "nan", "-0"}) == std::string("\x7f\x80\x00", 3));
  CHECK(bytesOf("f8e8m0fnu", {"1", "0.25"}) == "\x7f\x7d");
  CHECK(textOf("bf16", 1, {"0.1001"}).value == "0.1");
}

TEST_CASE("every value of a narrow float reads back from its text") {
  const ElementType& type =
      *findElementType(GENERATE("f16", "bf16", "f8e3m4", "f8e4m3fn", "f8e5m2fnuz", "f8e8m0fnu", "f4e2m1fn"));
  std::vector<std::uint64_t> lost;
  for (std::uint64_t bits = 0; bits < std::uint64_t{1} << type.bits; ++bits) {
    if (parseFloat(type.format, floatText(type.format, bits)) != bits) lost.push_back(bits);
  }
  CHECK(lost.empty());
}

TEST_CASE("a number that its type cannot hold is refused") {
  std::string bytes;
  CHECK_FALSE(appendNumber(*findElementType("s8"), "128", bytes));
  CHECK_FALSE(appendNumber(*findElementType("u8"), "-1", bytes));
  CHECK_FALSE(appendNumber(*findElementType("f32"), "1.5x", bytes));
  CHECK(bytes.empty());
}

TEST_CASE("an array's size is unknown if it overflows or its type is") {
  using Dimensions = std::vector<std::int64_t>;
  CHECK(arrayBytes("bf16", Dimensions{8, 16}) == 256);
  CHECK_FALSE(arrayBytes("f32", Dimensions{std::int64_t{1} << 62}));
  CHECK_FALSE(arrayBytes("f32", Dimensions{-1}));
  CHECK_FALSE(arrayBytes("string", Dimensions{1}));
}

}  // namespace
}  // namespace opdiff
