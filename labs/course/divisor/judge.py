"""Lab divisor: each result is compared with the nearest divisor that the chip has."""

from functools import partial

from tools.lab.boot import Boot, require
from tools.lab.lab import Lab, Part
from tools.lab.machine import Setup

PIT_HZ = 105e6 / 88
SMALLEST, LARGEST = 2, 65536
RATES_IN_A_PART = 10  # as in probe.c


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
    for _ in range(RATES_IN_A_PART):
        case = boot.step("divisor", f"for {what}",
                         "does every loop end, and can nothing be divided by 0, for any hz?")
        hz, got = case.real("hz"), case["got"]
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
    setups=[Setup("isapc", ())],
    parts=[Part(what, partial(check, what), separate=True)
           for what in ("whole rates", "rates with a fraction", "the slowest rates",
                        "the fastest rates")])
