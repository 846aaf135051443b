"""A machine that runs only while it is waited for, so that every action has its exact moment.

Between two waits, emulated time stands still. A wait lets the machine go on in equal steps of
emulated time, and looks after each. So a key, a screenshot or a read of memory meets the same
instruction in every run, however busy the host is. stepper.c is the part inside QEMU.

A run that ends by itself needs none of this: see run_to_end in qemu.py.

Two things still follow the host: when a disk answers, and when several CPUs take their turns.
"""

import functools
import os
import re
import select
import socket
import struct
import subprocess
import tempfile
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, Iterator

from tools.emulators.qemu import PATIENCE_S, Machine, Qemu, QemuEnded

STEP_S = 0.01
HALT_STEP_S = 0.0007  # no whole number of the usual ticks, so the looks do not all meet a handler
SERVE_MONITOR = -1
NANOSECONDS = struct.Struct("q")


class CannotStep(RuntimeError):
    """This QEMU lacks something that stepper.c needs."""


@functools.cache
def _library_folder() -> "tempfile.TemporaryDirectory[str]":
    """Holds stepper.so until Python exits."""
    folder = tempfile.TemporaryDirectory(prefix="timer18-stepper-")
    # With "lazy", a function of QEMU's is looked up at its first call, and not at the start.
    subprocess.run(["cc", "-shared", "-fPIC", "-Wl,-z,lazy", "-o", Path(folder.name, "stepper.so"),
                    Path(__file__).with_name("stepper.c")], check=True)
    return folder


class SteppedQemu(Qemu):
    """It starts at time 0, before the firmware's first instruction. It needs exact time."""

    def __init__(self, machine: Machine) -> None:
        if machine.shift is None:
            raise ValueError("A machine on real time cannot be stepped: use Qemu.")
        self.now_ns = 0  # since power-on; the TSC has the same value
        self.step_s = STEP_S
        self._monitor_is_awake = True
        self._channel, qemus_end = socket.socketpair()
        self._channel.settimeout(PATIENCE_S)
        library = Path(_library_folder().name, "stepper.so")
        with qemus_end:
            super().__init__(machine, ["-S"], qemus_end.fileno(),
                             os.environ | {"LD_PRELOAD": str(library)})
        try:
            self._build_wall(machine.program)
            self._monitor_is_awake = False
            self.qmp("cont")
        except BaseException:
            self.__exit__()
            raise

    def _build_wall(self, program: str) -> None:
        """The first command makes stepper.c call every function of QEMU's that it needs."""
        if not select.select([self._channel], [], [], 0)[0]:
            raise CannotStep(f"{program} cannot be stepped: it does not load a library from "
                             "LD_PRELOAD.")
        self._channel.recv(NANOSECONDS.size)
        try:
            self.run_to(0)
        except QemuEnded as ending:
            if missing := re.search(r"undefined symbol: (\w+)", str(ending)):
                raise CannotStep(f"{program} cannot be stepped: it does not export "
                                 f"{missing[1]}.") from None
            raise

    def __enter__(self) -> "SteppedQemu":
        return self

    def __exit__(self, *_: object) -> None:
        super().__exit__()
        self._channel.close()

    def _go_to(self, time_ns: int) -> None:
        with suppress(ConnectionError):
            self._channel.sendall(NANOSECONDS.pack(time_ns))
            if answer := self._channel.recv(NANOSECONDS.size):
                (self.now_ns,) = NANOSECONDS.unpack(answer)
                return
        self.process.wait()

    def seconds(self) -> float:
        """Emulated time since power-on. So a wait's patience is in emulated seconds too."""
        return self.now_ns / 1e9

    def run_to(self, seconds: float) -> None:
        """Runs until that many emulated seconds after power-on."""
        self._go_to(round(seconds * 1e9))
        if self.process.returncode is not None:
            raise QemuEnded(f"QEMU ended before {seconds} s.\n{self.last_words()}")

    def run_for(self, seconds: float) -> None:
        self.run_to(self.seconds() + seconds)

    def run_until_halted(self) -> None:
        """Runs until the CPU is in `hlt`. Then no interrupt handler and no frame is half done."""
        with self.steps_of(HALT_STEP_S):
            self.wait_until(lambda: "HLT=1" in self.monitor("info registers"), "the CPU to halt",
                            patience_s=5)

    def press(self, *keys: str) -> None:
        """One step passes between two keys, because a keyboard can hold only a few bytes."""
        for number, key in enumerate(keys):
            if number:
                self.run_for(STEP_S)
            with self.awake():
                super().press(key)

    def let_run(self) -> None:
        self._go_to(self.now_ns + round(self.step_s * 1e9))

    @contextmanager
    def steps_of(self, seconds: float) -> Iterator[None]:
        """Waits in this block look that often: finer for a short moment, coarser to save work."""
        usual_s, self.step_s = self.step_s, seconds
        try:
            yield
        finally:
            self.step_s = usual_s

    @contextmanager
    def awake(self) -> Iterator[None]:
        """In this block QEMU answers its monitor and its gdb stub. Time still stands."""
        if self._monitor_is_awake:
            yield
            return
        with suppress(ConnectionError):
            self._channel.sendall(NANOSECONDS.pack(SERVE_MONITOR))
        self._monitor_is_awake = True
        try:
            yield
        finally:
            self._monitor_is_awake = False
            self._go_to(self.now_ns)

    def qmp(self, name: str, **arguments: Any) -> Any:
        with self.awake():
            return super().qmp(name, **arguments)
