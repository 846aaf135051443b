"""IRQ0, the 18.2 Hz count and the time of day, against the emulator's exact time."""

import pytest

from tests.boot.apps import program
from tests.boot.support import drift_ppm, run, true_seconds
from tools.emulators.qemu import QEMU_PIT_HZ, SLOW_TICK_HZ

TICKS_PER_DAY = 1573040


@pytest.mark.parametrize("hz, divisor", [(18.2, 65536), (100, 11932), (1000, 1193), (10000, 119)])
def test_irq0_and_clock_keep_their_rates(hz, divisor):
    seconds = min(10, 30_000 // hz)  # Each interrupt is work for QEMU.
    report = run(f"seconds={seconds} hz={hz} pacing=fixed fps=10")
    assert report.last("tick") == {"source": "pit", "hz": pytest.approx(QEMU_PIT_HZ / divisor)}
    first, *later = report.all("second")
    assert len(later) >= seconds - 1
    for second in later:
        elapsed = true_seconds(first, second)
        assert second["irqs"] - first["irqs"] == pytest.approx(
            elapsed * QEMU_PIT_HZ / divisor, abs=1.2)
        # Clock moves on a tick, so it can be one tick late as well as rounded down.
        assert second["clock"] - first["clock"] == pytest.approx(
            elapsed * SLOW_TICK_HZ, abs=1.05 + divisor % 65536 / 65536)
        assert second["lost"] == 0


def test_clock_runs_straight_through_midnight():
    seconds = run("seconds=8", rtc="2026-01-01T23:59:55").all("second")
    first, last = seconds[0], seconds[-1]
    assert TICKS_PER_DAY - 5 * 18.3 < first["day_ticks"] < TICKS_PER_DAY
    assert last["day_ticks"] < 5 * 18.3
    for second in seconds:
        ticks = second["clock"] - first["clock"]
        assert ticks == pytest.approx(true_seconds(first, second) * SLOW_TICK_HZ, abs=1.1)
        assert second["day_ticks"] == (first["day_ticks"] + ticks) % TICKS_PER_DAY


def test_the_bios_count_ticks_and_wraps_at_midnight():
    first, *later = run("", program("bios_count"), rtc="2026-01-01T23:59:58").all("bios")
    assert first["count"] > TICKS_PER_DAY - 37 and later[-1]["count"] < 37
    for look in later:
        assert look["count"] == (first["count"] + look["clock"] - first["clock"]) % TICKS_PER_DAY
        assert look["midnight"] == (look["count"] < first["count"])


def test_time_of_day_starts_from_the_rtc():
    second = run("seconds=0.1", rtc="2026-06-01T17:43:21").last("second")
    true_time = (17 * 60 + 43) * 60 + 21 + second["tsc"] / 1e9
    assert second["day_ticks"] * 86400 / TICKS_PER_DAY == pytest.approx(true_time, abs=1)


@pytest.mark.parametrize("counter", ["tsc", "hpet", "pmtimer", "pit"])
def test_each_counter_backs_the_clock_without_drift(counter):
    hz = 1000 if counter == "pit" else 100  # Only the PIT's counter starts again at each tick.
    report = run(f"seconds=12 clock={counter} hz={hz} pacing=fixed fps=5")
    assert {second["counter"] for second in report.all("second")} == {counter}
    assert abs(drift_ppm(report)) < 2
    assert report.last("done")["status"] == "ok"


@pytest.mark.parametrize("wanted, hardware, used", [
    ("hpet", "-machine hpet=off", "tsc"),
    ("pmtimer", "-machine isapc -cpu pentium", "tsc"),
    ("tsc", "-cpu 486", "hpet"),
    ("pit", "-machine q35,pit=off", "tsc"),
])
def test_an_absent_counter_gives_an_error_and_the_next_best(wanted, hardware, used):
    report = run(f"seconds=0.1 clock={wanted}", hardware=hardware)
    assert f"clock={wanted}" in report.last("error")["message"]
    assert report.last("second")["counter"] == used
    assert report.last("done")["status"] == "error"


def test_a_486_with_4_mib_runs_on_the_pit_alone():
    report = run("seconds=3", hardware="-machine isapc -cpu 486 -m 4")
    assert report.last("tsc")["hz"] == 0
    assert report.last("second")["counter"] == "pit"
    assert report.last("summary")["fps"] == pytest.approx(70.26, abs=0.05)
    assert report.last("done")["status"] == "ok"


@pytest.mark.parametrize("screen", ["demo", "interrupts"])
@pytest.mark.parametrize("shift", [7, 8])
def test_a_tick_too_fast_for_the_pc_is_slowed_down(shift, screen):
    report = run(f"seconds=0.5 hz=20000 screen={screen}", shift=shift,
                 hardware="-machine isapc -cpu 486")
    assert 2000 < report.last("tick")["hz"] < 19000
    assert report.last("summary")["frames"] > 3
