"""Finds each lab's answers, in the folder of the lab's name. An answer is a text for each file.

right/ and wrong/ hold whole answers. cases.py holds the names below, of which it needs only
UNTOUCHED and MISTAKES. Each row ends with edits, which are pairs of an old text and a new one.

UNTOUCHED  what the checker says of the blank task
EDITED     the answer in right/ that the rows edit, if that is not the lab's solution
VARIANTS   right answers: a name, and edits
MISTAKES   wrong answers: what the checker must say, and edits
LOSSES     wrong answers: the list of just those parts that must fail, and edits
"""

import re
from importlib import import_module
from pathlib import Path

from tools.lab.catalog import LABS, ROOT, blank_of

HERE = Path(__file__).parent
SAYS = re.compile(r"/\* The checker says: (.+) \*/")


def cases(name):
    return import_module(f"tests.labs.{name}.cases")


def files_of(name):
    return [Path(file) for file in LABS[name].files]


def blank(name):
    return {file.name: (ROOT / blank_of(file)).read_text() for file in files_of(name)}


def solution(name):
    return {file.name: "".join((ROOT / source).read_text() for source in LABS[name].solutions
                               if source.endswith(file.suffix)) for file in files_of(name)}


def whole(name, folder):
    """The answers in right/ or wrong/, by name. Their line ends and byte-order marks are kept."""
    return {path.stem: {file.name: path.with_suffix(file.suffix).read_bytes().decode()
                        for file in files_of(name)}
            for path in sorted(HERE.glob(f"{name}/{folder}/*.c"))}


def edited(name, *edits):
    start = getattr(cases(name), "EDITED", None)
    texts = whole(name, "right")[start] if start else solution(name)
    for old, new in zip(edits[::2], edits[1::2], strict=True):
        assert any(old in text for text in texts.values()), f"{name} no longer has {old!r}"
        texts = {file: text.replace(old, new) for file, text in texts.items()}
    return texts


def rows(name, table):
    return [(first, edited(name, *edits)) for first, *edits in getattr(cases(name), table, [])]


def right_answers(name):
    """Pairs of a name and an answer. tests/boot/test_course.py checks the solution."""
    return [*whole(name, "right").items(), *rows(name, "VARIANTS")]


def wrong_answers(name):
    """Pairs of what the checker must say and an answer."""
    return rows(name, "MISTAKES") + [(SAYS.match(texts[f"{name}.c"])[1], texts)
                                     for texts in whole(name, "wrong").values()]


def save(texts, folder):
    """Writes an answer's files, and returns their paths."""
    for file, text in texts.items():
        (folder / file).write_bytes(text.encode())
    return [folder / file for file in texts]
