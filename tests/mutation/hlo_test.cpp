#include <array>

#include "tests/mutation/survey.h"
#include "tests/support/catch.h"

namespace opdiff::test {
namespace {

constexpr auto kHarmlessInHlo = std::to_array<Harmless>({
    {"Names, and ids that nothing refers to",
     "name, id, entry_computation_name, entry_computation_id, parameter_names"},
    {"Source locations and scopes", "metadata.*, stack_frame_index.*"},
    {"XLA works these out from the instructions, and ignores or refuses what disagrees",
     "program_shape.*, is_fusion_computation, literal.shape.*, tuple_literals.shape.*"},
    {"Left out, these follow from the rest", "",
     "shape, element_type, layout, minor_to_major, entry_computation_layout, host_program_shape, "
     "host_program_shape.parameters, host_program_shape.result, is_dynamic_dimension, sequences"},
    {"Defaults", "",
     "type=FLOAT, comparison_type=FLOAT, indices_are_sorted=false, lhs_batch_dims={}, replica_groups={}, root_id=0, "
     "feature_group_count=1, batch_group_count=1, tail_padding_alignment_in_elements=1, frontend_attributes=, "
     "statistics_viz=, collective_device_list=, input_output_alias=, buffer_donor=, precision_config=\\000, "
     "precision_config=\\000\\000"},
});

// Under the names that the proto has for them.
constexpr auto kHloTextFields = std::to_array<TextField>({
    {"name", R"(^(HloModule |ENTRY |  |  ROOT )«[%\w.]+»( =|,| \{| \())"},
    {"metadata", R"(metadata=\{[^{}]*«)"},
    {"stack_frame_index", R"(^«\d+ ["{]|^\d+ («"|\{[^{}]*«))"},
    {"program_shape", R"(^(ENTRY )?%[\w.]+ \(.*«.*\{ → )"},
    {"literal.shape", R"(literal=\w+\[\d+\]\{«)"},
});

TEST_CASE("no edit to an HLO file passes as the same unless it is harmless") {
  Survey survey(kHarmlessInHlo);
  survey.mutateFile("hlo/attributes.hlo", tokens(kHloTextFields));
  survey.mutateFile("hlo/attributes.module.pb", binaryProto("HloModule"));
  survey.mutateFile("mutation/step.hlo", tokens(kHloTextFields));
  survey.mutateFile("mutation/step.hlo.pb", binaryProto("HloModule"));
  survey.finish();
}

}  // namespace
}  // namespace opdiff::test
