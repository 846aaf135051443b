"""The self-test's pages of help, and the screen that closes a run with a self-test."""

from tests.boot.scene import shows_text
from tests.boot.support import start, text_screen

QUICK = "screen=selftest soak=0.5 hz=100"


def shows_after(qemu, key, *texts):
    qemu.press(key)
    qemu.run_for(0.1)
    qemu.run_until_halted()
    return [text for text in texts if shows_text(qemu, text, left=4)]


def closing_screen(qemu):
    qemu.press("esc")
    qemu.wait_for_more("done")
    return " ".join(text_screen(qemu).split())


def test_help_explains_every_check_and_the_run_closes_on_the_verdict():
    with start(f"{QUICK} require=hpet", hardware="-machine hpet=off") as qemu:
        qemu.wait_for("second")
        qemu.press("f1")  # while it measures
        checks = qemu.wait_for("selftest", 2).all("check")
        names = [f"{check['name']}:" for check in checks]
        explained = shows_after(qemu, "shift", *names)
        for key in "h", "f1", "x":
            explained += shows_after(qemu, key, *(name for name in names if name not in explained))
        assert explained == names
        assert shows_after(qemu, "f1", "FAIL: 1 of 12 checks failed")

        qemu.press("tab")  # The verdict outlasts its screen.
        text = closing_screen(qemu)
    assert "FAIL: 1 of 12 checks failed" in text and "Sprite speed" not in text
    assert all("{name} {result} {detail}".format(**check) in text for check in checks)


def test_the_tour_waits_while_the_help_is_read():
    with start("screen=tour soak=0.5 hz=20 fps=10 pacing=fixed") as qemu:
        qemu.wait_for("second")
        qemu.press(*["tab"] * 5, "f1")
        qemu.wait_for("selftest", 2)
        assert qemu.wait_for_more("second", 12).last("second")["screen"] == "selftest"


def test_a_self_test_that_is_cut_short_has_no_verdict_and_the_next_run_forgets_it():
    with start(QUICK) as qemu:
        qemu.wait_for("second")
        text = closing_screen(qemu)
        assert "No verdict" in text and "PASS" not in text and "Sprite speed" not in text
        qemu.press("ret")
        qemu.wait_for_more("second")
        qemu.press("tab")
        assert "Sprite speed" in closing_screen(qemu)
