"""What a program draws: the pictures in its folder, and its own writes to the VGA."""

import random

import pytest
from PIL import Image, ImageOps

from tests.boot.apps import make_app, program
from tests.boot.support import ROOT, canvas_of, run, start

SHOW = """
#include <timer18.h>
#include <timer18/keys.h>
#include <timer18/pacer.h>
#include <timer18/report.h>
#include <timer18/sheet.h>

extern const struct sprite picture_back_ground, picture_sheet, picture_кот;

int app_main(void)
{
    struct sprite loaded; /* It must not take the palette entries of the others. */
    sprite_load_boot(&loaded);
    sprite_draw(&picture_back_ground, 0, 0);
    sprite_draw(&picture_sheet, 0, 10);
    sheet_draw(&picture_sheet, 288, 16, 32, 32, -5, 100, true);
    sprite_draw(&picture_кот, 200, 150);
    pacer_show();
    report("shown all=1");
    while (key_pressed() == KEY_NONE)
        pacer_show();
    return 0;
}
"""
OWN_NAMES = """
#include <timer18.h>
#include <timer18/canvas.h>
#include <timer18/run.h>
#include <timer18/sprite.h>

int vga_is_there = 2;
int sheet_draw(int n) { return n - vga_is_there; }
int app_main(void) { return sheet_draw(2); }
"""


def noise(size, colors):
    generator = random.Random(len(colors))
    return Image.frombytes("RGBA", size, b"".join(generator.choices(colors, k=size[0] * size[1])))


def as_vga(image):
    return image.convert("RGB").point(lambda channel: channel >> 2).tobytes()


def test_a_folders_pictures_are_shown_pixel_for_pixel_in_every_run(tmp_path):
    folder = tmp_path / "my game"
    folder.mkdir()
    (folder / "main.c").write_text(SHOW)
    screen = noise((320, 200), [bytes([255, 255, 255 - 4 * n, 255]) for n in range(60)])
    sheet = noise((320, 48), [bytes([4 * n, 0, 80, 255]) for n in range(60)] + [bytes(4)] * 9)
    cat = noise((8, 8), [b"\0\xff\0\xff", b"\xff\0\xff\0"])
    screen.convert("RGB").save(folder / "back-ground.BMP")
    sheet.save(folder / "sheet.png")
    cat.convert("RGB").save(folder / "кот.ff00ff.pcx")
    part = ImageOps.mirror(sheet.crop((288, 16, 320, 48)))
    for picture, place in (sheet, (0, 10)), (part, (-5, 100)), (cat, (200, 150)):
        screen.paste(picture, place, picture)

    assert "warning" not in make_app(folder, tmp_path / "build").stdout
    with start("", tmp_path / "build/timer18.elf", sprite=ROOT / "demo/art/sprite.bmp") as qemu:
        qemu.wait_for("shown")
        assert as_vga(canvas_of(qemu)) == as_vga(screen)
        qemu.press("esc")
        qemu.wait_for("done")
        qemu.press("ret")
        assert len(qemu.wait_for("shown", 2).all("sprite")) == 2
        assert as_vga(canvas_of(qemu)) == as_vga(screen)


@pytest.mark.parametrize("video", ["-vga std,retrace=precise", "-vga std", "-vga none"])
def test_a_program_is_told_whether_it_may_drive_the_vga(video):
    with start("", program("own_vga"), video=video) as qemu:
        there = qemu.wait_for("vga").last("vga")["there"]
        assert there == (video != "-vga none")
        if there:
            expected = Image.new("RGB", (320, 200))
            expected.paste((255, 255, 85), (0, 0, 320, 100))
            assert as_vga(canvas_of(qemu)) == as_vga(expected)


def test_a_program_may_have_these_names_for_itself(tmp_path):
    (tmp_path / "own.c").write_text(OWN_NAMES)
    make_app(tmp_path / "own.c", tmp_path / "build")
    assert run("", tmp_path / "build/timer18.elf").last("done")["status"] == "ok"
