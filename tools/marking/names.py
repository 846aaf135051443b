"""The rule that tells from a file's name which answer it is."""

import re
from pathlib import Path

from tools.lab.catalog import ALL_LABS

TASKS = {Path(file).name for lab in ALL_LABS for file in lab.files}
# Such a file is not marked, because it needs more changes than its name: see CHANGELOG.md.
NAMES_IN_1_2 = {"1_divisor.c": "divisor.c", "3_fps.c": "fps.c", "4_slow_ticks.c": "slowticks.c",
                "5_retrace.c": "retrace.c", "6_calibration.c": "calibration.c"}
# From the eighth copy of a name on, Canvas adds a UUID in place of a number.
UUID = r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}"
# What browsers, file managers and Canvas add to a second copy: "pit (1).c", "pit - Copy.c".
COPY_SUFFIX = re.compile(rf"(?:[ _+()\d-]|copy)*(?:{UUID})?")
# A header's own name may end in a digit, so less is taken off it: "regs-1.h" and "regs (1).h".
HEADER_COPY_SUFFIX = re.compile(rf"(-\d+|-{UUID}| ?\(\d+\))(?=\.\w+$)")


def first_name(name: str, known: set[str]) -> str | None:
    """The one of the known names that `name` is, in any letter case and with any COPY_SUFFIX.
    Notepad may add .txt to a name, and Windows then hides that ending."""
    stem, _, ending = name.lower().removesuffix(".txt").rpartition(".")
    for candidate in known:
        start, _, wanted_ending = candidate.partition(".")
        if (ending == wanted_ending and stem.startswith(start)
                and COPY_SUFFIX.fullmatch(stem, len(start))):
            return candidate
    return None


def task_of(name: str) -> str | None:
    """For "PIT (1).C", this is "pit.c"."""
    return first_name(name, TASKS)


def renamed_task_of(name: str) -> str | None:
    """For "3_fps.c", this is "fps.c"."""
    return NAMES_IN_1_2.get(first_name(name, set(NAMES_IN_1_2)) or "")
