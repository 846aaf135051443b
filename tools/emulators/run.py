"""`make run` and `make debug`."""

import argparse
import os
import shlex
import shutil
import signal
import subprocess
import sys
import time
from dataclasses import replace
from pathlib import Path
from typing import Sequence

from tools.emulators.headless import run_headless
from tools.emulators.qemu import POLL_S, TRUE_RETRACE, Machine, scratch_folder, serial_unless_chosen

DEBUG_SHIFT = 5
LARGEST_SHIFT = 10  # QEMU's limit
SOUND_BACKENDS = {"darwin": "coreaudio"}


def parse_exact(text: str) -> int | None:
    if not text:
        return None
    if text not in map(str, range(LARGEST_SHIFT + 1)):
        raise RuntimeError(f"EXACT={text}: use 0 to {LARGEST_SHIFT}; "
                           "an instruction then takes 2 to that power nanoseconds")
    return int(text)


def video_for(hardware: str) -> str:
    """The default display adapter, unless `hardware` chooses its own."""
    try:
        return "" if "-vga" in shlex.split(hardware) else TRUE_RETRACE
    except ValueError as problem:
        raise RuntimeError(f"HARDWARE={hardware}: {problem}") from None


def has_display() -> bool:
    return sys.platform == "darwin" or any(map(os.environ.get, ["DISPLAY", "WAYLAND_DISPLAY"]))


def speaker_arguments() -> list[str]:
    """Connects the PC speaker to the desktop's sound, where there is some to connect to."""
    pulse = Path(os.environ.get("XDG_RUNTIME_DIR", "/"), "pulse/native").exists()
    backend = SOUND_BACKENDS.get(sys.platform, "pa" if pulse else "")
    arguments = ["-audiodev", f"{backend},id=sound", "-machine", "pcspk-audiodev=sound"]
    trial = ["qemu-system-i386", *arguments, "-S", "-display", "none", "-monitor", "stdio"]
    works = backend and subprocess.run(trial, input=b"quit\n", capture_output=True).returncode == 0
    return arguments if works else []


def run_in_window(machine: Machine, folder: Path) -> int:
    command = machine.command(folder) + speaker_arguments()
    return subprocess.run(command + serial_unless_chosen(command, "stdio"), cwd=folder).returncode


def debug(machine: Machine, kernel: Path, folder: Path,
          commands: Sequence[str] = ("thbreak _start", "continue")) -> int:
    """Always on exact time, so that a session can be repeated. gdb starts with the `commands`."""
    if machine.shift is None:
        machine = replace(machine, shift=DEBUG_SHIFT)
    stub = folder / "gdb.sock"
    report = kernel.with_name("report.txt")
    command = machine.command(folder) + ["-S", "-gdb", "unix:gdb.sock,server=on,wait=off"]
    command += serial_unless_chosen(command, f"file:{report.resolve()}")
    if not has_display():
        command += ["-display", "none"]
    signal.signal(signal.SIGINT, lambda *_: None)  # Ctrl-C is for gdb alone
    # QEMU has a session of its own, so it does not end with the terminal. Exiting kills it, below.
    for ending in (signal.SIGHUP, signal.SIGTERM):
        signal.signal(ending, lambda number, _: sys.exit(128 + number))
    with subprocess.Popen(command, cwd=folder, stdin=subprocess.DEVNULL,
                          start_new_session=True) as qemu:
        try:
            while not stub.exists():
                if qemu.poll() is not None:
                    raise RuntimeError("QEMU did not start")
                time.sleep(POLL_S)
            print(f"The report goes to {report}", flush=True)
            gdb = shutil.which("i386-elf-gdb") or "gdb"  # the first is Homebrew's
            return subprocess.run([gdb, "-q", str(kernel), "-ex", "set confirm off",
                                   "-ex", "set disassembly-flavor intel",
                                   "-ex", f"target remote {stub}",
                                   *(f"-ex={command}" for command in commands)]).returncode
        finally:
            qemu.kill()


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kernel", type=Path)
    parser.add_argument("--options", default="")
    parser.add_argument("--sprite", type=Path)
    parser.add_argument("--exact", default="")
    parser.add_argument("--hardware", default="")
    parser.add_argument("--seconds", type=int, help="with no display, stop then and press no key")
    parser.add_argument("--debug", action="store_true")
    arguments = parser.parse_args()
    machine = Machine(arguments.kernel, arguments.options, arguments.sprite,
                      shift=parse_exact(arguments.exact), video=video_for(arguments.hardware),
                      hardware=arguments.hardware)
    with scratch_folder() as folder:
        if arguments.debug:
            return debug(machine, arguments.kernel, Path(folder))
        if has_display():
            return run_in_window(machine, Path(folder))
        screenshot = arguments.kernel.with_name("screenshot.png")
        return run_headless(machine, screenshot, arguments.seconds)


if __name__ == "__main__":
    try:
        sys.exit(main())
    except (RuntimeError, TimeoutError, ConnectionError) as problem:
        sys.exit(str(problem))
    except KeyboardInterrupt:
        sys.exit(130)
