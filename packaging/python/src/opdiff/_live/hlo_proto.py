"""Edits a serialised HloModuleProto, for which JAX has no Python class. Field numbers are those of XLA's hlo.proto."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

_VARINT, _FIXED64, _LENGTH, _FIXED32 = 0, 1, 2, 5

# Of a module.
_COMPUTATIONS, _HOST_PROGRAM_SHAPE, _ENTRY_ID, _ALIASES, _SHARDINGS, _DONORS, _MODULE_ATTRIBUTES = (
    3,
    4,
    6,
    8,
    14,
    18,
    19,
)
# Of a computation.
_INSTRUCTIONS, _PROGRAM_SHAPE, _ID = 2, 4, 5
# Of an instruction.
_OPCODE, _SHAPE, _METADATA, _LITERAL, _PARAMETER_NUMBER, _INSTRUCTION_ID = 2, 3, 7, 8, 9, 35
# Of a shape.
_ELEMENT_TYPE, _DIMENSIONS = 2, 3

# The field of a literal that holds each type's elements.
_VARINT_FIELDS = {"int32": 4, "int64": 5, "uint32": 6, "uint64": 7}
_RAW_FIELDS = {
    "bool": 2,
    "uint8": 3,
    "float32": 8,
    "float64": 9,
    "float16": 11,
    "complex64": 12,
    "bfloat16": 13,
    "int8": 15,
    "uint16": 16,
    "int16": 17,
    "complex128": 18,
    "float8_e5m2": 19,
    "float8_e4m3fn": 20,
}

_Message = list[tuple[int, int, Any]]
"""Each field's number, wire type, and integer or bytes."""


@dataclass(frozen=True)
class Capture:
    place: int
    """Among the entry's parameters; the last is -1."""
    name: str
    value: Any
    """A NumPy array."""


def bindable(module: bytes, captures: Sequence[Capture]) -> list[Capture]:
    """Those that `complete` can write. A function with very many arguments may take them as one tuple."""
    if not captures or -min(capture.place for capture in captures) > len(_parameters(_entry(_parse(module)))):
        return []
    return [capture for capture in captures if capture.value.dtype.name in {*_VARINT_FIELDS, *_RAW_FIELDS}]


def complete(module: bytes, captures: Sequence[Capture], facts: Mapping[str, str]) -> bytes:
    """Turns the captures' parameters into constants, and adds the facts as frontend attributes."""
    if captures:
        module = _bind(_parse(module), captures)
    # A message that is given twice is merged.
    return module + _write([(_MODULE_ATTRIBUTES, _LENGTH, _attributes(facts))]) if facts else module


def _bind(module: _Message, captures: Sequence[Capture]) -> bytes:
    count = len(_parameters(_entry(module)))
    bound = {count + capture.place: capture for capture in captures}
    renumbered = {old: new for new, old in enumerate(number for number in range(count) if number not in bound)}

    def without_bound(message: _Message, *lists: int) -> _Message:
        for number in lists:
            members = [each for each in message if each[0] == number]
            message = _without(message, number) + [each for place, each in enumerate(members) if place not in bound]
        return message

    def renumber(message: _Message, number: int) -> _Message:
        return [*_without(message, number), (number, _VARINT, renumbered[_get(message, number)])]

    def entries(number: int) -> Callable[[_Message], _Message]:
        def edit(holder: _Message) -> _Message:
            kept = [entry for entry in (_parse(value) for _, _, value in holder) if _get(entry, number) not in bound]
            return [(1, _LENGTH, _write(renumber(entry, number))) for entry in kept]

        return edit

    def program_shape(shape: _Message) -> _Message:
        return without_bound(shape, 1, 3)  # the parameters' shapes and names

    def instruction(fields: _Message) -> _Message:
        if _get(fields, _OPCODE) != b"parameter":
            return fields
        capture = bound.get(_get(fields, _PARAMETER_NUMBER))
        return _constant(fields, capture) if capture else renumber(fields, _PARAMETER_NUMBER)

    def computation(fields: _Message) -> _Message:
        if _get(fields, _ID) != _get(module, _ENTRY_ID):
            return fields
        return _edit(fields, {_INSTRUCTIONS: instruction, _PROGRAM_SHAPE: program_shape})

    edits = {_COMPUTATIONS: computation, _HOST_PROGRAM_SHAPE: program_shape, _ALIASES: entries(2), _DONORS: entries(1)}
    return _write(without_bound(_edit(module, edits), _SHARDINGS))


def _constant(parameter: _Message, capture: Capture) -> _Message:
    value = capture.value
    shape = _get(parameter, _SHAPE)
    # The parameter may be one device's share of the value, or have another layout.
    whole: _Message = [(_ELEMENT_TYPE, _VARINT, _get(_parse(shape), _ELEMENT_TYPE))]
    whole += [(_DIMENSIONS, _VARINT, size) for size in value.shape]
    if number := _VARINT_FIELDS.get(value.dtype.name):
        # Ten bytes for each, which a varint may have.
        wide = value.astype(np.int64).view(np.uint64).reshape(-1)
        digits = np.stack([(wide >> np.uint64(7 * digit)).astype(np.uint8) for digit in range(10)], axis=1)
        digits[:, :9] |= 0x80
        elements = number, _LENGTH, digits.tobytes()
    else:
        elements = _RAW_FIELDS[value.dtype.name], _LENGTH, value.tobytes()
    fields = [each for each in parameter if each[0] in (1, _SHAPE, _INSTRUCTION_ID)]
    fields += [(_OPCODE, _LENGTH, b"constant"), (_LITERAL, _LENGTH, _write([(1, _LENGTH, _write(whole)), elements]))]
    fields.append((_METADATA, _LENGTH, _write([(2, _LENGTH, capture.name.encode())])))
    return fields


def _attributes(texts: Mapping[str, str]) -> bytes:
    pairs = ([(1, _LENGTH, key.encode()), (2, _LENGTH, text.encode())] for key, text in sorted(texts.items()))
    return _write([(1, _LENGTH, _write(pair)) for pair in pairs])


def _entry(module: _Message) -> _Message:
    computations = (_parse(value) for number, _, value in module if number == _COMPUTATIONS)
    return next(each for each in computations if _get(each, _ID) == _get(module, _ENTRY_ID))


def _parameters(computation: _Message) -> list[_Message]:
    instructions = (_parse(value) for number, _, value in computation if number == _INSTRUCTIONS)
    return [each for each in instructions if _get(each, _OPCODE) == b"parameter"]


def _get(message: _Message, wanted: int) -> Any:
    return next((value for number, _, value in message if number == wanted), 0)


def _without(message: _Message, number: int) -> _Message:
    return [each for each in message if each[0] != number]


def _edit(message: _Message, edits: Mapping[int, Callable[[_Message], _Message]]) -> _Message:
    return [
        (number, kind, _write(edits[number](_parse(value))) if number in edits else value)
        for number, kind, value in message
    ]


def _parse(data: bytes) -> _Message:
    position = 0

    def varint() -> int:
        nonlocal position
        value = shift = 0
        while True:
            byte = data[position]
            position += 1
            value |= (byte & 0x7F) << shift
            shift += 7
            if byte < 0x80:
                return value

    message: _Message = []
    while position < len(data):
        number, kind = divmod(varint(), 8)
        if kind == _VARINT:
            message.append((number, kind, varint()))
            continue
        size = varint() if kind == _LENGTH else {_FIXED64: 8, _FIXED32: 4}[kind]
        message.append((number, kind, data[position : position + size]))
        position += size
    return message


def _write(message: _Message) -> bytes:
    parts = []
    for number, kind, value in message:
        parts.append(_varint(number * 8 + kind))
        if kind == _LENGTH:
            parts.append(_varint(len(value)))
        parts.append(_varint(value) if kind == _VARINT else value)
    return b"".join(parts)


def _varint(value: int) -> bytes:
    digits = bytearray()
    while value >= 0x80:
        digits.append(value & 0x7F | 0x80)
        value >>= 7
    return bytes([*digits, value])
