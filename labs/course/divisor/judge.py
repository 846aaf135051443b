"""Lab divisor: each result is compared with the nearest divisor that the chip has."""

import struct
from functools import partial

from tools.lab.boot import Boot, require
from tools.lab.lab import Lab, Part
from tools.lab.machine import Setup

PIT_HZ = 105e6 / 88
SMALLEST, LARGEST = 2, 65536


def rates_for(*divisors: float) -> list[float]:
    """The rates that have these exact divisors."""
    return [PIT_HZ / divisor for divisor in divisors]


# Each part has RATES_IN_A_PART rates: see probe.c. Some slow rates give divisors that look small
# when they are cut to 16 or 32 bits.
RATES: dict[str, list[float]] = {
    "whole rates": [1000, 100, 440, 20000, 450000, 19, 7777, 250000, 60, 1024],
    "rates with a fraction": [18.5, 18.21, 59.94, 70.086,
                              *rates_for(255.7, 32767.7, 40000.3, 65535.3, 1000.49, 1000.51)],
    "the slowest rates": [18.2, 18.203, *rates_for(65535.7, 65536.7), 1,
                          *rates_for(0x10400, 0x100000400), 0.0001, 0.01, 1e-9],
    "the fastest rates": [*rates_for(2.7, 2.45, 1.7, 1.3), 1e6, 5e6, 3e9, 0x100000400, 1e30, 1e300],
}
# The probe gets each rate as a double, which is two words.
WORDS = tuple(word for rates in RATES.values() for hz in rates
              for word in struct.unpack("<II", struct.pack("<d", hz)))


def hint_for(hz: float, got: int) -> str:
    exact = PIT_HZ / hz
    if got == int(exact) and SMALLEST <= got < LARGEST:
        return "the fraction was dropped, as a cast does: is it rounded to the nearest?"
    if exact > LARGEST - 0.5:
        if got == LARGEST - 1 or got == 0 and exact < 2 * LARGEST:
            return "the largest divisor is 65,536, which needs 17 bits; pit_start writes it as 0"
        if got > LARGEST:
            return "too slow for the chip: is it limited to PIT_MAX_DIVISOR?"
        return (f"the exact divisor is {exact:.7g}, which a narrower type may not hold: is it "
                "limited to PIT_MAX_DIVISOR before it is converted?")
    if exact < SMALLEST:
        return "too fast for the chip: is it limited to PIT_MIN_DIVISOR, however large hz is?"
    if got == 0:
        return "nothing is worked out yet: how many input clocks are there in one period?"
    if abs(got - exact) > 1 and got == min(LARGEST, round(PIT_HZ / int(hz))):
        return f"that is the divisor for {int(hz)} Hz: is the fraction of hz lost?"
    if got == (round(exact) - LARGEST) % 2**32:
        return "does the divisor pass through a signed type of 16 bits?"
    return f"PIT_HZ / hz is {exact:.3f}: which whole number is nearest to that?"


def check(what: str, boot: Boot) -> None:
    for hz in RATES[what]:
        case = boot.step("divisor", f"for {what}",
                         "does every loop end, and can nothing be divided by 0, for any hz?")
        got = case["got"]
        wanted = min(LARGEST, max(SMALLEST, round(PIT_HZ / hz)))
        require(got == wanted, f"for {hz:.7g} Hz the divisor is {got}, not {wanted}",
                hint_for(hz, got))
        require(case["again"] == got, f"for {hz:.7g} Hz a second call gave {case['again']}",
                "does the result depend on hz alone?")
    boot.seen.append(f"the divisor is right for {what}")


LAB = Lab(
    "divisor", "the PIT's divisor", lesson=3, order=1, minutes=15,
    files=["labs/divisor.c"],
    solutions=["labs/course/divisor/solution.c"],
    setups=[Setup("isapc", WORDS)],
    parts=[Part(what, partial(check, what), separate=True) for what in RATES])
