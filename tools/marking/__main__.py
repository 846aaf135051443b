"""`make mark`: marks a whole class, on all cores."""

import os
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Sequence

from tools.lab.catalog import chosen_labs
from tools.lab.lab import Lab
from tools.lab.marking import confinement_problem
from tools.marking import gradebook
from tools.marking.answers import collect
from tools.marking.files import File, Refused, printable
from tools.marking.gradebook import Row
from tools.marking.marks import mark_lab, total
from tools.marking.students import students_in


def mark_class(students: dict[str, list[File]], labs: Sequence[Lab]) -> list[Row]:
    rows = []
    with tempfile.TemporaryDirectory(prefix="timer18-class-") as folder:
        pool = ProcessPoolExecutor()
        try:
            jobs = []
            for number, (student, files) in enumerate(students.items()):
                answers = collect(files, labs, Path(folder, str(number)))
                jobs.append((student, answers,
                             [pool.submit(mark_lab, lab.name, answers, True) for lab in labs]))
            for student, answers, futures in jobs:
                rows.append(Row(student, answers, [future.result() for future in futures]))
                passed, of = total(rows[-1].marks)
                print(f"[{len(rows)}/{len(jobs)}] {printable(student)}: {passed} of {of}"
                      + (", with a note" if rows[-1].note else ""), flush=True)
        finally:
            pool.shutdown(cancel_futures=True)
    return rows


def main() -> None:
    typed, labs = os.environ["TIMER18_CLASS"], chosen_labs()
    source = Path(os.path.expanduser(typed))
    if not typed:
        sys.exit("Name the class's folder or ZIP file, as in: make mark CLASS=submissions.zip")
    if not source.exists():
        sys.exit(f'There is no folder or ZIP file CLASS="{typed}".')
    if problem := confinement_problem():
        sys.exit(f"Nothing is marked, because answers cannot be confined here: {problem}")
    try:
        students, strays = students_in(source)
    except Refused as reason:
        sys.exit(f'CLASS="{typed}" {reason}.')
    for file in strays:
        print(f"Ignored, because it is no student's: {file.shown}")
    if not students:
        sys.exit(f'CLASS="{typed}" holds no student. docs/teaching.md shows what it may hold.')
    rows = mark_class(students, labs)
    output = Path(os.environ["BUILD"], "marks")
    gradebook.write(rows, output)
    print(f"Wrote {output}/marks.csv, and each student's feedback beside it. "
          f"Rows with a note: {sum(bool(row.note) for row in rows)} of {len(rows)}.")
    if any(mark.checker_failed for row in rows for mark in row.marks):
        sys.exit("The checker itself failed on some answers, so their marks are too low. "
                 "The notes name them.")


if __name__ == "__main__":
    try:
        main()
    except (RuntimeError, OSError) as problem:
        sys.exit(str(problem))
    except KeyboardInterrupt:
        sys.exit(130)
