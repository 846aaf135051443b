"""Records a check that failed, in QEMU, and tells the student what happened before the failure."""

import os
import re
import shlex
import tempfile
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Iterator, Sequence

from tools.emulators.qemu import PATIENCE_S
from tools.lab.boot import PORT_SERIAL
from tools.lab.build import Builder
from tools.lab.machine import Setup, Write
from tools.lab.qemu_machine import QemuMachine, traced
from tools.lab.symbols import symbols_of
from tools.lab.timeline import EVENTS_DRAWN, EVENTS_TOLD, Stack, Timeline, timeline_of
from tools.lab.verdict import Verdict
from tools.timeline import events
from tools.timeline.events import Observation
from tools.timeline.qemu_log import EVERY_WRITE, LogReader, log_arguments
from tools.timeline.svg import as_svg
from tools.timeline.text import as_rows

WRITE = re.compile(rf"{EVERY_WRITE} .*?addr 0x([0-9a-f]+) value 0x([0-9a-f]+)".encode())
SERIAL_OR_STACK = re.compile(rf"^{EVERY_WRITE} .*?addr {PORT_SERIAL:#x} value 0x(\w+).*\n"
                             r"|^ESI=.* ESP=(\w+)\n", re.MULTILINE)
# QEMU logs the registers with each vector. To find the running thread sooner, it is asked to log
# them at these functions of the probe too.
STACK_SEEN_IN = ("probe_begin_record", "probe_interrupts_off")
# A vector takes about 1,500 bytes of the log, and a probe raises up to 22,000 between two records.
LOG_BYTES_FOR_A_LINE = 48 << 20


def observations_in(text: str, reader: LogReader) -> Iterator[Observation | Stack]:
    """What the reader finds in whole lines of QEMU's log, and what only a lab needs."""
    start = 0
    for match in SERIAL_OR_STACK.finditer(text):
        yield from reader.read(text[start:match.start()])
        yield events.Write(PORT_SERIAL, int(match[1], 16)) if match[1] else Stack(int(match[2], 16))
        start = match.end()
    yield from reader.read(text[start:])


class RecordedQemu(QemuMachine):
    """The RecordedMachine of timeline.py."""

    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        self._reader = LogReader()
        self._seen: list[Observation | Stack] = []
        self._last_line_at = 0  # in the log

    def _writes_in(self, lines: bytes) -> list[Write]:
        self._seen += observations_in(lines.decode(errors="replace") + "\n", self._reader)
        found = [Write(int(address, 16), int(value, 16)) for address, value in WRITE.findall(lines)]
        if Write(PORT_SERIAL, ord("\n")) in found:
            self._last_line_at = self._trace.tell()
        return found

    def _has_read_enough(self, until_s: float) -> bool:
        """An exception that repeats for ever would fill the disk."""
        return (self._trace.tell() - self._last_line_at > LOG_BYTES_FOR_A_LINE
                or super()._has_read_enough(until_s))

    def observations(self) -> list[Observation | Stack]:
        self._qemu.qmp("stop")
        stack = re.findall(r"ESP=(\w+)", self._qemu.monitor("info registers"))[0]
        return [*self._seen, Stack(int(stack, 16))]


def record(verdict: Verdict, kernel: Path, builder: Builder, more: str = "") -> Timeline:
    """`more` holds more arguments for QEMU."""
    arguments = log_arguments("writes.txt")
    if verdict.lab.stacks:
        arguments[arguments.index("-d") + 1] += ",cpu,nochain"
        arguments += ["-dfilter", ",".join(
            f"{symbol.address:#x}+1" for symbol in symbols_of(kernel.read_bytes())
            if symbol.name in STACK_SEEN_IN)]

    @contextmanager
    def power_on(setup: Setup) -> Iterator[RecordedQemu]:
        with traced(kernel, setup, f"{shlex.join(arguments)} {more}") as (running, trace):
            yield RecordedQemu(running, trace, kernel, builder.source_line)
            running.process.terminate()  # If killed, QEMU would not finish debugging.py's tape.
            running.process.wait(PATIENCE_S)

    return timeline_of(verdict, power_on)


def tell(timeline: Timeline, title: str, picture: Path) -> None:
    """Prints the last events, and writes the picture."""
    if not timeline.events:
        return
    print("The last events before the failure:")
    for row in as_rows(timeline.events, timeline.place, EVENTS_TOLD):
        print(f" {row.text}")
    picture.parent.mkdir(parents=True, exist_ok=True)
    picture.write_text(as_svg(timeline.events, timeline.place, EVENTS_DRAWN, title, timeline.lanes),
                       encoding="utf-8")
    print(f"As a picture, for your browser: {picture}", flush=True)


def tell_timeline(verdict: Verdict, sources: Sequence[Path], picture: Path) -> None:
    picture.unlink(missing_ok=True)  # It would pass for this check's.
    if verdict.failed_boot:
        with tempfile.TemporaryDirectory(prefix="timer18-lab-") as folder:
            builder = Builder(Path(os.environ["BUILD"]), Path(folder))
            kernel = builder.kernel(verdict.lab, sources, with_probe=True)
            tell(record(verdict, kernel, builder),
                 f"Lab {verdict.lab.name}: the last events before the failure", picture)
