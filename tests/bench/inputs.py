"""The files that are measured: unpacked from a corpus where it has them, else generated. Each is made once."""

import lzma
import shutil
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from graph_def import graph_def
from hlo_text import hlo_text
from mlir_text import mlir_text
from onnx_model import many_nodes
from shapes import Shape
from training_step import training_step
from xspace import write_profile

WRITERS = {".hlo": hlo_text, ".pb": graph_def, ".mlir": mlir_text}


class Pair(NamedTuple):
    before: Path
    after: Path


def count_label(nodes: int) -> str:
    return f"{nodes / 1e6:g}M" if nodes >= 10**6 else f"{nodes / 1e3:g}k" if nodes >= 1000 else str(nodes)


def generate(path: Path, nodes: int, edited: bool) -> None:
    with path.open("wb") as file:
        file.writelines(WRITERS[path.suffix](training_step(nodes, edited)))


def generate_profile(path: Path, size: int) -> None:
    write_profile(path, training_step(5000, False), size)


@dataclass(frozen=True)
class Inputs:
    folder: Path
    corpus: Path | None
    # Divides the size of everything that is generated.
    shrink: int

    def generated(self, nodes: int, suffix: str) -> Pair:
        nodes //= self.shrink
        pair = Pair(*(self.folder / f"generated {count_label(nodes)}.{side}{suffix}" for side in Pair._fields))
        if not pair.before.exists():
            # A child's peak memory starts at its parent's, so this process has to stay small.
            with ProcessPoolExecutor(2) as pool:
                list(pool.map(generate, pair, (nodes, nodes), (False, True)))
        return pair

    def shaped(self, shape: Shape, size: int) -> Pair:
        """`size` is not shrunk."""
        pair = Pair(*(self.folder / f"{shape.__name__} {size}.{side}" for side in Pair._fields))
        if not pair.before.exists():
            with ProcessPoolExecutor(2) as pool:
                list(pool.map(shape, pair, (size, size), (False, True)))
        return pair

    def hlo(self, nodes: int) -> Pair:
        patterns = [f"hlo/large/{count_label(nodes)}.{side}.hlo" for side in ("base", "edited")]
        return self._from_corpus(patterns, count_label(nodes), ".hlo") or self.generated(nodes, ".hlo")

    def tensorflow(self, nodes: int) -> Pair:
        patterns = [f"tf/large/{count_label(nodes)}_*/{side}.pb" for side in Pair._fields]
        return self._from_corpus(patterns, count_label(nodes), ".pb") or self.generated(nodes, ".pb")

    def onnx(self, nodes: int) -> Pair:
        patterns = [f"onnx/large/{count_label(nodes)}.{side}.onnx" for side in ("base", "edited")]
        return self._from_corpus(patterns, count_label(nodes), ".onnx") or self.shaped(many_nodes, nodes // self.shrink)

    def whole_compilation(self) -> Pair | None:
        """A Pax training step before and after XLA compiled it for a GPU."""
        patterns = [f"cases/provenance/gpu_pax/*{stage}_optimizations.hlo.pb" for stage in Pair._fields]
        return self._from_corpus(patterns, "gpu_pax", ".pb")

    def profile(self, size: int) -> Path:
        path = self.folder / "generated.xplane.pb"
        with ProcessPoolExecutor(1) as pool:
            pool.submit(generate_profile, path, size // self.shrink).result()
        return path

    def largest_corpus_bytecode(self) -> Path | None:
        files = self.corpus.glob("stablehlo/**/*.mlirbc") if self.corpus else []
        return max(files, key=lambda file: file.stat().st_size, default=None)

    def _from_corpus(self, patterns: list[str], label: str, suffix: str) -> Pair | None:
        if self.corpus is None:
            return None
        pair = Pair(*(self.folder / f"corpus {label}.{side}{suffix}" for side in Pair._fields))
        for pattern, target in zip(patterns, pair, strict=True):
            source = min([*self.corpus.glob(pattern), *self.corpus.glob(f"{pattern}.xz")], default=None)
            if source is None:
                return None
            if not target.exists():
                with (
                    lzma.open(source) if source.suffix == ".xz" else source.open("rb") as data,
                    target.open("wb") as out,
                ):
                    shutil.copyfileobj(data, out)
        return pair


def origin(file: Path) -> str:
    """Of a file that `Inputs` made: "corpus 100k" or "generated 3k"."""
    return file.name.rsplit(".", 2)[0]
