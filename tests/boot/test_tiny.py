"""The tiny kernel, judged by the emulator's TSC and its screen."""

import pytest

from tests.boot.support import BUILD, canvas_of, make, start, text_screen, true_seconds
from tools.emulators.qemu import EXACT_TSC_HZ, SLOW_TICK_HZ

TINY = BUILD / "tiny.elf"


def sprite_box(picture):
    """The box around all that is gold."""
    return picture.getchannel("R").point(lambda level: 255 * (level > 240)).getbbox()


@pytest.mark.parametrize("machine, lowest_fps, highest_fps", [
    ({}, 69.5, 71),
    ({"video": "-vga std", "hardware": "-machine isapc -cpu pentium"}, 100, 10000),  # a fake bit
    ({"video": "-vga none", "hardware": "-machine q35"}, 40, 50),  # one that never ends
])
def test_it_keeps_time(machine, lowest_fps, highest_fps):
    with start(kernel=TINY, shift=7, **machine) as qemu:
        report = qemu.wait_for("second", 4)
    assert report.last("tsc")["hz"] == pytest.approx(EXACT_TSC_HZ, rel=10e-6)
    first, _, _, last = report.all("second")[:4]
    seconds = true_seconds(first, last)
    assert seconds == pytest.approx(3, abs=0.03)
    for count in ("clock", "irqs"):
        assert last[count] - first[count] == pytest.approx(seconds * SLOW_TICK_HZ, abs=1)
    assert lowest_fps <= last["fps"] <= highest_fps


def test_the_sprite_moves_and_leaves_no_trail():
    places = set()
    with start(kernel=TINY, shift=7) as qemu:
        for _ in range(3):
            qemu.wait_for_more("second")
            left, top, right, bottom = sprite_box(canvas_of(qemu))
            assert right - left <= 18 and bottom - top <= 18  # It may be in mid-step.
            places.add((left, top))
    assert len(places) > 1


def test_a_key_resets_the_clock():
    with start(kernel=TINY, shift=7) as qemu:
        qemu.wait_for("second")
        qemu.press("spc")
        before = qemu.wait_for("key").text.partition("key code=57\n")[0].count("\nsecond ")
        assert qemu.wait_for("second", before + 1).all("second")[before]["clock"] <= 19


def test_a_missing_pit_is_named_on_the_screen():
    with start(kernel=TINY, shift=10, hardware="-machine q35,pit=off") as qemu:
        assert "IRQ0" in qemu.wait_for("error").last("error")["message"]
        qemu.wait_until(lambda: "IRQ0, does not arrive." in text_screen(qemu), "the message")


def test_it_debugs_with_one_command(tmp_path):
    session = make("tiny-debug", f"BUILD={tmp_path}",
                   input="hbreak pit_interrupt\ncontinue\nprint frame->vector\nquit\n").stdout
    assert "$1 = 32" in session
