"""Reads a BMP with the kernel's own decoder, built for the host. Needs no Pillow."""

import subprocess
import tempfile
from contextlib import suppress
from pathlib import Path

from tools.pictures.sprite_header import Size, SpriteError

ROOT = Path(__file__).resolve().parents[2]


def build_bmp_decoder(program: Path, size: Size) -> bool:
    """False on a host that has no C compiler of its own."""
    sources = [ROOT / "tools/pictures/sprite_bmp.c", *sorted(ROOT.glob("kernel/sprite/bmp*.c"))]
    with suppress(OSError):
        return subprocess.run(
            ["cc", "-O1", f"-I{ROOT}", f"-I{ROOT}/include", "-Dtext_format=snprintf",
             f"-DBMP_MAX_WIDTH={size[0]}", f"-DBMP_MAX_HEIGHT={size[1]}", *sources, "-o", program],
            capture_output=True).returncode == 0
    return False


def decode_bmp(file: bytes, size: Size) -> tuple[bool, bytes] | None:
    """Whether the picture has alpha, and its pixels as blue, green, red and alpha. None if the
    decoder cannot be built."""
    with tempfile.TemporaryDirectory() as folder:
        program = Path(folder, "sprite_bmp")
        if not build_bmp_decoder(program, size):
            return None
        result = subprocess.run([str(program), str(len(file))], input=file, capture_output=True)
    if result.returncode:
        raise SpriteError(result.stdout.decode() or "the BMP decoder was stopped")
    return bool(result.stdout[0]), result.stdout[1:]
