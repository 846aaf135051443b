"""Records a guest from outside, in plain QEMU, for spans of emulated time.

QEMU's log has no emulated time. So the machine gets a watchdog card, which the recorder sets from
the monitor. The card pauses the machine after a whole number of seconds, and leaves a mark in the
log at that very moment. What lies before the mark does not depend on the host's speed.
"""

import re
import socket
import time
from contextlib import contextmanager
from typing import Callable, Iterator, NamedTuple, Sequence

from tools.emulators.qemu import PATIENCE_S, POLL_S, Machine, Qemu, QemuEnded
from tools.timeline.events import Observation, Write
from tools.timeline.qemu_log import EVERY_LEVEL, EVERY_WRITE, TAKEN, LogReader, log_arguments
from tools.timeline.timers import PIT_CONTROL, PIT_PORTS

LOG = "trace.log"
WATCHDOG_PORT, STEP_S, LONGEST_SPAN_S = 0x443, 2, 30  # The IB700 counts 0 to 30 s, in steps of 2.
MARK_TRACE = "monitor_protocol_event_queue"
MARK = re.compile(f"{MARK_TRACE} .* rate=1000000000")  # QEMU's event WATCHDOG has this rate limit.
LOG_BYTES = 8 << 20  # A span ends early when its log is this long. A vector takes about 1,500.
MOST_FLOODS = 3
# Intel 440FX, the register "SMRAM control" at offset 72h of the first PCI device.
PCI_ADDRESS_PORT, SMRAM_ADDRESS, SMRAM_DATA_PORT, SMRAM_OPEN = 0xCF8, 0x80000070, 0xCFE, 0x4A
KEYBOARD_DATA_PORT, KEYBOARD_COMMAND_PORT, AS_IF_FROM_KEYBOARD, ENTER = 0x60, 0x64, 0xD2, 0x1C
READ_BACK_STATUS_0, CONTROL_WORD_BITS = 0xE2, 0x3F  # Intel 8254
TEXT_SCREEN, COLUMNS, ROWS = 0xB8000, 80, 25
INTERRUPTS_ON, PROTECTED_MODE, LONG_MODE = 1 << 9, 1 << 0, 1 << 10  # in EFLAGS, CR0 and EFER


class Span(NamedTuple):
    seen: list[Observation]
    seconds: int | None  # exactly how long `seen` took; None if the span ended early
    after: list[Observation]  # what happened before the machine came to a stop
    status: str  # QEMU's: "shutdown" after a reset or a power-off, "debug" at a breakpoint


class Cpu(NamedTuple):
    at: int
    stack: int
    interrupts_on: bool
    halted: bool
    protected: bool
    long_mode: bool
    idt: int
    idt_limit: int
    registers: tuple[str, ...]  # the general ones


def floods(trace: str, log: str) -> bool:
    """Does this trace fill much of the log, and not only follow the interrupts that are taken?"""
    return log.count(trace) > max(log.count("\n") / 10, 100 * log.count(TAKEN))


class Recorder(Qemu):
    """The machine runs only during `record`. Its disks are never written to."""

    def __init__(self, machine: Machine, arguments: Sequence[str] = ()) -> None:
        super().__init__(machine, [
            "-S", "-no-shutdown", "-snapshot", "-device", "ib700", "-action", "watchdog=pause",
            "-machine", "smm=off", *log_arguments(LOG), "-trace", MARK_TRACE, *arguments])
        self.fatal = ""  # If the guest made QEMU give up: the reason, and then the registers.
        self.meanwhile: Callable[[], None] = lambda: None  # It is called often during a span.
        self.flooded = False  # Did the last span end early, with a log of little use?
        self.missed_nothing = True
        self._reader = LogReader()
        self._floods = self._skip_us = 0
        # Each write to the screen would take a line of the log, and far longer than a write to
        # RAM. This screen is never shown, so the chipset puts RAM at its addresses. That RAM is
        # meant for the firmware's SMM code, which is why the machine has no SMM.
        self.monitor(f"o /w {PCI_ADDRESS_PORT:#x} {SMRAM_ADDRESS:#x}")
        self.monitor(f"o /b {SMRAM_DATA_PORT:#x} {SMRAM_OPEN:#x}")

    @property
    def sees_every_write(self) -> bool:
        """False once the guest has flooded the log. Writes to the timers are then not seen."""
        return self._floods < MOST_FLOODS

    def __enter__(self) -> "Recorder":
        return self

    def _run(self, log_bytes: int) -> str:
        """Lets the machine run until it stops, and returns its status."""
        log, give_up = self.folder / LOG, time.monotonic() + PATIENCE_S
        try:
            if self.qmp("query-status")["status"] != "shutdown":
                self.qmp("cont")
            while (status := self.qmp("query-status")["status"]) == "running":
                if log.stat().st_size > log_bytes or time.monotonic() > give_up:
                    self.qmp("stop")
                self.meanwhile()
                time.sleep(POLL_S)
        except QemuEnded as ending:
            if not (fatal := re.search("qemu: fatal: (.*)", str(ending), re.DOTALL)):
                raise
            self.fatal, status = fatal[1], "shutdown"
        return str(status)

    def monitor(self, line: str) -> str:
        return "" if self.fatal else super().monitor(line)

    def read_memory(self, address: int, size: int) -> bytes:
        return b"" if self.fatal else super().read_memory(address, size)

    def record(self, seconds: int = STEP_S, log_bytes: int = LOG_BYTES) -> Span:
        """`seconds` must be even, and at most LONGEST_SPAN_S."""
        self.monitor(f"o /b {WATCHDOG_PORT:#x} {(LONGEST_SPAN_S - seconds) // STEP_S}")
        status = self._run(log_bytes)
        text = (self.folder / LOG).read_text(errors="replace")
        (self.folder / LOG).unlink()
        self.monitor(f"logfile {LOG}")
        marks = list(MARK.finditer(text)) if status == "watchdog" else []
        end = text.rfind("\n", 0, marks[-1].start()) + 1 if marks else len(text)
        self._stem_flood(text if len(text) > log_bytes else "")
        seen, after = list(self._reader.read(text[:end])), list(self._reader.read(text[end:]))
        if not self.sees_every_write and not self.fatal:
            after.append(self._pit_mode())
        return Span(seen, seconds if marks else None, after, status)

    def _pit_mode(self) -> Write:
        """The PIT can tell its last control word, though not its divisor."""
        self.monitor(f"o /b {PIT_CONTROL:#x} {READ_BACK_STATUS_0:#x}")
        status = int(self.monitor(f"i /b {PIT_PORTS.start:#x}").partition("=")[2], 16)
        return Write(PIT_CONTROL, status & CONTROL_WORD_BITS)

    def _stem_flood(self, full_log: str) -> None:
        """A lost write is lost for good, so that trace is given up late. A level is logged at each
        access to a UART or a disk, even if it stays. That trace rests for one span."""
        writes, levels = floods(EVERY_WRITE, full_log), floods(EVERY_LEVEL[0], full_log)
        self.flooded = writes or levels
        self._floods += writes
        self.missed_nothing &= self.sees_every_write and not levels
        if not self.sees_every_write:
            self.monitor(f"trace-event {EVERY_WRITE} off")
        for trace in EVERY_LEVEL:
            self.monitor(f"trace-event {trace} {'off' if levels else 'on'}")

    def press_enter(self) -> None:
        """QEMU takes no key while the machine is stopped, but the 8042 can make one up."""
        self.monitor(f"o /b {KEYBOARD_COMMAND_PORT:#x} {AS_IF_FROM_KEYBOARD:#x}")
        self.monitor(f"o /b {KEYBOARD_DATA_PORT:#x} {ENTER:#x}")

    def skip_at_most(self, microseconds: int) -> None:
        """While the CPU halts, QEMU skips to the next deadline of any of its timers. The RTC and
        the HPET set their next deadline before they raise their line, so QEMU skips a whole period
        and a tick is lost. A timer with no other effect shortens the skip: that of a packet
        buffer, on a hub to which nothing is connected."""
        if not self._skip_us:
            self.qmp("netdev_add", type="hubport", id="nowhere", hubid=0)
        elif microseconds < self._skip_us:
            self.qmp("object-del", id="metronome")
        else:
            return
        self.monitor("object_add filter-buffer,id=metronome,netdev=nowhere,"
                     f"interval={microseconds}")
        self._skip_us = microseconds

    @contextmanager
    def breakpoints(self, addresses: Sequence[int]) -> Iterator[None]:
        """Meanwhile, a span ends when the CPU runs an instruction at one of these addresses."""
        self.monitor("gdbserver unix:gdb.sock,server=on,wait=off")
        with socket.socket(socket.AF_UNIX) as stub:
            stub.settimeout(PATIENCE_S)
            stub.connect(str(self.folder / "gdb.sock"))

            def tell(packet: str) -> None:
                stub.sendall(f"+${packet}#{sum(packet.encode()) % 256:02x}".encode())
                reply = b""
                while b"$OK#" not in reply:
                    if not (more := stub.recv(256)):
                        raise RuntimeError("QEMU's debugger closed its connection.")
                    reply += more
                stub.sendall(b"+")

            for address in addresses:
                tell(f"Z1,{address:x},1")
            yield
            for address in addresses:
                tell(f"z1,{address:x},1")
        self.monitor("gdbserver none")

    def cpu(self) -> Cpu:
        dump = self.fatal or self.monitor("info registers")

        def field(pattern: str) -> int:
            match = re.search(rf"\b{pattern}([0-9a-f]+)", dump)
            return int(match[1], 16) if match else 0

        return Cpu(field("[ER]IP=") + field(r"CS =\w+ "), field("[ER]SP="),
                   bool(field("[ER]FL=") & INTERRUPTS_ON), bool(field("HLT=")),
                   bool(field("CR0=") & PROTECTED_MODE), bool(field("EFER=") & LONG_MODE),
                   field("IDT= +"), field(r"IDT= +\w+ "),
                   tuple(re.findall(r"\b[ER](?:[A-D]X|[SD]I|[SB]P|\d+) ?=(\w+)", dump)))

    def screen_text(self) -> list[str]:
        """The rows of the text screen that are not blank."""
        cells = self.read_memory(TEXT_SCREEN, 2 * COLUMNS * ROWS)[::2]
        text = re.sub(rb"[^ -~]", b" ", cells).decode()
        rows = (text[at:at + COLUMNS].strip() for at in range(0, len(text), COLUMNS))
        return [row for row in rows if row]

    def read_virtual(self, address: int, size: int) -> bytes:
        """Memory as the CPU sees it now, through its page tables. Empty if it is not mapped."""
        found = re.findall(r" 0x([0-9a-f]{2})\b", self.monitor(f"x /{size}xb {address:#x}"))
        return bytes.fromhex("".join(found)) if len(found) == size else b""
