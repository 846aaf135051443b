"""The laws of time in cases that the generator does not make: it breaks only one chip, only once,
and its simulated PC has no serial port and no screen."""

import pytest

from tests.boot.apps import program
from tests.boot.support import run

A_486, A_PENTIUM = "-machine isapc -cpu 486", "-machine isapc -cpu pentium"
STOP_PIT, MASK_LINES, END_RTC_IRQ, RESET_RTC, WAIT_FOR_CLOCK, DO_IT_AGAIN = (
    1 << bit for bit in range(6))


def run_program(name, options, hardware):
    return run(options, program(name), hardware=hardware, video="-vga none")


def clock_error_ms(report):
    before, after = report.last("before"), report.last("after")
    return ((after["ns"] - before["ns"]) - (after["tsc"] - before["tsc"])) / 1e6


@pytest.mark.parametrize("wait", [0, WAIT_FOR_CLOCK], ids=["sleep", "Clock"])
@pytest.mark.parametrize("faults", [MASK_LINES, STOP_PIT | END_RTC_IRQ, STOP_PIT | RESET_RTC])
@pytest.mark.parametrize("hardware, most_ms", [(A_486, 4000), (A_PENTIUM, 2)])
def test_no_wait_hangs_when_every_interrupt_ends_at_once(hardware, most_ms, faults, wait):
    report = run_program("break_chips", f"delay={faults | wait}", hardware)
    assert report.all("warning")
    assert abs(clock_error_ms(report)) < most_ms


def test_a_pit_that_is_the_only_counter_and_keeps_failing_ends_the_run():
    report = run_program("break_chips", f"delay={STOP_PIT | DO_IT_AGAIN}", A_486)
    assert "the PIT" in report.last("error")["message"]
    assert report.last("done")["status"] == "error"


@pytest.mark.parametrize("hardware", ["", A_PENTIUM])
def test_other_counters_make_up_what_a_stopped_pit_has_lost(hardware):
    report = run_program("break_chips", f"delay={STOP_PIT} clock=pit", hardware)
    assert report.all("warning")
    assert abs(clock_error_ms(report)) < 2


@pytest.mark.parametrize("is_held", [0, 1])
@pytest.mark.parametrize("options, hardware", [
    ("", ""), ("tick=hpet", ""), ("tick=lapic", ""), ("", A_486), ("", A_PENTIUM)])
def test_a_restless_rate_costs_no_time_and_no_callback(options, hardware, is_held):
    report = run_program("restless_rate", f"delay={is_held} {options}", hardware)
    assert abs(clock_error_ms(report)) < 3
    assert report.last("callback")["calls"] >= 1000 - 20  # A tick of 50 Hz may owe the last calls.


@pytest.mark.parametrize("options, hardware", [
    ("", ""), ("tick=lapic", ""), ("clock=pit", ""), ("hz=20000", ""), ("", A_486)])
def test_the_main_programs_records_cost_no_callback(options, hardware):
    assert run_program("chatty", options, hardware).last("callback")["calls"] >= 1000 - 1


@pytest.mark.parametrize("call_ms", [3, 5, 10])
def test_handlers_that_hide_the_retrace_do_not_make_it_fake(call_ms):
    report = run(f"delay={call_ms}", program("crowded_frames"))
    assert [display["retrace"] for display in report.all("display")] == ["real"]
    assert report.last("shown")["longest_ms"] < 200


@pytest.mark.parametrize("sleeps", [0, 1])
@pytest.mark.parametrize("hz", [18.2, 70])
@pytest.mark.parametrize("hardware", [A_486, A_PENTIUM])
def test_a_slow_tick_costs_no_callback(hardware, hz, sleeps):
    report = run_program("busy_game", f"hz={hz} delay={sleeps}", hardware)
    assert report.last("callback")["calls"] >= 400 - 22  # Two ticks of 55 ms may owe their calls.
    assert not report.all("warning")


def test_a_tick_that_moves_leaves_irq8_to_the_programs_handler():
    report = run_program("rtc_and_pit", "", "")
    assert report.last("tick")["source"] != "pit"
    assert abs(report.last("handler")["calls"] - 256) <= 1


@pytest.mark.parametrize("hardware", ["", A_PENTIUM])
def test_an_irq8_handler_is_called_after_each_new_install(hardware):
    rounds = run_program("rtc_and_pit", "", hardware).all("again")
    assert len(rounds) == 6 and min(each["calls"] for each in rounds) >= 3  # 16 Hz for 0.25 s


@pytest.mark.parametrize("hardware", ["", A_486])
def test_a_handler_in_step_with_the_retrace_freezes_no_frame(hardware):
    report = run("", program("music_player"), hardware=hardware)
    assert [display["retrace"] for display in report.all("display")] == ["real"]
    assert report.last("shown")["longest_ms"] < 50


@pytest.mark.parametrize("hz", [12000, 13000])
def test_the_watchdog_costs_no_fast_tick(hz):
    assert run(f"seconds=2 hz={hz} pacing=fixed fps=10").last("second")["lost"] == 0
