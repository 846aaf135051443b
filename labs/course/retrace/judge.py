"""Lab retrace: each wait must return the right result at the right moment."""

from tools.lab.boot import Boot, Step, require
from tools.lab.lab import Lab, Part
from tools.lab.machine import EXACT_INSTRUCTIONS, RETRACE, Setup

# The lines in a frame, how often the last part tries, and whether the first call has interrupts on.
# The second PC is eight times as fast.
SETUPS = [Setup("isapc", (449, 48, True), shift=5, vga=True),
          Setup("pc", (420, 0, False), shift=2, vga=True)]

PROMPT_NS = 50_000  # as long as the shortest retrace of a real VGA
NOT_COUNTED = "does it go on until the edge or the deadline, however many polls that takes?"
MISSED = ("a retrace began, and it went on waiting. The bit can rise between two reads: is it read "
          "only once in each turn of the loop, and is *seen_low kept once it is true?")
PROMPTLY = "does it return true at the first rising edge, without delay?"


def wait(boot: Boot, when: str) -> Step:
    waited = boot.step("waited", when, "does every loop read the bit again, and test the deadline?")
    require(waited["fenced"], f"{when}, memory next to *seen_low was overwritten",
            "`seen_low` points to one bool: is it written as something wider?")
    return waited


def expect(waited: Step, when: str, found: bool, after_ns: int, hint: str) -> None:
    results = ("false", "true")
    require(waited["found"] == found and abs(waited["took"] - after_ns) <= PROMPT_NS,
            f"{when}, it returned {results[waited['found']]} after {waited['took'] // 1000} us, "
            f"not {results[found]} after {after_ns // 1000} us", hint)


def missed(waited: Step) -> bool:
    return waited["took"] > waited["to_edge"] + 1_000_000


def expect_edge(boot: Boot, when: str, hint: str) -> None:
    waited = wait(boot, when)
    expect(waited, when, True, waited["to_edge"], MISSED if missed(waited) else hint)


def check_edge(boot: Boot) -> None:
    when = "called in mid-picture"
    waited = wait(boot, when)
    if not waited["found"] and PROMPT_NS < waited["took"] < waited["to_edge"]:
        hint = f"a faster CPU polls more often: {NOT_COUNTED}"
    elif not waited["found"] and waited["took"] < PROMPT_NS:
        hint = ("does it poll vga_in_retrace until the bit goes from low to high, or "
                "deadline_passed says to stop?")
    elif not waited["found"] and missed(waited):
        hint = "does it return true when the bit is high and *seen_low is true?"
    elif missed(waited):
        hint = MISSED
    elif waited["found"] and not waited["high"] and waited["took"] < waited["to_edge"]:
        hint = "the bit was still low: does it wait for the bit to be high?"
    else:
        hint = PROMPTLY
    expect(waited, when, True, waited["to_edge"], hint)

    when = "called during a retrace"
    waited = wait(boot, when)
    if waited["found"] and waited["took"] < waited["to_edge"] - PROMPT_NS:
        hint = "a retrace that is under way does not count: must the bit be seen low first?"
    elif waited["took"] < waited["to_edge"]:
        hint = NOT_COUNTED
    else:
        hint = MISSED if missed(waited) else PROMPTLY
    expect(waited, when, True, waited["to_edge"], hint)
    boot.seen.append("it returns as the next retrace begins")


def check_deadline(boot: Boot) -> None:
    whole = "are the deadline and the clock compared in all 64 bits, as deadline_passed does?"
    for level in ("low", "high"):
        when = f"with the bit {level} until the deadline"
        waited = wait(boot, when)
        hint = f"is the deadline tested while the bit is {level}, by deadline_passed?"
        expect(waited, when, False, waited["allowed"],
               whole if waited["took"] < waited["allowed"] - PROMPT_NS else hint)
    when = "with a deadline that had already passed"
    expect(wait(boot, when), when, False, 0, "is it deadline_passed that ends the wait?")
    expect_edge(boot, "with a deadline 4.3 s away", whole)
    when = "with a deadline of 0"
    expect(wait(boot, when), when, False, 0, "0 has passed: is it taken like any other deadline?")
    when = "with the bit low for 2 s, on a clock that runs 1,024 times as fast"
    waited = wait(boot, when)
    expect(waited, when, False, waited["allowed"],
           "is it deadline_passed alone that ends the wait, with no limit or clock of your own?")
    boot.seen.append("it gives up at the deadline, whichever way the bit is stuck")


def check_resuming(boot: Boot) -> None:
    for level in ("low", "high"):
        when = f"with the bit {level} until the deadline"
        waited = wait(boot, when)
        require(not waited["found"], f"{when}, it returned true",
                "a wait is split when a call gives up: does it return false at the deadline?")
        require(waited["seen_low"] == (level == "low"),
                f"the bit was {level} until the deadline, and *seen_low does not say so",
                "is it set when the bit is seen low, and only then?")
    when = "with *seen_low true and the bit now high"
    expect(wait(boot, when), when, True, 0,
           "the edge came between two calls: is the caller's *seen_low used?")
    expect_edge(boot, "with *seen_low true and the bit still low",
                "*seen_low is only half of an edge: does it still wait for the bit to be high?")
    when = "in a second call that runs out"
    waited = wait(boot, when)
    require(not waited["found"], f"{when}, it returned true",
            "no retrace began in time: does a resumed wait end at the deadline too, with false?")
    require(waited["seen_low"], "a second call ran out, and cleared *seen_low",
            "a third call needs it too: is *seen_low kept once it is true?")
    boot.seen.append("a wait can be split over several calls")


def check_any_moment(boot: Boot) -> None:
    for _ in range(boot.setup.numbers[1]):
        expect_edge(boot, "when the retrace began at one particular instruction", PROMPTLY)
    boot.seen.append("the retrace may begin anywhere in your loop")


LAB = Lab(
    "retrace", "waiting for the retrace", lesson=8, minutes=30,
    files=["labs/retrace.c"],
    solutions=["labs/course/retrace/solution.c"],
    setups=SETUPS,
    parts=[Part("the edge", check_edge, needs=[RETRACE]),
           Part("the deadline", check_deadline, separate=True),
           Part("a resumed wait", check_resuming, separate=True),
           Part("an edge at any instruction", check_any_moment, needs=[EXACT_INSTRUCTIONS],
                separate=True)])
