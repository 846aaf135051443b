"""Lab sleep: the probe plays scenes of sleeping and busy threads, and counts in ticks."""

from tools.lab.boot import Boot, Step, require
from tools.lab.lab import Lab, Part
from tools.lab.machine import EXACT_INSTRUCTIONS, Setup

# IRQ0's vector, and the PIT's clocks in a tick. Only the first CPU is slower than the PIT's clock.
SETUPS = [Setup("pc", (0x20, 5000), shift=10),
          Setup("q35", (0x68, 2000), shift=7),
          Setup("isapc", (0xB0, 1200), shift=4)]

THREADS = 4
WAKES = "is a thread made ready by the very tick that reaches its deadline, and then switched to?"
SWITCHES = ("does thread_tick call pit_interrupt before it switches, and is there no switch from a "
            "thread to the same thread?")
BAD_SWITCH = ("switch_stacks returns only at this thread's next turn. Is the new thread noted as "
              "running before it, and does it get the right two threads' stack pointers?")


def ticks(count: int) -> str:
    return "1 tick" if count == 1 else f"{count:,} ticks"


def busy_turns(step: Step) -> list[int]:
    """How many ticks found each busy thread running."""
    return [step[f"turns{thread}"] for thread in range(THREADS) if step["busy"] >> thread & 1]


def scene(boot: Boot, what: str, hint: str, if_stopped: str = "", is_timed: bool = True,
          if_ran_off: str = "") -> Step:
    step = boot.step("scene", what, if_stopped or hint, limit_s=10, if_ran_off=if_ran_off)

    def tick_at(field: str) -> str:
        return f". A tick had come {boot.locate(step[field])}" if step[field] else ""

    require(not step["misplaced"], f"{what}, a thread did not begin at the top of its stack",
            "does stack_prepare get this thread's own stack, and all 32 bits of its size?")
    require(not step["miscounted"], f"{what}, pit_ticks did not grow by one at each tick",
            "does thread_tick call pit_interrupt, once?")
    require(not step["early"],
            f"{what}, a sleep ended early, by {ticks(step['early'])}{tick_at('early_eip')}", hint)
    require(not step["stuck"],
            f"{what}, a thread never woke{tick_at('late_eip') if is_timed else ''}", hint)
    require(not step["waited"],
            f"{what}, a deadline that had been reached cost the caller its turn",
            "does thread_sleep_until then return at once, with no switch and no hlt?")
    require(step["late"] <= len(busy_turns(step)) or not is_timed,
            f"{what}, a sleep ended late, by {ticks(step['late'])}{tick_at('late_eip')}", hint)
    require(not step["flag_changed"],
            f"{what}, the interrupt flag was not left as it was found{tick_at('flag_eip')}",
            "other threads run in between: does each caller keep its own saved flags, in a local "
            "variable, and put them back on every path?")
    return step


def require_halts(step: Step, what: str) -> None:
    require(step["halted"] == step["ticks"],
            f"{what}, the CPU was halted at only {step['halted']} of {step['ticks']} ticks",
            "that is a busy wait: when no thread is ready, does the CPU wait in hlt?")


def check_one_thread(boot: Boot) -> None:
    boot.step("started", "in scheduler_start", "does it return, with no switch?")
    what = "with one thread that sleeps"
    require_halts(scene(boot, what, f"does the thread block? If so, {WAKES}",
                        f"does the CPU halt with interrupts on? And {SWITCHES}",
                        if_ran_off=BAD_SWITCH), what)
    boot.seen.append("a thread wakes at its deadline, and the CPU halts until then")


def check_flag_and_past(boot: Boot) -> None:
    scene(boot, "with a caller that had interrupts off",
          "are interrupts on while the CPU halts, whatever the caller had?")
    scene(boot, "with a deadline that had been reached",
          "does thread_sleep_until return at once if the deadline is now, or in the past?")
    boot.seen.append("the interrupt flag is kept, and a past deadline does not block")


def require_shares(step: Step, what: str, if_wasted: str) -> None:
    turns = busy_turns(step)
    require(sum(turns) == step["ticks"],
            f"{what}, a busy thread ran in only {sum(turns)} of {step['ticks']} ticks", if_wasted)
    require(min(turns) >= step["ticks"] // len(turns) // 2,
            f"{what}, the busy threads got {', '.join(map(str, turns))} turns",
            "does the search for a ready thread go round, from the one that ran last?")


def check_turns(boot: Boot) -> None:
    hint = f"does a new thread start from stack_prepare's result? And {SWITCHES}"
    for count in range(2, THREADS + 1):
        what = f"with {count} busy threads"
        step = scene(boot, what, hint, if_ran_off=BAD_SWITCH)
        require_shares(step, what, "does the idle thread get a turn only if no other thread is "
                       "ready?")
        require(not step["repeats"], f"{what}, two ticks in a row found the same thread running",
                "a turn is one tick: does every tick go on to the next ready thread?")
        require(len(set(busy_turns(step))) == 1, f"{what}, some got more turns than others",
                "does each ready thread get one tick in each round?")
    boot.seen.append("threads that never sleep take turns")


def check_sleepers(boot: Boot) -> None:
    what = "with four threads that sleep"
    for _ in range(2):
        require_halts(scene(boot, what, "does each thread have its own deadline, does a tick wake "
                            "all that are due, and does a sleeper give way at once?", SWITCHES),
                      what)
    boot.seen.append("four threads wake on time, and the CPU halts when all of them sleep")


def check_busy_threads(boot: Boot) -> None:
    for what in ("with one busy thread and three that sleep",
                 "with two busy threads and two that sleep",
                 "with past deadlines and a busy thread"):
        step = scene(boot, what, "does a thread that wakes get its turn among the busy threads?",
                     SWITCHES)
        require_shares(step, what, "does a sleeper give way at once, and does the CPU halt only if "
                       "no thread is ready?")
    boot.seen.append("busy threads share all the time that the sleepers do not need")


def check_wrap(boot: Boot) -> None:
    for what in ("when pit_ticks passed 2^16", "when pit_ticks passed 2^31",
                 "when pit_ticks passed 2^32", "with past deadlines from before the wrap"):
        scene(boot, what,
              "the count wraps, and 0 is a deadline like any other: does a deadline keep all 32 "
              "bits, and is it compared by the sign of its difference from pit_ticks?")
    boot.seen.append("sleeps are right when pit_ticks wraps")


def check_races(boot: Boot) -> None:
    sleeping = ("that is a race: are interrupts off from the test of the deadline until the "
                "switch is over, or until a sti just before hlt?")
    ticking = ("that is a race: does thread_tick keep interrupts off until the switch is over, and "
               "are they off again for each test that comes before a hlt?")
    # The second time, other threads are at work too. Ticks that come close together can then take
    # all the time from one of them, so it may be late.
    for is_timed in (True, False):
        scene(boot, "with a tick in the middle of thread_sleep_until", sleeping, "", is_timed)
        scene(boot, "with a tick just after another", ticking, "", is_timed)
    boot.seen.append("a tick may come at any instruction of a sleep, or just after another tick")


def check_far_deadlines(boot: Boot) -> None:
    scene(boot, "with deadlines up to 2^31 ticks away",
          "does the length of a sleep keep all its bits, and does a short sleep end before a long "
          "one that began earlier?")
    boot.seen.append("a far deadline does not come early")


LAB = Lab(
    "sleep", "threads that sleep", lesson=14, minutes=90,
    files=["labs/sleep.c"],
    solutions=["labs/course/sleep/solution.c"],
    uses=["labs/course/threads/solution_stack.c", "labs/course/threads/solution_switch.asm"],
    lines=["IRQ0"], stacks=["stacks"],
    setups=SETUPS,
    parts=[Part("one sleeper", check_one_thread),
           Part("the interrupt flag and past deadlines", check_flag_and_past, separate=True),
           Part("taking turns", check_turns),
           Part("several sleepers", check_sleepers),
           Part("sleepers among busy threads", check_busy_threads, separate=True),
           Part("the wrap of pit_ticks", check_wrap, separate=True),
           Part("a tick at any instruction", check_races, [EXACT_INSTRUCTIONS], separate=True,
                setups=SETUPS[:1]),
           Part("far deadlines", check_far_deadlines, separate=True)])
