"""tools/pictures/sprite_folder.py: which files it takes, and how they share the palette."""

import re

import pytest
from PIL import Image

from tools.pictures import sprite_folder


def gradient(count, blue=0):
    return Image.frombytes("RGB", (count, 1), b"".join(
        bytes([n % 32 * 8, n // 32 * 8, blue]) for n in range(count)))


def converted(folder):
    """Each picture's colours as the C file gives them."""
    source = sprite_folder.as_c(sprite_folder.read_folder(folder))
    palette = [bytes.fromhex(color) for color in re.findall(r"0x(\w{6}),", source)]
    assert len(palette) <= 192
    return {name: b"".join(palette[int(code, 8) - 64] for code in re.findall(r"\\(\d+)", body))
            for name, body in re.findall(r"struct sprite (\w+) = (.*?);", source, re.S)}


def test_192_colours_are_exact_and_other_files_are_left_alone(tmp_path, capsys):
    gradient(192).save(tmp_path / "a b.PNG")
    gradient(100).save(tmp_path / "и\u0306.tga")
    (tmp_path / "drafts.png").mkdir()
    for other in "._a b.PNG", "notes.txt", "drafts.png/old.png":
        (tmp_path / other).write_text("no picture")
    assert converted(tmp_path) == {"picture_a_b": gradient(192).tobytes(),
                                   "picture_й": gradient(100).tobytes()}
    assert capsys.readouterr().out == ""


def test_a_photo_is_reduced_with_a_message_and_spoils_no_sprite(tmp_path, capsys):
    gradient(1024).save(tmp_path / "photo.png")
    gradient(100, blue=3).save(tmp_path / "sheet.png")
    pictures = converted(tmp_path)
    assert pictures["picture_sheet"] == gradient(100, blue=3).tobytes()
    # 92 equal squares would have a side of 27.
    assert max(abs(got - wanted) for got, wanted in zip(
        pictures["picture_photo"], gradient(1024).tobytes(), strict=True)) <= 27
    assert re.fullmatch(r".*photo.png: its 1024 colours are reduced.*\n", capsys.readouterr().out)


def test_a_large_photo_is_sampled_and_a_small_picture_beside_it_still_counts(tmp_path, monkeypatch):
    """Choosing colours from every pixel of a photo takes minutes."""
    grey = Image.effect_noise((400, 300), 60)
    Image.merge("RGB", [grey, grey.rotate(180), Image.new("L", grey.size)]).save(tmp_path / "a.png")
    gradient(200, blue=255).save(tmp_path / "b.png")
    sizes, quantize = [], Image.Image.quantize

    def noting_size(image, *arguments, **how):
        sizes.extend([image.width] * ("palette" not in how))
        return quantize(image, *arguments, **how)

    monkeypatch.setattr(Image.Image, "quantize", noting_size)
    assert set(converted(tmp_path)["picture_b"][2::3]) == {255}
    assert 0 < sum(sizes) <= sprite_folder.SAMPLE_PIXELS


@pytest.mark.parametrize("name, size, message", [
    ("ship.gif", (1, 1), "ship.png: it and .*ship.gif would both be picture_ship"),
    ("wall.png", (2000, 2000), "wall.png: at 2000x2000 it does not fit.*4,000,000 pixels"),
    ("empty.png", None, "empty.png: the file is empty")], ids=["twins", "large", "empty"])
def test_a_bad_picture_is_named(tmp_path, name, size, message):
    gradient(1).save(tmp_path / "ship.png")
    (tmp_path / name).touch()
    if size:
        Image.new("1", size).save(tmp_path / name)
    with pytest.raises(SystemExit, match=message):
        converted(tmp_path)
