"""Alarms and the tick, on exact time: how late, how idle, and under programs that ask too much."""

import pytest

from tests.boot.apps import built, program
from tests.boot.support import BUILD, ELF, MAY_OMIT, run, start, true_seconds
from tools.bench.idle import halted_pct
from tools.emulators.qemu import Machine

NO_APIC = "-machine isapc -cpu 486"


def lateness(options, **machine):
    report = run(options, BUILD / "bench/lateness.elf", video="-vga none", **machine)
    return report.last("alarm")["source"], {each["call"]: each for each in report.all("late")}


# At 1000 Hz about one wait in a hundred ends during a tick's handler, and waits for it.
@pytest.mark.parametrize("options, p99_us", [
    ("hz=18.2", 10), ("hz=100", 10), ("hz=1000", 25), ("tick=lapic", 25)])
def test_callbacks_and_sleeps_are_prompt_and_never_early(options, p99_us):
    source, late = lateness(options)
    assert source == "lapic"
    for call in ("timer_after", "clock_sleep"):
        assert 0 <= late[call]["least_ns"] and late[call]["p99_ns"] <= p99_us * 1000, late


def test_with_no_apic_the_tick_rings_the_alarms():
    source, late = lateness("", hardware="-cpu pentium")
    assert source == "tick"
    assert 0 <= late["timer_after"]["least_ns"] and late["timer_after"]["most_ns"] < 1_030_000
    assert 0 <= late["clock_sleep"]["least_ns"] and late["clock_sleep"]["p99_ns"] < 25_000


@pytest.mark.parametrize("hz", [18.2, 1000])
def test_the_demo_is_halted_nine_tenths_of_the_time(hz):
    assert 90 <= halted_pct(Machine(ELF, f"hz={hz}"), 6) < 100


def test_reading_the_tsc_clock_writes_nothing():
    sums = run("clock=tsc", program("pure_read")).last("sums")
    assert sums["before"] == sums["after_read"] != sums["after_tick"]


@pytest.mark.parametrize("hardware", ["", NO_APIC])
def test_a_callback_longer_than_its_period_leaves_the_program_and_the_keys_running(hardware):
    with start("", program("overload"), hardware=hardware) as qemu:
        seen = qemu.wait_for("overloaded").last("overloaded")
        assert 20 <= seen["calls"] <= 26 and seen["frames"] >= 20, seen
        qemu.press("esc")
        assert qemu.wait_for("done").last("done")["status"] == "ok"


@pytest.mark.parametrize("options, hardware", [
    ("", ""), ("", NO_APIC), ("tick=hpet", ""), ("tick=lapic", ""),
    ("", "-machine q35,pit=off,hpet=off")])
def test_a_rate_set_in_every_frame_stops_nothing_and_ends_with_the_run(options, hardware):
    with start(f"hz=500 {options}", program("rate_each_frame"), hardware=hardware) as qemu:
        qemu.wait_for("done")
        qemu.press("ret")
        report = qemu.wait_for("done", 2)
    assert [each["irqs"] for each in report.all("at_start")] == pytest.approx([50, 50], abs=2)
    assert report.all("in_a_second") == 2 * [
        {"calls": 10, "irqs": pytest.approx(50, abs=2), "ticks": pytest.approx(50, abs=1)}]
    assert [round(each["hz"]) for each in report.all("tick")] == [500, 50, 500, 50, 500]


@pytest.mark.parametrize("source", ["pit", "hpet", "lapic"])
def test_tick_chooses_the_source(source):
    report = run(f"tick={source} seconds=2.1")
    first, *_, last = report.all("second")
    assert (report.last("tick")["source"], report.last("done")["status"]) == (source, "ok")
    assert last["irqs"] - first["irqs"] == pytest.approx(
        true_seconds(first, last) * 1000, abs=max(3, 1 + MAY_OMIT[source]))
    assert report.last("summary")["missed"] == 0


@pytest.mark.parametrize("wanted, hardware, used", [
    ("pit", "-machine q35,pit=off", "hpet"), ("hpet", "-machine hpet=off", "pit"),
    ("lapic", NO_APIC, "pit")])
def test_an_absent_tick_source_gives_an_error_and_the_next_best(wanted, hardware, used):
    report = run(f"tick={wanted} seconds=0.1", hardware=hardware)
    assert f"tick={wanted}" in report.last("error")["message"]
    assert (report.last("tick")["source"], report.last("done")["status"]) == (used, "error")


def test_the_pm_timer_loses_no_wrap_while_interrupts_are_off():
    report = run("clock=pmtimer", program("long_hold"), shift=8)
    before, after = report.last("before"), report.last("after")
    seconds = (after["ns"] - before["ns"]) / 1e9
    assert seconds == pytest.approx(true_seconds(before, after), abs=2e-4)
    assert after["clock"] - before["clock"] in (109, 110)


@pytest.mark.parametrize("options, hardware", [
    ("clock=pit hz=18.2", ""), ("clock=pit hz=20000", ""), ("hz=18.2", NO_APIC),
    ("clock=pit tick=lapic", ""), ("clock=pmtimer tick=hpet hz=20000", "")])
def test_a_pc_that_runs_a_million_instructions_a_second_does_not_hang(options, hardware):
    report = run(f"seconds=1 {options}", shift=10, hardware=hardware)
    assert report.last("summary")["frames"] > 1 and report.last("done")["status"] == "ok"


@pytest.mark.parametrize("options", ["", "tick=lapic"])
def test_a_slow_callback_holds_back_no_sleep(options):
    slept = run(options, program("slow_call")).last("slept")
    assert 1000 <= slept["us"] <= 1030 and 9 <= slept["ticks_in_10_ms"] <= 11


# The manual promises the program 1/16 of the time that the tick leaves, and the tick leaves half.
@pytest.mark.parametrize("options, shift, hardware", [
    ("hz=20000", 7, ""), ("hz=20000 tick=lapic", 7, ""), ("hz=20000", 7, NO_APIC),
    ("hz=1000", 10, "")])
def test_the_program_keeps_its_share_beside_callbacks_of_any_rate(options, shift, hardware):
    shares = run(options, program("fast_calls"), shift=shift, hardware=hardware).all("share")
    assert len(shares) == 8
    assert min(each["loops"] / each["loops_alone"] for each in shares) >= 1 / 17, shares
    assert all(each["calls"] > 10 for each in shares)


def test_a_stopped_hpet_gives_way_to_another_counter():
    report = run("clock=hpet", program("stop_hpet"))
    before, after = report.last("before"), report.last("after")
    seconds = (after["ns"] - before["ns"]) / 1e9
    assert seconds == pytest.approx(true_seconds(before, after), abs=2e-3)
    assert report.last("second")["counter"] == "tsc"


@pytest.mark.parametrize("name", ["two_loops", "sleeper", "greedy"])
def test_a_handler_may_jump_away_although_the_tick_is_let_into_it(name):
    report = run("", built(f"docs/lessons/programs/{name}.c"), hardware=NO_APIC)
    assert report.last("done")["status"] == "ok"


def test_the_interrupts_that_a_callback_causes_count_as_its_time():
    assert run("", program("report_flood")).last("slept")["worst_late_us"] < 3000
