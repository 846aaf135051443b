"""Marks one answer to one lab, in a temporary folder of its own."""

import os
import tempfile
from contextlib import contextmanager
from pathlib import Path
from typing import Iterator, NamedTuple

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
    note: str  # why the answer could not be built, if so


@contextmanager
def builder_apart(confine: bool) -> Iterator[Builder]:
    """`make lab-parts` must have filled $BUILD. Many processes may call this at once."""
    with tempfile.TemporaryDirectory(prefix="timer18-lab-") as folder:
        yield Builder(Path(os.environ["BUILD"]), Path(folder), confine)


def check_apart(lab: Lab, files: list[Path], confine: bool) -> tuple[Verdict, str]:
    """The verdict, and the compiler's messages. `files` are in the order of lab.files."""
    with builder_apart(confine) as builder:
        return check(lab, files, builder), builder.messages


def mark_answer(lab: Lab, files: list[Path], confine: bool) -> Result:
    """A RuntimeError or an OSError means that QEMU, bubblewrap or a file failed."""
    with builder_apart(confine) as builder:
        verdict = check(lab, files, builder)
    note = verdict.mistake.observed if verdict.mistake and not builder.has_kernel else ""
    return Result(len(verdict.passed), len(lab.parts),
                  builder.messages + "".join(f"  {line}\n" for line in verdict.lines()), note)
