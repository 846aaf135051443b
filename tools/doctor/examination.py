"""Decides how long to watch. A kernel that is still starting looks like a broken one, so a finding
counts only when it has held for several spans in a row."""

import math
import time
from typing import NamedTuple

from tools.doctor.chart import Chart, vector_of
from tools.doctor.links import SOUND, Finding, Path
from tools.timeline.recorder import LOG_BYTES, LONGEST_SPAN_S, STEP_S
from tools.timeline.timers import LARGEST_DIVISOR, PIT_HZ

MOST_SPANS = 40
SPANS_IF_SETTLED, SPANS_IF_BUSY = 2, 6
SPARE_HOST_S = 4  # While the user has waited less than this, a busy kernel gets more spans.
TICKS_FOR_A_RATE = 200  # One tick more or less is then 0.5%.
FEW_PLACES, MOST_PROBES, PROBE_LOG_BYTES = 8, 8, 64 << 10
STUCK_LOADER = Finding("unknown", "", "The loader asks for key after key, and starts no 32-bit or "
                       "64-bit kernel. See the rows of its screen. With GRUB, check the path in "
                       "boot/grub/grub.cfg, and the kernel's Multiboot header.")


class Diagnosis(NamedTuple):
    path: Path
    finding: Finding
    hz: float | None


def keeps_its_setting(path: Path) -> bool:
    """Did a periodic timer raise as many requests as its setting says, give or take one?"""
    if not path.chip.periodic or not path.chip.hz or not path.requests:
        return False
    if path.chart.seconds is None:
        return path.chart.recorder.sees_every_write or path.timer == "lapic"
    return abs(len(path.requests) - path.chip.hz * path.chart.seconds) <= 1


def echoes(path: Path) -> bool:
    """On exact time, QEMU's periodic HPET may raise a request twice (see docs/machines.md). That is
    not the kernel's fault."""
    if path.timer != "hpet" or not path.chip.hz or not path.chart.recorder.sees_every_write:
        return False
    return len(path.requests) > path.chip.hz * (path.chart.seconds or math.inf) + 1


def rate(path: Path) -> tuple[float | None, bool]:
    """The rate of the interrupts that the CPU took, and whether it is known to 1%."""
    if not path.flows or path.chart.in_firmware:
        return None, False
    if echoes(path) and path.chip.hz and path.chart.seconds:
        return min(path.chip.hz, len(path.ticks) / path.chart.seconds), True
    if keeps_its_setting(path) and path.chip.hz:
        if abs(len(path.requests) - len(path.ticks)) <= 1:
            return path.chip.hz, True
        if path.chart.seconds is None:
            return (path.chip.hz * len(path.ticks) / len(path.requests),
                    len(path.ticks) >= TICKS_FOR_A_RATE)
    if path.chart.seconds is None:
        return None, False
    counted = len(path.ticks) / path.chart.seconds
    # A slow one-shot timer has too few ticks to count. Its delay is more exact, if both agree.
    agrees = path.chip.hz and abs(counted - path.chip.hz) <= 1 / path.chart.seconds
    return path.chip.hz if agrees else counted, len(path.ticks) >= TICKS_FOR_A_RATE * 3 / 4


def starved(path: Path) -> Finding | None:
    """If ticks always find the CPU at the same few places, the kernel is idle or makes no progress.
    A breakpoint at each place tells which: in an idle kernel, the CPU gets there after a tick."""
    chart = path.chart
    places = {vector_of(tick).at or 0 for tick in path.ticks}
    if len(places) > FEW_PLACES:
        return None
    found: list[int | None] = []
    with chart.recorder.breakpoints(sorted(places)):
        for _ in range(MOST_PROBES):  # A handler that prints much can fill a probe's log.
            span = chart.recorder.record(STEP_S, PROBE_LOG_BYTES)
            later = [event for seen in span.seen + span.after if (event := chart.chips.feed(seen))]
            chart.events += later
            found += [tick.at for tick in chart.ticks(path.timer, later)]
            if span.status in ("debug", "shutdown") or len(found) > 1:
                break
    if span.status == "debug" or len(found) < 2 or not places.issuperset(found):
        return None
    losses = f", and {path.lost} of {len(path.requests)} ticks were lost" * bool(path.lost)
    return Finding("handler-too-slow", "handler", "When the handler returns, the next request "
                   f"waits already. The interrupted code, at {chart.name(found[-1])}, never runs "
                   f"again{losses}. Do less in the handler, or lower the rate.")


def may_get_further(path: Path, finding: Finding) -> bool:
    """Could a kernel that computes for long still set its timer, unmask it, or run `sti`?"""
    if finding == SOUND:
        return not path.chart.is_idle and path.timer not in path.chart.timers_set
    return not path.chart.is_idle and finding.cause not in ("vector-clash", "bad-return", "no-eoi")


def spans_needed(path: Path, finding: Finding) -> int:
    chart = path.chart
    if finding.cause == "unknown" and not path.last and not chart.cpu.halted:
        return MOST_SPANS
    if may_get_further(path, finding):
        return SPANS_IF_BUSY if chart.has_begun else MOST_SPANS
    if finding == SOUND:  # A kernel may lose ticks only while it starts. Halted time is cheap.
        return SPANS_IF_BUSY if path.lost else SPANS_IF_SETTLED + chart.cpu.halted
    return SPANS_IF_SETTLED + (finding.cause == "unknown")


def span_for(path: Path, finding: Finding, hz: float | None, exact: bool) -> int:
    """The next span's seconds. It is longer if the timer is slow, or its rate must be counted."""
    if hz and not exact:
        wanted = TICKS_FOR_A_RATE / hz
    elif finding.cause == "unknown" and (path.last or finding.link == "timer"):
        wanted = LONGEST_SPAN_S if path.chart.is_idle else STEP_S
    else:
        wanted = 4 / hz if hz else STEP_S
    return min(LONGEST_SPAN_S, STEP_S * math.ceil(wanted / STEP_S))


def diagnose(chart: Chart) -> Diagnosis:
    seconds, log_bytes, streak = STEP_S, LOG_BYTES, 0
    before: object = None
    hurry_at = time.monotonic() + SPARE_HOST_S
    for spans_left in reversed(range(MOST_SPANS)):
        chart.watch(seconds, log_bytes)
        path = Path(chart)
        finding, (hz, exact) = path.examine(), rate(path)
        if finding.final or chart.status == "shutdown":
            return Diagnosis(path, finding, None)
        if chart.loader_is_stuck:
            return Diagnosis(path, STUCK_LOADER, None)
        if chart.recorder.flooded or not chart.seconds and len(chart.recent) <= TICKS_FOR_A_RATE:
            continue  # The span was too short to tell anything.
        now = (path.timer, finding.cause, path.chip.periodic and path.chip.hz)
        streak = streak * (now == before) + 1 if chart.has_begun or not chart.in_firmware else 0
        before = now
        if finding == SOUND and streak >= SPANS_IF_SETTLED and (starving := starved(path)):
            return Diagnosis(path, starving, hz)
        if finding == SOUND and not exact and streak == SPANS_IF_SETTLED:
            # It works so far. Its rate needs one more span, with more time or a longer log.
            log_bytes = 8 * LOG_BYTES
        elif streak >= spans_needed(path, finding):
            if not (spans_left and may_get_further(path, finding) and time.monotonic() < hurry_at):
                break
        seconds = span_for(path, finding, hz, exact) if streak else STEP_S
    else:
        if finding.cause != "unknown":
            finding = Finding("unknown", "", f"The kernel did not settle in {chart.elapsed_s} s of "
                              "emulated time. At the end: "
                              + (finding.evidence or "its timer worked."))
    if finding == SOUND:
        finding = wrong_rate(path, hz) or SOUND
    return Diagnosis(path, finding, hz)


def wrong_rate(path: Path, hz: float | None) -> Finding | None:
    wanted = path.chart.wanted_hz
    if not wanted or path.chart.is_wanted(hz):
        return None
    if not hz:
        return Finding("unknown", "rate", "The interrupts come too fast for the doctor to time.")
    evidence = f"The rate is {hz:.2f} Hz, not {wanted:g} Hz. {path.setting()}."
    if path.lost:
        evidence += (f" {path.lost} of {len(path.requests)} requests were lost, because interrupts "
                     "stayed off or the EOI came late.")
    elif path.timer == "pit":
        evidence += " " + divisor_hint(path.chips.pit.channels[0].divisor, wanted,
                                       "pit" in path.chart.timers_set
                                       or not path.chart.recorder.sees_every_write)
    return Finding("wrong-rate", "rate", evidence)


def divisor_hint(divisor: int, wanted_hz: float, was_set: bool) -> str:
    right = round(PIT_HZ / wanted_hz)
    if right > LARGEST_DIVISOR:
        return f"That rate needs divisor {right}, but the PIT's largest is {LARGEST_DIVISOR}."
    swapped = divisor >> 8 | (divisor & 0xFF) << 8
    return f"That rate needs divisor {right}" + (
        ", but the kernel has not written both bytes of a divisor to port 0x40." if not was_set else
        ". The two bytes are swapped: write the low byte first." if abs(swapped - right) <= 1
        else ".")
