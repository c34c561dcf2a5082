"""A module is the same in each encoding that the newest JAX writes."""

import io
import itertools

import pytest
import translation_programs
from jax._src.interpreters import mlir
from jaxlib import xla_client
from jaxlib.mlir import ir
from jaxlib.mlir.dialects import stablehlo
from written_modules import MODULES

import opdiff

PROGRAMS = [*translation_programs.PROGRAMS, *translation_programs.WITH_OPTIONS]


@pytest.fixture
def saved(tmp_path):
    numbers = itertools.count()

    def save(content):
        path = tmp_path / str(next(numbers))
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return save


def text_of(module):
    options = xla_client.hlo.HloPrintOptions()
    options.print_large_constants = True
    return module.to_string(options)


@pytest.mark.parametrize("name", MODULES)
def test_a_written_module_equals_its_printed_text_and_its_proto(name, saved):
    module = xla_client.hlo.hlo_module_from_text(MODULES[name])
    proto = saved(module.as_serialized_hlo_module_proto())
    opdiff.assert_same(saved(text_of(module)), proto)
    opdiff.assert_same(saved(MODULES[name]), proto)


def test_each_written_module_differs_from_the_next(saved):
    protos = {
        name: saved(xla_client.hlo.hlo_module_from_text(text).as_serialized_hlo_module_proto())
        for name, text in MODULES.items()
    }
    same = [
        (one, other)
        for one, other in itertools.pairwise(protos)
        if opdiff.diff(protos[one], protos[other]).verdict != "different"
    ]
    assert same == []


@pytest.mark.parametrize("name", PROGRAMS)
def test_a_programs_text_equals_its_proto_before_and_after_optimisation(name, saved):
    lowered = translation_programs.lowered(name)
    computation = lowered.compiler_ir("hlo")
    opdiff.assert_same(saved(text_of(computation.as_hlo_module())), saved(computation.as_serialized_hlo_module_proto()))
    (optimised,) = lowered.compile().runtime_executable().hlo_modules()
    opdiff.assert_same(saved(text_of(optimised)), saved(optimised.as_serialized_hlo_module_proto()))


@pytest.mark.parametrize("name", PROGRAMS)
def test_a_programs_stablehlo_equals_its_bytecode_and_its_hlo(name, saved):
    lowered = translation_programs.lowered(name)
    text = saved(lowered.as_text())
    bytecode = io.BytesIO()
    lowered.compiler_ir().operation.write_bytecode(bytecode)
    opdiff.assert_same(text, saved(bytecode.getvalue()))
    with mlir.make_ir_context():
        copy = ir.Module.parse(lowered.as_text())
        opdiff.assert_same(
            text, saved(stablehlo.serialize_portable_artifact(copy, stablehlo.get_current_version(), True))
        )
    opdiff.assert_same(text, saved(text_of(lowered.compiler_ir("hlo").as_hlo_module())))
