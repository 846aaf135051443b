"""The public API, through the programs in programs/, on exact time."""

import math

import pytest

from tests.boot.apps import program
from tests.boot.support import run, start, text_screen, true_seconds
from tools.emulators.qemu import QEMU_PIT_HZ, SLOW_TICK_HZ

COUNTERS = ["tsc", "hpet", "pmtimer", "pit"]
PIT_ALONE = "pit-alone"
MS = 1_000_000


def run_on(counter, name):
    if counter == PIT_ALONE:
        report = run("", program(name), hardware="-machine isapc -cpu 486")
        assert report.last("tsc")["hz"] == 0
    else:
        report = run(f"clock={counter}", program(name))
    assert report.last("done")["status"] == "ok", report.text
    return report


def errors_s(first, last):
    """By how much each clock was ahead of the truth between two records."""
    rates = {"ns": 1e9, "pit_counts": QEMU_PIT_HZ, "clock": SLOW_TICK_HZ, "day_cs": 100}
    return {name: (last[name] - first[name]) / hz - true_seconds(first, last)
            for name, hz in rates.items()}


def text_on_screen(qemu):
    return " ".join(text_screen(qemu).split())


@pytest.mark.parametrize("counter", [*COUNTERS, PIT_ALONE])
def test_clock_never_steps_back_or_jumps(counter):
    report = run_on(counter, "steady")
    assert report.last("second")["counter"] == counter.split("-")[0]
    assert [each["hz"] for each in report.all("steady")] == [18.2, 1000, 20000]
    for each in report.all("steady"):
        assert each["reads"] > each["handler_reads"] >= 3, each
        assert each["steps_back"] == 0, each
        assert each["wander_ns"] < 2000, each  # the shortest period is 50,000


@pytest.mark.parametrize("counter", [*COUNTERS, PIT_ALONE])
def test_a_change_of_rate_steps_no_clock(counter):
    report = run_on(counter, "rate_change")
    changes = list(zip(report.all("before"), report.all("after")))
    assert len(changes) == 56
    for before, after in changes:
        errors = errors_s(before, after)
        assert abs(errors["ns"]) < 10e-6 and abs(errors["pit_counts"]) < 10e-6, (before, after)
        assert after["clock"] - before["clock"] in (0, 1)
        assert after["day_cs"] - before["day_cs"] in (0, 5, 6)
        assert after["ticks"] >= before["ticks"]
    total = errors_s(changes[0][0], report.last("end"))
    assert abs(total["ns"]) < (5e-6 * len(changes) if "pit" in counter else 5e-6)
    assert abs(total["clock"]) < 0.057 and abs(total["day_cs"]) < 0.067
    assert report.last("refused") == {"low": 0, "high": 0, "nan": 0}


@pytest.mark.parametrize("counter", COUNTERS)
def test_lost_ticks_are_made_up(counter):
    report = run_on(counter, "lost_ticks")
    before, after = report.last("before"), report.last("after")
    due = true_seconds(before, after) * report.last("tick")["hz"]
    assert after["ticks"] - before["ticks"] == pytest.approx(due, abs=1.1)
    assert 248 <= report.last("second")["lost"] <= 251
    errors = errors_s(before, after)
    assert abs(errors["ns"]) < 5e-6 and abs(errors["pit_counts"]) < 5e-6
    assert abs(errors["clock"]) < 0.057 and abs(errors["day_cs"]) < 0.067


def test_with_the_pit_alone_lost_time_stays_lost_but_nothing_steps_back():
    report = run_on(PIT_ALONE, "lost_ticks")
    before, after = report.last("before"), report.last("after")
    assert all(after[name] >= before[name] for name in before)
    assert errors_s(before, after)["ns"] == pytest.approx(-0.25, abs=0.003)


def test_reading_a_clock_is_cheap():
    cost = run("clock=tsc", program("read_cost"), shift=0).last("cost")
    assert 2 < cost["timer18_clock"] <= 15 and 2 < cost["clock_ns"] <= 45, cost


@pytest.fixture(scope="module")
def services():
    return run_on("auto", "services")


def test_one_shot_timer_runs_once_and_on_time(services):
    assert services.last("once")["calls"] == 1
    assert 25.5 * MS <= services.last("once")["after_ns"] <= 25.525 * MS
    assert services.last("cancelled")["calls"] == 0


def test_periodic_timer_does_not_drift(services):
    assert services.last("periodic")["calls"] == 100
    assert 730 * MS <= services.last("periodic")["after_ns"] <= 730.025 * MS


def test_timer_past_the_limit_is_refused(services):
    assert services.last("many") == {"limit": 16, "granted": 16, "calls": 16}


def test_sleep_is_never_short_and_finer_than_a_tick(services):
    late_ns = [each["took_ns"] - each["asked_ns"] for each in services.all("sleep")]
    assert len(late_ns) == 5 and all(0 <= late < 50_000 for late in late_ns), late_ns


def test_tone_has_its_pitch_and_length(services):
    tone = services.last("tone")
    assert 50 * MS <= tone["took_ns"] <= 50.05 * MS
    assert tone["cycles"] == pytest.approx(2000 * tone["took_ns"] / 1e9, abs=1.5)
    assert services.last("speaker") == {"endless": 1, "silenced": 1}


def test_handlers_run_on_a_free_line_and_on_the_tick(services):
    assert services.last("handlers") == {
        "rtc": pytest.approx(64, abs=1), "tick": pytest.approx(250, abs=1),
        "rtc_after_removal": 0, "fpu_kept": 1, "bad_lines_taken": 0}


def test_keys_held_and_pressed_and_a_failing_result():
    with start("", program("keys")) as qemu:
        qemu.wait_for("listening")
        held = {"left": 0, "a": 0, "shift": 0}
        for count, key in enumerate(["left", "shift", "a", "left", "a", "shift"], 1):
            held[key] ^= 1
            qemu.set_key(key, bool(held[key]))
            assert qemu.wait_for("held", count).last("held") == held
        qemu.press("esc")
        report = qemu.wait_for("done")
        assert [each["key"] for each in report.all("pressed")] == [130, ord("a")]
        assert report.last("done")["status"] == "error"
        assert "The program returned 3." in text_on_screen(qemu)


def test_exception_is_named_on_the_screen_and_in_the_report():
    with start("", program("fault")) as qemu:
        report = qemu.wait_for("done")
        for text in text_on_screen(qemu), report.last("error")["message"]:
            assert "divide error" in text
            assert f"eip={report.last('fault')['address']:08x}" in text
            assert "ebx=c0ffee18 ecx=00000000" in text
        assert qemu.screenshot().size == (720, 400)  # text mode
        assert report.last("done")["status"] == "error"


def test_plain_c_works_and_the_kernels_names_are_free():
    report = run_on(PIT_ALONE, "plain_c")
    assert report.last("whole") == {
        "names": 10, "quotient": -10**9, "rest": -7, "bits": bin(10**12 + 7).count("1"),
        "most": 2**31 - 1, "text": "aabc", "length": 4}
    assert report.last("real") == pytest.approx({
        "sqrt": math.sqrt(2), "sin": math.sin(2), "cos": math.cos(2), "atan2": math.atan2(1, -2),
        "fabs": 2, "rint": 3}, abs=1e-8)
