"""Marks the answers that were found, and words the feedback."""

from typing import NamedTuple, Sequence

from tools.lab.catalog import LABS
from tools.lab.marking import mark_answer
from tools.marking.answers import Answers


class Mark(NamedTuple):
    lab: str
    passed: int  # parts
    of: int
    feedback: str
    note: str = ""  # why the answer was not judged
    checker_failed: bool = False


def mark_lab(name: str, answers: Answers, confine: bool) -> Mark:
    lab = LABS[name]
    origins = " and ".join(answers.origins[name])
    heading = f"Lab {name}, {lab.title}: {origins or 'no file'}\n"
    if problem := answers.problems.get(name):
        return Mark(name, 0, len(lab.parts), f"{heading}  {problem}\n", problem)
    files = answers.files[name]
    try:
        result = mark_answer(lab, files, confine)
    except Exception as error:  # Whatever happens to one answer, the others get their marks.
        note = f"{name} is not marked, because the checker failed: {error!r}"
        return Mark(name, 0, len(lab.parts), f"{heading}  {note}\n", note, checker_failed=True)
    return Mark(name, result.passed, result.total,
                heading + result.feedback.replace(f"{files[0].parent}/", ""))


def unused_files(answers: Answers) -> str:
    return "".join([*(f"Not opened: {line}\n" for line in answers.refused),
                    *(f"Ignored: {line}\n" for line in answers.ignored)])


def total(marks: Sequence[Mark]) -> tuple[int, int]:
    return sum(mark.passed for mark in marks), sum(mark.of for mark in marks)
