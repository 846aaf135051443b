"""`make run` with no display: the report as it comes, a screenshot, and an exit status."""

import os
import re
import shlex
import subprocess
import sys
import time
from collections import Counter
from contextlib import suppress
from dataclasses import replace
from datetime import datetime
from pathlib import Path
from typing import BinaryIO

from tools.emulators.qemu import PATIENCE_S, POLL_S, Machine, Qemu, QemuEnded
from tools.records import FIRST_RECORD

SPARE_S = 10  # how long a run lasts beyond what its options ask for
FADES_SHARE = 0.2  # seconds= does not count fades, and the tour has many
WIND_DOWN_S = 3  # from Esc to the summary
SILENCE_S = 3  # A program that shows frames writes a record every second.
CPU_SAMPLES = 15
INTERRUPT_FLAG = 1 << 9  # of EFLAGS
OPTIONS_LIMIT = 1011  # bytes: the kernel takes 1023, and QEMU puts "timer18.elf " first

# The boot options that set a run's length, as the kernel reads them, and their largest values.
LENGTH_OPTIONS = {"seconds": 100_000_000, "soak": 86_400}
SEPARATORS = re.compile(r"""([\s"'\\«»‘-„\ufeff;]|,(?!\d))+""")
SECONDS_IN = {"": 1, "s": 1, "m": 60, "h": 3600}  # only soak= takes a unit


def seconds_asked_for(options: str) -> float:
    words = f" {SEPARATORS.sub(' ', options.lower())} "
    total = 0.0
    for key, largest in LENGTH_OPTIONS.items():
        found = re.findall(rf" {key} ?= ?(\d+[.,]?\d*|[.,]\d+)([smh]?)(?= )", words)
        values = [float(number.replace(",", ".")) * SECONDS_IN[unit]
                  for number, unit in found if key == "soak" or not unit]
        total += next((value for value in reversed(values) if value <= largest), 0)
    return total


class Follower:
    """Prints a machine's report as it is written, and keeps the machine's time."""

    def __init__(self, qemu: Qemu, serial: BinaryIO, exact: bool) -> None:
        self.qemu, self.serial, self.exact = qemu, serial, exact
        self.unfinished_line = b""
        self.has_begun = self.has_error = False
        self.done = ""  # the last record, once it has come
        self.reported_s, self.reported_at = 0.0, time.monotonic()
        self.silent_s = 0.0  # the machine's time since the last record

    def print_news(self) -> bool:
        """Returns whether there was any."""
        *lines, self.unfinished_line = (self.unfinished_line + self.serial.read()).split(b"\n")
        for line in (raw.decode(errors="replace") for raw in lines):
            if not self.has_begun:
                if FIRST_RECORD not in line:
                    continue
                self.has_begun, line = True, line[line.index(FIRST_RECORD):]
            print(line, flush=True)
            self.has_error |= line.startswith("error message=")
            if line.startswith("done status="):
                self.done = line
            elif second := re.match(r"second .*?\bt_ns=(\d+)", line):
                self.reported_s, self.reported_at = int(second[1]) / 1e9, time.monotonic()
        return bool(lines)

    def seconds(self) -> float:
        """Only differences count. On exact time the RTC knows them, whatever the program does."""
        if self.exact:
            return (self.qemu.rtc_time() - datetime.min).total_seconds()
        return self.reported_s + time.monotonic() - self.reported_at

    def follow(self, seconds: float) -> None:
        """Returns when the run or QEMU has ended, or the machine's time has gone on that far."""
        try:
            start = self.seconds()
        except RuntimeError:  # no RTC: the report's time will do, and the host's between records
            self.exact = False
            start = self.seconds()
        now, moved_at = start, time.monotonic()
        with suppress(QemuEnded):
            while not self.done and self.qemu.process.poll() is None and now - start <= seconds:
                time.sleep(POLL_S)
                before, now = now, self.seconds()
                self.silent_s = 0 if self.print_news() else self.silent_s + now - before
                if now != before:
                    moved_at = time.monotonic()
                elif time.monotonic() - moved_at > PATIENCE_S:
                    raise TimeoutError("The machine's time stands still.")
        self.print_news()


def save_screenshot(qemu: Qemu, file: Path) -> str:
    try:
        qemu.screenshot().save(file)
        return f"Saved {file}"
    except RuntimeError as problem:
        file.unlink(missing_ok=True)  # it would pass for this run's
        return f"No screenshot ({str(problem).strip()})"


def usual_address(qemu: Qemu) -> str:
    """Where the CPU is found most often. The tick's handler runs even while a program hangs, so a
    sample with interrupts off counts only if there are no others."""
    samples: Counter[tuple[bool, str]] = Counter()
    for _ in range(CPU_SAMPLES):
        qemu.qmp("stop")  # While QEMU runs, the registers that it shows are out of date.
        registers = dict(re.findall(r"\b(EIP|EFL)=(\w+)", qemu.monitor("info registers")))
        qemu.qmp("cont")
        samples[bool(int(registers["EFL"], 16) & INTERRUPT_FLAG), registers["EIP"]] += 1
        time.sleep(POLL_S)
    return max(samples, key=lambda sample: (sample[0], samples[sample]))[1]


def describe_silence(qemu: Qemu, kernel: Path, seconds: float) -> str:
    addr2line = os.environ.get("CROSS_COMPILE", "i686-linux-gnu-") + "addr2line"
    address = usual_address(qemu)
    place = subprocess.check_output([addr2line, "-fip", "-e", kernel, address], text=True,
                                    errors="replace").strip()
    place = re.sub(r" \(discriminator \d+\)", "", place)
    return (f"The program has stopped reporting: no record for {seconds:.0f} s. "
            f"The CPU is at {address}, in {place}\n"
            "If it waits for a variable that a callback or an IRQ handler changes, that variable "
            "must be volatile. `make debug` shows more.")


def keeping_the_picture(machine: Machine) -> Machine:
    """The summary is in the report, so the screenshot can show the program instead. The new option
    comes first, so that the user's own end= wins."""
    options = f"end=picture {machine.options}"
    fits = len(os.fsencode(options)) <= OPTIONS_LIMIT
    return replace(machine, options=options) if fits else machine


def has_ended(qemu: Qemu) -> bool:
    """QEMU closes its monitor a moment before its process ends."""
    try:
        qemu.qmp("query-status")
    except QemuEnded:
        return True
    return False


def report_goes_elsewhere(machine: Machine) -> bool:
    words = shlex.split(machine.hardware)
    return any(word == "-serial" and place not in ("none", "null")
               for word, place in zip(words, words[1:]))


def run_headless(machine: Machine, screenshot: Path, fixed_s: int | None = None) -> int:
    """`fixed_s` is for a kernel that has no end: it is stopped then, with no key pressed."""
    exact = machine.shift is not None
    limit_s = fixed_s or int(seconds_asked_for(machine.options) * (1 + FADES_SHARE)) + SPARE_S
    print(f"No display: running for up to {limit_s} {'emulated ' * exact}s without a window.",
          flush=True)
    if not fixed_s:
        machine = keeping_the_picture(machine)
    with Qemu(machine) as qemu, qemu.serial.open("rb") as serial:
        run = Follower(qemu, serial, exact)
        run.follow(limit_s)
        outcome = save_screenshot(qemu, screenshot)
        if not fixed_s:
            with suppress(RuntimeError):  # QEMU refuses a key where there is no keyboard
                qemu.press("esc")  # ends the demo, so that the report has its summary
                run.follow(WIND_DOWN_S)
        print(outcome, flush=True)
        was_reset = has_ended(qemu)
        is_running = run.has_begun and not (run.done or was_reset or fixed_s)
        if is_running and run.silent_s >= SILENCE_S and machine.kernel:
            print(describe_silence(qemu, machine.kernel, run.silent_s), flush=True)

    if not run.has_begun and report_goes_elsewhere(machine):
        print("The report went where HARDWARE sent it, so the exit status cannot tell how it ends.")
        return 0
    if not run.has_begun:
        failure = "The serial port gave no report."
    elif run.done:
        failure = "" if "status=ok" in run.done.split() else "The run ended with an error."
    elif was_reset:
        failure = "The PC was reset before the run ended."
    else:
        failure = "The kernel reported an error." if run.has_error else ""
    if failure:
        print(failure, file=sys.stderr)
    return int(bool(failure))
