"""One boot of a probe, watched from outside.

The machine reports every write to a port or to a chip's memory. The probe's records are among them,
as writes to the serial port. So a judge knows what the chips were told between any two records.
An answer can write to that port too, so a record starts with a seal that is new for each boot.
"""

import math
import re
import struct
from collections import deque
from dataclasses import dataclass
from functools import cached_property
from typing import Iterator

from tools.lab.machine import (INTERRUPTS_ON, KERNEL_MEMORY, PORT_TRIED_TO_PRINT, TSC_HZ, Cpu,
                               Machine, Setup, Write)
from tools.lab.symbols import Symbol, symbol_at, symbols_of

PORT_SERIAL = 0x3F8
RECORD = re.compile(r"@(\d+) ([01]) (\w+)((?: \w+=\d+)*)")
UNHANDLED = re.compile(r"unhandled vector=(\d{1,10}) eip=0x([0-9a-f]{1,8})")
OVERRUN = re.compile(r"overrun index=(\d{1,10}) eip=0x([0-9a-f]{1,8})")
TRAMPLED = re.compile(r"trampled size=(\d+) name=(.*)")
BROKEN_RULE = re.compile(r"broke rule=(left_on|let_in|left_off)")
PANIC = re.compile(r'error message="(.*)"')

# The bounds on the wait for one record. They are the same on every host.
LIMIT_S = 1
LIMIT_WRITES = 100_000
LINES_SHOWN = 20  # of what the student's own code prints

EXCEPTIONS = {0: "divide error", 6: "invalid opcode", 7: "floating point", 8: "double fault",
              10: "invalid TSS", 11: "absent gate", 12: "stack fault", 13: "general protection"}
DIVIDE_ERROR, NO_FPU, DOUBLE_FAULT = 0, 7, 8
FPU_OPCODES = {0x9B, *range(0xD8, 0xE0)}  # the first byte of fwait, and of the x87's instructions

# A crash or a silence does not show its cause, so a judge's hint is then offered only as a guess.
GUESS = "the checker cannot see the cause. One thing to check: "
RAN_OFF = "a return, a jump or an interrupt led to a wrong address, but "
ARRAY_HINT = "is the array large enough, and does the index stop or wrap at its end?"

# What call_end, in probe_call.c, finds out about the interrupt flag.
BROKEN_RULES = {
    "left_on": ("interrupts were turned on",
                "they were off, and the caller relies on that: is there a sti?"),
    "let_in": ("an interrupt got in, although the caller had interrupts off",
               "the caller relies on that at every instruction: is there a sti?"),
    "left_off": ("interrupts were left off",
                 "they were on: does every path put the interrupt flag back as the caller had it?"),
}


class Mistake(Exception):
    """What the checker saw, and the likely cause."""

    def __init__(self, observed: str, hint: str) -> None:
        super().__init__(observed)
        self.observed = observed
        self.hint = hint


def require(condition: object, observed: str, hint: str) -> None:
    if not condition:
        raise Mistake(observed, hint)


def code_at(symbols: list[Symbol], address: int) -> Symbol | None:
    symbol = symbol_at(symbols, address) if address in KERNEL_MEMORY else None
    return symbol if symbol and symbol.is_code else None


@dataclass(frozen=True)
class Step:
    """A record's fields, and what was written to the chips since the record before."""

    name: str
    fields: dict[str, int]
    writes: list[Write]

    def __getitem__(self, field: str) -> int:
        return self.fields[field]

    def real(self, field: str) -> float:
        """A field that holds the 64 bits of a double."""
        return float(struct.unpack("<d", self[field].to_bytes(8, "little"))[0])

    def written_to(self, address: int) -> list[int]:
        return [write.value for write in self.writes if write.address == address]


class Boot:
    def __init__(self, machine: Machine, setup: Setup) -> None:
        self.machine = machine
        self.setup = setup
        self.steps: list[Step] = []  # every record so far, so that a later part can look back
        self.seen: list[str] = []  # what went right, for the student to read
        self.printed: list[str] = []
        self.tried_to_print = False
        self.lines_read = 0  # from the serial port
        self.ended_with_record = False  # Was the last of these lines a record?
        self.fell_silent = False  # Was the last wait for a record in vain?
        self._unread: deque[Write] = deque()
        self._last_s = math.inf  # when the last record came; the BIOS has no limit

    def step(self, name: str, when: str, hint: str, limit_s: float = LIMIT_S,
             if_ran_off: str = "") -> Step:
        """The next record, which must be `name`, or one of "this|that". If it does not come within
        `limit_s` of emulated time, a Mistake tells what happened `when`. Its guess at the cause is
        `hint`, or `if_ran_off` if that is given and the CPU has left the code."""
        hint, if_ran_off = GUESS + hint, RAN_OFF + GUESS + (if_ran_off or hint)
        writes: list[Write] = []
        self.ended_with_record = False
        for line in self._lines(writes, self._last_s + limit_s):
            self.lines_read += 1
            seal = self.setup.seal
            if line.startswith(seal) and (record := RECORD.fullmatch(line, len(seal))):
                # The machine may have run on past the limit, and that must not change the verdict.
                require(int(record[1]) / TSC_HZ <= self._last_s + limit_s,
                        f"{when}, the program took more than {limit_s:.2g} s", hint)
                self._last_s = int(record[1]) / TSC_HZ
                require(record[3] in name.split("|"),
                        f"{when}, the program went on in the wrong place", hint)
                if record[2] == "1":
                    self._stop_at_trouble("broke rule=left_on", when, hint, if_ran_off)
                pairs = (field.split("=") for field in record[4].split())
                self.steps.append(Step(record[3], {key: int(n) for key, n in pairs}, writes))
                self.ended_with_record = True
                return self.steps[-1]
            self._stop_at_trouble(line, when, hint, if_ran_off)
            if line and self.steps and len(self.printed) < LINES_SHOWN:
                self.printed.append(ascii(line[:200])[1:-1])
        self.fell_silent = True
        cpu = self.machine.cpu()
        raise Mistake(f"{when}, {self._state(cpu)}",
                      hint if self._code_at(cpu.eip) else if_ran_off)

    def last(self, name: str) -> Step:
        """The latest record of that name."""
        return next(step for step in reversed(self.steps) if step.name == name)

    @cached_property
    def symbols(self) -> list[Symbol]:
        return symbols_of(self.machine.kernel)

    def _code_at(self, address: int) -> Symbol | None:
        return code_at(self.symbols, address)

    def locate(self, address: int) -> str:
        """As in "in pit_start at pit.c:12"."""
        symbol = self._code_at(address)
        if symbol is None:
            return f"at {address:#x}, where there is no code"
        line = self.machine.source_line(address)
        # GCC and NASM both name the pieces of a function with a dot after the function's name.
        return f"in {symbol.name.partition('.')[0]}" + (f" at {line}" if line else "")

    def _unhandled(self, vector: int, eip: int, when: str, hint: str, if_ran_off: str) -> Mistake:
        what = (f"CPU exception {vector} ({EXCEPTIONS[vector]})" if vector in EXCEPTIONS
                else f"an interrupt on vector {vector}, which has no handler,")
        if vector == DOUBLE_FAULT:  # The CPU saves no reliable EIP for this one.
            return Mistake(f"{when}, {what} came, or an IRQ on the same vector", hint)
        if not self._code_at(eip):  # Data that is run as code may raise any exception.
            hint = if_ran_off
        elif vector == DIVIDE_ERROR:
            hint = "can that code divide by 0, or get a quotient too large for its register?"
        elif vector == NO_FPU and self.machine.read_memory(eip, 1)[0] in FPU_OPCODES:
            hint = "the stub does not save the FPU's registers: can you use integers?"
        return Mistake(f"{when}, {what} came {self.locate(eip)}", hint)

    def _stop_at_trouble(self, line: str, when: str, hint: str, if_ran_off: str) -> None:
        """Raises a Mistake if the line says that the kernel cannot go on."""
        if fault := UNHANDLED.fullmatch(line):
            raise self._unhandled(int(fault[1]), int(fault[2], 16), when, hint, if_ran_off)
        if overrun := OVERRUN.fullmatch(line):
            index = (int(overrun[1]) + 2**31) % 2**32 - 2**31
            raise Mistake(f"{when}, the index {index} went outside its array "
                          f"{self.locate(int(overrun[2], 16))}", ARRAY_HINT)
        if trampled := TRAMPLED.fullmatch(line):
            raise Mistake(f"{when}, something wrote past the end of {ascii(trampled[2])}, which "
                          f"has {trampled[1]} bytes", ARRAY_HINT)
        if broken := BROKEN_RULE.fullmatch(line):
            observed, cause = BROKEN_RULES[broken[1]]
            raise Mistake(f"{when}, {observed}", cause)
        if panic := PANIC.fullmatch(line):
            raise Mistake(f"{when}, the kernel stopped: {ascii(panic[1])[1:-1]}", hint)

    def _lines(self, others: list[Write], until_s: float) -> Iterator[str]:
        """Each line on the serial port. The writes to other chips are added to `others`."""
        line = ""
        for _ in range(LIMIT_WRITES):
            if not self._unread:
                self._unread.extend(self.machine.writes(until_s))
            if not self._unread:
                return
            write = self._unread.popleft()
            if write.address == PORT_TRIED_TO_PRINT:
                self.tried_to_print = True
            elif write.address != PORT_SERIAL:
                others.append(write)
            elif write.value != ord("\n"):
                line += chr(write.value & 0xFF)
            else:
                yield line
                line = ""

    def _state(self, cpu: Cpu) -> str:
        place = self.locate(cpu.eip)
        flag = "on" if cpu.eflags & INTERRUPTS_ON else "off"
        if cpu.was_reset:
            return f"the PC reset itself after a triple fault {place}"
        if cpu.eip not in KERNEL_MEMORY:
            return "the CPU ran off, out of the kernel"
        if cpu.halted:
            return f"the CPU halted for good {place}, with interrupts {flag}"
        return f"the CPU never got any further: it was last seen {place}, with interrupts {flag}"
