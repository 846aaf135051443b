"""What MkDocs calls while it builds the site."""

import base64
import hashlib
import re
from html import escape, unescape
from pathlib import Path
from typing import Any

from tools.web.pages import FRONT_PAGE

# The browser itself refuses to load anything from another host, or to run a script that is not the
# site's. v86 needs WebAssembly, and a worker that it makes from a string.
POLICY = ("default-src 'self'; script-src 'self' 'wasm-unsafe-eval' {inline_scripts}; "
          "worker-src 'self' blob:; style-src 'self' 'unsafe-inline'; img-src 'self' data:")
CHARSET = '<meta charset="utf-8">'
CELL = re.compile(r"<(t[hd])\b([^>]*)>(.*?)</\1>", re.S)
OPTIONS_TABLE = re.compile(r"<th>option</th>\s*<th>default</th>.*?</table>", re.S)
PROSE_LENGTH = 30  # a cell of more characters than this is a phrase, not a figure


def on_config(config: Any) -> None:
    """A heading gets the anchor that GitHub gives it, so that one link works there and here."""
    config["mdx_configs"]["toc"]["slugify"] = lambda heading, separator: re.sub(
        r"[^\w -]", "", heading.lower()).replace(" ", separator)


def on_files(files: Any, config: Any) -> None:
    """A README keeps its own name, where MkDocs would make it its folder's index."""
    for file in files.documentation_pages():
        source = Path(file.src_uri)
        if source == FRONT_PAGE or source.name == "README.md":
            address = "index.html" if source == FRONT_PAGE else str(source.with_suffix(".html"))
            file.url = file.dest_uri = address
            file.abs_dest_path = str(Path(config["site_dir"], address))


def plain(html: str) -> str:
    return unescape(re.sub(r"<[^>]*>", "", html))


def stack_prose(table: str) -> str:
    """On a phone, reading.css shows such a table row by row, with each cell under its heading."""
    cells = CELL.findall(table)
    headings = [plain(content) for tag, _, content in cells if tag == "th"]
    if all(len(plain(content)) <= PROSE_LENGTH for tag, _, content in cells if tag == "td"):
        return table
    labels = iter(headings * len(cells))
    table = re.sub(r"<td\b", lambda _: f'<td data-label="{escape(next(labels))}"', table)
    return table.replace("<table", "<table data-stacked", 1)


def name_rows(table: str) -> str:
    """search.py makes a result of each row that has such an anchor."""
    return re.sub(r"<tr>(?=\s*<td><code>(\w+)</code>)", r'<tr id="option-\1">', table)


def on_page_content(html: str, **_: Any) -> str:
    html = OPTIONS_TABLE.sub(lambda table: name_rows(table[0]), html)
    return re.sub(r"<table>.*?</table>", lambda table: stack_prose(table[0]), html, flags=re.S)


def on_post_page(html: str, **_: Any) -> str:
    digests = [base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
               for script in re.findall(r"<script>(.*?)</script>", html, re.S)]
    policy = POLICY.format(inline_scripts=" ".join(f"'sha256-{digest}'" for digest in digests))
    return html.replace(
        CHARSET, f'{CHARSET}<meta http-equiv="Content-Security-Policy" content="{policy}">', 1)
