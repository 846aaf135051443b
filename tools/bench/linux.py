"""The peer: Debian's packaged Linux kernel, on the same emulated machines as timer18."""

import re
import shlex
import shutil
import subprocess
import tempfile
from dataclasses import replace
from pathlib import Path

from tools.bench.part import FOLDER, PATIENCE_S, TAIL_BYTES, Figures
from tools.emulators.qemu import QEMU_PIT_HZ, Machine, Qemu
from tools.records import Record, parse_fields

PACKAGE = "linux-image-cloud-amd64"  # depends on the package with the current kernel
KERNEL = FOLDER / "vmlinuz"
# With no root disk it panics in the end. The last two words only shorten the boot.
COMMAND_LINE = "console=ttyS0 earlyprintk=serial rootdelay=2 panic=-1 nokaslr cryptomgr.notests"

FIRST = re.compile(r"tsc: Detected ([\d.]+) MHz processor")
REFINED = re.compile(r"tsc: Refined TSC clocksource calibration: ([\d.]+) MHz")
PANIC = "Kernel panic"
GAVE_UP = re.compile(f"Marking TSC unstable|{PANIC}")
QUICK_METHOD = "tsc: Fast TSC calibration using PIT"

TRACE_READS = ["-trace", "enable=memory_region_ops_read,file=reads.txt"]
CHANNEL2_READ = re.compile(r"addr 0x42 value (0x[0-9a-f]+) .*'pit'")


def fetch() -> None:
    """Downloads the package and keeps only the kernel. Nothing is installed."""
    if KERNEL.exists():
        return
    try:
        depends = subprocess.check_output(["apt-cache", "depends", PACKAGE], text=True)
        package = re.findall(r"Depends: (linux-image-\S+)", depends)[0]
        print(f"fetching {package}", flush=True)
        with tempfile.TemporaryDirectory(dir=FOLDER) as scratch:
            subprocess.run(["apt-get", "-qq", "download", package], cwd=scratch, check=True)
            subprocess.run(["dpkg-deb", "-x", next(Path(scratch).glob("*.deb")), scratch],
                           check=True)
            next(Path(scratch).glob("boot/vmlinuz-*")).rename(KERNEL)
    except (OSError, IndexError, StopIteration, subprocess.CalledProcessError) as error:
        raise RuntimeError(f"cannot fetch Debian's {PACKAGE}. Run apt-get update, or copy an "
                           f"x86-64 Linux kernel to {KERNEL}.") from error


def quick_method_ms(trace: str) -> float:
    """Linux does not say how long it took. But it starts channel 2 from 0xFFFF and polls it, low
    byte then high, so the last count that it read tells."""
    *_, low, high = (int(value, 16) for value in CHANNEL2_READ.findall(trace))
    return (0xFFFF - (high << 8 | low)) / QEMU_PIT_HZ * 1000


def booting(machine: Machine, *arguments: str) -> Machine:
    """A panic can come at any moment: -no-shutdown keeps the monitor alive after it."""
    boot = ["-kernel", str(KERNEL.resolve()), "-append", COMMAND_LINE, "-no-shutdown", *arguments]
    return replace(machine, kernel=None, hardware=f"{machine.hardware} {shlex.join(boot)}")


def run_as_init(machine: Machine, program: Path, record: str, count: int) -> list[Record]:
    """Runs a static program as the only process, until it has printed `count` such records."""
    with tempfile.TemporaryDirectory() as scratch:
        shutil.copy(program, Path(scratch, "init"))
        subprocess.run(["cpio", "--quiet", "-o", "-H", "newc", "-O", "initrd"], input=b"init\n",
                       cwd=scratch, check=True)
        with Qemu(booting(machine, "-initrd", f"{scratch}/initrd")) as qemu:
            line = re.compile(rf"^{record} .*\n", re.MULTILINE)
            qemu.wait_until(lambda: len(line.findall(log(qemu))) >= count or PANIC in log(qemu),
                            f"Linux's `{record}`", PATIENCE_S)
            before_panic, panic, _ = log(qemu).partition(PANIC)
            if panic:
                raise RuntimeError(f"Linux panicked after:\n{before_panic[-TAIL_BYTES:]}")
            return [parse_fields(found) for found in line.findall(before_panic)]


def log(qemu: Qemu) -> str:
    return qemu.serial.read_text(errors="replace")


def calibrate(machine: Machine, refine: bool) -> Figures:
    """Its first figure and, if asked, the refined one. A rate that it never gives is None."""
    traced = machine.shift is not None  # in real time a trace would slow the very reads
    with Qemu(booting(machine, *(TRACE_READS if traced else []))) as qemu:
        def wait_for_hz(line: re.Pattern[str]) -> float | None:
            qemu.wait_until(lambda: line.search(log(qemu)) or GAVE_UP.search(log(qemu)),
                            "Linux's figure")
            found = line.search(log(qemu))
            return float(found[1]) * 1e6 if found else None

        first_hz = wait_for_hz(FIRST)
        quick = QUICK_METHOD in log(qemu)
        took_ms = None
        if traced:
            qemu.monitor("trace-event memory_region_ops_read off")
        if traced and quick:
            took_ms = quick_method_ms((qemu.folder / "reads.txt").read_text())
        return {"hz": first_hz, "quick": quick, "took_ms": took_ms, "refine": refine,
                "refined_hz": wait_for_hz(REFINED) if refine else None,
                "version": re.findall(r"Linux version (\S+)", log(qemu))[0]}
