"""The manual's console blocks on the bundled samples show what an installed opdiff prints."""

import re
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
PROMPT = "$ "


def console_blocks(page: Path) -> list[str]:
    return re.findall(r"^```console\n(.*?)^```$", page.read_text(encoding="utf-8"), re.M | re.S)


def pattern_of(line: str) -> str:
    """A lone "…" stands for omitted lines, and a last word "…" for the rest of its line, but not opdiff's own ", …"."""
    if line.strip() == "…":
        return r"(?:.*\n)+?"
    if line.endswith(" …") and not line.endswith(", …"):
        return re.escape(line.removesuffix("…")) + r".+\n"
    return re.escape(line) + r"\n"


BLOCKS = [
    pytest.param(block, id=f"{page.name}-{number}")
    for page in [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))]
    for number, block in enumerate(console_blocks(page), 1)
    if "resources/samples/" in block
]


def test_the_tour_uses_only_the_samples() -> None:
    blocks = console_blocks(ROOT / "docs/tour.md")
    assert blocks
    assert all("resources/samples/" in block for block in blocks)


@pytest.mark.parametrize("block", BLOCKS)
def test_a_console_block_shows_what_is_printed(prefix: Path, block: str) -> None:
    Path("build").mkdir()
    Path("resources").mkdir()
    Path("resources/samples").symlink_to(prefix / "share/doc/opdiff/examples")
    lines = block.splitlines()
    script = "\n".join(line.removeprefix(PROMPT) for line in lines if line.startswith(PROMPT))
    shown = [line for line in lines if not line.startswith(PROMPT)]
    done = subprocess.run(["bash", "-c", script], stdout=subprocess.PIPE, stderr=subprocess.STDOUT, encoding="utf-8")
    assert re.fullmatch("".join(map(pattern_of, shown)), done.stdout), f"It prints:\n{done.stdout}"
    for exported in re.findall(r" -o (\S+)", script):
        assert Path(exported).stat().st_size > 0
