"""Lab wait: the probe orders waits, signals and ticks, and reports what became of three threads."""

from tools.lab.boot import Boot, Step, require
from tools.lab.lab import Lab, Part
from tools.lab.machine import EXACT_INSTRUCTIONS, Setup

MANY, KEY_ROOM = 300, 16
# The probe's `enum state`, as letters. So "T-w" says that A got true, B did nothing and C waits.
STATES = "-wTF"
WORDS = {"w": "still waited", "T": "got true", "F": "got false"}
NO_CAUSE = "follow your code through these steps: where does it differ from the task?"


def record(boot: Boot, name: str, when: str) -> Step:
    step = boot.step(f"{name}|blocked", when, NO_CAUSE, limit_s=10)
    if step.name == "blocked":
        require(False, f"{when}, thread_sleep_until was called {boot.locate(step['eip'])}",
                "that was inside a handler or semaphore_signal, and these must never block")
    require(not step["flag_changed"], f"{when}, the interrupt flag was not left as it was found",
            "does each call keep its own saved flags, and put them back on every path?")
    return step


def signals(count: int) -> str:
    return {0: "no signal", 1: "1 signal"}.get(count, f"{count} signals")


def told(states: str, left: int, with_left: bool) -> str:
    threads = [f"{name} {WORDS[state]}" for name, state in zip("ABC", states) if state in WORDS]
    taken = f"more than {MANY} signals" if left > MANY else signals(left)
    if threads and not with_left:
        return ", ".join(threads)
    return ", ".join([*threads, f"calls with a past deadline then took {taken}"])


def look(boot: Boot, when: str, rule: str, *allowed: tuple[str, int]) -> tuple[str, int]:
    """An outcome is the threads' states, and the signals that were left in the semaphore. Many
    mistakes give the same outcome, so the hint gives the task's rule and guesses no cause."""
    step = record(boot, "look", when)
    found = "".join(STATES[step[thread]] for thread in "abc"), step["left"]
    with_left = any(left for _, left in (found, *allowed))  # If none is left or due, it is no clue.
    expected = "; or ".join(told(*outcome, with_left) for outcome in allowed)
    require(found in allowed, f"{when}: {told(*found, with_left)}",
            f"{rule}. Expected: {expected}")
    return found


def only(thread: str, state: str, waiting: str = "") -> tuple[str, int]:
    return "".join(state if name == thread else "w" if name in waiting else "-"
                   for name in "ABC"), 0


def check_count(boot: Boot) -> None:
    look(boot, "with a count of 3", "a wait takes one signal that is there, whatever its deadline",
         ("---", 3))
    for count in (MANY, 1):
        look(boot, f"after {signals(count)} with no waiter",
             "a semaphore keeps every signal for later", ("---", count))
    boot.seen.append("a semaphore counts its signals, and each wait takes one")


def check_blocking(boot: Boot) -> None:
    for thread, flag in (("A", "on"), ("B", "off")):
        look(boot, f"when thread {thread} waited with interrupts {flag} and a far deadline",
             "with no signal, a thread blocks in thread_sleep_until", only(thread, "w"))
        look(boot, f"when {thread} waited, another thread's wait timed out, and a signal came",
             "a signal goes to the waiter, and makes it ready before any tick", only(thread, "T"))
    boot.seen.append("a thread blocks until a signal wakes it")


def check_timeouts(boot: Boot) -> None:
    for wrap in ("", ", as pit_ticks passed 2^31", ", as pit_ticks passed 2^32"):
        look(boot, f"one tick before the deadline of A and B{wrap}",
             "a wait lasts until its deadline", ("ww-", 0))
        look(boot, f"at the deadline of A and B{wrap}",
             "a wait ends at the tick that reaches its deadline", ("FF-", 0))
        look(boot, "when a signal came after A and B had timed out",
             "a thread that has timed out is no longer a waiter", ("---", 1))
    boot.seen.append("a wait ends at its deadline, and a later signal is kept")


def require_order(boot: Boot, order: str, when: str) -> None:
    for index, thread in enumerate(order):
        look(boot, f"{when}, after signal {index + 1}",
             "each signal goes to the one thread that has waited longest",
             only(thread, "T", order[index + 1:]))


def check_queue(boot: Boot) -> None:
    require_order(boot, "BCA", "when B, C and A waited, in that order")
    rule = "each semaphore has its own waiters"
    look(boot, "when A and B waited on two semaphores, and B's got a signal", rule, ("wT-", 0))
    look(boot, "when A's semaphore got a signal too", rule, ("T--", 0))
    look(boot, "when 3 signals came before the waiters A and B could run",
         "a thread that has been given a signal is no longer a waiter", ("TT-", 1))
    look(boot, "when A was given a signal, and another thread tried to take one before A ran",
         "no other thread may take a waiter's signal", ("T--", 0))
    for leaver in "ABC":
        require_order(boot, "ABC".replace(leaver, "") + leaver,
                      f"when A, B and C waited, and {leaver} timed out and waited again")
    boot.seen.append("several waiters get their signals in order")


def check_meeting(boot: Boot) -> None:
    look(boot, "when A was given a signal in time, but ran only after its deadline",
         "the result tells whether the thread was given a signal, and not what time it is",
         ("T--", 0))
    when = "when a signal came after A's deadline, but before A ran"
    rule = "each signal makes exactly one call return true"
    look(boot, when, rule, ("T--", 0), ("F--", 1))
    states, _ = look(boot, f"{when}, and B waited too", rule, ("Tw-", 0), ("FT-", 0))
    look(boot, f"{when}, and then one more signal", rule,
         ("-T-", 0) if states == "Tw-" else ("---", 1))
    boot.seen.append("a signal that meets a timeout is neither lost nor doubled")


def race_hint(boot: Boot, step: Step) -> str:
    if not step["eip"]:
        return NO_CAUSE
    return (f"the interrupt came {boot.locate(step['eip'])}, where interrupts were on: what had "
            "your code read by then, which the handler changed?")


def check_races(boot: Boot) -> None:
    for place in ("a wait with no signal there", "a wait with one signal there",
                  "a wait that had timed out", "a thread's semaphore_signal with no waiter",
                  "a thread's semaphore_signal with one waiter",
                  "a thread's semaphore_signal with two waiters"):
        when = f"when a handler signalled in the middle of {place}"
        step = record(boot, "race", when)
        require(not step["stuck"], f"{when}, a thread slept on: a lost wake-up",
                race_hint(boot, step))
        require(step["taken"] == step["given"],
                f"{when}, the waits took {signals(step['taken'])}, and not {step['given']}",
                race_hint(boot, step))
    boot.seen.append("a handler may signal at any instruction")


def look_at_keys(boot: Boot, when: str, rule: str, state: str = "-",
                 may_drop: bool = False) -> None:
    """With no `rule`, this was a race."""
    step = record(boot, "keys", when)
    sent, received, found = step["sent"], step["received"], STATES[step["a"]]
    hint = rule or race_hint(boot, step)
    require(step["interrupts"] >= sent, f"{when}, IRQ1 came for only {step['interrupts']} of "
            f"{sent} bytes", "the next IRQ1 needs both a read of port 0x60 and the end of "
            "interrupt: does the handler do both on every path?")
    did = {"w": "still waited", "T": "returned a byte", "F": "returned NO_KEY"}
    require(found == state, f"{when}, key_wait {did.get(found)}", hint)
    require(received <= sent, f"{when}, key_wait returned more bytes than were typed", hint)
    require(not step["wrong"], f"{when}, key_wait returned a wrong byte", hint)
    require(received >= (KEY_ROOM if may_drop else sent),
            f"{when}, key_wait returned only {received} of {sent} bytes", hint)


def check_keys(boot: Boot) -> None:
    rule = "with an empty ring, key_wait blocks until its deadline, and then returns NO_KEY"
    look_at_keys(boot, "with no key, one tick before the deadline", rule, "w")
    look_at_keys(boot, "with no key, at the deadline", rule, "F")
    look_at_keys(boot, "when a thread waited and the byte 0 came",
                 "the handler's signal wakes the thread, which then returns the byte", "T")
    look_at_keys(boot, f"with all 256 bytes, {KEY_ROOM} at a time",
                 f"the ring keeps {KEY_ROOM} bytes in order, and each is from 0 to 255")
    look_at_keys(boot, "after an IRQ1 with no byte",
                 "the handler stores and signals only if the 8042 has a byte")
    rule = "a full ring drops the new byte, and there is one signal for each byte that it keeps"
    look_at_keys(boot, f"after a flood of {MANY} bytes", rule, may_drop=True)
    look_at_keys(boot, "with 2 bytes after the flood", rule)
    boot.seen.append("the keyboard's handler wakes a thread, which gets the bytes in order")


def check_key_races(boot: Boot) -> None:
    for ring in ("an empty ring", "one byte in the ring"):
        look_at_keys(boot, f"when a byte came in the middle of key_wait, with {ring}", "", "T")
    boot.seen.append("a byte may come at any instruction of key_wait")


LAB = Lab(
    "wait", "waiting for a device", lesson=16, minutes=90,
    files=["labs/wait.c"],
    solutions=["labs/course/wait/solution.c"],
    uses=["labs/course/wait/solution_scheduler.c", "labs/course/threads/solution_stack.c",
          "labs/course/threads/solution_switch.asm"],
    lines=["IRQ0", "IRQ1"], stacks=["stacks"],
    setups=[Setup("pc", (), shift=10)],  # This CPU is slower than the PIT's clock.
    parts=[Part("counting signals", check_count),
           Part("blocking and waking", check_blocking),
           Part("timeouts", check_timeouts, separate=True),
           Part("several waiters", check_queue, separate=True),
           Part("a signal that meets its timeout", check_meeting, separate=True),
           Part("a signal at any instruction", check_races, [EXACT_INSTRUCTIONS], separate=True),
           Part("the keyboard", check_keys),
           Part("a byte at any instruction", check_key_races, [EXACT_INSTRUCTIONS])])
