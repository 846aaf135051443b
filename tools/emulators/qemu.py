"""The one QEMU runner, for `make run`, the tests, the labs and the benchmark."""

import json
import shlex
import socket
import subprocess
import tempfile
import time
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Any, Callable, Sequence

from PIL import Image

from tools.records import Report

TRUE_RETRACE = "-vga std,retrace=precise"
EXACT_TSC_HZ = 1_000_000_000  # under -icount, whatever the shift
QEMU_PIT_HZ = 1193182
SLOW_TICK_HZ = QEMU_PIT_HZ / 65536
PATIENCE_S = 240  # only a bound: no result depends on it
POLL_S = 0.01
LONGEST_TMPDIR = 64  # bytes; a socket's whole path may have 103 on macOS, and 107 on Linux


class QemuEnded(RuntimeError):
    """QEMU was gone when it was needed."""


@dataclass(frozen=True)
class Machine:
    """What to boot, and on what."""

    kernel: Path | None = None  # for -kernel; without it, `hardware` must name a boot disk
    options: str = ""
    sprite: Path | None = None
    shift: int | None = 5  # exact time, 2**shift ns an instruction; None for real time
    video: str = TRUE_RETRACE
    hardware: str = ""  # more QEMU arguments, in shell syntax
    rtc: str = "2026-01-01T12:00:00"  # on exact time
    program: str = "qemu-system-i386"

    def command(self, folder: Path) -> list[str]:
        """QEMU's arguments, to be run in `folder`, which gets links to the files."""
        command = [self.program, "-nic", "none", *shlex.split(self.video)]
        if self.shift is None:
            command += ["-rtc", "base=localtime"]
        else:
            command += ["-icount", f"shift={self.shift},sleep=off",
                        "-rtc", f"base={self.rtc},clock=vm"]
        # QEMU splits these paths at blanks and commas, so it gets plain names.
        if self.kernel:
            (folder / "timer18.elf").symlink_to(self.kernel.resolve())
            command += ["-kernel", "timer18.elf", "-append", self.options]
        if self.sprite:
            (folder / "sprite.bmp").symlink_to(self.sprite.resolve())
            command += ["-initrd", "sprite.bmp"]
        return command + shlex.split(self.hardware)  # last, so that it can override the rest


def scratch_folder() -> "tempfile.TemporaryDirectory[str]":
    """A folder for QEMU to run in, whose path is short enough for the sockets there."""
    fits = len(tempfile.gettempdirb()) <= LONGEST_TMPDIR
    return tempfile.TemporaryDirectory(prefix="timer18-", dir=None if fits else "/tmp")


def serial_unless_chosen(command: list[str], destination: str) -> list[str]:
    return [] if "-serial" in command else ["-serial", destination]


class Qemu:
    """A running machine with no window. Use it in a `with` block. A reset ends it.

    It runs freely, so the host chooses the moment of each action. See also stepped.py."""

    def __init__(self, machine: Machine, arguments: Sequence[str] = (),
                 stdin: int = subprocess.DEVNULL,
                 environment: dict[str, str] | None = None) -> None:
        self._scratch = scratch_folder()
        self.folder = Path(self._scratch.name)
        self.serial = self.folder / "serial.txt"
        self.serial.touch()
        self._report, self._report_size = Report(""), 0
        command = machine.command(self.folder) + [
            "-display", "none", "-no-reboot", "-qmp", "unix:qmp.sock", *arguments]
        command += serial_unless_chosen(command, "file:serial.txt")
        with socket.socket(socket.AF_UNIX) as listener, open(self.folder / "log", "wb") as log:
            listener.bind(str(self.folder / "qmp.sock"))
            listener.listen()
            listener.settimeout(POLL_S)
            self.process = subprocess.Popen(command, cwd=self.folder, stdin=stdin, env=environment,
                                            stdout=log, stderr=log)
            try:
                self._accept(listener)
                self._monitor.readline()
                self.qmp("qmp_capabilities")
            except (ConnectionError, QemuEnded):
                self.process.wait()
                complaint = (self.folder / "log").read_text()
                self.__exit__()
                raise RuntimeError(f"QEMU did not start: {complaint}") from None
            except BaseException:
                self.__exit__()
                raise

    def _accept(self, listener: socket.socket) -> None:
        give_up = time.monotonic() + PATIENCE_S
        while time.monotonic() < give_up:
            if self.process.poll() is not None:
                raise QemuEnded
            with suppress(TimeoutError), listener.accept()[0] as connection:
                connection.settimeout(PATIENCE_S)
                self._monitor = connection.makefile("rw")
                return
        raise TimeoutError("Gave up waiting for QEMU's monitor.")

    def __enter__(self) -> "Qemu":
        return self

    def __exit__(self, *_: object) -> None:
        self.process.kill()
        self.process.wait()
        # Closing sends what a failed command left behind. A QEMU that never started has no monitor.
        with suppress(ConnectionError, AttributeError):
            self._monitor.close()
        self._scratch.cleanup()

    def qmp(self, name: str, **arguments: Any) -> Any:
        with suppress(ConnectionError):
            self._monitor.write(json.dumps({"execute": name, "arguments": arguments}) + "\n")
            self._monitor.flush()
            for line in self._monitor:
                reply = json.loads(line)
                if "error" in reply:
                    raise RuntimeError(f"{name}: {reply['error']['desc']}")
                if "return" in reply:
                    return reply["return"]
        raise QemuEnded(f"QEMU ended during {name}: {(self.folder / 'log').read_text()}")

    def monitor(self, line: str) -> str:
        """Runs a command of QEMU's human monitor."""
        return str(self.qmp("human-monitor-command", **{"command-line": line}))

    def rtc_time(self) -> datetime:
        """In whole seconds. Unlike the report, it goes on whatever the program does."""
        now = self.qmp("qom-get", path="/machine", property="rtc-time")
        return datetime(now["tm_year"] + 1900, now["tm_mon"] + 1, now["tm_mday"], now["tm_hour"],
                        now["tm_min"], now["tm_sec"])

    def report(self) -> Report:
        if (size := self.serial.stat().st_size) != self._report_size:
            self._report, self._report_size = Report(self.serial.read_text(errors="replace")), size
        return self._report

    def last_words(self) -> str:
        """What QEMU and the kernel said last, for the message of a failure."""
        return (self.folder / "log").read_text() + self.report().text[-2000:]

    def let_run(self) -> None:
        """Lets the machine go on a little, between two looks of a wait."""
        time.sleep(POLL_S)

    def seconds(self) -> float:
        """The clock that bounds a wait. Here it is the host's, and only differences count."""
        return time.monotonic()

    def wait_until(self, condition: Callable[[], object], what: str,
                   patience_s: float = PATIENCE_S) -> None:
        give_up = self.seconds() + patience_s
        while True:
            ended = self.process.poll() is not None
            if condition():
                return
            if ended or self.seconds() > give_up:
                failure = QemuEnded if ended else TimeoutError
                raise failure(f"{'QEMU ended' if ended else 'Gave up'} waiting for {what}.\n"
                              f"{self.last_words()}")
            self.let_run()

    def wait_for(self, record: str, count: int = 1, patience_s: float = PATIENCE_S) -> Report:
        """Waits until the report holds `count` records of that name, and returns it."""
        def has_come() -> bool:
            # The first test is only a shortcut: a long report takes long to split into lines.
            return (self.serial.read_bytes().count(f"{record} ".encode()) >= count
                    and f"\n{self.report().text}".count(f"\n{record} ") >= count)

        self.wait_until(has_come, f"{count} `{record}` record(s)", patience_s)
        return self.report()

    def wait_for_more(self, record: str, count: int = 1) -> Report:
        return self.wait_for(record, len(self.report().all(record)) + count)

    def set_key(self, key: str, down: bool) -> None:
        """`key` is QEMU's name for it: "a", "up", "tab", "ret", "spc", "esc"."""
        self.qmp("input-send-event", events=[
            {"type": "key", "data": {"down": down, "key": {"type": "qcode", "data": key}}}])

    def press(self, *keys: str) -> None:
        for key in keys:
            self.set_key(key, True)
            self.set_key(key, False)

    def screenshot(self) -> Image.Image:
        """The screen as QEMU shows it: mode 13h is doubled to 640x400."""
        self.qmp("screendump", filename="screen.ppm")
        with Image.open(self.folder / "screen.ppm") as image:
            picture: Image.Image = image.convert("RGB")
        return picture

    def read_memory(self, address: int, size: int) -> bytes:
        self.qmp("pmemsave", val=address, size=size, filename="memory.bin")
        return (self.folder / "memory.bin").read_bytes()


def run_to_end(machine: Machine) -> Report:
    """Boots a machine whose run ends by itself, as with seconds=, and returns its report."""
    with Qemu(machine) as qemu:
        return qemu.wait_for("done")
