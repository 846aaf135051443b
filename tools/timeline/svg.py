"""The timeline as a picture like a logic analyser's, with a lane for each line and each thread.

Each event has a column of its own, so the picture shows order and is not to scale: a handler takes
microseconds, and would vanish between ticks that are milliseconds apart. The list under the lanes
explains each column. The mark of an event has its column's index in `data-column`.
"""

from html import escape
from typing import Sequence

from tools.timeline.events import (
    BLOCKED, CHIPS, CPU, EOI, EXCEPTION, LOST, REQUESTS, RESET, SOFTWARE, SWITCH, TAKE, TIMER,
    Event, Place, Vector, nowhere)
from tools.timeline.folding import Block, fold
from tools.timeline.text import sentence, time_of

# In pixels. LETTER is a generous mean width of a letter.
MARGIN, COLUMN, LANE, SIGNAL, ROW, LETTER, TOP = 12, 40, 50, 20, 17, 6.4, 54
BOLD = 1.15  # A bold letter is this many times as wide.
STYLE = """
.timeline { --ink: #1c1f26; --paper: #f7f7f4; --grey: #69717f; --fold: #e8e8e2; --blue: #1558b0;
  --pale: #cfe0f7; --red: #b72216; --rose: #fbd0ca; --green: #1d6b35; --mint: #cdebd5 }
@media (prefers-color-scheme: dark) { .timeline { --ink: #eceff4; --paper: #23262e; --grey: #a3abb8;
  --fold: #30343e; --blue: #7fb5ff; --pale: #27415f; --red: #ff9388; --rose: #63302f;
  --green: #84d99c; --mint: #254a31 } }
.timeline text { fill: var(--ink) }
.timeline .paper { fill: var(--paper) }
.timeline .target { fill: transparent }
.timeline .fold { fill: var(--fold) }
.timeline .wire { fill: none; stroke: var(--grey) }
.timeline .pulse { fill: none; stroke: var(--blue); stroke-width: 2.5 }
.timeline .service { fill: var(--pale); stroke: var(--blue) }
.timeline .thread { fill: var(--mint); stroke: var(--green) }
.timeline .late { fill: var(--rose); stroke: var(--red) }
.timeline path.bad { stroke: var(--red) }
.timeline text.bad { fill: var(--red); font-weight: bold }
.timeline path.faint { stroke: var(--grey); stroke-dasharray: 3 2 }
.timeline text.faint { fill: var(--grey) }
"""
KEY = "Pulse: a request. Bar: in service until its EOI, or a running thread. Not to scale."


def _text(x: float, y: float, words: str, style: str = "", anchor: str = "start",
          size: int = 12) -> str:
    return (f'<text x="{x:g}" y="{y:g}" class="{style}" text-anchor="{anchor}" '
            f'font-size="{size}">{escape(words)}</text>')


def _box(left: float, top: float, right: float, bottom: float, style: str) -> str:
    return (f'<rect x="{left:g}" y="{top:g}" width="{right - left:g}" height="{bottom - top:g}" '
            f'class="{style}"/>')


def _label(event: Event) -> str:
    if isinstance(event.seen, Vector):
        if event.kind == EXCEPTION and "(#" in event.text:
            return event.text.partition("(")[2].partition(")")[0]
        return f"{event.seen.number:#04x}"
    if event.kind == EOI:
        return "late EOI" if event.trouble else "EOI"
    return {LOST: "lost", BLOCKED: "masked", TIMER: "set", SWITCH: "", "rise": ""}.get(
        event.kind, event.kind)


class _Lanes:
    """Draws the events that are shown. `before` holds the events that are too old to be shown."""

    def __init__(self, shown: list[Event], before: Sequence[Event], wanted: Sequence[str]) -> None:
        self.shown = shown
        self.threads = sorted({event.lane for event in (*before, *shown) if event.kind == SWITCH}
                              | {lane for lane in wanted if lane.startswith("thread")})
        lanes = {*wanted, *(event.lane for event in shown)} - set(self.threads)
        order = sorted(lanes, key=lambda lane: (lane == CPU, lane != CHIPS, len(lane), lane))
        order += self.threads
        self.floors = {lane: TOP + LANE * (index + 1) - 10 for index, lane in enumerate(order)}
        self.left = 2 * MARGIN + round(max(map(len, order), default=0) * LETTER * 1.2)
        self.right = self.left + COLUMN * len(shown) + MARGIN
        self.bottom = TOP + LANE * len(order)
        # What is going on at the picture's left edge.
        self.first_thread = next((e.lane for e in reversed(before) if e.kind == SWITCH), "")
        last = {event.lane: event for event in before if event.kind in (TAKE, EOI)}
        self.first_served = [lane for lane, event in last.items()
                             if event.kind == TAKE and not event.ended and lane in lanes]

    def x(self, column: float) -> float:
        return self.left + COLUMN * (column + 0.5)

    def bar(self, lane: str, left: float, right: float, style: str) -> str:
        return _box(left, self.floors[lane] - SIGNAL + 6, right, self.floors[lane], style)

    def wires(self) -> list[str]:
        return [_text(MARGIN, floor - 2, lane, size=13)
                + f'<path d="M{self.left} {floor}H{self.right}" class="wire"/>'
                for lane, floor in self.floors.items()]

    def service_bars(self) -> list[str]:
        """A bar is red if a request, or a switch of threads, came before its EOI."""
        bars = []
        since: dict[str, float] = dict.fromkeys(self.first_served, self.left)
        overtaken: set[str] = set()
        for column, event in enumerate(self.shown):
            x, lane = self.x(column), event.lane
            if event.kind == TAKE and event.ended:
                bars.append(self.bar(lane, x, x + COLUMN / 3, "service"))
            elif event.kind == TAKE:
                since.setdefault(lane, x)
            elif event.kind in REQUESTS and lane in since:
                overtaken.add(lane)
            elif event.kind == SWITCH:
                overtaken.update(since)
            elif event.kind == EOI and lane in since:
                overtaken.discard(lane)
                bars.append(self.bar(lane, since.pop(lane), x,
                                     "late" if event.trouble else "service"))
        for lane, x in since.items():
            bars.append(self.bar(lane, x, self.right, "late" if lane in overtaken else "service"))
            if lane in overtaken:
                bars.append(_text(self.right, self.floors[lane] + 13, "no EOI", "bad", "end", 11))
        return bars

    def thread_bars(self) -> list[str]:
        bars = []
        thread, since = self.first_thread, float(self.left)
        for column, event in enumerate(self.shown):
            if event.kind == SWITCH:
                x = self.x(column)
                if thread:
                    bars.append(self.bar(thread, since, x, "thread"))
                    bars.append(f'<path d="M{x:g} {self.floors[thread]}V{self.floors[event.lane]}"'
                                ' class="wire"/>')
                thread, since = event.lane, x
        return bars + ([self.bar(thread, since, self.right, "thread")] if thread else [])

    def mark(self, column: int, place: Place) -> str:
        event = self.shown[column]
        x, floor = self.x(column), self.floors[event.lane]
        style = "bad" if event.trouble else "faint" if event.kind == BLOCKED else ""
        if event.kind in REQUESTS:
            shape = f'M{x - 4:g} {floor}v-{SIGNAL}h8v{SIGNAL}" class="pulse {style}'
        elif event.kind in (EXCEPTION, SOFTWARE, RESET):
            shape = f'M{x - 6:g} {floor - 16}l12 12m0 -12l-12 12" class="pulse {style}'
        else:
            shape = f'M{x:g} {floor}v-{SIGNAL * (event.kind != SWITCH)}" class="wire {style}'
        return (f'<g data-column="{column}"><title>{escape(sentence(event, place))}</title>'
                + _box(x - COLUMN / 2, TOP, x + COLUMN / 2, self.bottom + 20, "target")
                + f'<path d="{shape}"/>'
                + _text(x, floor - SIGNAL - 4, _label(event), style, "middle", 10)
                + _text(x, self.bottom + 16, str(column + 1), "faint", "middle", 10) + "</g>")

    def folds(self, blocks: list[Block]) -> list[str]:
        parts, column = [], 0
        for block in blocks:
            left, column = self.x(column - 0.5), column + len(block.events)
            if block.times > 1:
                right = self.x(column - 0.5)
                parts.append(_box(left + 1, TOP - 18, right - 1, self.bottom + 4, "fold"))
                parts.append(_text((left + right) / 2, TOP - 5, f"× {block.times}", "", "middle"))
        return parts


def as_svg(events: Sequence[Event], place: Place = nowhere, last: int | None = 24,
           title: str = "Timeline", lanes_wanted: Sequence[str] = (), listed: bool = True) -> str:
    """At most `last` events are shown, counted after folding. The `lanes_wanted` are drawn even if
    nothing happens in them. Without `listed` there are only the lanes, for a page that has the
    text beside them."""
    blocks = fold(events, last)
    shown = [event for block in blocks for event in block.events]
    hidden = len(events) - sum(len(block.events) * block.times for block in blocks)
    lanes = _Lanes(shown, events[:hidden], lanes_wanted)
    parts = [*lanes.folds(blocks), *lanes.wires(), *lanes.service_bars(), *lanes.thread_bars(),
             *(lanes.mark(column, place) for column in range(len(shown)))]
    top, y, width = TOP - 24, lanes.bottom + 10, float(lanes.right)
    if listed:
        top, y = 0, lanes.bottom + 42
        parts = [_text(MARGIN, 24, title, size=15), *parts,
                 _text(MARGIN, lanes.bottom + 36, KEY, "faint", size=11)]
        width = max(width, MARGIN + len(KEY) * LETTER * 0.85, MARGIN + len(title) * LETTER * 1.2)
        indent = 44 + LETTER * 1.1 * max((len(time_of(event)) for event in shown), default=0)
        for number, event in enumerate(shown, 1):
            y, words = y + ROW, sentence(event, place)
            width = max(width, indent + len(words) * LETTER * (BOLD if event.trouble else 1))
            parts.append(_text(28, y, str(number), "faint", "end")
                         + _text(indent - 8, y, time_of(event), "faint", "end")
                         + _text(indent, y, words, "bad" * event.trouble))
    width, height = round(width) + MARGIN, y + MARGIN - top
    return "\n".join([
        f'<svg xmlns="http://www.w3.org/2000/svg" class="timeline" width="{width}" '
        f'height="{height}" viewBox="0 {top} {width} {height}" '
        'font-family="Arial, Helvetica, sans-serif">',
        f"<title>{escape(title)}</title><style>{STYLE}</style>",
        _box(0, top, width, top + height, "paper"), *parts, "</svg>\n"])
