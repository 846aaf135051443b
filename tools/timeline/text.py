"""The timeline as text."""

from typing import NamedTuple, Sequence

from tools.timeline.events import TAKE, Event, Place, nowhere
from tools.timeline.folding import fold


class Row(NamedTuple):
    """One line of the text. `at` is the address that a click on it can lead to."""

    text: str
    at: int | None = None
    trouble: bool = False


def time_of(event: Event) -> str:
    return "" if event.ns is None else f"{event.ns / 1e6:.3f} ms"


def sentence(event: Event, place: Place) -> str:
    if event.at is None:
        return event.text
    joint = ", interrupting" if event.kind == TAKE else ", at"
    return f"{event.text}{joint} {place(event.at) or hex(event.at)}"


def as_rows(events: Sequence[Event], place: Place = nowhere, last: int | None = None) -> list[Row]:
    """With `last`, at most that many events are shown, counted after folding."""
    blocks = fold(events, last)
    width = max((len(time_of(event)) for block in blocks for event in block.events), default=0)
    rows = []
    for block in blocks:
        folded = block.times > 1
        if folded:
            rows.append(Row(f"{'':{width}}   {block.times} times:"))
        for event in block.events:
            rows.append(Row(f"{time_of(event):>{width}} {'!' if event.trouble else ' '} "
                            + "| " * folded + sentence(event, place), event.at, event.trouble))
    return rows


def as_text(events: Sequence[Event], place: Place = nowhere, last: int | None = None) -> str:
    return "\n".join(row.text for row in as_rows(events, place, last))
