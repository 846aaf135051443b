"""Lab threads: at each tick the probe tells whose stack the CPU is on."""

from labs.course.pics import MASTER, ends_of_interrupt
from tools.lab.boot import Boot, Step, require
from tools.lab.lab import Lab, Part
from tools.lab.machine import EXACT_INSTRUCTIONS, Setup

# IRQ0's vector, the PIT's divisor, how many threads there are, their stacks' least size, and the
# turns in each round of "many turns". The second CPU is slower than the PIT's clock.
SETUPS = [Setup("pc", (0x20, 5000, 4, 2064, 200)),
          Setup("q35", (0x58, 40000, 2, 0x11000, 200), shift=10),
          Setup("isapc", (0xA0, 1999, 3, 1536, 22000), shift=5)]

TURNS, ROUNDS = 24, 3  # as in probe.c
NEAR = 1024  # bytes: more than the frames of a tick, or what an answer may keep on a new stack
FIRST_STACK = ("does a new stack hold just what your switch pops, in that order and with a return "
               "address, at the stack's high end?")
LATER_TURN = "does the switch save the old stack pointer, and pop just what it pushed?"


def judge_beginning(began: Step, tick: Step) -> None:
    """`tick` is the latest one before the thread began."""
    esp, bottom, top = began["esp"], began["bottom"], began["bottom"] + began["size"]
    observed = (f"a new thread began with ESP near {esp:#x}, and its stack is from {bottom:#x} to "
                f"{top:#x}")
    if began["stack"] != began["function"]:
        require(abs(esp - tick["esp"]) > NEAR or began["stack"] != tick["stack"], observed,
                "that is still the stack of the thread before it. popad skips ESP, and so does an "
                "iretd that stays in ring 0: which instruction of yours loads ESP?")
        require(not began["stack"], f"thread {began['function']}'s function began on thread "
                f"{began['stack']}'s stack", "does each thread keep its own function and stack?")
    require(top - NEAR <= esp < top, observed,
            "a stack grows downward: does it start from stack + size, with all 32 bits of this "
            "thread's size, counted in bytes?")
    require(began["argument"] == began["wanted"],
            f"a new thread got the argument {began['argument']:#x}, not {began['wanted']:#x}",
            "a C function finds a return address at [esp] and its argument at [esp + 4]: does it?")
    require(began["on"], "a new thread began with interrupts off, so no tick could ever stop it",
            "it leaves the handler by a way of its own: what turns interrupts on there?")


def check_alone(boot: Boot) -> None:
    boot.step("ready", "before the first tick", "is a name of the kernel's redefined?")
    hint = "with one thread, the next is the same one: is its saved stack pointer fresh, or unused?"
    alone = boot.step("alone", "at a tick with only the first thread", hint)
    require(alone["ticks"] == 3, f"{alone['ticks']} ticks were counted, not 3",
            "does thread_tick call pit_interrupt, once?")
    boot.seen.append("the first thread runs on while it is alone")


def check_turns(boot: Boot) -> None:
    threads = boot.setup.numbers[2]
    require(boot.step("created", "in thread_create", "does it return, with no switch?")["inside"],
            "thread_create wrote outside the stack",
            "a stack grows downward: does the first word go just below stack + size, in bytes?")

    turns: list[Step] = []
    begun, in_tick = {0}, False
    while len(turns) < TURNS:
        fresh = len(begun) < threads
        step = boot.step("turn|began" if turns else "turn",
                         "at a switch to a new thread" if fresh else
                         "at a switch back to a thread", FIRST_STACK if fresh else LATER_TURN)
        require(not in_tick or ends_of_interrupt(step, MASTER),
                "a thread ran before the tick had got its end of interrupt, so no other can come",
                "the switch does not return until this thread's next turn: is pit_interrupt "
                "called before it?")
        in_tick = step.name == "turn"
        if not in_tick:
            judge_beginning(step, boot.last("turn"))
            require(step["stack"] not in begun, f"thread {step['stack']} began twice", LATER_TURN)
            begun.add(step["stack"])
        else:
            turns.append(step)
            require(not step["registers_lost"], "EBX, ESI, EDI or EBP changed across thread_tick",
                    "its caller relies on those four: does the switch save and restore them all?")

    last = turns[-3 * threads:]
    order = [turn["stack"] for turn in last]
    observed = f"of {threads} threads, the ticks found these running: {' '.join(map(str, order))}"
    require(len(set(order)) > 1, observed, "does thread_tick switch to the next thread's stack?")
    require(len(set(order[:threads])) == threads and order == order[:threads] * 3, observed,
            "does each thread get one tick in each round, the one that booted too?")
    require(all(one["stack"] != two["stack"] for one, two in zip(turns, turns[1:])),
            "two ticks in a row found the same thread running, while another was waiting",
            "does every tick switch, also just after a thread_create?")
    require(all(turn["eax"] == turn["stack"] for turn in last),
            "a thread went on with another's registers", LATER_TURN)
    require(len({turn["esp"] for turn in last}) == threads,
            "a thread's stack pointer creeps from turn to turn", LATER_TURN)
    require(last[-1]["ticks"] - last[0]["ticks"] == len(last) - 1,
            "pit_ticks does not grow by one at each tick", "is pit_interrupt called just once?")
    boot.seen.append("a new thread begins on its own stack, with its argument and interrupts on")
    boot.seen.append(f"{threads} busy loops take turns, and keep their registers")


def check_many_turns(boot: Boot) -> None:
    hint = ("the order was right at first, so what changes with the number of turns? For example, "
            "a counter that only grows wraps at the end of its type, and its remainder then jumps.")
    for _ in range(ROUNDS):
        step = boot.step("order", "after many turns", LATER_TURN, limit_s=10)
        require(step["right"], f"after {step['turns']:,} turns, a thread ran out of turn", hint)
        require(step["inside"], "something wrote outside a thread's stack",
                "a stack grows downward: does the first word go just below stack + size?")
    boot.seen.append(f"the threads keep their order for {step['turns']:,} turns")


def check_races(boot: Boot) -> None:
    hint = ("that is a race: a second tick must not find the switch half done. Do interrupts stay "
            "off until the CPU is on the next thread's stack?")
    step = boot.step("order", "with a tick just after another", hint, limit_s=10)
    require(step["right"], "with a tick just after another, a thread ran out of turn. The tick had "
            f"come {boot.locate(step['eip'])}", hint)
    boot.seen.append("a second tick may come at any instruction of the first")


LAB = Lab(
    "threads", "preemption", lesson=13, minutes=120,
    files=["labs/threads.c", "labs/threads.asm"],
    solutions=["labs/course/threads/solution.c", "labs/course/threads/solution_stack.c",
               "labs/course/threads/solution_switch.asm"],
    lines=["IRQ0"], stacks=["rooms"],
    setups=SETUPS,
    parts=[Part("one thread", check_alone),
           Part("taking turns", check_turns),
           Part("many turns", check_many_turns),
           Part("a tick during a switch", check_races, [EXACT_INSTRUCTIONS], separate=True,
                setups=SETUPS[1:2])])
