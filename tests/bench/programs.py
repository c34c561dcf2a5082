"""Runs opdiff and its peers. A peer that is not installed gives None."""

import re
import shutil
import subprocess
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

from inputs import Pair
from measure import Run, run_once, run_repeatedly

IN_JAXLIB = Path(__file__).with_name("in_jaxlib.py")
IN_ONNX = Path(__file__).with_name("in_onnx.py")
IN_TENSORFLOW = Path(__file__).with_name("in_tensorflow.py")
EXIT_DIFFERENT = 1
EXIT_TROUBLE = 2
MOST_XLA_RUNS = 3
INSTRUCTION = re.compile(r"^ +(?:ROOT )?%(\S+) = .*? ([a-z-]+)\((.*?)\)(?:,|$)", re.M)


def entry_as_dot(hlo: str) -> str:
    """The entry computation with nothing taken out: a box for each instruction, an edge for each operand."""
    lines = ["digraph {", "node [shape=box]"]
    for name, opcode, operands in INSTRUCTION.findall(hlo[hlo.index("\nENTRY ") :].partition("\n}")[0]):
        lines.append(f'"{name}" [label="{name}\\n{opcode}"]')
        lines += (f'"{source}" -> "{name}"' for source in re.findall(r"%([\w.-]+)", operands))
    return "\n".join([*lines, "}\n"])


def first_line(*command: str | Path) -> str | None:
    if shutil.which(command[0]) is None:
        return None
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    return (done.stdout or done.stderr).partition("\n")[0] if done.returncode == 0 else None


@dataclass
class Programs:
    build: Path
    python: Path
    scratch: Path
    runs: int
    _xla_runs: dict[Pair, tuple[Run, Run]] = field(default_factory=dict)
    _tensorflow_runs: dict[Pair, Run] = field(default_factory=dict)

    @property
    def _output(self) -> Path:
        return self.scratch / "output"

    def info(self, file: Path) -> Run:
        return run_repeatedly([self.build / "opdiff", "info", file], self._output, self.runs)

    def diff(self, pair: Pair) -> Run:
        return run_repeatedly([self.build / "opdiff", "diff", *pair], self._output, self.runs, EXIT_DIFFERENT)

    def cost(self, *files: Path) -> Run:
        return run_repeatedly([self.build / "opdiff", "cost", *files], self._output, self.runs)

    def passes(self, dump: Path, *flags: str) -> Run:
        return run_repeatedly([self.build / "opdiff", "passes", dump, *flags], self._output, self.runs)

    def compare_passes(self, dumps: Pair) -> Run:
        return run_repeatedly([self.build / "opdiff", "passes", *dumps], self._output, self.runs, EXIT_DIFFERENT)

    def refusal(self, file: Path) -> Run:
        return run_repeatedly([self.build / "opdiff", "info", file], self._output, self.runs, EXIT_TROUBLE)

    def unpack(self, archive: Path) -> Run:
        """Without writing the files."""
        return run_repeatedly(["tar", "--list", "--file", archive], self._output, self.runs)

    def export(self, *files: Path, view: str | None, suffix: str = ".svg") -> Run:
        picture = self.scratch / f"picture{suffix}"
        command: list[str | Path] = [self.build / "opdiff", "export", *files, "-o", picture]
        command += ["--view", view] if view else []
        run = run_repeatedly(command, self._output, self.runs)
        picture.unlink()  # or the next export would be charged for freeing it
        return run

    def report(self, pair: Pair) -> Run:
        return self.export(*pair, view=None, suffix=".html")

    def first_picture(self, pair: Pair) -> Run:
        command: list[str | Path] = [self.build / "opdiff-bench", "first-picture", *pair, "--view", "changes"]
        return run_repeatedly(command, self._output, self.runs)

    def first_summary(self, pair: Pair) -> Run:
        command: list[str | Path] = [self.build / "opdiff-bench", "first-summary", *pair, "--view", "summary"]
        return run_repeatedly(command, self._output, self.runs)

    def inside(self, mode: str, *files: Path, view: str = "all") -> Run:
        """One of opdiff-bench's modes."""
        return run_once([self.build / "opdiff-bench", mode, *files, "--view", view], self._output)

    @cached_property
    def jaxlib_version(self) -> str | None:
        return first_line(self.python, IN_JAXLIB, "version")

    @cached_property
    def tensorflow_version(self) -> str | None:
        return first_line(self.python, IN_TENSORFLOW, "version")

    @cached_property
    def onnx_version(self) -> str | None:
        return first_line(self.python, IN_ONNX, "version")

    @cached_property
    def dot_version(self) -> str | None:
        return first_line("dot", "-V")

    @cached_property
    def diff_version(self) -> str | None:
        return first_line("diff", "--version")

    def xla_parse(self, pair: Pair, both: bool) -> Run | None:
        """Of the before side, or of one side and then the other. Starting Python and reading files are left out."""
        if self.jaxlib_version is None:
            return None
        if pair not in self._xla_runs:
            run = run_once([self.python, IN_JAXLIB, "parse", str(min(self.runs, MOST_XLA_RUNS)), *pair], self._output)
            before, after = map(float, run.output.read_text().split())
            self._xla_runs[pair] = replace(run, seconds=before), replace(run, seconds=before + after)
        return self._xla_runs[pair][both]

    def tensorflow_import(self, pair: Pair) -> Run | None:
        """Of both sides. Starting Python, loading TensorFlow and reading files are left out."""
        if self.tensorflow_version is None:
            return None
        if pair not in self._tensorflow_runs:
            run = run_once([self.python, IN_TENSORFLOW, "import", *pair], self._output)
            self._tensorflow_runs[pair] = replace(run, seconds=float(run.output.read_text()))
        return self._tensorflow_runs[pair]

    def onnx_walk(self, pair: Pair) -> Run | None:
        """Of both sides. Starting Python and loading the package are left out."""
        if self.onnx_version is None:
            return None
        run = run_once([self.python, IN_ONNX, "walk", str(self.runs), *pair], self._output)
        return replace(run, seconds=float(run.output.read_text()))

    def profile_walk(self, profile: Path) -> Run | None:
        """Starting Python is left out."""
        if self.jaxlib_version is None:
            return None
        run = run_once([self.python, IN_JAXLIB, "walk", profile], self._output)
        return replace(run, seconds=float(run.output.read_text()))

    def bytecode_of(self, mlir: Path) -> Path | None:
        if self.jaxlib_version is None:
            return None
        bytecode = mlir.with_suffix(".mlirbc")
        run_once([self.python, IN_JAXLIB, "bytecode", mlir, bytecode], self._output)
        return bytecode

    def plain_dot(self, hlo: Path, cap: float) -> Run | None:
        if self.dot_version is None:
            return None
        graph = hlo.with_suffix(".dot")
        graph.write_text(entry_as_dot(hlo.read_text()))
        return run_once(["dot", "-Tsvg", graph], self._output, cap=cap)

    def gnu_diff(self, pair: Pair) -> Run | None:
        return run_once(["diff", *pair], self._output, EXIT_DIFFERENT) if self.diff_version else None
