"""What the parts of the benchmark share."""

import os
import subprocess
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Callable, Iterable

from tools.emulators.qemu import Machine, Qemu
from tools.records import Report

BUILD = Path(os.environ.get("BUILD", "build"))
FOLDER = BUILD / "bench"
ELF = BUILD / "timer18.elf"

PATIENCE_S = 3600
LAZY_POLL_S = 0.1  # a long report is not worth reading a hundred times a second
TAIL_BYTES = 200

Figures = dict[str, Any]  # of one job; plain data, to be kept as JSON
Jobs = dict[str, Callable[[], Figures]]
Results = dict[str, Figures]  # under the names of the jobs


@dataclass(frozen=True)
class Part:
    jobs: Callable[[bool], Jobs]  # given True, a cut-down set
    table: Callable[[Results], str]
    real_time: bool = False  # then its jobs must have the host to themselves


def run_long(machine: Machine) -> Report:
    """The report of a run that ends by itself, and must end well."""
    def is_done() -> bool:
        time.sleep(LAZY_POLL_S)
        with open(qemu.serial, "rb") as serial:
            serial.seek(max(0, qemu.serial.stat().st_size - TAIL_BYTES))
            tail = serial.read()
        return b"\ndone " in tail and tail.endswith(b"\n")

    with Qemu(machine) as qemu:
        qemu.wait_until(is_done, "the end of the run", PATIENCE_S)
        report = qemu.report()
    if report.last("done")["status"] != "ok":
        raise RuntimeError(f"the run failed: {report.all('error')}")
    return report


def make_iso(kernel: Path, name: str, options: str, grub: str = "") -> Path:
    iso = FOLDER / f"{name}.iso"
    subprocess.run(["bash", "tools/make-iso.sh", "--options", options,
                    "--grub", f"set timeout=0; {grub}",
                    kernel, iso], check=True)
    return iso


def ppm_off(value: float, truth: float) -> float:
    return (value / truth - 1) * 1e6


def figure(value: float | None) -> str:
    """About three digits, and never an exponent."""
    if value is None:
        return "-"
    return f"{value:,.{0 if abs(value) >= 100 else 1 if abs(value) >= 10 else 2}f}"


def markdown(heading: list[str], rows: Iterable[Iterable[object]]) -> str:
    return "\n".join("| " + " | ".join(map(str, row)) + " |"
                     for row in [heading, ["---"] * len(heading), *rows])
