"""Reads and writes protobuf messages without their classes."""

from __future__ import annotations

from typing import Any

VARINT, _FIXED64, LENGTH, _FIXED32 = 0, 1, 2, 5

Message = list[tuple[int, int, Any]]
"""Each field's number, wire type, and integer or bytes."""


def get(message: Message, wanted: int) -> Any:
    return next((value for number, _, value in message if number == wanted), 0)


def parse(data: bytes) -> Message:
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

    message: Message = []
    while position < len(data):
        number, kind = divmod(varint(), 8)
        if kind == VARINT:
            message.append((number, kind, varint()))
            continue
        size = varint() if kind == LENGTH else {_FIXED64: 8, _FIXED32: 4}[kind]
        message.append((number, kind, data[position : position + size]))
        position += size
    return message


def write(message: Message) -> bytes:
    parts = []
    for number, kind, value in message:
        parts.append(_varint(number * 8 + kind))
        if kind == LENGTH:
            parts.append(_varint(len(value)))
        parts.append(_varint(value) if kind == VARINT else value)
    return b"".join(parts)


def _varint(value: int) -> bytes:
    digits = bytearray()
    while value >= 0x80:
        digits.append(value & 0x7F | 0x80)
        value >>= 7
    return bytes([*digits, value])
