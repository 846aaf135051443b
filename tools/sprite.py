"""Turns a picture into a BMP that the kernel can load as its sprite."""

import argparse
import os
import struct
import sys
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO, Iterator

from tools.pictures.sprite_decoder import decode_bmp
from tools.pictures.sprite_header import (HEAD_SIZE, MAX_HEIGHT, MAX_WIDTH, Size, SpriteError,
                                          bmp_size, fits_kernel, identify)

FILE_HEADER_SIZE, INFO_V4, BIT_FIELDS = 14, 108, 3  # see kernel/sprite/bmp_header.c
COLOR_MASKS = (0x00FF0000, 0x0000FF00, 0x000000FF)
ALPHA_MASK = 0xFF000000
COLOR_SPACE_SRGB = b"BGRs"  # "sRGB" as a little-endian number
LEAST_SEEN_ALPHA = 128


def encode_bmp(size: Size, pixels: bytes, has_alpha: bool) -> bytes:
    """A 32-bit top-down BMP, whose masks say outright whether it has alpha. The 4 bytes of a
    pixel are blue, green, red and alpha."""
    planes, bits = 1, 32
    info = struct.pack("<IiiHHII16x4I4s", INFO_V4, size[0], -size[1], planes, bits, BIT_FIELDS,
                       len(pixels), *COLOR_MASKS, ALPHA_MASK if has_alpha else 0, COLOR_SPACE_SRGB)
    offset = FILE_HEADER_SIZE + INFO_V4
    return (struct.pack("<2sI4xI", b"BM", offset + len(pixels), offset)
            + info.ljust(INFO_V4, b"\0") + pixels)


def require_seen(pixels: bytes) -> None:
    if max(pixels[3::4]) < LEAST_SEEN_ALPHA:
        raise SpriteError("nothing of it would be seen: every pixel is more than half transparent")


def pass_on(bmp: bytes) -> bytes:
    """The kernel names any fault in the file, but says nothing of a picture that is not seen."""
    try:
        decoded = decode_bmp(bmp, (MAX_WIDTH, MAX_HEIGHT))
    except SpriteError:
        return bmp
    if decoded:
        require_seen(decoded[1])
    return bmp


def convert(stream: BinaryIO, source: Path) -> bytes:
    try:  # imported late, so that a small BMP works without Pillow
        from tools.pictures.sprite_read import read_picture
        from tools.pictures.sprite_scale import scale_down
    except ImportError as error:
        raise SpriteError(f"converting it needs Pillow (Debian: python3-pil): {error}") from error
    image = read_picture(stream)
    if not fits_kernel(image.size):
        width, height = image.size
        image = scale_down(image)
        print(f"sprite: {shown(source)}: scaled down from {width}x{height} to "
              f"{image.width}x{image.height} (the limit is {MAX_WIDTH}x{MAX_HEIGHT})")
    pixels = image.convert("RGBA").tobytes("raw", "BGRA")
    require_seen(pixels)
    return encode_bmp(image.size, pixels, image.mode != "RGB")


def make_sprite(source: Path) -> bytes:
    if not source.exists():
        raise SpriteError("no such file")
    if not source.is_file():
        raise SpriteError("it is a folder, not a file" if source.is_dir() else "not a regular file")
    with source.open("rb") as stream:
        head = stream.read(HEAD_SIZE)
        stream.seek(0)
        if identify(head) == "BMP" and fits_kernel(bmp_size(head)):
            return pass_on(stream.read())
        return convert(stream, source)


def replace_if_changed(destination: Path, content: bytes, source: Path) -> None:
    """Keeps the file's date when nothing changes, so that make has nothing to rebuild."""
    if destination.is_file():
        if destination.read_bytes() == content:
            return
        if destination.samefile(source):
            raise SpriteError("the sprite would overwrite its own source")
    destination.parent.mkdir(parents=True, exist_ok=True)
    draft = destination.parent / f".sprite-{os.getpid()}.tmp"
    try:
        draft.write_bytes(content)
        draft.replace(destination)
    finally:
        draft.unlink(missing_ok=True)


def shown(path: Path) -> str:
    """The path on one line, even if it holds control characters or bytes that are not text."""
    return "".join(letter if letter.isprintable() else "?" for letter in str(path))


@contextmanager
def blaming(path: Path, action: str = "read") -> Iterator[None]:
    """Ends the program with one line about `path` if the block fails."""
    try:
        yield
    except SpriteError as error:
        sys.exit(f"sprite: {shown(path)}: {error}")
    except OSError as error:
        sys.exit(f"sprite: {shown(path)}: cannot {action} it: {error.strerror}")
    except MemoryError:
        sys.exit(f"sprite: {shown(path)}: not enough memory to convert it")


def main() -> None:
    parser = argparse.ArgumentParser(prog="python3 -m tools.sprite", description=__doc__)
    parser.add_argument("source", type=Path, help="the picture")
    parser.add_argument("destination", type=Path, help="the BMP to write")
    arguments = parser.parse_args()
    with blaming(arguments.source):
        content = make_sprite(arguments.source)
    with blaming(arguments.destination, "write"):
        replace_if_changed(arguments.destination, content, arguments.source)


if __name__ == "__main__":
    main()
