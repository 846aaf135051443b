"""The benchmark's own instruments, each against a case with a known answer."""

import pytest

from tests.boot.support import BUILD, ROOT, run, start
from tools.bench import alarms, calibration, clocks, frames, linux, manual
from tools.bench.part import Part
from tools.bench.runner import Runner
from tools.emulators.qemu import EXACT_TSC_HZ, QemuEnded
from tools.records import Report


@pytest.mark.parametrize("hardware", ["", "-machine q35,pit=off"])
def test_the_baseline_is_a_fair_one(hardware):
    report = run("", kernel=BUILD / "bench/two_point.elf", hardware=hardware)
    assert report.last("two_point")["hz"] == pytest.approx(EXACT_TSC_HZ, rel=40e-6)


def test_a_bouncing_sprites_path_is_unfolded():
    assert frames.unfold([0, 4, 8, 8, 4, 0, 4], limit=10)[-3:] == [16, 20, 24]


def test_a_late_frame_shows_in_the_figures():
    report = run("trace=frames seconds=1 pacing=retrace delay=17")
    figures = frames.judge(report)
    assert figures["fps"] == pytest.approx(70.26 / 2, abs=0.05)
    assert figures["missed"] == figures["frames"]
    assert figures["speed"] == pytest.approx(70, abs=1)


def test_with_slow_ports_the_jitter_is_no_longer_than_one_poll():
    """A poll takes 1 us for the port, and about 0.3 us for its instructions."""
    figures = frames.judge(run("trace=frames seconds=4", kernel=BUILD / "bench/slow_ports.elf"))
    assert figures["missed"] == 0 and figures["jitter_us"] <= 1.6


def test_each_call_is_compared_with_its_own_peer_in_linux():
    def late(p99_ns: int) -> dict[str, int]:
        return {"least_ns": 0, "p50_ns": 0, "p99_ns": p99_ns, "most_ns": p99_ns}

    table = alarms.table({
        "Linux": {"hrtimer_interrupt": late(30), "clock_nanosleep": late(200)},
        "irq0": {"instructions": 1},
        "hz=1000": {"read_ns": 32, "timer_after": late(10), "clock_sleep": late(50),
                    "overloaded_sleep": late(100)}})
    rows = [line.strip("| ").split(" | ") for line in table.splitlines() if "`hz=1000`" in line]
    assert {row[0]: row[-1] for row in rows} == {
        "`timer_after`": "3.00", "`clock_sleep`": "4.00", "`clock_sleep` under overload": "-"}


def test_a_slow_clock_shows_in_the_figures():
    report = Report("boot version=1\n"
                    "second tsc=0 t_ns=0 clock=0 irqs=0 lost=0 counter=pit\n"
                    "second tsc=10000 t_ns=9000000000 clock=164 irqs=75 lost=25 counter=pit\n"
                    "summary frames=1\n")
    figures = clocks.judge(report, tsc_hz=1000)
    assert (round(figures["ticks_off"]), figures["us_off"], figures["lost_pct"]) == (-18, -1e6, 25)


def test_a_bound_holds_only_if_it_covers_the_error():
    assert [calibration.bound_holds({"true_hz": 1e9, "timer18": {"hz": hz, "error_ppm": 1}})
            for hz in (1e9 - 1100, 1e9 - 900, 1e9 + 1100)] == [False, True, False]


def test_linuxs_time_is_read_from_its_last_pit_count():
    trace = "".join(f"memory_region_ops_read cpu 0 mr 0x1 addr 0x42 value {byte:#x} size 1 "
                    "name 'pit'\n" for byte in (0xF0, 0xFF, 0x56, 0xFB))
    assert linux.quick_method_ms(trace) == pytest.approx(1, abs=0.001)


def test_a_command_to_a_qemu_that_has_ended_names_the_cause():
    with start() as qemu:
        qemu.process.kill()
        qemu.process.wait()
        with pytest.raises(QemuEnded, match="QEMU ended during screendump"):
            qemu.screenshot()


def test_a_failed_job_costs_only_its_own_part(tmp_path):
    def fail():
        raise RuntimeError("no boot")

    (tmp_path / "bad.json").write_text("stale")
    parts = {"bad": Part(lambda _: {"one": fail, "two": dict}, str),
             "good": Part(lambda _: {"one": dict}, str, real_time=True)}
    assert Runner(parts, False, tmp_path).run() == ["bad"]
    assert [file.name for file in tmp_path.iterdir()] == ["good.json"]


def test_a_table_replaces_only_what_is_between_its_markers():
    page = (ROOT / "docs/measurements.md").read_text()
    once = manual.fill(page, "hour", "NEW")
    assert manual.fill(manual.fill(page, "hour", "OLD"), "hour", "NEW") == once
    assert once.count("NEW") == 1 and once.count("<!--") == page.count("<!--")
    with pytest.raises(ValueError, match="bench:missing"):
        manual.fill(page, "missing", "NEW")
