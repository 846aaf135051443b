"""screen=tour shows everything with no key, for a PC whose keyboard is dead."""

from itertools import groupby

import pytest

from tests.boot.support import run, true_seconds

# The self-test waits up to 1 s for the RTC's next second, measures for 4 s, and shows two pages.
STOPS = [("demo", 20), ("race", 8), ("clocks", 8), ("calibration", 8), ("interrupts", 8),
         ("selftest", 14.5)]


@pytest.fixture(scope="module")
def report():
    """At 100 Hz, because every interrupt is work for QEMU."""
    return run(f"screen=tour hz=100 soak=0.5 seconds={sum(stay for _, stay in STOPS) + 3}",
               hardware="-machine q35,i8042=off")


def test_it_visits_every_screen_in_order_and_comes_round_again(report):
    arrivals = [next(seconds) for _, seconds in
                groupby(report.all("second"), lambda second: second["screen"])]
    assert [second["screen"] for second in arrivals] == [name for name, _ in STOPS] + ["demo"]
    for (_, stay), arrival, departure in zip(STOPS, arrivals, arrivals[1:]):
        assert true_seconds(arrival, departure) == pytest.approx(stay, abs=1.1)
    assert report.last("done")["status"] == "ok"


def test_the_screens_before_the_self_test_leave_the_machine_sound(report):
    *others, keyboard = [check["result"] for check in report.all("check")]
    assert (others, keyboard) == (["pass"] * 11, "skip")


def test_screens_with_no_sprite_do_not_lower_its_speed(report):
    assert report.last("summary")["speed_px_s"] == pytest.approx(70, rel=1e-3)
