"""The floppy, on the old PCs that it is for."""

import os
import random
import re
import shutil
import socket
import subprocess

import pytest

from tests.boot import first_486
from tests.boot.apps import make_app
from tests.boot.firmware import NO_MENU
from tests.boot.support import ELF, ROOT, start
from tools.emulators.qemu import PATIENCE_S
from tools.records import Report

MAKE_FLOPPY = ROOT / "tools/make-floppy.sh"
OLD_PC = "-machine isapc -cpu 486 -m 4"
MOTORS = 0xF0  # of the floppy controller's port 0x3F2


def make_floppy(folder, *arguments, grub=NO_MENU, kernel=ELF):
    image = folder / "timer18.img"
    subprocess.run(["bash", MAKE_FLOPPY, "--grub", grub, *arguments, kernel, image], cwd=ROOT,
                   check=True)
    return image


def booting(image, hardware=OLD_PC):
    return start(kernel=None, shift=8,
                 hardware=f"{hardware} -drive file={image},if=floppy,format=raw,readonly=on")


def test_the_first_486_with_4_mib_boots_it_with_options_and_a_sprite(tmp_path, monkeypatch):
    kernel, log = shutil.copy(ELF, tmp_path), tmp_path / "instructions.txt"
    first_486.hide_cpuid(kernel)
    monkeypatch.setenv("PATH", first_486.path_that_hides_cpuid_from_grub(tmp_path))
    image = make_floppy(tmp_path, "--options", "hz=100 seconds=0.2", "--sprite",
                        ROOT / "demo/art/sprite.bmp", kernel=kernel, grub="set timeout=1")
    with booting(image, f"{OLD_PC} -d in_asm -D {log}") as qemu:
        report = qemu.wait_for("done")
        # The BIOS would stop the motor from its IRQ0 handler, which no longer runs.
        assert int(qemu.monitor("i /b 0x3f2").split()[-1], 16) & MOTORS == 0
    ran = first_486.instructions_from_the_boot_sector_on(log.read_text())
    assert len(ran) > 10_000
    assert [line for code, line in ran if not first_486.has(code)] == []
    assert report.last("tick")["hz"] == pytest.approx(100, rel=1e-3)
    assert report.last("display")["kind"] == "vga" and report.last("done")["status"] == "ok"
    assert subprocess.check_output(["mtype", "-i", image, "::boot/sprite.bmp"]) == (
        ROOT / "demo/art/sprite.bmp").read_bytes()


@pytest.mark.parametrize("cpu, source", [
    ("486", "mov eax, cr0; bswap eax; xadd eax, ebx; invlpg [eax]; jz near $; fucompp; fnclex"),
    ("later", "mov eax, cr4; mov cr4, eax; cpuid; rdtsc; rdtscp; rdmsr; cmovz ax, bx; sfence; "
     "lock cmpxchg8b [eax]; nop dword [eax]; fcomip st1; fcmovb st1; fisttp dword [eax]; emms")])
def test_later_instructions_are_told_from_those_of_the_first_486(tmp_path, cpu, source):
    for instruction in source.split("; "):
        (tmp_path / "one.asm").write_text(f"bits 32\n{instruction}\n")
        subprocess.run(["nasm", "one.asm"], cwd=tmp_path, check=True)
        assert first_486.has((tmp_path / "one").read_bytes()) == (cpu == "486"), instruction


@pytest.mark.parametrize("kind, change", [("floppy", "was changed"), ("iso", "has not changed")])
def test_an_image_holds_grubs_licence_and_version_and_the_way_to_its_source(tmp_path, kind, change):
    image = tmp_path / "image"
    subprocess.run(["bash", ROOT / f"tools/make-{kind}.sh", ELF, image], check=True)
    reader = ["mtype", "-i", image] if kind == "floppy" else ["bsdtar", "-xOf", image]
    folder = "::boot/grub" if kind == "floppy" else "boot/grub"
    notice, licence = (subprocess.check_output([*reader, f"{folder}/{name}.txt"], text=True)
                       for name in ("readme", "copying"))
    version = subprocess.check_output(["grub-mkimage", "--version"], text=True).split()[-1]
    assert f"GRUB {version}," in notice and f"source grub2={version}\n" in notice
    assert change in notice
    assert "Version 3, 29 June 2007" in licence and "END OF TERMS AND CONDITIONS" in licence


def test_dosbox_boots_it_and_has_a_real_retrace(tmp_path):
    """With fixed cycles, DOSBox's time is a count of instructions. Its COM1 can only be TCP."""
    make_floppy(tmp_path, "--options", "seconds=0.5")
    with socket.create_server(("127.0.0.1", 0)) as listener:
        listener.settimeout(PATIENCE_S)
        (tmp_path / "dosbox.conf").write_text(
            "[cpu]\ncycles=fixed 30000\n[serial]\n"
            f"serial1=nullmodem server:127.0.0.1 port:{listener.getsockname()[1]} transparent:1\n")
        unseen = {"SDL_VIDEODRIVER": "dummy", "SDL_AUDIODRIVER": "dummy", "HOME": str(tmp_path)}
        with subprocess.Popen(["dosbox", "-conf", "dosbox.conf", "-c", "boot timer18.img"],
                              cwd=tmp_path, env=os.environ | unseen) as dosbox:
            try:
                with listener.accept()[0] as com1, com1.makefile() as lines:
                    com1.settimeout(PATIENCE_S)
                    text = ""
                    while "\ndone " not in text:
                        text += next(lines)
            finally:
                dosbox.kill()
    report = Report(text)
    assert report.last("display")["retrace"] == "real" and report.last("done")["status"] == "ok"
    assert report.last("summary")["fps"] == pytest.approx(70.086, abs=0.1)


def test_a_program_that_does_not_fit_is_told_by_how_much(tmp_path):
    source, image = tmp_path / "big.c", tmp_path / "build/timer18.img"
    source.write_text('__asm__(".pushsection .rodata; .incbin \\"noise\\"; .popsection");\n'
                      "int app_main(void) { return 0; }\n")
    noise = random.Random(18).randbytes(1_300_000)

    def make_with(size):
        (tmp_path / "noise").write_bytes(noise[:size])
        return make_app(source, image.parent, "floppy", check=False)

    refused = make_with(len(noise))
    excess = int(re.search(r"(\d+) bytes too large", refused.stdout)[1])
    assert refused.returncode != 0 and not list(image.parent.glob("timer18.img*"))
    assert make_with(len(noise) - excess - 1024).returncode == 0
    assert image.stat().st_size == 1_474_560
    listing = subprocess.check_output(["mdir", "-i", image], text=True)
    assert int(re.search(r"([\d ]+) bytes free", listing)[1].replace(" ", "")) <= 2048
