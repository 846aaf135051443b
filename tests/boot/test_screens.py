"""The race, calibration and interrupts screens: their keys, their figures and their pictures."""

import pytest
from pytest import approx

from tests.boot.support import MAY_OMIT, canvas_of, run, start, true_seconds
from tools.emulators.qemu import EXACT_TSC_HZ, QEMU_PIT_HZ, SLOW_TICK_HZ

SCREENS = ["demo", "race", "clocks", "calibration", "interrupts", "selftest"]
LANES = ["fixed_px_s", "classic_px_s", "smooth_px_s"]
PIT_COUNT_NS = 1e9 / QEMU_PIT_HZ
SPEAKER_BITS = 0b11  # of port 0x61: channel 2 runs, and reaches the speaker

# From demo/laboratory/look.c and race_screen.c.
BRIGHT, KEY, DIM, TEXT = 0xFFFFFF, 0xFFE050, 0x8090B4, 0xC4D0E8
ACCENT, GOOD, WARN, BAD = 0x50C0FF, 0x60E090, 0xFFA840, 0xFF6068
CARS = [0xFF80C8, 0xB8A0FF, ACCENT]
ROADS = [(51, 65), (77, 91), (103, 117)]


def next_record(qemu, name, action=(), **wanted):
    """Presses some keys, and returns the first record after that which has the wanted fields."""
    seen = len(qemu.report().all(name))
    qemu.press(*action)

    def matches():
        return [record for record in qemu.report().all(name)[seen:]
                if all(record[key] == value for key, value in wanted.items())]

    qemu.wait_until(matches, f"a `{name}` record with {wanted}")
    return matches()[0]


def pixels(image, color, top, bottom):
    """Where a colour is in some rows. A VGA keeps only the top 6 bits of each channel."""
    wanted = tuple(channel >> 2 for channel in color.to_bytes(3, "big"))
    rows = image.crop((0, top, image.width, bottom)).point(lambda channel: channel >> 2)
    return [(index % image.width, top + index // image.width)
            for index, pixel in enumerate(rows.getdata()) if pixel == wanted]


def whole_picture(qemu):
    """The canvas at the next moment when no frame is half drawn."""
    qemu.run_until_halted()
    return canvas_of(qemu)


@pytest.mark.parametrize("options", [
    "screen=race", "screen=calibration", "screen=interrupts", "screen=interrupts hz=10000"])
def test_a_screen_misses_no_retrace(options):
    report = run(f"{options} seconds=1.5")
    assert report.last("done")["status"] == "ok"
    assert report.last("summary")["missed"] == 0
    assert report.last("summary")["fps"] == approx(report.last("display")["refresh_hz"], rel=1e-3)


@pytest.mark.parametrize("screen", ["calibration", "interrupts"])
def test_a_screen_does_the_work_of_delay(screen):
    summary = run(f"screen={screen} delay=20 pacing=retrace seconds=0.3").last("summary")
    assert summary["fps"] == approx(35.1, abs=0.2)


def test_tab_walks_through_every_screen_and_escape_ends_the_run():
    with start() as qemu:
        qemu.wait_for("second")
        for screen in SCREENS[1:]:
            next_record(qemu, "second", ["tab"], screen=screen)
            image = whole_picture(qemu)
            assert len(pixels(image, BRIGHT, 0, 13)) > 100, f"{screen} has no title"
            assert (len(pixels(image, DIM, 180, 188)) > 100) == (screen == "race"), "display note"
            assert len(pixels(image, KEY, 189, 200)) > 100, f"{screen} names no keys"
        next_record(qemu, "second", ["tab"], screen="demo")
        assert next_record(qemu, "done", ["esc"])["status"] == "ok"


@pytest.mark.parametrize("options, fps, classic_step", [
    ("", 70.26, 1),
    ("pacing=fixed fps=40", 40, 2),
    ("pacing=fixed fps=200", 200, 0),
    ("pacing=retrace delay=30", 70.26 / 3, 3),
])
def test_only_measured_time_keeps_the_speed(options, fps, classic_step):
    *_, before, race = run(f"screen=race seconds=3.3 {options}").all("race")
    true_fps = race["frames"] / true_seconds(before, race)
    assert true_fps == approx(fps, rel=2e-3)
    assert race["fps"] == approx(true_fps, rel=1e-3)
    assert [race[lane] for lane in LANES] == approx([fps, classic_step * fps, 70], rel=2e-3)


def test_race_keys_set_the_delay_and_the_pacing():
    with start("screen=race delay=13") as qemu:
        qemu.wait_for("second")
        late = next_record(qemu, "race", ["up", "up"], delay_ms=17, pacing="adaptive")
        assert 50 < late["fps"] < 1000 / 17
        assert next_record(qemu, "race", ["p"], pacing="retrace")["fps"] == approx(35.1, abs=0.3)
        on_time = next_record(qemu, "race", ["down"] * 3, delay_ms=10)
        assert on_time["fps"] == approx(70.26, abs=0.3)


def test_the_cars_stand_where_their_speeds_put_them():
    def true_px(image):
        """How far the marker has come, which moves at exactly 70 px/s."""
        [(x, _)] = pixels(image, BRIGHT, ROADS[2][0], ROADS[2][0] + 1)
        return x - start_x

    start_x = 26
    with start("screen=race pacing=fixed fps=40") as qemu, qemu.steps_of(0.25):
        qemu.wait_for("race", 4)  # the first lap began before the frame rate was known
        qemu.wait_until(lambda: true_px(whole_picture(qemu)) < 100, "a new lap")
        qemu.wait_until(lambda: true_px(whole_picture(qemu)) > 100, "the middle of the lap")
        image = whole_picture(qemu)
    cars = [max(pixels(image, color, *road))[0] + 1 - start_x for color, road in zip(CARS, ROADS)]
    assert cars == approx([true_px(image) * px_s / 70 for px_s in (40, 80, 70)], abs=3)
    # A frame of 25 ms is 1.76 refreshes, and a refresh is 14 rows of the graph.
    rows = [len({y for _, y in pixels(image, color, 134, 176)}) for color in (ACCENT, WARN)]
    assert rows == approx([14, 0.76 * 14], abs=1.5)


def test_calibration_runs_again_and_leaves_the_clock_alone():
    with start("screen=calibration hz=10000 trace=frames") as qemu:
        qemu.wait_for("second")
        images = []
        for _ in range(4):
            next_record(qemu, "calibration", ["r"])
            qemu.wait_for_more("frame")
            images.append(whole_picture(qemu))
        report = qemu.wait_for_more("second")
    runs = report.all("calibration")
    assert len(runs) == 5 and len({result["samples"] for result in runs}) > 1
    for result in runs:
        assert result["reference"] == "pit"
        assert result["hz"] == approx(EXACT_TSC_HZ, rel=5e-6)
        # Samples spread evenly over a count lie a quarter of it from its middle, on average.
        assert result["residual_ns"] == approx(PIT_COUNT_NS / 4, rel=0.15)

    first, *_, last = report.all("second")
    assert last["counter"] == "tsc"
    at_boot_rate = (last["tsc"] - first["tsc"]) / report.last("tsc")["hz"] * 1e9
    assert last["t_ns"] - first["t_ns"] == approx(at_boot_rate, abs=100)

    assert any(pixels(image, BAD, 51, 102) for image in images), "no tick spoiled a sample"
    for image, result in zip(images, runs[1:]):
        assert len(pixels(image, ACCENT, 51, 102)) > 200
        assert len(pixels(image, BAD, 51, 102)) <= 9 * result["rejected"]  # a mark is 3 by 3
        curve = pixels(image, GOOD, 130, 178)
        assert max(curve)[1] - min(curve)[1] > 20, "the error bound does not fall"


@pytest.mark.parametrize("hardware, reference, has_bursts", [
    ("-machine q35,pit=off", "hpet", True),
    ("-machine q35,pit=off,hpet=off", "pmtimer", True),
    ("-machine pc,pit=off,hpet=off,acpi=off", "rtc", False),
    ("-cpu 486", "none", False),
])
def test_calibration_on_other_machines(hardware, reference, has_bursts):
    with start("screen=calibration", hardware=hardware) as qemu:
        qemu.wait_for("second")
        result = next_record(qemu, "calibration", ["r"])
        qemu.wait_for_more("second", 2)
        image = whole_picture(qemu)
    assert result["reference"] == reference
    assert result["hz"] == (0 if reference == "none" else approx(EXACT_TSC_HZ, rel=1e-4))
    assert (result["points"] > 0) == has_bursts
    assert result["residual_ns"] < PIT_COUNT_NS / 4
    assert len(pixels(image, ACCENT if has_bursts else TEXT, 51, 102)) > 100


@pytest.mark.parametrize("hardware", ["", "-machine q35,pit=off", "-machine q35,pit=off,hpet=off"])
def test_the_tick_figures_agree_with_exact_time(hardware):
    report = run("screen=interrupts seconds=3.3", hardware=hardware)
    *_, before, window = report.all("interrupts")
    seconds = true_seconds(before, window)
    source = report.last("tick")["source"]
    assert window["lost"] <= MAY_OMIT[source]
    lost = window["lost"] - before["lost"]
    assert window["irqs"] + lost == pytest.approx(window["hz"] * seconds, abs=1.1)
    assert window["cpu_pct"] == approx(
        window["irqs"] * window["handler_ns"] / 1e9 / seconds * 100, rel=1e-3)
    assert 50 * 32 < window["handler_ns"] < 1000 * 32  # an instruction takes 32 ns
    by_alarm = source == "lapic"  # that way to the handler is longer
    omitted_ns = lost * 1e9 / window["hz"] / window["irqs"]  # their part of the mean
    assert 0 < window["latency_ns"] - omitted_ns < (10000 if by_alarm else 5000)


def test_a_cpu_twice_as_fast_halves_the_handler_time():
    slow, fast = (run("screen=interrupts seconds=2.2", shift=shift).last("interrupts")
                  for shift in (5, 4))
    assert fast["handler_ns"] == approx(slow["handler_ns"] / 2, rel=0.05)


def test_keys_change_the_rate_until_the_screen_is_left():
    with start("screen=interrupts") as qemu:
        usual = qemu.wait_for("interrupts", 2).last("interrupts")
        fast = next_record(qemu, "interrupts", ["up"] * 2, hz=approx(5000, rel=0.01))
        assert fast["irqs"] == approx(5000, rel=0.03)
        assert fast["cpu_pct"] == approx(5 * usual["cpu_pct"], rel=0.1)
        slow = next_record(qemu, "interrupts", ["down"] * 5, hz=approx(SLOW_TICK_HZ, rel=1e-3))
        assert slow["irqs"] in (18, 19, 20)
        qemu.press("down")
        assert qemu.wait_for_more("interrupts", 2).last("interrupts")["hz"] == slow["hz"]
        assert next_record(qemu, "tick", ["tab"])["hz"] == qemu.report().all("tick")[0]["hz"]


def test_holding_interrupts_off_loses_ticks_but_no_time():
    def late_bar():
        return [x for x, _ in pixels(whole_picture(qemu), ACCENT, 103, 166) if x > 269]  # > 10 ms

    with start("screen=interrupts") as qemu:
        qemu.wait_for("interrupts")
        assert not late_bar()
        assert next_record(qemu, "hold", ["h"])["ms"] == 50
        report = qemu.wait_for_more("interrupts", 2)
        assert late_bar()
    window = report.last("interrupts")
    assert window["lost"] in (49, 50)
    assert window["latency_max_ns"] == approx(49.5e6, abs=0.6e6)
    first, *_, last = report.all("second")
    ticks = last["irqs"] + last["lost"] - first["irqs"] - first["lost"]
    assert ticks == approx(window["hz"] * true_seconds(first, last), abs=1.1)


def test_the_speaker_sounds_until_told_to_stop_or_the_screen_is_left():
    def is_sounding():
        return int(qemu.monitor("i/b 0x61").split()[-1], 16) & SPEAKER_BITS == SPEAKER_BITS

    with start("screen=interrupts") as qemu:
        qemu.wait_for("second")
        for hz in (440, 0, 440):
            next_record(qemu, "interrupts", ["s"], speaker_hz=hz)
            assert is_sounding() == bool(hz)
        next_record(qemu, "done", ["esc"])
        assert not is_sounding()


def test_a_slow_pcs_latency_holds_no_extra_period():
    window = run("screen=interrupts hz=4500 seconds=2.2", shift=8).last("interrupts")
    assert window["hz"] == approx(4500, rel=0.01)
    assert 20 * 256 < window["latency_ns"] < 80 * 256  # an instruction takes 256 ns


def test_a_slow_pc_at_the_fastest_tick_still_shows_a_live_picture():
    report = run("screen=interrupts hz=20000 seconds=2", shift=7)
    assert report.last("ready")["t_ns"] < 1.5e9
    assert report.last("summary")["fps"] > 35


def test_h_held_down_leaves_the_picture_live():
    with start("screen=interrupts trace=frames") as qemu:
        qemu.wait_for("second")
        # Five presses come during each hold of 50 ms.
        qemu.wait_until(lambda: qemu.press("h") or len(qemu.report().all("hold")) > 10, "ten holds")
        text = qemu.report().text
    assert "hold ms=50\nhold " not in text
