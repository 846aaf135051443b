"""A stick boots however it was made: written whole, copied file by file, or as one of many."""

import shutil
import struct
import subprocess

from tests.boot import peek
from tests.boot.apps import program
from tests.boot.firmware import assert_grub_had_no_error, booting, make_iso
from tools.emulators.stepped import SteppedQemu

SECTOR, FIRST_SECTOR, SECTORS = 512, 2048, 80_000
PARTITION_TABLE, ENTRY_SIZE, ACTIVE, FAT32 = 446, 16, 0x80, 0x0C


def copied_to_fat(iso):
    """A stick as it is sold, with the files that Windows sees in the image: Joliet's."""
    files, stick = iso.with_name("files"), iso.with_name("stick.img")
    files.mkdir()
    subprocess.run(["bsdtar", "--options", "iso9660:!rockridge", "-xf", iso, "-C", files],
                   check=True)
    with stick.open("wb") as disk:
        disk.write(bytes(PARTITION_TABLE) + struct.pack("<4xB3xII48xH", FAT32, FIRST_SECTOR,
                                                        SECTORS, 0xAA55))
        disk.truncate((FIRST_SECTOR + SECTORS) * SECTOR)
    partition = f"{stick}@@{FIRST_SECTOR * SECTOR}"
    subprocess.run(["mformat", "-i", partition, "-F", "-T", str(SECTORS), "::"], check=True)
    subprocess.run(["mcopy", "-i", partition, "-s", files / "boot", files / "efi", "::"],
                   check=True)
    return stick


def test_one_partition_is_active(tmp_path):
    table = make_iso(tmp_path).read_bytes()[PARTITION_TABLE:][:4 * ENTRY_SIZE]
    assert table[::ENTRY_SIZE].count(ACTIVE) == 1


def test_files_copied_to_fat_boot_by_uefi_where_a_program_finds_no_vga(tmp_path):
    """QEMU's VGA is still in this machine, but it is not in mode 13h."""
    stick = copied_to_fat(make_iso(tmp_path, grub="set timeout=1", kernel=program("own_vga"),
                                   program="own_vga.c"))
    with SteppedQemu(booting(stick, "OVMF 64", "USB")) as qemu:
        report = qemu.wait_for("vga")
        assert_grub_had_no_error(qemu)
    assert report.last("display")["kind"] == "framebuffer" and not report.last("vga")["there"]


def test_they_boot_by_32_bit_uefi_which_multiboot_1_does_not_hide(tmp_path):
    stick = copied_to_fat(make_iso(tmp_path, grub="multiboot /boot/timer18.elf; boot"))
    with SteppedQemu(booting(stick, "OVMF 32", "USB")) as qemu:
        boot = qemu.wait_for("boot").last("boot")
    assert (boot["multiboot"], boot["firmware"]) == (1, "uefi")


def test_a_multi_boot_stick_starts_the_image_by_its_loopback_cfg(tmp_path):
    tree, stick = tmp_path / "tree", tmp_path / "many.iso"
    (tree / "boot/grub").mkdir(parents=True)
    make_iso(tree, "hz=100")
    (tree / "boot/grub/grub.cfg").write_text(
        "loopback loop /timer18.iso; set root=(loop); configfile /boot/grub/loopback.cfg\n")
    subprocess.run([shutil.which("grub-mkrescue") or "grub2-mkrescue", "--fonts=", "--locales=",
                    "--install-modules=normal loopback configfile test multiboot2", "-o", stick,
                    tree], check=True, capture_output=True)
    with SteppedQemu(booting(stick, medium="USB", shift=7)) as qemu:
        assert qemu.wait_for("display").last("display")["kind"] == "vga"
        assert peek.text_at(qemu, peek.address_of("boot.command_line")) == "screen=demo hz=100"
