"""What a PC with no mode 13h shows."""

import pytest

from tests.boot import peek
from tests.boot.firmware import BOCHS_DISPLAY, NO_MENU, booting, make_iso
from tests.boot.scene import assert_shows_demo, shows_text, wait_for_text
from tools.emulators.stepped import SteppedQemu

FRAMEBUFFER_ENTRY = f"{NO_MENU}; set default=framebuffer"


def check_demo_then_summary(qemu, fps):
    display = qemu.wait_for("second", 2).last("display")
    assert (display["kind"], display["retrace"]) == ("framebuffer", "absent")
    assert display["refresh_hz"] == fps
    qemu.run_until_halted()
    screenshot = qemu.screenshot()
    assert screenshot.size == (display["width"], display["height"])
    assert_shows_demo(screenshot)
    assert shows_text(qemu, "Tab 5 times for the self-test", left=4 + 8 * len("timer18: "))

    qemu.press("esc")
    report = qemu.wait_for("done")
    assert report.last("done")["status"] == "ok"
    assert report.last("summary")["fps"] == pytest.approx(fps, rel=0.01)
    assert shows_text(qemu, f"Frames           {report.last('summary')['frames']} ")
    return screenshot.size


@pytest.mark.parametrize("width, height, bits", [
    (640, 480, 15), (800, 600, 16), (1024, 768, 24), (1920, 1080, 32)])
def test_bios_framebuffer_entry_at_each_depth(width, height, bits, tmp_path):
    iso = make_iso(tmp_path, "fps=50",
                   f"{FRAMEBUFFER_ENTRY}; set framebuffer_mode={width}x{height}x{bits}")
    with SteppedQemu(booting(iso)) as qemu:
        assert check_demo_then_summary(qemu, 50) == (width, height)
        assert peek.number(qemu, "boot.framebuffer.bits_per_pixel", 1) == bits


def test_bios_framebuffer_entry_on_a_cpu_with_no_pae(tmp_path):
    iso = make_iso(tmp_path, grub=FRAMEBUFFER_ENTRY)
    with SteppedQemu(booting(iso, hardware="-cpu pentium", video="-vga cirrus")) as qemu:
        check_demo_then_summary(qemu, 60)
        qemu.press("ret")
        qemu.wait_for_more("second")
        qemu.press("tab")
        wait_for_text(qemu, "framebuffer, no retrace: paced by clock", left=4)


def test_uefi_menu_leads_back_to_the_firmware(tmp_path):
    """fwsetup leaves the firmware a note and resets, which ends this QEMU."""
    iso = make_iso(tmp_path, grub=f"{NO_MENU}; set default=setup")
    with SteppedQemu(booting(iso, "OVMF 64", video=BOCHS_DISPLAY)) as qemu:
        qemu.wait_until(lambda: qemu.process.poll() is not None or qemu.report().text, "a reset")
        assert qemu.process.returncode == 0
        assert "Firmware setup" in qemu.serial.read_text(errors="replace")


def test_a_panic_is_seen_on_the_framebuffer(tmp_path):
    iso = make_iso(tmp_path, grub=FRAMEBUFFER_ENTRY)
    hardware = "-machine q35,pit=off,hpet=off -cpu qemu32,-apic"
    with SteppedQemu(booting(iso, hardware=hardware)) as qemu:
        qemu.wait_for("done")
        assert shows_text(qemu, "timer18 has stopped.")
        assert shows_text(qemu, "No tick source")
