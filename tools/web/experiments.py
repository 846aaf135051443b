"""Which of a lesson's experiments the emulator page can run, and which of their figures hold."""

import re
import shlex
from collections.abc import Collection
from html import escape
from itertools import groupby
from pathlib import Path
from urllib.parse import urlencode

# By record, the fields that v86 gives as QEMU does, on a computer that is not busy. Any other
# depends on the CPU's speed, or on no interrupt being late.
# tests/web/test_experiments.py boots the links and checks these.
HOLDING_FIELDS = {
    "count": {"hz", "off_ms", "ticks", "clock"},
    "deferred": {"work_in"},
    "done": {"status"},
    "gap": {"protected", "counted"},
    "header": {"magic"},
    "loop": {"name", "starts"},
    "nested": {"how", "interrupts_on"},
    "place": {"of", "kib"},
    "race": {"reader", "backward", "smooth_px_s"},
    "request": {"when", "irr_bit", "calls"},
    "second": {"counter", "clock", "fps"},
    "sleeper": {"how", "worker_pct"},
    "summary": {"fps", "speed_px_s"},
    "tick": {"source", "hz"},
    "time": {"clock", "hours", "minutes", "seconds", "hundredths"},
    "tsc": {"reference"},
    "turn": {"loop", "kept_ms"},
    "two_points": {"us", "worst_ppm"},
    "wakeup": {"hz", "halts", "late_ms"},
}
# By option, the most that a browser can be relied on to keep up with.
HIGHEST_SURE = {"fps": 70, "hz": 5000}
# By record, the experiments that v86 would boot, only to show nonsense.
BEYOND_V86 = {
    "update": "the browser's CPU is never interrupted in the middle of a statement",
}
CLAIM = re.compile(r"(\w+)([=≈<>])(\S+)")
RTC_BASE = re.compile(r"-rtc base=([\d:T-]+)")
USUAL_EXACT = "5"
WITHOUT_PIT = "-machine q35,pit=off,hpet=off"  # The browser's PC never has an HPET.


class NeedsQemu(Exception):
    """The message says what for."""


def page_options(command: str, programs: Collection[str]) -> dict[str, str]:
    """What the emulator page's address must hold, for it to do what a make command does."""
    _, target, *words = shlex.split(command)
    variables = dict(word.partition("=")[::2] for word in words)
    if target not in ("run", "tiny-run"):
        raise NeedsQemu(" and gdb" if target.endswith("debug") else "")
    options = {"program": "tiny"} if target == "tiny-run" else {}
    if "APP" in variables:
        options["program"] = Path(variables.pop("APP")).stem
    options |= dict(word.partition("=")[::2] for word in variables.pop("OPTIONS", "").split())
    hardware = variables.pop("HARDWARE", "")
    if rtc := RTC_BASE.fullmatch(hardware):
        options["rtc"] = rtc[1]
    elif hardware == WITHOUT_PIT:
        options["without"] = "pit"
    elif hardware or "hpet" in options.values():
        raise NeedsQemu(": the browser's PC does not have this hardware")
    if variables.pop("EXACT", USUAL_EXACT) != USUAL_EXACT:
        raise NeedsQemu(": the browser cannot set the CPU's speed")
    if variables or options.get("program", "timer18") not in programs:
        raise NeedsQemu("")
    return options


def address_of(options: dict[str, str], root: str) -> str:
    return f"{root}index.html" + (f"?{urlencode(options)}" if options else "")


def holds(record: str, field: str, options: dict[str, str]) -> bool:
    pacing = options.get("pacing", "adaptive")
    if field == "fps" and (pacing == "free" or pacing == "adaptive" and "delay" in options):
        return False  # the frames come as fast as the CPU can draw them
    if field in HIGHEST_SURE and float(options.get(field, 0)) > HIGHEST_SURE[field]:
        return False
    return field in HOLDING_FIELDS.get(record, ())


def figures_in(shown: list[str]) -> list[tuple[str, str]]:
    """Each record and field that the lines name, once."""
    return list(dict.fromkeys((line.split()[0], field)
                              for line in shown for field, _, _ in CLAIM.findall(line)))


def name_figures(figures: list[tuple[str, str]]) -> str:
    """Such as "`source`, `hz` of `tick`; `status` of `done`", in HTML."""
    return "; ".join(
        ", ".join(f"<code>{field}</code>" for _, field in group)
        + f" of <code>{escape(record)}</code>"
        for record, group in groupby(figures, key=lambda figure: figure[0]))


def render_note(command: str, shown: list[str], programs: Collection[str], root: str,
                place: dict[str, str]) -> str:
    """`shown` is the lines that the lesson says the command prints. `place` names the lesson and
    the experiment, for web/js/experiment.js."""
    figures = figures_in(shown)
    try:
        options = page_options(command, programs)
        for record, _ in figures:
            if record in BEYOND_V86:
                raise NeedsQemu(f": {BEYOND_V86[record]}")
    except NeedsQemu as reason:
        return f'<p class="experiment">This experiment needs QEMU{reason}.</p>'
    holding = [figure for figure in figures if holds(*figure, options)]
    others = [figure for figure in figures if figure not in holding]
    if not holding:
        verdict = "Its figures may differ there: they depend on your computer and browser."
    elif not others:
        verdict = "All its figures hold there, unless your computer is busy."
    else:
        verdict = (f"These hold there, unless your computer is busy: {name_figures(holding)}. "
                   f"These may differ: {name_figures(others)}.")
    watch = ",".join(map(".".join, figures))
    address = f"{address_of(options, root)}#{urlencode(place | {'watch': watch}, safe=',')}"
    return (f'<p class="experiment"><a class="md-button" href="{escape(address)}">'
            f"Run it in the browser</a> <span>{verdict}</span></p>")
