"""Lab slowticks: after each of the probe's runs, the count and the remainder must be exact."""

from tools.lab.boot import Boot, Step, require
from tools.lab.lab import Lab, Part
from tools.lab.machine import Setup

SLOW_TICK_LENGTH = 2**32


def hint_for(run: Step, count: int, remainder: int) -> str:
    """Names a cause only if that cause would give the very numbers that the answer left."""
    got = run["count"], run["remainder"]
    old = run["old_count"], run["old_remainder"]
    calls, length = run["calls"], run["length"]
    gained, due = (got[0] - old[0]) % 2**32, (count - old[0]) % 2**32
    if got == old == (0, 0) and not due:
        return "nothing is gathered yet: is `length` added to the remainder, and the sum kept?"
    if got[1] == remainder:
        if gained == 0 and length >= SLOW_TICK_LENGTH:
            return "is `length` cut to 32 bits, or is the sum made in 64?"
        if gained == 0 and remainder == 0:
            return "does a sum of exactly one slow tick count? Is there a > for a >=?"
        if gained == 0:
            return "the remainder has 32 bits and wraps by itself: is the sum made in 64?"
        if gained == calls < due:
            return "can one call add more than one slow tick?"
        if got[0] < old[0]:
            return "does slow->count simply go up, through all of its 32 bits, and then wrap to 0?"
    if got[0] == count and due and length and got[1] % length == 0:
        return "is what is left over carried to the next slow tick?"
    return (f"from a count of {old[0]} and a remainder of {old[1]}, there were {calls:,} calls "
            f"with a length of {length}: does every unit end up in the count or the remainder?")


def expect(boot: Boot, what: str, hint: str = "") -> None:
    run = boot.step("added", f"in {what}", "does every loop end, and soon enough for a handler?")
    require(run["fenced"], f"in {what}, memory next to *slow was overwritten",
            "`slow` points to one struct: is it used as an array, or through a wider pointer?")
    whole, remainder = divmod(run["old_remainder"] + run["calls"] * run["length"], SLOW_TICK_LENGTH)
    count = (run["old_count"] + whole) % 2**32
    require((run["count"], run["remainder"]) == (count, remainder),
            f"{what} left a count of {run['count']} and a remainder of {run['remainder']}, "
            f"not {count} and {remainder}", hint or hint_for(run, count, remainder))


def check_fast_ticks(boot: Boot) -> None:
    expect(boot, "two ticks at 1000 Hz")
    expect(boot, "the same two ticks, on a new struct,", "is anything remembered outside *slow?")
    expect(boot, "56 ticks at 1000 Hz")
    boot.seen.append("56 ticks at 1000 Hz make one slow tick, and the rest is carried")


def check_whole_ticks(boot: Boot) -> None:
    for what in ("four quarters of a slow tick", "three ticks at 18.2 Hz",
                 "one unit less than a slow tick", "two lengths of 0"):
        expect(boot, what)
    boot.seen.append("a length of exactly one slow tick counts, and a shorter one does not")


def check_lost_ticks(boot: Boot) -> None:
    expect(boot, "three gaps of 5.5 slow ticks")
    expect(boot, "a gap of an hour")
    boot.seen.append("lost ticks are made up")


def check_long_run(boot: Boot) -> None:
    expect(boot, "100,000 ticks at 1000 Hz")
    expect(boot, "1,000 ticks of the HPET")
    for moment in ("65,535", "midnight", "the largest count"):
        expect(boot, f"300 ticks from just before {moment}")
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
