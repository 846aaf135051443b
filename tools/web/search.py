"""Gives the source an index of its own, which web/js/source_search.js reads.

The theme ranks a word in a title far above a word in a text, and a source file's title is its path.
In one index, every file in drivers/usb/ would come before what the manual says about USB.
"""

import json
import re
import subprocess
from collections import defaultdict
from html import escape
from pathlib import Path
from urllib.parse import quote

from tools.web.hooks import CELL, plain
from tools.web.pages import CODE, PICTURES, Pages

KINDS = {"function", "macro", "struct", "label"}  # as ctags names them; a label is assembly's
# A search must not give a lab's answer away. The blank tasks are copies of those in labs/.
UNLISTED = ("labs/course/*/solution*", "labs/blank/*")
REFERENCE = "docs/reference.html"
OPTION_ROW = re.compile(r'<tr id="(option-(\w+))">(.*?)</tr>', re.S)


def option_entries(out: Path) -> list[dict[str, str]]:
    """The theme's own entries are whole sections, where one row of a table counts for little."""
    rows = OPTION_ROW.findall((out / REFERENCE).read_text(encoding="utf-8"))
    return [{"location": f"{REFERENCE}#{anchor}", "title": f"{name}=",
             "text": escape(plain(CELL.findall(cells)[-1][-1]), quote=False)}
            for anchor, name, cells in rows]


def separate_source(pages: Pages, out: Path) -> None:
    """Call once MkDocs has written the site to `out`."""
    addresses = {source: quote(str(page.with_suffix(".html")))
                 for source, page in pages.pages.items() if source.suffix not in PICTURES | {".md"}}

    themes_index = out / "search/search_index.json"
    index = json.loads(themes_index.read_text(encoding="utf-8"))
    index["docs"] = [entry for entry in index["docs"]
                     if entry["location"].partition("#")[0] not in addresses.values()]
    index["docs"] += option_entries(out)
    themes_index.write_text(json.dumps(index), encoding="utf-8")

    places: dict[str, list[tuple[str, str]]] = defaultdict(list)  # by name: a title and an address
    listed = sorted(source for source in addresses
                    if source.suffix and not any(map(source.match, UNLISTED)))
    for source in listed:
        places[source.name.lower()].append((str(source), addresses[source]))
    code = [str(source) for source in listed if source.suffix in CODE]
    table = subprocess.check_output(["ctags", "-x", "--sort=no", *code], cwd=pages.checkout,
                                    encoding="utf-8", errors="replace")
    for name, kind, line, file, *_ in map(str.split, table.splitlines()):
        if kind in KINDS:
            places[name.lower()].append(
                (f"{kind} {name}: {file}, line {line}", f"{addresses[Path(file)]}#L{line}"))
    (out / "search/source.json").write_text(json.dumps(places), encoding="utf-8")
