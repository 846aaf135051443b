"""The machine of tools/lab/machine.py, in v86. This file runs in the browser, in Pyodide.

`pc` is always an ExactPc of web/js/workbench/exact_pc.js.
"""

import json
import struct
from contextlib import nullcontext
from typing import Any, Callable, ContextManager

from tools.lab.boot import Mistake
from tools.lab.build import failure, require_room_for
from tools.lab.catalog import LABS
from tools.lab.machine import (EXACT_INSTRUCTIONS, IOAPIC, IRQ7_DEVICE, KEYS, LOCAL_APIC, RETRACE,
                               SETUP_ADDRESS, TSC_HZ, Cpu, Machine, Setup, Write)
from tools.lab.verdict import Verdict, judge

CAPABILITIES = {EXACT_INSTRUCTIONS, IOAPIC, IRQ7_DEVICE, KEYS, LOCAL_APIC, RETRACE}
LONGEST_WAIT_S = 10  # of emulated time, where the judge sets no limit


class V86Machine:
    def __init__(self, pc: Any, kernel: bytes) -> None:
        self.kernel = kernel
        self._pc = pc

    def writes(self, until_s: float) -> list[Write]:
        if until_s == float("inf"):
            until_s = self._pc.now / TSC_HZ + LONGEST_WAIT_S
        words = self._pc.run(until_s * TSC_HZ).to_bytes()
        return [Write(*pair) for pair in struct.iter_unpack("<II", words)]

    def cpu(self) -> Cpu:
        return Cpu(**self._pc.state().to_py())

    def read_memory(self, address: int, size: int) -> bytes:
        return bytes(self._pc.memory.subarray(address, address + size).to_bytes())

    def press(self, *keys: str) -> None:
        for key in keys:
            self._pc.press(key)

    def source_line(self, address: int) -> str:
        return str(self._pc.sourceLine(address))


def report(verdict: Verdict) -> str:
    return json.dumps({"lines": verdict.lines(), "solved": verdict.solved,
                       "hasMistake": verdict.mistake is not None})


def check(name: str, kernel: Any, new_pc: Callable[[int], Any]) -> str:
    """Judges a kernel with the lab's probe in it. `new_pc` takes an instruction's time in ns."""
    elf = kernel.to_bytes()

    def power_on(setup: Setup) -> ContextManager[Machine]:
        pc = new_pc(2 ** setup.shift)
        numbers = setup.memory()
        pc.memory.subarray(SETUP_ADDRESS, SETUP_ADDRESS + len(numbers)).assign(numbers)
        return nullcontext(V86Machine(pc, elf))

    lab = LABS[name]
    try:
        require_room_for(elf)
    except Mistake as mistake:
        return report(Verdict(lab, mistake=mistake))
    lacks = {capability for part in lab.parts for capability in part.needs} - CAPABILITIES
    return report(judge(lab, power_on, lacks))


def refuse(name: str, source: str) -> str:
    """The verdict on an answer whose `source` does not compile; or, with "", does not link."""
    return report(Verdict(LABS[name], mistake=Mistake(*failure(source))))
