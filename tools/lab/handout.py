"""`make handout`: chooses the course's files for students, and has tools/make/archive.py pack them.

The arguments are those of tools/make/archive.py: the archive, and more members for it.
"""

import os
import subprocess
import sys
from pathlib import Path

from tools.lab.catalog import COURSE, ROOT, blank_of, is_solution
from tools.lab.linking import linking

# Each pattern names files by their kind, so that an instructor's notes or answers never get in.
PATTERNS = [
    "labs/addons/*.h", "labs/README.md",
    "labs/tiny/*.[ch]", "labs/tiny/*.asm", "labs/tiny/*.ld",
    "labs/course/*.[ch]", "labs/course/*.asm", "labs/course/**/*.py", "labs/course/*/*.h",
    "labs/course/*.ld",
    "tools/lab/*.py", "mk/compile.mk", "mk/lab.mk", "mk/tiny.mk",
    "docs/labs.md", "docs/lessons/*.md", "docs/lessons/diagrams/*.svg", "docs/lessons/programs/*",
]


def as_object(source: str) -> str:
    """The member that stands for a solution. Its debugging information is left out."""
    name = Path(source).with_suffix(".o")
    build = Path(os.environ["BUILD"])
    stripped = build / "handout" / name
    stripped.parent.mkdir(parents=True, exist_ok=True)
    subprocess.run([os.environ["CROSS_COMPILE"] + "objcopy", "--strip-debug", build / "obj" / name,
                    stripped], check=True)
    return f"{name}={stripped}"


def members() -> list[str]:
    named = {path.relative_to(ROOT).as_posix() for pattern in PATTERNS
             for path in ROOT.glob(pattern)} - {"tools/lab/handout.py"}
    linked = {source for lab in COURSE for with_probe in (True, False)
              for source in linking(lab, with_probe).sources}
    tasks = [file for lab in COURSE for file in lab.files]
    return ["Makefile=labs/handout/Makefile", "README.md=labs/handout/README.md",
            *(file for file in named | linked if not is_solution(file)),
            *(as_object(file) for file in linked if is_solution(file)),
            *(f"{file}={blank_of(file)}" for file in tasks), *map(blank_of, tasks)]


if __name__ == "__main__":
    sys.exit(subprocess.call([sys.executable, "-m", "tools.make.archive",
                              *sys.argv[1:], *members()]))
