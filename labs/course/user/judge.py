"""Lab user: the GDT, the TSS and the IDT are read from memory, and then programs run in ring 3."""

import struct
from typing import NamedTuple

from tools.lab.boot import Boot, Step, require
from tools.lab.lab import Lab, Part
from tools.lab.machine import EXACT_INSTRUCTIONS, INTERRUPTS_ON, KERNEL_MEMORY, Setup

# IRQ0's vector, the system calls' vector and their number, and the PIT's clocks in a tick. Only the
# first CPU is slower than the PIT's clock.
SETUPS = [Setup("pc", (0x20, 0x80, 3, 4000), shift=10),
          Setup("q35", (0x50, 0x30, 300, 2000), shift=7),
          Setup("isapc", (0xD8, 0xFF, 1, 1200), shift=4)]

CODE, DATA, USER_CODE, USER_DATA, TSS = 0x08, 0x10, 0x1B, 0x23, 0x28
PRESENT, RING_SHIFT, TYPE_BITS = 0x80, 5, 0x1F
ACCESSED, READ_OR_WRITE = 0x01, 0x02
TYPE_CODE, TYPE_DATA, TYPE_BUSY_TSS, TYPE_INTERRUPT_GATE = 0x1A, 0x12, 0x0B, 0x0E
LIMIT_IN_PAGES, USES_32_BITS = 0x80, 0x40
TSS_SIZE, PORTS, VECTORS, IOPL = 104, 65536, 256, 3 << 12
GENERAL_PROTECTION = 13
EXCEPTIONS = (0, 1, 3, 4, 5, 6, 7, 11, 12, 13, 14, 16, 17, 19)  # as in probe.c
NO_SUCH_CALL = 0xFFFFFFFF
KEPT_REGISTERS = {"edx": 0x33333333, "ebp": 0x55555555, "esi": 0x66666666, "edi": 0x77777777}
PROGRAMS, TURNS = 3, 16
FIRST_STACKS = 3  # The very first program has the stacks with this number.


class Descriptor(NamedTuple):
    base: int
    limit: int  # in bytes
    access: int
    flags: int
    observed: str


def descriptor(boot: Boot, selector: int) -> Descriptor:
    raw = boot.machine.read_memory(boot.last("started")["gdt"] + (selector & ~7), 8)
    limit, base_low, base_middle, access, flags, base_high = struct.unpack("<HHBBBB", raw)
    limit |= (flags & 0x0F) << 16
    return Descriptor(base_low | base_middle << 16 | base_high << 24,
                      limit << 12 | 0xFFF if flags & LIMIT_IN_PAGES else limit, access, flags,
                      f"the descriptor for selector {selector:#x} holds the bytes {raw.hex(' ')}")


def check_segments(boot: Boot) -> None:
    started = boot.step("started", "in user_start",
                        "is lgdt's operand 6 bytes with no padding, the limit and then the "
                        "address? Does ltr come after it, and find a present descriptor of type 9 "
                        "within that limit?")
    require(started["gdt"] in KERNEL_MEMORY and started["gdt_limit"] >= TSS + 7,
            f"the CPU's GDT register holds the address {started['gdt']:#x} and the limit "
            f"{started['gdt_limit']}", "does user_start execute lgdt, for a table of six entries?")
    for selector, kind in ((CODE, TYPE_CODE), (DATA, TYPE_DATA),
                           (USER_CODE, TYPE_CODE), (USER_DATA, TYPE_DATA)):
        found = descriptor(boot, selector)
        require(found.access & PRESENT, found.observed,
                "is the GDT in static memory, and the present bit set in byte 5?")
        require(found.access >> RING_SHIFT & 3 == selector & 3, found.observed,
                f"is the privilege level, in bits 5 and 6 of byte 5, {selector & 3}?")
        ignored = ACCESSED | (READ_OR_WRITE if kind == TYPE_CODE else 0)
        require(found.access & TYPE_BITS | ignored == kind | ignored, found.observed,
                f"is its type that of {'code' if kind == TYPE_CODE else 'writable data'}?")
        require((found.base, found.limit) == (0, 0xFFFFFFFF) and found.flags & USES_32_BITS,
                found.observed, "is it a 32-bit segment that begins at 0 and spans 4 GiB?")
    boot.seen.append("the GDT has code and data for ring 0 and for ring 3")


def check_tss(boot: Boot) -> None:
    task = boot.last("started")["task"]
    require(task & ~3 == TSS, f"the task register holds {task:#x}",
            "does user_start execute ltr, with TSS_SELECTOR?")
    found = descriptor(boot, TSS)
    require(found.access & TYPE_BITS == TYPE_BUSY_TSS, found.observed, "is it a 32-bit TSS?")
    require(found.base in KERNEL_MEMORY, found.observed,
            "are all three pieces of the base the TSS's address?")
    require(TSS_SIZE - 1 <= found.limit < 0x10000, found.observed,
            "is the limit the offset of the TSS's last byte, counted in bytes and not in pages?")
    tss = boot.machine.read_memory(found.base, found.limit + 1)
    ss0, io_map = struct.unpack_from("<8xH92xH", tss)
    require(ss0 == DATA, f"the TSS's ss0 is {ss0:#x}",
            "is the TSS in static memory, and is ss0 the kernel's data segment?")
    # The CPU reads the map two bytes at a time, so the last byte alone allows no port.
    require(set(tss[io_map:-1][:PORTS // 8]) <= {0xFF},
            f"the TSS's limit is {found.limit} and its io_map {io_map}, so ring 3 may use ports",
            "each bit of the map that is 0 allows a port: does the map begin past the limit?")
    boot.seen.append("the TSS is loaded, and allows ring 3 no port")


def check_gate(boot: Boot) -> None:
    wanted = boot.setup.numbers[1]
    accesses = boot.machine.read_memory(boot.machine.cpu().idt_base, 8 * VECTORS)[5::8]
    for vector, access in enumerate(accesses):
        observed = f"byte 5 of gate {vector:#x} is {access:#04x}"
        if vector == wanted:
            require(access >> RING_SHIFT & 3 == 3, observed,
                    "does the gate of the caller's vector get the privilege level 3?")
        else:
            require(access >> RING_SHIFT & 3 != 3, observed, "a program could fake this interrupt: "
                    "is only the gate of the caller's vector opened?")
        require(access & (PRESENT | TYPE_BITS) == PRESENT | TYPE_INTERRUPT_GATE, observed,
                "handlers run with interrupts off: is it still a present interrupt gate?")
    boot.seen.append("ring 3 may use the gate for system calls, and no other")


def judge_program(step: Step) -> None:
    require(step["cs"] & 0xFFFF == USER_CODE, f"the program runs with CS = {step['cs']:#x}",
            "does iretd find the user's code selector, with 3 in its lowest bits?")
    for name in ("ss", "ds", "es"):
        require(step[name] | 3 == USER_DATA,
                f"the program runs with {name.upper()} = {step[name]:#x}",
                "iretd clears a register that holds a segment of ring 0: is the user's data "
                "segment loaded before it, and left there?")
    require(step["eflags"] & INTERRUPTS_ON, "the program runs with interrupts off, so no tick "
            "could stop it", "is the interrupt flag set in the EFLAGS that iretd pops?")
    require(step["eflags"] & IOPL != IOPL, "the program runs with IOPL 3, so it may use cli and "
            "every port", "are bits 12 and 13 clear in the EFLAGS that iretd pops?")


def check_ring_3(boot: Boot) -> None:
    five_words = ("does iretd find EIP, CS, EFLAGS, ESP and SS, in that order from ESP upward? And "
                  "is the TSS's esp0 set before that?")
    entered = boot.step("entered|panicked", "on the way to ring 3 and back", five_words)
    require(entered.name == "entered", "user_enter called panic", "is the function written yet?")
    require(entered["eip"] == boot.last("started")["program"],
            f"an invalid instruction ran {boot.locate(entered['eip'])}", five_words)
    judge_program(entered)
    require(entered["user_stack"] == FIRST_STACKS, "the program's ESP is not user_stack_top",
            "does iretd find just that value as ESP? Each push moves the arguments.")
    require(entered["kernel_stack"] == FIRST_STACKS, "the CPU did not change to kernel_stack_top",
            "is just that address put in the TSS's esp0?")
    boot.seen.append("a program runs in ring 3, and an exception finds the kernel's stack")


def check_calls(boot: Boot) -> None:
    count = boot.setup.numbers[2]
    for _ in range(7):
        call = boot.step("calling", "between two system calls", "does the handler just return?")
        number, first, second = call["number"], call["ebx"], call["ecx"]
        what = f"with {count} calls in the table, call number {number:#x}"
        hint = ("is calls[EAX] called once, with EBX and ECX, and its result put in the frame's "
                "EAX?" if number < count else "are all 32 bits of the number compared, as "
                "unsigned, with the count, and is the result then NO_SUCH_CALL?")
        called = boot.step("called", f"in {what.partition(', ')[2]}", hint)
        require(not called["decoy"], f"{what} ran a function from outside the table", hint)
        result = (NO_SUCH_CALL if number >= count else
                  first * second if number == count - 1 else first - second) & 0xFFFFFFFF
        require(called["eax"] == result and called["calls"] == (number < count),
                f"{what} ran {called['calls']} functions and gave {called['eax']:#x}; it should "
                f"give {result:#x}", hint)
        for name, value in (KEPT_REGISTERS | {"ebx": first, "ecx": second}).items():
            require(called[name] == value, f"{what} changed {name.upper()}",
                    "does the handler change only the frame's EAX?")
    boot.seen.append("system calls give their results, and a bad number is refused")


def stopped(boot: Boot, what: str) -> Step:
    hint = "does user_fault call program_stop whenever the two lowest bits of the frame's CS are 3?"
    step = boot.step("stopped|panicked|returned", what, hint)
    require(step.name == "stopped", f"{what}, user_fault {step.name}", hint)
    require(step["user_stack"] == step["kernel_stack"] == 0,
            f"{what}, program_stop's frame does not show the stacks that user_enter was given",
            "does every call of user_enter use its own arguments, and is the frame passed on?")
    return step


def require_panic(boot: Boot, what: str) -> None:
    hint = "does user_fault call panic whenever the two lowest bits of the frame's CS are 0?"
    step = boot.step("stopped|panicked|returned", what, hint)
    require(step.name == "panicked", f"{what}, the kernel did not panic", hint)


def check_faults(boot: Boot) -> None:
    for instruction in ("cli", "hlt", "in", "int"):
        what = f"after a program's `{instruction}`"
        require(stopped(boot, what)["vector"] == GENERAL_PROTECTION, f"{what}, the program went on",
                "is IOPL 0, and does the TSS allow no port?")
    require_panic(boot, "after an exception in a handler that had interrupted a program")
    for vector in EXCEPTIONS:
        stopped(boot, f"after exception {vector} in ring 3")
        require_panic(boot, f"after exception {vector} in ring 0")
    boot.seen.append("a program's cli, hlt, port access and false interrupt are all stopped")


def check_preemption(boot: Boot) -> None:
    own_stack = ("other programs change esp0 between this thread's turns: does user_tick "
                 "put this thread's own value back after thread_tick, and keep it per thread?")
    order = []
    for _ in range(TURNS):
        turn = boot.step("turn", "with three endless loops in ring 3",
                         f"does user_tick call thread_tick? If so, {own_stack}")
        require(turn["kernel_stack"] == turn["user_stack"],
                f"a tick in program {turn['user_stack']} did not begin at the top of that "
                "program's kernel stack", own_stack)
        judge_program(turn)
        order.append(turn["user_stack"])
    require(order == [turn % PROGRAMS for turn in range(TURNS)],
            f"the ticks found these programs running: {' '.join(map(str, order))}",
            "does user_tick call thread_tick, once?")
    end = boot.step("preempted", "after the endless loops", own_stack)
    require(end["counted"] == end["ticks"],
            f"{end['ticks']} ticks came, and pit_ticks grew by {end['counted']}",
            "thread_tick counts the tick: does user_tick leave pit_interrupt to it?")
    boot.seen.append("three endless loops take turns, each with its own kernel stack")


def check_races(boot: Boot) -> None:
    hint = ("that is a race: after a tick in user_enter, other threads change esp0. What keeps the "
            "tick out until iretd, or puts esp0 back?")
    swept = boot.step("swept", "with a tick in the middle of user_enter", hint, limit_s=10)
    require(not swept["wrong_stack"], "a program got another thread's kernel stack. A tick had "
            f"come {boot.locate(swept['eip'])}", hint)
    boot.seen.append("a tick may come at any instruction of user_enter")


LAB = Lab(
    "user", "programs in ring 3", lesson=15, minutes=150,
    files=["labs/user.c", "labs/user.asm"],
    solutions=["labs/course/user/solution.c", "labs/course/user/solution_enter.asm"],
    uses=["labs/course/threads/solution.c", "labs/course/threads/solution_stack.c",
          "labs/course/threads/solution_switch.asm"],
    lines=["IRQ0"], stacks=["user_stacks", "kernel_stacks", "first_stacks"],
    setups=SETUPS,
    parts=[Part("the segments", check_segments),
           Part("the TSS", check_tss),
           Part("the gate", check_gate),
           Part("ring 3", check_ring_3),
           Part("system calls", check_calls, separate=True),
           Part("forbidden instructions", check_faults, separate=True),
           Part("preemption", check_preemption),
           Part("a tick in user_enter", check_races, [EXACT_INSTRUCTIONS], separate=True,
                setups=SETUPS[:1])])
