"""Pictures that keep their own indexes and palette."""

import random

import pytest
from PIL import Image

from tools.pictures.sprite_folder import read, read_folder
from tools.pictures.sprite_header import SpriteError

GREYS = bytes(level for level in range(256) for _ in "RGB")
TWINS = random.Random(1).randbytes(3 * 128) * 2


@pytest.mark.parametrize("ending", ["PCX", "gif", "png", "bmp", "tga"])
@pytest.mark.parametrize("colors", [GREYS, TWINS], ids=["grey", "rgb"])
def test_indexes_and_palette_are_the_files_own(tmp_path, ending, colors):
    indexes = random.Random(2).randbytes(33 * 9)
    image = Image.frombytes("P", (33, 9), indexes)
    image.putpalette(colors)
    image.save(tmp_path / f"map.Indexed.{ending}", optimize=False)
    picture = read_folder(tmp_path)["picture_map"]
    assert (picture.pixels, picture.own_palette, picture.colors) == (indexes, colors, set())


def test_a_picture_with_no_palette_is_refused(tmp_path):
    Image.new("RGB", (2, 2), "red").save(tmp_path / "map.indexed.png")
    with pytest.raises(SpriteError, match="no palette indexes"):
        read(tmp_path / "map.indexed.png", None, 4)
