"""Tells whose each file of a class is, from the names at the top of the class's folder or ZIP."""

import re
import unicodedata
from collections import defaultdict
from pathlib import Path
from typing import Collection

from tools.lab.catalog import LABS
from tools.lab.includes import OWN_HEADER
from tools.marking.files import MB, File, Refused, in_folder, in_zip, is_litter, printable
from tools.marking.names import renamed_task_of, task_of

MAX_CLASS_ZIP = 2000 * MB  # unpacked

# "Ada Lovelace_31_assignsubmission_file" is a folder, or is followed by "_pit.c".
MOODLE = re.compile(r"(?P<name>.+?)(_(?P<id>\d+))?_assignsubmission_[a-z]+(_(?P<file>.*))?")
# "lovelaceada_LATE_31_9000_pit.c" has the student's number, and then the file's own number.
# Beyond ASCII, a name may hold any character, because \w leaves out the vowels of Hindi or Thai.
CANVAS = re.compile(r"(?:LATE_)?(?P<name>[\w\x80-\U0010ffff]+?)(_LATE)?_"
                    r"(?P<id>(?<=anon_)[^\W_]+|\d+)_(\d+_|(?=(text|link)\.html$))(?P<file>.+)")
# A loose file with such an ending is somebody's work, so it gets a row.
WORK = re.compile(r"(?P<name>.+?)\.(zip|tar|tar\.\w+|tgz|7z|rar|c|asm)", re.IGNORECASE)


def exported(file: File) -> re.Match[str] | None:
    top, *below = file.path
    return MOODLE.fullmatch(top) or (None if below else CANVAS.fullmatch(top))


def owner(file: File, nameless: str) -> tuple[str, tuple[str, ...]] | None:
    """The student, and the path that the student gave to the file."""
    top, *below = file.path
    if found := exported(file):
        student = found["name"] + (f" ({found['id']})" if found["id"] else "")
        return student, (*filter(None, [found["file"]]), *below) or (top,)
    if below:
        return None if top.startswith(".") else (top, tuple(below))
    if task_of(top) or renamed_task_of(top):
        return nameless, file.path
    for is_answer in (task_of, renamed_task_of):
        for gap in re.finditer(r"(?<=.)[ _.-]+", top):  # as in "ada_pit.c"
            if is_answer(top[gap.end():]):
                return top[:gap.start()], (top[gap.end():],)
    work = WORK.fullmatch(top)
    return (work["name"], file.path) if work else None


def header_owner(name: str, students: Collection[str], nameless: str) -> tuple[str, str] | None:
    """The student, and the header's own name. Any name can be a header's, so only the class tells
    whether "ada_li_regs.h" is from "ada" or from "ada_li". The longer name wins."""
    name = unicodedata.normalize("NFC", name)
    for gap in reversed(list(re.finditer(r"[ _.-]+", name))):
        if name[:gap.start()] in students and OWN_HEADER.fullmatch(name, gap.end()):
            return name[:gap.start()], name[gap.end():]
    is_alone = len(students) == 1 and nameless in students
    return (nameless, name) if is_alone and OWN_HEADER.fullmatch(name) else None


def without_wrapper(files: list[File]) -> list[File]:
    """A class that was zipped with its folder has that one folder at the top. So has a class of
    one student, but there the folder holds answers, or folders that are named after the labs."""
    if len({file.path[0] for file in files}) != 1 or any(len(file.path) < 2 for file in files):
        return files
    inner = [file._replace(path=file.path[1:]) for file in files if file.path[1]]
    students = {found[0].lower() for file in inner if (found := owner(file, "labs"))}
    is_class = len(students) > 1 and not students & {"labs", *LABS} and not exported(files[0])
    return inner if is_class or any(map(exported, inner)) else files


def students_in(source: Path) -> tuple[dict[str, list[File]], list[File]]:
    """Each student's files, sorted by the student's name; and the files that are nobody's."""
    files = list(in_folder(source) if source.is_dir() else in_zip(source))
    if not source.is_dir() and sum(file.size for file in files) > MAX_CLASS_ZIP:
        raise Refused(f"unpacks to more than {MAX_CLASS_ZIP // MB} MB")
    students, loose, strays = defaultdict(list), [], []
    nameless = unicodedata.normalize("NFC", source.resolve().stem)
    for file in without_wrapper([file for file in files if file.path[0] and not is_litter(file)]):
        if found := owner(file, nameless):
            students[unicodedata.normalize("NFC", found[0])].append(file._replace(path=found[1]))
        elif len(file.path) == 1:
            loose.append(file)
    for file in loose:
        if header := header_owner(file.path[0], students, nameless):
            students[header[0]].append(file._replace(path=header[1:]))
        else:
            strays.append(file)
    return dict(sorted(students.items(),
                       key=lambda item: (printable(item[0]).casefold(), item[0]))), strays
