"""Marks one answer to one lab, in a temporary folder of its own."""

import os
import tempfile
from pathlib import Path
from typing import NamedTuple

from tools.lab.build import Builder
from tools.lab.check import check
from tools.lab.lab import Lab
from tools.lab.sandbox import confinement_problem
from tools.lab.verdict import Verdict

__all__ = ["Result", "check_apart", "confinement_problem", "mark_answer"]


class Result(NamedTuple):
    passed: int  # parts
    total: int
    feedback: str  # the compiler's messages and the verdict, for the student


def check_apart(lab: Lab, files: list[Path], confine: bool) -> tuple[Verdict, str]:
    """The verdict, and the compiler's messages. `files` are in the order of lab.files, and
    `make lab-parts` must have filled $BUILD. Many processes may call this at once."""
    with tempfile.TemporaryDirectory(prefix="timer18-lab-") as folder:
        builder = Builder(Path(os.environ["BUILD"]), Path(folder), confine)
        return check(lab, files, builder), builder.messages


def mark_answer(lab: Lab, files: list[Path], confine: bool) -> Result:
    """A RuntimeError or an OSError means that QEMU, bubblewrap or a file failed."""
    verdict, messages = check_apart(lab, files, confine)
    return Result(len(verdict.passed), len(lab.parts),
                  messages + "".join(f"  {line}\n" for line in verdict.lines()))
