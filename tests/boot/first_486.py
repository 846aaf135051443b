"""Finds the instructions that the first 486DX lacks, in QEMU's log of the code that it ran.

QEMU's 486 is a late one: it has CPUID, and it obeys CR4 and rdtsc too.
Opcodes: Intel's Software Developer's Manual, volume 2, appendix A, and volume 3, "Architecture
Compatibility", which says when each instruction came.
"""

import os
import re
import shlex
import shutil
import sys
from pathlib import Path

BOOT_SECTOR = 0x7C00
BIOS = range(0xC0000, 0x100000)  # an old PC has its own
PREFIXES = bytes.fromhex("26 2e 36 3e 64 65 66 67 f0 f2 f3")
LOGGED = re.compile(r"^0x([0-9a-f]+):  ((?:[0-9a-f]{2} )+) +[a-z].*", re.MULTILINE)
# Code asks whether there is CPUID by flipping bit 21 of EFLAGS: xor, push, popf.
FLIP_ID_FLAG = re.compile(rb"(?<=[\x35\xf0-\xf7])\x00\x00\x20\x00(?=[\x50-\x57]\x9d)")
# The bytes that may follow 0F, whatever the operands.
SECOND_BYTES = {0x00, 0x02, 0x03, 0x06, 0x08, 0x09, 0x21, 0x23, *range(0x80, 0xA2), 0xA3, 0xA4,
                0xA5, 0xA8, 0xA9, 0xAB, 0xAC, 0xAD, 0xAF, *range(0xB0, 0xB8), *range(0xBA, 0xC2),
                *range(0xC8, 0xD0)}
# The FPU's later instructions on registers: fcmov, fcomi and fucomi.
LATER_FPU = {0xDA: range(0xC0, 0xE0), 0xDB: [*range(0xC0, 0xE0), *range(0xE8, 0xF8)],
             0xDF: range(0xE8, 0xF8)}


def hide_cpuid(file):
    """Makes the code in a file flip no bit, so it sees what it would see on the first 486DX."""
    code, places = FLIP_ID_FLAG.subn(bytes(4), Path(file).read_bytes())
    assert places, f"{file} does not ask whether there is CPUID"
    Path(file).write_bytes(code)


def path_that_hides_cpuid_from_grub(folder):
    """GRUB is compressed on the disk, so a stand-in for grub-mkimage changes it before that."""
    stand_in = folder / "grub-mkimage"
    stand_in.write_text(
        f'#!/bin/sh\n{shlex.join([sys.executable, __file__])} "${{1#--directory=}}" &&\n'
        f'exec {shutil.which("grub-mkimage")} "$@"\n')
    stand_in.chmod(0o755)
    return f"{folder}:{os.environ['PATH']}"


def instructions_from_the_boot_sector_on(log):
    """The bytes and the line of each instruction in a log of `-d in_asm`, but not the BIOS's."""
    found = LOGGED.finditer(log, log.index(f"\n0x{BOOT_SECTOR:08x}:"))
    return [(bytes.fromhex(match[2]), match[0]) for match in found if int(match[1], 16) not in BIOS]


def has(code):
    """Whether the first 486DX has the instruction with these bytes."""
    first, second, third, *_ = code.lstrip(PREFIXES) + bytes(3)
    operands = third if first == 0x0F else second  # the ModR/M byte
    in_memory, middle = operands < 0xC0, operands >> 3 & 7
    if first != 0x0F:
        is_fisttp = first in (0xDB, 0xDD, 0xDF) and in_memory and middle == 1
        return not is_fisttp and second not in LATER_FPU.get(first, ())
    if second in (0x20, 0x22):  # mov from and to a control register
        return middle in (0, 2, 3)
    if second == 0x01:  # lgdt and its group; only smsw and lmsw take a register
        return middle != 5 if in_memory else middle in (4, 6)
    return second in SECOND_BYTES


if __name__ == "__main__":
    for part in ("kernel.img", "vbe.mod"):
        hide_cpuid(Path(sys.argv[1], part))
