"""The kernel's BMP reader, on generated files of every kind and on the BMP Suite."""

import csv
import os
import random
import zlib
from pathlib import Path

import pytest

from tests.host import bmp_dump
from tests.host import bmp_writer as bmp

SUITE_REFUSALS = {
    "q/pal1huffmsb.bmp": "Huffman",
    "q/rgb24png.bmp": "PNG compression",
    "q/rgb24rle24.bmp": "RLE24",
    "q/rgba64.bmp": "64 bits",
}
RED, GREEN, CLEAR = 0xFF0000FF, 0x00FF00FF, 0
TWO_COLORS = [0xFF0000, 0x00FF00]
ARGB = (0xFF0000, 0xFF00, 0xFF, 0xFF000000)


@pytest.fixture
def decode(tmp_path):
    def decode_bytes(content):
        (tmp_path / "picture.bmp").write_bytes(content)
        return bmp_dump.decode(tmp_path / "picture.bmp")
    return decode_bytes


def noise(bits, width=13, height=5):
    generator = random.Random(bits)
    return [[generator.getrandbits(bits) for _ in range(width)] for _ in range(height)]


def opaque(rows):
    return [[(rgb & 0xFFFFFF) << 8 | 0xFF for rgb in row] for row in rows]


def check_indexed(decode, bits, index_bits=None, width=13, **options):
    rows = noise(index_bits or bits, width)
    palette = noise(24, 1 << (index_bits or bits))[0]
    picture = decode(bmp.write(rows, bits, palette=palette, **options))
    assert picture.rows() == opaque([[palette[index] for index in row] for row in rows])
    assert not picture.has_alpha


@pytest.mark.parametrize("bits", [1, 2, 4, 8])
@pytest.mark.parametrize("width", [1, 7, 32, 33])
def test_palette_depths_and_row_padding(decode, bits, width):
    check_indexed(decode, bits, width=width)


@pytest.mark.parametrize("version", [bmp.CORE, bmp.OS2_SHORT, bmp.V1, bmp.V2, bmp.V3, bmp.OS2,
                                     bmp.V4, bmp.V5])
def test_header_versions_with_a_short_palette(decode, version):
    check_indexed(decode, 8, index_bits=3, version=version)


@pytest.mark.parametrize("options", [{"top_down": True}, {"colors_used": 0}, {"gap": 101}], ids=str)
def test_layouts(decode, options):
    check_indexed(decode, 4, **options)


@pytest.mark.parametrize("bits, compression", [(4, bmp.RLE4), (8, bmp.RLE8)])
@pytest.mark.parametrize("width", [1, 6, 11, 14, 256])
def test_run_lengths(decode, bits, compression, width):
    check_indexed(decode, bits, index_bits=2, width=width, compression=compression)


def rle8(data, width=3, height=2):
    return bmp.assemble(width, height, 8, data, compression=bmp.RLE8, palette=TWO_COLORS)


def test_pixels_that_runs_skip_are_transparent(decode):
    picture = decode(rle8(b"\1\0" + bmp.SKIP + b"\1\1" + b"\1\1" + bmp.END_OF_PICTURE, height=3))
    assert picture.has_alpha
    assert picture.rows() == [[CLEAR] * 3, [CLEAR, CLEAR, GREEN], [RED, CLEAR, CLEAR]]


def test_runs_may_cover_the_row_padding_and_lack_the_end_mark(decode):
    assert decode(rle8(b"\4\0" + bmp.END_OF_ROW + b"\4\1")).rows() == [[GREEN] * 3, [RED] * 3]


def test_an_rle4_run_alternates_two_colors(decode):
    file = bmp.assemble(3, 1, 4, b"\3\x10\0\1", compression=bmp.RLE4, palette=TWO_COLORS)
    assert decode(file).rows() == [[GREEN, RED, GREEN]]


@pytest.mark.parametrize("options", [{}, {"top_down": True}, {"version": bmp.CORE},
                                     {"palette": TWO_COLORS}, {"version": bmp.V5, "masks": ARGB}],
                         ids=str)
def test_24_bits(decode, options):
    picture = decode(bmp.write(noise(24), 24, **options))
    assert (picture.rows(), picture.has_alpha) == (opaque(noise(24)), False)


def test_the_largest_picture(decode):
    assert decode(bmp.write(noise(24, 256, 160), 24)).rows() == opaque(noise(24, 256, 160))


def test_the_last_row_may_be_unpadded(decode):
    assert decode(bmp.assemble(1, 1, 24, b"\0\0\xff")).rows() == [[RED]]


def expected_pixel(packed, masks):
    channels = [round((packed & mask) * 255 / mask) for mask in masks] + [255]
    return int.from_bytes(bytes(channels[:4]), "big") if channels[3] else CLEAR


@pytest.mark.parametrize("bits, version, compression, masks", [
    (16, bmp.V1, bmp.PLAIN, (0x7C00, 0x03E0, 0x001F)),
    (16, bmp.V1, bmp.BIT_FIELDS, (0xF800, 0x07E0, 0x001F)),
    (16, bmp.V3, bmp.BIT_FIELDS, (0x7C00, 0x03E0, 0x001F, 0x8000)),
    (16, bmp.V5, bmp.BIT_FIELDS, (0x0F00, 0x00F0, 0x000F, 0xF000)),
    (32, bmp.V1, bmp.PLAIN, ARGB),
    (32, bmp.V1, bmp.BIT_FIELDS, ARGB[:3]),
    (32, bmp.V1, bmp.ALPHA_BIT_FIELDS, ARGB),
    (32, bmp.V2, bmp.BIT_FIELDS, (0xFF000000, 0xFF0000, 0xFF00)),
    (32, bmp.V3, bmp.BIT_FIELDS, (0xFF000000, 0xFF0000, 0xFF00, 0xFF)),
    (32, bmp.V4, bmp.BIT_FIELDS, (0x3FF00000, 0xFFC00, 0x3FF, 0xC0000000)),
    (32, bmp.V5, bmp.BIT_FIELDS, (0xFFFFFFF0, 0xC, 0x3)),
])
def test_bit_fields(decode, bits, version, compression, masks):
    picture = decode(bmp.write(noise(bits), bits, version=version, compression=compression,
                               masks=() if compression == bmp.PLAIN else masks))
    assert picture.rows() == [[expected_pixel(n, masks) for n in row] for row in noise(bits)]
    assert picture.has_alpha == (len(masks) == 4)


@pytest.mark.parametrize("alpha, declared, has_alpha", [
    (0x00, False, False), (0x00, True, False), (0xFF, False, False), (0xFF, True, True)])
def test_uniform_alpha_is_opaque(decode, alpha, declared, has_alpha):
    options = {"version": bmp.V5, "compression": bmp.BIT_FIELDS, "masks": ARGB} if declared else {}
    picture = decode(bmp.write([[alpha << 24 | rgb for rgb in TWO_COLORS]], 32, **options))
    assert (picture.rows(), picture.has_alpha) == ([[RED, GREEN]], has_alpha)


def masked(*masks):
    return bmp.write([[0]], 16, compression=bmp.BIT_FIELDS, masks=masks)


SOUND = bmp.write(noise(24), 24)
REFUSALS = [
    (b"", "the file is empty"),
    (b"hello", "not a BMP"),
    (b"\x89PNG\r\n\x1a\n", "is a PNG.*SPRITE="),
    (b"GIF89a", "is a GIF.*SPRITE="),
    (b"\xff\xd8\xff\xe0", "is a JPEG.*SPRITE="),
    (bmp.assemble(257, 1, 24, b""), "too large: 257x1, the limit is 256x160.*SPRITE="),
    (bmp.assemble(1, -161, 24, b""), "too large: 1x161"),
    (bmp.assemble(2**31 - 1, -2**31, 24, b""), "too large: 2147483647x2147483648.*down$"),
    (SOUND[:30], "cut short: it ends after 30 bytes"),
    (SOUND[:-1], "cut short: it has 199 of its 200 bytes"),
    (rle8(b"\3\0\0\0\0\3\1"), "cut short: its RLE data ends after 1 of 2 rows"),
    (bmp.assemble(0, 1, 24, b""), "damaged: its size is given as 0x1"),
    (bmp.assemble(-1, 1, 24, b""), "damaged: its size is given as -1x1"),
    (bmp.assemble(1, 0, 24, b""), "damaged: its size is given as 1x0"),
    (bmp.assemble(1, 1, 24, bytes(4), version=66), "damaged.*header of 66 bytes"),
    (bmp.assemble(1, 1, 24, bytes(4), planes=3), "damaged.*3 planes"),
    (SOUND[:10] + bytes(4) + SOUND[14:], "damaged.*inside its header"),
    (bmp.write([[0]], 8), "damaged.*no palette"),
    (bmp.write([[0]], 8, palette=TWO_COLORS, colors_used=9), "damaged.*9 colours.*only 2"),
    (bmp.write([[2]], 8, palette=TWO_COLORS), "damaged.*colour 2, but the palette has 2"),
    (rle8(b"\1\7"), "damaged.*colour 7"),
    (rle8(b"\5\0"), "damaged.*outside the picture"),
    (rle8(b"\0\0\0\0\1\0"), "damaged.*outside the picture"),
    (rle8(bmp.SKIP + b"\0\3"), "damaged.*outside the picture"),
    (bmp.assemble(1, 1, 24, bytes(4), compression=bmp.RLE8), "damaged.*type 1 with 24 bits"),
    (masked(0xA000, 0xF0, 0xF), "damaged: bit mask 0000A000"),
    (masked(0xFF0, 0xF0, 0xF), "damaged: bit mask 00000FF0"),
    (masked(0x1F000, 0xF0, 0xF), "damaged: bit mask 0001F000"),
    (masked(0, 0, 0), "damaged.*all zero"),
    (bmp.assemble(1, 1, 0, b"", compression=bmp.JPEG), "JPEG compression.*not supported"),
    (bmp.assemble(1, 1, 0, b"", compression=bmp.PNG), "PNG compression.*not supported"),
    (bmp.assemble(1, 1, 1, b"", compression=3, version=bmp.OS2), "Huffman.*not supported"),
    (bmp.assemble(1, 1, 24, b"", compression=4, version=bmp.OS2), "RLE24.*not supported"),
    (bmp.assemble(1, 1, 32, b"", compression=11), "type 11 is not supported"),
    (bmp.assemble(1, 1, 64, bytes(8)), "64 bits per pixel are not supported"),
]


@pytest.mark.parametrize("content, message", REFUSALS, ids=[message for _, message in REFUSALS])
def test_a_refusal_names_its_cause(decode, content, message):
    with pytest.raises(bmp_dump.Refused, match=message):
        decode(content)


@pytest.fixture
def suite():
    if not os.environ.get("BMP_SUITE"):
        pytest.skip("BMP_SUITE does not name the BMP Suite's folder (see CONTRIBUTING.md)")
    folder = Path(os.environ["BMP_SUITE"]).expanduser()
    assert (folder / "g/pal1.bmp").is_file(), f"BMP_SUITE={folder} has no g/pal1.bmp"
    return folder


def test_bmp_suite_has_no_good_file_that_is_refused(suite):
    for file in sorted(suite.glob("g/*.bmp")):
        width, height = bmp_dump.decode(file).size
        assert width in range(124, 128) and height in (32, 61, 62, 63, 64), file.name


@pytest.mark.parametrize("folder, count", [("g/", 27), ("q/", 35)])
def test_bmp_suite_pixel_for_pixel(suite, folder, count):
    if not (suite / "expected.tsv").exists():
        pytest.skip("BMP_SUITE has no expected.tsv (see CONTRIBUTING.md)")
    with (suite / "expected.tsv").open() as table:
        cases = [row for row in csv.DictReader(table, delimiter="\t")
                 if row["file"].startswith(folder)]
    assert len(cases) >= count
    for case in cases:
        name = case["file"]
        if name in SUITE_REFUSALS:
            with pytest.raises(bmp_dump.Refused, match=SUITE_REFUSALS[name]):
                bmp_dump.decode(suite / name)
            continue
        picture = bmp_dump.decode(suite / name)
        assert picture.size == (int(case["width"]), int(case["height"])), name
        assert f"{zlib.crc32(picture.rgba):08x}" in case["crc32"].split(","), name
