"""Reads QEMU's log, from version 7.2 on, into observations."""

import re
from typing import Iterator

from tools.timeline import chips, timers
from tools.timeline.decoder import MASTER_PORT, SLAVE_PORT
from tools.timeline.events import (
    EXCEPTION, IRQ, SOFTWARE, ApicTimer, Line, Observation, Reset, Vector, Write)

# The PIT, the RTC and the HPET have no trace events in every version. This one tells of each write
# to any device, the screen too, so it can flood the log.
EVERY_WRITE = "memory_region_ops_write"
EVERY_LEVEL = ("pic_set_irq", "ioapic_set_irq")
TAKEN = "Servicing hardware INT="
# The pattern covers apic_mem_writel, and apic_register_write which replaced it in QEMU 9.
TRACES = (*EVERY_LEVEL, "pic_ioport_write", "ioapic_mem_write", "apic_local_deliver",
          "apic_*_write*", EVERY_WRITE)

HEX = "(?:0x)?([0-9a-f]+)"
PATTERNS = {
    "write": rf"memory_region_ops_write .*? addr {HEX} value {HEX} size (\d) "
             r"name '(?:pit|rtc|rtc-index|hpet)'",
    "pic_line": r"pic_set_irq master (\d) irq (\d+) level (\d)",
    "ioapic_line": r"ioapic_set_irq vector: (\d+) level: (\d)",
    "pic": rf"pic_ioport_write master (\d) addr {HEX} val {HEX}",
    "ioapic": rf"ioapic_mem_write .*? addr {HEX} .*? val {HEX}",
    "apic": rf"apic_(mem_writel|register_write register) {HEX} = {HEX}",
    "apic_timer": r"apic_local_deliver vector 0 ",
    "irq": TAKEN + HEX,
    "vector": rf" *\d+: v={HEX} e={HEX} i=(\d) .*? pc={HEX} SP=\w+:{HEX}(?: CR2={HEX})?",
    "idt": rf"IDT= +{HEX}",
    "reset": "Triple fault",
}
# With `-msg timestamp=on`, a trace starts with the host's time, which is of no use here.
STAMP = r"(?:\d+@[\d.]+:|\d{4}-\S+Z )?"
ANY = re.compile(f"^{STAMP}(?:" + "|".join(
    f"(?P<{name}>{pattern})" for name, pattern in PATTERNS.items()) + ")", re.MULTILINE)
PIC_LINES = 16


def log_arguments(path: str) -> list[str]:
    """QEMU's arguments for a log that LogReader can read."""
    return ["-D", path, "-d", "int,cpu_reset", *(
        word for trace in TRACES for word in ("-trace", trace))]


class LogReader:
    """A vector takes many lines of the log, so the reader keeps what it has between two calls."""

    def __init__(self) -> None:
        self._irq: int | None = None  # the vector that the CPU has just been given
        self._vector: Vector | None = None  # It waits for the line with the IDT's address.

    def read(self, lines: str) -> Iterator[Observation]:
        """`lines` is the next piece of the log, and ends with a whole line."""
        for match in ANY.finditer(lines):
            name = str(match.lastgroup)
            fields = match.groups()[ANY.groupindex[name]:]
            if self._irq is not None and name != "vector":
                yield Vector(self._irq, IRQ)  # In real mode, QEMU logs no registers.
                self._irq = None
            yield from self._observations(name, fields)

    def _observations(self, name: str, fields: tuple[str, ...]) -> Iterator[Observation]:
        if name == "write":
            address, value = int(fields[0], 16), int(fields[1], 16)
            if address in timers.PIT_PORTS or address in (timers.RTC_INDEX, timers.RTC_DATA):
                yield Write(address, value & 0xFF)
            elif address >= timers.HPET_ADDRESS:
                yield Write(address, value & 0xFFFFFFFF)
        elif name == "pic_line":
            irq = int(fields[1]) + 8 * (fields[0] == "0")
            if irq != chips.CASCADE_IRQ:
                yield Line(irq, fields[2] != "0")
        elif name == "ioapic_line":
            irq = int(fields[0])
            if irq == chips.CASCADE_IRQ or irq >= PIC_LINES:  # The 8259s tell of the others.
                yield Line(irq, fields[1] != "0")
        elif name == "pic":
            port = MASTER_PORT if fields[0] == "1" else SLAVE_PORT
            yield Write(port + int(fields[1], 16), int(fields[2], 16))
        elif name == "ioapic":
            yield Write(chips.IOAPIC_SELECT + int(fields[0], 16), int(fields[1], 16))
        elif name == "apic":
            offset = int(fields[1], 16) << (0 if fields[0] == "mem_writel" else 4)
            yield Write(chips.LAPIC_ADDRESS + offset, int(fields[2], 16))
        elif name == "apic_timer":
            yield ApicTimer()
        elif name == "irq":
            self._irq = int(fields[0], 16)
        elif name == "vector":
            number, error, by_int, at, stack = (int(field, 16) for field in fields[:5])
            why = IRQ if self._irq == number else SOFTWARE if by_int else EXCEPTION
            self._irq = None
            self._vector = Vector(number, why, at, error if why == EXCEPTION else None, None, stack,
                                  int(fields[5], 16) if fields[5] else None)
        elif name == "idt" and self._vector:
            yield self._vector._replace(idt=int(fields[0], 16))
            self._vector = None
        elif name == "reset":
            yield Reset()
