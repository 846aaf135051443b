"""How a lab describes itself, as LAB in labs/course/NAME/judge.py."""

from dataclasses import dataclass
from typing import Callable, Sequence

from tools.lab.boot import Boot
from tools.lab.machine import Setup


@dataclass(frozen=True)
class Part:
    """One mark. An answer earns it if `judge` raises no Mistake, in any of the lab's boots.

    The parts are judged in order, and the later parts rest on the earlier ones: when a part fails
    or cannot be checked, so do all after it. A `separate` part is the exception. The probe runs it
    only `if (probe_wants(INDEX))`, so the checker can leave it out and go on.
    """

    name: str  # a few words that the student reads, such as "the end of interrupt"
    judge: Callable[[Boot], None]
    needs: Sequence[str] = ()  # capabilities, from machine.py
    separate: bool = False
    setups: Sequence[Setup] = ()  # If some are named, the probe must leave it out of the others.


@dataclass(frozen=True)
class Lab:
    """Every path starts at the project's top folder."""

    name: str  # the same as its folder's name
    title: str
    lesson: int
    files: Sequence[str]  # the task: a C file, and then an assembly file if there is one
    solutions: Sequence[str]  # the files whose place the student's files take
    setups: Sequence[Setup]
    parts: Sequence[Part]
    minutes: int  # an estimate of how long a student needs
    order: int = 0  # among the labs of the same lesson
    uses: Sequence[str] = ()  # more files to link, such as the solution of an earlier lab
    withheld: Sequence[str] = ()  # files of labs/tiny/ that would do the answer's work for it
    lines: Sequence[str] = ()  # the timeline's lanes; with none, it shows only a crash
    stacks: Sequence[str] = ()  # the probe's arrays that have a stack for each thread

    @property
    def folder(self) -> str:
        return f"labs/course/{self.name}"
