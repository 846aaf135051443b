"""What the two 8259s make of the writes to their ports. Intel's 8259A datasheet."""

from typing import Iterable

from tools.lab.boot import Step, require

MASTER, SLAVE = 0x20, 0xA0
CASCADE = 2
ICW1_START, ICW1_SINGLE, ICW1_WITH_ICW4 = 0x10, 0x02, 0x01
OCW_KIND, OCW2_EOI, OCW2_SPECIFIC_EOI = 0x18, 0x20, 0x60
OCW3, OCW3_CHOOSE_REGISTER, OCW3_IN_SERVICE = 0x08, 0x02, 0x01
USUAL_PORTS = (0x20, 0x21, 0xA0, 0xA1, *range(0x40, 0x44), 0x80)  # the 8259s, the PIT, a pause
WRITES_SHOWN = 10


class Pic:
    def __init__(self, name: str, port: int) -> None:
        self.name = name
        self.port = port
        self.words: dict[int, int] = {}  # ICW1 to ICW4, by number
        self.awaited: list[int] = []
        self.mask = 0
        self.reads_in_service = False  # Otherwise the command port gives the requests, the IRR.
        self.was_asked_in_service = False  # at any time

    def write(self, port: int, value: int) -> None:
        if port == self.port and value & ICW1_START:
            self.words, self.mask, self.reads_in_service = {1: value}, 0, False
            self.awaited = [2] + [3] * (not value & ICW1_SINGLE) + [4] * (value & ICW1_WITH_ICW4)
        elif port == self.port and value & OCW3 and value & OCW3_CHOOSE_REGISTER:
            self.reads_in_service = bool(value & OCW3_IN_SERVICE)
            self.was_asked_in_service |= self.reads_in_service
        elif port == self.port + 1 and self.awaited:
            self.words[self.awaited.pop(0)] = value
        elif port == self.port + 1:
            self.mask = value


class Pics:
    def __init__(self, so_far: Iterable[Step] = ()) -> None:
        self.master, self.slave = Pic("master", MASTER), Pic("slave", SLAVE)
        self.opened: set[int] = set()  # the lines that were open at any moment of the last step
        for step in so_far:
            self.follow(step)

    def follow(self, step: Step) -> Step:
        self.opened = self.open_lines()
        for write in step.writes:
            if write.address & ~1 in (MASTER, SLAVE):
                self.master.write(*write)
                self.slave.write(*write)
                self.opened |= self.open_lines()
        return step

    def require_no_other_line(self, allowed: set[int], when: str) -> None:
        require(self.opened <= allowed,
                f"{when}, {name_lines(self.opened - allowed)} opened for a moment",
                "the chip acts on each write at once, and passes on a request that is waiting: is "
                "the new mask worked out first, and then written?")

    def open_lines(self) -> set[int]:
        """The devices' lines, so not the cascade."""
        mask = self.master.mask | self.slave.mask << 8
        return {irq for irq in range(16) if not mask >> irq & 1} - {CASCADE}


def ends_of_interrupt(step: Step, chip: int) -> list[int]:
    return [word for word in step.written_to(chip) if not word & OCW_KIND and word & OCW2_EOI]


def require_right_line(words: list[int], line: int, observed: str) -> None:
    """The words are ends of interrupt, and `line` is the one in service at their chip."""
    for word in words:
        require(word in (OCW2_EOI, OCW2_SPECIFIC_EOI | line), f"{observed} the command {word:#04x}",
                "does it end the line that is in service at that chip, and rotate nothing?")


def unless_swapped(step: Step, port: int, hint: str) -> str:
    """The hint for a port that missed its word. The sign of swapped arguments is that the port's
    number went out as a value, to a port that these labs have no use for."""
    if any(value == port and address not in USUAL_PORTS for address, value in step.writes):
        return f"{port:#x} went out as a value: is the port the first argument of out8?"
    return hint


def name_writes(step: Step) -> str:
    names = [f"{value:#04x} to port {port:#x}" for port, value in step.writes[:WRITES_SHOWN]]
    return ", ".join(names + ["and more"] * (len(step.writes) > WRITES_SHOWN)) or "nothing"


def name_lines(lines: set[int]) -> str:
    return ", ".join(f"IRQ{irq}" for irq in sorted(lines)) or "none"
