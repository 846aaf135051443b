"""Marks the answers that were found, and words the feedback."""

from typing import NamedTuple, Sequence

from tools.lab.catalog import LABS
from tools.lab.lab import Lab
from tools.lab.marking import mark_answer
from tools.marking.answers import Answers


class Mark(NamedTuple):
    lab: str
    passed: int  # parts
    of: int
    feedback: str
    note: str = ""  # why the answer was not judged
    checker_failed: bool = False


def not_marked(lab: Lab, error: Exception) -> Mark:
    """The fault is this computer's, and not the answer's."""
    note = f"{lab.name} is NOT MARKED, because the checker failed: {error!r}"
    return Mark(lab.name, 0, len(lab.parts), f"{note}\n", note, checker_failed=True)


def mark_lab(name: str, answers: Answers, confine: bool) -> Mark:
    """Raises an exception if the checker itself fails."""
    lab = LABS[name]
    origins = " and ".join(answers.origins[name])
    heading = f"Lab {name}, {lab.title}: {origins or 'no file'}\n"
    if problem := answers.problems.get(name):
        return Mark(name, 0, len(lab.parts), f"{heading}  {problem}\n", problem)
    files = answers.files[name]
    result, folder = mark_answer(lab, files, confine), f"{files[0].parent}/"
    return Mark(name, result.passed, result.total, heading + result.feedback.replace(folder, ""),
                result.note and f"{name}: {result.note.replace(folder, '')}")


def unused_files(answers: Answers) -> str:
    return "".join([*(f"Refused: {line}\n" for line in answers.refused),
                    *(f"Ignored: {line}\n" for line in answers.ignored)])


def total(marks: Sequence[Mark]) -> tuple[int, int]:
    return sum(mark.passed for mark in marks), sum(mark.of for mark in marks)
