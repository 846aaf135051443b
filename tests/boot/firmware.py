"""Makes images, and machines that boot them through their firmware.

The host chooses when a disk answers, so the kernel starts at a slightly different time in each run.
A test of such a machine counts from a record, and asserts only what holds for every start."""

import shlex
import subprocess
from dataclasses import replace

from tests.boot.support import ELF, ROOT, text_screen
from tools.emulators.qemu import TRUE_RETRACE, Machine
from tools.emulators.stepped import SteppedQemu

MAKE_ISO = ROOT / "tools/make-iso.sh"
NO_MENU = "set timeout=0"
BOCHS_DISPLAY = "-vga none -device bochs-display"


def _ovmf(code, variables):
    return (f"-machine q35 -drive if=pflash,format=raw,readonly=on,file=/usr/share/OVMF/{code}"
            f" -drive if=pflash,format=raw,snapshot=on,file=/usr/share/OVMF/{variables}")


FIRMWARE = {
    "SeaBIOS": "",
    "OVMF 64": _ovmf("OVMF_CODE_4M.fd", "OVMF_VARS_4M.fd"),
    "OVMF 32": _ovmf("OVMF32_CODE_4M.secboot.fd", "OVMF32_VARS_4M.fd")
    + " -machine smm=on -global driver=cfi.pflash01,property=secure,value=on",
}
MEDIA = {
    "CD": "-device ide-cd,drive=image,bootindex=0",
    "USB": "-device qemu-xhci -device usb-storage,drive=image,bootindex=0",
}


def make_iso(folder, options="", grub=NO_MENU, kernel=ELF, sprite=None, program=""):
    """`grub` is commands for the end of the menu's script."""
    iso = folder / "timer18.iso"
    module = ["--sprite", sprite] if sprite else []
    subprocess.run(["bash", MAKE_ISO, "--options", options, "--grub", grub, "--program", program,
                    *module, kernel, iso], cwd=ROOT, check=True)
    return iso


def booting(iso, firmware="SeaBIOS", medium="CD", hardware="", video=TRUE_RETRACE, **how):
    """A machine with the image as its boot disk."""
    path = str(iso).replace(",", ",,")
    drive = shlex.quote(f"if=none,id=image,format=raw,readonly=on,file={path}")
    machine = Machine(video=video, **how,
                      hardware=f"{FIRMWARE[firmware]} -drive {drive} {MEDIA[medium]} {hardware}")
    return machine if firmware == "SeaBIOS" else replace(machine, program="qemu-system-x86_64")


def wait_for_menu(qemu):
    """Under BIOS, until GRUB has drawn its last entry and reads the keyboard."""
    with qemu.steps_of(0.1):
        qemu.wait_until(lambda: "Start on a framebuffer" in text_screen(qemu), "the menu")
    qemu.run_for(0.1)


def run_past_menu(machine):
    """The report of a run from an image whose menu waits. Enter spares the test those 5 s, in
    which GRUB keeps the emulator very busy."""
    with SteppedQemu(machine) as qemu:
        wait_for_menu(qemu)
        qemu.press("ret")
        return qemu.wait_for("done")


def assert_grub_had_no_error(qemu):
    """OVMF copies its console, and so GRUB's, to the serial port."""
    console = qemu.serial.read_text(errors="replace").partition("boot version=")[0]
    assert "GRUB" in console and "error" not in console, console
