"""tools/sprite.py, run as make runs it. What it writes is read by the kernel's own decoder."""

import io
import os
import random
import struct
import subprocess
import sys
import zlib
from pathlib import Path

import pytest
from PIL import Image, ImageDraw

from tests.host import bmp_dump
from tests.host import bmp_writer as bmp

ROOT = Path(__file__).resolve().parents[2]
RED, BLUE, MAGENTA, WHITE, CLEAR = 0xFF0000FF, 0x0000FFFF, 0xFF00FFFF, 0xFFFFFFFF, 0


def saved(image, kind, **options):
    stream = io.BytesIO()
    image.save(stream, kind, **options)
    return stream.getvalue()


def png(width, height, depth=8, color_type=0, row=b"", transparent=None, more=()):
    """A one-row PNG, in the kinds that Pillow cannot write."""
    chunks = [b"IHDR" + struct.pack(">IIBB3x", width, height, depth, color_type)]
    chunks += [b"tRNS" + transparent] if transparent else []
    chunks += [*more, b"IDAT" + zlib.compress(b"\0" + row), b"IEND"]
    return b"\x89PNG\r\n\x1a\n" + b"".join(
        struct.pack(">I", len(chunk) - 4) + chunk + struct.pack(">I", zlib.crc32(chunk))
        for chunk in chunks)


def run(source, destination, folder=ROOT, **environment):
    return subprocess.run([sys.executable, "-m", "tools.sprite", "--", source, destination],
                          cwd=folder, env={**os.environ, "PYTHONPATH": str(ROOT), **environment},
                          capture_output=True, text=True, timeout=60)


@pytest.fixture
def convert(tmp_path):
    def convert_bytes(content, says=""):
        (tmp_path / "misnamed.txt").write_bytes(content)
        result = run(tmp_path / "misnamed.txt", tmp_path / "sprite.bmp")
        assert (result.returncode, result.stderr) == (0, "")
        assert says in result.stdout if says else result.stdout == ""
        return bmp_dump.decode(tmp_path / "sprite.bmp")
    return convert_bytes


def red_and_blue():
    image = Image.new("P", (2, 1))
    image.putpalette([255, 0, 0, 0, 0, 255])
    image.putpixel((1, 0), 1)
    return image


def xmp(size):
    return b"iTXtXML:com.adobe.xmp\0\1\0\0\0" + zlib.compress(b" " * size, 1)


EXACT = {
    "1.6 MB of xmp": (png(1, 1, row=b"\xff", more=[xmp(1_600_000)]), [WHITE], False),
    "webp": (saved(red_and_blue().convert("RGB"), "WEBP", lossless=True), [RED, BLUE], False),
    "webp with alpha": (saved(Image.new("RGBA", (1, 1), (1, 2, 3, 200)), "WEBP", lossless=True),
                        [0x010203C8], True),
    "pcx": (saved(red_and_blue().convert("RGB"), "PCX"), [RED, BLUE], False),
    "palette tga": (saved(red_and_blue(), "TGA", compression="tga_rle"), [RED, BLUE], False),
    "tga with alpha": (saved(Image.new("RGBA", (1, 1), (1, 2, 3, 200)), "TGA",
                             id_section=bytes(10)), [0x010203C8], True),
    "tga, a spare byte": (saved(Image.new("RGBA", (1, 1), (255, 0, 0, 0)), "TGA"), [RED], False),
    "rgb png": (saved(red_and_blue().convert("RGB"), "PNG"), [RED, BLUE], False),
    "rgba png": (png(2, 1, 8, 6, b"\1\2\3\x80\4\5\6\0"), [0x01020380, CLEAR], True),
    "grey and alpha png": (png(1, 1, 8, 4, b"\x40\x90"), [0x40404090], True),
    "palette png": (saved(red_and_blue(), "PNG", transparency=0), [CLEAR, BLUE], True),
    "16-bit grey": (png(2, 1, 16, 0, b"\x80\x80\xff\xff"), [0x808080FF, WHITE], False),
    "16-bit grey, keyed": (png(2, 1, 16, 0, b"\xff\xfe\xff\xff", b"\xff\xfe"), [0, WHITE], True),
    "1-bit grey, keyed": (png(2, 1, 1, 0, b"\x80", b"\0\1"), [CLEAR, 0xFF], True),
    "4-bit grey, keyed": (png(2, 1, 4, 0, b"\x3f", b"\0\3"), [CLEAR, WHITE], True),
    "16-bit rgb, keyed": (png(2, 1, 16, 2, b"\x12\x34" * 3 + b"\xff" * 6, b"\x12\x34" * 3),
                          [CLEAR, WHITE], True),
    "gif": (saved(red_and_blue(), "GIF"), [RED, BLUE], False),
    "transparent gif": (saved(red_and_blue(), "GIF", transparency=1), [RED, CLEAR], True),
    "animation": (saved(red_and_blue(), "GIF", save_all=True,
                        append_images=[Image.new("RGB", (2, 1), "lime")]), [RED, BLUE], False),
    "cmyk jpeg": (saved(Image.new("CMYK", (1, 1), (0, 255, 255, 0)), "JPEG", quality=100),
                  [RED], False),
}


@pytest.mark.parametrize("content, row, has_alpha", EXACT.values(), ids=EXACT)
def test_pixels_and_alpha_survive(convert, content, row, has_alpha):
    picture = convert(content)
    assert (picture.rows(), picture.has_alpha) == ([row], has_alpha)


def exif_block(*tags):
    """Each tag is a number, a type, a count and a value."""
    return b"Exif\0\0II*\0\x08\0\0\0" + struct.pack("<H", len(tags)) + b"".join(
        struct.pack("<HHII", *tag) for tag in tags) + bytes(4)


LEFT_IS_TOP = (0x0112, 3, 1, 6)
RESOLUTION_AS_TEXT = (0x011A, 2, 4, 0x616263)  # Pillow reads it, but cannot write it back


@pytest.mark.parametrize("tags", [[LEFT_IS_TOP], [LEFT_IS_TOP, RESOLUTION_AS_TEXT]],
                         ids=["sound", "odd tag"])
def test_a_photo_is_turned_upright_before_it_is_scaled(convert, tags):
    image = Image.new("L", (400, 200), "white")
    image.paste(0, (0, 0, 200, 200))
    rows = convert(saved(image, "PNG", exif=exif_block(*tags)), "from 200x400 to 80x160").rows()
    assert (rows[10][70], rows[150][10]) == (0x000000FF, WHITE)


@pytest.mark.parametrize("kind, size, scaled", [
    ("PNG", (256, 160), None), ("BMP", (257, 160), (256, 159)), ("GIF", (100, 320), (50, 160)),
    ("PNG", (9000, 1), (256, 1))])
def test_scaling_keeps_proportions_and_says_so(convert, kind, size, scaled):
    says = "scaled down from %dx%d to %dx%d" % (size + scaled) if scaled else ""
    picture = convert(saved(Image.new("RGB", size, "red"), kind), says)
    assert (picture.size, picture.has_alpha) == (scaled or size, False)
    assert {pixel for row in picture.rows() for pixel in row} == {RED}


def disc(mode, background):
    image = Image.new(mode, (700, 500), background)
    ImageDraw.Draw(image).ellipse((100, 50, 600, 450), "blue")
    return image


def test_scaling_leaves_no_fringe_of_a_key_color(convert):
    rows = convert(saved(disc("RGB", "magenta"), "PNG"), "scaled").rows()
    assert (rows[0][0], rows[80][112]) == (MAGENTA, BLUE)
    assert all(pixel == MAGENTA or pixel >> 24 <= 3 for row in rows for pixel in row)


@pytest.mark.parametrize("kind", ["PNG", "BMP"])
def test_scaling_keeps_alpha_and_hides_what_is_under_it(convert, kind):
    picture = convert(saved(disc("RGBA", (255, 0, 0, 0)), kind), "scaled")
    assert (picture.has_alpha, picture.rows()[0][0], picture.rows()[80][112]) == (True, CLEAR, BLUE)
    assert not any(picture.rgba[0::4])


def test_scaling_keeps_thin_lines(convert):
    image = Image.new("RGB", (1280, 800), "white")
    ImageDraw.Draw(image).line((0, 402, 1280, 402), "black")
    assert WHITE not in convert(saved(image, "PNG"), "scaled").rows()[80]


def test_exactly_100_megapixels_are_accepted(convert):
    image = Image.new("1", (10000, 10000), 1)
    assert convert(saved(image, "PNG", compress_level=1), "to 160x160").rows()[80][80] == WHITE


def halves(left, right):
    return [[left] * 256 + [right] * 256] * 2


LARGE_BMPS = {  # kinds that Pillow refuses, or whose alpha it drops
    "2 bits": (bmp.write(halves(0, 1), 2, palette=[0xFF0000, 0xFF], version=bmp.OS2_SHORT), BLUE),
    "4444": (bmp.write(halves(0xFF00, 0x000F), 16, compression=bmp.BIT_FIELDS, version=bmp.V3,
                       masks=(0xF00, 0xF0, 0xF, 0xF000)), CLEAR),
    "rle with gaps, wrong counts and no end mark": (
        bmp.assemble(512, 2, 8, (b"\xff\0" + bmp.END_OF_ROW) * 2, compression=bmp.RLE8,
                     palette=[0xFF0000], planes=0, colors_used=256), CLEAR),
}


@pytest.mark.parametrize("content, right", LARGE_BMPS.values(), ids=LARGE_BMPS)
def test_a_large_bmp_is_read_as_the_kernel_would(convert, content, right):
    row, = convert(content, "scaled").rows()
    assert (row[0], row[-1]) == (RED, right)


def test_with_no_compiler_pillow_reads_a_large_bmp_and_says_so(tmp_path):
    Image.new("RGB", (320, 200), "red").save(tmp_path / "large.bmp")
    result = run(tmp_path / "large.bmp", tmp_path / "sprite.bmp", PATH=str(tmp_path))
    assert result.returncode == 0 and "there is no working cc" in result.stdout
    assert bmp_dump.decode(tmp_path / "sprite.bmp").rows()[0][0] == RED


@pytest.mark.parametrize("length", [None, 60], ids=["sound", "cut short"])
def test_a_small_bmp_is_copied_for_the_kernel_to_judge(tmp_path, length):
    content = bmp.write([[1, 2, 3]], 32, version=bmp.V3)[:length]
    (tmp_path / "-кот, мой.bmp").write_bytes(content)
    assert run("-кот, мой.bmp", "-новая папка/a,b.bmp", tmp_path).returncode == 0
    assert (tmp_path / "-новая папка/a,b.bmp").read_bytes() == content


def test_the_destination_is_written_only_when_it_changes(convert, tmp_path):
    convert(png(1, 1, row=b"\0"))
    os.utime(tmp_path / "sprite.bmp", (1, 1))
    convert(png(1, 1, row=b"\0"))
    assert (tmp_path / "sprite.bmp").stat().st_mtime == 1
    assert convert(png(1, 1, row=b"\xff")).rows() == [[WHITE]]
    assert sorted(os.listdir(tmp_path)) == ["misnamed.txt", "sprite.bmp"]


NOISE = Image.frombytes("L", (300, 40), random.Random(1).randbytes(300 * 40))
BAD = {
    "invisible png": (png(2, 1, 8, 6, bytes(8)), "nothing of it would be seen"),
    "empty": (b"", "the file is empty"),
    "text": (b"hello", "not a BMP, PNG, GIF, JPEG, WebP, PCX or TGA"),
    "bmp header": (b"BM and then some words that are no header", "the BMP is damaged"),
    "png header": (saved(NOISE, "PNG")[:10], "the PNG is damaged or cut short"),
    "png checksum": (saved(NOISE, "PNG")[:-16] + bytes(4) + png(1, 1)[-12:], "the PNG is damaged"),
    "huge png": (png(10001, 10000), "10001x10000, the limit is 100 megapixels"),
    "huge gif": (b"GIF89a\xff\xff\xff\xff", "65535x65535, the limit is 100 megapixels"),
    "huge bmp": (bmp.assemble(50000, -50000, 24, b""), "the limit is 100 megapixels"),
    "large 64-bit bmp": (bmp.assemble(300, 1, 64, b""), "64 bits per pixel are not supported"),
    **{f"cut {kind}": (saved(NOISE, kind)[:3000], f"the {kind} is cut short")
       for kind in ("BMP", "PNG", "GIF", "JPEG", "TGA")},
    "cut WebP": (saved(NOISE, "WEBP")[:3000], "the WebP is damaged"),
}


def check_error(result, message):
    assert result.returncode == 1
    assert message in result.stderr and result.stderr.count("\n") == 1


@pytest.mark.parametrize("content, message", BAD.values(), ids=BAD)
def test_a_bad_file_gets_one_line_and_changes_nothing(tmp_path, content, message):
    (tmp_path / "bad").write_bytes(content)
    (tmp_path / "sprite.bmp").write_bytes(b"as before")
    check_error(run(tmp_path / "bad", tmp_path / "sprite.bmp"), message)
    assert (tmp_path / "sprite.bmp").read_bytes() == b"as before"


@pytest.mark.parametrize("source, destination, message", [
    ("absent.png", "out.bmp", "absent.png: no such file"),
    ("folder", "out.bmp", "folder: it is a folder"),
    ("x" * 300, "out.bmp", "cannot read it"),
    ("cat.png", "folder", "folder: cannot write it"),
    ("cat.png", "cat.png", "cat.png: the sprite would overwrite its own source"),
], ids=["absent", "folder", "unreadable", "unwritable", "same file"])
def test_bad_paths(tmp_path, source, destination, message):
    (tmp_path / "folder").mkdir()
    (tmp_path / "cat.png").write_bytes(png(1, 1, row=b"\0"))
    check_error(run(source, destination, tmp_path), message)
    assert sorted(os.listdir(tmp_path)) == ["cat.png", "folder"]
