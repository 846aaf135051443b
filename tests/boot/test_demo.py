"""What the demo shows, and what its keys and options do."""

import pytest
from PIL import Image, ImageChops

from tests.boot.support import ROOT, canvas_of, run, start, text_screen

BLUE, YELLOW, WHITE, RED = (0, 0, 42), (63, 63, 21), (63, 63, 63), (42, 0, 0)


def six_bits(image):
    return image.convert("RGB").point(lambda level: level >> 2)


def canvas(qemu):
    return six_bits(canvas_of(qemu))


def colors(picture, box):
    return {color for _, color in picture.crop(box).getcolors(65536)}


def scene_at_frame(qemu, number):
    """The canvas while that frame is on the screen, and the frame's record."""
    qemu.wait_for("frame", number)
    qemu.run_until_halted()
    picture, frame = canvas(qemu), qemu.report().last("frame")
    assert 25 < frame["y"] < 150, "the sprite must be clear of the texts"
    assert shows_sprite_at(picture, frame["x"], frame["y"])
    return picture, frame


def shows_sprite_at(picture, x, y):
    sprite = six_bits(Image.open(ROOT / "demo/art/sprite.bmp"))
    return all((picture.getpixel((x + i, y + j)) == sprite.getpixel((i, j)))
               != (sprite.getpixel((i, j)) == WHITE) for i in range(20) for j in range(20))


def test_the_scene_and_the_moving_sprite():
    with start("trace=frames") as qemu:
        before, first = scene_at_frame(qemu, 50)
        after, second = scene_at_frame(qemu, 120)
    assert (first["x"], first["y"]) != (second["x"], second["y"])
    assert colors(before, (128, 172, 192, 180)) == {BLUE, YELLOW}
    assert colors(before, (120, 184, 192, 192)) == {(0, 0, 0), WHITE}
    assert len(colors(before, (0, 30, 320, 170))) > 20
    changed = ImageChops.difference(before, after)
    for frame in first, second:
        changed.paste(0, (frame["x"], frame["y"], frame["x"] + 20, frame["y"] + 20))
    assert changed.crop((0, 24, 320, 172)).getbbox() is None  # it leaves no trail


def test_the_sprite_passes_behind_the_title_and_the_keys():
    def bars_with_sprite_at(lowest, highest):
        with qemu.steps_of(0.02):
            qemu.wait_until(lambda: lowest <= qemu.report().last("frame")["y"] <= highest, "it")
        qemu.run_until_halted()
        picture = canvas(qemu)
        return [picture.crop(box).tobytes() for box in [(0, 0, 320, 11), (0, 192, 320, 200)]]

    with start("trace=frames hz=100") as qemu:
        qemu.wait_for("frame", 2)
        assert (bars_with_sprite_at(0, 8) == bars_with_sprite_at(50, 150)
                == bars_with_sprite_at(177, 180))


def test_a_key_ends_in_readable_text_and_enter_runs_again():
    with start() as qemu:
        qemu.wait_for("second")
        qemu.press("x")
        assert qemu.wait_for("done").last("done")["status"] == "ok"
        text = text_screen(qemu)
        picture = qemu.screenshot()
        assert picture.size == (720, 400)
        assert "Frame rate       70.2" in text and "Enter: run again" in text

        # With the font restored, like letters look alike, unlike ones do not, and blanks are blank.
        shapes = {}
        for cell, character in enumerate(text):
            left, top = cell % 80 * 9, cell // 80 * 16
            lit = picture.crop((left, top, left + 9, top + 16)).convert("L").point(bool).tobytes()
            assert shapes.setdefault(character, lit) == lit
        assert len(set(shapes.values())) == len(shapes) > 20 and not any(shapes[" "])

        qemu.press("ret")
        qemu.wait_for("display", 2)
        qemu.wait_for_more("second")
        assert colors(canvas(qemu), (128, 172, 192, 180)) == {BLUE, YELLOW}


@pytest.mark.parametrize("hardware", ["", "-machine isapc -cpu 486"])
def test_b_reboots(hardware):
    with start("seconds=0.1", hardware=hardware) as qemu:
        qemu.wait_for("done")
        qemu.qmp("set-action", shutdown="pause")  # the runner turns a reset into a shutdown
        qemu.set_key("b", True)
        qemu.wait_until(lambda: qemu.qmp("query-status")["status"] == "shutdown", "the reset")


def test_keys_change_delay_motion_and_pacing():
    def settled(qemu):
        frames = qemu.wait_for_more("second", 3).all("frame")[-20:]
        steps = {max(abs(b[axis] - a[axis]) for axis in "xy") for a, b in zip(frames, frames[1:])}
        return 19e9 / (frames[-1]["tsc"] - frames[0]["tsc"]), steps

    with start("trace=frames delay=17") as qemu:
        qemu.wait_for("second")
        qemu.press("up", "up", "up", "down")
        fps, steps = settled(qemu)
        assert 38 < fps < 40 and steps >= {1, 2}  # 25 ms of work
        qemu.press("m")
        assert settled(qemu)[1] - {0} == {2}
        qemu.press("p")
        assert settled(qemu)[0] == pytest.approx(35.13, abs=0.01)
        assert not qemu.report().all("done")


BAD_OPTIONS = [
    ("screen=nope", "demo, race, clocks, calibration, interrupts, selftest, tour"),
    ("seconds=-1", "0 to"),
    ("delay=1001", "0 to 1000"),
    ("motion=jerky", "smooth, classic"),
    ("pacing=", "adaptive, retrace, fixed, free"),
    ("fps=0", "1 to 1000"),
    ("hz=18.1", "18.2 to 20000"),
    ("clock=sundial", "auto, tsc, hpet, pmtimer, pit"),
    ("trace=on", "off, frames"),
    ("transparent=pink", "RRGGBB"),
    ("скорость=9", "screen, seconds, delay"),
]


def test_each_bad_option_is_named_and_the_demo_runs_on():
    report = run(" ".join(option for option, _ in BAD_OPTIONS) + " seconds=0.5")
    for (option, allowed), error in zip(BAD_OPTIONS, report.all("error"), strict=True):
        assert option in error["message"] and allowed in error["message"]
    assert report.last("summary")["fps"] == pytest.approx(70.26, abs=0.01)
    assert report.last("done")["status"] == "error"


def test_a_bad_option_is_on_the_screen_and_in_the_summary():
    with start("hz=5 seconds=0.1") as qemu:
        qemu.wait_for("second")
        assert colors(canvas(qemu), (0, 32, 320, 42)) == {RED, WHITE}
        qemu.wait_for("done")
        assert "bad option hz=5: use 18.2 to 20000" in text_screen(qemu)


def test_options_as_people_type_them():
    report = run(' HZ = "18,2"   Seconds=0,3 \'Pacing=FIXED\' fps=10 fps=20 ')
    assert report.last("tick")["hz"] == pytest.approx(18.2065, abs=1e-4)
    assert report.last("summary")["fps"] == pytest.approx(20, rel=1e-3)
    assert report.last("done")["status"] == "ok"
