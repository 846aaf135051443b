"""Finds the labs: each is a folder of labs/course/ that holds a judge.py."""

import os
import sys
from importlib import import_module
from pathlib import Path

from tools.lab.lab import Lab

ROOT = Path(__file__).resolve().parents[2]

# A handout has this file, with the name of one of its labs on each line.
UNIT = "labs/course/unit.txt"

# In the order in which they are done.
ALL_LABS: list[Lab] = sorted((import_module(f"labs.course.{judge.parent.name}.judge").LAB
                              for judge in ROOT.glob("labs/course/*/judge.py")),
                             key=lambda lab: (lab.lesson, lab.order, lab.name))
COURSE = [lab for lab in ALL_LABS
          if not (ROOT / UNIT).exists() or lab.name in (ROOT / UNIT).read_text().split()]
LABS = {lab.name: lab for lab in COURSE}


def find(typed: str) -> Lab | None:
    """The lab that has this name or file."""
    word = typed.strip().lower()
    for lab in COURSE:
        files = [name for file in lab.files for name in (file, Path(file).name, Path(file).stem)]
        if word and word in (lab.name, *files):
            return lab
    return None


def chosen_labs() -> list[Lab]:
    """The labs that LABS= names, in the course's order. Without LABS=, all of them."""
    words = os.environ.get("TIMER18_LABS", "").replace(",", " ").split()
    found = [find(word) for word in words]
    if None in found:
        sys.exit(f'There is no lab "{words[found.index(None)]}", which LABS= names. '
                 f"The labs are: {', '.join(LABS)}")
    return [lab for lab in COURSE if lab in found or not words]


def blank_of(task: str) -> str:
    """Students write in a task's file, so labs/blank/ keeps a copy of each."""
    return f"labs/blank/{Path(task).name}"


def is_solution(file: str) -> bool:
    return (Path(file).name.startswith("solution")
            or any(file in lab.solutions for lab in ALL_LABS))
