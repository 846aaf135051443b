"""Programs that come from DOS, with the habits that they had there."""

import random
import re
import subprocess

import pytest
from PIL import Image

from tests.boot.apps import make_app, program
from tests.boot.firmware import NO_MENU
from tests.boot.support import ROOT, canvas_of, run, start
from tests.boot.test_floppy import booting, make_floppy
from tools.records import Report

BIOS_PALETTE = """
    org 0x7C00
    mov ax, 0x0013 ; Set mode 13h.
    int 0x10
    mov ax, 0x1017 ; Copy CX entries of the DAC, from entry BX on, to ES:DX.
    xor bx, bx
    mov es, bx
    mov cx, 256
    mov dx, 0x8000
    int 0x10
    mov byte [es:0x8300], 1
    hlt
    jmp $ - 1
    times 510 - ($ - $$) db 0
    dw 0xAA55
"""
BLUR = """#include <timer18/report.h>
char pixels[] = {120, 120, (char)136, (char)136};
int add(int a, int b), unused_in_dos = 1;
int app_main(void)
{
    char mean = add(pixels[0] + pixels[1], pixels[2] + pixels[3]) >> 2;
    report("blur mean=%d title=%s", (unsigned char)mean, TITLE);
    return 0;
}
"""
ADD = """global add
%include "more.inc"
$add: mov eax, [esp + 4]
    add eax, [esp + 8]
    add eax, MORE
    ret
"""
CYCLE = """#include <timer18/canvas.h>
#include <timer18/pacer.h>
#include <timer18/palette.h>
#include <timer18/report.h>
#include <timer18/sprite.h>
%s
int app_main(void)
{
%s
    for (int i = 0; i < 256; i++)
        palette_set(i, colors_title[(i + 1) %% 256]);
    for (;;)
        pacer_show();
}
"""
DOS_FILES = {
    "port/GAME.C": """#include <timer18/report.h>
#include "inc/defs.h"
#include <far.h>
int more(void);
int app_main(void)
{
    int unused;
    report("game sum=%d", LIVES + BONUS + far_away() + more());
    return 0;
}
""",
    "port/inc/defs.h": '#include "lives.h"\n#if LIVES == 3\n#include "../../bonus.h"\n#endif',
    "port/inc/lives.h": "#define LIVES 3",
    "bonus.h": "#define BONUS 20\n",
    "lib/far.h": "\nstatic int far_away(void) { int idle; return 100; }\n",
    "port/MORE.ASM": 'global more\n%include "inc/more.inc"\nmore: mov eax, MORE\nret\n',
    "port/inc/more.inc": "%define MORE 4000",
}
FLAGS = """APP_FLAGS=-funsigned-char  '-DTITLE="$(a) `b` *"'\r"""


@pytest.fixture(scope="module")
def bios_palette(tmp_path_factory):
    """What the VGA's own BIOS sets, at 6 bits a channel."""
    folder = tmp_path_factory.mktemp("bios")
    (folder / "boot.asm").write_text(BIOS_PALETTE)
    subprocess.run(["nasm", "boot.asm"], cwd=folder, check=True)
    with start(kernel=None, hardware=f"-drive file={folder}/boot,format=raw") as qemu:
        qemu.wait_until(lambda: qemu.read_memory(0x8300, 1) == b"\1", "the palette")
        return qemu.read_memory(0x8000, 768)


def top_row(picture):
    return bytes(level >> 2 for level in picture.crop((0, 0, 256, 1)).tobytes())


def test_the_palette_starts_as_the_bios_sets_it(bios_palette):
    with start("", program("default_palette")) as qemu:
        qemu.wait_for("second", 2)
        assert top_row(canvas_of(qemu)) == bios_palette


def test_a_framebuffer_starts_with_the_same_palette(bios_palette, tmp_path):
    """From the floppy, whose small GRUB must also hold all that this menu entry needs."""
    grub = f"{NO_MENU}; set default=framebuffer; set framebuffer_mode=640x400x32"
    with booting(make_floppy(tmp_path, grub=grub, kernel=program("default_palette")), "") as qemu:
        assert qemu.wait_for("second", 2).last("display")["kind"] == "framebuffer"
        assert top_row(canvas_of(qemu)) == bios_palette


def test_the_screenshot_shows_a_program_that_has_faded_out_and_ended(bios_palette, tmp_path):
    output = make_app(ROOT / "tests/boot/programs/default_palette.c", tmp_path, "run", "EXACT=7",
                      "OPTIONS=seconds=0.1").stdout
    assert Report(output).last("done")["status"] == "ok" and "stopped reporting" not in output
    with Image.open(tmp_path / "screenshot.png") as screenshot:
        assert top_row(screenshot.resize((320, 200), Image.Resampling.NEAREST)) == bios_palette


def test_a_wait_without_volatile_is_found(tmp_path):
    output = make_app("tests/boot/programs/plain_counter.c", tmp_path, "run", "EXACT=10",
                      "OPTIONS=hz=100").stdout
    assert re.search(r"stopped reporting.* in app_main at \S*plain_counter.c:\d+.*\n.*volatile",
                     output), output


def test_flags_and_assembly_reach_the_program_and_only_changes_are_built(tmp_path):
    folder, build = tmp_path / "my port", tmp_path / "build"
    folder.mkdir()
    (folder / "blur.c").write_text(BLUR)
    (folder / "ADD.ASM").write_text(ADD, encoding="utf-8-sig", newline="\r\n")
    (folder / "more.inc").write_text("MORE equ 0\n")
    (folder / "twin.asm").write_text("global unused_in_dos\nunused_in_dos: dd 2\n")
    Image.new("RGB", (2, 2), "red").save(folder / "ship.png")

    def build_it(*arguments, **how):
        return make_app(folder, build, "all", build / "sprite.bmp", f"SPRITE={folder}/ship.png",
                        *arguments, **how).stdout

    def dates():
        return {path.name: path.stat().st_mtime_ns for path in build.rglob("*") if path.is_file()}

    build_it(FLAGS)
    assert run("", build / "timer18.elf").last("blur") == {"mean": 128, "title": "$(a) `b` *"}
    before = dates()
    assert build_it(FLAGS) == "" and dates() == before

    (folder / "more.inc").write_text("MORE equ 4\n")
    (folder / "old.asm").write_text(".MODEL SMALL\n")
    Image.new("RGB", (3, 2), "red").save(folder / "ship.png")
    assert "old.asm is left out" in build_it('APP_FLAGS=-DTITLE=\\"signed\\"')
    assert run("", build / "timer18.elf").last("blur") == {"mean": 1, "title": "signed"}
    assert all(dates()[name] != before[name] for name in ("pictures.o", "sprite.bmp"))

    (folder / "more.inc").write_text("\n")
    output = build_it(FLAGS, check=False)
    assert "ADD.ASM:5: error" in output and "undefined reference to `add'" in output, output
    assert "a quote in APP_FLAGS is not closed" in build_it("APP_FLAGS='-O0", check=False)


@pytest.mark.parametrize("ending", ["\x1a", "\x1a\x1a old text\r\n#error waste\r\n/* it's \0\xff"])
def test_ctrl_z_ends_a_source_and_messages_name_the_users_files(tmp_path, ending):
    top, build = tmp_path / "my игра", tmp_path / "build"

    def save(name, text):
        (top / name).parent.mkdir(parents=True, exist_ok=True)
        (top / name).write_bytes((text.replace("\n", "\r\n") + ending).encode("latin-1"))

    def build_it(*goals, **how):
        return make_app(top / "port", build, *goals, f"APP_FLAGS=-I'{top}/lib'", **how).stdout

    for name, text in DOS_FILES.items():
        save(name, text)
    (top / "port/arrow.c").write_text('/* \x1a */ char arrow[] = "\x1a";\n')  # These are no ends.
    output = build_it()
    assert re.findall(r"^(.*):\d+: (?:warning|error)", output, re.M) == [
        f"{top}/lib/far.h:2", f"{top}/port/GAME.C:7"], output
    assert "copies" not in output and "MORE.ASM" not in output, output
    assert run("", build / "timer18.elf").last("game")["sum"] == 4123
    lines = subprocess.check_output(["gdb", "-batch", "-ex", "list app_main", "-ex",
                                     "info line more", build / "timer18.elf"], errors="replace")
    assert "7\t    int unused;" in lines and f'Line 3 of "{top}/port/MORE.ASM"' in lines, lines
    assert build_it() == ""

    save("port/inc/more.inc", "\nmov eax, [\n")
    assert f"{top}/port/inc/more.inc:2: error" in build_it(check=False)
    save("bonus.h", "\nint wrong = ;\n")
    named = re.search(r"^(.*):2:13: error", build_it(check=False), re.M)[1]
    assert (top / "bonus.h").samefile(named)


def test_the_guides_way_keeps_the_indexes_and_the_palette_of_a_pcx(tmp_path):
    guide = (ROOT / "docs/sprites.md").read_text().partition("### Pictures that keep")[2]
    declarations, statements = re.search(r"```c\n(.*?)\n\n(.*?)```", guide, re.S).groups()
    (tmp_path / "main.c").write_text(CYCLE % (declarations, statements))
    colors = random.Random(18).randbytes(3 * 128) * 2  # Only their indexes tell the twins apart.
    picture = Image.frombytes("P", (256, 1), bytes(range(256)))
    picture.putpalette(colors)
    picture.save(tmp_path / "title.indexed.pcx")
    make_app(tmp_path, tmp_path / "build")
    with start("", tmp_path / "build/timer18.elf") as qemu:
        qemu.wait_for("second", 2)
        assert qemu.read_memory(0xA0000, 256) == bytes(range(256))
        assert top_row(canvas_of(qemu)) == bytes(level >> 2 for level in colors[3:] + colors[:3])
