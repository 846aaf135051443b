"""`make handout`: chooses the course's files for students, and has tools/make/archive.py pack them.

The arguments are those of tools/make/archive.py: the archive, and more members for it.
"""

import os
import subprocess
import sys
from pathlib import Path
from typing import Sequence

from tools.lab.catalog import ALL_LABS, ROOT, UNIT, blank_of, chosen_labs, is_solution
from tools.lab.lab import Lab
from tools.lab.linking import linking
from tools.lab.links import pictures_of, without_dead_links

# Each pattern names files by their kind, so that an instructor's notes or answers never get in.
PATTERNS = [
    "labs/addons/*.h", "labs/README.md",
    "labs/tiny/*.[ch]", "labs/tiny/*.asm", "labs/tiny/*.ld",
    "labs/course/*.[ch]", "labs/course/*.asm", "labs/course/**/*.py", "labs/course/*/*.h",
    "labs/course/*.ld",
    "tools/lab/*.py", "tools/timeline/*.py", "mk/compile.mk", "mk/lab.mk", "mk/tiny.mk",
    "docs/labs.md", "docs/lessons/*.md", "docs/lessons/programs/*",
    "docs/screens.md", "docs/selftest.md",
]
INSTRUCTORS_ONLY = {"tools/lab/handout.py", "tools/lab/links.py"}


def staged(name: str) -> Path:
    """Where to keep a member that differs from the project's own file."""
    path = Path(os.environ["BUILD"], "handout", name)
    path.parent.mkdir(parents=True, exist_ok=True)
    return path


def without_debugging(name: str) -> Path:
    """The object that stands for a solution."""
    subprocess.run([os.environ["CROSS_COMPILE"] + "objcopy", "--strip-debug",
                    Path(os.environ["BUILD"], "obj", name), staged(name)], check=True)
    return staged(name)


def members(labs: Sequence[Lab], more: Sequence[str]) -> dict[str, Path]:
    """Each member's name, and the file that has its bytes."""
    named = {path.relative_to(ROOT).as_posix() for pattern in PATTERNS
             for path in ROOT.glob(pattern)} - INSTRUCTORS_ONLY
    linked = {source for lab in ALL_LABS for with_probe in (True, False)
              for source in linking(lab, with_probe).sources}
    files = {name: Path(name) for name in named | linked if not is_solution(name)}
    files |= {name: Path("labs/handout", name) for name in ("Makefile", "README.md")}
    for source in filter(is_solution, linked):
        name = Path(source).with_suffix(".o").as_posix()
        files[name] = without_debugging(name)
    for task in (task for lab in labs for task in lab.files):
        files[task] = files[blank_of(task)] = Path(blank_of(task))
    files[UNIT] = staged(UNIT)
    files[UNIT].write_text("".join(f"{lab.name}\n" for lab in labs))
    for member in more:
        name, _, file = member.partition("=")
        if Path(name).is_dir():
            files |= {path.as_posix(): path for path in Path(name).rglob("*") if path.is_file()}
        else:
            files[name] = Path(file or name)
    return files


def with_live_links(files: dict[str, Path]) -> dict[str, Path]:
    pages = {name: file.read_text("utf-8") for name, file in files.items() if name.endswith(".md")}
    files = files | {picture: Path(picture) for name, text in pages.items()
                     for picture in pictures_of(name, text)}
    for name, text in pages.items():
        files[name] = staged(name)
        files[name].write_text(without_dead_links(name, text, files), "utf-8")
    return files


def main(archive: str, *more: str) -> int:
    files = with_live_links(members(chosen_labs(), more))
    return subprocess.call([sys.executable, "-m", "tools.make.archive", archive,
                            *(f"{name}={file}" for name, file in files.items())])


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
