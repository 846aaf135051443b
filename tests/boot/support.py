"""What the tests in emulators share."""

import os
import shutil
import subprocess
from contextlib import contextmanager
from pathlib import Path

from PIL import Image

from tools.emulators.qemu import EXACT_TSC_HZ, Machine, run_to_end
from tools.emulators.stepped import SteppedQemu

ROOT = Path(__file__).resolve().parents[2]
BUILD = (ROOT / os.environ.get("BUILD", "build")).resolve()
ELF = BUILD / "timer18.elf"

# How many interrupts QEMU itself may leave out in a few seconds at 1000 Hz, for each source of the
# tick. docs/machines.md says why the HPET does.
MAY_OMIT = {"pit": 0, "hpet": 4, "lapic": 0}


@contextmanager
def as_batch_job():
    """QEMU's two threads wake each other at every timer. In Linux's batch class, a thread that
    wakes does not push the other one aside, and that saves a fifth of the CPU time."""
    usual = os.sched_getscheduler(0)
    os.sched_setscheduler(0, os.SCHED_BATCH, os.sched_param(0))  # Child processes inherit it.
    try:
        yield
    finally:
        os.sched_setscheduler(0, usual, os.sched_param(0))


def start(options="", kernel=ELF, **machine):
    """A machine to act on, for a `with` block. It runs only while the test waits for it."""
    with as_batch_job():
        return SteppedQemu(Machine(kernel, options, **machine))


def run(options, kernel=ELF, **machine):
    """The report of a run that ends by itself, on plain QEMU."""
    with as_batch_job():
        return run_to_end(Machine(kernel, options, **machine))


def users_environment(**changes):
    """Clear of the make that runs the tests, and with no display."""
    inherited = ("MAKE", "MFLAGS", "TIMER18_", "BUILD", "WERROR", "DISPLAY", "WAYLAND_DISPLAY")
    environment = {key: value for key, value in os.environ.items() if not key.startswith(inherited)}
    if "/" in environment.get("CROSS_COMPILE", ""):
        environment["CROSS_COMPILE"] = str(ROOT / environment["CROSS_COMPILE"])
    return environment | {key: str(value) for key, value in changes.items()}


def make(*arguments, cwd=ROOT, check=True, env=None, **how):
    """Runs make as a user would, with `env` added to the environment. Give it a BUILD=."""
    with as_batch_job():
        result = subprocess.run(["make", *map(str, arguments)], cwd=cwd, text=True,
                                env=users_environment(**env or {}), stdout=subprocess.PIPE,
                                stderr=subprocess.STDOUT, **how)
    assert not check or result.returncode == 0, result.stdout
    return result


def precompiled(folder):
    """Makes `folder` a build folder in which the kernel is compiled, and returns its BUILD=."""
    shutil.copytree(BUILD / "obj", folder / "obj", dirs_exist_ok=True)
    (folder / "stamps").mkdir()
    shutil.copy2(BUILD / "stamps/compiler", folder / "stamps")
    shutil.copy2(BUILD / "stamps/.made-by-make", folder / "stamps")
    return f"BUILD={folder}"


def canvas_of(qemu):
    """The screen in mode 13h, which QEMU shows doubled, at the canvas's size."""
    screenshot = qemu.screenshot()
    assert screenshot.size == (640, 400)
    return screenshot.resize((320, 200), Image.Resampling.NEAREST)


def text_screen(qemu):
    """The 80 by 25 characters of text mode, row after row."""
    return qemu.read_memory(0xB8000, 80 * 25 * 2)[::2].decode("cp437")


def true_seconds(first, last, tsc_hz=EXACT_TSC_HZ):
    """The time between two records, by the emulator's TSC, whose rate is known."""
    return (last["tsc"] - first["tsc"]) / tsc_hz


def drift_ppm(report, tsc_hz=EXACT_TSC_HZ):
    """How fast the nanosecond clock ran between the first and the last `second` record."""
    first, *_, last = report.all("second")
    return ((last["t_ns"] - first["t_ns"]) / 1e9 / true_seconds(first, last, tsc_hz) - 1) * 1e6
