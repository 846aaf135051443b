"""The page makes of a picture what `make run SPRITE=` does, or says why it will not be seen."""

import base64
import io
import json
import re
import struct

import pytest
from PIL import Image, ImageDraw

from tools.pictures.sprite_header import SpriteError
from tools.sprite import make_sprite

BLUE, WHITE = (0, 0, 255), (255, 255, 255)  # the demo's own picture has no such blue
UPRIGHT_BY_A_RIGHT_TURN = {0x0112: 6}  # EXIF

CONVERT = """
const {readSprite} = await import("./js/sprite.js");
const file = new File([Uint8Array.from(atob(arguments[0]), (c) => c.charCodeAt())], "");
const {bmp} = await readSprite(file);
return btoa(Array.from(new Uint8Array(bmp), (byte) => String.fromCharCode(byte)).join(""));
"""
CHOSEN = """
const bmp = await (await import("./js/sprite_chooser.js")).chosenSprite();
return btoa(Array.from(new Uint8Array(bmp), (byte) => String.fromCharCode(byte)).join(""));
"""


def encoded(picture, kind, **how):
    file = io.BytesIO()
    picture.save(file, kind, **how)
    return file.getvalue()


def refusal(page, file):
    """Why the page refuses the file, or None."""
    return page.script(f"try {{ await (async () => {{ {CONVERT} }})(); }}"
                       "catch (error) { return error.message; }", base64.b64encode(file).decode())


def choose(page, path, file):
    path.write_bytes(file)
    page.find("#sprite").send_keys(str(path))


def open_with_stored(page, bmp, **fields):
    """Opens the page in a browser that has kept this sprite. Returns the text that it kept."""
    kept = json.dumps({"bmp": base64.b64encode(bmp).decode(), **fields})
    with page.on_each_load(f"localStorage.setItem('timer18-sprite', {json.dumps(kept)})"):
        page.open()
    return kept


def disc(mode, size, paper, ink=BLUE):
    picture = Image.new(mode, size, paper)
    ImageDraw.Draw(picture).ellipse((size[0] / 8, size[1] / 8, size[0] * 0.7, size[1] * 0.9), ink)
    return picture


def what_is_seen(bmp):
    """The size, and each pixel's colour or None, of a top-down 32-bit BMP with masks."""
    def field(at):
        return int.from_bytes(bmp[at:at + 4], "little", signed=True)

    has_alpha, data = field(66) != 0, bmp[field(10):]
    pixels = [data[at:at + 4] for at in range(0, len(data), 4)]
    return (field(18), -field(22)), [
        None if (pixel[3] < 128 if has_alpha else tuple(pixel[:3]) == WHITE) else pixel[:3]
        for pixel in pixels]


def differ(one, other):
    if one is None or other is None:
        return one != other
    return max(abs(a - b) for a, b in zip(one, other)) > 48


def test_a_picture_becomes_what_the_tool_makes_of_it(page, tmp_path):
    exif = Image.Exif()
    exif.update(UPRIGHT_BY_A_RIGHT_TURN)
    few_colors = disc("RGB", (40, 30), WHITE).quantize(4)
    pictures = {
        "large.bmp": (disc("RGB", (640, 480), WHITE), {}),
        "opaque.png": (disc("RGBA", (40, 30), WHITE), {}),
        "no-alpha.png": (disc("RGB", (40, 30), WHITE), {}),
        "wide.png": (disc("RGBA", (1024, 80), (0, 255, 0, 0)), {}),
        "unused-key.png": (disc("RGB", (40, 30), WHITE), {"transparency": (1, 2, 3)}),
        "keyed.gif": (few_colors, {"transparency": few_colors.getpixel((15, 15))}),
        "turned.jpg": (disc("RGB", (300, 200), (200, 90, 40)), {"exif": exif}),
    }
    page.open("licences.html")
    for name, (picture, how) in pictures.items():
        picture.save(tmp_path / name, **how)
        size, wanted = what_is_seen(make_sprite(tmp_path / name))
        answer = page.script(CONVERT, base64.b64encode((tmp_path / name).read_bytes()).decode())
        pages_size, got = what_is_seen(base64.b64decode(answer))
        assert pages_size == size, name
        # The two scale with different filters, so an outline may lie a pixel aside.
        allowed = 0 if size == picture.size else sum(size)
        assert sum(map(differ, wanted, got)) <= allowed, name


def test_the_page_and_the_tool_refuse_a_picture_of_which_nothing_is_seen(page, tmp_path):
    clear = Image.new("RGBA", (40, 40), BLUE + (0,))
    pictures = {
        "clear.png": (clear, {}),
        "large.png": (clear.resize((600, 400)), {}),
        "clear.webp": (clear, {"lossless": True}),
        "keyed.png": (clear.convert("RGB"), {"transparency": BLUE}),
        "keyed.gif": (Image.new("P", (40, 40)), {"transparency": 0}),
        "faint.png": (Image.new("RGBA", (40, 40), BLUE + (127,)), {}),
        "faint.bmp": (Image.new("RGBA", (40, 40), BLUE + (127,)), {}),
        "just-seen.png": (Image.new("RGBA", (40, 40), BLUE + (128,)), {}),
        "spare-byte.bmp": (clear.resize((300, 40)), {}),
    }
    page.open("licences.html")
    for name, (picture, how) in pictures.items():
        picture.save(tmp_path / name, **how)
        reason = refusal(page, (tmp_path / name).read_bytes())
        if name in ("just-seen.png", "spare-byte.bmp"):
            assert reason is None and all(what_is_seen(make_sprite(tmp_path / name))[1]), name
        else:
            with pytest.raises(SpriteError, match="nothing of it would be seen") as tools_reason:
                make_sprite(tmp_path / name)
            assert reason == str(tools_reason.value), name


def test_a_picture_that_version_1_1_0_converted_and_stored_opens_whole(page):
    """That version wrote a top-down BMP with masks, and its header had no colour space."""
    picture = disc("RGBA", (256, 160), (0, 255, 0, 0))
    pixels = picture.tobytes("raw", "BGRA")
    header = struct.pack("<2sI4xIIiiHHI20x4I52x", b"BM", 122 + len(pixels), 122, 108, 256, -160, 1,
                         32, 3, 0xFF0000, 0xFF00, 0xFF, 0xFF000000)
    kept = open_with_stored(page, header + pixels, note="old.png: scaled down to 256×160")
    page.wait_for_record("sprite", width=256, height=160)
    assert page.text("#sprite-note") == "old.png: scaled down to 256×160." and not page.problems()
    assert base64.b64decode(page.script(CHOSEN)) == header + pixels
    assert page.script("return localStorage.getItem('timer18-sprite')") == kept


def test_a_damaged_sprite_that_was_stored_can_be_removed(page):
    """The browser's storage may hold a damaged BMP."""
    cut = encoded(Image.new("RGB", (30, 12), BLUE), "BMP")[:200]
    open_with_stored(page, cut, note="cut.bmp")
    page.settle(lambda: page.text("#command-line"))
    assert "cut short" in page.text("#sprite-problem")
    page.click("#builtin")
    page.settle(lambda: page.problems() == [])
    assert page.script("return localStorage.getItem('timer18-sprite')") is None


def test_a_picture_that_is_cut_short_is_said_to_be(page):
    picture = Image.effect_noise((260, 20), 60).convert("RGB")
    thumbnail = encoded(picture.resize((8, 8)), "JPEG")
    files = {kind: encoded(picture, kind) for kind in ("PNG", "GIF", "WebP", "BMP")}
    files["JPEG"] = encoded(picture, "JPEG", progressive=True, exif=b"Exif\0\0" + thumbnail)
    page.open("licences.html")
    for kind, file in files.items():
        assert refusal(page, file + b"more") is None, kind
        for size in (20, len(file) // 2, len(file) - 13):
            assert f"the {kind} is cut short" in refusal(page, file[:size]), (kind, size)
    assert "the PNG is damaged" in refusal(page, files["PNG"].replace(b"IHDR", b"IHDX"))


def test_a_stored_sprite_loads_and_no_bad_file_replaces_it(page, tmp_path):
    good = encoded(Image.new("RGB", (30, 12), BLUE), "BMP")
    kept = open_with_stored(page, good, onlyColor=0x0000FF,
                            note="old.bmp: given to the kernel as it is")
    page.wait_for_record("sprite", width=30, height=12)

    for name, file, words in [
        ("cut.bmp", good[:200], "the BMP is cut short"),
        ("planes.bmp", good[:26] + b"\7" + good[27:], "the BMP is damaged: it has 7 planes"),
        ("<i>notes.png", b"words", "not a picture"),
        ("clear.png", encoded(Image.new("RGBA", (40, 40)), "PNG"), "nothing of it"),
        ("faint.png", encoded(Image.new("RGBA", (20, 20), BLUE + (100,)), "PNG"), "nothing of it"),
    ]:
        choose(page, tmp_path / name, file)
        page.settle(lambda: page.text("#sprite-problem").startswith(f"{name}: {words}"))
    assert page.script("return localStorage.getItem('timer18-sprite')") == kept
    assert page.text("#sprite-note") == "old.bmp: given to the kernel as it is."
    page.wait(lambda: (page.find_color(BLUE) or {}).get("pixels") == 30 * 12)


def test_a_picture_moves_on_the_screen_and_the_page_says_what_is_see_through(page, tmp_path):
    flag = Image.new("RGB", (20, 20), BLUE)
    flag.paste(WHITE, (0, 0, 20, 5))
    page.open()
    for name, picture, kind, words in [
        ("white.png", Image.new("RGB", (20, 20), WHITE), "PNG", "hides all of the picture"),
        ("flag.bmp", flag, "BMP", "White is see-through, which hides 25% of the picture"),
        ("alpha.png", flag.convert("RGBA"), "PNG", "20×20.$"),
        ("large.bmp", disc("RGB", (640, 480), WHITE), "BMP", "scaled down to 213×160. White is"),
    ]:
        choose(page, tmp_path / name, encoded(picture, kind))
        page.settle(lambda: page.text("#sprite-note").startswith(name))
        assert re.search(words, page.text("#sprite-note"))

    page.wait_for_record("sprite", width=213, height=160)
    corners = set()

    def has_been_in_three_places():
        if seen := page.find_color(BLUE):
            corners.add(tuple(seen["corner"]))
        return len(corners) >= 3
    page.wait(has_been_in_three_places)
    assert page.problems() == []

    page.type_into("#more", "transparent=none")
    page.settle(lambda: page.text("#sprite-note").endswith("213×160."))
