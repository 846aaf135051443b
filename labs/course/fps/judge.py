"""Lab fps: the rate after each of the probe's runs of frames."""

from math import isclose

from tools.lab.boot import Boot, require
from tools.lab.lab import Lab, Part
from tools.lab.machine import PIT_HZ, Setup

ROUND_HZ, TRUE_HZ = 18.2, PIT_HZ / 65536
MOMENTS = (2**8, 2**15, 2**16, 1573040, 2**24, 2**30)  # as in probe.c
OUTSIDE = "is anything remembered outside *window?"
YOUNG = "this window is not 18 ticks old yet: is the last finished window's rate returned?"
NEW_START = "the window ended again at once: does a new window start at `clock`?"


def ticks_per_second(boot: Boot) -> float:
    """The first window holds two frames a tick, which shows the figure that the answer uses."""
    rates = [step.real("fps") for step in boot.steps if step.name == "counted"]
    its_hz = rates[1] / 2 if len(rates) > 1 else ROUND_HZ
    return its_hz if isclose(its_hz, TRUE_HZ, rel_tol=4e-4) else ROUND_HZ


def expect(boot: Boot, what: str, per_tick: float, hint: str, *known: tuple[float, str]) -> None:
    """`known` pairs a classic wrong result with its cause, and `hint` is for any other result.
    Results are in frames a tick."""
    counted = boot.step("counted", what, "does every loop end, and can nothing be divided by 0?")
    require(counted["fenced"], f"{what}, memory next to *window was overwritten",
            "`window` points to one struct: is it used as an array, or cleared with a wrong size?")
    hz = ticks_per_second(boot)
    for field, when in (("fps", what), ("first", f"{what}, in the first frame of that tick")):
        fps = counted.real(field)
        causes = (cause for value, cause in known if isclose(fps, value * hz, rel_tol=1e-3))
        require(isclose(fps, per_tick * hz, rel_tol=1e-4),
                f"{when}: {fps:g} fps, not {per_tick * hz:g}", next(causes, hint))


def check_first_window(boot: Boot) -> None:
    expect(boot, "after 35 frames in 17 ticks", 0,
           "no window is 18 ticks old yet: is the result 0 until one is?")
    expect(boot, "after 36 frames in 18 ticks", 2,
           "is it the frames in one tick, times the 18.2 ticks in a second?",
           (0, "does a window end once it is 18 ticks old, 18 itself included?"),
           (36 / ROUND_HZ, "18 ticks are not quite a second: are there 18.2 in yours?"),
           (35 / 18, "is the frame that ends the window counted too?"))
    boot.seen.append(f"36 frames in 18 ticks are {boot.last('counted').real('fps'):g} fps")


def check_later_windows(boot: Boot) -> None:
    expect(boot, "in the tick in which that window ended", 2, YOUNG,
           (1 / 18, NEW_START), (2 / 18, NEW_START))
    expect(boot, "17 ticks into the next window", 2, YOUNG)
    expect(boot, "after 78 frames in 25 ticks", 78 / 25,
           "that window ran from Clock 18 to 43: which frames and which age does yours use?",
           (2, "a slow frame can skip a tick: does a window that is older than 18 end too?"),
           (78 // 25, "is frames / ticks an integer division, which drops the fraction?"),
           (78 / 18, "a window can be older than 18 ticks: do you divide by its real age?"),
           (79 / 25, "the frame that ended the last window is in that one: is it counted twice?"),
           ((36 + 78) / 25, "does the frame count go back to 0 for the new window?"))
    expect(boot, "17 ticks after that window of 25", 78 / 25, YOUNG,
           (1 / 24, "that window ended late: does the next one start at `clock`, or 18 after the "
            "last?"))
    expect(boot, "after 72,000 frames in 18 ticks", 4000,
           "smaller counts were right: does every step of the sum hold one as large as this?")
    boot.seen.append("late windows and crowded windows are right")


def check_reset(boot: Boot) -> None:
    expect(boot, "1 tick into a new window", 4000, YOUNG)
    expect(boot, "after ResetTime", 0, OUTSIDE)
    expect(boot, "after ResetTime and 2 frames in 20 ticks, with another window in use too",
           2 / 20, OUTSIDE)
    boot.seen.append("after ResetTime it starts afresh")


def check_long_run(boot: Boot) -> None:
    hint = ("Clock counts on for years, straight through midnight: are the clock and the window's "
            "age kept in 32-bit integers, and never cut shorter?")
    start = 20
    for moment in MOMENTS:
        age = moment - 7 - start
        expect(boot, f"after 1 frame in {age:,} ticks", 1 / age, hint)
        expect(boot, f"in a young window, with Clock at {moment + 10:,}", 1 / age, hint)
        expect(boot, f"after 57 frames in 19 ticks, with Clock at {moment + 12:,}", 3, hint)
        start = moment + 12
    boot.seen.append("it is still right after hours, at midnight and after years")


LAB = Lab(
    "fps", "GetFPS", lesson=4, minutes=20,
    files=["labs/fps.c"],
    solutions=["labs/course/fps/solution.c"],
    withheld=["labs/tiny/timer18.c", "labs/tiny/demo.c"],
    setups=[Setup("isapc", (), shift=5)],
    parts=[Part("the first window", check_first_window),
           Part("later windows", check_later_windows),
           Part("ResetTime", check_reset),
           Part("a long run", check_long_run)])
