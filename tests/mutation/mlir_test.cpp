#include <array>

#include "tests/mutation/bytecode_parts.h"
#include "tests/mutation/survey.h"
#include "tests/support/catch.h"

namespace opdiff::test {
namespace {

constexpr auto kHarmlessInMlir = std::to_array<Harmless>({
    {"Source locations, and who wrote the file", "location, producer, export.serialization_version.*"},
    {"Names that nothing refers to: of the module, of its only function, of a block",
     "symbol's name, visibility, block label, export.function_name.*"},
    {"A file need not record the names of its arguments and results", "scope for argument's name",
     "argument's name, jax.result_info"},
    {"One meaning has several spellings", "return's dialect, op's version, attribute's kind, export.nr_devices_short"},
    {"Bytecode's hints to its reader", "op name count, op's registration"},
    {"Defaults", "", "mhlo.num_partitions=1 : i32, mhlo.num_replicas=1 : i32, memory_space, nr_devices"},
    // Each was tried on jaxlib. Another seed flips other bits, and finds a few more such coincidences.
    {"Single bits, after which MLIR refuses the file, reads the same module, or finds no name for a result",
     "builtin type of kind 0=436^4, builtin attribute of kind 8=216^2, section id=678^2, op name=612^4, "
     "vhlo attribute of kind 6=428^8, result type=649^16, result type=657^16, function's property=1469^4, "
     "memory_space=1810^1"},
});

constexpr auto kMlirTextFields = std::to_array<TextField>({
    {"location", R"(^«?#loc| loc\(«#loc\d*»\))"},
    {"symbol's name", R"(^(module|  func\.func public) «@)"},
    {"scope for argument's name", R"( loc\(«"[^"]*"»\).* → "jit\()"},
    {"block label", R"(^ +«\^bb0»)"},
    {"return's dialect", R"(^ +«(stablehlo\.|sdy\.)?return»)"},
    {"attribute's kind", R"( = «#(sdy\.sharding|stablehlo\.channel_handle)»<)"},
});

TEST_CASE("no edit to an MLIR file passes as the same unless it is harmless") {
  Survey survey(kHarmlessInMlir);
  survey.mutateFile("mutation/step.mlir", tokens(kMlirTextFields));
  survey.mutateFile("mlir/sharded.mlir", tokens(kMlirTextFields));
  survey.mutateFile("mutation/step.mlirbc", bytecode);
  survey.mutateFile("mlir/sharded.mlirbc", bytecode);
  survey.mutateFile("mlir/sharded.vhlo-1.13.7.mlirbc", bytecode);
  survey.mutateFile("mutation/step.jaxexport", bytecode);
  survey.finish();
}

}  // namespace
}  // namespace opdiff::test
