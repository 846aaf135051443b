"""The harness itself: on a stepped machine, an action has its exact moment."""

import os
import shutil
import subprocess
import sys
import time

import pytest

from tests.boot.support import BUILD, ROOT, start, users_environment
from tools.emulators.qemu import EXACT_TSC_HZ, Machine, Qemu


# Runs are compared byte for byte on the tiny kernel, which never halts. QEMU itself shifts a few
# runs in a hundred of the big kernel, stepped or not: see docs/machines.md.
TINY = BUILD / "tiny.elf"


def run_with_keys(hesitation_s):
    with start(kernel=TINY) as qemu:
        qemu.wait_for("second")
        for key in "up", "p", "down":
            time.sleep(hesitation_s)
            qemu.press(key)
            time.sleep(hesitation_s)
            qemu.run_for(0.1)
        picture = qemu.screenshot().tobytes()
        report = qemu.wait_for("second", 2)
        assert report.all("key")
        return report.text, picture


def test_a_slow_host_changes_no_byte_of_the_report_or_of_the_screen():
    assert run_with_keys(0) == run_with_keys(0.05)


def test_the_kernel_cannot_tell_that_it_is_stepped():
    with start(kernel=TINY) as stepped, Qemu(Machine(TINY)) as plain:
        assert plain.wait_for("second", 2).text.startswith(stepped.wait_for("second", 2).text)


def test_a_key_comes_at_the_chosen_time():
    """The demo looks for a key once in a frame, which takes 14.2 ms."""
    with start("trace=frames") as qemu:
        qemu.run_to(1.25)
        qemu.press("esc")
        last_frame = qemu.wait_for("done").last("frame")
    assert last_frame["tsc"] / EXACT_TSC_HZ == pytest.approx(1.25, abs=0.015)


def test_a_wait_gives_up_by_emulated_time():
    with start() as qemu:
        with pytest.raises(TimeoutError, match="`done` record"):
            qemu.wait_for("done", patience_s=0.5)
        assert 0.5 < qemu.seconds() < 0.52


@pytest.mark.parametrize("spoil, reason", [
    ("unset LD_PRELOAD", "it does not load a library"),
    ('sed s/timer_mod_ns/timer_mod_xx/g "$LD_PRELOAD" >other.so; export LD_PRELOAD=./other.so',
     "it does not export timer_mod_xx"),
], ids=["no library", "no function"])
def test_a_qemu_that_cannot_be_stepped_skips_only_what_acts(tmp_path, spoil, reason):
    with start():  # On a QEMU that cannot be stepped anyway, this skips the test.
        pass
    qemu = tmp_path / "qemu-system-i386"
    qemu.write_text(f'#!/bin/sh\n[ -z "$LD_PRELOAD" ] || {{ {spoil}; }}\n'
                    f'exec "{shutil.which(qemu.name)}" "$@"\n')
    qemu.chmod(0o755)
    acts = "test_a_key_comes_at_the_chosen_time"
    output = subprocess.run(
        [sys.executable, "-m", "pytest", "-q", f"{__file__}::{acts}",
         "tests/boot/test_ticks.py::test_time_of_day_starts_from_the_rtc"],
        env=users_environment(PATH=f"{tmp_path}:{os.environ['PATH']}", BUILD=BUILD),
        cwd=ROOT, capture_output=True, text=True).stdout
    assert f"{acts}: {qemu.name} cannot be stepped: {reason}" in output
    assert output.endswith("1 passed, 0 failed, 1 skipped\n")
