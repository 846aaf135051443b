"""The PIT, the RTC and the HPET, as far as their state follows from what was written to them.

Like the local APIC in chips.py, each has `periodic`, `hz` (for a one-shot timer, one divided by
its delay; None if that is not known) and `setting()`.
"""

from tools.timeline.chips import Said, pace
from tools.timeline.events import SETUP, TIMER

# Intel 8254.
PIT_HZ = 1_193_182
PIT_PORTS, PIT_CONTROL = range(0x40, 0x44), 0x43
LATCH, LOW_BYTE, HIGH_BYTE, BOTH_BYTES = range(4)
READ_BACK, PERIODIC_MODES, LARGEST_DIVISOR = 3, (2, 3), 65536


class PitChannel:
    """It starts as a BIOS leaves channel 0."""

    def __init__(self, number: int) -> None:
        self.number, self.mode, self.access, self.divisor = number, 2, BOTH_BYTES, LARGEST_DIVISOR
        self.low_byte: int | None = None

    @property
    def periodic(self) -> bool:
        return self.mode in PERIODIC_MODES

    @property
    def hz(self) -> float:
        return PIT_HZ / self.divisor

    def setting(self) -> str:
        return (f"PIT channel {self.number}: mode {self.mode}, divisor {self.divisor}, "
                + pace(self.hz, self.periodic))

    def control(self, value: int) -> None:
        access, mode = value >> 4 & 3, value >> 1 & 7
        if access != LATCH:
            self.access, self.low_byte = access, None
            self.mode = mode - 4 if mode > 5 else mode  # 6 and 7 are other names for 2 and 3

    def write(self, value: int) -> Said | None:
        if self.access == BOTH_BYTES and self.low_byte is None:
            self.low_byte = value
            return None
        count = value if self.access == LOW_BYTE else value << 8 | (self.low_byte or 0)
        self.divisor, self.low_byte = count or LARGEST_DIVISOR, None
        return Said(SETUP if self.number else TIMER, self.setting())


class Pit:
    def __init__(self) -> None:
        self.channels = [PitChannel(number) for number in range(3)]

    def write(self, port: int, value: int) -> Said | None:
        if port != PIT_CONTROL:
            return self.channels[port - PIT_PORTS.start].write(value)
        if value >> 6 != READ_BACK:
            self.channels[value >> 6].control(value)
        return None


# Motorola MC146818.
RTC_INDEX, RTC_DATA, RTC_IRQ, INDEX_BITS = 0x70, 0x71, 8, 0x7F
REGISTER_A, REGISTER_B, RATE_BITS, PERIODIC_ENABLE, UPDATE_ENABLE = 0x0A, 0x0B, 0x0F, 0x40, 0x10


class Rtc:
    periodic = True

    def __init__(self) -> None:
        self.index, self.rate, self.enabled = 0, 6, 0

    @property
    def hz(self) -> float | None:
        if self.enabled & PERIODIC_ENABLE and self.rate:
            return 65536 >> (self.rate + 7 if self.rate < 3 else self.rate)  # 1, 2 act as 8, 9
        return 1 if self.enabled & UPDATE_ENABLE else None

    def setting(self) -> str:
        return f"RTC: interrupts at {pace(self.hz, True)}" if self.hz else "RTC: no interrupts"

    def write(self, port: int, value: int) -> Said | None:
        before = self.hz
        if port == RTC_INDEX:
            self.index = value & INDEX_BITS
        elif self.index == REGISTER_A:
            self.rate = value & RATE_BITS
        elif self.index == REGISTER_B:
            self.enabled = value
        return Said(TIMER, self.setting()) if self.hz != before else None


# IA-PC HPET 1.0a. Only the low halves of its registers are followed.
HPET_ADDRESS, HPET_SIZE, HPET_HZ = 0xFED00000, 0x400, 100_000_000  # QEMU's rate
CONFIGURATION, HPET_ENABLED, LEGACY_ROUTE = 0x10, 0x01, 0x02
FIRST_TIMER, TIMER_SIZE, TIMER_CONFIGURATION, COMPARATOR = 0x100, 0x20, 0x00, 0x08
INTERRUPT_ENABLED, HPET_PERIODIC, ROUTE_SHIFT, ROUTE_BITS = 0x04, 0x08, 9, 0x1F
LEGACY_IRQS = {0: 0, 1: RTC_IRQ}


class Hpet:
    """Of its timers, the one that was last given a comparator or an interrupt is `the` timer."""

    def __init__(self) -> None:
        self.configuration, self.number = 0, 0
        self.timers: dict[int, int] = {}
        self.comparators: dict[int, int] = {}

    @property
    def legacy(self) -> bool:
        return bool(self.configuration & LEGACY_ROUTE)

    @property
    def counts(self) -> bool:
        return bool(self.configuration & HPET_ENABLED)

    @property
    def interrupts(self) -> bool:
        return bool(self.timers.get(self.number, 0) & INTERRUPT_ENABLED)

    @property
    def irq(self) -> int:
        if self.legacy and self.number in LEGACY_IRQS:
            return LEGACY_IRQS[self.number]
        return self.timers.get(self.number, 0) >> ROUTE_SHIFT & ROUTE_BITS

    @property
    def periodic(self) -> bool:
        return bool(self.timers.get(self.number, 0) & HPET_PERIODIC)

    @property
    def hz(self) -> float | None:
        period = self.comparators.get(self.number)
        return HPET_HZ / period if self.periodic and period else None

    def setting(self) -> str:
        return (f"HPET timer {self.number}: {'periodic' if self.periodic else 'one-shot'}, "
                + (f"on IRQ{self.irq}" if self.interrupts else "interrupt disabled")
                + (f", {pace(self.hz, True)}" if self.hz else ""))

    def write(self, offset: int, value: int) -> Said | None:
        if offset == CONFIGURATION and value != self.configuration:
            self.configuration = value
            return Said(SETUP, f"HPET: {'counts' if self.counts else 'stopped'}"
                        + ", replaces the PIT on IRQ0 and the RTC on IRQ8" * self.legacy)
        number, register = divmod(offset - FIRST_TIMER, TIMER_SIZE)
        if number < 0 or register not in (TIMER_CONFIGURATION, COMPARATOR):
            return None
        (self.comparators if register == COMPARATOR else self.timers)[number] = value
        if register == COMPARATOR or value & INTERRUPT_ENABLED:
            self.number = number
            return Said(TIMER, self.setting())
        return None
