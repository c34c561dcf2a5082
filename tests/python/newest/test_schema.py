"""Every field of the newest HloModuleProto is read, or listed here as noise."""

import pytest
import xla_schema
from google.protobuf.descriptor import FieldDescriptor
from jaxlib import xla_client

import opdiff

NOISE = {
    "xla.OpMetadata.profile_info",
    "xla.OpMetadata.profile_type",
    "xla.OpMetadata.size_of_generated_code_in_bytes",
    "xla.OpMetadata.size_of_memory_working_set_in_bytes",
}
# Of an instruction: these are read, and ignored by default.
DEBUG_DATA = {"metadata", "name", "original_value", "statistics_viz"}
# These make up the graph, which the other tests compare.
STRUCTURE = {"called_computation_ids", "control_predecessor_ids", "id", "operand_ids", "opcode", "shape"}

MODULE = "HloModule m\nENTRY main {\n x = f32[4] parameter(0)\n ROOT y = f32[4] negate(x)\n}"
ATTRIBUTES = [
    field
    for field in xla_schema.module_class()().computations.add().instructions.add().DESCRIPTOR.fields
    if field.name not in STRUCTURE
]


def test_the_schema_has_no_field_that_is_neither_read_nor_noise():
    module = xla_schema.module_class().DESCRIPTOR
    assert set(xla_schema.unread(module, "Module", xla_schema.own_schema(), set())) == NOISE


def fill(message, field, depth=0):
    """Sets the field, and those within it, to something other than the default."""
    if not field.message_type:
        texts = {FieldDescriptor.TYPE_STRING: "a", FieldDescriptor.TYPE_BYTES: b"a", FieldDescriptor.TYPE_BOOL: True}
        value = max(each.number for each in field.enum_type.values) if field.enum_type else texts.get(field.type, 2)
        if field.name == "is_associative":
            value = 1
        getattr(message, field.name).append(value) if field.is_repeated else setattr(message, field.name, value)
    elif field.message_type.GetOptions().map_entry:
        getattr(message, field.name)["a"] = "b"
    elif depth < 2:
        part = getattr(message, field.name).add() if field.is_repeated else getattr(message, field.name)
        part.SetInParent()
        for inner in field.message_type.fields:
            if not (inner.containing_oneof and part.WhichOneof(inner.containing_oneof.name)):
                fill(part, inner, depth + 1)


@pytest.mark.parametrize("field", ATTRIBUTES, ids=lambda field: field.name)
def test_setting_an_instructions_field_is_a_change_unless_it_is_debug_data(field, tmp_path):
    plain = xla_client.hlo.hlo_module_from_text(MODULE).as_serialized_hlo_module_proto()
    edited = xla_schema.module_class().FromString(plain)
    instruction = edited.computations[0].instructions[1]
    if field.name == "largest":  # true is what leaving it out means
        instruction.opcode = "topk"
        plain = edited.SerializeToString()
    fill(instruction, field)
    (tmp_path / "a.pb").write_bytes(plain)
    (tmp_path / "b.pb").write_bytes(edited.SerializeToString())
    result = opdiff.diff(tmp_path / "a.pb", tmp_path / "b.pb")
    keys = [change.key for node in result.nodes for change in node.changes]
    assert bool(keys) == (field.name not in DEBUG_DATA)
    assert not [key for key in keys if "unknown" in key]
