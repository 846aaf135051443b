"""The machine of machine.py, in QEMU. QEMU's trace tells of every write to a chip."""

import math
import os
import re
import resource
import struct
import time
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path
from typing import BinaryIO, Callable, Iterator

from tools.emulators import qemu
from tools.lab.machine import INTERRUPTS_ON, KERNEL_MEMORY, SETUP_ADDRESS, Cpu, Setup, Write
from tools.lab.sandbox import require_disk_space

IRQ7_DEVICE = "-chardev null,id=irq7 -device isa-serial,chardev=irq7,index=1,irq=7"
SMALL_FIRMWARE = "-bios qboot.rom"  # It comes with QEMU, and does little but load the kernel.
WRITE = re.compile(rb"addr 0x([0-9a-f]+) value 0x([0-9a-f]+)")
READ_BYTES = 1 << 16
POLL_S = 0.005
LOOK_S = 0.05  # A look at the CPU costs far more than a look at the trace.
HOST_LIMIT_S = 60  # for a CPU that has halted with no timer running, so that emulated time stops
# A busy host reaches that limit too. So the answer is blamed only if its CPU was halted at so many
# looks in a row, or if QEMU got so much of the host's CPU time.
ASLEEP_LOOKS = 200
FAIR_CPU_S = 20

LineFinder = Callable[[Path, int], str]  # Builder.source_line


class QemuMachine:
    def __init__(self, running: qemu.Qemu, trace: BinaryIO, kernel: Path,
                 find_line: LineFinder) -> None:
        self.kernel = kernel.read_bytes()
        self._qemu = running
        self._trace = trace
        self._unfinished = b""  # the start of a line of the trace
        self._next_look = time.monotonic() + LOOK_S
        self._ends: dict[float, int] = {}  # a wait that is over, and the trace's size at that time
        self._halted_looks = 0
        self.gave_up_awake = False  # Did HOST_LIMIT_S end a wait in which the CPU had work to do?
        self._file = kernel
        self._find_line = find_line

    def writes(self, until_s: float) -> list[Write]:
        give_up = time.monotonic() + HOST_LIMIT_S
        self._halted_looks = 0
        while True:
            if until_s not in self._ends and time.monotonic() > self._next_look:
                is_over = self._is_over(until_s)
                if not is_over and time.monotonic() > give_up:
                    is_over = True
                    self.gave_up_awake |= self._halted_looks < ASLEEP_LOOKS
                if is_over:
                    self._ends[until_s] = os.fstat(self._trace.fileno()).st_size
                self._next_look = time.monotonic() + LOOK_S
            if self._has_read_enough(until_s):
                return []
            if found := self._read_trace():
                return found
            if self._trace.tell() == os.fstat(self._trace.fileno()).st_size:
                time.sleep(POLL_S)

    def _has_read_enough(self, until_s: float) -> bool:
        """What was written before the wait was over is still read after that."""
        return self._trace.tell() >= self._ends.get(until_s, math.inf)

    def _read_trace(self) -> list[Write]:
        lines, _, self._unfinished = (self._unfinished
                                      + self._trace.read(READ_BYTES)).rpartition(b"\n")
        return self._writes_in(lines)

    def _writes_in(self, lines: bytes) -> list[Write]:
        return [Write(int(address, 16), int(value, 16)) for address, value in WRITE.findall(lines)]

    def _is_over(self, until_s: float) -> bool:
        cpu = self.cpu()
        self._halted_looks = self._halted_looks + 1 if cpu.halted else 0
        if cpu.eip in KERNEL_MEMORY:
            stopped = cpu.halted and not cpu.eflags & INTERRUPTS_ON
        else:  # Until the first record has set a limit, this is the firmware at work.
            stopped = until_s != math.inf
        since_power_on = self._qemu.rtc_time() - datetime.fromisoformat(qemu.Machine.rtc)
        return cpu.was_reset or stopped or since_power_on.total_seconds() > until_s

    def cpu(self) -> Cpu:
        was_reset = not self._qemu.qmp("query-status")["running"]
        found = re.findall(r"(\w+) ?= *((?:[0-9a-f]+\b ?)+)", self._qemu.monitor("info registers"))
        registers = {name: [int(word, 16) for word in words.split()] for name, words in found}
        return Cpu(registers["EIP"][0], registers["EFL"][0], bool(registers["HLT"][0]), was_reset,
                   *registers["IDT"])

    def read_memory(self, address: int, size: int) -> bytes:
        return self._qemu.read_memory(address, size)

    def press(self, *keys: str) -> None:
        self._qemu.press(*keys)

    def source_line(self, address: int) -> str:
        return self._find_line(self._file, address)


def children_cpu_s() -> float:
    """The CPU time of all the programs that this one has started, and that have ended."""
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def machine_for(kernel: Path, setup: Setup, more: str) -> qemu.Machine:
    """With -no-shutdown, a machine that has reset itself can still be examined."""
    numbers = " ".join(f"-device loader,addr={SETUP_ADDRESS + 4 * index},data={word},data-len=4"
                       for index, (word,) in enumerate(struct.iter_unpack("<I", setup.memory())))
    hardware = (f"-machine {setup.machine} -nodefaults -m 16 -no-shutdown "
                f"{'' if setup.bios else SMALL_FIRMWARE} {IRQ7_DEVICE} {numbers} {more}")
    video = qemu.TRUE_RETRACE if setup.vga else "-vga none"
    return qemu.Machine(kernel, shift=setup.shift, video=video, hardware=hardware)


@contextmanager
def traced(kernel: Path, setup: Setup, more: str = "") -> Iterator[tuple[qemu.Qemu, BinaryIO]]:
    """A running machine, and its trace. `more` holds more arguments for QEMU."""
    more += " -serial null -trace memory_region_ops_write -D writes.txt"
    with qemu.Qemu(machine_for(kernel, setup, more)) as running:
        if not (running.folder / "writes.txt").exists():
            raise RuntimeError("The checker needs a QEMU that was built with the trace backend "
                               "`log`, as Debian's is. This one wrote no trace.")
        with open(running.folder / "writes.txt", "rb") as trace:
            yield running, trace
        require_disk_space(running.folder)


@contextmanager
def power_on(kernel: Path, find_line: LineFinder, setup: Setup) -> Iterator[QemuMachine]:
    cpu_before_s = children_cpu_s()
    with traced(kernel, setup) as (running, trace):
        watched = QemuMachine(running, trace, kernel, find_line)
        yield watched
    if watched.gave_up_awake and children_cpu_s() - cpu_before_s < FAIR_CPU_S:
        raise RuntimeError("This computer was too busy to run QEMU, so there is no verdict.")
