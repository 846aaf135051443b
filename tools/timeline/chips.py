"""The interrupt controllers, as far as their state follows from what was written to them.

Each `write` returns the write in the datasheet's words, or None if there is nothing to tell yet.
"""

from typing import NamedTuple

from tools.timeline.events import EOI, MASK, SETUP, TIMER


class Said(NamedTuple):
    kind: str
    text: str
    ends: int | None = None  # of an EOI: the IRQ (8259) or the vector (APIC) that was in service


# Intel 8259A.
ICW1, ICW1_SINGLE, ICW1_NEEDS_ICW4, ICW4_AUTO_EOI = 0x10, 0x02, 0x01, 0x02
OCW3, OCW2_EOI, OCW2_SPECIFIC, OCW2_LEVEL = 0x08, 0x20, 0x40, 0x07
VECTOR_BASE_BITS, CASCADE_IRQ = 0xF8, 2


class Pic:
    """One 8259. It starts with the vectors that a BIOS gives it, and with no line masked."""

    def __init__(self, name: str, first_irq: int, base: int) -> None:
        self.name, self.first_irq, self.base = name, first_irq, base
        self.mask = 0
        self.auto_eoi = False
        self.in_service: set[int] = set()
        self.requests: set[int] = set()
        self.awaited: list[int] = []  # the numbers of the ICWs that must still come

    def masks(self, irq: int) -> bool:
        return bool(self.mask >> irq - self.first_irq & 1)

    def write(self, is_data_port: bool, value: int) -> Said | None:
        if is_data_port:
            return self._initialise(value) if self.awaited else self._set_mask(value)
        if value & ICW1:
            self.awaited = [2] + [3] * (not value & ICW1_SINGLE) + [4] * (value & ICW1_NEEDS_ICW4)
            self.mask, self.auto_eoi = 0, False
            self.in_service.clear()
            self.requests.clear()
        elif not value & OCW3 and value & OCW2_EOI:
            irq = (self.first_irq + (value & OCW2_LEVEL) if value & OCW2_SPECIFIC
                   else min(self.in_service, default=-1))
            if irq not in self.in_service:
                return Said(EOI, f"EOI to the {self.name}, which ends nothing")
            self.in_service.remove(irq)
            return Said(EOI, f"EOI to the {self.name} ends IRQ{irq}", irq)
        return None

    def _initialise(self, value: int) -> Said | None:
        word = self.awaited.pop(0)
        if word == 2:
            self.base = value & VECTOR_BASE_BITS
        elif word == 4:
            self.auto_eoi = bool(value & ICW4_AUTO_EOI)
        if self.awaited:
            return None
        return Said(SETUP, f"{self.name}: IRQ{self.first_irq} to IRQ{self.first_irq + 7} on "
                    f"vectors {self.base:#04x} to {self.base + 7:#04x}"
                    + ", automatic EOI" * self.auto_eoi)

    def _set_mask(self, value: int) -> Said | None:
        if value == self.mask:
            return None
        self.mask = value
        lines = range(self.first_irq, self.first_irq + 8)
        unmasked = ", ".join(f"IRQ{irq}" for irq in lines if not self.masks(irq))
        return Said(MASK, f"{self.name}: mask {value:#04x}, "
                    + (f"lets through {unmasked}" if unmasked else "every line masked"))


# Intel SDM volume 3, "Advanced Programmable Interrupt Controller".
LAPIC_ADDRESS, LAPIC_SIZE = 0xFEE00000, 0x400
TASK_PRIORITY, END_OF_INTERRUPT, SPURIOUS = 0x80, 0xB0, 0xF0
LVT_TIMER, LVT_LINT0, INITIAL_COUNT, DIVIDE = 0x320, 0x350, 0x380, 0x3E0
APIC_ENABLED, MASKED, TIMER_PERIODIC, VECTOR_BITS = 1 << 8, 1 << 16, 1 << 17, 0xFF
DELIVERY_BITS, EXTINT = 0x700, 0x700
APIC_BUS_HZ = 1_000_000_000  # as emulators have it; a real PC's differs


def entry_text(entry: int) -> str:
    """An entry of the local vector table, or of the I/O APIC's redirection table."""
    target = "ExtINT" if entry & DELIVERY_BITS == EXTINT else f"vector {entry & VECTOR_BITS:#04x}"
    return target + ", masked" * bool(entry & MASKED)


class LocalApic:
    """It starts as a BIOS leaves it: the 8259's requests pass through LINT0."""

    def __init__(self) -> None:
        self.registers = {TASK_PRIORITY: 0, SPURIOUS: APIC_ENABLED | VECTOR_BITS, DIVIDE: 0,
                          LVT_TIMER: MASKED, LVT_LINT0: EXTINT, INITIAL_COUNT: 0}
        self.in_service: set[int] = set()

    @property
    def periodic(self) -> bool:
        return bool(self.registers[LVT_TIMER] & TIMER_PERIODIC)

    @property
    def divider(self) -> int:
        bits = self.registers[DIVIDE]  # Bits 0, 1 and 3 form a number; 7 means "divide by 1".
        return 1 << ((bits & 3 | bits >> 1 & 4) + 1) % 8

    @property
    def hz(self) -> float | None:
        count = self.registers[INITIAL_COUNT]
        return APIC_BUS_HZ / self.divider / (count + 1) if count else None

    def setting(self) -> str:
        if not self.hz:
            return "APIC timer: stopped"
        return (f"APIC timer: {'periodic' if self.periodic else 'one-shot'}, "
                f"count {self.registers[INITIAL_COUNT]}, divided by {self.divider}, "
                + pace(self.hz, self.periodic))

    def blocks(self, vector: int) -> str:
        """Why the APIC keeps this vector from the CPU, or ""."""
        if not self.registers[SPURIOUS] & APIC_ENABLED:
            return "the local APIC is off (bit 8 of its spurious vector register)"
        priority = self.registers[TASK_PRIORITY]
        if priority and vector >> 4 <= priority >> 4:
            return f"the local APIC's task priority, {priority:#04x}, blocks vector {vector:#04x}"
        return ""

    def write(self, offset: int, value: int) -> Said | None:
        if offset == END_OF_INTERRUPT:
            if not self.in_service:
                return Said(EOI, "EOI to the local APIC, which ends nothing")
            vector = max(self.in_service)
            self.in_service.remove(vector)
            return Said(EOI, f"EOI to the local APIC ends vector {vector:#04x}", vector)
        if offset not in self.registers:
            return None
        before, self.registers[offset] = self.registers[offset], value
        if offset == INITIAL_COUNT:
            return Said(TIMER, self.setting())
        if value == before:
            return None
        return {
            TASK_PRIORITY: Said(MASK, f"local APIC: task priority {value:#04x}"),
            SPURIOUS: Said(SETUP, f"local APIC: {'on' if value & APIC_ENABLED else 'off'}"),
            LVT_LINT0: Said(MASK, f"local APIC: LINT0 is {entry_text(value)}"),
            LVT_TIMER: Said(TIMER, f"APIC timer: {'periodic' if self.periodic else 'one-shot'}, "
                            + entry_text(value)),
            DIVIDE: Said(TIMER, f"APIC timer: divided by {self.divider}"),
        }[offset]


def pace(hz: float, periodic: bool) -> str:
    return f"{hz:.2f} Hz" if periodic else f"fires after {1000 / hz:.3f} ms"


# Intel 82093AA.
IOAPIC_SELECT, IOAPIC_WINDOW = 0xFEC00000, 0xFEC00010
REDIRECTION_TABLE, PINS, PIN_OF_IRQ0 = 0x10, 24, 2


class IoApic:
    def __init__(self) -> None:
        self.selected = 0
        self.entries = [MASKED] * PINS  # the low halves

    @staticmethod
    def pin_of(irq: int) -> int:
        return irq or PIN_OF_IRQ0

    def write(self, address: int, value: int) -> Said | None:
        if address == IOAPIC_SELECT:
            self.selected = value & 0xFF
            return None
        pin, is_high_half = divmod(self.selected - REDIRECTION_TABLE, 2)
        if is_high_half or pin not in range(PINS):
            return None
        before, self.entries[pin] = self.entries[pin], value
        if before == value or before & value & MASKED:
            return None
        return Said(MASK, f"I/O APIC: pin {pin} to {entry_text(value)}")
