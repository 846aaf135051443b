"""Scales a picture down to the kernel's limit, without spoiling a see-through background."""

from collections import Counter
from typing import Optional

from PIL import Image, ImageChops, ImageStat

from tools.pictures.sprite_header import MAX_HEIGHT, MAX_WIDTH, Size

Color = tuple[int, ...]

FILTER = Image.Resampling.HAMMING  # it has no ripples, so a flat colour stays exact
BACKGROUND_SHARE = 0.25  # of the border, for a colour to count as the background
AREA_TOLERANCE = 0.1  # how much a sharp outline may change the figure's area
HALF_COVERED = 128


def fitted_size(size: Size) -> Size:
    scale = min(MAX_WIDTH / size[0], MAX_HEIGHT / size[1])
    return max(1, round(size[0] * scale)), max(1, round(size[1] * scale))


def flat_background(small: Image.Image) -> Optional[Color]:
    width, height = small.size
    border = [(x, y) for x in range(width) for y in (0, height - 1)]
    border += [(x, y) for x in (0, width - 1) for y in range(height)]
    rgb = small.tobytes()
    colors = Counter(rgb[3 * (y * width + x):3 * (y * width + x + 1)] for x, y in border)
    color, count = colors.most_common(1)[0]
    return tuple(color) if count >= BACKGROUND_SHARE * len(border) else None


def figure_mask(image: Image.Image, background: Color) -> Image.Image:
    mask = Image.new("L", image.size)
    for band, level in enumerate(background):
        differs = [0 if value == level else 255 for value in range(256)]
        mask = ImageChops.lighter(mask, image.getchannel(band).point(differs))
    return mask


def unblend(color: Color, coverage: int, background: Color) -> Color:
    """A pixel that is mostly background becomes just that; any other loses its share of it."""
    if coverage < HALF_COVERED:
        return background
    return tuple(max(0, min(255, round(back + (mixed - back) * 255 / coverage)))
                 for mixed, back in zip(color, background))


def sharpen_outline(small: Image.Image, image: Image.Image, background: Color) -> None:
    """The background may be the transparent= colour. Blended with the figure it would no longer
    match, and would show as a fringe."""
    coverage = figure_mask(image, background).resize(small.size, FILTER)
    area = ImageStat.Stat(coverage).sum[0] / 255
    sharp_area = sum(coverage.histogram()[HALF_COVERED:])
    if abs(sharp_area - area) <= AREA_TOLERANCE * area:  # if not, thin lines would be lost
        colors = zip(*(band.tobytes() for band in small.split()))
        pixels = b"".join(bytes(unblend(color, covered, background))
                          for color, covered in zip(colors, coverage.tobytes()))
        small.paste(Image.frombytes("RGB", small.size, pixels))


def scale_down(image: Image.Image) -> Image.Image:
    """Takes and returns RGB or RGBA."""
    small = image.resize(fitted_size(image.size), FILTER)
    background = flat_background(small) if image.mode == "RGB" else None
    if background is not None:
        sharpen_outline(small, image, background)
    return small
