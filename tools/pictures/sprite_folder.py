"""Turns the pictures in a program's folder into C: ship.png becomes the sprite picture_ship."""

import argparse
import re
import unicodedata
from array import array
from dataclasses import dataclass
from pathlib import Path
from typing import Final, Sequence

from PIL import Image

from tools.sprite import blaming, replace_if_changed, shown
from tools.pictures.sprite_header import SpriteError
from tools.pictures.sprite_read import read_indexes, read_picture

EXTENSIONS = {".bmp", ".png", ".gif", ".jpg", ".jpeg", ".webp", ".pcx", ".tga"}
CLEAR, FIRST_ENTRY, ENTRIES = 16, 64, 192  # SPRITE_CLEAR, and the palette's part for sprites
LEAST_VISIBLE_ALPHA = 128
MAX_PIXELS = 4_000_000  # of all pictures together; each takes a byte of the PC's memory
LEAST_FOR_PHOTOS = 64  # entries that are kept for the pictures whose colours cannot be exact
MAXIMUM_COVERAGE: Final = 1  # of Pillow's ways to choose colours, it leaves the least worst error
SAMPLE_PIXELS = 50_000  # That way is slow, so it sees only about this many pixels.
SEE_THROUGH = 0  # A visible pixel is the number 0xFFRRGGBB.
OPAQUE = 0xFF000000


@dataclass
class Picture:
    path: Path
    width: int
    pixels: Sequence[int]
    colors: set[int]  # of the visible pixels
    own_palette: bytes = b""  # If it has one, its pixels are indexes, and it shares no colours.


def is_indexed(path: Path) -> bool:
    """title.indexed.pcx keeps the file's own indexes and palette."""
    return Path(path.stem).suffix.lower() == ".indexed"


def name_and_key(path: Path) -> tuple[str, int | None]:
    """In ship.ff00ff.pcx, the colour between the dots is see-through."""
    stem, key = path.stem, None
    if is_indexed(path):
        stem = Path(stem).stem
    elif keyed := re.fullmatch(r"(.+)\.([0-9a-fA-F]{6})", stem):
        stem, key = keyed[1], OPAQUE | int(keyed[2], 16)
    stem = unicodedata.normalize("NFC", stem)  # macOS may spell й as two characters
    return "picture_" + "".join(c if f"_{c}".isidentifier() else "_" for c in stem), key


def read(path: Path, key: int | None, room: int) -> Picture:
    with path.open("rb") as stream:
        image = read_picture(stream)
    if image.width * image.height > room:
        raise SpriteError(f"at {image.width}x{image.height} it does not fit: a program's pictures "
                          f"may have {MAX_PIXELS:,} pixels together; scale it down or move it out")
    if is_indexed(path):
        with path.open("rb") as stream:
            indexes, palette = read_indexes(stream, image)
        return Picture(path, image.width, indexes, set(), palette)
    image = image.convert("RGBA")
    hidden = image.getchannel("A").point(lambda alpha: 255 * (alpha < LEAST_VISIBLE_ALPHA))
    image.putalpha(255)
    image.paste((0, 0, 0, 0), mask=hidden)
    pixels = array("I", image.tobytes("raw", "BGRA"))
    if key:
        pixels = array("I", (SEE_THROUGH if pixel == key else pixel for pixel in pixels))
    return Picture(path, image.width, pixels, set(pixels) - {SEE_THROUGH})


def read_folder(folder: Path) -> dict[str, Picture]:
    with blaming(folder):
        paths = sorted(path for path in folder.iterdir() if path.suffix.lower() in EXTENSIONS
                       and not path.name.startswith(".") and not path.is_dir())
    pictures: dict[str, Picture] = {}
    for path in paths:
        with blaming(path):
            name, key = name_and_key(path)
            if name in pictures:
                raise SpriteError(f"it and {shown(pictures[name].path)} would both be {name}")
            used = sum(len(picture.pixels) for picture in pictures.values())
            pictures[name] = read(path, key, MAX_PIXELS - used)
    return pictures


def as_image(colors: list[int]) -> Image.Image:
    return Image.frombytes("RGB", (len(colors), 1), array("I", colors).tobytes(), "raw", "BGRX")


def choose_colors(pictures: list[Picture], exact: set[int], count: int) -> list[int]:
    """Returns up to `count` colours that stand well for all the pixels that are not exact. Each
    picture gives the same number of samples, so that a large photo cannot hide a small sprite."""
    sample = []
    for picture in pictures:
        pixels = [pixel for pixel in picture.pixels if pixel and pixel not in exact]
        sample += pixels[::1 + len(pixels) * len(pictures) // SAMPLE_PIXELS]
    reduced = as_image(sample).quantize(count, MAXIMUM_COVERAGE, kmeans=1)
    return sorted(set(array("I", reduced.convert("RGBA").tobytes("raw", "BGRA"))))


def nearest_places(colors: list[int], palette: list[int]) -> bytes:
    """Pillow compares the colours at 6 bits a channel, as a VGA shows them."""
    holder = Image.new("P", (1, 1))
    # Some versions of Pillow search all 256 entries, so the spare entries repeat the first one.
    holder.putpalette(as_image(palette + palette[:1] * (256 - len(palette))).tobytes())
    return as_image(colors).quantize(palette=holder, dither=Image.Dither.NONE).tobytes()


def share_palette(pictures: list[Picture]) -> tuple[list[int], dict[int, int]]:
    """Returns the palette, and each colour's place in it. If there are too many colours, the
    pictures with the fewest stay exact: a photo behind the game must not spoil its sprites."""
    every_color = set[int]().union(*(picture.colors for picture in pictures))
    room = ENTRIES if len(every_color) <= ENTRIES else ENTRIES - LEAST_FOR_PHOTOS
    exact: set[int] = set()
    for picture in sorted(pictures, key=lambda picture: len(picture.colors)):
        if len(exact | picture.colors) <= room:
            exact |= picture.colors
        else:
            print(f"sprite: {shown(picture.path)}: its {len(picture.colors)} colours are reduced: "
                  f"the pictures have {len(every_color)} together, and {ENTRIES} fit")
    palette = sorted(exact)
    places = {color: place for place, color in enumerate(palette)}
    if rest := list(every_color - exact):
        palette += choose_colors([picture for picture in pictures if picture.colors - exact],
                                 exact, ENTRIES - len(exact))
        places.update(zip(rest, nearest_places(rest, palette)))
    return palette, places


def as_c(pictures: dict[str, Picture]) -> str:
    palette, places = share_palette(list(pictures.values()))
    escapes = {index: f"\\{index:o}" for index in range(256)}
    shared_codes = {color: escapes[FIRST_ENTRY + place] for color, place in places.items()}
    shared_codes[SEE_THROUGH] = escapes[CLEAR]
    lines = ["/* Made by sprite_folder.py from the pictures in the program's folder. */",
             "#include <timer18/sprite.h>", "",
             f"const uint32_t timer18_picture_colors[] = {{{len(palette)},",
             *(f"    0x{color - OPAQUE:06x}," for color in palette), "};"]
    for name, picture in pictures.items():
        width, pixels = picture.width, picture.pixels
        codes = escapes if picture.own_palette else shared_codes
        if picture.own_palette:
            lines += ["", f"const uint32_t {name.replace('picture', 'colors', 1)}[256] = {{",
                      *(f"    0x{rgb}," for rgb in picture.own_palette.hex(" ", 3).split()), "};"]
        lines += ["", f"const struct sprite {name} = {{{width}, {len(pixels) // width},"
                  " (const uint8_t *)"]
        lines += ['    "' + "".join(map(codes.__getitem__, pixels[start:start + width])) + '"'
                  for start in range(0, len(pixels), width)]
        lines += ["};"]
    return "\n".join(lines) + "\n"


def main() -> None:
    parser = argparse.ArgumentParser(prog="python3 -m tools.pictures.sprite_folder",
                                     description=__doc__)
    parser.add_argument("folder", type=Path, help="the program's folder")
    parser.add_argument("destination", type=Path, help="the C file to write")
    arguments = parser.parse_args()
    source = as_c(read_folder(arguments.folder))
    with blaming(arguments.destination, "write"):
        replace_if_changed(arguments.destination, source.encode(), arguments.folder)


if __name__ == "__main__":
    main()
