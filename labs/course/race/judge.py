"""Lab race: the probe interrupts each function at each instruction, and knows the true answers."""

from functools import partial
from typing import Callable

from tools.lab.boot import Boot, Mistake, Step, require
from tools.lab.lab import Lab, Part
from tools.lab.machine import EXACT_INSTRUCTIONS, Setup


# IRQ0's vector, the time's low half at a tick, and whether two ticks come in one call too. An
# instruction is slower than the PIT's clock.
SETUPS = [Setup("pc", (0x20, 0xC0000000, False), shift=10),
          Setup("q35", (0x48, 0x90000000, False), shift=10),
          Setup("isapc", (0xD0, 0xE8000000, True), shift=10)]

DEADLOCK = ("a handler that waits for the program that it interrupted waits for ever: is there a "
            "lock that spins, or a retry that cannot end?")
SAVE_THE_FLAG = ("a plain sti ends the caller's critical section too: is the flag saved, and put "
                 "back as it was?")
HALF = 32
ROUNDS = 3  # as in probe.c
MOST_PLACES = 2000  # for the first of two ticks; an answer has far fewer instructions


def lost_update(swept: Step) -> tuple[str, str]:
    mine, handlers = swept["value"], swept["in_handler"]
    if mine == handlers:
        return (f"a lost update: the program and the handler both got ticket {mine}",
                "what keeps the handler out between the read of next_ticket and the write, and is "
                "the ticket that is returned the one that was read then?")
    return (f"the next ticket was {swept['next_ticket']}, but the program got {mine} and the "
            f"handler {handlers}", "is the ticket that is returned the one that was read while "
            "the handler was kept out?")


def torn_read(swept: Step) -> tuple[str, str]:
    value, old, new = swept["value"], swept["old_tick"], swept["new_tick"]
    story = f"the time went from about {old:#x} to {new:#x}, and uptime_coarse gave {value:#x}"
    mixtures = (high >> HALF << HALF | low % (1 << HALF) for high, low in ((old, new), (new, old)))
    if old >> HALF != new >> HALF and any(abs(value - mixed) < 1 << 24 for mixed in mixtures):
        return (f"a torn read: {story}", "the CPU reads 64 bits as two halves: what keeps the "
                "handler out between them, or notices that it came?")
    return story, "is it still the time of the last tick, with all 64 bits?"


def wrong_clock(swept: Step) -> tuple[str, str]:
    value, start, end = swept["value"], swept["from"], swept["to"]
    hint = ("the time at the tick, the counter at the tick and the counter now belong together: "
            "can a tick come between any two of the three reads?")
    if value < start:
        return f"the clock ran backward: it had reached {start:#x}, and then gave {value:#x}", hint
    if value > end:
        return f"the clock ran ahead: it gave {value:#x} before it had reached {end:#x}", hint
    return (f"in the handler, the clock gave {swept['in_handler']:#x} at about "
            f"{swept['new_tick']:#x}", "is it the time at the tick, plus the steps since?")


def wrong_sum(function: str, plain: Step) -> tuple[str, str]:
    value, wanted = plain["value"], plain["wanted"]
    if function == "ticket_take":
        return (f"with no interrupt at all, ticket number {wanted:,} is {value:,}",
                "do the tickets keep all 32 bits, with no early wrap?" if wanted > 2
                else "do the tickets still go 0, 1, 2?")
    observed = (f"with no interrupt at all, the counter moved on by {plain['step']:#x} to "
                f"{plain['counter']:#x}, and {function} gave {value:#x}, not {wanted:#x}")
    if plain["step"] == 0 and value == wanted + (1 << HALF):
        return observed, ("a fast CPU can read the same count twice: is that taken as no time, and "
                          "not as a whole wrap?")
    if (value - wanted) % (1 << HALF) == 0:
        return observed, ("the counter wraps: are the two counts subtracted as unsigned 32-bit "
                          "numbers first, and is the difference then added to a 64-bit time?")
    return observed, "does each function still keep the promise in its comment?"


def check_two_ticks(function: str, boot: Boot) -> None:
    when = f"when IRQ0 came twice during {function}"
    for _ in range(MOST_PLACES):
        step = boot.step("pairs|pair_failed", when, DEADLOCK, limit_s=10)
        if step.name == "pair_failed":
            what = "left interrupts off" if step["turned_off"] else f"gave {step['value']:#x}"
            raise Mistake(f"{when}, it wrongly {what}. IRQ0 had come "
                          f"{boot.locate(step['first_eip'])}, and then "
                          f"{boot.locate(step['second_eip'])}",
                          "it is right with one tick: is what it does after a tick safe from "
                          "the next one?")
        if not step["more"]:
            boot.seen.append(f"{function} is right when IRQ0 comes twice in one call")
            return
    raise Mistake(f"{function} runs for thousands of instructions", "does it wait for something?")


def check(function: str, explain: Callable[[Step], tuple[str, str]], boot: Boot) -> None:
    require(not boot.step("ticked", "in uptime_tick", DEADLOCK)["turned_on"],
            "uptime_tick turned interrupts on, in a handler", SAVE_THE_FLAG)
    turned_on = f"{function} was called with interrupts off, and turned them on"
    for _ in range(ROUNDS):
        plain = boot.step("plain", f"in {function}", "does it return with no interrupt to help it, "
                          "and when the counter has not moved?", limit_s=10)
        require(not plain["turned_on"], turned_on, SAVE_THE_FLAG)
        if plain["value"] != plain["wanted"]:
            raise Mistake(*wrong_sum(function, plain))
    flags = boot.step("flags", f"in {function}", DEADLOCK)
    require(not flags["turned_on"], turned_on, SAVE_THE_FLAG)
    require(not flags["turned_off"] and flags["ticked"], f"{function} left interrupts blocked",
            "does every path put them back as they were before it returns?")
    for _ in range(2):
        swept = boot.step("swept", f"when IRQ0 came during {function}", DEADLOCK, limit_s=10)
        place = f"IRQ0 had come {boot.locate(swept['eip'])}"
        require(not swept["turned_off"], f"{function} left interrupts off. {place}",
                "the handler calls the function too: does each call keep its saved flags in a "
                "local variable, and put them back on every path?")
        observed, hint = explain(swept)
        require(swept["right"], f"{observed}. {place}", hint)
    boot.seen.append(f"{function} is right wherever IRQ0 comes ({swept['tries']} tries)")
    if function == "uptime_fine":
        both = boot.step("both", "in uptime_coarse or uptime_fine", DEADLOCK)
        require(both["before"] == both["after"],
                f"with no tick, uptime_coarse gave {both['before']:#x} before a call of "
                f"uptime_fine, and {both['after']:#x} after it",
                "is uptime_tick the only function that moves the time of the last tick?")
    if boot.setup.numbers[2]:
        check_two_ticks(function, boot)


LAB = Lab(
    "race", "three races", lesson=10, order=1, minutes=60,
    files=["labs/race.c"],
    solutions=["labs/course/race/solution.c"],
    lines=["IRQ0"],
    setups=SETUPS,
    parts=[Part("ticket_take", partial(check, "ticket_take", lost_update),
                needs=[EXACT_INSTRUCTIONS], separate=True),
           Part("uptime_coarse", partial(check, "uptime_coarse", torn_read),
                needs=[EXACT_INSTRUCTIONS], separate=True),
           Part("uptime_fine", partial(check, "uptime_fine", wrong_clock),
                needs=[EXACT_INSTRUCTIONS], separate=True)])
