"""Marks one student on Gradescope. The arguments are the submission's folder and results.json."""

import json
import sys
import tempfile
from pathlib import Path

from tools.lab.catalog import COURSE
from tools.marking.answers import collect
from tools.marking.files import in_folder
from tools.marking.marks import mark_lab, unused_files


def main(submission: Path, results: Path) -> None:
    with tempfile.TemporaryDirectory(prefix="timer18-student-") as folder:
        answers = collect(in_folder(submission), COURSE, Path(folder))
        # Each submission has a container of its own, which holds no other student's work.
        marks = [mark_lab(lab.name, answers, confine=False) for lab in COURSE]
    tests = [{"name": mark.lab, "score": mark.passed, "max_score": mark.of,
              "output": mark.feedback} for mark in marks]
    results.write_text(json.dumps({"output": unused_files(answers), "output_format": "text",
                                   "tests": tests}, indent=2) + "\n")


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
