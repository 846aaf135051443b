"""Opens a user's picture as it is meant to be seen: upright, and either RGB or RGBA."""

import struct
import warnings
from contextlib import suppress
from typing import BinaryIO

from PIL import Image, ImageOps, PngImagePlugin, UnidentifiedImageError

from tools.pictures.sprite_decoder import decode_bmp
from tools.pictures.sprite_header import (BMP_CORE, HEAD_SIZE, Size, SpriteError, bmp_size,
                                          check_megapixels, identify)

# Pillow has no one exception for bad data.
BAD_DATA = (OSError, SyntaxError, ValueError, EOFError, IndexError, TypeError, struct.error)
LEVELS_16_BIT = range(1 << 16)
MAX_METADATA_MIB = 256
BMP_VERSION_AT, BMP_CORE_PLANES_AT, BMP_PLANES_AT, BMP_COLORS_AT = 14, 22, 26, 46

Image.MAX_IMAGE_PIXELS = None  # check_megapixels takes the place of Pillow's lower limit
# Photoshop writes megabytes of XMP into a small PNG, and Pillow would give up at one.
PngImagePlugin.MAX_TEXT_CHUNK = PngImagePlugin.MAX_TEXT_MEMORY = MAX_METADATA_MIB << 20


def forgive_counts(bmp: bytearray) -> None:
    """Some programs write a wrong number of planes or of colours. The pixels need neither."""
    version, = struct.unpack_from("<I", bmp, BMP_VERSION_AT)
    struct.pack_into("<H", bmp, BMP_CORE_PLANES_AT if version == BMP_CORE else BMP_PLANES_AT, 1)
    if BMP_VERSION_AT + version >= BMP_COLORS_AT + 4:
        struct.pack_into("<I", bmp, BMP_COLORS_AT, 0)


def read_bmp(stream: BinaryIO, size: Size) -> Image.Image:
    """Uses the kernel's decoder. Pillow refuses several kinds that GIMP and Photoshop write, and
    drops the alpha of others, so with Pillow a picture's size would decide how it looks."""
    if min(size) <= 0:
        raise SpriteError(f"the BMP is damaged: its size is given as {size[0]}x{size[1]}")
    check_megapixels(size)
    file = bytearray(stream.read())
    forgive_counts(file)
    decoded = decode_bmp(bytes(file), size)
    if decoded is None:
        print("sprite: there is no working cc, so Pillow reads the BMP, and may lose its alpha "
              "or refuse it (Debian: gcc, libc6-dev)")
        stream.seek(0)
        return read_with_pillow(stream, "BMP")
    has_alpha, pixels = decoded
    mode, layout = ("RGBA", "BGRA") if has_alpha else ("RGB", "BGRX")
    return Image.frombytes(mode, size, pixels, "raw", layout)


def rescale_transparent_color(image: Image.Image) -> None:
    """Pillow scales a PNG's samples to 8 bits, but not the colour that is marked as transparent.

    Call before loading, which forgets the depth.
    """
    color = image.info.get("transparency")
    layout = getattr(image, "tile")[0][3]
    steps = {"1": 255, "L;2": 85, "L;4": 17}
    if isinstance(color, int) and layout in steps:
        image.info["transparency"] = min(255, color * steps[layout])
    elif isinstance(color, tuple) and layout == "RGB;16B":
        image.info["transparency"] = tuple(sample >> 8 for sample in color)


def to_rgb_or_rgba(image: Image.Image) -> Image.Image:
    transparent = image.info.get("transparency")
    if image.mode.startswith("I"):  # 16-bit grey, which convert() would clip instead of scaling
        wide = image.convert("I")
        image = wide.point([round(level / 257) for level in LEVELS_16_BIT], "L").convert("RGB")
        if transparent is not None:
            image.putalpha(wide.point([255 * (n != transparent) for n in LEVELS_16_BIT], "L"))
        return image
    mode = "RGBA" if transparent is not None or "A" in image.getbands() else "RGB"
    return image if image.mode == mode else image.convert(mode)


def upright(image: Image.Image) -> Image.Image:
    with suppress(*BAD_DATA):  # broken metadata is no reason to refuse sound pixels
        image.getexif()  # Pillow remembers what it reads here
        image.info.clear()  # or it would write all the tags back, and fail on a camera's odd ones
        return ImageOps.exif_transpose(image) or image
    return image


def read_with_pillow(stream: BinaryIO, kind: str) -> Image.Image:
    image = Image.open(stream, formats=[kind.upper()])
    check_megapixels(image.size)
    if kind == "PNG":
        image.verify()  # loading skips the checksums; verifying uses the image up
        stream.seek(0)
        image = Image.open(stream, formats=[kind])
        rescale_transparent_color(image)
    image.load()
    if kind == "TGA" and image.mode == "RGBA" and image.getchannel("A").getbbox() is None:
        return image.convert("RGB")  # as in a BMP, a fourth byte that is always 0 is not alpha
    return upright(to_rgb_or_rgba(image))


def read_indexes(stream: BinaryIO, seen: Image.Image) -> tuple[bytes, bytes]:
    """Returns the file's own pixel values, and its palette as 256 times R, G and B. `seen` is what
    read_picture made of the file."""
    stream.seek(0)
    with suppress(*BAD_DATA):
        image: Image.Image = upright(Image.open(stream))
        if image.mode == "1":
            image = image.convert("L").point([0] + [1] * 255)
            image.putpalette(bytes([0, 0, 0, 255, 255, 255]))
        elif image.mode == "L":  # Pillow drops a palette in which each entry N is the grey N.
            image.putpalette(bytes(level for level in range(256) for _ in "RGB"))
        if image.mode == "P" and image.convert("RGB").tobytes() == seen.convert("RGB").tobytes():
            return image.tobytes(), bytes(image.getpalette() or []).ljust(3 * 256, b"\0")
    raise SpriteError("no palette indexes can be read from it: save it with 256 colours, "
                      "or take .indexed out of its name")


def read_picture(stream: BinaryIO) -> Image.Image:
    head = stream.read(HEAD_SIZE)
    stream.seek(0)
    kind = identify(head)
    try:
        if kind == "GIF":  # merely opening one may allocate a whole frame
            width, height = struct.unpack_from("<6xHH", head)
            check_megapixels((width, height))
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # they are about metadata
            if kind == "BMP":
                return read_bmp(stream, bmp_size(head))
            return read_with_pillow(stream, kind)
    except (UnidentifiedImageError, struct.error) as error:
        raise SpriteError(f"the {kind} is damaged or cut short") from error
    except BAD_DATA as error:
        words = str(error).lower()
        if "data too large" in words or "too much memory" in words:
            raise SpriteError(f"the {kind} has over {MAX_METADATA_MIB} MiB of metadata") from error
        cause = "cut short" if "truncated" in words else f"damaged or of a rare kind ({error})"
        raise SpriteError(f"the {kind} is {cause}") from error
