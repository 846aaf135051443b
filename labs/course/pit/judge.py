"""Lab pit: the words that reach the PIT are judged, and its interrupts timed."""

from labs.course.pics import (MASTER, SLAVE, Pics, ends_of_interrupt, name_lines, name_writes,
                              require_right_line, unless_swapped)
from tools.lab.boot import Boot, Step, require
from tools.lab.lab import Lab, Part
from tools.lab.machine import PIT_HZ, TSC_HZ, Setup, Write

# IRQ0's vector, and four divisors.
SETUPS = [Setup("pc", (0x20, 1193, 11932, 65536, 2)),
          Setup("q35", (0x70, 0x1200, 255, 40001, 1000)),
          Setup("isapc", (0xC8, 65535, 256, 3, 0x0ABC))]

PORT_CHANNEL_0, PORT_COMMAND = 0x40, 0x43
LATCH, LOW_ONLY, HIGH_ONLY, LOW_THEN_HIGH = range(4)
PERIODIC_MODES = (2, 3, 6, 7)  # 6 and 7 are other names for 2 and 3
OTHER_LINE = 5  # which the probe has opened
FASTEST_TIMED, TICKS, PERIODS, ROUNDS, CALLS_IN_A_ROUND = 200, 6, 3, 3, 22000  # as in probe.c
RETURNS = "does the handler return, as any C function does?"


def pit_words(step: Step) -> list[Write]:
    return [write for write in step.writes if PORT_CHANNEL_0 <= write.address <= PORT_COMMAND]


def judge_words(started: Step, divisor: int) -> None:
    words = pit_words(started)
    observed = f"pit_start({divisor}) wrote {name_writes(started)}"
    for port, missing in ((PORT_COMMAND, "control word"), (PORT_CHANNEL_0, "divisor")):
        require(started.written_to(port), observed,
                unless_swapped(started, port, f"the PIT's port {port:#x} got no {missing}"))
    commands = [index for index, (port, value) in enumerate(words)
                if port == PORT_COMMAND and value >> 6 == 0 and value >> 4 != LATCH]
    require(words[0].address == PORT_COMMAND, observed,
            "does a control word go to the command port first?")
    require(commands, observed,
            "does the control word select channel 0, and say how the divisor's bytes will come?")
    command = words[commands[-1]].value
    require(command >> 1 & 7 in PERIODIC_MODES, observed,
            f"that is mode {command >> 1 & 7}, which counts down only once: which modes repeat?")
    require(not command & 1, observed, "bit 0 asks for decimal counting: is it clear?")
    data = [value for port, value in words[commands[-1]:] if port == PORT_CHANNEL_0]
    access = command >> 4
    require(len(data) == (2 if access == LOW_THEN_HIGH else 1), observed,
            "does channel 0's port get as many bytes as the control word announces?")
    count = int.from_bytes(bytes(data), "little") << (8 if access == HIGH_ONLY else 0) or 65536
    if divisor == 65536 and count in (1, 255, 65535):
        hint = "65,536 does not fit in 16 bits: what does the chip take for it?"
    elif data[::-1] == [divisor & 0xFF, divisor >> 8]:
        hint = "does the low byte go first?"
    else:
        hint = f"the bytes must make up the caller's divisor, which is {divisor:#x}"
    require(count == divisor, f"{observed}, which is a divisor of {count}", hint)


def judge_run(ran: Step, divisor: int, pics: Pics) -> float:
    """Returns the rate."""
    ends = len(ends_of_interrupt(ran, MASTER))
    require(ran["arrived"], "no interrupt arrived", "does anything undo pit_start's work?")
    require(ends or not ends_of_interrupt(ran, SLAVE), "only the slave got an end of interrupt",
            "IRQ0 is a line of the master: does the master get it?")
    require(ends, "one interrupt arrived, then none",
            "the 8259 holds IRQ0 back until it gets the end of interrupt: is that sent?")
    require_right_line(ends_of_interrupt(ran, MASTER), 0, "for IRQ0 the master got")
    require(0 in pics.open_lines(), "the handler masked IRQ0", "can the next interrupt come?")
    require(ends >= ran["arrived"], f"{ran['arrived']} interrupts arrived, then none",
            "the last one got no end of interrupt: does every path send one?")
    require(ends == ran["arrived"] and not ends_of_interrupt(ran, SLAVE),
            f"{ran['arrived']} interrupts got {ends + len(ends_of_interrupt(ran, SLAVE))} ends of "
            "interrupt", "an extra one could end another line's service: is there just one each?")
    require(ran["counted"] == ran["arrived"],
            f"{ran['arrived']} interrupts arrived, and pit_ticks grew by {ran['counted']}",
            "does the handler add 1 to pit_ticks each time?")
    hz = PERIODS * TSC_HZ / max(ran["cycles"], 1)
    require(ran["arrived"] >= TICKS and abs(hz * divisor / PIT_HZ - 1) < 0.002,
            f"with the divisor {divisor}, the ticks do not come at {PIT_HZ / divisor:.2f} Hz",
            "the handler writes to the PIT, which reloads by itself: can you leave it alone?"
            if pit_words(ran) else
            f"the PIT's words were right, and {ran['arrived']} of {TICKS} ticks came in time")
    return hz


def start(boot: Boot, divisor: int) -> None:
    pics = Pics(boot.steps)
    when = f"in pit_start({divisor})"
    started = pics.follow(boot.step("started", when,
                                    "interrupts are off: does it return with no wait?"))
    judge_words(started, divisor)
    observed = f"after pit_start, the 8259's open lines are {name_lines(pics.open_lines())}"
    require(0 in pics.open_lines(), observed, "is IRQ0 unmasked?")
    require(pics.open_lines() == {0, OTHER_LINE}, f"{observed}, not IRQ0, IRQ{OTHER_LINE}",
            "are the other lines left as they were?")
    pics.require_no_other_line({0, OTHER_LINE}, when)


def check_divisors(boot: Boot) -> None:
    boot.step("ready", "before pit_start", "is a name of the kernel's redefined?")
    for divisor in boot.setup.numbers[1:]:
        start(boot, divisor)
    boot.seen.append(f"the divisors {', '.join(map(str, boot.setup.numbers[1:]))} reach the PIT")


def check_handler(boot: Boot) -> None:
    for divisor in boot.setup.numbers[1:]:
        start(boot, divisor)
        if divisor >= FASTEST_TIMED:
            ran = boot.step("ran", "with the PIT running", RETURNS)
            hz = judge_run(ran, divisor, Pics(boot.steps))
            boot.seen.append(f"the divisor {divisor} gives {hz:.2f} interrupts a second, and each "
                             "is counted")


def check_long_count(boot: Boot) -> None:
    for _ in range(ROUNDS):
        counted = boot.step("counted", "after many ticks", RETURNS, limit_s=10)
        calls, ticks = counted["calls"], counted["ticks"]
        wanted = (counted["before"] + calls) % 2**32
        require(calls == CALLS_IN_A_ROUND and ticks == wanted,
                f"after {wanted - 1:,}, pit_ticks went to {ticks:,}",
                "the count must not wrap so soon: does it keep all 32 bits?"
                if wanted.bit_count() == 1 else "does the handler add 1 to pit_ticks each time?")
    boot.seen.append("pit_ticks counts past 65,535")


LAB = Lab(
    "pit", "the PIT's tick", lesson=3, minutes=30,
    files=["labs/pit.c"],
    solutions=["labs/tiny/pit.c"],
    lines=["IRQ0"],
    setups=SETUPS,
    parts=[Part("the divisor", check_divisors),
           Part("the handler", check_handler),
           Part("a long count", check_long_count, setups=SETUPS[-1:])])
