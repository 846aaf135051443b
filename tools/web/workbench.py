"""The workbench's files: its page, the course as data, the compilers, and the labs' judges."""

import json
import os
import subprocess
import zipfile
from html import escape
from pathlib import Path
from string import Template
from typing import Any

from tools.lab.boot import EXCEPTIONS
from tools.lab.catalog import COURSE, blank_of
from tools.lab.lab import Lab
from tools.lab.linking import HEADERS, INCLUDE_FOLDERS, STAND_INS, linking, sources_like
from tools.web.bundle import CHECKOUT, copy_into

RECIPE = CHECKOUT / "tools/web/compilers"
PYTHON_FILES = ("tools/lab/*.py", "tools/timeline/*.py", "tools/web/v86_machine.py",
                "labs/course/**/*.py")
BUNDLED = ("editor.js", "compiler.js", "archive.js")  # the scripts that import from npm's packages


def paths_like(*patterns: str) -> list[str]:
    return [path.relative_to(CHECKOUT).as_posix() for pattern in patterns
            for path in sorted(CHECKOUT.glob(pattern))]


def page_html() -> str:
    labs = "".join(f'<option value="{escape(lab.name)}">{escape(f"{lab.name}: {lab.title}")}'
                   "</option>" for lab in COURSE)
    return Template((CHECKOUT / "web/workbench.html").read_text(encoding="utf-8")).substitute(
        labs=labs)


def run_binutil(name: str, *arguments: str | Path) -> str:
    return subprocess.check_output([os.environ["CROSS_COMPILE"] + name, *arguments], text=True)


def merge_rest(lab: Lab, with_probe: bool, objects: Path, output: Path) -> dict[str, str]:
    """Merges all that `make lab` links with an answer. TCC has no --wrap option, so this returns
    the functions that the answer must itself call by another name, and those names."""
    sources, wrapped = linking(lab, with_probe)
    run_binutil("gcc", "-m32", "-nostdlib", "-r", "-Wl,-z,noexecstack", "-T", RECIPE / "merge.ld",
                "-o", output,
                *(f"-Wl,--wrap={name}" for name in wrapped),
                *(objects / Path(source).with_suffix(".o") for source in sources), "-lgcc")
    defined = run_binutil("nm", "--defined-only", "--extern-only", output).split()
    renamed = {name: f"__wrap_{name}" for name in wrapped if name in defined}
    return renamed | STAND_INS if with_probe else renamed


def describe(lab: Lab, objects: Path, scratch: Path) -> dict[str, Any]:
    lessons = paths_like(f"docs/lessons/{lab.lesson:02}-*.md")
    described = {"name": lab.name, "title": lab.title, "files": lab.files,
                 "lesson": lab.lesson, "minutes": lab.minutes, "solutions": lab.solutions,
                 "lessonPage": (lessons or ["docs/labs.md"])[0].removesuffix(".md") + ".html"}
    for purpose, with_probe in (("run", False), ("check", True)):
        merged = scratch / f"{lab.name}-{purpose}.o"
        described[purpose] = {"object": merged.name, "checksArrays": with_probe,
                              "renamed": merge_rest(lab, with_probe, objects, merged)}
    return described


def machine_parts(build: Path, packages: Path, scratch: Path) -> list[Path]:
    """The files that the page downloads. `build` is make's $(BUILD)."""
    compilers = build / "compilers"
    tiny, headers = sources_like("labs/tiny/*"), paths_like(*HEADERS)
    texts = {path: CHECKOUT / path for path in tiny + headers}
    # The author of the site may have solved a lab, so its task comes from the blank copy.
    texts |= {task: CHECKOUT / blank_of(task) for lab in COURSE for task in lab.files}
    texts |= {f"tcc/include/{header.name}": header
              for folder in (compilers, RECIPE) for header in sorted(folder.glob("include/*.h"))}
    (scratch / "course.json").write_text(json.dumps({
        "labs": [describe(lab, build / "obj", scratch) for lab in COURSE],
        "tiny": tiny, "headers": headers, "includeFolders": INCLUDE_FOLDERS,
        "texts": {path: file.read_text(encoding="utf-8") for path, file in texts.items()},
        "exceptions": EXCEPTIONS}))
    with zipfile.ZipFile(scratch / "judges.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        for path in paths_like(*PYTHON_FILES):
            archive.writestr(zipfile.ZipInfo(path), (CHECKOUT / path).read_bytes())

    python = packages / "pyodide"
    # Named .js, because not every server knows that .mjs is JavaScript.
    copy_into(scratch, {f"{script.stem}.js": script for script in python.glob("*.mjs")})
    return [*scratch.iterdir(), *compilers.glob("*.wasm"), compilers / "runtime.o",
            python / "pyodide.asm.wasm", python / "python_stdlib.zip", python / "pyodide-lock.json"]


def bundle_scripts(out: Path, packages: Path) -> None:
    """A browser cannot find a package by its name, so these scripts get their packages built in."""
    subprocess.run(["esbuild", "--bundle", "--minify", "--format=esm", "--log-level=warning",
                    f"--outdir={out / 'js/workbench'}",
                    *(CHECKOUT / "web/js/workbench" / name for name in BUNDLED)],
                   env=os.environ | {"NODE_PATH": str(packages.resolve())}, check=True)
