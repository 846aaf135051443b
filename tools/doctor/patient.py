"""Finds out what kind of file the kernel is, and how QEMU can boot it."""

import mmap
import re
import shlex
import shutil
import struct
import subprocess
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from tools.emulators.qemu import Machine, serial_unless_chosen
from tools.emulators.run import video_for
from tools.timeline.places import CLASS_64, ELF_MAGIC, segments_of_code

MULTIBOOT_1, MULTIBOOT_2 = 0x1BADB002, 0xE85250D6
WANTS_VIDEO, HAS_ADDRESSES = 1 << 2, 1 << 16  # Multiboot 1's flags
HEAD_BYTES, SECTOR, FLOPPY_BYTES, LARGEST_SEARCHED = 64 << 10, 512, 1440 << 10, 256 << 20
DISK_FORMATS = {(0, b"QFI\xfb"): "qcow2", (0, b"KDMV"): "vmdk", (64, b"\x7f\x10\xda\xbe"): "vdi",
                (510, b"\x55\xaa"): "raw"}
FILE_OPTIONS = ("-initrd", "-bios", "-pflash", "-cdrom", "-hda", "-hdb", "-hdc", "-hdd", "-fda",
                "-fdb")
MEMORY = ["-m", "512"]  # MiB. Some kernels, such as xv6, assume more than QEMU's 128.
NETWORK_OPTIONS = ("-nic", "-net", "-netdev")


class Patient(NamedTuple):
    kind: str  # in words
    machine: Machine
    elf: Path | None  # the file with the kernel's symbols
    uefi: bool


def multiboot_flags(head: bytes, magic: int) -> int | None:
    """The word after the magic number of a Multiboot header, if there is one whose sum is right."""
    words, alignment, reach = (3, 4, 8 << 10) if magic == MULTIBOOT_1 else (4, 8, 32 << 10)
    for at in range(0, min(reach, len(head)) - 4 * words + 1, alignment):
        header: tuple[int, ...] = struct.unpack_from(f"<{words}I", head, at)
        if header[0] == magic and sum(header) % (1 << 32) == 0:
            return header[1]
    return None


def hardware_words(hardware: str) -> list[str]:
    """QEMU runs in a folder of its own, so the files that HARDWARE= names get their full paths."""
    def full(name: str) -> str:
        return str(Path(name).expanduser().resolve()) if Path(name).expanduser().is_file() else name

    def full_match(name: re.Match[str]) -> str:
        return full(name[0])

    words = shlex.split(hardware)
    for index, (option, word) in enumerate(zip(words, words[1:]), 1):
        if option.replace("--", "-") in NETWORK_OPTIONS and word != "none":
            raise RuntimeError(f"HARDWARE={hardware}: the doctor gives a kernel no network. "
                               "For a card with no cable, use -device alone.")
        words[index] = (full(word) if option in FILE_OPTIONS else
                        re.sub(r"(?<=\bfile=)[^,]+", full_match, word))
    return words


def admit(file: Path, hardware: str, folder: Path) -> Patient:
    """`folder` takes the files that the boot needs."""
    video, words = video_for(hardware), hardware_words(hardware)
    if not file.is_file():
        raise RuntimeError(f"KERNEL={file}: " + ("that is a folder, and the doctor needs a file."
                                                 if file.is_dir() else "there is no such file."))
    with file.open("rb") as stream:
        head = stream.read(HEAD_BYTES)
    link = folder / "kernel"  # QEMU and GRUB split names at commas and blanks.
    link.symlink_to(file.resolve())
    kind, boot = way_to_boot(file, head, link)
    words += serial_unless_chosen(words, "null")  # A file could grow without a bound.
    machine = Machine(None if boot else link, video=video, program="qemu-system-x86_64",
                      hardware=shlex.join(MEMORY + boot + words))
    uefi = any(re.search("ovmf|edk2", word, re.IGNORECASE) for word in words)
    return Patient(kind, machine, link if head.startswith(ELF_MAGIC) else elf_inside(link), uefi)


def way_to_boot(file: Path, head: bytes, link: Path) -> tuple[str, list[str]]:
    """The kind of file, and QEMU's arguments for it. With no arguments, -kernel loads the file."""
    def drive(path: Path, options: str) -> list[str]:
        return ["-drive", f"file={str(path).replace(',', ',,')},{options}"]

    def cd(path: Path) -> list[str]:
        return [*drive(path, "format=raw,media=cdrom,index=2"), "-boot", "d"]

    is_elf = head.startswith(ELF_MAGIC)
    if is_elf and elf_length(head) > file.stat().st_size:
        raise RuntimeError(f"KERNEL={file}: this ELF file is cut short. Build or copy it again.")
    if head.startswith(b"CD001\x01EL TORITO", 0x8801):
        return "an ISO", cd(link)
    if head[0x202:0x206] == b"HdrS":
        return "a Linux kernel", []
    disk = next((name for (at, magic), name in DISK_FORMATS.items()
                 if head.startswith(magic, at)), "")
    if disk and not is_elf:
        if disk != "raw" or file.stat().st_size > FLOPPY_BYTES:
            return "a disk image", drive(link, f"format={disk},index=0")
        # A small image may be meant for either drive, and its loader may read past its end.
        padded = link.with_name("padded.img")
        padded.write_bytes(link.read_bytes().ljust(FLOPPY_BYTES, b"\0"))
        first = "a" if file.stat().st_size == FLOPPY_BYTES else "c"
        return "a disk image", [*drive(padded, "format=raw,if=floppy"),
                                *drive(padded, "format=raw,index=0"), "-boot", first]
    flags = multiboot_flags(head, MULTIBOOT_1)
    if flags is not None:
        qemu_loads_it = flags & HAS_ADDRESSES or not is_elf or head[4] != CLASS_64
        direct = qemu_loads_it and not flags & WANTS_VIDEO
        return "a Multiboot kernel", [] if direct else cd(with_grub(link, "multiboot"))
    if multiboot_flags(head, MULTIBOOT_2) is not None:
        return "a Multiboot 2 kernel", cd(with_grub(link, "multiboot2"))
    if is_elf and b"Xen\0" in link.read_bytes():
        return "a PVH kernel", []
    raise RuntimeError(f"KERNEL={file}: " + (
        "this ELF file has no Multiboot header with a right checksum in its first 8 KiB (32 KiB "
        "for Multiboot 2). If it needs a loader of its own, give the doctor the disk image."
        if is_elf else "this is no kernel. The doctor takes a Multiboot file, a Linux kernel, a "
        "bootable ISO, or a disk image whose first sector ends in 55 AA."))


def with_grub(kernel: Path, command: str) -> Path:
    """An ISO on which GRUB boots the kernel, for the kinds that QEMU's own loader refuses."""
    tool = shutil.which("grub-mkrescue") or shutil.which("grub2-mkrescue")
    if not tool:
        raise RuntimeError("This kernel needs GRUB to load it. Run: make setup doctor")
    root, iso = kernel.with_name("root"), kernel.with_name("grub.iso")
    (root / "boot/grub").mkdir(parents=True)
    shutil.copyfile(kernel, root / "kernel")
    (root / "boot/grub/grub.cfg").write_text(f"insmod all_video\n{command} /kernel\nboot\nhalt\n")
    made = subprocess.run([tool, f"--install-modules={command} normal all_video halt", "--fonts=",
                           "--locales=", "--themes=", "-o", str(iso), str(root)],
                          capture_output=True, text=True)
    if made.returncode:
        raise RuntimeError(f"GRUB could not make an ISO. Run: make setup doctor\n{made.stderr}")
    return iso


def elf_length(head: bytes) -> int:
    """Up to the end of the section headers, which linkers put last."""
    layout = "<40xQ10xHH" if head[4:5] == bytes([CLASS_64]) else "<32xI10xHH"
    start, size, count = struct.unpack_from(layout, head.ljust(64, b"\xff"))
    return int(start + size * count)


def elf_inside(image: Path) -> Path | None:
    """A copy of the Multiboot ELF file in an image, if the image holds exactly one."""
    if image.stat().st_size > LARGEST_SEARCHED:
        return None
    found = set()
    with image.open("rb") as stream, mmap.mmap(stream.fileno(), 0, access=mmap.ACCESS_READ) as data:
        for at in range(0, len(data), SECTOR):
            if data[at:at + len(ELF_MAGIC)] == ELF_MAGIC:
                elf = data[at:at + elf_length(data[at:at + SECTOR])]
                with suppress(struct.error, IndexError, OverflowError):
                    if segments_of_code(elf) and any(multiboot_flags(elf, magic) is not None
                                                     for magic in (MULTIBOOT_1, MULTIBOOT_2)):
                        found.add(elf)
    if len(found) != 1:
        return None
    copy = image.with_name("symbols.elf")
    copy.write_bytes(found.pop())
    return copy
