"""Judges screenshots of a display of any size against mode 13h's."""

from functools import cache, reduce

from PIL import Image, ImageChops

from tests.boot import peek
from tests.boot.support import start

CANVAS = (320, 200)


def centred_canvas(screenshot):
    """The canvas, which must be centred on black, and enlarged by the largest whole number."""
    scale = min(screenshot.width // CANVAS[0], screenshot.height // CANVAS[1])
    size = (CANVAS[0] * scale, CANVAS[1] * scale)
    left, top = (screenshot.width - size[0]) // 2, (screenshot.height - size[1]) // 2
    canvas = screenshot.crop((left, top, left + size[0], top + size[1])).resize(
        CANVAS, Image.NEAREST)
    expected = Image.new("RGB", screenshot.size)
    expected.paste(canvas.resize(size, Image.NEAREST), (left, top))
    assert ImageChops.difference(screenshot, expected).getbbox() is None
    return canvas


@cache
def _demo_in_mode_13h():
    with start() as qemu:
        qemu.wait_for("second")
        qemu.run_until_halted()
        return centred_canvas(qemu.screenshot())


def assert_shows_demo(screenshot):
    """All but the sprite and the changing texts must agree, to the step of a 5-bit channel."""
    difference = ImageChops.difference(centred_canvas(screenshot), _demo_in_mode_13h())
    alike = sum(reduce(ImageChops.lighter, difference.split()).histogram()[:8 + 1])
    assert alike > 0.9 * CANVAS[0] * CANVAS[1]


def shows_text(qemu, text, left=0):
    """Whether some row of the canvas has this ASCII text, in one colour, starting at `left`."""
    canvas = centred_canvas(qemu.screenshot())
    font = qemu.read_memory(peek.address_of("font_glyphs"), 95 * 8)
    ink, paper = [], []
    for column, character in enumerate(text):
        for y, bits in enumerate(font[(ord(character) - ord(" ")) * 8:][:8]):
            for x in range(8):
                (ink if bits << x & 0x80 else paper).append((left + column * 8 + x, y))
    for top in range(CANVAS[1] - 7):
        colours = {canvas.getpixel((x, top + y)) for x, y in ink}
        if len(colours) == 1 and colours.isdisjoint(canvas.getpixel((x, top + y))
                                                    for x, y in paper):
            return True
    return False


def wait_for_text(qemu, text, left=0):
    def is_shown():
        qemu.run_until_halted()
        return shows_text(qemu, text, left)

    with qemu.steps_of(0.3):
        qemu.wait_until(is_shown, f"the text {text!r}", patience_s=3)
