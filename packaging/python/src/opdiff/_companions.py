"""The files beside a graph file that the program reads with it: weights, assets, a stage's side files."""

from __future__ import annotations

import bz2
import glob
import gzip
import json
import lzma
import os
import re
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import IO, Any

_XZ, _ZSTD = b"\xfd7zXZ", b"\x28\xb5\x2f\xfd"
_OPENERS: list[tuple[bytes, Callable[..., Any]]] = [(b"\x1f\x8b", gzip.open), (_XZ, lzma.open), (b"BZh", bz2.open)]
_SNIFFED_BYTES = 256
_BLOCK_BYTES = 16 << 20
_LONGEST_ENTRY = 8192
_ONNX_START = re.compile(rb"\A\x08|ir_?[vV]ersion")
# In the binary form, and in text or JSON.
_LOCATION = re.compile(rb'location(?:\x12(?P<size>[\x80-\xff]?[\0-\x7f])|"[\s,]*"?value"?\s*:\s*"(?P<quoted>[^"]*)")')
_OPTIONS = ("debug_options", "flagfile", "config.pbtxt", "tpu_comp_env", "hlo_module_config", "execution_options")


def companion_patterns(path: Path) -> tuple[str, ...]:
    """Returns glob patterns, from the file's folder on. What they stand for need not exist yet."""
    if not path.is_file():
        return ()
    name = path.name
    checkpoint = name.rpartition(".meta")[0] or name
    stage = glob.escape(re.sub(r"\.[^.]*(\.(gz|xz|zst))?$", "", name))
    patterns = [glob.escape(checkpoint) + ending for ending in (".index", ".data-*")]
    patterns += [f"{stage}-{kind}.txt*" for kind in ("buffer-assignment", "live-range")]
    if module := re.search(r"module_\d*", name):
        patterns += [f"{stage}.hlo.pb*", f"{stage}.pb*", f"{stage}.patch-*"]
        patterns += [f"*{module[0]}{own_name}.{kind}*" for own_name in ("", ".*") for kind in _OPTIONS]
    if name.startswith("saved_model."):
        patterns += ["variables", "assets", "assets.extra"]
    elif checkpoint != name or os.path.exists(f"{path}.index"):
        patterns.append("assets")
    return (*patterns, *_weight_files(path))


def _weight_files(path: Path) -> list[str]:
    """Those that a TensorFlow.js or an ONNX model names."""
    try:
        with path.open("rb") as file:
            magic = file.read(len(_XZ))
        if magic.startswith(_ZSTD):  # Python cannot unpack it, so these are the converters' names
            return ["*.bin", "*shard*"] if ".json" in path.name else ["*[._]data"] if ".onnx" in path.name else []
        opener = next((opener for start, opener in _OPENERS if magic.startswith(start)), open)
        with opener(path, "rb") as unpacked:
            head = unpacked.read(_SNIFFED_BYTES)
            files = [Path(name) for name in (_locations if _ONNX_START.search(head) else _shards)(head, unpacked)]
    except (OSError, EOFError, zlib.error, lzma.LZMAError, LookupError, RecursionError, TypeError, ValueError):
        return []  # it is no such model, or the program will say what is wrong
    return [glob.escape(str(file)) for file in files if file.name and not file.anchor and ".." not in file.parts]


def _shards(head: bytes, rest: IO[bytes]) -> list[str]:
    if not head.lstrip(b"\xef\xbb\xbf\xff\xfe\0 \t\r\n").startswith(b"{"):
        return []
    model = json.loads(head + rest.read())
    return [shard for group in model.get("weightsManifest") or model["weights_manifest"] for shard in group["paths"]]


def _locations(head: bytes, rest: IO[bytes]) -> list[str]:
    """Searches for the entries of external data, so that a model of any size needs neither onnx nor much memory."""
    names = set()
    block = head + rest.read(_BLOCK_BYTES)
    while True:
        for entry in _LOCATION.finditer(block):
            if entry["quoted"] is not None:
                names.add(entry["quoted"])
            else:
                size = sum((byte & 0x7F) << 7 * place for place, byte in enumerate(entry["size"]))
                names.add(block[entry.end() : entry.end() + size])
        if not (more := rest.read(_BLOCK_BYTES)):
            return sorted(os.fsdecode(name) for name in names if b"\0" not in name)
        block = block[-_LONGEST_ENTRY:] + more
