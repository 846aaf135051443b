"""Turns observations into events. It follows the chips' state, to know which line a vector came
from, which interrupt an EOI ends, and which request was lost."""

from typing import Iterable

from tools.timeline import chips, exceptions, timers
from tools.timeline.chips import MASKED, VECTOR_BITS, Said
from tools.timeline.events import (
    APIC_TIMER, BLOCKED, CHIPS, CPU, EOI, EXCEPTION, IRQ, LOST, RESET, RISE, SOFTWARE, SWITCH, TAKE,
    TIMER, ApicTimer, Event, Line, Observation, Switch, Vector, Write, irq_lane)

MASTER_PORT, SLAVE_PORT = 0x20, 0xA0
LATE = ", late: the next request has come already"
Timer = timers.PitChannel | timers.Rtc | timers.Hpet | chips.LocalApic


class Decoder:
    """It starts with the chips as a BIOS leaves them. Give `feed` each observation, in order."""

    def __init__(self) -> None:
        self.master = chips.Pic("master 8259", 0, 0x08)
        self.slave = chips.Pic("slave 8259", 8, 0x70)
        self.lapic, self.ioapic = chips.LocalApic(), chips.IoApic()
        self.pit, self.rtc, self.hpet = timers.Pit(), timers.Rtc(), timers.Hpet()
        self.timers: dict[str, Timer] = {"pit": self.pit.channels[0], "hpet": self.hpet,
                                         "lapic": self.lapic, "rtc": self.rtc}
        self.high: set[int] = set()  # the lines that are high
        self.apic_requests: dict[int, str] = {}  # the lane of each vector that waits in the APIC
        self._apic_lanes: dict[int, str] = {}  # the same for each vector that was taken
        self._overtaken: set[str] = set()  # the lanes that have risen since they were last taken
        self._thread = ""
        self._last_irq = 0

    def feed(self, seen: Observation) -> Event | None:
        if isinstance(seen, Write):
            return self._write(seen)
        if isinstance(seen, Line):
            return self._line(seen)
        if isinstance(seen, ApicTimer):
            return self._request(seen, APIC_TIMER, "the APIC timer fires", "lapic", None)
        if isinstance(seen, Vector):
            return self._take(seen) if seen.why == IRQ else self._exception(seen)
        if isinstance(seen, Switch):
            before, self._thread = self._thread, seen.thread
            text = "a switch of threads: " * bool(before) + f"{seen.thread} runs"
            switch = Event(SWITCH, seen.thread, text, seen, seen.ns)
            return switch if before != seen.thread else None
        return Event(RESET, CPU, "triple fault: the CPU resets", seen, seen.ns, trouble=True)

    def pic_of(self, irq: int) -> chips.Pic:
        return self.slave if irq >= self.slave.first_irq else self.master

    def irq_of(self, timer: str) -> int | None:
        """The line that a timer raises. The APIC timer has none."""
        return {"pit": 0, "rtc": timers.RTC_IRQ, "hpet": self.hpet.irq}.get(timer)

    def lane_of(self, timer: str) -> str:
        irq = self.irq_of(timer)
        return APIC_TIMER if irq is None else irq_lane(irq)

    def timer_on(self, irq: int) -> str:
        if self.hpet.irq == irq and self.hpet.interrupts and (irq or self.hpet.legacy):
            return "hpet"
        return "" if self.hpet.legacy else {0: "pit", timers.RTC_IRQ: "rtc"}.get(irq, "")

    def apic_entry(self, irq: int | None) -> int:
        """The entry that routes a line, or the APIC timer (None), to the local APIC."""
        if irq is None:
            return self.lapic.registers[chips.LVT_TIMER]
        return self.ioapic.entries[self.ioapic.pin_of(irq)]

    def apic_vector(self, irq: int | None) -> int | None:
        """The vector of that entry, if the entry delivers a vector of its own."""
        entry = self.apic_entry(irq)
        passes = not entry & MASKED and entry & chips.DELIVERY_BITS != chips.EXTINT
        return entry & VECTOR_BITS if passes else None

    def pic_blocks(self, irq: int) -> str:
        """Why a line does not reach the CPU through the 8259s, or ""."""
        pic = self.pic_of(irq)
        if irq >= pic.first_irq + 8 or irq == chips.CASCADE_IRQ:
            return f"IRQ{irq} has no pin on the 8259s"
        if pic.masks(irq):
            return f"the {pic.name}'s mask is {pic.mask:#04x}, which masks IRQ{irq}"
        if pic is self.slave and self.master.masks(chips.CASCADE_IRQ):
            return f"the master 8259's mask is {self.master.mask:#04x} and masks the slave (IRQ2)"
        if self.lapic.registers[chips.LVT_LINT0] & MASKED:
            return "the local APIC masks LINT0, where the 8259's requests arrive"
        return ""

    def _line(self, seen: Line) -> Event | None:
        rises = seen.high and seen.irq not in self.high
        if seen.high and not seen.pulse:
            self.high.add(seen.irq)
        else:
            self.high.discard(seen.irq)
        if not rises:
            return None
        lane = irq_lane(seen.irq)
        return self._request(seen, lane, f"{lane} rises", self.timer_on(seen.irq), seen.irq)

    def _request(self, seen: Line | ApicTimer, lane: str, text: str, timer: str,
                 irq: int | None) -> Event:
        vector = self.apic_vector(irq)
        if vector is not None:
            kind = LOST if vector in self.apic_requests else RISE
            self.apic_requests[vector] = lane
        elif irq is None or self.pic_blocks(irq):
            kind = BLOCKED
        else:
            kind = LOST if irq in self.pic_of(irq).requests else RISE
        if irq is not None:
            self.pic_of(irq).requests.add(irq)  # An 8259 holds a request even for a masked line.
        self._overtaken.add(lane)
        text += {RISE: "", BLOCKED: ", but is masked",
                 LOST: ", and is lost: the request before it still waits"}[kind]
        chip = self.timers.get(timer)
        period = 1e9 / chip.hz if chip and chip.periodic and chip.hz else None
        return Event(kind, lane, text, seen, seen.ns, None, kind == LOST, timer, period)

    def _take(self, seen: Vector) -> Event:
        lane, timer, ended = self._acknowledge(seen.number)
        self._overtaken.discard(lane)
        self._last_irq = seen.number
        text = f"the CPU takes vector {seen.number:#04x}" + f" ({lane})" * (lane != CPU)
        return Event(TAKE, lane, text, seen, seen.ns, seen.at, timer=timer, ended=ended)

    def _acknowledge(self, vector: int) -> tuple[str, str, bool]:
        """Puts the vector in service. Returns its lane, its timer, and whether it needs no EOI."""
        # A level-triggered pin asks again with no new rise, and a recorder may miss a rise.
        routed = (irq_lane(irq) for irq in range(chips.PINS) if self.apic_vector(irq) == vector)
        if lane := self.apic_requests.pop(vector, "") or next(routed, ""):
            self.lapic.in_service.add(vector)
            self._apic_lanes[vector] = lane
            irq = lane.removeprefix("IRQ")
            return lane, "lapic" if lane == APIC_TIMER else self.timer_on(int(irq)), False
        for pic in (self.master, self.slave):
            if vector - pic.base in range(8):
                line = pic.first_irq + vector - pic.base
                pic.requests.discard(line)
                if not pic.auto_eoi:
                    pic.in_service.add(line)
                if pic is self.slave and not self.master.auto_eoi:
                    self.master.in_service.add(chips.CASCADE_IRQ)
                return irq_lane(line), self.timer_on(line), pic.auto_eoi
        # No line raised it: it is a message from a device, or from a CPU.
        self.lapic.in_service.add(vector)
        self._apic_lanes[vector] = CPU
        return CPU, "", False

    def _exception(self, seen: Vector) -> Event:
        if seen.why == SOFTWARE:
            return Event(SOFTWARE, CPU, f"int {seen.number:#04x}", seen, seen.ns, seen.at)
        # In 64-bit mode QEMU 7.2 puts a gate's number one bit higher than a real CPU does.
        shift = exceptions.INDEX_SHIFT + (seen.error == self._last_irq << 4 | exceptions.IN_IDT)
        return Event(EXCEPTION, CPU, exceptions.describe(seen, shift), seen, seen.ns, seen.at, True)

    def _write(self, seen: Write) -> Event | None:
        said, timer = self._tell_chip(seen.address, seen.value)
        if not said:
            return None
        lane, text, late = CHIPS, said.text, False
        if said.kind == TIMER:
            lane = self.lane_of(timer)
        elif said.kind == EOI and said.ends is not None:
            if timer == "lapic":
                lane = self._apic_lanes[said.ends]
            elif said.ends != chips.CASCADE_IRQ:
                lane = irq_lane(said.ends)
            late = lane in self._overtaken
            text += LATE * late
        return Event(said.kind, lane, text, seen, seen.ns, seen.at, late,
                     timer if said.kind == TIMER else "")

    def _tell_chip(self, address: int, value: int) -> tuple[Said | None, str]:
        """Returns what the write means, and the name of the timer that is in the chip."""
        if address & ~1 in (MASTER_PORT, SLAVE_PORT):
            pic = self.master if address & ~1 == MASTER_PORT else self.slave
            return pic.write(bool(address & 1), value), ""
        if address in timers.PIT_PORTS:
            return self.pit.write(address, value), "pit"
        if address in (timers.RTC_INDEX, timers.RTC_DATA):
            return self.rtc.write(address, value), "rtc"
        if address in (chips.IOAPIC_SELECT, chips.IOAPIC_WINDOW):
            return self.ioapic.write(address, value), ""
        if 0 <= address - chips.LAPIC_ADDRESS < chips.LAPIC_SIZE:
            return self.lapic.write(address - chips.LAPIC_ADDRESS, value), "lapic"
        if 0 <= address - timers.HPET_ADDRESS < timers.HPET_SIZE:
            return self.hpet.write(address - timers.HPET_ADDRESS, value), "hpet"
        return None, ""


def decode(observations: Iterable[Observation]) -> list[Event]:
    decoder = Decoder()
    return [event for seen in observations if (event := decoder.feed(seen))]


def timed_by(timer: str, events: list[Event]) -> list[Event]:
    """For a machine that tells no times: a periodic timer's requests are exactly one period apart.

    This gives times to the requests since the timer was last set. The first of them gets none,
    since setting a timer can raise an extra request. The second is time 0."""
    start = max((index for index, event in enumerate(events)
                 if event.kind == TIMER and event.timer == timer), default=0)
    timed, count = list(events), -1
    for index, event in enumerate(events[start:], start):
        if event.timer == timer and event.period_ns:
            if count >= 0:
                timed[index] = event._replace(ns=round(count * event.period_ns))
            count += 1
    return timed
