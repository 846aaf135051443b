"""What a picture's first bytes tell, and the limits it is held to. Needs no Pillow."""

import re
import struct

Size = tuple[int, int]

MAX_WIDTH, MAX_HEIGHT = 256, 160  # as in include/timer18/sprite.h
MAX_MEGAPIXELS = 100
HEAD_SIZE = 26  # enough of a file for all that is in this module
SIGNATURES = {
    "BMP": rb"BM",
    "PNG": rb"\x89PNG",
    "GIF": rb"GIF8",
    "JPEG": rb"\xff\xd8\xff",
    "WebP": rb"RIFF....WEBP",
    "PCX": rb"\x0a[\0\2\3\5]\x01[\1\2\4\x08]",  # maker, version, encoding, bits
    "TGA": rb".[\0\1][\1-\3\x09-\x0b].{13}[\1\x08\x0f\x10\x18\x20]",  # has a palette, type, bits
}
# A BMP's version is the size of its info header; kernel/sprite/bmp_header.c describes them.
BMP_CORE = 12
BMP_VERSIONS = {BMP_CORE, *range(16, 65, 2), 108, 124}


class SpriteError(Exception):
    """The picture cannot be used. The message says why, in one line."""


def identify(head: bytes) -> str:
    if not head:
        raise SpriteError("the file is empty")
    for name, signature in SIGNATURES.items():
        if re.match(signature, head, re.DOTALL):
            return name
    *others, last = SIGNATURES
    raise SpriteError(f"not a {', '.join(others)} or {last} picture")


def bmp_size(head: bytes) -> Size:
    if len(head) < HEAD_SIZE:
        raise SpriteError("the BMP is cut short")
    version, = struct.unpack_from("<14xI", head)
    if version not in BMP_VERSIONS:
        raise SpriteError(f"the BMP is damaged: no version has a header of {version} bytes")
    width, height = struct.unpack_from("<18xHH" if version == BMP_CORE else "<18xii", head)
    return width, abs(height)


def fits_kernel(size: Size) -> bool:
    return size[0] <= MAX_WIDTH and size[1] <= MAX_HEIGHT


def check_megapixels(size: Size) -> None:
    if size[0] * size[1] > MAX_MEGAPIXELS * 1_000_000:
        raise SpriteError(f"the picture is too large: {size[0]}x{size[1]}, "
                          f"the limit is {MAX_MEGAPIXELS} megapixels")
