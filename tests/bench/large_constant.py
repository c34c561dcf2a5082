"""Binary protos that are little but one constant of floats. The numbers given to `field` are those of their schemas."""

import random
from collections.abc import Iterable
from pathlib import Path

from graph_def import FLOAT, attribute, field, shape_proto, varint
from hlo_proto import array_shape

BLOCK_BYTES = 1 << 20
FLOAT_BYTES = 4
# A field's number, and what precedes that field in its message. From the outermost to the one that holds the elements.
Nesting = Iterable[tuple[int, bytes]]


def hlo_nesting(size: int) -> Nesting:
    shape = array_shape((size // FLOAT_BYTES,))
    return (
        (3, field(1, "weights") + field(2, "main") + field(6, 1)),
        (2, field(1, "main") + field(5, 1) + field(6, 1)),
        (8, field(1, "table") + field(2, "constant") + field(3, shape) + field(35, 1)),
        (8, field(1, shape)),
    )


def graph_def_nesting(size: int) -> Nesting:
    return (
        (1, b""),
        (5, field(1, "table") + field(2, "Const") + attribute("dtype", field(6, FLOAT))),
        (2, field(1, "value")),
        (8, b""),
        (4, field(1, FLOAT) + field(2, shape_proto((size // FLOAT_BYTES,)))),
    )


def before_elements(nesting: Nesting, size: int) -> bytes:
    head = b""
    for number, preceding in reversed(list(nesting)):
        head = preceding + varint(number << 3 | 2) + varint(len(head) + size) + head
    return head


def write_constant(path: Path, nesting: Nesting, size: int, edited: bool) -> None:
    """The edit is to the last element."""
    block = random.Random(0).randbytes(BLOCK_BYTES)
    with path.open("wb") as file:
        file.write(before_elements(nesting, size))
        file.writelines(block[:left] for left in range(size - FLOAT_BYTES, 0, -BLOCK_BYTES))
        file.write(bytes([0, 0, 0, edited]))


def hlo_constant(path: Path, size: int, edited: bool) -> None:
    write_constant(path, hlo_nesting(size), size, edited)


def graph_def_constant(path: Path, size: int, edited: bool) -> None:
    write_constant(path, graph_def_nesting(size), size, edited)


def write_zeros(path: Path, size: int) -> None:
    """An HLO proto in a sparse file, which takes no room on disk."""
    with path.open("wb") as file:
        file.truncate(file.write(before_elements(hlo_nesting(size), size)) + size)
