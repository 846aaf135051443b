"""Finds one student's answers among the files that were handed in."""

import io
from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path
from typing import Iterable, Sequence

from tools.lab.includes import OWN_HEADER
from tools.lab.lab import Lab
from tools.lab.saved_text import plain_text
from tools.marking.files import MB, File, Refused, in_zip, is_litter
from tools.marking.names import HEADER_COPY_SUFFIX, renamed_task_of, task_of

MAX_ANSWER = 1 * MB
MAX_HEADERS = 50
# For all of one student's ZIP files together, unpacked.
MAX_UNPACKED = 100 * MB
MAX_ZIP_ENTRIES = 10_000
MAX_ZIP_DEPTH = 3
# A folder that holds one of these is a copy of labs/, or of the whole project.
LABS_SIGN, PROJECT_SIGN = ("tiny", "tiny.h"), ("mk", "lab.mk")


@dataclass
class Answers:
    """Each dictionary's key is a lab's name."""

    files: dict[str, list[Path]] = field(default_factory=dict)  # copies, under the tasks' names
    origins: dict[str, list[str]] = field(default_factory=dict)  # the student's names for them
    problems: dict[str, str] = field(default_factory=dict)  # why a lab cannot be marked
    refused: list[str] = field(default_factory=list)  # a ZIP file or a header, and why
    ignored: list[str] = field(default_factory=list)  # a file, and why


def with_zips_opened(files: Iterable[File], refused: list[str]) -> list[File]:
    waiting = [(file, 0) for file in files]
    opened, size, entries = [], 0, 0
    while waiting:
        file, depth = waiting.pop()
        if is_litter(file) or not file.path[-1]:
            continue
        if not file.path[-1].lower().endswith(".zip"):
            opened.append(file)
            continue
        try:
            if depth == MAX_ZIP_DEPTH:
                raise Refused(f"lies inside {MAX_ZIP_DEPTH} other ZIP files")
            inner = list(in_zip(io.BytesIO(file.read(MAX_UNPACKED))))
            # A ZIP file stays in memory while its files are wanted, so its own size may count.
            more = max(file.size, sum(member.size for member in inner))
            if size + more > MAX_UNPACKED or entries + len(inner) > MAX_ZIP_ENTRIES:
                raise Refused(f"is too large: a student's ZIP files may unpack to "
                              f"{MAX_UNPACKED // MB} MB, and to {MAX_ZIP_ENTRIES} files")
        except Refused as reason:
            refused.append(f"{file.shown} {reason}")
            continue
        size, entries = size + more, entries + len(inner)
        waiting += [(member._replace(path=file.path + member.path), depth + 1) for member in inner]
    return sorted(opened, key=lambda file: file.path)


def course_files(files: Sequence[File]) -> set[tuple[str, ...]]:
    """A copy of the project has files such as labs/blank/pit.c and drivers/pit.c. Of all its
    subfolders, only labs/ itself holds answers."""
    labs = {file.path[:-2] for file in files if file.path[-2:] == LABS_SIGN}
    tops = labs | {file.path[:-2] for file in files if file.path[-2:] == PROJECT_SIGN}
    return {file.path for file in files if file.path[:-1] not in labs
            and any(file.path[:depth] in tops for depth in range(len(file.path) - 1))}


def text_of(task: str, candidates: Sequence[File], files: Sequence[File]) -> bytes:
    """Copies with the same lines are one answer. Between others there is no guessing."""
    if not candidates:
        old = [file.shown for file in files if renamed_task_of(file.path[-1]) == task]
        raise Refused(f"{task} is missing" + (
            f" ({old[0]} has an old name, from version 1.2.0, and is not marked)" if old else ""))
    first = None
    for file in candidates:
        try:
            text = plain_text(file.read(MAX_ANSWER)).replace(b"\r\n", b"\n")
        except Refused as reason:
            raise Refused(f"{file.shown} {reason}") from reason
        if first not in (None, text):
            raise Refused(f"more than one file could be {task}, so none is marked: "
                          + ", ".join(file.shown for file in candidates))
        first = text
    return text


def copy_headers(headers: Sequence[File], folder: Path, refused: list[str]) -> None:
    """Canvas renames regs.h to regs-1.h when it is handed in again, but not the #include line. So
    such a file also gets the plain name, unless another header could be meant by it."""
    if len(headers) > MAX_HEADERS:
        refused.append(f"no header is used, because there are more than {MAX_HEADERS}")
        return
    named, renamed = defaultdict(list), defaultdict(list)
    for file in headers:
        named[file.path[-1]].append(file)
        renamed[HEADER_COPY_SUFFIX.sub("", file.path[-1])].append(file)
    plain = {name: files for name, files in renamed.items() if len(files) == 1}
    for name, files in (plain | named).items():
        try:
            (folder / name).write_bytes(text_of(name, files, []))
        except Refused as problem:
            refused.append(str(problem))


def collect(handed_in: Iterable[File], labs: Sequence[Lab], folder: Path) -> Answers:
    """Copies the answers and their headers into `folder`, which must be this student's alone."""
    answers = Answers()
    files = with_zips_opened(handed_in, answers.refused)
    of_the_course = course_files(files)
    wanted = {Path(file).name for lab in labs for file in lab.files}
    with_answers = {file.path[:-1] for file in files if task_of(file.path[-1]) in wanted}
    candidates, headers = defaultdict(list), []
    for file in files:
        task = task_of(file.path[-1])
        if file.path in of_the_course:
            reason = "it lies in one of the course's own folders"
        elif task in wanted:
            candidates[task].append(file)
            continue
        elif OWN_HEADER.fullmatch(file.path[-1]):
            if file.path[:-1] in with_answers:
                headers.append(file)
                continue
            reason = "no answer lies beside this header"
        elif task:
            reason = "its lab was not set"
        elif renamed := renamed_task_of(file.path[-1]):
            reason = f"that is the old name of {renamed}, from version 1.2.0"
        else:
            reason = "no lab has a file of that name"
        answers.ignored.append(f"{file.shown}: {reason}")

    folder.mkdir(parents=True, exist_ok=True)
    copy_headers(headers, folder, answers.refused)
    for lab in labs:
        tasks, problems = [Path(file).name for file in lab.files], []
        for task in tasks:
            try:
                (folder / task).write_bytes(text_of(task, candidates[task], files))
            except Refused as problem:
                problems.append(str(problem))
        answers.origins[lab.name] = [file.shown for task in tasks for file in candidates[task]]
        if problems:
            answers.problems[lab.name] = "; ".join(problems)
        else:
            answers.files[lab.name] = [folder / task for task in tasks]
    return answers
