"""Which files an answer may include."""

import re
from pathlib import Path

from tools.lab.boot import require
from tools.lab.catalog import ROOT

# A student's own copy of the project may be anywhere, so only the end of a path is compared.
COURSE_CODE = re.compile(r".*/labs/(tiny|course(/\w+)?)/[^/]*(?<!\.h)")
BIG_KERNEL = [ROOT / folder for folder in ("boot", "demo", "drivers", "include", "kernel")]
OWN_HEADER = re.compile(r"\w[\w ()+.-]{0,55}\.(h|inc)", re.IGNORECASE)


def own_headers(source: Path) -> list[Path]:
    """The headers that lie beside an answer. A link could lead to someone else's file."""
    return sorted(file for file in source.parent.iterdir()
                  if OWN_HEADER.fullmatch(file.name) and file.is_file() and not file.is_symlink())


def prerequisites(rule: str) -> list[Path]:
    """The files in a rule for make, as the option -M of GCC and of NASM writes it."""
    words = re.findall(r"(?:\\[ \t]|\S)+", rule.replace("\\\n", " ").partition(": ")[2])
    return [Path(ROOT, re.sub(r"\\([ \t#])|\$(\$)", r"\1\2", word)).resolve() for word in words]


def require_own_work(source: Path, rule: str) -> None:
    """`rule` lists every file that went into the source's object."""
    for file in prerequisites(rule):
        if file != (ROOT / source).resolve():
            require(not COURSE_CODE.fullmatch(file.as_posix()), f"{source} includes {file}",
                    "that is the course's own code, and the answer must be yours: can you include "
                    "only headers?")
            require(not any(file.is_relative_to(folder) for folder in BIG_KERNEL),
                    f"{source} includes {file}",
                    "that file is the big kernel's, and no lab is linked with the big kernel: are "
                    "your #include lines those of the task, in labs/blank/?")
