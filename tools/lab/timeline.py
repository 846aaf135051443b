"""The timeline of a check that failed. Like boot.py, this file also runs in a browser.

The machine runs on exact time, so the boot that failed can be repeated with a recorder on. A boot
that is judged is never recorded.
"""

from functools import cache
from typing import Callable, ContextManager, Iterable, NamedTuple, Protocol, Sequence

from tools.lab.boot import PORT_SERIAL, RECORD, Boot, code_at
from tools.lab.lab import Lab
from tools.lab.machine import Machine, Setup
from tools.lab.symbols import Symbol, symbol_at
from tools.lab.verdict import Verdict, judge_boot
from tools.timeline.decoder import LATE, Decoder, timed_by
from tools.timeline.events import (
    BLOCKED, EOI, EXCEPTION, LOST, REQUESTS, RESET, SWITCH, TAKE, Event, Observation, Place, Reset,
    Switch, Vector, Write)

EVENTS_TOLD, EVENTS_DRAWN = 10, 20
LAST_REQUESTS = 3  # Of the requests that nothing follows, so many show that the line goes on.
MAX_THREADS, BOOT_STACK_BYTES = 4, 16 * 1024  # as in labs/addons/addons.h and labs/tiny/boot.asm
SET_UP = "ready"  # Until this record, or until its first interrupt, a probe sets the chips up.


class Stack(NamedTuple):
    """ESP has this value now."""

    pointer: int
    ns: int | None = None


class RecordedMachine(Machine, Protocol):
    def observations(self) -> Iterable[Observation | Stack]:
        """All since power-on. The writes to the serial port are among them."""


class Timeline(NamedTuple):
    events: list[Event]
    place: Place
    lanes: Sequence[str] = ()
    # From the step with the last event to the step that failed. Step n follows n records.
    last_steps: range = range(0)


def places(symbols: list[Symbol], source_line: Callable[[int], str]) -> Place:
    @cache
    def place(address: int) -> str:
        symbol = code_at(symbols, address)
        if symbol is None:
            return f"{address:#x}, where there is no code"
        line = source_line(address)
        return name_of(symbol) + (f" ({line})" if line else "")
    return place


def name_of(symbol: Symbol) -> str:
    """GCC and NASM both add a dot and more to a name. An answer can put any character in one."""
    return ascii(symbol.name.partition(".")[0])[1:-1]


def thread_of(stack: int, lab: Lab, symbols: list[Symbol]) -> str:
    """A thread is known by its stack. The result is "" if the stack belongs to none."""
    if any(symbol.name == "stack_top" and 0 <= symbol.address - stack < BOOT_STACK_BYTES
           for symbol in symbols):
        return "thread 0"
    array = symbol_at(symbols, stack - 1)  # An empty stack's pointer is just past its end.
    if not array or not array.size or array.is_code:
        return ""
    if name_of(array) in lab.stacks:
        return f"thread {(stack - 1 - array.address) * MAX_THREADS // array.size}"
    return f"thread on {name_of(array)}"


def start_of_last_requests(events: list[Event]) -> int:
    """The index from which all events are requests."""
    index = len(events)
    while index and events[index - 1].kind in REQUESTS:
        index -= 1
    return index


def without_idle_end(events: list[Event]) -> list[Event]:
    """A timer goes on after the kernel has stopped, and would push the cause out of sight."""
    end = start_of_last_requests(events)
    has_crashed = end and events[end - 1].kind in (EXCEPTION, RESET)
    return events[:end if has_crashed else end + LAST_REQUESTS]


class Reader:
    """Decodes a boot, and tells the events that matter from those that the probe causes."""

    def __init__(self, lab: Lab, boot: Boot) -> None:
        self.lab, self.boot = lab, boot
        self.lines = 0  # on the serial port
        self.records_before_last_event = 0
        self._decoder = Decoder()
        self._events: list[Event] = []
        self._steps: list[int | None] = []  # for each event, the records before it; None for noise
        self._first: int | None = None  # The events before this one are the probe's set-up.
        self._line = ""  # as far as the probe has written it
        self._records = 0
        self._late: set[str] = set()  # the lanes that rose in service, and not during a record
        self._thread_of = cache(lambda stack: thread_of(stack, lab, boot.symbols))

    def feed(self, seen: Observation | Stack) -> None:
        if isinstance(seen, Stack):
            self._find_thread(seen)
        elif isinstance(seen, Write) and seen.address == PORT_SERIAL:
            self._print(chr(seen.value & 0xFF))
        elif (event := self._decoder.feed(seen)) and self._records:  # The firmware comes before.
            if self._first is None and isinstance(seen, Vector | Reset):
                self._first = start_of_last_requests(self._events)
            self._add(self._excused(event), len(self._events))

    def events(self) -> list[Event]:
        if self._first is None:
            return []
        has_times = any(event.ns is not None for event in self._events)
        timed = self._events if has_times else timed_by("pit", self._events)
        # Between its trials, the probe keeps interrupts off and so loses requests on purpose.
        return without_idle_end([
            event for index, (event, step) in enumerate(zip(timed, self._steps))
            if step is not None and (index >= self._first or event.kind == SWITCH)
            and (event.kind != LOST or step >= self.records_before_last_event)])

    def _print(self, character: str) -> None:
        if character != "\n":
            self._line += character
            return
        if record := RECORD.fullmatch(self._line, len(self.boot.setup.seal)):
            self._records += 1
            if self._first is None and record[3] == SET_UP:
                self._first = len(self._events)
        self._line, self.lines = "", self.lines + 1

    def _find_thread(self, stack: Stack) -> None:
        """A recorder that tells no times finds a switch only afterward. The switch is then put
        before the requests that led to its discovery."""
        thread = self._thread_of(stack.pointer) if self.lab.stacks else ""
        if thread and (switch := self._decoder.feed(Switch(thread, stack.ns))):
            self._add(switch, start_of_last_requests(self._events) if stack.ns is None
                      else len(self._events))

    def _excused(self, event: Event) -> Event:
        """The probe writes a record with interrupts off, often in a handler. An EOI that is late
        only for that reason is not the answer's fault."""
        if event.kind in REQUESTS and not self._line:
            self._late.add(event.lane)
        elif event.kind == TAKE:
            self._late.discard(event.lane)
        elif event.kind == EOI and event.lane not in self._late:
            return event._replace(text=event.text.removesuffix(LATE), trouble=False)
        return event

    def _add(self, event: Event, index: int) -> None:
        if not self.lab.lines:
            matters = event.kind in (EXCEPTION, RESET)
        elif event.kind == BLOCKED:
            matters = event.lane in self.lab.lines and not self._line
        else:
            matters = not (event.kind == LOST and self._line)
        self._events.insert(index, event)
        self._steps.insert(index, self._records if matters else None)
        if matters and event.kind not in (*REQUESTS, SWITCH):
            self.records_before_last_event = self._records


def timeline_of(verdict: Verdict,
                power_on: Callable[[Setup], ContextManager[RecordedMachine]]) -> Timeline:
    """Repeats the boot of the verdict's mistake. Its events end where the judge stopped reading."""
    assert verdict.failed_boot
    lab, (setup, wanted) = verdict.lab, verdict.failed_boot
    with power_on(setup) as machine:
        boot = Boot(machine, setup)
        judge_boot(Verdict(lab), boot, wanted)
        reader = Reader(lab, boot)
        for seen in machine.observations():
            reader.feed(seen)
            if isinstance(seen, Reset) or reader.lines == boot.lines_read and not boot.fell_silent:
                break
    events, failed = reader.events(), len(boot.steps) - boot.ended_with_record
    first = min(reader.records_before_last_event, failed) if events else failed
    threads = [f"thread {number}" for number in range(MAX_THREADS) if lab.stacks]
    return Timeline(events, places(boot.symbols, machine.source_line), [*lab.lines, *threads],
                    range(first, failed + 1))
