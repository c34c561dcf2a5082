#include <array>

#include "tests/mutation/bytecode_parts.h"
#include "tests/mutation/survey.h"
#include "tests/support/catch.h"

namespace opdiff::test {
namespace {

constexpr auto kHarmlessInMlir = std::to_array<Harmless>({
    // Text.
    {R"re(^(drop «#loc|change «?#loc)|^change .* loc\(«#loc\d*»\))re", "source locations"},
    {R"re(^change (module|  func\.func public) «@)re", "the name of the module and of its only public function"},
    {R"re(^drop .*\{«jax\.result_info = )re", "a file need not record its results' names"},
    {R"re(^change .* : \([^()]*«[^()]*\) -> |^change +(stablehlo\.|sdy\.)?return [^«]* : .*«|^change +func\.func .* -> \((.*, )?tensor<[\w]*«)re",
     "the type of an operand or a function's result repeats that of the value"},
    {R"re(^change +«(stablehlo\.|sdy\.)?return» .* → (stablehlo\.|sdy\.)?return$)re", "each returns its operands"},

    {R"re(^change .* loc\(«"[^"]*"»\).* → "jit\()re",
     "an op's scope is no name, and a file need not record its arguments' names"},
    {R"re(^change +«\^bb0»)re", "the label of a block that nothing jumps to"},
    {R"re(^drop module .*«(, )?mhlo\.num_(partitions|replicas) = 1 )re", "the default"},
    {R"re(^change .* = «#(sdy\.sharding|stablehlo\.channel_handle)»<|^change .*<handle = 1, «type»)re",
     "the kind of an attribute follows from its key, and a channel has no other second member"},

    // Bytecode.
    {R"re(^flip (producer|location),)re", "the writer's name and source locations"},
    {R"re(^flip argument's name away,)re", "a file need not record its arguments' names"},
    {R"re(^flip (symbol's name|visibility),)re", "of the module and of its only function"},
    {R"re(^flip function's type,)re", "it repeats the types of the function's arguments and of what it returns"},
    {R"re(^flip op's version,)re", "a VHLO op's version only tells which attributes it is written with"},
    {R"re(^flip op's name, byte \d+ \^ 0x02)re", "whether the writer knew the op"},
    {R"re(^flip (padding|table size|op name count),)re", "filling, and hints of sizes"},

    {R"re(^flip (builtin type of kind 0, byte 436|builtin attribute of kind 8, byte 216) )re",
     "the integer type of a count of devices"},
    {R"re(^flip section id, byte 678 )re", "an empty section"},
    {R"re(^flip op name, byte 612 )re", "one dialect's return becomes another's"},
    {R"re(^flip result type, byte (649|657) )re", "VHLO's spelling of a type becomes the builtin one"},
    {R"re(^flip (vhlo attribute of kind 6, byte (428|500)|function's property, byte 1469) )re",
     "a result's name goes, or is copied to where it names nothing"},

    // jax.export.
    {R"re(^flip export\.[^,]*(slot|slot count|offset|children_names size), byte (26|42|1576|1580|1588|1596|1688|1736|1802|1876|1924|1932|1938|1992) )re",
     "these now lead to an equal part, to none where it held the default, or to names for children that do not exist"},
    {R"re(^flip export\.(function_name|serialization_version|nr_devices_short)\b)re",
     "a name, the version of the wrapping, and a copy of nr_devices for older JAX"},
});

TEST_CASE("no edit to an MLIR file passes as the same unless it is harmless") {
  Survey survey(kHarmlessInMlir);
  survey.mutateFile("mutation/step.mlir", tokens);
  survey.mutateFile("mlir/sharded.mlir", tokens);
  survey.mutateFile("mutation/step.mlirbc", bytecode);
  survey.mutateFile("mlir/sharded.mlirbc", bytecode);
  survey.mutateFile("mlir/sharded.vhlo-1.13.7.mlirbc", bytecode);
  survey.mutateFile("mutation/step.jaxexport", bytecode);
  survey.finish();
}

}  // namespace
}  // namespace opdiff::test
