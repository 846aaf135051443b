"""The harness itself: on a stepped machine, an action has its exact moment."""

import time

import pytest

from tests.boot.support import ELF, start
from tools.emulators.qemu import EXACT_TSC_HZ, Machine, Qemu


def race_with_keys(hesitation_s):
    with start("screen=race delay=13 trace=frames") as qemu:
        qemu.wait_for("frame", 5)
        for key in "up", "p", "down":
            time.sleep(hesitation_s)
            qemu.press(key)
            time.sleep(hesitation_s)
            qemu.run_for(0.1)
        picture = qemu.screenshot().tobytes()
        qemu.press("esc")
        return qemu.wait_for("done").text, picture


def test_a_slow_host_changes_no_byte_of_the_report_or_of_the_screen():
    assert race_with_keys(0) == race_with_keys(0.05)


def test_the_kernel_cannot_tell_that_it_is_stepped():
    options = "seconds=0.5 trace=frames"
    with start(options) as stepped, Qemu(Machine(ELF, options)) as free:
        assert stepped.wait_for("done").text == free.wait_for("done").text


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
