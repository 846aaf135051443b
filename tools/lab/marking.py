"""Marks one answer to one lab, in a temporary folder of its own."""

import os
import tempfile
from pathlib import Path
from typing import NamedTuple

from tools.lab.build import Builder
from tools.lab.check import check
from tools.lab.lab import Lab


class Result(NamedTuple):
    passed: int  # parts
    total: int
    feedback: str  # the compiler's messages and the verdict, for the student


def confinement_problem() -> str | None:
    """Why this computer cannot confine an answer, or None if it can."""
    return None


def mark_answer(lab: Lab, files: list[Path], confine: bool) -> Result:
    """`files` are in the order of lab.files, and `make lab-parts` must have filled $BUILD. Many
    processes may call this at once. A RuntimeError or an OSError is never the answer's fault."""
    with tempfile.TemporaryDirectory(prefix="timer18-lab-") as folder:
        builder = Builder(Path(os.environ["BUILD"]), Path(folder))
        verdict = check(lab, files, builder)
    return Result(len(verdict.passed), len(lab.parts),
                  builder.messages + "".join(f"  {line}\n" for line in verdict.lines()))
