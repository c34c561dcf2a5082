"""Paths, small graphs and readers of pictures that the tests share."""

import json
import struct
from pathlib import Path
from xml.etree import ElementTree

import pytest

import opdiff

ROOT = Path(__file__).resolve().parents[2]
PACKAGE = ROOT / "packaging/python"
FUSION = [ROOT / f"resources/samples/fusion.{side}.pbtxt" for side in ("before", "after")]
FUSION_REPORT = """\
different: 2 changed, 4 removed, 0 added, 6 same
totals: nodes 12 → 8 (−4)
  2 × Conv2D + BiasAdd + Relu → _FusedConv2D  conv1/Relu, …
ops: BiasAdd −2, Conv2D −2, Relu −2, _FusedConv2D +2
ignored: order 2"""


def hlo(*instructions):
    """A module whose entry has the parameter x and these instructions."""
    return "HloModule m\nENTRY main {\n  x = f32[2,2] parameter(0)\n  " + "\n  ".join(instructions) + "\n}\n"


def chain(ops):
    """A module that applies these ops in turn, as n0, n1 and so on."""
    return hlo(*(f"n{i} = f32[2,2] {op}({f'n{i - 1}' if i else 'x'})" for i, op in enumerate(ops)))


def svg_texts(path):
    return [element.text for element in ElementTree.parse(path).iter("{http://www.w3.org/2000/svg}text")]


def png_size(png):
    assert png[:8] == b"\x89PNG\r\n\x1a\n"
    return struct.unpack_from(">II", png, 16)


def rewrites(result):
    return {rewrite.title: rewrite.count for rewrite in result.rewrites}


def changes(result):
    """Every change's key and values, without the quotes around a text."""
    found = [*result.graph_changes, *(change for node in result.nodes for change in node.changes)]
    return {
        (change.key, *(json.loads(v) if v[:1] == '"' else v for v in (change.before, change.after))) for change in found
    }


def failure_of(before, after, **options):
    with pytest.raises(opdiff.GraphsDiffer) as failure:
        opdiff.assert_same(before, after, **options)
    return str(failure.value)
