"""What has been seen of the kernel so far. The firmware's and the loader's part is left out."""

import struct
from typing import NamedTuple

from tools.timeline.decoder import Decoder
from tools.timeline.events import (
    EOI, EXCEPTION, LOST, REQUESTS, SETUP, TAKE, TIMER, Event, Observation, Vector)
from tools.timeline.exceptions import RESERVED_VECTORS
from tools.timeline.places import Places
from tools.timeline.recorder import LOG_BYTES, STEP_S, Recorder

BIOS_TICKS_ADDRESS, BIOS_VECTOR_BASE = 0x46C, 0x08
BIOS_NEXT_KEY_ADDRESS = 0x41A  # It points into the keyboard's buffer, and moves when a key is read.
MOST_KEYS = 3
SKIPS_IN_A_PERIOD, SHORTEST_SKIP_US = 4, 30
RATE_TOLERANCE = 0.02
LOCAL_BYTES = 128  # at the top of the stack, where a loop may keep its counter
MOST_EVENTS = 200_000  # Older ones are forgotten.


class Gate(NamedTuple):
    handler: int
    selector: int
    attributes: int


def vector_of(event: Event) -> Vector:
    assert isinstance(event.seen, Vector)
    return event.seen


class Chart:
    def __init__(self, recorder: Recorder, places: Places, uefi: bool,
                 wanted_hz: float | None) -> None:
        self.wanted_hz = wanted_hz
        self.recorder, self.places, self.chips = recorder, places, Decoder()
        self.events: list[Event] = []  # since the firmware's last interrupt
        self.recent: list[Event] = []  # those of the last span
        self.seconds: int | None = None  # the last span's length, if it is known
        self.elapsed_s = 0  # the sum of the known lengths
        self.status = ""
        self.in_firmware = True  # Did the firmware take an interrupt in the last span?
        self.timers_set: set[str] = set()
        self.cpu = recorder.cpu()
        self.is_idle = False  # The CPU halts, or spins in a loop that changes no variable.
        self._variables: object = None
        self._uefi = uefi
        self._uefi_idt: int | None = None
        self._bios_ticks = 0
        self._keys_read = 0

    def watch(self, seconds: int = STEP_S, log_bytes: int = LOG_BYTES) -> None:
        """Lets the machine run for one more span."""
        if hz := max(self.chips.rtc.hz or 0, self.chips.hpet.hz or 0):
            self.recorder.skip_at_most(max(SHORTEST_SKIP_US, round(1e6 / hz / SKIPS_IN_A_PERIOD)))
        next_key = self.recorder.read_memory(BIOS_NEXT_KEY_ADDRESS, 2)
        if pressed := self._in_loader:  # A loader's menu may wait for ever.
            self.recorder.press_enter()
        span = self.recorder.record(seconds, log_bytes)
        if pressed and next_key != self.recorder.read_memory(BIOS_NEXT_KEY_ADDRESS, 2):
            self._keys_read += 1
        self.cpu = self.recorder.cpu()
        variables = self.cpu.registers, self.recorder.read_virtual(self.cpu.stack, LOCAL_BYTES)
        self.is_idle = self.cpu.halted or variables == self._variables
        self._variables = variables
        self.seconds, self.status = span.seconds, span.status
        self.elapsed_s += span.seconds or 0
        self.in_firmware = False
        self.recent = self._decode(span.seen)
        self._decode(span.after)
        del self.events[:-MOST_EVENTS]
        if self._uefi and self._uefi_idt is None:  # UEFI sets timers long before it takes a tick.
            self._forget()
        # SYSLINUX takes interrupts in protected mode, and hands them on to the BIOS's handler.
        before, counter = self._bios_ticks, self.recorder.read_memory(BIOS_TICKS_ADDRESS, 4)
        self._bios_ticks = int.from_bytes(counter, "little")
        ticks = len(self.ticks("pit", self.recent))
        if (self.chips.master.base == BIOS_VECTOR_BASE and self.status != "shutdown"
                and not self.in_firmware and 0 < ticks <= self._bios_ticks - before <= 2 * ticks):
            self._forget()

    def _decode(self, observations: list[Observation]) -> list[Event]:
        start = len(self.events)
        for seen in observations:
            event = self.chips.feed(seen)
            if not event or event.kind == EOI and not self.events:  # That EOI is the firmware's.
                continue
            if event.kind == TAKE and self._is_firmware(vector_of(event)):
                self._forget()
                start = 0
                continue
            if event.kind == TIMER:
                self.timers_set.add(event.timer)
            self.events.append(event)
        return self.events[start:]

    def _is_firmware(self, taken: Vector) -> bool:
        """A BIOS works in real mode. UEFI's IDT is the first that gets an interrupt."""
        if self._uefi and self._uefi_idt is None:
            self._uefi_idt = taken.idt
        return taken.idt in (None, self._uefi_idt)

    def _forget(self) -> None:
        self.events, self.recent, self.in_firmware = [], [], True
        self.timers_set.clear()

    @property
    def _in_loader(self) -> bool:
        """If requests pile up after the firmware's last interrupt, a kernel has taken over."""
        return bool(self.status) and self.in_firmware and len(self.events) <= 1

    @property
    def loader_is_stuck(self) -> bool:
        """A loader that reads key after key is not loading. It shows an error or a prompt."""
        return self._in_loader and self._keys_read >= MOST_KEYS

    @property
    def has_begun(self) -> bool:
        """Has the kernel come as far as its interrupts? It may first unpack itself for long."""
        return bool(self.timers_set) or any(event.kind in (SETUP, TAKE) for event in self.events)

    @staticmethod
    def ticks(timer: str, events: list[Event]) -> list[Event]:
        return [event for event in events if event.kind == TAKE and event.timer == timer]

    @staticmethod
    def requests(timer: str, events: list[Event]) -> list[Event]:
        return [event for event in events if event.kind in REQUESTS and event.timer == timer]

    def since_last_tick(self, timer: str) -> list[Event]:
        """The last tick and what followed it. Empty if the CPU never took one."""
        for index in reversed(range(len(self.events))):
            if self.events[index].kind == TAKE and self.events[index].timer == timer:
                return self.events[index:]
        return []

    def _trouble(self, timer: str) -> tuple[bool, bool]:
        """Did its last interrupt end in an exception's handler? Are all its requests lost? The
        second does not count for the PIT, which many kernels use only while they start."""
        tail = self.since_last_tick(timer)[:2]
        faults = bool(tail) and (vector_of(tail[0]).number < RESERVED_VECTORS
                                 or tail[-1].kind == EXCEPTION)
        kinds = {event.kind for event in self.recent if event.timer == timer}
        return faults, timer != "pit" and kinds == {LOST}

    def timer(self) -> str:
        """The timer to follow. First comes one that is in trouble. Then one that the kernel has
        set, one that works, one at the wanted rate, a periodic one, and the one used last."""
        last_use = {event.timer: index for index, event in enumerate(self.events)
                    if event.kind in (TAKE, TIMER)}
        hpet = self.chips.hpet

        def rank(timer: str) -> tuple[int, ...]:
            chip, ticks = self.chips.timers[timer], len(self.ticks(timer, self.recent))
            runs = hpet.interrupts or hpet.legacy if timer == "hpet" else bool(chip.hz)
            works = ticks > 1
            return (*self._trouble(timer),
                    timer in self.timers_set and runs or works and timer != "pit", works,
                    works and self.is_wanted(chip.hz), works and chip.periodic, ticks,
                    last_use.get(timer, -1) if runs else -2)

        return max(self.chips.timers, key=rank)

    def is_wanted(self, hz: float | None) -> bool:
        return bool(hz and self.wanted_hz and abs(hz / self.wanted_hz - 1) <= RATE_TOLERANCE)

    def gate(self, vector: int) -> Gate | None:
        """None if the gate lies past the IDT's limit, or in memory that is not mapped."""
        size = 16 if self.cpu.long_mode else 8
        if (vector + 1) * size - 1 > self.cpu.idt_limit:
            return None
        entry = self.recorder.read_virtual(self.cpu.idt + vector * size, size)
        if not entry:
            return None
        low, selector, attributes, middle, high = struct.unpack_from("<HHxBHI",
                                                                     entry.ljust(16, b"\0"))
        return Gate(low | middle << 16 | high << 32, selector, attributes)

    def name(self, address: int | None) -> str:
        return "?" if address is None else self.places(address) or hex(address)
