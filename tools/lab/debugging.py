"""`make lab-debug`: boots the check that failed under gdb, and stops before the failure."""

import os
import shlex
import subprocess
from pathlib import Path
from typing import Sequence

from tools.emulators.qemu import scratch_folder
from tools.emulators.run import debug
from tools.lab.build import Builder
from tools.lab.machine import KEYS, Setup
from tools.lab.qemu_machine import machine_for
from tools.lab.recording import record
from tools.lab.verdict import Verdict

RECORD_BEGINS = "probe_begin_record"


def can_replay(verdict: Verdict) -> bool:
    """On exact time, a QEMU that writes a tape takes no keys."""
    return verdict.failed_boot is not None and not any(
        KEYS in verdict.lab.parts[index].needs for index in verdict.failed_boot[1])


def functions_of_answer(folder: Path) -> list[str]:
    """Those that other files can call."""
    listing = subprocess.check_output(
        [os.environ["CROSS_COMPILE"] + "nm", "--portability", *folder.glob("student*.o")],
        text=True, errors="replace")
    return [words[0] for words in map(str.split, listing.splitlines())
            if words[1:2] == ["T"] and words[0].isidentifier()]


def commands_to_stop(steps: range, functions: Sequence[str]) -> list[str]:
    """gdb runs to the first of the steps, and stops at the next call of one of the functions. In
    case that none of them is called, the record that ends the last step stops it too."""
    commands = [f"hbreak *{RECORD_BEGINS}"]
    if steps.start:
        commands += [f"ignore 1 {steps.start - 1}", "continue"]
    return [*commands, f"ignore 1 {len(steps) - 1}", *(f"hbreak {name}" for name in functions),
            "continue", "delete", "hbreak panic"]


def on_tape(setup: Setup, mode: str, tape: Path) -> str:
    """QEMU's arguments to record a run, or to replay it. Without the tape, QEMU would skip to its
    next timer at each stop in gdb, and the failure might not come again."""
    file = str(tape).replace(",", ",,")
    return shlex.join(["-icount", f"shift={setup.shift},sleep=off,rr={mode},rrfile={file}"])


def debug_failure(verdict: Verdict, sources: Sequence[Path], builder: Builder) -> int:
    assert verdict.failed_boot and verdict.mistake
    kernel, setup = builder.kernel(verdict.lab, sources, with_probe=True), verdict.failed_boot[0]
    with scratch_folder() as folder:
        tape = Path(folder, "tape")
        timeline = record(verdict, kernel, builder, on_tape(setup, "record", tape))
        print(f"This replays the check that failed: {verdict.mistake.observed}\n"
              "gdb stops where your code is first called in the step that leads to that.\n"
              "The replay ends soon after the failure. When gdb says SIGQUIT, type quit.",
              flush=True)
        machine = machine_for(kernel, setup,
                              f"-no-reboot -display none {on_tape(setup, 'replay', tape)}")
        return debug(machine, kernel, Path(folder),
                     commands_to_stop(timeline.last_steps, functions_of_answer(kernel.parent)))
