// Constants that are not copied out of their files, and protos that are too large to parse.
#include <absl/strings/str_join.h>

#include <filesystem>
#include <numeric>

#include "core/base/status.h"
#include "core/diff/tensor_changes.h"
#include "core/read/file_in_hand.h"
#include "core/read/read_file.h"
#include "tests/core/diff/diff_support.h"
#include "tests/core/read/reading.h"
#include "tests/support/catch.h"
#include "tests/support/files.h"

namespace opdiff::test {
namespace {

constexpr std::size_t kManyFloats = 50'000;

std::string wireVarint(std::uint64_t value) {
  std::string bytes;
  for (; value >= 0x80; value >>= 7) bytes += static_cast<char>(value | 0x80);
  return bytes + static_cast<char>(value);
}

std::string wireNumber(std::uint64_t field, std::uint64_t value) { return wireVarint(field << 3) + wireVarint(value); }

// `missing` bytes are declared, but left for the caller to append.
std::string wireBytes(std::uint64_t field, const std::string& body, std::uint64_t missing = 0) {
  return wireVarint(field << 3 | 2) + wireVarint(body.size() + missing) + body;
}

// 0, 1, 2, …, but for the last.
std::vector<float> floatsEndingIn(float last) {
  std::vector<float> floats(kManyFloats);
  std::iota(floats.begin(), floats.end(), 0);
  floats.back() = last;
  return floats;
}

std::string rawBytesOf(const std::vector<float>& floats) {
  return {reinterpret_cast<const char*>(floats.data()), floats.size() * sizeof(float)};
}

std::string graphDefHolding(const std::string& elements) {
  const std::string shape = wireBytes(2, wireBytes(2, wireNumber(1, kManyFloats)));
  const std::string value = wireBytes(8, wireNumber(1, 1) + shape + wireBytes(4, elements));
  return wireBytes(
      1, wireBytes(1, "c") + wireBytes(2, "Const") + wireBytes(5, wireBytes(1, "value") + wireBytes(2, value)));
}

// The instruction's id follows the elements.
std::string hloProtoWithLiteral(const std::string& fields) {
  const std::string shape = wireNumber(2, 11) + wireNumber(3, kManyFloats);
  const std::string instruction = wireBytes(1, "c") + wireBytes(2, "constant") + wireBytes(3, shape) +
                                  wireBytes(8, wireBytes(1, shape) + fields) + wireNumber(35, 7);
  const std::string entry = wireBytes(1, "main") + wireBytes(2, instruction) + wireNumber(5, 1) + wireNumber(6, 7);
  return wireBytes(1, "m") + wireBytes(2, "main") + wireBytes(3, entry) + wireNumber(6, 1);
}

std::string hloProtoHolding(const std::string& elements) { return hloProtoWithLiteral(wireBytes(8, elements)); }

// The error for a sparse file that starts so.
std::string errorOfHugeFile(const std::string& start, std::uint64_t rest) {
  const ScratchFolder folder;
  const std::filesystem::path path = folder.write("huge.pb", start);
  std::filesystem::resize_file(path, start.size() + rest);
  return messageOf(readFile(path).status()).substr(path.string().size());
}

TEST_CASE("a large constant in a binary proto is compared element by element") {
  const auto protoHolding = GENERATE(&graphDefHolding, &hloProtoHolding);
  // An unknown field, which makes the constant the lesser part of its file.
  const std::string padding = GENERATE(std::string(), wireBytes(100, std::string(500'000, 'x')));
  const DiffPtr diff = diffOf(protoHolding(rawBytesOf(floatsEndingIn(1))) + padding,
                              protoHolding(rawBytesOf(floatsEndingIn(3.5))) + padding);
  REQUIRE(diff->tensorChanges().size() == 1);
  CHECK(elementsText(diff->tensorChanges().front()) == "1 of 50,000 elements changed, by up to 2.5");
}

TEST_CASE("a large constant reads the same from a binary proto as from text") {
  const std::vector<float> floats = floatsEndingIn(1);
  const std::string text = hlo("c = f32[50000] constant({" + absl::StrJoin(floats, ", ") + "})");
  const auto attributesIn = [](const std::string& file) { return attributesOf(*readContents(file), 0); };
  CHECK(attributesIn(hloProtoHolding(rawBytesOf(floats))) == attributesIn(text));
}

TEST_CASE("a large constant reads the same when it is packed in two parts") {
  const std::string elements = rawBytesOf(floatsEndingIn(1));
  const std::size_t cut = GENERATE(8, 100'000);
  const std::string parts = wireBytes(8, elements.substr(0, cut)) + wireBytes(8, elements.substr(cut));
  CHECK(diffOf(hloProtoHolding(elements), hloProtoWithLiteral(parts))->verdict() == Verdict::kIdentical);
}

TEST_CASE("damage behind a large constant is placed in the file") {
  const std::string whole = hloProtoHolding(rawBytesOf(floatsEndingIn(1)));
  CHECK(readingCause(whole + "\x07") ==
        "f: byte " + std::to_string(whole.size()) + ": the file is damaged: no field of Module fits here");
}

TEST_CASE("what is kept of a file shares its bytes only if it is most of them") {
  const auto [size, isShared] = GENERATE(table<std::size_t, bool>({{600'000, true}, {400'000, false}}));
  FileInHand file(std::string(1'000'000, 'x'));
  const std::shared_ptr<const KeptBytes> kept = FileInHand::keep(file.bytes().substr(0, size));
  CHECK(kept->owner->size() == 1'000'000);
  file.release();
  CHECK(kept->owner->size() == (isShared ? 1'000'000 : size));
  CHECK(kept->bytes == std::string(size, 'x'));
}

TEST_CASE("a message over protobuf's limit is refused by its declared size") {
  constexpr std::uint64_t kHuge = std::uint64_t{3} << 30;
  const std::string cause =
      ": this message is larger than protobuf's limit of 2 GiB; write the graph without its large constants";
  const std::string elements = rawBytesOf(floatsEndingIn(1));
  CHECK(errorOfHugeFile(hloProtoHolding(elements), kHuge) == ": byte 0" + cause);

  std::string nodes = graphDefHolding(elements);
  for (int i = 0; i < 10'000; ++i) nodes += wireBytes(1, wireBytes(1, std::to_string(i)) + wireBytes(2, "NoOp"));
  CHECK(errorOfHugeFile(nodes + wireBytes(1, "", kHuge), kHuge) == ": byte " + std::to_string(nodes.size()) + cause);
}

}  // namespace
}  // namespace opdiff::test
