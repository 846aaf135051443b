"""Finds the labs: each is a folder of labs/course/ that holds a judge.py."""

from importlib import import_module
from pathlib import Path

from tools.lab.lab import Lab

ROOT = Path(__file__).resolve().parents[2]

# In the order in which they are done.
COURSE: list[Lab] = sorted((import_module(f"labs.course.{judge.parent.name}.judge").LAB
                            for judge in ROOT.glob("labs/course/*/judge.py")),
                           key=lambda lab: (lab.lesson, lab.order, lab.name))
LABS = {lab.name: lab for lab in COURSE}


def find(typed: str) -> Lab | None:
    """The lab that has this name or file."""
    word = typed.strip().lower()
    for lab in COURSE:
        files = [name for file in lab.files for name in (file, Path(file).name, Path(file).stem)]
        if word and word in (lab.name, *files):
            return lab
    return None


def blank_of(task: str) -> str:
    """Students write in a task's file, so labs/blank/ keeps a copy of each."""
    return f"labs/blank/{Path(task).name}"


def is_solution(file: str) -> bool:
    return Path(file).name.startswith("solution") or any(file in lab.solutions for lab in COURSE)
