"""seconds= counts all of a run's time except its fades, whatever the program shows."""

import pytest

from tests.boot.apps import program
from tests.boot.support import start

# Each way is one run of programs/time_limit.c. Enter starts the next run.
WAYS = ["slides", "frames", "sleeps", "immediate_changes", "mixed", "callback_in_a_long_fade"]
LIMIT_MS = 300
FRAME_MS = 17  # A program that shows frames asks only once in each frame.


@pytest.fixture(scope="module")
def runs():
    with start(f"seconds={LIMIT_MS / 1000}", program("time_limit")) as qemu:
        for count in range(1, len(WAYS)):
            qemu.wait_for("done", count)
            qemu.press("ret")
        return dict(zip(WAYS, qemu.wait_for("done", len(WAYS)).all("limit")))


@pytest.mark.parametrize("way", WAYS)
def test_time_is_up_after_the_seconds_outside_fades(runs, way):
    outside_fades_ms = (runs[way]["took_ns"] - runs[way]["faded_ns"]) / 1e6
    assert LIMIT_MS - 2 < outside_fades_ms < LIMIT_MS + FRAME_MS
