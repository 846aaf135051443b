"""`make autograder`: writes the ZIP that Gradescope takes. It is two scripts and a handout without
its lessons. The arguments are the ZIP, and more members as tools/make/archive.py takes them."""

import sys
import zipfile
from pathlib import Path

from tools.lab.catalog import ROOT, chosen_labs
from tools.lab.handin import add_to_zip
from tools.lab.handout import members

HERE = Path(__file__).parent
SCRIPTS = {"setup.sh": "setup.sh", "run_autograder": "run_autograder.sh"}


def main(output: str, *more: str) -> None:
    labs = chosen_labs()
    files = members(labs, more)
    files |= {file.relative_to(ROOT).as_posix(): file for file in HERE.glob("*.py")}
    with zipfile.ZipFile(output, "w") as archive:
        for name, script in SCRIPTS.items():
            add_to_zip(archive, name, HERE / "gradescope" / script, mode=0o755)
        for name, file in sorted(files.items()):
            if not name.startswith(("docs/", "examples/")) and not name.endswith(".md"):
                add_to_zip(archive, f"course/{name}", file)
    print(f"Wrote {output}, worth {sum(len(lab.parts) for lab in labs)} points: "
          + ", ".join(lab.name for lab in labs))


if __name__ == "__main__":
    main(*sys.argv[1:])
