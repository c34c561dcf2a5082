// Bytecode, and that every encoding of a module reads alike. The files were written by jaxlib and TensorFlow.
#include <string>

#include "tests/core/diff/diff_support.h"
#include "tests/core/read/reading.h"
#include "tests/support/catch.h"

namespace opdiff::test {
namespace {

std::string mlirFile(const std::string& name) { return dataBytes("mlir/" + name); }

TEST_CASE("an MLIR module is the same in every encoding") {
  const std::string file =
      GENERATE("scan_while.generic.mlir", "scan_while.loc.mlir", "scan_while.mlirbc", "scan_while.v0.mlirbc",
               "scan_while.v1.mlirbc", "scan_while.v2.mlirbc", "scan_while.v3.mlirbc", "scan_while.v4.mlirbc",
               "scan_while.v5.mlirbc", "scan_while.vhlo-0.9.0.mlirbc", "scan_while.vhlo-0.12.0.mlirbc",
               "scan_while.vhlo-1.13.7.mlirbc", "conv.generic.mlir", "conv.mlirbc", "conv.vhlo-0.9.0.mlirbc",
               "constants.mlirbc", "constants.vhlo-1.13.7.mlirbc", "resource.mlirbc", "sharded.mlirbc",
               "tf_executor.mlirbc", "narrow.mlirbc", "narrow.vhlo-1.17.0.mlirbc", "mhlo.mlirbc",
               "chlo_scan.generic.mlir", "chlo_scan.mlirbc", "scan_without_inits.mlirbc",
               "scan_without_inits.v5.mlirbc", "mesh_groups.mlirbc", "mesh_groups.vhlo-1.17.0.mlirbc");
  CAPTURE(file);
  const DiffPtr diff = diffOf(mlirFile(file.substr(0, file.find('.')) + ".mlir"), mlirFile(file));
  CHECK(flagged(*diff).empty());
  CHECK(graphChanges(*diff).empty());
  CHECK(diff->uncompared() == 0);
  CHECK(diff->ignored(Aspect::kNames) == 0);
  CHECK(warningsOf(diff->module(kAfter)).empty());
}

TEST_CASE("what an MLIR encoding withholds is counted and is no change") {
  const DiffPtr elided = diffOf(mlirFile("constants.mlir"), mlirFile("constants.elided.mlir"));
  CHECK(flagged(*elided).empty());
  CHECK(elided->uncompared() == 2);
  // VHLO has no place for the type of a collective's channel.
  const DiffPtr portable = diffOf(mlirFile("sharded.mlir"), mlirFile("sharded.vhlo-1.13.7.mlirbc"));
  CHECK(flagged(*portable).empty());
  CHECK(portable->uncompared() == 1);
}

TEST_CASE("an edit to MLIR text shows against the bytecode") {
  const DiffPtr diff =
      diffOf(mlirFile("scan_while.vhlo-1.13.7.mlirbc"), replaced(mlirFile("scan_while.mlir"), "dense<6>", "dense<7>"));
  CHECK(rewriteLines(*diff) == Lines{"1 × stablehlo.constant value: 6 → 7"});
}

TEST_CASE("an edit to mesh-axis replica groups shows against the bytecode") {
  const std::string bytecode = mlirFile(GENERATE("mesh_groups.mlirbc", "mesh_groups.vhlo-1.17.0.mlirbc"));
  const auto edit = [&](const std::string& from, const std::string& to) {
    return flagged(*diffOf(bytecode, replaced(mlirFile("mesh_groups.mlir"), from, to)));
  };
  CHECK(edit("(1)2", "(2)2") == Lines{"changed %0 attr"});
  CHECK(edit("[3, 2, 1, 0]", "[3, 1, 2, 0]") == Lines{"changed %5 attr"});
  CHECK(edit("all_reduce {", "all_reduce max {") == Lines{"changed %3 attr"});
}

TEST_CASE("Shardy's reduction reads alike in the pretty and the generic form") {
  const auto function = [](const std::string& op) {
    return "func.func @main(%x: tensor<f32>) {\n%0 = " + op + "\nreturn\n}";
  };
  const auto generic = [&](const std::string& number) {
    return function(R"("sdy.all_reduce"(%x) <{out_sharding = #sdy.sharding<@m, []>, )"
                    R"(reduction_axes = #sdy<axis_ref_list{"a"}>, reduction_op = )" +
                    number + " : i32}> : (tensor<f32>) -> tensor<f32>");
  };
  const auto pretty = [&](const std::string& word) {
    return function("sdy.all_reduce " + word + R"( {"a"} %x out_sharding=<@m, []> : tensor<f32>)");
  };
  CHECK(flagged(*diffOf(pretty(""), generic("0"))).empty());
  CHECK(flagged(*diffOf(pretty("max"), generic("1"))).empty());
  CHECK(changesOf(*diffOf(pretty("max"), generic("2")), "%0") == Lines{"attr reduction_op: max > min"});
}

TEST_CASE("bytecode gives types, constants and locations") {
  const auto narrow = readData("mlir/narrow.mlirbc");
  CHECK(outlineOf(*narrow) == Texts{"%arg0 argument f8e4m3fn[2]", "%arg1 argument f8e5m2[2]",
                                    "%arg2 argument f4e2m1fn[2]", "%arg3 argument f8e8m0fnu[2]",
                                    "%0 stablehlo.constant f8e4m3fn[2] location.source=-:2 value={0.5, 448}",
                                    "%1 stablehlo.add %arg0:0 %0:0 f8e4m3fn[2] location.source=-:3",
                                    "return stablehlo.return %1:0 location.source=-:4"});
  CHECK(readData("mlir/dynamic.jaxexport")->format() == "jax-export");
}

TEST_CASE("bytecode that is cut anywhere is refused") {
  const std::string bytes = mlirFile(GENERATE("scan_while.v0.mlirbc", "resource.mlirbc", "narrow.vhlo-1.17.0.mlirbc"));
  for (std::size_t size = 4; size < bytes.size(); ++size) {
    CAPTURE(size);
    REQUIRE(readingCause(bytes.substr(0, size)).starts_with("f: byte "));
  }
}

TEST_CASE("bytecode with a damaged byte is read or refused at a place") {
  const std::string bytes = mlirFile(GENERATE("sharded.vhlo-1.13.7.mlirbc", "resource.mlirbc"));
  for (std::size_t at = 4; at < bytes.size(); ++at) {
    for (const int flip : {0x01, 0x06, 0xff}) {
      std::string damaged = bytes;
      damaged[at] = static_cast<char>(damaged[at] ^ flip);
      const std::string cause = readingCause(damaged);
      CAPTURE(at, flip, cause);
      REQUIRE((cause == "read" || cause.starts_with("f: byte ")));
    }
  }
}

TEST_CASE("a newer bytecode container is refused by its number") {
  std::string bytes = mlirFile("narrow.mlirbc");
  bytes[4] = 7 << 1 | 1;
  CHECK(readingCause(bytes) ==
        "f: byte 5: bytecode version 7 is newer than opdiff, which reads 0 to 6; save the module as text");
}

TEST_CASE("an attribute of a newer StableHLO is skipped with a warning") {
  const std::string bytes = mlirFile("narrow.vhlo-1.17.0.mlirbc");
  // A tensor is code 15, a type, two bytes, 0.5 and 448.
  const std::size_t tensor = bytes.find("\x05\x30\x7e") - 2;
  REQUIRE(bytes.at(tensor) == (15 << 1 | 1));
  std::string newer = bytes;
  newer[tensor] = 60 << 1 | 1;
  const DiffPtr diff = diffOf(bytes, newer);
  CHECK(warningsOf(diff->module(kAfter)) ==
        Texts{"the vhlo attribute with code 60 cannot be decoded, and will not be compared"});
  CHECK(flagged(*diff).empty());
  CHECK(diff->verdict() == Verdict::kInconclusive);
}

TEST_CASE("bytecode gives the effects that text does") {
  const auto module = readData(GENERATE("mlir/mhlo.mlir", "mlir/mhlo.mlirbc"));
  Texts writers;
  for (const Node& node : module->nodes()) {
    if (node.effect != Effect::kPure) writers.push_back(node.detail.str());
  }
  CHECK(writers == Texts{"log"});
}

}  // namespace
}  // namespace opdiff::test
