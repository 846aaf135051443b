"""What is linked with an answer. Every path starts at the project's top folder."""

import re
from typing import NamedTuple

from tools.lab.catalog import ROOT
from tools.lab.lab import Lab

# Where an answer's #include looks, in this order.
INCLUDE_FOLDERS = ["labs/tiny", "."]
# All that a confined answer can include, besides its own headers and the compiler's.
HEADERS = ("labs/tiny/*.h", "labs/addons/*.h")
# In the kernel to check, the answer alone calls another function in the place of each of these.
# The second does not exist, so an answer that tries to begin a record does not link.
STAND_INS = {"print": "answer_print", "probe_begin_record": "only_a_probe_writes_records"}


class Linking(NamedTuple):
    sources: list[str]
    wrapped: list[str]  # The linker's --wrap option sends calls of each NAME to __wrap_NAME.


def sources_like(*patterns: str) -> list[str]:
    """In the handout, the files that would give an answer away are there only as objects."""
    return [path.relative_to(ROOT).as_posix() for pattern in patterns
            for path in sorted(ROOT.glob(pattern)) if path.suffix in (".c", ".asm", ".o")]


def linking(lab: Lab, with_probe: bool) -> Linking:
    """The kernel to check has the lab's probe*; the kernel to watch has its show*, if any."""
    left_out = [*lab.solutions]
    if with_probe:
        left_out += ["labs/tiny/main.c", *lab.withheld]
        extras = sources_like("labs/course/probe*", f"{lab.folder}/probe*")
    else:
        extras = sources_like(f"{lab.folder}/show*")
    stems = [source.rpartition(".")[0] for source in left_out]
    used = sources_like(*(source.rpartition(".")[0] + ".*" for source in lab.uses))
    text = "".join((ROOT / source).read_text() for source in extras + used
                   if not source.endswith(".o"))
    if '"labs/course/show.h"' in text:
        text += (ROOT / "labs/course/show.h").read_text()
    return Linking([source for source in sources_like("labs/tiny/*") + used + extras
                    if source.rpartition(".")[0] not in stems],
                   sorted(set(re.findall(r"__wrap_(?!NAME\b)(\w+)", text))))
