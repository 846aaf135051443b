"""Marks one student on Gradescope. The arguments are the submission's folder and results.json.

If the checker itself fails, no results are written. Gradescope then shows a failure, and no mark.
"""

import json
import sys
from pathlib import Path

from tools.lab.catalog import COURSE, ROOT, UNIT
from tools.marking.answers import collect
from tools.marking.files import in_folder
from tools.marking.marks import mark_lab, unused_files


def main(submission: Path, results: Path) -> None:
    if not (ROOT / UNIT).exists():
        sys.exit("This overwrites the answers in labs/, so it runs only in the autograder's ZIP.")
    # Each submission has a container of its own, which holds no other student's work. So the
    # answers can lie where the student wrote them, and every #include finds the same file.
    answers = collect(in_folder(submission), COURSE, ROOT / "labs")
    marks = [mark_lab(lab.name, answers, confine=False) for lab in COURSE]
    tests = [{"name": mark.lab, "score": mark.passed, "max_score": mark.of,
              "output": mark.feedback} for mark in marks]
    results.write_text(json.dumps({"output": unused_files(answers), "output_format": "text",
                                   "tests": tests}, indent=2) + "\n")


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
