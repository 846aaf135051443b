"""What goes into the decoder (observations), and what comes out (events).

Each has a field `ns`: the emulated time in nanoseconds, or None if the machine does not tell it.
"""

from typing import Callable, NamedTuple

# Why the CPU took a vector.
IRQ, EXCEPTION, SOFTWARE = "irq", "exception", "software"


class Write(NamedTuple):
    """The CPU wrote a byte to a port, or 32 bits to an APIC or the HPET at its usual address."""

    address: int
    value: int
    ns: int | None = None
    at: int | None = None  # the address of the instruction


class Line(NamedTuple):
    """An IRQ line has this level now. A recorder that sees only the rises may leave out the falls,
    if it sets `pulse`."""

    irq: int
    high: bool
    ns: int | None = None
    pulse: bool = False


class ApicTimer(NamedTuple):
    """The local APIC's timer has counted down to 0."""

    ns: int | None = None


class Vector(NamedTuple):
    """The CPU goes to a handler."""

    number: int
    why: str  # IRQ, EXCEPTION or SOFTWARE
    at: int | None = None  # the address of the instruction that was interrupted, or that faulted
    error: int | None = None  # an exception's error code
    ns: int | None = None
    stack: int | None = None  # the stack pointer, before the CPU pushed anything
    cr2: int | None = None  # the address that a page fault was about
    idt: int | None = None  # the address of the IDT; None in real mode


class Switch(NamedTuple):
    """This thread runs from now on."""

    thread: str
    ns: int | None = None


class Reset(NamedTuple):
    """A triple fault."""

    ns: int | None = None


Observation = Write | Line | ApicTimer | Vector | Switch | Reset

# The kinds of event, besides EXCEPTION and SOFTWARE. A request is a RISE, or LOST because the one
# before it still waits, or BLOCKED by a mask.
RISE, LOST, BLOCKED = "rise", "lost", "blocked"
TAKE, EOI, MASK, TIMER, SETUP, SWITCH, RESET = (
    "take", "eoi", "mask", "timer", "setup", "switch", "reset")
REQUESTS = (RISE, LOST, BLOCKED)

# The lanes, besides "IRQ0" to "IRQ23" and the names of threads.
APIC_TIMER, CPU, CHIPS = "APIC timer", "CPU", "chips"


class Event(NamedTuple):
    kind: str
    lane: str
    text: str
    seen: Observation
    ns: int | None = None
    at: int | None = None  # the address in the kernel that the event belongs to
    trouble: bool = False  # a lost request, a late EOI, an exception or a reset
    timer: str = ""  # "pit", "hpet", "lapic" or "rtc", if the event is about that timer
    period_ns: float | None = None  # of a request from a periodic timer
    ended: bool = False  # of a TAKE: it needs no EOI


# Names an address, as in "pit_interrupt (pit.c:12)". It returns "" if it knows no name.
Place = Callable[[int], str]


def nowhere(address: int) -> str:
    return ""


def irq_lane(irq: int) -> str:
    return f"IRQ{irq}"
