"""Lab slowticks: after each of the probe's runs, the count and the remainder must be exact."""

from tools.lab.boot import Boot, require
from tools.lab.lab import Lab, Part
from tools.lab.machine import Setup

SLOW_TICK_LENGTH = 2**32


def expect(boot: Boot, what: str, hint: str, hint_if_no_count: str = "") -> None:
    run = boot.step("added", f"in {what}", "does every loop end, and soon enough for a handler?")
    require(run["fenced"], f"in {what}, memory next to *slow was overwritten",
            "`slow` points to one struct: is it used as an array, or through a wider pointer?")
    whole, remainder = divmod(run["old_remainder"] + run["calls"] * run["length"], SLOW_TICK_LENGTH)
    count = (run["old_count"] + whole) % 2**32
    if hint_if_no_count and (run["count"], run["remainder"]) == (0, remainder):
        hint = hint_if_no_count
    require((run["count"], run["remainder"]) == (count, remainder),
            f"{what} left a count of {run['count']} and a remainder of {run['remainder']}, "
            f"not {count} and {remainder}", hint)


def check_fast_ticks(boot: Boot) -> None:
    expect(boot, "two ticks at 1000 Hz",
           "nothing is gathered yet: is `length` added to the remainder, and the sum kept?")
    expect(boot, "the same two ticks, on a new struct,", "is anything remembered outside *slow?")
    expect(boot, "56 ticks at 1000 Hz", "is what is left over carried to the next slow tick?",
           "the remainder has 32 bits and wraps by itself: is the sum made in 64?")
    boot.seen.append("56 ticks at 1000 Hz make one slow tick, and the rest is carried")


def check_whole_ticks(boot: Boot) -> None:
    expect(boot, "four quarters of a slow tick",
           "does a sum of exactly one slow tick count? Is there a > for a >=?")
    expect(boot, "three ticks at 18.2 Hz", "is `length` cut to 32 bits?")
    boot.seen.append("a length of exactly one slow tick counts")


def check_lost_ticks(boot: Boot) -> None:
    expect(boot, "three gaps of 5.5 slow ticks", "can one call add more than one slow tick?")
    expect(boot, "a gap of an hour", "can one call add any number of slow ticks, and still carry?")
    boot.seen.append("lost ticks are made up")


def check_long_run(boot: Boot) -> None:
    expect(boot, "100,000 ticks at 1000 Hz", "is what is left over carried, every time?")
    expect(boot, "1,000 ticks of the HPET", "are the low bits of `length` rounded away?")
    for moment in ("65,535", "midnight", "the largest count"):
        expect(boot, f"300 ticks from just before {moment}",
               "does slow->count simply go up, through all of its 32 bits, and then wrap to 0?")
    boot.seen.append("nothing drifts in 100,000 ticks, and the count uses all its bits")


LAB = Lab(
    "slowticks", "18.2 Hz from a faster tick", lesson=5, minutes=20,
    files=["labs/slowticks.c"],
    solutions=["labs/course/slowticks/solution.c"],
    setups=[Setup("isapc", (), shift=5)],
    parts=[Part("fast ticks", check_fast_ticks),
           Part("whole slow ticks", check_whole_ticks, separate=True),
           Part("lost ticks", check_lost_ticks, separate=True),
           Part("a long run", check_long_run, separate=True)])
