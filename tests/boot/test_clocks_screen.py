"""screen=clocks: its figures against exact time, and the jump to midnight."""

import pytest

from tests.boot import faults
from tests.boot.support import run, start, true_seconds
from tools.emulators.qemu import EXACT_TSC_HZ, QEMU_PIT_HZ, SLOW_TICK_HZ

TICKS_PER_DAY = 1573040
TRUE_HZ = {"tsc": EXACT_TSC_HZ, "hpet": 100e6, "pmtimer": 3579545, "pit": QEMU_PIT_HZ, "rtc": 1,
           "gettime": SLOW_TICK_HZ, "clock": SLOW_TICK_HZ}
# GetTime takes 1,573,040 ticks for a day, and a day has 1,573,042.7 of QEMU's.
GETTIME_GAIN_PPM = (SLOW_TICK_HZ * 86400 / TICKS_PER_DAY - 1) * 1e6
OLD_PC = "-machine isapc -cpu 486"


def latest(report):
    return {record["name"]: record for record in report.all("clock")}


def assert_true(clock, within_ppm):
    true_hz = TRUE_HZ[clock["name"]]
    true_drift = GETTIME_GAIN_PPM if clock["name"] == "gettime" else 0
    assert clock["hz"] == pytest.approx(true_hz, rel=within_ppm / 1e6), clock
    assert clock["resolution_ns"] == pytest.approx(1e9 / true_hz, rel=within_ppm / 1e6, abs=0.001)
    assert clock["drift_ppm"] == pytest.approx(true_drift, abs=within_ppm), clock


@pytest.fixture(scope="module")
def report():
    return run("screen=clocks seconds=5.5")


def test_every_clock_has_its_true_rate_and_resolution(report):
    clocks = latest(report)
    assert set(clocks) == set(TRUE_HZ)
    for name, clock in clocks.items():
        assert_true(clock, 20 if name == "rtc" else 1)
        assert clock["against"] == "tsc"


def test_records_come_once_a_second_and_on_leaving(report):
    assert [record["name"] for record in report.all("clock")].count("hpet") == 5 + 1


def test_no_retrace_is_missed(report):
    assert report.last("summary")["missed"] == 0


def test_read_costs_follow_the_cpus_speed(report):
    """On exact time a read costs its instructions: a whole number of them, 2**shift ns each."""
    slow, quick = latest(report), latest(run("screen=clocks seconds=3", shift=3))
    for name in TRUE_HZ:
        assert slow[name]["read_ns"] / 32 == pytest.approx(quick[name]["read_ns"] / 8, rel=0.1)
    cost = {name: clock["read_ns"] for name, clock in slow.items()}
    assert 32 <= cost["tsc"] < cost["pmtimer"] < cost["pit"]
    assert cost["clock"] <= 15 * 32 and cost["gettime"] > 100 * 32


@pytest.mark.parametrize("options, hardware, best, missing", [
    ("hz=18.2 delay=1000", "", "tsc", []),
    ("clock=pit", "", "tsc", []),
    ("clock=pmtimer", "-cpu 486", "hpet", ["tsc"]),
    ("hz=18.2 delay=300", OLD_PC, "pit", ["tsc", "hpet", "pmtimer"]),
    ("hz=20000", OLD_PC, "pit", ["tsc", "hpet", "pmtimer"]),
])
def test_figures_hold_at_any_tick_delay_and_counter(options, hardware, best, missing):
    clocks = latest(run(f"screen=clocks seconds=3 {options}", hardware=hardware,
                        shift=7 if "delay" in options else 5))
    assert set(clocks) == set(TRUE_HZ) - set(missing)
    for name, clock in clocks.items():
        assert_true(clock, 50 if name == "rtc" else 10)
        assert clock["against"] == best


def test_the_rtc_is_timed_by_the_tick_when_the_hpet_has_taken_irq8():
    report = run("screen=clocks seconds=3 hz=700.3", hardware="-machine q35,pit=off")
    assert report.last("tick")["source"] == "hpet"
    clocks = latest(report)
    assert "pit" not in clocks
    assert clocks["rtc"]["error_ppm"] < 2000
    assert_true(clocks["rtc"], clocks["rtc"]["error_ppm"])


def test_a_counter_that_stops_shows_no_rate():
    with start("screen=clocks") as qemu:
        qemu.wait_for("clock")
        faults.stop_pmtimer(qemu)
        qemu.wait_for_more("second", 3)
        clocks = latest(qemu.report())
    assert (clocks["pmtimer"]["hz"], clocks["pmtimer"]["drift_ppm"]) == (0, -1e6)
    assert_true(clocks["hpet"], 1)


def test_m_jumps_to_midnight_while_clock_and_the_rtc_run_straight_on():
    def after_the_jump():
        seconds = qemu.report().all("second")
        noon = seconds[0]["day_ticks"]
        return [second for second in seconds
                if abs(second["day_ticks"] - noon - second["clock"]) > 100]

    with start("screen=clocks") as qemu:
        qemu.wait_for("second", 2)
        qemu.press("m")
        qemu.wait_until(lambda: len(after_the_jump()) >= 7, "midnight")
        report, jumped, rtc = qemu.report(), after_the_jump(), qemu.rtc_time()

    to_midnight = (TICKS_PER_DAY - jumped[0]["day_ticks"]) / SLOW_TICK_HZ
    assert 3.9 < to_midnight <= 5
    assert jumped[6]["day_ticks"] / SLOW_TICK_HZ == pytest.approx(6 - to_midnight, abs=0.1)

    first, *seconds = report.all("second")
    for second in seconds:
        assert second["clock"] - first["clock"] == pytest.approx(
            true_seconds(first, second) * SLOW_TICK_HZ, abs=1.1)
    assert_true(latest(report)["gettime"], 1)  # the jump is not taken for drift

    since_noon = ((rtc.hour - 12) * 60 + rtc.minute) * 60 + rtc.second
    assert since_noon == pytest.approx(seconds[-1]["tsc"] / EXACT_TSC_HZ, abs=2)
