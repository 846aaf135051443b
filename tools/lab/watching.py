"""`make lab-run`: watches the demo through QEMU's log, and fails if the kernel crashes.

A run in a window has no end, so the log goes through a pipe, and only the last events are kept.
"""

import os
import select
import shlex
import subprocess
import sys
from collections import deque
from functools import cache, partial
from pathlib import Path
from typing import Callable, Iterator

from tools.emulators.qemu import POLL_S, scratch_folder
from tools.lab.boot import PORT_SERIAL, code_at
from tools.lab.build import Builder
from tools.lab.recording import observations_in, tell
from tools.lab.symbols import Symbol, symbols_of
from tools.lab.timeline import Stack, Timeline, places, without_idle_end
from tools.timeline.decoder import Decoder
from tools.timeline.events import (
    EXCEPTION, LOST, REQUESTS, RESET, Event, Observation, Vector, Write)
from tools.timeline.qemu_log import LogReader, log_arguments

EVENTS_KEPT = 10_000
DEAF_NS = 1e9  # No demo keeps interrupts off for so long.
READ_BYTES = 1 << 16


def follow(pipe: int, run: "subprocess.Popen[bytes]") -> Iterator[Observation]:
    reader, unfinished = LogReader(), ""
    while True:
        has_ended = run.poll() is not None
        if select.select([pipe], [], [], POLL_S)[0]:
            text = unfinished + os.read(pipe, READ_BYTES).decode(errors="replace")
            lines, _, unfinished = text.rpartition("\n")
            yield from (seen for seen in observations_in(lines + "\n", reader)
                        if not isinstance(seen, Stack))
        elif has_ended:
            return


class Watcher:
    """Keeps the kernel's events up to its crash."""

    def __init__(self, symbols: list[Symbol]) -> None:
        self.events: deque[Event] = deque(maxlen=EVENTS_KEPT)
        self._is_code = cache(lambda address: code_at(symbols, address) is not None)
        self._decoder = Decoder()
        self._has_begun = False  # The kernel begins with a write to the serial port.
        self._end = ""  # why the kernel cannot go on
        self._last_was_exception = False  # A kernel that survives one goes on to its next tick.
        self._unanswered_ns = 0.0  # how long the timer has ticked since the last vector
        self._requests = 0  # in a row

    @property
    def failure(self) -> str:
        if self._end or self._last_was_exception:
            return f"The kernel has crashed: {self._end or 'it did not go on after an exception'}."
        return "The kernel has stopped taking interrupts." * (self._unanswered_ns > DEAF_NS)

    def feed(self, seen: Observation) -> None:
        self._has_begun |= isinstance(seen, Write) and seen.address == PORT_SERIAL
        event = self._decoder.feed(seen)
        if not event or not self._has_begun or self._end:
            return
        self._requests = self._requests + 1 if event.kind in REQUESTS else 0
        if self._requests < EVENTS_KEPT // 2:  # A stopped kernel's timer goes on for ever.
            self.events.append(event)
        if event.kind == LOST:
            self._unanswered_ns += event.period_ns or 0
        elif event.kind == RESET:
            self._end = "the PC reset itself"
        elif isinstance(seen, Vector):
            self._unanswered_ns, self._last_was_exception = 0, event.kind == EXCEPTION
            if not self._is_code(seen.at or 0):
                self._end = "the CPU ran off"


def run_watched(command_with: Callable[[str], list[str]], kernel: Path, builder: Builder,
                picture: Path) -> int:
    """`command_with` takes more arguments for QEMU, and gives the command that boots the kernel."""
    picture.unlink(missing_ok=True)  # It would pass for this run's.
    symbols = symbols_of(kernel.read_bytes())
    watcher = Watcher(symbols)
    with scratch_folder() as folder:
        log = Path(folder, "log")
        os.mkfifo(log)
        pipe = os.open(log, os.O_RDWR)  # With a writer of our own, this does not wait for QEMU.
        arguments = shlex.join(["-no-reboot", *log_arguments(str(log))])
        with subprocess.Popen(command_with(arguments)) as run:
            try:
                for seen in follow(pipe, run):
                    watcher.feed(seen)
            finally:
                os.close(pipe)
    if not (watcher.failure or run.returncode):
        return 0
    place = places(symbols, partial(builder.source_line, kernel))
    tell(Timeline(without_idle_end(list(watcher.events)), place),
         "The last events before the failure", picture)
    if watcher.failure:
        print(watcher.failure, file=sys.stderr)
    return 1
