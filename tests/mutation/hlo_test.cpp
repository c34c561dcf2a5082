#include <array>

#include "tests/mutation/survey.h"
#include "tests/support/catch.h"

namespace opdiff::test {
namespace {

constexpr auto kHarmlessInHlo = std::to_array<Harmless>({
    // Text.
    {R"re(^change (HloModule |ENTRY |  |  ROOT )«[%\w.]+»( =|,| \{| \())re",
     "the name of something that nothing refers to"},
    {R"re(^drop .*«, metadata=|^\w+ .*metadata=\{[^{}]*«)re", "source locations and scopes"},
    {R"re(^(drop «\d+ ["{]|\w+ \d+ («"|\{[^{}]*«)))re", "the tables of source locations"},
    {R"re(^change (ENTRY )?%[\w.]+ \(.*«.*\{ → )re", "a computation's signature repeats its parameters and its root"},
    {R"re(^drop .*«, (type=FLOAT|lhs_batch_dims=\{\}|indices_are_sorted=false|replica_groups=\{\})»)re", "the default"},
    {R"re(^drop HloModule .*«, entry_computation_layout=)re", "it then follows from the entry"},
    {R"re(^change .*(f8e4m3fn.*«nan».* → inf|f4e2m1fn.*«-6».* → -7)$)re", "the type rounds both numbers to one value"},
    {R"re(^change .*literal=s32\[2\]\{«0»\}|^\w+ \S*\(custom-call\)\.literal\.shape\.layout\b)re",
     "a vector has only one layout"},

    // Protos.
    {R"re(^\w+ (computations\.(instructions\([\w-]+\)\.)?|entry_computation_)?(name|id) = )re",
     "a name, or an id that nothing refers to"},
    {R"re(^(drop computations\.root_id = \d+:0|change computations\.root_id = (\d+:0 → \d+:0|\d+:1 → \d+:1|\d+:2 → 2))$)re",
     "only the low half of an id names the instruction"},
    {R"re(^drop schedule\.sequences\.\d+ = )re", "the instructions are listed in the same order"},
    {R"re(^\w+ (stack_frame_index|[^ ]*\.metadata|[^ ]*\.parameter_names)\b)re", "source locations, scopes and names"},
    {R"re(^\w+ computations\.(program_shape|is_fusion_computation|instructions\(constant\)\.literal\.(tuple_literals\.)*shape)\b)re",
     "they repeat the shapes of instructions, and what calls the computation"},
    {R"re(^drop (host_program_shape( |\.parameters |\.result )|[^ ]*(shape|shapes|parameters)(\.element_type|\.layout|\.layout\.minor_to_major)? )|^change \S*\.element_type = \d+ → 0$)re",
     "a type or a layout that is left out follows from the rest"},
    {R"re(^drop [^ ]*\.is_dynamic_dimension = (\\000)+$|^\w+ [^ ]*\.tail_padding_alignment_in_elements = 1( → 0)?$)re",
     "the default"},
    {R"re(^\w+ [^ ]*\.(feature_group_count|batch_group_count) = 1( → 0)?$|^drop [^ ]*\.(comparison_type = FLOAT|precision_config(\.1)? = (\\000)+)$)re",
     "the default"},
    {R"re(^drop ([^ ]*\.)?(frontend_attributes|statistics_viz|collective_device_list|input_output_alias|buffer_donor) = $)re",
     "empty is the default"},
    {R"re(^change [^ ]*\.is_dynamic_dimension = \\001\\001 → \\000\\001$)re",
     "a dimension without a bound is dynamic in any case"},
});

TEST_CASE("no edit to an HLO file passes as the same unless it is harmless") {
  Survey survey(kHarmlessInHlo);
  survey.mutateFile("hlo/attributes.hlo", tokens);
  survey.mutateFile("hlo/attributes.module.pb", binaryProto("HloModule"));
  survey.mutateFile("mutation/step.hlo", tokens);
  survey.mutateFile("mutation/step.hlo.pb", binaryProto("HloModule"));
  survey.finish();
}

}  // namespace
}  // namespace opdiff::test
