"""Boots an image in Bochs, headless and on exact time: a second opinion beside QEMU."""

import os
import pty
import select
import subprocess
import tempfile
import time
from pathlib import Path

from tools.emulators.qemu import PATIENCE_S, POLL_S
from tools.records import Report

# With sync=none and realtime=0, time is the count of instructions: the TSC runs at exactly `ips`.
CONFIGURATION = """\
megs: 32
cpu: ips={ips}, reset_on_triple_fault=0{cpu}
clock: sync=none, time0=1767268800
vga: extension=vbe, realtime=0, update_freq=1
romimage: file=/usr/share/bochs/BIOS-bochs-latest, options=fastboot
vgaromimage: file=/usr/share/vgabios/vgabios.bin
ata0-master: type=cdrom, path=timer18.iso, status=inserted
boot: cdrom
com1: enabled=1, mode=file, dev=serial.txt
display_library: term
sound: driver=dummy
speaker: enabled=0
log: log.txt
panic: action=fatal
"""


def run_bochs(iso: Path, ips: int, until: str = "done", count: int = 1,
              patience_s: float = PATIENCE_S, cpu: str = "", log: Path | None = None) -> Report:
    """Runs `ips` instructions an emulated second, until there are `count` records named `until`.

    `cpu` is more of the configuration's cpu line, such as "model=ryzen, count=2". Bochs's own log
    is kept at `log`.
    """
    with tempfile.TemporaryDirectory(prefix="timer18-") as scratch:
        folder = Path(scratch)
        (folder / "timer18.iso").symlink_to(iso.resolve(strict=True))
        (folder / "bochsrc").write_text(CONFIGURATION.format(ips=ips, cpu=cpu and f", {cpu}"))
        (folder / "debugger.txt").write_text("continue\nquit\n")  # Debian's Bochs starts stopped
        if log:
            (folder / "log.txt").symlink_to(log.resolve())
        for name in ("serial.txt", "log.txt"):
            (folder / name).touch()
        screen, terminal = pty.openpty()  # the only display with no window wants a terminal
        try:
            with subprocess.Popen(["bochs", "-q", "-f", "bochsrc", "-rc", "debugger.txt"],
                                  cwd=folder, env={**os.environ, "TERM": "vt100"}, stdin=terminal,
                                  stdout=terminal, stderr=terminal) as bochs:
                try:
                    return _wait_for(bochs, screen, folder, until, count, patience_s)
                finally:
                    bochs.kill()
        finally:
            os.close(screen)
            os.close(terminal)


def _wait_for(bochs: "subprocess.Popen[bytes]", screen: int, folder: Path, record: str, count: int,
              patience_s: float) -> Report:
    give_up = time.monotonic() + patience_s
    printed = b""
    while True:
        ended = bochs.poll() is not None
        if select.select([screen], [], [], 5 * POLL_S)[0]:  # unread, it would fill and stop Bochs
            printed = printed[-1000:] + os.read(screen, 65536)
        report = Report((folder / "serial.txt").read_text(errors="replace"))
        if len(report.all(record)) >= count:
            return report
        if ended or time.monotonic() > give_up:
            failure = RuntimeError if ended else TimeoutError
            log = (folder / "log.txt").read_text(errors="replace")
            raise failure(f"{'Bochs ended' if ended else 'Gave up'} waiting for `{record}`.\n"
                          f"{printed[-1000:]!r}\n{log[-1500:]}\n{report.text[-2000:]}")
