"""Lab idt: the table is read from the machine's memory, and the stub judged by what it keeps."""

import struct

from tools.lab.boot import ARRAY_HINT, Boot, Step, require
from tools.lab.lab import Lab, Part
from tools.lab.machine import INTERRUPTS_ON, KERNEL_MEMORY, Setup
from tools.lab.symbols import symbol_at

# The vector of an `int`; a spare vector and an address for its gate; IRQ0's vector.
SETUPS = [Setup("pc", (0x30, 0x99, 0x89ABCDEF, 0x20)),
          Setup("q35", (0xFF, 0x1F, 0xFEDC0123, 0x68)),
          Setup("isapc", (0x81, 0xFE, 0x00018000, 0xE0))]

VECTORS, GATE_SIZE, CODE_SELECTOR = 256, 8, 0x08
PRESENT, PRIVILEGE, KIND, INTERRUPT_GATE, TRAP_GATE = 0x80, 0x60, 0x1F, 0x0E, 0x0F
CARRY, DIRECTION = 1 << 0, 1 << 10
NO_TABLE = (0, 1)  # the address and the limit that the probe leaves in the IDT register
GENERAL_PROTECTION, BAD_SELECTOR = 13, 0x1230  # as in probe_registers.asm
REGISTERS = {name: 0x11111111 * number  # as in probe_registers.asm
             for number, name in enumerate("eax ecx edx ebx ebp esi edi".split(), 1)}


def judge_gate(vector: int, gate: bytes, stub: int) -> None:
    low, selector, zero, flags, high = struct.unpack("<HHBBH", gate)
    observed = f"gate {vector}, for a stub at {stub:#010x}, holds the bytes {gate.hex(' ')}"
    require(any(gate), observed, "does idt_set_gate write to the very table that idt_load names?")
    require(low == stub & 0xFFFF, observed, "are bytes 0 and 1 the low half of the address?")
    require(selector == CODE_SELECTOR, observed, "are bytes 2 and 3 the code segment's selector?")
    require(zero == 0, observed, "is byte 4 zero, and the type in byte 5?")
    require(flags & PRESENT, observed, "is the gate's present bit set?")
    require(flags & KIND != TRAP_GATE, observed,
            "a trap gate leaves interrupts on in the handler: is the type an interrupt gate's?")
    require(flags & KIND == INTERRUPT_GATE, observed, "is the type a 32-bit interrupt gate's?")
    require(not flags & PRIVILEGE, observed, "is the gate's privilege level 0?")
    require(high == stub >> 16, observed, "are bytes 6 and 7 the high half of the address?")


def judge_room(boot: Boot, base: int) -> None:
    """The table must lie within one variable. A label in assembly has no size, so there the next
    label tells where the table ends."""
    end = base + VECTORS * GATE_SIZE
    owner = symbol_at(boot.symbols, base)
    ends = [owner.address + owner.size] if owner and owner.size else [
        symbol.address for symbol in boot.symbols if symbol.address > base + GATE_SIZE]
    room = min([end, *ends]) - base
    require(base + room == end, f"the table has room for only {room // GATE_SIZE} gates, so the "
            "others overwrite what lies after it", ARRAY_HINT)


def check_table(boot: Boot) -> None:
    loaded = boot.step("loaded", "while the table was filled and loaded",
                       "is there room for 256 gates, and is lidt's operand in memory?")
    cpu = boot.machine.cpu()
    base, limit = cpu.idt_base, cpu.idt_limit
    observed = f"the CPU's IDT register holds the address {base:#x} and the limit {limit}"
    require((base, limit) != NO_TABLE, f"{observed}, as it did before idt_load",
            "does idt_load execute lidt?")
    is_padded = limit == VECTORS * GATE_SIZE - 1 and any(
        symbol.address & 0xFFFF == base >> 16 and not symbol.is_code for symbol in boot.symbols)
    require(base in KERNEL_MEMORY or not is_padded, f"{observed}; that is not in the kernel",
            "the limit is right, and the address comes 2 bytes late: is lidt's operand packed, "
            "with no padding between the two?")
    require(base in KERNEL_MEMORY and symbol_at(boot.symbols, base),
            f"{observed}; no table is there",
            "those are the 6 bytes that lay at lidt's operand when it ran. It needs the limit "
            "there, and then the address. The compiler need not store them first unless the asm "
            'says that it reads them, with an "m" operand or a "memory" clobber.')
    require(limit == VECTORS * GATE_SIZE - 1, observed,
            "the limit is the offset of the table's last byte: are there 256 gates of 8 bytes?")
    judge_room(boot, base)
    addresses = boot.machine.read_memory(loaded["stubs"], 4 * VECTORS)
    stubs = list(struct.unpack(f"<{VECTORS}I", addresses))
    _, spare_vector, spare_address, _ = boot.setup.numbers
    stubs[spare_vector] = spare_address
    table = boot.machine.read_memory(base, limit + 1)
    for vector, stub in enumerate(stubs):
        judge_gate(vector, table[vector * GATE_SIZE:][:GATE_SIZE], stub)
    boot.seen.append("the CPU has the table, and all 256 gates are right")


def compare(step: Step, wanted: dict[str, int], where: str, hint: str) -> None:
    for name, value in wanted.items():
        require(step[name] == value, f"{where}, {name} is {step[name]:#x}, not {value:#x}", hint)


def judge_flags(step: Step, wanted: int, when: str, hint: str) -> None:
    flags = step["eflags"] & (CARRY | DIRECTION | INTERRUPTS_ON)
    require(flags == wanted, f"{when}, the carry, direction and interrupt flags are {flags:#x}, "
            f"not {wanted:#x}", hint)


def judge_return(boot: Boot, were_on: int, when: str, hint: str) -> None:
    """The handler has inverted each register in the frame, and the carry flag."""
    landed = boot.step("landed", f"on the way back {when}", hint)
    require(landed["error_code"] == 0, f"back {when}, ESP is not what it was", hint)
    for name, value in REGISTERS.items():
        compare(landed, {name: value ^ 0xFFFFFFFF}, f"back {when}",
                "that is its value from before the handler changed the frame: is every register "
                "loaded from the frame?" if landed[name] == value else hint)
    judge_flags(landed, DIRECTION | INTERRUPTS_ON * were_on, f"back {when}",
                "the program must get just the eflags that the handler left in the frame")


def judge_frame(boot: Boot, when: str, vector: int, error_code: int, eip: int) -> None:
    frame = boot.step("frame", when, "does common_stub, in the .asm file, call interrupt_dispatch?")
    where = f"{when}, in the frame that interrupt_dispatch got"
    compare(frame, {"vector": vector, "eip": eip, "cs": CODE_SELECTOR}, where,
            "are the eight registers pushed, and then the address of the last as the argument?")
    compare(frame, REGISTERS, where,
            "are the registers saved before any is changed, in the order of struct frame?")
    untouched = "it was on the stack before common_stub ran: does the stub leave it alone?"
    compare(frame, {"error_code": error_code}, where, untouched)
    judge_flags(frame, CARRY | DIRECTION, where, untouched)
    require(not frame["direction"], "interrupt_dispatch was called with the direction flag set",
            "C's string instructions would run backward: does the stub clear the flag?")


def check_stub(boot: Boot) -> None:
    vector, loaded = boot.setup.numbers[0], boot.last("loaded")
    judge_frame(boot, f"after `int {vector}`", vector, 0, loaded["raised"])
    unwinding = ("does the stub drop the argument, restore the registers, drop the vector and the "
                 "error code, and end in iretd?")
    judge_return(boot, False, f"from `int {vector}`", unwinding)
    judge_frame(boot, "after exception 13", GENERAL_PROTECTION, BAD_SELECTOR, loaded["faults"])
    judge_return(boot, False, "from exception 13",
                 "this one has an error code, and its handler changed the frame's eip: does the "
                 "stub treat every frame alike, and return to the eip in it?")
    boot.seen.append("the stub builds the frame, and restores every register from it")

    ticks = boot.step("ticks", "with the PIT running", unwinding)
    require(ticks["count"] >= 20, f"only {ticks['count']} of 20 ticks arrived",
            "the stub was right for `int`, and a tick needs nothing more from it")
    boot.seen.append("the PIT's interrupts arrive through your gate")


def check_disturbed_stub(boot: Boot) -> None:
    judge_return(boot, False, "from an interrupt that had an exception inside its handler",
                 "the stub can be entered again before it has returned: does it keep everything "
                 "on the stack, and nothing in a variable?")
    require(not boot.step("held", "after that", "does the stub end in iretd?")["ticks"],
            "the program had interrupts off, but the stub let a tick in",
            "iretd puts the interrupt flag back as the program had it: is there a sti before it?")
    judge_return(boot, True, "from an interrupt during which a tick came",
                 "a tick overwrites whatever lies below ESP: do interrupts stay off until iretd?")
    boot.seen.append("the stub survives an exception in a handler, and a tick that is waiting")


def check_division(boot: Boot) -> None:
    for resume, were_on in ((1, False), (2, True), (2, False)):
        case = boot.step("dividing", "in idt_set_gate or catch_divide_errors",
                         "does catch_divide_errors only install a handler?")
        landed = boot.step(
            "landed", "after a division by zero",
            "the program must arrive at `resume` when the handler of vector 0 returns. The saved "
            "eip is that of the division, which would fail again.")
        require(landed["vector"] == resume,
                "after a division by zero, the program did not go on at `resume`",
                "is the frame's eip set to the `resume` of the latest call?")
        require(landed["error_code"] == 0, "at `resume`, ESP is not what it was at the division",
                "does the handler return through the stub, and not call `resume` itself?")
        compare(landed, {"eax": case["at"]}, "at `resume`",
                "is the frame's eax set to the division's address, before that is overwritten?")
        compare(landed, REGISTERS | {"eax": case["at"]}, "at `resume`",
                "does the handler change only the frame's eax and eip?")
        judge_flags(landed, CARRY | DIRECTION | INTERRUPTS_ON * were_on, "at `resume`",
                    "does the handler change only the frame's eax and eip?")
    boot.seen.append("three divisions by zero were caught")


LAB = Lab(
    "idt", "the IDT and its stub", lesson=2, minutes=90,
    files=["labs/idt.c", "labs/idt.asm"],
    solutions=["labs/tiny/idt.c", "labs/tiny/stub.asm", "labs/course/idt/solution_divide.c"],
    lines=["IRQ0"],
    setups=SETUPS,
    parts=[Part("the table", check_table),
           Part("the stub", check_stub),
           Part("one interrupt on top of another", check_disturbed_stub),
           Part("division by zero", check_division)])
