// What a jax.export holds beside its module. The files were written by JAX.
#include <algorithm>
#include <string>

#include "tests/core/diff/diff_support.h"
#include "tests/core/read/reading.h"
#include "tests/support/catch.h"

namespace opdiff::test {
namespace {

std::string exportFile(const std::string& name) { return dataBytes("mlir/" + name + ".jaxexport"); }

std::string fieldOf(const std::string& name, const std::string& key, const std::string& graph = "main") {
  const auto module = readContents(exportFile(name));
  const std::vector<Attribute>& attributes = graphNamed(*module, graph).attributes;
  const auto found =
      std::ranges::find_if(attributes, [&](const Attribute& each) { return each.key == "export." + key; });
  REQUIRE(found != attributes.end());
  return found->value.str();
}

TEST_CASE("an export against its own module shows no change") {
  const DiffPtr diff = diffOf(dataBytes("mlir/dynamic.mlir"), exportFile("dynamic"));
  CHECK(flagged(*diff).empty());
  CHECK(graphChanges(*diff).empty());
  CHECK(countOf(diff->withheld()) == 0);
}

TEST_CASE("an export's fields are its entry's attributes") {
  CHECK(fieldOf("dynamic", "in_avals") == "[f32[b,8], f32[8,4]]");
  CHECK(fieldOf("dynamic", "uses_global_constants") == "true");
  CHECK(fieldOf("key", "out_avals") == "[key<fry>[]]");
  CHECK(fieldOf("key", "calling_convention_version") == "10");
  CHECK(fieldOf("unchecked", "disabled_safety_checks") == R"([custom_call "foo"])");
  CHECK(fieldOf("named_sharding", "nr_devices") == "4");
  CHECK(fieldOf("named_sharding", "in_shardings") ==
        R"([sharding<memory_kind = "device", )"
        R"(mesh = mesh<names = ["a", "b"], sizes = [2, 2], types = [auto, auto]>, spec = [["a"]]>])");
  CHECK(fieldOf("vjp", "vjp_order") == "1");
  CHECK(fieldOf("vjp", "in_avals", "vjp/main") == "[f32[4], f32[4]]");
}

TEST_CASE("an export's platforms and trees are compared") {
  const std::string bytes = exportFile("trees");
  // The VJP, which has its own platforms and trees, comes first in the file.
  const auto edit = [&](const std::string& from, const std::string& to) {
    return graphChanges(*diffOf(bytes, std::string(bytes).replace(bytes.rfind(from), from.size(), to)));
  };
  CHECK(edit("tpu", "cpu") == Lines{R"(attr export.platforms: ["tpu"] > ["cpu"])"});
  CHECK(edit("bias", "beta") == Lines{R"(attr export.in_tree: (({"bias": *}, None), {}) > (({"beta": *}, None), {}))"});
  CHECK(readingCause(bytes.substr(0, bytes.rfind("bias"))) ==
        "f: a part of the export cannot be read; it is truncated or damaged");
}

TEST_CASE("an export that lists each aval and sharding once equals one that spells them out") {
  CHECK(diffOf(exportFile("named_sharding"), exportFile("named_sharding.indexed"))->verdict() == Verdict::kEquivalent);
}

TEST_CASE("exports that differ only in a custom VJP are different") {
  CHECK(rewriteLines(*diffOf(exportFile("vjp"), exportFile("vjp_other"))) ==
        Lines{"1 × stablehlo.constant value: 2 → 3"});
  CHECK(diffOf(exportFile("vjp"), exportFile("vjp"))->verdict() == Verdict::kIdentical);
}

TEST_CASE("an export that is cut anywhere behind the start of its module is refused") {
  const std::string bytes = exportFile("unchecked");
  // The function's name comes last, and is not read.
  for (std::size_t size = bytes.find("ML\xefR") + 4; size < bytes.size() - 16; ++size) {
    CAPTURE(size);
    CHECK(readingCause(bytes.substr(0, size)) == "f: a part of the export cannot be read; it is truncated or damaged");
  }
}

TEST_CASE("a field of a newer export is withheld") {
  std::string bytes = exportFile("unchecked");
  // The root's vtable is copied to the end of the file, and gains a field 40 that lies where field 1 does.
  const auto byteAt = [&](std::size_t at) { return static_cast<unsigned char>(bytes.at(at)); };
  const std::size_t root = byteAt(0);
  const std::size_t vtable = root - byteAt(root);
  std::string longer = bytes.substr(vtable, byteAt(vtable));
  longer.resize(2 * (2 + 40));
  longer += longer.substr(2 * (2 + 1), 2);
  longer[0] = static_cast<char>(longer.size());
  const auto distance = static_cast<std::uint32_t>(root - bytes.size());
  for (int i = 0; i < 4; ++i) bytes[root + i] = static_cast<char>(distance >> (8 * i));

  const DiffPtr diff = diffOf(exportFile("unchecked"), bytes + longer);
  CHECK(diff->verdict() == Verdict::kInconclusive);
  REQUIRE(diff->withheld().size() == 1);
  CHECK(diff->withheld()[0].gap.what == "export field");
}

TEST_CASE("an export whose avals all share one long shape is refused in time") {
  constexpr std::uint32_t kCount = 100'000;
  std::string bytes = exportFile("unchecked");
  const auto wordOf = [](std::size_t number) {
    std::string word;
    for (int i = 0; i < 4; ++i) word += static_cast<char>(number >> (8 * i));
    return word;
  };
  // Every item refers to what lies `gap` bytes behind the list.
  const auto listOf = [&](std::size_t gap) {
    std::string list = wordOf(kCount);
    for (std::size_t left = kCount; left > 0; --left) list += wordOf(4 * left + gap);
    return list;
  };
  const auto byteAt = [&](std::size_t at) -> std::size_t { return static_cast<unsigned char>(bytes.at(at)); };
  const std::size_t root = byteAt(0);
  const std::size_t inAvals = root + byteAt(root - byteAt(root) + 10);
  bytes.replace(inAvals, 4, wordOf(bytes.size() - inAvals));
  // A vtable with only the shape, and its table.
  bytes += listOf(8) + wordOf(0x00080008) + wordOf(0x00040000) + wordOf(8) + wordOf(4);
  bytes += listOf(0) + wordOf(200) + std::string(200, 'b') + wordOf(0);
  CHECK(readingCause(bytes) == "f: the graphs expand past the limit of 16 MiB plus 256 times the file's size");
}

}  // namespace
}  // namespace opdiff::test
