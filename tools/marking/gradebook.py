"""Writes marks.csv, and a file of feedback for each student."""

import csv
import re
from itertools import chain, count
from pathlib import Path
from typing import NamedTuple, Sequence

from tools.marking.answers import Answers
from tools.marking.files import printable
from tools.marking.marks import Mark, total, unused_files

MAX_NAME = 60  # letters of a feedback file's name. Each may take 4 of a name's 255 bytes.
MAX_NOTE = 1000  # letters. The feedback has the whole text.


class Row(NamedTuple):
    student: str
    answers: Answers
    marks: Sequence[Mark]

    @property
    def note(self) -> str:
        notes = [mark.note for mark in self.marks if mark.checker_failed] + self.answers.refused
        notes += [mark.note for mark in self.marks if mark.note and not mark.checker_failed]
        if self.answers.ignored:
            notes.append(f"files ignored: {len(self.answers.ignored)}")
        return "; ".join(notes)[:MAX_NOTE]

    @property
    def feedback(self) -> str:
        heading = "{}: {} of {} parts\n".format(printable(self.student), *total(self.marks))
        return "\n".join([heading, *(mark.feedback for mark in self.marks),
                          unused_files(self.answers)])


def as_text(cell: str) -> str:
    """A spreadsheet would run =1+1 as a formula, and would turn 007 into a number."""
    return printable(cell if not cell or cell[0].isalpha() else f"'{cell}")


def feedback_name(student: str, taken: set[str]) -> str:
    """Some file systems do not tell Ada from ada, so `taken` is in lower case."""
    stem = re.sub(r"[^\w ()\x80-\U0010ffff-]", "_", printable(student))[:MAX_NAME]
    names = chain([f"{stem}.txt"], (f"{stem}-{number}.txt" for number in count(2)))
    name = next(name for name in names if name.lower() not in taken)
    taken.add(name.lower())
    return name


def write(rows: Sequence[Row], folder: Path) -> None:
    for old in folder.glob("*.txt"):
        old.unlink()
    taken: set[str] = set()
    # Without the byte order mark of utf-8-sig, Excel garbles a name such as Zoë.
    with open(folder / "marks.csv", "w", encoding="utf-8-sig", newline="") as file:
        table = csv.writer(file, quoting=csv.QUOTE_NONNUMERIC)
        table.writerow(["student", *(mark.lab for mark in rows[0].marks), "total", "of", "note"])
        for row in rows:
            table.writerow([as_text(row.student), *(mark.passed for mark in row.marks),
                            *total(row.marks), as_text(row.note)])
            (folder / feedback_name(row.student, taken)).write_text(
                row.feedback, encoding="utf-8", errors="replace")
