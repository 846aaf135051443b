"""`make handin`: packs a student's answers.

The ZIP has no folders and no list of contents. It holds each file of each lab that is begun, byte
for byte, under its task's name, such as pit.c or idt.asm, and the headers that lie beside them.
"""

import stat
import zipfile
from pathlib import Path
from typing import Sequence

from tools.lab.catalog import ROOT, blank_of
from tools.lab.includes import own_headers
from tools.lab.lab import Lab
from tools.lab.saved_text import plain_text


def add_to_zip(archive: zipfile.ZipFile, name: str, file: Path, mode: int = 0o644) -> None:
    """The entry has a fixed date, so the same files give the same ZIP."""
    entry = zipfile.ZipInfo(name)
    entry.external_attr = (stat.S_IFREG | mode) << 16
    archive.writestr(entry, file.read_bytes(), zipfile.ZIP_DEFLATED)


def state_of(source: Path, task: str) -> str:
    """An editor that only changes the line ends or the blanks leaves a task blank."""
    if not source.is_file():
        return "missing"
    words, blank = (plain_text(file.read_bytes()).split()
                    for file in (source, ROOT / blank_of(task)))
    return "still blank" if words in (blank, []) else "written"


def hand_in(answers: Sequence[tuple[Lab, Sequence[Path]]], output: Path) -> None:
    held, lines = {}, []
    for lab, sources in answers:
        states = [state_of(source, task) for source, task in zip(sources, lab.files)]
        for source, task, state in zip(sources, lab.files, states):
            is_held = "written" in states and state != "missing"
            if is_held:
                held[Path(task).name] = source
            lines.append(f"  {Path(task).name:<15}{'in the ZIP' if is_held else 'left out'}"
                         + ("" if state == "written" else f", {state}"))
    headers = {header.name: header for source in held.values() for header in own_headers(source)}
    lines += [f"  {name:<14} in the ZIP" for name in headers]
    with zipfile.ZipFile(output, "w") as archive:
        for name, source in (held | headers).items():
            add_to_zip(archive, name, source)
    print(*lines, f"Wrote {output}" + (". Hand in that file." if held else
                                       ", but it is empty: no lab is begun."), sep="\n")
