"""`make mark`: marks a whole class, on all cores."""

import os
import sys
import tempfile
from concurrent.futures import Executor, Future, ProcessPoolExecutor
from pathlib import Path
from typing import Sequence

from tools.lab.catalog import chosen_labs
from tools.lab.lab import Lab
from tools.lab.marking import confinement_problem
from tools.marking import gradebook
from tools.marking.answers import Answers, collect
from tools.marking.files import File, Refused, printable
from tools.marking.gradebook import Row
from tools.marking.marks import Mark, mark_lab, not_marked, total
from tools.marking.students import students_in


def begin(files: list[File], labs: Sequence[Lab], folder: Path,
          pool: Executor) -> tuple[Answers, list[Future[Mark]]]:
    """Hands one student's labs to the pool. A failure here becomes the result of each lab."""
    try:
        answers = collect(files, labs, folder)
        return answers, [pool.submit(mark_lab, lab.name, answers, True) for lab in labs]
    except Exception as error:
        failed: Future[Mark] = Future()
        failed.set_exception(error)
        return Answers(), [failed] * len(labs)


def outcome(lab: Lab, future: Future[Mark]) -> Mark:
    try:
        return future.result()
    except Exception as error:  # Whatever happens to one answer, every student gets a row.
        return not_marked(lab, error)


def mark_class(students: dict[str, list[File]], labs: Sequence[Lab]) -> list[Row]:
    rows = []
    with tempfile.TemporaryDirectory(prefix="timer18-class-") as folder:
        pool = ProcessPoolExecutor(len(os.sched_getaffinity(0)))  # the cores that it may use
        try:
            jobs = [begin(files, labs, Path(folder, str(number)), pool)
                    for number, files in enumerate(students.values())]
            for student, (answers, futures) in zip(students, jobs):
                rows.append(Row(student, answers, list(map(outcome, labs, futures))))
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
        sys.exit(f"Nothing is marked, because answers cannot be confined here: {problem}.")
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
                 "Their notes say NOT MARKED, and why. Mark again before you publish.")


if __name__ == "__main__":
    try:
        main()
    except (RuntimeError, OSError) as problem:
        sys.exit(str(problem))
    except KeyboardInterrupt:
        sys.exit(130)
