"""A diagnosis as text, as JSON and as a picture."""

import json
import textwrap

from tools.doctor.chart import Chart
from tools.doctor.examination import Diagnosis, keeps_its_setting
from tools.doctor.links import LINKS, TIMER_NAMES, Path
from tools.timeline.decoder import timed_by
from tools.timeline.events import BLOCKED, EOI, EXCEPTION, RESET, SOFTWARE, TAKE, Event
from tools.timeline.svg import as_svg
from tools.timeline.text import as_text, sentence

PAGE = "docs/doctor.md"
LESSONS = {"masked": "02-interrupts", "interrupts-off": "02-interrupts",
           "vector-clash": "02-interrupts", "bad-gate": "02-interrupts",
           "bad-return": "02-interrupts", "no-eoi": "02-interrupts",
           "fires-once": "12-one-shot-timers", "handler-too-slow": "05-a-faster-tick",
           "wrong-rate": "03-the-pit"}
WIDTH, EVENTS_SHOWN, LONGEST_CHAIN, ROWS_SHOWN = 100, 16, 6, 6


def progress(chart: Chart) -> str:
    return f"{chart.elapsed_s} s of emulated time: " + (
        f"the CPU is at {chart.name(chart.cpu.at)}" if chart.has_begun or not chart.in_firmware
        else "the machine is starting")


def states(path: Path, hz: float | None) -> dict[str, str]:
    """What was seen of each link that works."""
    chart, found = path.chart, {}
    vector = path.chips.apic_vector(path.irq)
    if chart.requests(path.timer, chart.events) or path.timer in chart.timers_set:
        found["timer"] = path.setting()
        if path.timer not in chart.timers_set and chart.recorder.sees_every_write:
            found["timer"] += " (as the firmware left it)"
    if "timer" in found and not path.blocked_by():
        if path.irq is not None and vector is None:
            pic = path.chips.pic_of(path.irq)
            found["controller"] = (f"the {pic.name} passes {path.lane} on as vector "
                                   f"{pic.base + path.irq - pic.first_irq:#04x}")
        else:
            route = "local APIC" if path.irq is None else "I/O APIC"
            found["controller"] = f"the {route} passes the request on as vector {vector:#04x}"
    if path.last:
        found["interrupt flag"] = "the CPU took the interrupt"
    if path.gate and (path.ended or not path.fault):
        found["gate"] = (f"selector {path.gate.selector:#04x}, "
                         f"attributes {path.gate.attributes:#04x}")
        found["handler"] = chart.name(path.gate.handler)
    if path.last and (path.ended or path.flows):
        found["EOI"] = "automatic" if path.tail[0].ended else "sent"
    if path.flows:
        found["return"] = "the kernel goes on between interrupts"
    if hz:
        found["rate"] = (f"{hz:.2f} Hz"
                         + f"; {path.lost} of {len(path.requests)} ticks lost" * bool(path.lost))
    return found


def events_to_show(diagnosis: Diagnosis) -> list[Event]:
    """Leaves out system calls, other lines' masked requests, and what follows the first faults."""
    path = diagnosis.path
    events = [event for event in path.chart.events if event.kind != SOFTWARE
              and (event.kind != BLOCKED or event.lane == path.lane)]
    if path.fault and diagnosis.finding.final and not path.crashed:
        first = next(index for index, event in enumerate(events) if event is path.fault)
        del events[first + LONGEST_CHAIN:]
    elif path.flows:  # The machine was stopped at any moment, so its last round is not whole.
        ends = [index for index, event in enumerate(events) if event.kind == EOI or event.ended]
        del events[max(ends, default=len(events)) + 1:]
    # Requests mark time only if each one is in the log. QEMU's RTC and HPET may leave some out.
    marks_time = (path.timer in ("pit", "lapic") and path.chart.recorder.missed_nothing
                  and keeps_its_setting(path))
    return timed_by(path.timer, events) if marks_time else events


def chain(path: Path) -> list[str]:
    """The last interrupt before a reset, and the exceptions that followed it."""
    events = [event for event in path.chart.events if event.kind in (TAKE, EXCEPTION, RESET)]
    start = max((index for index, event in enumerate(events) if event.kind == TAKE), default=0)
    lines = [sentence(event, path.chart.places) for event in events[start:]]
    if len(lines) > 2 * LONGEST_CHAIN:
        lines[LONGEST_CHAIN:-LONGEST_CHAIN] = [f"({len(lines) - 2 * LONGEST_CHAIN} more)"]
    return lines


def headline(diagnosis: Diagnosis) -> str:
    path, finding, hz = diagnosis
    if finding.cause == "none":
        return (f"Sound: {TIMER_NAMES[path.timer]} interrupts"
                + (f" at {hz:.2f} Hz" if hz else "") + ", and the kernel handles it.")
    if finding.cause == "unknown":
        return "The doctor cannot tell (unknown)."
    return f"The first broken link is the {finding.link} ({finding.cause})."


def text(diagnosis: Diagnosis) -> str:
    path, finding, hz = diagnosis
    lines = []
    if events := events_to_show(diagnosis):
        lines += ["The last events:", as_text(events, path.chart.places, EVENTS_SHOWN), ""]
    if path.crashed:
        lines += ["The chain that led to the reset:", *(f"  {step}" for step in chain(path)), ""]
    rows = path.chart.recorder.screen_text()[-ROWS_SHOWN:]
    if rows and finding.cause in ("unknown", "interrupts-off"):  # They may tell of a panic.
        lines += ["The last rows on the screen:", *(f"  {row}" for row in rows), ""]
    found, broken = states(path, hz), False
    for link in LINKS:
        if link == finding.link:
            state, words, broken = "?" if finding.cause == "unknown" else "BROKEN", "", True
        else:
            state, words = ("ok", found[link]) if link in found and not broken else ("-", "")
        lines.append(f"  {link:15}{state:8}{words}".rstrip())
    lines += ["", headline(diagnosis), *textwrap.wrap(finding.evidence, WIDTH)]
    if lesson := LESSONS.get(finding.cause):
        if finding.cause in ("masked", "no-eoi") and not path.through_pic():
            lesson = "11-apics"
        lines.append(f"Read docs/lessons/{lesson}.md, and {PAGE}.")
    elif finding.cause == "unknown":
        lines.append(f"Read {PAGE}.")
    return "\n".join(lines)


def as_json(diagnosis: Diagnosis) -> str:
    path, finding, hz = diagnosis
    known = finding.cause != "unknown" or path.last or path.timer in path.chart.timers_set
    return json.dumps({"timer": path.timer if known else None, "hz": hz and round(hz, 3),
                       "cause": finding.cause, "evidence": finding.evidence}, indent=2) + "\n"


def picture(diagnosis: Diagnosis) -> str:
    return as_svg(events_to_show(diagnosis), diagnosis.path.chart.places, EVENTS_SHOWN,
                  headline(diagnosis))
