"""Lab ioapic: the redirection table is rebuilt from the writes to it, and then put to use."""

from typing import Iterable, NamedTuple

from labs.course.pics import CASCADE, MASTER, SLAVE, Pics, ends_of_interrupt, name_lines
from tools.lab.boot import Boot, Step, require
from tools.lab.lab import Lab, Part
from tools.lab.machine import IOAPIC, IRQ7_DEVICE, LOCAL_APIC, Setup


class Route(NamedTuple):
    irq: int
    vector: int
    input: int
    level_triggered: int = 0
    active_low: int = 0


def setup(machine: str, apic_id: int, spare_overrides_below: int, *routes: Route) -> Setup:
    return Setup(machine, (apic_id, spare_overrides_below,
                           *(number for route in routes for number in route)))


# The PIT, the RTC, a device on input 7, and a route that is only looked at.
SETUPS = [setup("pc", 0, 0, Route(0, 0x30, 2), Route(8, 0x48, 8), Route(7, 0x57, 7, 1),
                Route(9, 0x69, 20, 1, 1)),
          setup("q35", 5, 0, Route(0, 0xE1, 2), Route(8, 0x33, 8), Route(3, 0x84, 7, 1, 1),
                Route(5, 0x45, 5)),
          setup("pc", 0x1C, 16, Route(0, 0x77, 2), Route(8, 0xA0, 8), Route(7, 0x3F, 7),
                Route(15, 0xC2, 23, 0, 1))]
# QEMU's PIT needs an override, so these routes are only looked at.
NO_OVERRIDES = setup("pc", 0xC5, 0, Route(0, 0x20, 0), Route(15, 0xFE, 15), Route(2, 0x91, 2),
                     Route(9, 0x91, 9))

SELECT, WINDOW, LAPIC_EOI = 0xFEC00000, 0xFEC00010, 0xFEE000B0
FIRST_ENTRY, INPUTS, DECOY_INPUT, WANTED = 0x10, 24, 22, 3  # as in probe.c
DELIVERY_AND_LOGICAL, ACTIVE_LOW, LEVEL_TRIGGERED, MASKED = 0xF00, 1 << 13, 1 << 15, 1 << 16
MEANINGFUL_BITS = 0xFF << 56 | MASKED | LEVEL_TRIGGERED | ACTIVE_LOW | DELIVERY_AND_LOGICAL | 0xFF
RETURNS = "does the function return, with no wait?"


class IoApic:
    def __init__(self, so_far: Iterable[Step]) -> None:
        self.registers = {FIRST_ENTRY + half: 0 if half % 2 else MASKED
                          for half in range(2 * INPUTS)}
        self._selected = 0
        for step in so_far:
            self.follow(step)

    def follow(self, step: Step) -> set[tuple[int, int]]:
        """Returns each input that was open after some write, with the entry that it had then."""
        opened = set()
        for address, value in step.writes:
            if address == SELECT:
                self._selected = value & 0xFF
            elif address == WINDOW:
                self.registers[self._selected] = value & 0xFFFFFFFF
                opened |= {(number, self.entry(number)) for number in self.open_inputs()}
        return opened

    def entry(self, number: int) -> int:
        low = FIRST_ENTRY + 2 * number
        return self.registers[low] | self.registers[low + 1] << 32

    def open_inputs(self) -> set[int]:
        return {number for number in range(INPUTS) if not self.entry(number) & MASKED}


def judge_entry(entry: int, before: int, route: Route, apic_id: int) -> None:
    observed = f"for IRQ{route.irq}, input {route.input}'s entry is {entry:#018x}"
    wanted = (apic_id << 56 | LEVEL_TRIGGERED * route.level_triggered
              | ACTIVE_LOW * route.active_low | route.vector)
    require(not entry & MASKED, observed, "is the mask bit cleared, in register 0x10 + 2 * input?")
    require(entry & 0xFF == route.vector, f"{observed}; the vector is {route.vector:#x}",
            f"the entry was {before:#018x} before: are its old bits cleared?"
            if entry & 0xFF == (before | wanted) & 0xFF else
            "is the caller's vector in the low half's first byte?")
    require(not entry & DELIVERY_AND_LOGICAL, f"{observed}, and was {before:#018x}",
            "bits 8 to 11 must be 0, for fixed delivery to a physical ID")
    for bit, words in ((LEVEL_TRIGGERED, ("edge-triggered", "level-triggered")),
                       (ACTIVE_LOW, ("active high", "active low"))):
        require(entry & bit == wanted & bit, f"{observed}, and was {before:#018x}",
                f"bit {bit.bit_length() - 1} is wrong, because this IRQ is "
                f"{words[bool(wanted & bit)]}")
    require(entry >> 56 == apic_id, f"{observed}; this CPU's APIC ID is {apic_id:#x}",
            "the top byte is as it was before: is the destination written, in place of the old one?"
            if entry >> 56 == before >> 56 else
            "the top byte of the high half must be the ID that the local APIC gives")


def routes_of(boot: Boot) -> list[Route]:
    numbers, width = boot.setup.numbers, len(Route._fields)
    return [Route(*numbers[start:start + width]) for start in range(2, len(numbers), width)]


def judge_order(chip: IoApic, opened: set[tuple[int, int]], when: str) -> None:
    """The entry's bits that the chip ignores, or sets by itself, do not count."""
    for number, entry in sorted(opened):
        require(not (entry ^ chip.entry(number)) & MEANINGFUL_BITS,
                f"{when}, input {number} was unmasked for a moment with the entry {entry:#018x}",
                "an interrupt at that moment would go astray: is the write that clears the mask "
                "bit the last one, after the high half?")


def check_start(boot: Boot) -> None:
    boot.step("ready", "before ioapic_start", RETURNS)
    pics, chip = Pics(boot.steps), IoApic(boot.steps)
    opened = chip.follow(pics.follow(boot.step("started", "in ioapic_start", RETURNS)))
    require(not opened, "ioapic_start unmasked an input that has no route yet",
            "bit 16 masks an entry: does every entry that is written keep that bit?")
    require(not pics.open_lines(),
            f"after ioapic_start, the 8259s still pass on {name_lines(pics.open_lines())}",
            "such a device would interrupt twice: do both chips get a mask of all ones?")
    require(pics.master.mask >> CASCADE & 1, "after ioapic_start, the master's IRQ2 is open",
            "the task asks for every line: do both chips get a mask of all ones?")
    boot.seen.append("both 8259s are masked")


def check_routes(boot: Boot) -> None:
    routes, chip = routes_of(boot), IoApic(boot.steps)
    for route in [*routes, routes[-1]._replace(vector=routes[-1].vector + 1)]:
        before = [chip.entry(number) for number in range(INPUTS)]
        were_open = chip.open_inputs()
        step = boot.step("routed", f"in ioapic_route({route.irq}, {route.vector:#x})", RETURNS)
        require(step.written_to(SELECT) and step.written_to(WINDOW),
                f"for IRQ{route.irq}, ioapic_route wrote to no register of the I/O APIC",
                "this IRQ had a route already: does it get its new vector?"
                if route.input in were_open else
                f"an index must go to {SELECT:#x}, and a value to {WINDOW:#x}")
        opened = chip.follow(step)
        require(route != routes[1] or DECOY_INPUT not in chip.open_inputs(),
                f"IRQ{route.irq} was routed by an override from outside the caller's array",
                "does the search cover just the indexes 0 to count - 1?")
        require(route.irq == route.input or route.irq not in chip.open_inputs() - were_open,
                f"IRQ{route.irq} is wired to input {route.input}, but input {route.irq} was opened",
                "are the overrides searched for this IRQ?")
        judge_entry(chip.entry(route.input), before[route.input], route, boot.setup.numbers[0])
        for number in sorted(set(range(INPUTS)) - {route.input}):
            require(not (chip.entry(number) ^ before[number]) & MEANINGFUL_BITS,
                    f"routing IRQ{route.irq} changed input {number}'s entry from "
                    f"{before[number]:#018x} to {chip.entry(number):#018x}",
                    "are the other inputs left as they are?")
        judge_order(chip, {(number, entry) for number, entry in opened if number not in were_open},
                    f"while IRQ{route.irq} was routed")
    boot.seen.append(f"{len(routes)} IRQs have the right input, vector and trigger, and go to "
                     f"APIC ID {boot.setup.numbers[0]:#x}")


def check_devices(boot: Boot) -> None:
    for route, device in zip(routes_of(boot), ("the PIT", "the RTC", "a serial port")):
        ran = boot.step("ran", f"while {device} interrupted", RETURNS)
        ends = len(ran.written_to(LAPIC_EOI))
        observed = f"{ran['arrived']} of {device}'s {WANTED} interrupts arrived"
        require(not ends_of_interrupt(ran, MASTER) + ends_of_interrupt(ran, SLAVE),
                f"{observed}, and an 8259 got an end of interrupt",
                "the 8259s have no part in this now: does the local APIC get it in their place?")
        require(ends or not ran["arrived"], observed,
                "is the local APIC's end-of-interrupt register written?")
        require(ran["arrived"] == WANTED and ran["vector"] == route.vector, observed,
                f"the route was right when it was made, and the local APIC then got {ends} ends of "
                "interrupt")
        require(ends == ran["arrived"], f"{observed}, and got {ends} ends of interrupt",
                "an extra one could end another vector's service: is there just one each?")
    boot.seen.append("the PIT, the RTC and a serial port interrupt by your routes")


LAB = Lab(
    "ioapic", "the I/O APIC", lesson=11, minutes=60,
    files=["labs/ioapic.c"],
    solutions=["labs/course/ioapic/solution.c"],
    lines=["IRQ0"],
    setups=[*SETUPS, NO_OVERRIDES],
    parts=[Part("the start", check_start, needs=[IOAPIC, LOCAL_APIC]),
           Part("the routes", check_routes),
           Part("real interrupts", check_devices, needs=[IRQ7_DEVICE], setups=SETUPS)])
