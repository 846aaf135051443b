"""Keeps the links of a Markdown page alive in an archive that has only some of the project."""

import posixpath
import re
from typing import Collection

# Code comes first, so that C such as table[i](frame) is not taken for a link.
CODE_OR_LINK = re.compile(r"^```.*?^```|`[^`]*`|(?P<picture>!?)\[(?P<label>(?:`[^`]*`|[^][`])*)\]"
                          r"\((?!\w+:)(?P<target>[^)#\s]+)[^)]*\)", re.MULTILINE | re.DOTALL)


def target_of(page: str, link: re.Match[str]) -> str:
    return posixpath.normpath(posixpath.join(posixpath.dirname(page), link["target"]))


def pictures_of(page: str, text: str) -> list[str]:
    return [target_of(page, link) for link in CODE_OR_LINK.finditer(text) if link["picture"]]


def without_dead_links(page: str, text: str, files: Collection[str]) -> str:
    """A link that leads to none of the files, and to no folder of them, becomes its plain label."""
    def mended(link: re.Match[str]) -> str:
        if not link["target"]:
            return link[0]
        target = target_of(page, link)
        is_alive = target in files or any(file.startswith(f"{target}/") for file in files)
        return link[0] if is_alive else link["label"]

    return CODE_OR_LINK.sub(mended, text)
