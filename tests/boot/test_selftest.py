"""screen=selftest passes a healthy machine, and each check fails on one that has its fault."""

import re
import struct
import textwrap

import pytest

from tests.boot import faults
from tests.boot.support import MAY_OMIT, drift_ppm, run, start, true_seconds
from tests.boot.test_machines import MACHINES, is_mute
from tools.emulators.qemu import SLOW_TICK_HZ

CHECKS = ["tsc", "hpet", "pmtimer", "pit", "rtc", "irq0", "retrace", "display", "cpus", "stalls",
          "latency", "keyboard"]
QUICK = "screen=selftest soak=0.5"
OLD_PC = "-machine isapc -cpu 486"
OLD_PC_LACKS = {"tsc": "skip", "hpet": "skip", "pmtimer": "skip", "cpus": "skip"}
GREEN, ORANGE, RED = (0x60, 0xE0, 0x90), (0xFC, 0xA8, 0x40), (0xFC, 0x60, 0x68)


def not_passed(checks):
    """One whole self-test's records, as {name: result} of those that are no plain pass."""
    assert [check["name"] for check in checks] == CHECKS
    assert all(check["detail"] for check in checks)
    results = {check["name"]: "warning" if "warning" in check else check["result"]
               for check in checks}
    for check in checks:
        assert ("advice" in check) == (results[check["name"]] in ("fail", "warning"))
        lines = textwrap.wrap(f"{check['name']}: {check.get('advice')}", 39, break_on_hyphens=False)
        assert len(lines) <= 5, "the page has no room for this advice"
        assert "warning" not in check or check["result"] == "pass"
    return {name: result for name, result in results.items() if result != "pass"}


def states(qemu):
    return [record["state"] for record in qemu.report().all("selftest")]


def run_again(qemu):
    """Presses R, and returns the checks of the self-test that this starts."""
    starts = states(qemu).count("started")
    qemu.press("r")
    qemu.wait_until(lambda: (now := states(qemu)).count("started") > starts
                    and now[-1] == "finished", "the self-test")
    return qemu.report().all("check")[-len(CHECKS):]


def checks_after_fault(qemu, fault):
    """A self-test reprograms the timers when it has judged them, so the fault waits for its end."""
    qemu.wait_until(lambda: states(qemu)[-1:] == ["finished"], "the self-test")
    fault(qemu)
    return run_again(qemu)


def checks_after(fault, hardware=""):
    with start(QUICK, hardware=f"{hardware} {faults.WITH_GDB_STUB}") as qemu:
        return checks_after_fault(qemu, fault)


def detail(checks, name):
    return checks[CHECKS.index(name)]["detail"]


def banner(qemu):
    """The colour behind the verdict, in the 6 bits a channel that a VGA keeps."""
    qemu.run_for(0.5)  # The page is drawn after the records are written.
    return tuple(channel & 0xFC for channel in qemu.screenshot().getpixel((630, 40)))


@pytest.mark.parametrize("options", ["", "hz=18.2 delay=1000", "hz=3000 clock=pit"])
def test_a_healthy_machine_passes_even_if_time_is_up_first(options):
    report = run(f"{QUICK} seconds=0.1 {options}", shift=5 if "delay" not in options else 7)
    assert not_passed(report.all("check")) == {}
    assert report.last("selftest") == dict(state="finished", passed=12, failed=0, skipped=0,
                                           warnings=0)
    assert report.last("done")["status"] == "ok"


def test_the_verdict_stays_on_the_screen_after_the_run_until_enter():
    with start(f"{QUICK} seconds=0.1") as qemu:
        qemu.wait_for("done")
        assert banner(qemu) == GREEN
        assert qemu.report().lines[-1] == "done status=ok"
        qemu.press("ret")
        qemu.wait_for("selftest", 3)


SKIPPED = {
    "ISA PC": OLD_PC_LACKS, "no HPET": {"hpet": "skip"}, "no PIT": {"pit": "skip"},
    "no PIT or HPET": {"pit": "skip", "hpet": "skip"}, "standard VGA": {"retrace": "skip"},
    "no display": {"retrace": "skip", "display": "skip"}, "four CPUs": {}, "midnight": {},
    "no keyboard controller": {"keyboard": "skip"}}


@pytest.mark.parametrize("pc", [pc for pc in MACHINES if pc.boot == "-kernel" and not is_mute(pc)],
                         ids=lambda pc: pc.name)
def test_a_sound_machine_gets_no_failure_and_no_warning(pc):
    report = run(f"{QUICK} seconds=0.1", video=pc.video, hardware=pc.hardware, rtc=pc.rtc)
    results = not_passed(report.all("check"))
    assert set(results.values()) <= {"skip"}, report.text
    assert results == SKIPPED.get(pc.name, results)
    assert pc.tick in [latency["source"] for latency in report.all("latency")]
    assert report.last("done")["status"] == "ok"


def test_a_soak_loses_no_tick():
    """With no HPET, whose turn in the latency check could cost one that is QEMU's doing."""
    report = run("screen=selftest soak=4 seconds=0.1", shift=6, hardware="-machine hpet=off")
    assert report.last("stalls")["seconds"] > 1
    assert {second["lost"] for second in report.all("second")} == {0}


def test_a_soak_takes_its_time_and_costs_the_clocks_nothing():
    report = run("screen=selftest soak=8 seconds=12.5", shift=6)
    first, *_, last = report.all("second")
    assert 3 < report.last("stalls")["seconds"] <= 4
    assert 85 < report.last("soak")["percent"] < 95
    assert abs(drift_ppm(report)) < 1 and last["lost"] <= MAY_OMIT["hpet"]
    assert last["clock"] - first["clock"] == pytest.approx(
        true_seconds(first, last) * SLOW_TICK_HZ, abs=1.02)
    latencies = report.all("latency")
    assert [latency["source"] for latency in latencies] == ["pit", "hpet", "lapic"]
    for latency in latencies:
        assert 1000 < latency["samples"] < 1400
        # The pacer holds interrupts off for 40 us at a time, and none of that may show.
        assert 0 < latency["p50_us"] <= latency["p99_us"] < latency["p50_us"] + 2
        omitted_us = 1000 if MAY_OMIT[latency["source"]] else 0  # one period
        assert latency["p99_us"] <= latency["max_us"] < 100 + omitted_us


def test_hardware_that_breaks_is_blamed_and_nothing_else():
    """Two faults at a time, to save boots."""
    with start(QUICK, shift=6, hardware=faults.WITH_GDB_STUB) as qemu:
        expected = {}
        for pair in [[(faults.stop_hpet, "hpet", "has stopped"),
                      (faults.scramble_rtc, "rtc", "holds no valid time")],
                     [(faults.stop_pmtimer, "pmtimer", "has stopped"),
                      (faults.protect_video_memory, "display", "memory does not read back")]]:
            checks = checks_after_fault(qemu, lambda _: [fault(qemu) for fault, *_ in pair])
            expected |= {name: words for _, name, words in pair}
            assert not_passed(checks) == dict.fromkeys(expected, "fail")
            assert all(detail(checks, name).startswith(expected[name]) for name in expected)


def test_an_rtc_that_stops_is_blamed():
    checks = checks_after(faults.stop_rtc)
    assert not_passed(checks) == {"rtc": "fail"} and detail(checks, "rtc").startswith("has stopped")
    assert "wrong rate" in checks[CHECKS.index("rtc")]["advice"]  # a very slow RTC looks the same


def test_the_timer_that_is_1000_ppm_off_is_outvoted_and_a_crystals_usual_error_passes():
    with start(QUICK, hardware=faults.WITH_GDB_STUB) as qemu:
        for counter, name, ppm in [("hpet_counter", "hpet", 200), ("hpet_counter", "hpet", 1000),
                                   ("pmtimer_counter", "pmtimer", 1000),
                                   ("pit_counter", "pit", 1000), ("tsc_counter", "tsc", 1000)]:
            factor = 1 + ppm / 1e6
            checks = checks_after_fault(qemu, lambda _: faults.misstate_rate(qemu, counter, factor))
            assert not_passed(checks) == ({name: "fail"} if ppm > 500 else {})
            assert float(detail(checks, name).split()[0]) == pytest.approx(ppm, abs=2)
            faults.misstate_rate(qemu, counter, 1 / factor)


def test_two_timers_that_disagree_both_fail():
    checks = checks_after(lambda qemu: faults.misstate_rate(qemu, "pit_counter", 1.02),
                          hardware=OLD_PC)
    assert not_passed(checks) == {**OLD_PC_LACKS, "pit": "fail", "rtc": "fail"}
    assert detail(checks, "pit").startswith("+2.0% vs rtc at ")


@pytest.mark.parametrize("share", [0.5, 0.98, 2])
def test_a_pit_at_the_wrong_rate_is_blamed_and_no_other_chip(share):
    with start(f"{QUICK} soak=1") as qemu:
        qemu.wait_for("selftest")
        qemu.run_for(0.3)
        faults.set_irq0_divisor(qemu, round(1193 / share))
        checks = qemu.wait_for("selftest", 2).all("check")
        assert not_passed(checks) == {"pit": "fail", "irq0": "fail", "latency": "warning"}
        assert re.fullmatch(r"has a wrong period at [01] s", detail(checks, "pit"))
        assert banner(qemu) == RED


def test_chips_that_stop_late_in_a_soak_are_named_with_their_time():
    with start("screen=selftest soak=8", shift=6) as qemu:
        qemu.wait_for("selftest")
        qemu.run_for(5)
        faults.stop_rtc(qemu)
        faults.stop_pmtimer(qemu)
        checks = qemu.wait_for("selftest", 2).all("check")
    assert not_passed(checks) == {"pmtimer": "fail", "rtc": "fail"}
    assert detail(checks, "pmtimer") == "has stopped at 5 s"
    assert re.fullmatch(r"has stopped at [5-7] s", detail(checks, "rtc"))


def test_a_jump_of_the_rtc_is_named():
    """The same happens if a virtual machine is paused: every counter falls behind the RTC."""
    with start("screen=selftest soak=4", shift=6) as qemu:
        qemu.wait_for("selftest")
        qemu.run_for(3.5)
        faults.write_ports(qemu, (faults.RTC_INDEX, faults.RTC_MINUTES), (faults.RTC_DATA, 1))
        checks = qemu.wait_for("selftest", 2).all("check")
    assert not_passed(checks) == {"rtc": "fail"}
    assert re.fullmatch(r"jumped \+(59\.\d|60\.0) s at [45] s", detail(checks, "rtc"))


def hpet_table():
    """ACPI's HPET table, which names the usual address. QEMU fills in the checksum."""
    header = struct.pack("<4sIBB6s8sI4sI", b"HPET", 56, 1, 0, b"TEST", b"TEST", 1, b"TEST", 1)
    return header + struct.pack("<I4BQBHB", 0x8086A201, 0, 0, 0, 0, 0xFED00000, 0, 0, 0)


def test_a_dead_hpet_warns_and_a_required_check_may_not_be_skipped(tmp_path):
    """The same boot shows cpus=off, a USB keyboard, and a CPU that states no name."""
    (tmp_path / "hpet.aml").write_bytes(hpet_table())
    report = run(f"{QUICK} seconds=0.1 cpus=off require=cpus,tsc", shift=6,
                 hardware=f"-machine hpet=off,i8042=off -acpitable file={tmp_path}/hpet.aml "
                          "-smp 2 -cpu pentium3,+apic -device qemu-xhci -device usb-kbd")
    checks = report.all("check")
    assert not_passed(checks) == {"hpet": "warning", "cpus": "fail"}
    assert [detail(checks, name) for name in ("hpet", "cpus", "keyboard")] == [
        "in ACPI, but dead", "cpus=off", "USB"]
    assert [cpu["id"] for cpu in report.all("cpu")] == [0]
    assert report.last("machine").items() >= dict(
        cpu="GenuineIntel family 6 model 7", vendor="GenuineIntel", family=6, model=7, stepping=3,
        invariant_tsc=0).items()


def test_timers_that_never_interrupt_are_named():
    """The same boot shows a padded name, and a family and a model that need the extended fields."""
    report = run(f"{QUICK} seconds=0.1", shift=6,
                 hardware="-machine q35,pic=off -cpu 'qemu32,family=25,model=97,model-id=  A  B  '")
    assert not_passed(report.all("check")) == {"latency": "warning"}
    assert detail(report.all("check"), "latency") == "pit+hpet: never interrupts"
    assert report.last("machine").items() >= dict(cpu="A B", family=25, model=97).items()
