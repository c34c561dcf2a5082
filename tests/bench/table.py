"""The benchmark's Markdown table."""

import math
from collections.abc import Iterable
from enum import StrEnum
from typing import NamedTuple


class Result(StrEnum):
    MET = "met"
    MISSED = "MISSED"
    NOT_RUN = "not run"
    # The peer was stopped too early to tell.
    UNPROVEN = "not proven"
    NO_TARGET = ""
    FAILED = "FAILED"


class Line(NamedTuple):
    work: str
    opdiff: str = ""
    memory: str = ""
    peer: str = ""
    ratio: str = ""
    target: str = ""
    result: Result = Result.NO_TARGET


def met_if(condition: bool) -> Result:
    return Result.MET if condition else Result.MISSED


def figure(number: float) -> str:
    """Three significant digits, or all of a larger whole number."""
    return f"{number:,.{max(0, 2 - math.floor(math.log10(number))) if number else 0}f}"


def markdown_row(cells: Iterable[str]) -> str:
    return "| " + " | ".join(cell.replace("|", "\\|") for cell in cells) + " |"


COLUMNS = ["Work", "opdiff", "Peak MB", "Peer", "Ratio", "Target", "Result"]
HEADER = markdown_row(COLUMNS) + "\n" + markdown_row("---" for _ in COLUMNS)
